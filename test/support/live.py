"""The live view without a browser: its page's messages, on a real WebSocket."""

import contextlib
import socket
import time

from support import need

CAMERA = {'type': 'ViewerCameraMessage', 'wxyz': (1, 0, 0, 0), 'position': (1, 1, 1), 'fov': 1,
          'near': 0.1, 'far': 9, 'image_height': 9, 'image_width': 9, 'look_at': (0, 0, 0),
          'up_direction': (0, 0, 1)}


def click(origin=(0, 0, 5), direction=(0.1, 0, -1)):
    return {'type': 'ScenePointerMessage', 'event_type': 'click', 'ray_origin': origin,
            'ray_direction': direction, 'screen_pos': [(0.5, 0.5)], 'modifier': None}


def change(uuid, value):
    return {'type': 'GuiUpdateMessage', 'uuid': uuid, 'updates': {'value': value}}


def send(browser, message):
    browser.send(need('msgspec').msgpack.encode(message))


def free_port():
    with socket.create_server(('127.0.0.1', 0)) as free:
        return free.getsockname()[1]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def update_until(view, condition):
    wait_for(lambda: view.update() or condition())


def controls_of(view):
    return {control.label: uuid
            for uuid, control in [*view._server.gui._gui_input_handle_from_uuid.items()]}


@contextlib.contextmanager
def browser_of(url, max_queue=None):
    with need('websockets.sync.client').connect(
            url.replace('http', 'ws'), max_size=None, max_queue=max_queue, close_timeout=0,
            subprotocols=[f'viser-v{need("viser").__version__}'], proxy=None) as browser:
        send(browser, CAMERA)
        yield browser


def messages_to(browser):
    """A frame begins with two sizes, of which the second is that of its packed messages."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        frame = browser.recv(60)
        packed = frame[16:16 + int.from_bytes(frame[8:16], 'little')]
        yield from need('msgspec').msgpack.decode(need('zstandard').decompress(packed))['messages']
