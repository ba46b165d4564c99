"""The live view, in a real browser. The flight has a thread of its own."""

import contextlib
import os
import sys
import threading
import time
import urllib.request

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from drone_sim import Airspace, InputError, Simulation, load_vehicle
from drone_sim.display import LiveView
from drone_sim.ros.sandbox import running
from support import ROOT, need, whole_state
from support.live import browser_of, free_port, wait_for
from support.pages import opened

need('viser')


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
        wait_for(view._is_shown.is_set)
        unseen.step(steps=round(1000 * (paused_at := sim.time)))
        assert paused_at > 0
        assert_array_equal(whole_state(sim), whole_state(unseen))
        page.get_by_role('button', name='Step').evaluate(
            'button => { button.click(); button.click(); button.click(); }')
        wait_for(lambda: sim.time == pytest.approx(paused_at + 0.03))

        page.mouse.click(60, 280)
        wait_for(lambda: np.hypot(*field('setpoint_position')[:2]) > 0.3)
        assert field('setpoint_position')[2] == 1
        # Of three changes within 50 ms, viser's page would drop the second.
        type_beside('Wind y', 4)
        wait_for(lambda: field('wind') == [0, 4, 0])
        type_beside('Rotor 2, rpm', 1234)
        wait_for(lambda: field('rotor.command_rpm')[2] == 1234)
        page.get_by_label('Fail rotor 1').dispatch_event('click')
        wait_for(lambda: field('rotor.efficiency') == [1, 0, 1, 1] and field('wind') == [0, 4, 0]
                 and field('rotor.command_rpm')[2] == 1234)
        click('Hand back to the controller')
        wait_for(lambda: field('control_mode') == 1)
        click('Reset')
        wait_for(lambda: sim.time == 0 and field('rotor.efficiency')[1] == 1)
        page.locator('.chart', has_text='1 at 0 s').hover()
        assert page.locator('.reading.picked').evaluate(
            'reading => [reading.textContent, getComputedStyle(reading).opacity]'
        ) == ['1 at 0 s', '1']
        page.close()
        wait_for(lambda: sim.time > 0.1)  # A browser that has gone holds no pause.


def test_a_browser_that_reads_nothing_never_stalls_it_and_vehicles_come_and_go():
    airspace = Airspace()
    airspace.add('<b>a</b>', load_vehicle('quadplane'))
    with LiveView(airspace, free_port()) as view, browser_of(view.url, max_queue=1):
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


@pytest.mark.parametrize('words', ['view f450', 'view f450 --browser'])
def test_the_command_serves_it_on_loopback_even_with_a_screen(words):
    with running([sys.executable, '-m', 'drone_sim', *words.split(), '--port', str(free_port())],
                 stdout=-1, text=True, env={**os.environ, 'DISPLAY': ':none'}) as process:
        url = next(line for line in process.stdout if 'live view' in line).split()[-1]
        assert url.startswith('http://127.0.0.1:') and urllib.request.urlopen(url).status == 200
