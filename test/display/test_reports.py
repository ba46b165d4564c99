"""The reports, by what they do in a browser and by what they say."""

import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_sim.display.meshes import meshes_of
from drone_sim.scenario import load_scenario, run_scenario, run_sweep
from drone_sim.scenario.sweeps.importance import effect_of, failing_range
from drone_sim.vehicle.geometry.shapes import Shape
from support import ROOT, G, drone_sim, need, read_csv, scenario_file
from support.pages import assert_fits, data_of, opened, until

STORED = ROOT / 'test' / 'data' / 'version_1'
PLOT = "document.querySelector('figure .js-plotly-plot')"
REPLAY = "document.querySelector('#replay')"


def test_a_flights_report_zooms_hides_lines_and_shares_its_time(tmp_path):
    run_scenario(load_scenario('rotor_failure', {'mass': 1.5, 'duration': 5}), tmp_path)
    with opened(tmp_path / 'report.html', color_scheme='dark') as page:
        until(page, f"{PLOT}.layout.annotations?.[0].text === '1, 2'")
        text = page.inner_text('body')
        assert '1.5 kg' in text and 'mass = 1.5' in text and 'margin 0.3' in text
        assert page.evaluate('getComputedStyle(document.body).backgroundColor') == (
            'rgb(21, 25, 30)')
        assert page.get_by_text('rotor.0.rpm (failed at 2 s)').count() == 1

        page.locator('#replay').hover()
        before = page.evaluate('scrollY')
        page.mouse.wheel(0, 40)
        until(page, f'scrollY > {before}')

        area = page.locator('.nsewdrag').first.bounding_box()

        def at(time):
            return area['x'] + area['width'] * time / 5, area['y'] + area['height'] / 2

        page.mouse.move(*at(3))
        until(page, f"{REPLAY}.data.some(trace => trace.text?.[0] === 'rotor 0 failed')")
        assert float(page.text_content('output')[:-2]) == pytest.approx(3, abs=0.03)
        assert page.locator('.cursor').last.bounding_box()['x'] == pytest.approx(at(3)[0], abs=3)
        assert 'position.z : ' in page.locator('figure .hoverlayer').first.text_content()

        page.mouse.move(*at(1.9))
        page.mouse.down()
        page.mouse.move(*at(2.4), steps=2)
        page.mouse.up()
        until(page, f"{PLOT}.layout.annotations.map(note => note.text).join() === '1,2'")
        spans = 'Array.from(document.querySelectorAll("figure .js-plotly-plot"), ' \
                'plot => plot.layout.xaxis.range)'
        assert np.allclose(page.evaluate(spans), [1.9, 2.4], atol=0.03)
        page.mouse.wheel(0, -100)
        until(page, f'{spans}.every(([from, to]) => to - from < 0.48)')

        page.locator('.legendtoggle').first.click()
        until(page, f"{PLOT}.data[0].visible === 'legendonly'")
        page.get_by_label('Zoom in').click(click_count=9)
        low, high = until(page, f'(r => r[1] - r[0] < 3 && r)({REPLAY}.layout.scene.zaxis.range)')
        assert low + 0.3 < 5 < high - 0.3
        page.get_by_text('Reset view').click()
        until(page, f'{spans}.every(([from, to]) => from === 0 && to === 5)')
        page.set_viewport_size({'width': 390, 'height': 700})
        until(page, 'document.documentElement.scrollWidth <= innerWidth')


def test_the_replay_has_the_world_and_what_moves(tmp_path):
    for name in ('platform_landing', 'moving_platform', 'tricopter', 'slung_load'):
        run_scenario(load_scenario(name), tmp_path / name)
    still, moving, tilting, carrying = (data_of(tmp_path / name / 'report.html')['replay'] for name
                                        in ('platform_landing', 'moving_platform', 'tricopter',
                                            'slung_load'))
    corners = np.vstack([mesh['vertices'] for mesh in still['world']])
    assert (abs(corners[:, 2] - 0.5) < 1e-4).sum() >= 4  # the platform's top
    assert np.ptp(moving['movers'][0]['poses'], axis=0)[:3].max() > 0.3
    assert np.ptp(tilting['pieces'][1]['poses'], axis=0)[3:].max() > 0.01
    assert np.linalg.norm(np.subtract(carrying['load']['positions'],
                                      np.array(carrying['poses'])[:, 0, :3]), axis=1).max() > 0.5


@pytest.mark.parametrize(('kind', 'volume'), [('box', 6), ('cylinder', 1.5 * np.pi),
                                              ('sphere', np.pi)])
def test_solids_are_closed_and_face_outwards(kind, volume):
    mesh, = meshes_of([Shape(kind, (1, 2, 3))], 0)
    assert np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6 == pytest.approx(volume, rel=0.07)


def test_large_terrain_is_thinned_and_keeps_its_extent():
    heights = np.random.default_rng(0).uniform(0, 1, (300, 300))
    mesh, = meshes_of([Shape('terrain', (100, 100, 1), heights=heights)], 5000)
    assert 1000 < len(mesh.faces) <= 5000 and (np.ptp(mesh.vertices, axis=0)[:2] > 97).all()


