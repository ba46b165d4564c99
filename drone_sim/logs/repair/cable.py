"""A slung load in a log, as the swing of its cable.

The cable doesn't stretch, and no log is that exact. So only its direction is taken from the log.
"""

from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.kernel.vectors import point_position
from drone_sim.logs.recording import Recording
from drone_sim.logs.repair.faults import near, runs, throughout
from drone_sim.logs.repair.kinematics import unit_rows
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

_TOLERANCE = 0.02  # of the cable's length, within which it counts as taut
_LEAST_TOLERANCE_M = 0.01
_CLEARLY_SLACK = 0.25  # of the cable's length
_SLOPE_WINDOW_S = 0.05
_SNAP_S = 0.15  # on each side of a cable that tightens or lets go
_TOSS_S, _BOUNCE_M = 1.0, 0.1  # For this long a load that is let go may rise, and then this far.


@dataclass(frozen=True, eq=False)
class Swing:
    # (samples, 6): the cable's direction in the world, and its slope; zero where it is free
    values: Array
    is_free: Mask  # The load falls or lies on the ground, and the vehicle flies without it.
    is_known: Mask  # It is that, or hangs on a taut cable.


def swing_on_grid(recording: Recording, vehicle: Vehicle, grid: Array, period: float) -> Swing:
    if not recording.load:
        raise recording.lacks(
            'the position of the slung load, whose swing pulls on the vehicle. Log the columns '
            'slung_load.position.x, .y and .z, or the frame slung_load on /tf; if it flew '
            'without, add --set slung_load.mass=0.', 'slung load')
    if not recording.has_position:
        raise InputError(f'{recording.source}: it has no position, so the swing of its slung load '
                         'is not known; log a flight that has one.')
    hook = on_rows(point_position, recording.position.at(grid),
                   unit_rows(recording.orientation.at(grid)),
                   np.asarray(vehicle.constants.get('slung_load.hook', np.zeros(3))))
    load = recording.load.at(grid)
    length = float(vehicle.constants['slung_load.length'])
    distance = np.linalg.norm(load - hook, axis=1)
    is_taut, is_free = _states(distance, length, load[:, 2], period)
    if (is_taut | is_free).mean() < 0.5:
        recording.notes.append(f'The load is typically {np.median(distance):.3g} m from the hook; '
                               f'check that its cable is {length:g} m long.')
    direction = unit_rows(load - hook)
    samples = max(_SLOPE_WINDOW_S / period, 4 * recording.load.period / period)
    slope = import_extra('scipy.signal', 'fit').savgol_filter(
        direction, 2 * round(samples / 2) + 1, 3, deriv=1, delta=period, axis=0, mode='nearest')
    slope -= direction * (slope * direction).sum(axis=1, keepdims=True)
    is_known = ~near(~is_taut, _SNAP_S / period) | ~near(~is_free, _SNAP_S / period)
    return Swing(np.where(is_free[:, None], 0, np.hstack([direction, slope])), is_free, is_known)


def _states(distance: Array, length: float, height: Array, period: float) -> tuple[Mask, Mask]:
    """Where the load hangs, and where it is free. On a cable of another length, it is neither."""
    tolerance = max(_TOLERANCE * length, _LEAST_TOLERANCE_M)
    is_at_length = abs(distance - length) < tolerance
    # A free load may pass through the cable's length, or lie about as far from the hook.
    is_taut, is_free = throughout(is_at_length, 2 * _SNAP_S / period), np.zeros(len(height), bool)
    if not is_taut.any():
        return is_taut, is_free
    for start, stop in runs(~is_taut):
        heights = height[start + round(_TOSS_S / period):stop]
        if not len(heights) or (heights > np.minimum.accumulate(heights) + _BOUNCE_M).any():
            continue
        is_free[start:stop] = abs(distance[start:stop] - length).max() > _CLEARLY_SLACK * length
        lies = throughout(abs(height - heights.min()) < _LEAST_TOLERANCE_M, 2 * _SNAP_S / period)
        if lies[start:stop].any():
            is_taut &= ~lies
    return is_taut, is_free
