import os
import subprocess
import sys
import time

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


def test_the_sliders_and_switches_fly_it_on_both_engines(screen):
    def line_with(text):
        return next(line for line in viewer.stdout if text in line)

    def click(y, x=1150):
        subprocess.run([need_program('xdotool'), *f'mousemove {x} {y} sleep 0.4 mousedown 1 '
                        'sleep 0.4 mouseup 1'.split()], env=screen, check=True)

    def after(y, is_there):
        """Click a button, which prints the position, until it has got there."""
        for _ in range(20):
            click(y)
            mode, _, place = line_with(', at ').partition(', at ')
            if is_there(*map(float, place.split()[:3])):
                return mode
            time.sleep(0.5)
        pytest.fail(f'{mode} is still at {place}')

    with running([sys.executable, '-m', 'drone_sim', 'view', 'crazyflie', '--window'], env=screen,
                 text=True, stdout=subprocess.PIPE) as viewer, viewer.stdout:
        line_with('Ctrl-C ends it')
        assert after(ENGINE, lambda x, y, z: z == 1) == 'pybullet, rotor sliders'
        click(ALL_ROTORS, 1080)
        assert after(ENGINE, lambda x, y, z: z < 0.05).endswith('rotor sliders')
        click(TARGET_X, 1184)
        assert after(CONTROL, lambda *_: True).endswith('position control')
        after(ENGINE, lambda x, y, z: abs(x - 2) < 0.1 and abs(z - 1) < 0.02)
        after(RESET, lambda x, y, z: (x, y, z) == (0, 0, 1))
        click(QUIT)
        assert 'position control' in line_with('Ended with') and viewer.wait(60) == 0


def test_without_a_screen_the_window_says_so(f450, monkeypatch):
    monkeypatch.setenv('DISPLAY', '')
    with pytest.raises(InputError, match='no screen'):
        fly_in_window(f450, None, 'native')
