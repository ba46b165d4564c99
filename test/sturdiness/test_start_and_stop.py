import os
import random
import signal
import subprocess
import sys
import time

import pytest

from support import drone_sim, run_python, scaled, until_it_takes_signals


def test_a_signal_at_any_moment_ends_the_command_line_with_one_message(tmp_path):
    moments = random.Random(1)
    for index in range(scaled(3, 30)):
        with subprocess.Popen(
                [sys.executable, '-m', 'drone_sim', 'run', 'gust', '--set', 'duration=1e5'],
                env={**os.environ, 'DRONE_SIM_CACHE': str(tmp_path / str(index // 10))},
                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            until_it_takes_signals(process)
            time.sleep(moments.uniform(0, 2.5))
            process.send_signal((signal.SIGINT, signal.SIGTERM)[index % 2])
            said = process.communicate(timeout=60)[1]
        assert process.returncode == 130 and 'Traceback' not in said, said


@pytest.mark.parametrize('code', ["exec('raise KeyboardInterrupt')", """
class Member:
    def __set_name__(self, owner, name):
        raise KeyboardInterrupt

class Owner:
    member = Member()
"""], ids=['generated code', 'the making of a class'])
def test_a_signal_that_python_treats_specially_gives_the_same_status(tmp_path, code):
    (tmp_path / 'xacro.py').write_text(code)
    result = drone_sim('info', 'f450', env={**os.environ, 'PYTHONPATH': str(tmp_path)})
    assert (result.returncode, result.stderr) == (130, '\ndrone-sim: interrupted.\n')


def test_without_llvmlite_it_flies_with_one_warning():
    result = run_python('-c', "import sys; sys.modules['llvmlite'] = None;"
                        'from drone_sim import *;'
                        "sims = [Simulation(load_vehicle('f450')) for _ in range(2)];"
                        'sims[0].step(6000, 200); print(sims[0].state.position[0, 2] > 0.05)')
    assert result.stdout == 'True\n' and result.stderr.count('runs uncompiled') == 1


def test_help_and_info_load_no_compiler():
    loaded = run_python('-c', 'import sys; from drone_sim.cli.main import main;'
                              "main(['info', 'f450']); print(*sys.modules)").stdout.split()
    assert 'xacro' in loaded and 'llvmlite' not in loaded
    assert ' numpy' not in run_python('-X', 'importtime', '-m', 'drone_sim', '--help').stderr
