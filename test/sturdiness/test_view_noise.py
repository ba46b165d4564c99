"""Seeded garbage and odd values on the live view's port. The flight and the page have to go on."""

import contextlib
import random
import socket
import time
import urllib.request

import numpy as np
import pytest

from drone_sim import Simulation, load_vehicle
from drone_sim.display import LiveView
from support import ROOT, need, scaled, whole_state
from support.damage import ODD_FLOATS, SEED, with_damaged_bytes

viser, msgpack = need('viser'), need('msgspec').msgpack
connect, closed = need('websockets.sync.client').connect, need('websockets').ConnectionClosed

CAMERA = {'type': 'ViewerCameraMessage', 'wxyz': (1, 0, 0, 0), 'position': (1, 1, 1), 'fov': 1,
          'near': 0.1, 'far': 9, 'image_height': 9, 'image_width': 9, 'look_at': (0, 0, 0),
          'up_direction': (0, 0, 1)}
ODD_VALUES = [*ODD_FLOATS, 1e308, 2**62, True, None, '', 'no such choice', 'label', [], [1, 2]]


def click(origin=(0, 0, 5), direction=(0.1, 0, -1)):
    return {'type': 'ScenePointerMessage', 'event_type': 'click', 'ray_origin': origin,
            'ray_direction': direction, 'screen_pos': [(0.5, 0.5)], 'modifier': None}


def change(uuid, value):
    return {'type': 'GuiUpdateMessage', 'uuid': uuid, 'updates': {'value': value}}


@contextlib.contextmanager
def browser_of(view):
    with connect(view.url.replace('http', 'ws'), max_size=None, max_queue=None, close_timeout=0,
                 subprotocols=[f'viser-v{viser.__version__}'], proxy=None) as browser:
        browser.send(msgpack.encode(CAMERA))
        yield browser


@pytest.mark.filterwarnings('ignore:.viser. .* does not match annotation')
def test_the_live_view():
    def until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.005)
            view.update()

    chooser = random.Random(SEED)
    sim = Simulation(load_vehicle(ROOT / 'examples' / 'camera_quad.urdf.xacro'),
                     controller='position')
    with socket.create_server(('127.0.0.1', 0)) as free:
        port = free.getsockname()[1]
    with LiveView(sim, port) as view:
        address = '127.0.0.1', int(view.url.rpartition(':')[2])
        for number in range(scaled(2, 150)):
            for _ in range(5):
                with socket.create_connection(address) as client:
                    client.sendall(with_damaged_bytes(b'GET / HTTP/1.1\r\nHost: localhost\r\n\r\n',
                                                      chooser))
            with browser_of(view) as browser, contextlib.suppress(closed):
                for _ in range(5):
                    browser.send(with_damaged_bytes(msgpack.encode(
                        chooser.choice([CAMERA, click()])), chooser))
            with browser_of(view) as browser:
                # Not those of time, since a pause would hold this thread.
                controls = {each.label: uuid for uuid, each in [
                    *view._server.gui._gui_input_handle_from_uuid.items()] if each.label != 'Time'}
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
                wind = number % 10 + 1
                browser.send(msgpack.encode(change(controls['Wind y'], wind)))
                until(lambda wind=wind: sim['wind.y'] == wind)
                for label, value in (('Vehicle', '0'), ('Wind y', 0)):
                    browser.send(msgpack.encode(change(controls[label], value)))
                until(lambda: sim['wind.y'] == 0)
            sim.step(steps=10)
            assert np.isfinite(whole_state(sim)).all()
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            view.url).status == 200
