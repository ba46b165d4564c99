"""From a thrust and a torque to rotor commands, for any layout.

Squared speeds start as the sum of a pattern for roll and pitch and one for thrust, which takes
what the limits leave. Rotors with room then make up any missing thrust, and last of all the yaw.
"""

import numpy as np

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.model import Model, Phase, Write, WriteRule
from drone_sim.physics.models.control.nominal import SWITCHES, lag_compensated
from drone_sim.physics.models.control.redistribution import redistribute
from drone_sim.physics.models.control.spin import lean_for
from drone_sim.physics.models.control.tuning import authority
from drone_sim.quantity import Array, Quantity, Range

_HUGE = 1e100


def _thrust_window(tile: Tile, i: Lane, rotor: Tile) -> tuple[Real, Real, Real]:
    """The thrusts at which a rotor meets its limits, and how far roll and pitch lower both."""
    torque, per_pattern = tile.wanted_torque[i], rotor.thrust_per_pattern[i]
    _, roll, pitch = rotor.patterns[i]
    low, high = rotor.known_limits[i]
    return (low * per_pattern, where(per_pattern > 0.0, high * per_pattern, _HUGE),
            (roll * torque[0] + pitch * torque[1]) * per_pattern)


def _thrust_range(tile: Tile, i: Lane, tilt_share: Real) -> tuple[Real, Real]:
    least, most = 0.0, _HUGE
    for rotor in tile.rotors:
        low, high, shift = _thrust_window(tile, i, rotor)
        least = maximum(least, low - tilt_share * shift)
        most = minimum(most, high - tilt_share * shift)
    return least, most


def _tilt_share(tile: Tile, i: Lane) -> Real:
    """The part of roll and pitch for which all the rotors' windows still overlap."""
    share = 1.0
    for first in tile.rotors:
        low, _, shift = _thrust_window(tile, i, first)
        for second in tile.rotors:
            _, high, other = _thrust_window(tile, i, second)
            headroom = maximum(high - low, 0.0)
            share = where(share * (other - shift) > headroom,
                          headroom / maximum(other - shift, 1 / _HUGE), share)
    return share


def mix(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        share = 1.0
        least, most = _thrust_range(tile, i, share)
        if any_lane(least > most):
            share = where(least > most, _tilt_share(tile, i), share)
            least, most = _thrust_range(tile, i, share)
        thrust, torque = clamp(tile.wanted_thrust[i], least, most), tile.wanted_torque[i]

        short = abs(thrust - tile.wanted_thrust[i]) > 0.0
        for rotor in tile.rotors:
            (lift, roll, pitch), (low, high) = rotor.patterns[i], rotor.known_limits[i]
            rpm2 = lift * thrust + share * (roll * torque[0] + pitch * torque[1])
            rotor.mixed_rpm2[i] = clamp(rpm2, low, high)
            short = short | (rpm2 < low) | (rpm2 > high)

        on = tile.control_mode[i] > 0.0
        aim = tile.wanted_thrust[i], share * torque[0], share * torque[1]
        for stage in range(2):
            redistribute(tile, i, on if stage else on & short, aim, torque[2], stage == 1)
        for rotor in tile.rotors:
            low, high = rotor.known_limits[i]
            rpm = sqrt(maximum(rotor.mixed_rpm2[i], 0.0))
            rpm = lag_compensated(rotor, i, rpm, tile.control_period[i])
            rpm = clamp(rpm, sqrt(low), sqrt(high))
            rotor.command_rpm[i] = where(on, rpm, rotor.command_rpm[i])


def _patterns(effect: Array) -> Array:
    """From thrust, roll and pitch per unit command, (..., 3, rotors), to (..., rotors, 3)."""
    size = np.maximum(abs(effect).max(axis=-1, keepdims=True),
                      1e-9 * abs(effect).max() + 1 / _HUGE)
    return np.linalg.pinv(effect / size, 1e-6) / size.swapaxes(-1, -2)


def _design_patterns(write: Write) -> None:
    tiles, vehicle = write.tiles, write.vehicle
    able = authority(vehicle)
    # Most vehicles of a batch share one row.
    told, row = np.unique(1 - tiles.read('rotor.known_loss'), axis=0, return_inverse=True)
    # A rotor that doesn't lift, such as a pusher, is left stopped.
    told = told * [able.thrust_axis @ rotor.axis > 0.1 for rotor in vehicle.rotors]
    effect = np.vstack([able.thrust_axis @ vehicle.allocation[:3], vehicle.allocation[3:]])
    effect, top = effect * told[:, None], able.top_rpm**2
    patterns = _patterns(effect[:, :3] * top) * top[:, None]
    lifts = patterns[..., 0] > 1e-6 * patterns[..., :1].max(axis=1)
    # On three rotors of four, the one across from the lost one carries nothing in this pattern.
    has_lost_yaw = ((told > 0).sum(axis=1) == 3) & (len(vehicle.rotors) > 3) & (
        np.count_nonzero(vehicle.hover_rpm) > 3)
    lean = np.zeros((len(told), 3))
    for index in np.flatnonzero(has_lost_yaw):
        third = int(np.where(told[index] > 0, patterns[index, :, 0], np.inf).argmin())
        lean[index] = lean_for(vehicle, able.thrust_axis, effect[index], third,
                               able.top_rpm[third])
        lifts[index, third] = False
    tiles.write('has_lost_yaw', has_lost_yaw[row.reshape(-1)])
    tiles.write('spin_lean', lean[row.reshape(-1)])
    for name, value in {
        'known_thrust': effect[:, 0],
        'known_torque': effect[:, 1:].swapaxes(1, 2),
        'patterns': patterns,
        'thrust_per_pattern': lifts / np.where(lifts, patterns[..., 0], 1),
        'known_limits': (told > 0)[..., None] * np.column_stack(
            [[rotor.min_rpm**2 for rotor in vehicle.rotors], top]),
    }.items():
        tiles.write(f'rotor.{name}', value[row.reshape(-1)])


MIXER = Model(
    mix, (Phase.BEFORE,), SWITCHES,
    quantities=(Quantity('rotor.known_loss', '1', 'Part of the thrust that the controller is told '
                         'is lost; 1 is a failed rotor', Range(0, 1), per_part=True),),
    scratch={'rotor.mixed_rpm2': 1, 'rotor.freedom': 1, 'rotor.move': 1},
    constants={'rotor.known_thrust': 1, 'rotor.known_torque': 3, 'rotor.known_limits': 2,
               'rotor.patterns': 3, 'rotor.thrust_per_pattern': 1, 'has_lost_yaw': 1,
               'spin_lean': 3},
    rules=(WriteRule((*SWITCHES, 'rotor.known_loss'), _design_patterns, SWITCHES),))
