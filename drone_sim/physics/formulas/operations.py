"""The kernel code that the code of formulas calls.

A scenario's functions call the C library for each lane. These run far more often, so they take all
lanes at once.
"""

import math

from drone_sim.kernel import expression_code
from drone_sim.kernel.elementary import TINY_SQUARE, TURNS_PER_RAD, atan2, cos_sin, exp, hypot, log
from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, any_lane, lanes, maximum, where
from drone_sim.kernel.vectors import (
    add,
    cross,
    in_axes,
    out_of_axes,
    rotate_back,
    scale,
    subtract,
)
from drone_sim.physics.formulas import lookups
from drone_sim.physics.model import Phase
from drone_sim.physics.models.air.air_data import speed_and_angles
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.earth import place
from drone_sim.physics.models.motion.origin import origin_position, origin_velocity
from drone_sim.physics.models.motion.propagate import get_motion, is_bounded
from drone_sim.physics.models.rotor.thrust import apply_wrench
from drone_sim.vehicle.pose import euler_angles

_MIDDLE_STAGES = (int(Phase.STAGE_1), int(Phase.STAGE_2))


def _cos_sin(angle: Real) -> tuple[Real, Real]:
    return cos_sin(TURNS_PER_RAD * angle)


def _log(x: Real) -> Real:
    return where(x > 0.0, log(maximum(x, 1e-300)), where(x == 0.0, -math.inf, math.nan))


def _fractional_power(base: Real, exponent: float) -> Real:
    at_zero = 0.0 if exponent > 0.0 else math.inf
    return where(base > 0.0, exp(exponent * log(maximum(base, 1e-300))),
                 where(base == 0.0, at_zero, math.nan))


def _time(tile: Tile, i: Lane, phase: int) -> Real:
    ahead = 0.5 if phase in _MIDDLE_STAGES else 1.0 if phase == Phase.STAGE_3 else 0.0
    return (tile.step_count[i] + ahead) * tile.dt


def _attitude(tile: Tile, i: Lane) -> Vector:
    return euler_angles(tile.orientation[i], atan2, hypot)


def _from_wind(tile: Tile, i: Lane, vector: Vector) -> Vector:
    """Into the body frame. At rest, the air counts as coming from ahead."""
    axes = tile.nose_axes[i]
    u, v, w = in_axes(axes, airspeed_body(tile, i))
    u = where(u * u + w * w < TINY_SQUARE, 1e-9, u)
    level = hypot(u, w)
    along = scale(1.0 / hypot(level, v), (u, v, w))
    lift = scale(1.0 / level, (w, 0.0, -u))
    return out_of_axes(axes, out_of_axes((*along, *cross(lift, along), *lift), vector))


def _apply_force(tile: Tile, i: Lane, position: Vector, force: Vector) -> None:
    apply_wrench(tile, i, force, cross(subtract(position, tile.center_of_mass[i]), force))


def _apply_torque(tile: Tile, i: Lane, torque: Vector) -> None:
    tile.torque_body[i] = add(tile.torque_body[i], torque)


def _note_fault(tile: Tile, i: Lane, phase: int, numbers: tuple[int, ...],
                values: tuple[Real, ...]) -> None:
    """Which value is the first that is no number, while the motion itself is still sound."""
    total = 0.0
    for value in values:
        total += abs(value)
    if phase < Phase.OBSERVE and any_lane((total == math.inf) | (total != total)):
        fault, is_sound = tile.formula_fault[i], is_bounded(get_motion(tile, i))
        for index in range(len(values)):
            is_first = where(is_sound & (fault == 0.0), float(numbers[index]), fault)
            fault = where(abs(values[index]) < math.inf, fault, is_first)
        tile.formula_fault[i] = fault


TEMPLATES = expression_code.TEMPLATES | {
    'sin': 'cos_sin({})[1]',
    'cos': 'cos_sin({})[0]',
    'tan': 'divide(cos_sin({0})[1], cos_sin({0})[0])',
    'asin': 'atan2({0}, sqrt(1.0 - {0} * {0}))',
    'acos': 'atan2(sqrt(1.0 - {0} * {0}), {0})',
    'atan': 'atan2({}, 1.0)',
    'atan2': 'atan2({}, {})',
    'exp': 'exp({})',
    'log': 'log({})',
    'fractional power': 'fractional_power({}, {})',
}
# Quantities that no field holds within a step.
COMPUTED = {
    'position': 'position(tile, i)', 'velocity': 'velocity(tile, i)',
    'orientation': 'tile.orientation[i]', 'attitude': 'attitude(tile, i)',
    'angular_velocity': 'tile.rate_body[i]', 'air.speed': 'air(tile, i)[0]',
    'air.angle_of_attack': 'air(tile, i)[1]', 'air.sideslip': 'air(tile, i)[2]',
    'earth.altitude': 'altitude(tile, i)', 'earth.latitude': 'latitude_longitude(tile, i)[0]',
    'earth.longitude': 'latitude_longitude(tile, i)[1]',
    'earth.velocity': 'local_velocity(tile, i)',
    'earth.orientation': 'local_orientation(tile, i)'}
NAMESPACE = expression_code.NAMESPACE | {
    'lanes': lanes, 'inf': math.inf, 'cos_sin': _cos_sin, 'atan2': atan2, 'exp': exp, 'log': _log,
    'fractional_power': _fractional_power, 'time': _time, 'position': origin_position,
    'velocity': origin_velocity, 'attitude': _attitude, 'air': speed_and_angles,
    'altitude': place.altitude, 'latitude_longitude': place.latitude_longitude,
    'local_velocity': place.local_velocity, 'local_orientation': place.local_orientation,
    'from_wind': _from_wind,
    'rotate_back': rotate_back, 'out_of_axes': out_of_axes, 'apply_force': _apply_force,
    'apply_torque': _apply_torque, 'note_fault': _note_fault,
    'find_interval': lookups.find_interval,
    'along_row': lookups.along_row, 'between': lookups.between}
