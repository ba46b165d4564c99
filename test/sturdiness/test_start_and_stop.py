import os
import random
import signal
import subprocess
import sys
import time

import pytest

from drone_sim.kernel.cache import cache_folder, is_empty
from support import ONE_MODEL, drone_sim, run_python, scaled, until_it_takes_signals


def test_a_cache_with_damaged_machine_code_is_compiled_again(tmp_path):
    def run():
        result = run_python('-c', ONE_MODEL, env={**os.environ, 'DRONE_SIM_CACHE': str(tmp_path)})
        return result.stdout, 'compiling' in result.stderr

    assert run() == ('0.4086\n', True)
    for path in tmp_path.glob('*/*thrust*/*/*.nbc'):
        content = path.read_bytes()
        start = content.index(b'\x7fELF') + 64
        path.write_bytes(content[:start] + b'\xcc' * 500 + content[start + 500:])
    assert (run(), run()) == (('0.4086\n', True), ('0.4086\n', False))


def test_a_start_from_the_cache_imports_nothing_that_only_compiling_needs():
    code = ONE_MODEL + "import sys; print('numba.np.arraymath' in sys.modules)"
    run_python('-c', code)
    assert run_python('-c', code).stdout == '0.4086\nFalse\n'


def test_a_cache_folder_that_was_not_sealed_is_emptied(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_CACHE', str(tmp_path))
    with cache_folder('a', '1') as folder:
        (folder / 'inner').mkdir()
        (folder / 'inner' / 'code').write_text('whole')
    with cache_folder('a', '1') as folder:
        assert not is_empty(folder)
    (folder / 'inner' / 'more').write_text('cut sh')
    with cache_folder('a', '1') as folder:
        assert is_empty(folder)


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


def test_without_numba_it_flies_with_one_warning():
    result = run_python('-c', "import sys; sys.modules['numba'] = None; from drone_sim import *;"
                        "sims = [Simulation(load_vehicle('f450')) for _ in range(2)];"
                        'sims[0].step(6000, 200); print(sims[0].state.position[0, 2] > 0.05)')
    assert result.stdout == 'True\n' and result.stderr.count('runs uncompiled') == 1


def test_help_and_info_load_no_compiler():
    loaded = run_python('-c', 'import sys; from drone_sim.cli.main import main;'
                              "main(['info', 'f450']); print(*sys.modules)").stdout.split()
    assert 'xacro' in loaded and 'numba' not in loaded
    assert ' numpy' not in run_python('-X', 'importtime', '-m', 'drone_sim', '--help').stderr
