"""Compiled code is kept between runs, and is never out of date or damaged when it is used."""

import os
import time
from datetime import timedelta
from typing import NamedTuple

import pytest

from drone_sim.kernel import cache, native
from drone_sim.kernel.fingerprint import fingerprint
from support import need, run_python

FILES = {
    'constants.py': 'GAIN = 2.0\nHELP = "Twice."\n',
    'helpers.py': 'import constants\n\ndef scaled(x, by=1.0):\n    """Help."""\n'
                  '    return constants.GAIN * by * x\n',
    'main.py': """import sys
from drone_sim.kernel.native import entry_point
from helpers import scaled

def outer(x):
    return scaled(x) + 1.0

print(entry_point(outer, 0.0)(10.0), 'drone_sim.kernel.compiler.units' in sys.modules)
"""}


@pytest.fixture
def run(tmp_path):
    """It returns the result, and whether the compiler was needed."""
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def run(folder=tmp_path / 'cache'):
        result = run_python('-B', 'main.py', cwd=tmp_path,
                            env={**os.environ, 'DRONE_SIM_CACHE': str(folder)})
        assert result.returncode == 0, result.stderr
        run.said = result.stderr
        return result.stdout.strip()

    assert run() == '21.0 True'
    return run


def test_only_an_edit_that_the_code_depends_on_compiles_it_again(run, tmp_path):
    assert run() == '21.0 False' and not run.said
    for name, old, new, printed in [
            ('constants.py', 'Twice.', 'Two times.', '21.0 False'),
            ('helpers.py', '"""Help."""', '"""More\n\n    help."""  # A remark', '21.0 False'),
            ('constants.py', '2.0', '3.0', '31.0 True'),
            ('helpers.py', 'by=1.0', 'by=2.0', '61.0 True'),
            ('helpers.py', 'by * x', 'by + x', '17.0 True')]:
        (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
        assert run() == printed, new


def test_damaged_machine_code_is_compiled_again(run, tmp_path):
    (path,) = (tmp_path / 'cache').glob('*/*')
    whole = path.read_bytes()
    for damaged in (whole[:200] + b'\xcc' * 500 + whole[700:], whole[:-1], b''):
        path.write_bytes(damaged)
        assert run() == '21.0 True'
    assert run() == '21.0 False'


def test_a_cache_that_cannot_be_written_costs_only_time(run, tmp_path):
    assert run(tmp_path / 'main.py') == '21.0 True' and 'Set DRONE_SIM_CACHE' in run.said


def test_code_that_was_not_used_for_a_month_is_removed_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setenv('DRONE_SIM_CACHE', str(tmp_path))
    cache.folder().mkdir()
    ages = {'a' * 32 + '.bin': 31, 'b' * 32 + '.bin': 29, 'c' * 32 + '.bin': 99, 'notes.bin': 99}
    for name, days in ages.items():
        (cache.folder() / name).touch()
        os.utime(cache.folder() / name, (then := time.time() - days * 86400, then))
    cache.load('c' * 32)
    cache.store('d' * 32, b'code')
    assert sorted(path.name[0] for path in cache.folder().iterdir()) == [*'bcdn']


def test_code_follows_each_attribute_that_it_names():
    class Gains(NamedTuple):
        low: float
        high = 1.0

    gains, period = Gains(1.0), timedelta(seconds=1)

    def total():
        return gains.low + gains.high + period.seconds

    assert native.entry_point(total)() == 3
    Gains.high = 2.0
    assert native.entry_point(total)() == 4
    period = timedelta(seconds=2)
    assert native.entry_point(total)() == 5


def test_a_variable_with_the_name_of_a_field_is_no_part_of_the_code():
    text = 'def run(tile):\n    return tile.mass\n'
    assert len({fingerprint(native.function_from_source(text, 'run', {'mass': mass}))
                for mass in (1, 2)}) == 1


def test_a_process_that_forks_while_a_thread_compiles_can_compile():
    result = run_python('-c', """
import os, signal, threading, time
from drone_sim.kernel import native
def twice(x):
    return 2 * x
def compile_slowly():
    with native._lock:
        has_begun.set()
        time.sleep(0.2)
has_begun = threading.Event()
threading.Thread(target=compile_slowly).start()
has_begun.wait()
if os.fork():
    os.wait()
else:
    signal.alarm(30)
    print(native.entry_point(twice, 0)(4))
""")
    assert result.stdout == '8\n', result.stderr


def test_closures_differ_by_their_constants():
    def adding(term):
        def add(x):
            return x + term[0]
        return add

    assert [native.entry_point(adding((term,)), 0.0)(1.0) for term in (1, 2, 1)] == [2, 3, 2]
    assert len({fingerprint(adding((term,))) for term in (0, 0.0, -0.0, False, 0)}) == 4


SCATTERED_MEMORY = """import mmap
from drone_sim.kernel import native

held = []
for i in range(9):
    pages = [mmap.mmap(-1, mmap.PAGESIZE) for _ in range(3000)]
    held += [pages, mmap.mmap(-1, 3 << 30, flags=mmap.MAP_PRIVATE, prot=0)]
    for page in pages[:1 + i % 3]:  # The next free page after these is 3 GB away.
        page.close()
    function = native.function_from_source(f'def f(x):\\n    return x * {i}.25 + 0.5', 'f', {})
    print(native.entry_point(function, 1.0)(2.0))
"""


def test_code_loads_in_a_process_whose_free_memory_is_far_apart():
    result = run_python('-c', SCATTERED_MEMORY)
    assert result.stdout.split() == [str(2.0 * i + 1) for i in range(9)], result.stderr


def test_code_can_be_loaded_again_after_ctrl_c(monkeypatch):
    machine = need('drone_sim.kernel.machine')
    load = machine.load

    def interrupted(*arguments):
        load(*arguments)
        raise KeyboardInterrupt

    def halve(x):
        return x / 2

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(machine, 'load', interrupted)
        native.entry_point(halve, 0.0)
    assert native.entry_point(halve, 0.0)(3.0) == 1.5
