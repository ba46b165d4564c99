"""The speed controllers: throttle or PWM in place of rpm, and a delay on every command."""

from collections.abc import Callable

import numpy as np

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Real, Tile, any_lane, lanes, sqrt, where
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.delay_line import SLOTS, check_delay, whole_steps
from drone_sim.physics.estimate_rules import is_stated
from drone_sim.physics.model import KernelRule, Model, Phase, Write, WriteRule, refusing
from drone_sim.quantity import FRACTION, NOT_NEGATIVE, Array, Quantity
from drone_sim.vehicle.constants import CONFLICTS, constants_of

NO_TOP_SPEED = ('a throttle is a share of the top speed, and a rotor has none; give each its '
                'max_rpm.')
_CURVE = ('rotor.max_rpm', 'esc_expo', 'esc_pwm_min', 'esc_pwm_max')


def thrust_share(throttle: Real, expo: Real) -> Real:
    """Of the thrust at max_rpm. ArduPilot and PX4 both assume a curve of this form."""
    return throttle * (1 - expo + expo * throttle)


def throttle_of_share(share: Real, expo: float) -> Real:
    """The inverse of `thrust_share`."""
    linear = 1 - expo
    return 2 * share / np.maximum(linear + np.sqrt(linear**2 + 4 * expo * share), 1e-300)


def rpm_of_throttle(throttle: Real, expo: Real, max_rpm: Real) -> Real:
    return max_rpm * thrust_share(throttle, expo)**0.5


def throttle_of_pwm(pwm: Real, pwm_min: Real, pwm_max: Real) -> Real:
    """It has yet to be clamped."""
    return (pwm - pwm_min) / (pwm_max - pwm_min)


def _command_from_throttle(tile: Tile, _: Tile, given: Tile) -> int:
    for index in range(tile.rotor_count):
        rotor, new = tile.rotors[index], given.rotors[index]
        for i in lanes(tile):
            of_pwm = throttle_of_pwm(new.pwm[i], tile.esc_pwm_min[i], tile.esc_pwm_max[i])
            throttle = where(is_stated(new.pwm[i]), clamp(of_pwm, 0.0, 1.0), new.throttle[i])
            if any_lane(is_stated(throttle) & (rotor.max_rpm[i] == np.inf)):
                return 1
            if any_lane(is_stated(throttle) & (tile.control_mode[i] != 0.0)):
                return 2
            rpm = rotor.max_rpm[i] * sqrt(thrust_share(throttle, tile.esc_expo[i]))
            rotor.command_rpm[i] = where(is_stated(throttle), rpm, rotor.command_rpm[i])
    return 0


def _held_commands(read: Callable[[str], Array]) -> list[Array]:
    """The speeds that the last throttle and the last pulse width stand for."""
    expo, low, high = (read(name)[:, None] for name in ('esc_expo', 'esc_pwm_min', 'esc_pwm_max'))
    throttles = read('rotor.throttle'), throttle_of_pwm(read('rotor.pwm'), low, high).clip(0, 1)
    with np.errstate(invalid='ignore'):  # for rotors that have no top speed
        return [rpm_of_throttle(throttle, expo, read('rotor.max_rpm')) for throttle in throttles]


def _follow_curve(write: Write) -> None:
    """A throttle that still holds is one of the new curve, so that full throttle stays full."""
    tiles = write.tiles
    held = tiles.read('rotor.command_rpm')
    commands = held.copy()
    for old, new in zip(_held_commands(write.earlier), _held_commands(tiles.read), strict=True):
        follows = (held == old) & (new != old) & np.isfinite(new)
        if 'rotor.command_rpm' in write.given:
            follows &= np.isnan(write.given['rotor.command_rpm'])
        commands[follows] = new[follows]
    tiles.write('rotor.command_rpm', commands)


def delay_commands(tile: Tile, _: int) -> None:
    """The motors see an earlier command in place of the latest, until `restore_commands`."""
    for lane in range(tile.count):
        steps, delay = tile.step_count[lane], whole_steps(tile.esc_delay[lane], tile.dt)
        is_out_of_date = tile.line_step[lane] != steps or tile.line_delay[lane] != delay
        tile.line_step[lane], tile.line_delay[lane] = steps + 1.0, delay
        for rotor in tile.rotors:
            rotor.latest_rpm[lane] = rotor.command_rpm[lane]
            if delay > 0.0:
                for slot in range(SLOTS if is_out_of_date else 0):
                    rotor.line[slot, lane] = rotor.rpm[lane]
                rotor.line[int(steps + delay) % SLOTS, lane] = rotor.command_rpm[lane]
                rotor.command_rpm[lane] = rotor.line[int(steps) % SLOTS, lane]


def restore_commands(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            rotor.command_rpm[i] = rotor.latest_rpm[i]


def _check(tiles: Tiles) -> None:
    check_delay('esc.delay', tiles.read('esc_delay'), 1 / tiles.dt, 'use a longer step')


THROTTLE = Model(
    quantities=(
        Quantity('rotor.throttle', '1', "Writing it sets command_rpm, by the ESC's curve",
                 FRACTION, per_part=True),
        Quantity('rotor.pwm', 'µs', 'The same, from esc.pwm_min to esc.pwm_max', NOT_NEGATIVE,
                 per_part=True)),
    state={'rotor.throttle': 1, 'rotor.pwm': 1},
    rules=(refusing(CONFLICTS['esc'], constants_of('esc')),
           WriteRule(_CURVE, _follow_curve, switches=('rotor.throttle', 'rotor.pwm')),
           KernelRule(_command_from_throttle, (
               NO_TOP_SPEED.capitalize(),
               'The built-in controller commands the rotors; set control.mode to 0.'))))
DELAY_COMMANDS = Model(
    delay_commands, (Phase.BEFORE,), switches=('esc_delay',),
    state={'line_step': 1, 'line_delay': 1}, outputs={'rotor.line': SLOTS},
    scratch={'rotor.latest_rpm': 1}, prepare=_check,
    rules=(WriteRule(('esc_delay',), lambda write: _check(write.tiles)),))
RESTORE_COMMANDS = Model(restore_commands, (Phase.BEFORE,), switches=('esc_delay',))
