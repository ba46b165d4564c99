"""Seeded garbage and odd values on the live view's port. The flight and the page have to go on."""

import contextlib
import random
import socket
import urllib.request

import numpy as np
import pytest

from drone_sim import Airspace, Simulation, load_vehicle
from drone_sim.display import LiveView
from support import ROOT, need, scaled, whole_state
from support.damage import ODD_FLOATS, SEED, with_damaged_bytes
from support.live import CAMERA, browser_of, change, click, controls_of, free_port, update_until

need('viser')
msgpack, closed = need('msgspec').msgpack, need('websockets').ConnectionClosed

ODD_VALUES = [*ODD_FLOATS, 1e308, 2**62, True, None, '', 'no such choice', 'label', [], [1, 2]]


@pytest.mark.filterwarnings('ignore:.viser. .* does not match annotation')
def test_the_live_view():
    def set_wind(browser, slider, speed):
        def has_acted():  # As in a drag, it is sent often; a redraw may cross with one.
            browser.send(msgpack.encode(change(slider, speed)))
            return sim['wind.y'] == speed

        update_until(view, has_acted)

    chooser = random.Random(SEED)
    sim = Simulation(load_vehicle(ROOT / 'examples' / 'camera_quad.urdf.xacro'),
                     controller='position')
    with LiveView(sim, free_port()) as view:
        address = '127.0.0.1', int(view.url.rpartition(':')[2])
        for number in range(scaled(2, 150)):
            for _ in range(5):
                with socket.create_connection(address) as client:
                    client.sendall(with_damaged_bytes(b'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n',
                                                      chooser))
            with browser_of(view.url) as browser, contextlib.suppress(closed):
                for _ in range(5):
                    browser.send(with_damaged_bytes(msgpack.encode(
                        chooser.choice([CAMERA, click()])), chooser))
            with browser_of(view.url) as browser:
                controls = controls_of(view)
                del controls['Time']  # A pause would hold this thread.
                # An odd choice of vehicle takes most of the other controls away.
                labels = [each for each in controls if each != 'Vehicle' or number % 2]
                for label in chooser.choices(labels, k=40):
                    browser.send(msgpack.encode(change(controls[label],
                                                       chooser.choice(ODD_VALUES))))
                for _ in range(10):
                    browser.send(msgpack.encode(click(*(
                        chooser.choices([-1, 1, *ODD_FLOATS], k=chooser.choice([2, 3, 3, 3]))
                        for _ in 'ab'))))
                if number == 0:  # Each of these once ended the flight.
                    for message in (change(controls['Image'], 'label'), click(origin=(0, 0))):
                        browser.send(msgpack.encode(message))
                set_wind(browser, controls['Wind y'], 7)
                browser.send(msgpack.encode(change(controls['Vehicle'], '0')))
                set_wind(browser, controls['Wind y'], 0)
            sim.step(steps=10)
            assert np.isfinite(whole_state(sim)).all()
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            view.url).status == 200


def test_a_request_that_crosses_with_a_change_of_vehicle_is_dropped(f450):
    airspace = Airspace()
    airspace.add('a', f450), airspace.add('b', f450, position=(3, 0, 0))
    with LiveView(airspace, free_port()) as view, browser_of(view.url) as browser:
        browser.send(msgpack.encode(change(controls_of(view)['Add a plot'], 'mass')))
        request = view._panel.requests.get(timeout=60)
        airspace.remove('a')
        update_until(view, lambda: view._panel.chosen is airspace['b'])
        request()  # It used to raise.
