"""A slung load in a log, as the swing of its cable.

The cable doesn't stretch, and no log is that exact. So only its direction is taken from the log.
"""

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.fit.logs.kinematics import unit_rows
from drone_sim.fit.logs.recording import Recording
from drone_sim.physics.kernel.vectors import point_position, point_velocity
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import on_rows

_TOLERANCE = 0.02  # of the cable's length, within which it counts as taut
_LEAST_TOLERANCE_M = 0.01
_SLOPE_WINDOW_S = 0.05


def swing_on_grid(
    recording: Recording, vehicle: Vehicle, grid: Array, period: float,
) -> tuple[Array, Mask]:
    """Return the cable's direction in the world beside the slope of that, and where it is taut."""
    if not recording.load:
        raise InputError(
            f'{recording.source}: it does not give the position of the slung load, whose swing '
            'pulls on the vehicle. Log the columns slung_load.position.x, .y and .z, or the frame '
            'slung_load on /tf; if it flew without, add --set slung_load.mass=0.')
    if not recording.has_position:
        raise InputError(f'{recording.source}: it has no position, so the swing of its slung load '
                         'is not known; log a flight that has one.')
    hook = on_rows(point_position, recording.position.at(grid),
                   unit_rows(recording.orientation.at(grid)),
                   np.asarray(vehicle.constants.get('slung_load.hook', np.zeros(3))))
    span = recording.load.at(grid) - hook
    length, distance = float(vehicle.constants['slung_load.length']), np.linalg.norm(span, axis=1)
    is_taut = abs(distance - length) < max(_TOLERANCE * length, _LEAST_TOLERANCE_M)
    if is_taut.mean() < 0.5:
        recording.notes.append(f'The load is typically {np.median(distance):.3g} m from the hook; '
                               f'check that its cable is {length:g} m long.')
    direction = unit_rows(span)
    samples = max(_SLOPE_WINDOW_S / period, 4 * recording.load.period / period)
    slope = import_extra('scipy.signal', 'fit').savgol_filter(
        direction, 2 * round(samples / 2) + 1, 3, deriv=1, delta=period, axis=0, mode='nearest')
    slope -= direction * (slope * direction).sum(axis=1, keepdims=True)
    return np.hstack([direction, slope]), is_taut


def hang_loads(tiles: Tiles, swing: Array) -> None:
    """Put each vehicle's load at the end of its taut cable."""
    position, velocity, orientation, rate = map(tiles.read, (
        'position_world', 'velocity_world', 'orientation', 'rate_body'))
    arm = tiles.read('slung_load_hook') - tiles.read('center_of_mass')
    span = tiles.read('slung_load_length')[:, None] * swing
    tiles.write('slung_load_position',
                on_rows(point_position, position, orientation, arm) + span[:, :3])
    tiles.write('slung_load_velocity',
                on_rows(point_velocity, velocity, orientation, rate, arm) + span[:, 3:])
    tiles.write('slung_load_is_placed', 1)
