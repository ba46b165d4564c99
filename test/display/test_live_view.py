"""The live view, in a real browser. The flight has a thread of its own."""

import contextlib
import socket
import sys
import threading
import time
import urllib.request

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from drone_sim import Airspace, InputError, Simulation, load_vehicle
from drone_sim.display import LiveView
from drone_sim.display.live.instruments import _with_distinct_ticks
from drone_sim.ros.sandbox import running
from support import ROOT, need, whole_state
from support.pages import opened

need('viser')


def free_port():
    with socket.create_server(('127.0.0.1', 0)) as own:
        return own.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextlib.contextmanager
def flying(view, step):
    def fly():
        while not stop.is_set():
            step()
            view.update()
            time.sleep(0.002)

    stop, thread = threading.Event(), threading.Thread(target=fly, daemon=True)
    thread.start()
    yield
    stop.set()
    thread.join(90)
    assert not thread.is_alive()


def test_watching_changes_no_bit_and_the_controls_act():
    def start():
        sim = Simulation(vehicle, controller='position', world='yard', seed=3)
        sim['wind.turbulence'] = 0.1
        sim.reset((0, 0, 1), rpm=vehicle.hover_rpm)
        return sim

    def click(name):
        page.get_by_role('button', name=name).dispatch_event('click')

    def type_beside(label, number):
        box = page.get_by_text(label, exact=True).locator('xpath=following::input[@inputmode][1]')
        box.evaluate("""(box, text) => {
            Reflect.set(HTMLInputElement.prototype, 'value', text, box);
            box.dispatchEvent(new Event('input', {bubbles: true}));
        }""", str(number))

    vehicle = load_vehicle(ROOT / 'examples' / 'camera_quad.urdf.xacro')
    sim, unseen = start(), start()
    field = sim.batch.tiles.value
    with LiveView(sim, free_port()) as view, flying(view, lambda: sim.step(steps=10)), opened(
            view.url, 640, 300) as page:
        page.locator('img[src^="blob:"]').first.wait_for(state='attached')
        click('Pause')
        wait_for(lambda: 'paused' in page.locator('input:disabled').first.input_value())
        unseen.step(steps=round(1000 * (paused_at := sim.time)))
        assert paused_at > 0
        assert_array_equal(whole_state(sim), whole_state(unseen))
        click('Step')
        wait_for(lambda: sim.time == pytest.approx(paused_at + 0.01))

        page.mouse.click(60, 280)
        wait_for(lambda: np.hypot(*field('setpoint_position')[:2]) > 0.3)
        assert field('setpoint_position')[2] == 1
        type_beside('Wind y', 4)
        type_beside('Rotor 2, rpm', 1234)
        page.get_by_label('Fail rotor 1').dispatch_event('click')
        wait_for(lambda: field('rotor.efficiency') == [1, 0, 1, 1] and field('wind') == [0, 4, 0]
                 and field('rotor.command_rpm')[2] == 1234)
        click('Reset')
        wait_for(lambda: sim.time == 0 and field('rotor.efficiency')[1] == 1)
        page.close()
        wait_for(lambda: sim.time > 0.1)  # A browser that has gone holds no pause.


@pytest.mark.parametrize(('values', 'plotted', 'formula'), [
    ([0, 1, np.nan], [0, 1, np.nan], ''), ([1, 1 + 1e-12], [1, 1], ''), ([0, 1e-17], [0, 0], ''),
    ([np.nan], [np.nan], ''), ([0.9998, 1.0001], [-200, 100], '1 + y × 1e-6'),
    ([5e-5, 5e-5], [50, 50], 'y × 1e-6'), ([101320, 101325], [320, 325], '101000 + y')])
def test_a_value_that_hardly_changes_is_plotted_with_an_offset(values, plotted, formula):
    assert _with_distinct_ticks(np.array(values, float)) == (
        pytest.approx(plotted, nan_ok=True, abs=0, rel=1e-9), formula)


def test_a_browser_that_reads_nothing_never_stalls_it_and_vehicles_come_and_go():
    connect, airspace = need('websockets.sync.client').connect, Airspace()
    airspace.add('<b>a</b>', load_vehicle('quadplane'))
    with LiveView(airspace, free_port()) as view, connect(
            view.url.replace('http', 'ws'), max_queue=1, max_size=None, close_timeout=0,
            subprotocols=[f'viser-v{need("viser").__version__}']) as browser:
        browser.send(need('msgspec').msgpack.encode({
            'type': 'ViewerCameraMessage', 'wxyz': (1, 0, 0, 0), 'position': (1, 1, 1), 'fov': 1,
            'near': 0.1, 'far': 9, 'image_height': 9, 'image_width': 9, 'look_at': (0, 0, 0),
            'up_direction': (0, 0, 1)}))
        wait_for(lambda: view._is_watched)
        airspace.add('b', load_vehicle('x500_slung_load'), position=(3, 0, 2))
        view.run(0.3)
        airspace.remove('<b>a</b>')
        view.run(0.3)
        # After a slow frame the view rests, so the next one may not have been drawn yet.
        wait_for(lambda: view.update() or view._panel.chosen is airspace['b'])
        assert airspace.time == pytest.approx(0.6)
    with pytest.raises(InputError, match='give a Simulation or an Airspace'):
        LiveView('f450')


@pytest.mark.parametrize('words', ['view f450 --browser', 'run gust --view'])
def test_commands_serve_it_on_loopback(words):
    with running([sys.executable, '-m', 'drone_sim', *words.split(), '--port', str(free_port())],
                 stdout=-1, text=True) as process:
        url = next(line for line in process.stdout if 'live view' in line).split()[-1]
        assert url.startswith('http://127.0.0.1:') and urllib.request.urlopen(url).status == 200
