import contextlib
import os
import queue
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from drone_sim import InputError
from drone_sim.cli.flying.window_flight import fly_in_window
from drone_sim.ros.sandbox import running
from support import need, need_program

need('pybullet')

# Where Bullet puts the controls, in a window that fills the screen.
QUIT, RESET, CONTROL, ENGINE, TARGET_X, ALL_ROTORS = 84, 106, 128, 150, 194, 370


@pytest.fixture
def screen():
    with running([need_program('Xvfb'), '-displayfd', '1', '-screen', '0', '1280x800x24',
                  '-nolisten', 'tcp'], stdout=subprocess.PIPE) as server, server.stdout:
        yield {**os.environ, 'DISPLAY': f':{int(server.stdout.readline())}'}


class Viewer:
    """Bullet misses a click that begins and ends between two of its frames."""

    def __init__(self, process, screen):
        self.process, self._screen, self._lines = process, screen, queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._lines.put(line)

    def line_with(self, text, seconds):
        """None if it has not been printed by then."""
        with contextlib.suppress(queue.Empty):
            while text not in (line := self._lines.get(timeout=seconds)):
                pass
            return line
        return None

    def click(self, y, x=1150, held_s=0.4):
        words = f'mousemove {x} {y} sleep {held_s} mousedown 1 sleep {held_s} mouseup 1'.split()
        subprocess.run([need_program('xdotool'), *words], env=self._screen, check=True, timeout=60)

    def press(self, y, answer, prepare=lambda held_s: None):
        for held_s in (0.4, 0.8, 1.6, 3.2):
            prepare(held_s)
            self.click(y, held_s=held_s)
            if line := self.line_with(answer, 15):
                return line
        pytest.fail(f'The button at {y} does not answer.')

    def after(self, y, mode, is_there, prepare=lambda held_s: None):
        """Press a button, which prints the mode and the position, until it has got there."""
        for _ in range(20):
            said, _, place = self.press(y, ', at ', prepare).partition(', at ')
            if said.endswith(mode) and is_there(*map(float, place.split()[:3])):
                return
            time.sleep(0.5)
        pytest.fail(f'{said} is still at {place}')


@pytest.fixture
def viewer(screen):
    with running([sys.executable, '-m', 'drone_sim', 'view', 'crazyflie', '--window'], env=screen,
                 text=True, stdout=subprocess.PIPE) as process:
        yield Viewer(process, screen)


def test_the_sliders_and_switches_fly_it_on_both_engines(viewer):
    after, click = viewer.after, viewer.click
    assert viewer.line_with('Ctrl-C ends it', 120)
    # With no controller it drifts up in time. A slider gives no answer, so it is set each time.
    after(ENGINE, 'pybullet, rotor sliders', lambda x, y, z: z == 1,
          lambda _: viewer.press(RESET, ', at '))
    after(ENGINE, 'rotor sliders', lambda x, y, z: z < 0.05, partial(click, ALL_ROTORS, 1080))
    after(CONTROL, 'position control', lambda *_: True)
    after(ENGINE, 'position control', lambda x, y, z: abs(x - 2) < 0.1 and abs(z - 1) < 0.02,
          partial(click, TARGET_X, 1184))
    after(RESET, 'position control', lambda x, y, z: (x, y, z) == (0, 0, 1))
    assert 'position control' in viewer.press(QUIT, 'Ended with')
    assert viewer.process.wait(60) == 0


def test_without_a_screen_the_window_says_so(f450, monkeypatch):
    monkeypatch.setenv('DISPLAY', '')
    with pytest.raises(InputError, match='no screen'):
        fly_in_window(f450, None, 'native')
