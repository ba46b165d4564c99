import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time

import pytest

from drone_sim import InputError
from drone_sim.files.output import whole
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from drone_sim.scenario.director import Director
from drone_sim.scenario.sweeps.part import fly_part
from support import CASES, drone_sim, need, quad_text
from support.flights import HEADER, lively_flight, write_csv

HOVER = CASES / 'runs' / 'hover.yaml'


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes()
            for path in folder.rglob('*')}


def sweep(**overrides):
    return load_scenario(HOVER, {'sweep.runs': 100, 'duration': 0.2, **overrides})


def interrupt(done):
    if done:
        raise KeyboardInterrupt


def disk_of(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_file_is_replaced_whole_and_keeps_its_links_and_its_mode(tmp_path):
    (real := tmp_path / 'real').write_text('old')
    real.chmod(0o600)
    (link := tmp_path / 'link').symlink_to(real)
    before = contents(tmp_path)
    with pytest.raises(InputError, match='link could not be written: No space'), whole(
            link, tmp_path / 'other') as (draft, _):
        draft.write_text('new')
        raise OSError(28, 'No space left on device')
    assert contents(tmp_path) == before
    with whole(link) as (draft,):
        draft.write_text('new')
    assert (real.read_text(), real.stat().st_mode & 0o777) == ('new', 0o600) and link.is_symlink()


@pytest.mark.parametrize('spoil', [
    lambda out: run_scenario(sweep(mass=1.1), out, overwrite=True,
                             on_progress=interrupt),
    lambda out: need('distributed') and run_sweep(sweep(mass=50), out, overwrite=True,
                                                  scheduler='foo://127.0.0.1:1')],
    ids=['Ctrl-C', 'no scheduler'])
def test_an_overwrite_that_fails_changes_nothing(tmp_path, spoil):
    run_sweep(sweep(), tmp_path)
    before = contents(tmp_path)
    with pytest.raises((InputError, KeyboardInterrupt)):
        spoil(tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize('command', ['run', 'sweep', 'replay', 'fit', 'plot'])
def test_a_full_disk_costs_no_earlier_output(tmp_path, command):
    need('scipy'), need('matplotlib')
    (mine := tmp_path / 'mine.urdf').write_text(quad_text())
    log = tmp_path / 'a.csv'
    if command in ('replay', 'fit'):
        write_csv(log, HEADER, lively_flight(4)[0])
    words = {'run': ['run', HOVER, '--output', tmp_path, '--overwrite'],
             'sweep': ['sweep', HOVER, '--runs', 64, '--output', tmp_path, '--overwrite'],
             'replay': ['replay', mine, log, '--output', tmp_path, '--overwrite'],
             'fit': ['fit', 'flight', mine, log, '--free', 'kf', '--output', mine, '--overwrite'],
             'plot': ['info', mine, '--plot', tmp_path / 'a.png']}[command]
    assert drone_sim(*words).returncode == 0
    before = contents(tmp_path)
    # A sweep's manifest fits, and none of its parts does.
    result = drone_sim(*words, preexec_fn=disk_of(2000 if command == 'sweep' else 500))
    assert result.returncode == 2 and 'make room' in result.stderr
    shutil.rmtree(tmp_path / '.unfinished', ignore_errors=command != 'sweep')  # to resume from
    assert contents(tmp_path) == before


def test_an_interrupted_overwrite_keeps_the_old_sweep_and_resumes_the_new(tmp_path):
    run_sweep(sweep(mass=1.1), tmp_path / 'alone')
    run_sweep(sweep(**{'sweep.runs': 700}), out := tmp_path / 'out')
    before, seen = contents(out), []
    with pytest.raises(KeyboardInterrupt):
        run_sweep(sweep(mass=1.1), out, overwrite=True, threads=1, on_progress=interrupt)
    assert before.items() <= contents(out).items()
    with pytest.raises(InputError, match='holds earlier results'):
        run_sweep(sweep(mass=1.1), out)
    run_sweep(sweep(mass=1.1), out, overwrite=True, on_progress=seen.append)
    assert seen[0] > 0 and contents(out).keys() == contents(tmp_path / 'alone').keys()
    assert (out / 'runs.csv').read_bytes() == (tmp_path / 'alone' / 'runs.csv').read_bytes()


def test_a_suspended_command_keeps_its_folder_and_a_killed_one_frees_it(tmp_path):
    with subprocess.Popen([sys.executable, '-m', 'drone_sim', 'run', HOVER, '--set',
                           'duration=1e5', '--output', tmp_path]) as process:
        try:
            while process.poll() is None and not (tmp_path / 'flight.csv').exists():
                time.sleep(0.02)
            process.send_signal(signal.SIGSTOP)
            for second in (run_scenario, run_sweep):
                with pytest.raises(InputError, match='in use by another command'):
                    second(sweep(), tmp_path, overwrite=True)
        finally:
            process.kill()
    assert run_sweep(sweep(), tmp_path, overwrite=True).passes == 100
    assert not (tmp_path / 'flight.csv').exists()


def test_a_part_that_is_damaged_or_from_elsewhere_is_flown_again(tmp_path):
    run_sweep(sweep(mass=1.5), tmp_path / 'other')
    run_sweep(sweep(), out := tmp_path / 'out')
    table, part = (out / 'runs.csv').read_bytes(), out / 'parts' / '0-32.npz'
    sound = part.read_bytes()
    for content in ((tmp_path / 'other' / 'parts' / part.name).read_bytes(),
                    (out / 'parts' / '32-64.npz').read_bytes(),
                    *(sound[:place] + b'\xff' * 8 + sound[place + 8:]
                      for place in range(60, len(sound), len(sound) // 12))):
        part.write_bytes(content)
        run_sweep(sweep(), out, on_progress=(seen := []).append)
        assert (out / 'runs.csv').read_bytes() == table
        assert seen[0] == 68 or b'\xff' * 8 in content


def test_a_sweep_looks_for_ctrl_c_after_a_bounded_piece_of_work(monkeypatch):
    stop, advance, reached = threading.Event(), Director.advance, []

    def watched(director, until):
        advance(director, until)
        reached.append(director.step)
        stop.set()

    monkeypatch.setattr(Director, 'advance', watched)
    assert fly_part(sweep(duration=3600, **{'sweep.runs': 20_000}), range(1024), stop) == {}
    assert len(reached) == 1 and 1024 * reached[0] < 500_000


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / 'pipe')
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with whole(pipe) as (draft,):
            draft.write_text('a')
        assert reader.read() == 'a' and pipe.is_fifo()
