"""ArduPilot's built-in frames, and the one that fits a vehicle, if any does."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.quantity import Array

# By FRAME_CLASS and FRAME_TYPE: each motor's bearing from the nose in degrees, clockwise, and its
# spin, with + for ccw. Of frames that differ only in the motors' order, one is enough.
_FRAMES = {
    (1, 1): '45+ 225+ 315- 135-',
    (1, 3): '45- 225- 315+ 135+',
    (1, 0): '90+ 270+ 0- 180-',
    (1, 6): '90- 270- 0+ 180+',
    (2, 1): '90- 270+ 330- 150+ 30+ 210-',
    (2, 0): '0- 180+ 240- 60+ 300+ 120-',
    (3, 1): '22.5- 202.5- 67.5+ 157.5+ 337.5+ 247.5+ 292.5- 112.5-',
    (3, 14): '22.5+ 67.5- 112.5+ 157.5- 202.5+ 247.5- 292.5+ 337.5-',
    (3, 0): '0- 180- 45+ 135+ 315+ 225+ 270- 90-',
    (4, 1): '45+ 315- 225+ 135- 315+ 45- 135+ 225-',
    (4, 0): '0+ 270- 180+ 90- 270+ 0- 90+ 180-',
    (5, 10): '60- 60+ 180- 180+ 300- 300+',
    (12, 1): '30+ 30- 90- 90+ 150+ 150- 210- 210+ 270+ 270- 330- 330+',
    (12, 0): '0+ 0- 60- 60+ 120+ 120- 180- 180+ 240+ 240- 300- 300+',
}
SCRIPTED = (15, 0)
TRICOPTER, _REVERSED_TRICOPTER = (7, 0), (7, 6)  # The second has its single rotor in front.
TWIN_TAILSITTER = (10, 0)
_MOST_MISFIT = 0.1  # in any factor, of which the largest is 0.5


@dataclass(frozen=True, eq=False)
class Frame:
    kind: tuple[int, int]  # FRAME_CLASS and FRAME_TYPE
    motors: list[int]  # ArduPilot's, from 0, for each output
    factors: Array  # (outputs, 3): the mixer, for torques about our body axes
    lift: Array  # its factors on the throttle

    @property
    def functions(self) -> list[int]:
        """SERVOn_FUNCTION, for each output. A twin's are the left and the right throttle."""
        if self.kind == TWIN_TAILSITTER:
            return [73 + motor for motor in self.motors]
        return [33 + motor if motor < 8 else 74 + motor for motor in self.motors]


def _scaled(factors: Array) -> Array:
    """As ArduPilot scales its mixer."""
    return 0.5 * factors / abs(factors).max(axis=0)


def _factors(motors: str) -> Array:
    return _scaled(np.array([
        (-math.sin(bearing), -math.cos(bearing), -1 if motor.endswith('+') else 1)
        for motor in motors.split() for bearing in [math.radians(float(motor[:-1]))]]))


def frame_of(airframe: Airframe) -> Frame:
    torques = airframe.effect[3:].T
    if airframe.is_twin_tailsitter:
        is_left = torques[:, 0] > torques[:, 0].mean()
        return Frame(TWIN_TAILSITTER, np.where(is_left, 0, 1).tolist(),
                     np.outer(is_left - 0.5, (1, 0, 0)), np.ones(2))
    if airframe.count == 3:
        return _tricopter(airframe)
    if airframe.copter.needs_steering:
        raise airframe.refusal("its rotors' torques don't balance, and only a frame of three "
                               'rotors leaves that to a servo; let neighbours spin opposite ways.')
    ours = _scaled(torques - torques.mean(axis=0))
    for kind, motors in _FRAMES.items():
        if len(factors := _factors(motors)) == airframe.count:
            misfit = abs(ours[:, None] - factors).max(axis=2)
            nearest = misfit.argmin(axis=1).tolist()
            if len({*nearest}) == airframe.count and misfit.min(axis=1).max() <= _MOST_MISFIT:
                return Frame(kind, nearest, factors[nearest], np.ones(airframe.count))
    shares = airframe.hover_shares
    return Frame(SCRIPTED, list(range(airframe.count)), _scaled(airframe.mixer[:, 1:]),
                 shares / shares.max())


def _tricopter(airframe: Airframe) -> Frame:
    """Its motors 1, 2 and 4 are the right one, the left one and the single one."""
    rolling, nose_down = airframe.effect[3:5]
    right, single, left = np.argsort(rolling)
    way = np.sign(nose_down[single])
    if way * nose_down[right] >= 0 or way * nose_down[left] >= 0:
        raise airframe.refusal('its frame for three rotors has a pair side by side, and one '
                               "behind or ahead of them; turn the body's frame.")
    motors, factors = np.zeros(3, int), np.zeros((3, 3))
    motors[[right, left, single]] = 0, 1, 3
    factors[[right, left, single], :2] = (-0.5, -0.5 * way), (0.5, -0.5 * way), (0, 0.5 * way)
    return Frame(TRICOPTER if way > 0 else _REVERSED_TRICOPTER, motors.tolist(), factors,
                 np.ones(3))


def mixer_script(frame: Frame) -> str:
    """Lua, for a layout that no built-in frame has."""
    lines = ['-- The mixer, written by drone_sim. It goes into the folder "scripts".']
    for motor, (roll, pitch, yaw) in enumerate(frame.factors):
        lines += [f'MotorsMatrix:add_motor_raw({motor}, {roll:.5f}, {-pitch:.5f}, {-yaw:.5f}, '
                  f'{motor + 1})',
                  f'assert(MotorsMatrix:set_throttle_factor({motor}, {frame.lift[motor]:.5f}))']
    return '\n'.join([*lines, f'assert(MotorsMatrix:init({len(frame.motors)}))', ''])
