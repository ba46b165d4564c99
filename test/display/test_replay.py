"""What a report's replay draws."""

import io

import numpy as np

from drone_sim.display.framing import framed
from drone_sim.scenario import load_scenario, run_scenario
from support import need, scenario_file
from support.pages import data_of, opened, until

REPLAY = "document.querySelector('#replay')"
CABLE = f"{REPLAY}.data.find(trace => trace.name === 'cable')"
ONE_PLOT = {'output.properties': ['position.z']}  # Each takes long to draw.


def show(page, sample):
    until(page, "document.querySelector('output').textContent")
    page.locator('input[type=range]').fill(str(sample))
    until(page, f'{REPLAY}.data[2].x.length === {sample + 1}')


def test_the_cable_goes_with_the_drop_and_a_weak_rotor_is_not_called_failed(tmp_path):
    run_scenario(load_scenario(scenario_file(tmp_path, """initial: {position: [0, 0, 20]}
properties: {slung_load.mass: 0.2, slung_load.length: 0.8}
events: [{when: time >= 0.5, set: {slung_load.released: 1, rotor.2.efficiency: 0.95}}]"""),
                               ONE_PLOT), tmp_path)
    with opened(tmp_path / 'report.html') as page:
        show(page, 20)
        hook, load = page.evaluate(f'{CABLE}.z')
        assert abs(hook - load - 0.8) < 0.01
        show(page, 80)
        assert page.evaluate(f'{CABLE}.z') == []
        assert 'rotor 2 at 95%' in page.evaluate(f'{REPLAY}.data.flatMap(trace => trace.text)')


def test_an_aeroplane_on_a_long_flight_is_plain_to_see_and_a_turned_view_goes_back(tmp_path):
    run_scenario(load_scenario('aeroplane', ONE_PLOT), tmp_path)
    eye = f'{REPLAY}._fullLayout.scene._scene.getCamera().eye'
    with opened(tmp_path / 'report.html') as page:
        show(page, 600)
        picture = need('PIL.Image').open(io.BytesIO(page.locator('#close-up').screenshot()))
        pixels = np.asarray(picture.convert('RGB'), int)[8:-8, 8:-8]
        red, green = pixels[..., 0], pixels[..., 1]
        stands_out = abs(pixels - pixels[0, 0]).max(axis=2) > 30
        assert np.ptp(np.nonzero(stands_out)[1]) > 0.4 * pixels.shape[1]
        assert (red > 2 * green).sum() > 50  # its control surfaces

        first, area = page.evaluate(eye), page.locator('#replay').bounding_box()
        moved = f'Math.hypot({eye}.x - {first["x"]}, {eye}.y - {first["y"]})'
        # How far plotly turns it depends on the frames' times, so a drag may come full circle.
        for sample in range(601, 606):
            page.mouse.move(area['x'] + 100, area['y'] + area['height'] / 2)
            page.mouse.down()
            page.mouse.move(area['x'] + 150, area['y'] + area['height'] / 2)
            show(page, sample)  # as when it is playing
            page.mouse.up()
            if page.evaluate(moved) > 0.3:
                break
        assert page.evaluate(moved) > 0.3
        page.get_by_text('Reset view').click()
        until(page, f'{moved} < 0.001')


def test_the_obstacles_around_a_landing_are_whole(tmp_path):
    run_scenario(load_scenario('platform_landing'), tmp_path)
    replay = data_of(tmp_path / 'report.html')['replay']
    corners = np.vstack([mesh['vertices'] for mesh in replay['world']])
    assert (corners > replay['box'][0]).all() and (corners < replay['box'][1]).all()
    assert not replay['is_hidden']


def test_walls_that_would_hide_the_flight_are_see_through(tmp_path):
    across_a_room = 'world: rooms\ninitial: {position: [-1, 0, 1.5], velocity: [3, 0, 0]}'
    run_scenario(load_scenario(scenario_file(tmp_path, across_a_room)), tmp_path)
    assert data_of(tmp_path / 'report.html')['replay']['is_hidden']


def test_what_is_far_or_vast_does_not_shrink_the_flight():
    flown = np.array([[0, 0, 0], [2, 0, 1.0]])
    far, vast = np.array([[[8, 0, 0], [9, 1, 1]], [[-50, -50, -1], [50, 50, 0]]], float)
    assert np.array_equal(framed(flown, 0.3, 0, [vast, far]), framed(flown, 0.3, 0, []))
