"""Who can reach a firmware that we start. Two network namespaces stand for two machines."""

import contextlib
import os
import platform
import shlex
import shutil
import subprocess
import sys
import threading
import time

import pytest

from drone_sim import InputError
from drone_sim.autopilot.confinement import OPEN_VARIABLE
from drone_sim.autopilot.program import Program
from support import need, network_probe, scenario_file
from support.autopilots import HOP

OURS, BOTH = '10.99.0.1', ['tcp', 'udp']
PROBE = [sys.executable, '-I', '-S', network_probe.__file__]
WITHOUT_PRIVILEGES = ['setpriv', '--bounding-set=-all', '--inh-caps=-all']


class Machine:
    """A process that does nothing holds the namespace. It ends with its standard input."""

    def __init__(self, stack, *unshare):
        holder = stack.enter_context(subprocess.Popen(
            [*unshare, 'sh', '-c', 'echo; exec cat'], stdin=subprocess.PIPE,
            stdout=subprocess.PIPE))
        if not holder.stdout.readline():
            give_up('this system allows no network namespaces')
        self.pid = holder.pid
        self.enter = ['nsenter', f'--target={self.pid}', '--user', '--net',
                      '--preserve-credentials']

    def run(self, *words):
        return subprocess.run([*self.enter, *words], check=True, stdout=subprocess.PIPE,
                              text=True).stdout

    def reaches(self, address):
        return self.run(*PROBE, 'probe', address).split()


def give_up(reason):
    (pytest.fail if os.getenv('DRONE_SIM_TEST_ALL') else pytest.skip)(reason)


@pytest.fixture(scope='module')
def machines():
    ip = shutil.which('ip') or shutil.which('/usr/sbin/ip') or give_up('ip is not installed')
    with contextlib.ExitStack() as stack:
        ours = Machine(stack, 'unshare', '--map-root-user', '--net')
        other = Machine(stack, *ours.enter, 'unshare', '--net')
        ours.run(ip, 'link', 'add', 'wire', 'type', 'veth', 'peer', 'wire', 'netns',
                 str(other.pid))
        for machine, address in ((ours, OURS), (other, '10.99.0.2')):
            machine.run(ip, 'address', 'add', f'{address}/24', 'dev', 'wire')
            for interface in ('wire', 'lo'):
                machine.run(ip, 'link', 'set', interface, 'up')
        yield ours, other


@pytest.fixture
def stand_in(tmp_path):
    program = tmp_path / 'firmware'
    program.write_text(f'#!/bin/sh\ncd {shlex.quote(str(tmp_path))}\n{shlex.join(PROBE)} listen\n')
    program.chmod(0o755)
    return program


def reached_from(machines, command, folder, is_asked=False):
    """The protocols that get an answer, on this machine and on the other."""
    ours, other = machines
    variables = {OPEN_VARIABLE: str(int(is_asked)), 'TMPDIR': str(folder),
                 'ROS_AUTOMATIC_DISCOVERY_RANGE': 'LOCALHOST'}
    with subprocess.Popen([*ours.enter, *WITHOUT_PRIVILEGES, *command], cwd=folder,
                          env=os.environ | variables) as simulator:
        try:
            while not (folder / 'listening').exists():
                assert simulator.poll() is None
                time.sleep(0.05)
            return ours.reaches('127.0.0.1'), other.reaches(OURS)
        finally:
            simulator.kill()


@pytest.mark.parametrize(('words', 'is_asked', 'from_outside'), [
    ('sitl ardupilot f450', False, []), ('sweep test.yaml --output out', False, []),
    ('sitl ardupilot f450 --address 0.0.0.0', False, BOTH), ('run test.yaml', True, BOTH)])
def test_only_this_machine_reaches_a_firmware_unless_asked(
        machines, stand_in, tmp_path, words, is_asked, from_outside):
    scenario_file(tmp_path, HOP + 'sweep: {vary: {wind.x: [1]}}')
    command = [sys.executable, '-m', 'drone_sim', *words.split(), '--program', stand_in]
    assert reached_from(machines, command, tmp_path, is_asked) == (BOTH, from_outside)


def test_only_this_machine_reaches_the_nodes_firmware(machines, stand_in, tmp_path):
    need('tf2_msgs')
    command = need('drone_sim.ros.sandbox').node_command('simulator_node', {
        'vehicle': 'f450', 'autopilot': 'ardupilot', 'autopilot_program': str(stand_in)})
    assert reached_from(machines, command, tmp_path) == (BOTH, [])


def test_a_system_that_cannot_confine_it_starts_nothing_unless_asked(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, 'release', lambda: '5.4.0-42-generic')
    with pytest.raises(InputError, match=f'Linux 5.9 or later.* set {OPEN_VARIABLE}=1'):
        Program('it', [['sleep', '600']], tmp_path, is_open=False)
    Program('it', [['sleep', '600']], tmp_path, is_open=True).stop()


def test_a_stopped_program_leaves_no_thread_and_no_descriptor(tmp_path):
    threads, descriptors = threading.active_count(), len(os.listdir('/proc/self/fd'))
    Program('it', [['sleep', '600']], tmp_path, is_open=False).stop()
    assert threading.active_count() <= threads
    assert len(os.listdir('/proc/self/fd')) <= descriptors