def test_margins_are_those_of_a_free_fall(tmp_path):
    result = run_scenario(load_scenario(scenario_file(tmp_path, """
initial: {position: [0, 0, 100]}
expect:
- always: position.z > 90 and not on_ground
- always: 99 <= position.z <= 200
- {always: position.z > 90, during: [0, 0.5]}
- eventually: velocity.z < -5 or on_ground
- at_end: not velocity.z > 0
- at_end: not on_ground""")))
    assert [check.margin for check in result.checks[:-1]] == pytest.approx(
        [10 - G / 2, 1 - G / 2, 10 - G / 8, G - 5, G]) and result.checks[-1].margin is None


def test_a_sweep_says_where_it_fails_and_its_command_flies_that_run_again(tmp_path):
    summary = run_sweep(load_scenario('rotor_failure', {
        'sweep.runs': 20, 'sweep.vary.wind.x': {'uniform': [0, 1]}, 'duration': 8}),
        tmp_path / 'a')
    assert next(iter(summary.importance)) == 'mass' and 'The failures have mass' in (
        summary.findings[-1])
    with opened(tmp_path / 'a' / 'report.html', width=390) as page:
        until(page, f"{PLOT}.querySelectorAll('.scatterlayer .trace').length === 3")
        assert page.evaluate(f'{PLOT}.data[0].x.length + {PLOT}.data[1].x.length') == 20
        assert summary.findings[-1] in page.inner_text('body')
        assert_fits(page)
        command, said = page.locator('code').first.inner_text(), page.inner_text('table >> nth=-1')
    row, why = summary.failures[0]
    mass = float(read_csv(tmp_path / 'a' / 'runs.csv')[row]['mass'])
    assert f'mass = {mass:.6g} kg' in said
    assert why in drone_sim(*shlex.split(command)[1:], cwd=tmp_path).stdout
    about = data_of(tmp_path / f'run_{row}' / 'report.html')['about']
    assert f'{mass:.4g} kg' in about[0] and about[-1].startswith(f'Row {row} of the sweep: ')


@given(st.integers(0, 2**32), st.integers(20, 400))
def test_a_parameter_that_alone_decides_explains_all_and_its_range_is_exact(seed, count):
    values = np.random.default_rng(seed).uniform(0, 1, count)
    passed = values < np.quantile(values, 0.8)
    effect = effect_of(values, passed)
    assert effect.share == pytest.approx(1) and {*effect.groups[:, 2]} == {0, 100}
    assert f'Every run up to {values[passed].max():.4g} kg passes' in failing_range(
        'mass', 'kg', values, passed)


def test_chance_explains_little_and_a_band_is_found():
    random = np.random.default_rng(0)
    assert np.mean([effect_of(random.random(count), random.random(count) < 0.7).share
                    for count in (20, 50, 500) * 50]) < 0.04
    values = random.random(1000)
    assert effect_of(values, abs(values - 0.5) > 0.2).share > 0.85


def test_a_log_or_a_bag_opens_as_a_report(tmp_path):
    need('scipy'), need('rosbags')
    table = STORED / 'flight' / 'flight.csv'
    assert 'add --vehicle' in drone_sim('report', table, cwd=tmp_path).stderr
    for words in ([table, '--vehicle', STORED / 'vehicle.urdf'], [table.with_name('bag')]):
        assert drone_sim('report', *words, cwd=tmp_path).returncode == 0
    last = read_csv(table)[-1]
    for name in ('flight', 'bag'):
        assert data_of(tmp_path / f'{name}.html')['replay']['poses'][-1][0][:3] == pytest.approx(
            [float(last[f'position.{axis}']) for axis in 'xyz'], abs=1e-5)
    with opened(tmp_path / 'bag.html') as page:
        page.locator('input[type=range]').fill('50')
        until(page, f'{REPLAY}.data?.[2].x.length === 51')


def test_a_scenarios_log_opens_as_a_report_whatever_it_lacks(tmp_path):
    def report(name):
        return drone_sim('report', name, '--vehicle', 'x500', cwd=tmp_path)

    run_scenario(load_scenario('gust', {'duration': 1}), tmp_path)
    assert 'It has no attitude.yaw, which' in report('flight.csv').stderr
    data, last = data_of(tmp_path / 'flight.html'), read_csv(tmp_path / 'flight.csv')[-1]
    assert {line['name']: line['values'][-1] for plot in data['plots'] for line in plot['series']
            } == pytest.approx({name: float(last[name]) for name in last if name != 'time'})
    assert data['replay']['poses'][-1][0][2] == pytest.approx(float(last['position.z']), abs=1e-5)

    (tmp_path / 'odd.csv').write_text('time,wind.x,rotor.7.rpm\n0,1,nan\n1,2,3\n')
    assert report('odd.csv').returncode == 0
    (tmp_path / 'foreign.csv').write_text('time,height\n0,1\n1,2\n')
    assert 'name one with --column' in report('foreign.csv').stderr
    assert not (tmp_path / 'foreign.html').exists()
