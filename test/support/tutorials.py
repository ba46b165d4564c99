"""Following a tutorial as its reader does, and comparing what is printed with what is shown."""

import contextlib
import re
import shlex
import subprocess
import sys
import time

import pytest

from drone_sim.ros.sandbox import node_command, running
from support import ROOT

PROGRAMS = {'drone-sim': [sys.executable, '-m', 'drone_sim'], 'python': [sys.executable],
            'simulator_node': node_command('simulator_node', {})[:-1]}
# A terminal erases the progress bar, and only a cold cache gives the notice.
PASSING = r'(?m)^(\[[#.]{30}\]|.*Compiling the physics for this machine).*\n'
ARBITRARY = r'\[\d+\.\d{9}\]|ROS_DOMAIN_ID=\d+|127\.0\.0\.1:\d+|\(cd \S+'


def agrees(printed, shown, near=None, may_go_on=False):
    """`...` stands for anything. `near` maps the pattern of a number to its tolerance."""
    printed, shown = (re.sub(ARBITRARY, '#', re.sub(PASSING, '', each))
                      for each in (printed, shown))
    for pattern, tolerance in (near or {}).items():
        got, wanted = ([*map(float, re.findall(pattern, each))] for each in (printed, shown))
        if got != pytest.approx(wanted, abs=tolerance):
            return False
        printed, shown = (re.sub(pattern, '#', each) for each in (printed, shown))
    lines = [r'(.*\n)*' if line == '...\n' else '.*'.join(map(re.escape, line.split('...')))
             for line in shown.splitlines(keepends=True)]
    return bool((re.match if may_go_on else re.fullmatch)(''.join(lines), printed))


class Tutorial:
    """It saves the page's files in `folder`, and takes the page's commands in their order."""

    def __init__(self, name, folder):
        text = (ROOT / 'docs' / 'tutorials' / f'{name}.md').read_text('utf-8')
        for file, content in re.findall(r'Save \w+ as `(\S+)`:\n\n```\w+\n(.*?)```', text, re.S):
            (folder / file).write_text(content, 'utf-8')
        self.folder = folder
        self.steps = [step for block in re.findall(r'```console\n(.*?)```', text, re.S)
                      for step in re.findall(r'(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)', block)]

    def _next(self, start, more):
        command, shown = self.steps.pop(0)
        assert command.startswith(start)
        program, *words = shlex.split(command)
        return [*PROGRAMS.get(program, [program]), *words, *map(str, more)], shown

    def run(self, start, *more, near=None, status=0):
        """Run the next command, which begins with `start`, with `more` arguments."""
        words, shown = self._next(start, more)
        result = subprocess.run(words, cwd=self.folder, text=True, timeout=300, check=False,
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert result.returncode == status and agrees(result.stdout, shown, near), result.stdout
        return result.stdout

    @contextlib.contextmanager
    def running(self, start, *more, near=None):
        """The same, for a command that keeps its terminal until Ctrl-C."""
        words, shown = self._next(start, more)
        path, deadline = self.folder / 'terminal.txt', time.monotonic() + 120
        with path.open('w') as log, running(words, cwd=self.folder, stdout=log,
                                            stderr=subprocess.STDOUT) as process:
            while not agrees(printed := path.read_text('utf-8'), shown, near, may_go_on=True):
                assert process.poll() is None and time.monotonic() < deadline, printed
                time.sleep(0.05)
            yield
        assert process.returncode == 0, path.read_text('utf-8')
