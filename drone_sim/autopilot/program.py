"""A firmware's process. It ends when we do, however we end."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from drone_sim.autopilot.confinement import start_confined
from drone_sim.errors import FirmwareError, InputError

CONSOLE = 'console.txt'

Commands = Sequence[Sequence[str]]  # Each but the last has to end before the next begins.

# The pipe on standard input closes with our process, even on SIGKILL, and the group then ends.
_WATCHED = 'exec 3<&0 </dev/null; (read _ <&3; kill -KILL 0) & '


def variable_of(firmware: str) -> str:
    return 'DRONE_SIM_' + re.sub(r'\W', '_', firmware.upper())


def find_program(firmware: str, given: str = '') -> Path | None:
    """That which is given, or else that which the firmware's variable names."""
    if not (name := given or os.getenv(variable_of(firmware), '')):
        return None
    path = os.path.expanduser(name)
    if not (found := shutil.which(path) or shutil.which(os.path.join('.', path))):
        raise InputError(f'{name}{"" if given else f", from {variable_of(firmware)},"} is not a '
                         "program that can be run; give the path of the firmware's SITL build.")
    return Path(found).resolve()


def shell_line(commands: Commands) -> str:
    """A failure doesn't stop it, since Betaflight may crash once it has saved its settings."""
    return '; '.join(map(shlex.join, commands))


class Program:
    def __init__(self, name: str, commands: Commands, folder: Path, is_open: bool) -> None:
        """Unless it `is_open`, only this machine can reach it."""
        self._name, self._console = name, folder / CONSOLE
        line = shell_line([*commands[:-1], ['exec', *commands[-1]]])
        self._confinement = contextlib.ExitStack()
        with self._console.open('wb') as console:
            def spawn() -> subprocess.Popen[bytes]:
                return subprocess.Popen(
                    ['/bin/sh', '-c', _WATCHED + line], cwd=folder, stdin=subprocess.PIPE,
                    stdout=console, stderr=subprocess.STDOUT, start_new_session=True)

            self._process = spawn() if is_open else start_confined(spawn, self._confinement)

    def console_lines(self) -> list[str]:
        text = re.sub(r'\x1b\[[0-9;]*\w', '', self._console.read_text('utf-8', 'replace'))
        return [line.strip() for line in text.splitlines() if line.strip()]

    def console_tail(self) -> str:
        lines = ''.join(f'\n  {line:.200}' for line in self.console_lines()[-5:])
        return lines and f' The last that it printed:{lines}'

    @property
    def has_crashed(self) -> bool:
        return self._process.poll() in (-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS)

    def check(self) -> None:
        if (status := self._process.poll()) is not None:
            how = f'was killed by signal {-status}' if status < 0 else (
                f'ended with status {status}')
            raise FirmwareError(f'{self._name} {how}.{self.console_tail()}')

    def stop(self) -> None:
        """In lockstep it waits for us, and can't be relied on to heed a gentler signal."""
        if self._process.stdin and not self._process.stdin.closed:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.stdin.close()
            self._process.wait()
            self._confinement.close()
