"""A stored sweep always opens, and is resumed only where it is shown to be the same."""

import json
import shutil

import pytest

from drone_sim import InputError
from drone_sim.cli.main import parser_for
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from drone_sim.scenario.sweeps import identity as sweep_identity
from support import ROOT, STORED, need, quad_text, read_csv, scenario_file

FORMAT_2 = ROOT / 'test' / 'data' / 'version_2' / 'sweep'
ON_LEGS = """duration: 0.3
expect: [{at_end: position.z > 0.15}]
sweep: {runs: 40, vary: {mass: {uniform: [0.9, 1.1]}}}"""


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob('*') if path.is_file()}


def results(*words):
    arguments = parser_for('results').parse_args(['results', *map(str, words)])
    return arguments.run(arguments) or 0  # the exit status, as in main


def on_legs(folder, length, text=ON_LEGS):
    need('trimesh')
    path = scenario_file(folder, text)
    (folder / 'quad.urdf').write_text(quad_text(
        link='<collision><geometry><mesh filename="legs.obj"/></geometry></collision>'))
    feet = ''.join(f'v {x} {y} {-length}\n' for x in (-0.1, 0.1) for y in (-0.1, 0.1))
    (folder / 'legs.obj').write_text(
        f'{feet}v 0 0 0\nf 1 2 4\nf 1 4 3\nf 1 5 2\nf 2 5 4\nf 4 5 3\nf 3 5 1\n')
    return load_scenario(path)


def test_results_are_not_printed_again_after_a_mesh_has_changed(tmp_path):
    assert run_sweep(on_legs(tmp_path, 0.2), tmp_path / 'out').passes == 40
    before, shorter = contents(tmp_path / 'out'), on_legs(tmp_path, 0.05)
    assert not run_scenario(shorter, row=0).passed
    with pytest.raises(InputError, match='collision shapes or meshes have changed'):
        run_sweep(shorter, tmp_path / 'out')
    assert contents(tmp_path / 'out') == before


def test_a_moved_sweep_resumes_and_its_failures_take_their_new_name(tmp_path):
    (tmp_path / 'a').mkdir()
    run_sweep(on_legs(tmp_path / 'a', 0.05), tmp_path / 'a' / 'out')
    moved, seen = (tmp_path / 'a').rename(tmp_path / 'b'), []
    renamed = on_legs(moved, 0.05, ON_LEGS.replace('{at_end', '{name: stands tall, at_end'))
    run_sweep(renamed, moved / 'out', on_progress=seen.append)
    run_sweep(renamed, tmp_path / 'anew')
    assert seen == [40]
    assert read_csv(moved / 'out' / 'runs.csv') == read_csv(tmp_path / 'anew' / 'runs.csv')


def test_the_runs_of_two_releases_are_never_mixed(tmp_path, monkeypatch):
    scenario = on_legs(tmp_path, 0.2)
    run_sweep(scenario, tmp_path / 'out')
    monkeypatch.setattr(sweep_identity, 'source_digest', lambda: 'the next release')
    with pytest.raises(InputError, match='not resumed: another release of drone_sim flew it'):
        run_sweep(scenario, tmp_path / 'out')


def test_a_worker_with_another_mesh_flies_nothing(tmp_path):
    distributed, scenario = need('distributed'), on_legs(tmp_path, 0.2)
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol='tcp', host='127.0.0.1', silence_logs=50,
        dashboard_address='127.0.0.1:0',
    ) as cluster, pytest.raises(InputError, match='the same collision meshes'):
        run_sweep(scenario, tmp_path / 'out', scheduler=cluster.scheduler_address,
                  on_progress=lambda _: on_legs(tmp_path, 0.05))
    assert not contents(tmp_path / 'out')


def test_a_sweep_in_format_1_is_left_as_it_is_and_the_error_says_why(tmp_path):
    folder = shutil.copytree(STORED / 'sweep', tmp_path / 'sweep')
    before = contents(folder)
    with pytest.raises(InputError, match=r'cannot be shown to be the same.*drone-sim results'):
        run_sweep(load_scenario(STORED / 'scenario.yaml'), folder)
    assert contents(folder) == before


@pytest.mark.parametrize('folder', [STORED / 'sweep', FORMAT_2], ids=['format 1', 'format 2'])
def test_a_finished_sweep_opens_whole(tmp_path, capsys, folder):
    assert results(folder, '--output', tmp_path / 'a.csv') == 0
    assert '4 of 4 runs are stored: 2 passed, 2 failed' in capsys.readouterr().out
    assert read_csv(tmp_path / 'a.csv') == read_csv(folder / 'runs.csv')


def test_a_finished_sweep_whose_parts_were_deleted_is_not_called_empty(tmp_path, capsys):
    folder = shutil.copytree(STORED / 'sweep', tmp_path / 'sweep',
                             ignore=shutil.ignore_patterns('parts'))
    results(folder)
    assert 'its table has all 4 runs' in capsys.readouterr().out


def test_the_table_replaces_no_file(tmp_path):
    (tmp_path / 'a.csv').write_text('mine')
    with pytest.raises(InputError, match=r'exists; choose another name\.'):
        results(FORMAT_2, '--output', tmp_path / 'a.csv')
    assert (tmp_path / 'a.csv').read_text() == 'mine'


def table_from_parts(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / 'sweep', ignore=shutil.ignore_patterns('*.csv'))
    results(folder, '--output', tmp_path / 'a.csv')
    return read_csv(tmp_path / 'a.csv')


def test_the_parts_of_format_1_give_every_result_that_they_hold(tmp_path):
    expected = [[cell for name, cell in row.items() if name not in ('height', 'mass')]
                for row in read_csv(STORED / 'sweep' / 'runs.csv')]
    assert [list(row.values()) for row in table_from_parts(STORED / 'sweep', tmp_path)] == expected


def test_the_parts_of_format_2_give_the_whole_table(tmp_path):
    assert table_from_parts(FORMAT_2, tmp_path) == read_csv(FORMAT_2 / 'runs.csv')


def test_a_sweep_that_lacks_its_first_part_opens_with_the_rest(tmp_path, capsys):
    run_sweep(on_legs(tmp_path, 0.2), tmp_path / 'out')
    (tmp_path / 'out' / 'parts' / '0-32.npz').unlink()
    assert table_from_parts(tmp_path / 'out', tmp_path) == (
        read_csv(tmp_path / 'out' / 'runs.csv')[32:])
    assert '8 of 40 runs are stored' in capsys.readouterr().out


@pytest.mark.parametrize('text', ['', '[1]', json.dumps(
    {'version': 3, 'runs': 4, 'fingerprint': ''})])
def test_a_folder_whose_manifest_cannot_be_read_is_kept(tmp_path, text):
    folder = shutil.copytree(FORMAT_2, tmp_path / 'sweep')
    (folder / 'sweep.json').write_text(text)
    before = contents(folder)
    with pytest.raises(InputError, match='holds earlier results'):
        run_sweep(load_scenario(STORED / 'scenario.yaml'), folder)
    with pytest.raises(InputError, match=r'no sweep\.json that this release can read'):
        results(folder)
    assert contents(folder) == before
