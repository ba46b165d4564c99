"""A whole aircraft, from stability derivatives and tables. Inside, axes are forward, right, down.

It has to be the last force, since the angle of attack's rate follows from all the others.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.elementary import TINY_SQUARE, atan2, smooth_step
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    sqrt,
)
from drone_sim.kernel.vectors import (
    add,
    add_cross,
    add_scaled,
    choose,
    dot,
    in_axes,
    out_of_axes,
    rotate_back,
    scale,
    subtract,
    up_in_body,
)
from drone_sim.physics.curves import curve_at
from drone_sim.physics.geometry.tables import columns_at
from drone_sim.physics.model import FORCES, Model, Part, numbered_part
from drone_sim.physics.models.air.air_data import forward_right_down
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.airframe.wings import STALL_WIDTH_RAD
from drone_sim.physics.models.earth.gravity import free_fall_at
from drone_sim.physics.models.earth.shape import is_round
from drone_sim.physics.models.rotor.thrust import apply_wrench
from drone_sim.quantity import FINITE, NOT_NEGATIVE, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.aerodynamics import AXES, COEFFICIENTS, STALL_RANGE, TERMS, VARIABLES
from drone_sim.vehicle.parts.servo import Pushrod
from drone_sim.vehicle.parts.wing import broadside_drag
from drone_sim.vehicle.xml.curve import corners_of

Six = tuple[Real, ...]  # a number for each of the COEFFICIENTS, or for each of the linear terms

_WIND, _GAZEBO = AXES.index('wind'), AXES.index('gazebo')
_FIRST_SERVO = len(VARIABLES)  # Tables number their variables, and go on with the servos.
# A row of the tables: where its corners are, its first value, and each variable with a factor.
_START, _END, _FIRST, _AGAINST, _AGAINST_FACTOR, _TIMES, _TIMES_FACTOR, _OF = range(8)
_COLUMNS = _OF + len(COEFFICIENTS)
# Between these sines of the sideslip, the air leaves the nose, as it does in a stall.
_SIDEWAYS = (0.7, 0.95)


def _sum_of(slopes: Six, terms: Six) -> Real:
    return dot(slopes[0:3], terms[0:3]) + dot(slopes[3:6], terms[3:6])


def _add_six(a: Six, k: Real, b: Six) -> Six:
    return add_scaled(a[0:3], k, b[0:3]) + add_scaled(a[3:6], k, b[3:6])


def _variable(tile: Tile, i: Lane, row: int, column: int, variables: tuple[Real, ...]) -> Real:
    number = int(tile.coefficient_tables[row, column])
    if number < _FIRST_SERVO:
        return variables[number]
    return tile.coefficient_tables[row, column + 1] * tile.servos[number - _FIRST_SERVO].angle[i]


def _coefficients(tile: Tile, aircraft: Tile, i: Lane, terms: Six, left_out: Real) -> Six:
    """`left_out` is lift that makes no drag."""
    total = (_sum_of(aircraft.lift[i], terms), _sum_of(aircraft.drag[i], terms),
             _sum_of(aircraft.side[i], terms), _sum_of(aircraft.roll[i], terms),
             _sum_of(aircraft.pitch[i], terms), _sum_of(aircraft.yaw[i], terms))
    total = _add_six(total, 1.0, aircraft.added[i])  # by formulas
    for surface in tile.surfaces:
        angle = surface.gearing[i] * tile.servos[int(surface.servo[0])].angle[i]
        total = _add_six(total, angle, surface.per_rad[i])
    table = tile.coefficient_tables
    for row in range(len(table)):  # Those of the lift come first.
        variables = (*terms, (total[0] - left_out) * (total[0] - left_out))
        value = curve_at(tile.coefficient_corners, int(table[row, _START]), int(table[row, _END]),
                         table[row, _FIRST], _variable(tile, i, row, _AGAINST, variables))
        total = _add_six(total, value * _variable(tile, i, row, _TIMES, variables),
                         columns_at(table, row, _OF, len(COEFFICIENTS)))
    lift = total[0] - left_out
    return total[0], total[1] + aircraft.drag[i][6] * lift * lift, *total[2:]


def _add_alpha_rate(tile: Tile, aircraft: Tile, i: Lane, air: Vector, per_rate: Real) -> None:
    """That rate follows from the forces so far, and from the lift that it adds itself."""
    axes, inverse_mass, (u, _, w) = aircraft.axes[i], tile.inverse_mass[i], air
    felt, orientation = scale(inverse_mass, tile.force_body[i]), tile.orientation[i]
    free = add_scaled(felt, -tile.gravity[i], up_in_body(orientation))
    if any_lane(is_round(tile, i)):
        falling = free_fall_at(tile, i, tile.position_world[i], tile.velocity_world[i])
        free = choose(is_round(tile, i), add(felt, rotate_back(orientation, falling)), free)
    x, _, z = add_cross(in_axes(axes, free), air, in_axes(axes, tile.rate_body[i]))
    square = u * u + w * w + 1e-6
    lift = per_rate * aircraft.lift[i][6] / sqrt(square)
    rate = (u * z - w * x) / (square * maximum(1.0 + inverse_mass * lift, 0.1))
    force = out_of_axes(axes, scale(rate * lift, (w, 0.0, -u)))
    apply_wrench(tile, i, force, add_cross(
        scale(rate * per_rate * aircraft.pitch[i][6] * aircraft.chord[i], axes[3:6]),
        subtract(aircraft.position[i], tile.center_of_mass[i]), force))


def aerodynamics(tile: Tile, _: int) -> None:
    aircraft = tile.aerodynamics[0]
    is_gazebo = aircraft.axes_kind[0] == _GAZEBO
    for i in lanes(tile):
        axes, span, chord = aircraft.axes[i], aircraft.span[i], aircraft.chord[i]
        arm = subtract(aircraft.position[i], tile.center_of_mass[i])
        airspeed, (p, q, r) = airspeed_body(tile, i), in_axes(axes, tile.rate_body[i])
        u, v, w = air = in_axes(axes, add_cross(airspeed, tile.rate_body[i], arm) if is_gazebo
                                else airspeed)
        square = u * u + w * w + TINY_SQUARE
        level, speed = sqrt(square), sqrt(square if is_gazebo else square + v * v)
        per_level, per_speed = 1.0 / level, 1.0 / speed
        path, half = scale(per_speed, air), 0.5 * per_speed
        alpha, beta = atan2(w, u), atan2(v, u if is_gazebo else level)
        past = (abs(alpha) - aircraft.stall_angle[i]) * (1 / STALL_WIDTH_RAD)
        sideways = (abs(path[1]) - _SIDEWAYS[0]) * (1 / (_SIDEWAYS[1] - _SIDEWAYS[0]))
        stalled = smooth_step(past if is_gazebo else maximum(past, sideways))
        # The sine comes back to 0 behind, where the angle itself would jump.
        terms = (1.0, alpha + stalled * (path[2] - alpha), beta, p * span * half,
                 q * chord * half, r * span * half)
        left_out = dot(aircraft.lift[i][3:6], terms[3:6]) if is_gazebo else 0.0
        lift, drag, side, roll, pitch, yaw = _coefficients(tile, aircraft, i, terms, left_out)
        plate = aircraft.broadside_drag[i] * path[2]
        lift += stalled * (plate * path[0] - lift)
        drag += stalled * (aircraft.drag[i][0] + plate * path[2] - drag)
        if aircraft.axes_kind[0] == _WIND:  # Turn them through the sideslip.
            cosine = level * per_speed
            drag, side = drag * cosine + side * path[1], side * cosine - drag * path[1]

        pressure_area = 0.5 * tile.atmosphere_density[i] * aircraft.area[i] * speed * speed
        force = out_of_axes(axes, scale(pressure_area, (
            (lift * w - drag * u) * per_level, side, -(lift * u + drag * w) * per_level)))
        moment = out_of_axes(axes, scale(pressure_area, (span * roll, chord * pitch, span * yaw)))
        apply_wrench(tile, i, force, add_cross(moment, arm, force))
        if any_lane(abs(aircraft.lift[i][6]) + abs(aircraft.pitch[i][6]) > 0.0):
            _add_alpha_rate(tile, aircraft, i, air, (1.0 - stalled) * pressure_area * chord * half)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    if not (whole := vehicle.wings.coefficients):
        return {}

    def numbered(variable: str | Pushrod) -> tuple[int, float]:
        return (VARIABLES.index(variable), 1) if isinstance(variable, str) else (
            _FIRST_SERVO + variable.servo, variable.gearing)

    tables = sorted(whole.tables, key=lambda table: table.coefficient != 'lift')
    ends = np.cumsum([len(table.rows) for table in tables])
    return {
        **{f'aerodynamics.{name}': [value] for name, value in {
            **whole.derivatives, 'axes_kind': AXES.index(whole.axes),
            'axes': forward_right_down(whole.pose.rotation), 'position': whole.pose.position,
            'broadside_drag': broadside_drag(whole.span**2 / whole.area),
            **{size: getattr(whole, size) for size in ('area', 'span', 'chord', 'stall_angle')},
        }.items()},
        'surface.servo': [pushrod.servo for pushrod, _ in whole.surfaces],
        'surface.gearing': [pushrod.gearing for pushrod, _ in whole.surfaces],
        'surface.per_rad': [slopes for _, slopes in whole.surfaces],
        'coefficient_corners': [corner for table in tables for corner in corners_of(table.rows)],
        'coefficient_tables': [
            (end - len(table.rows), end, table.rows[0, 1], *numbered(table.against),
             *numbered(table.times), *(name == table.coefficient for name in COEFFICIENTS))
            for table, end in zip(tables, ends, strict=True)]}


AERODYNAMICS = Model(
    aerodynamics, FORCES, switches=('aerodynamics.area',),
    parts=(Part('aerodynamics', 'aerodynamics',
                lambda vehicle: [('aerodynamics',)] if vehicle.wings.coefficients else []),
           numbered_part('surface', lambda vehicle: (
               vehicle.wings.whole.surfaces if vehicle.wings.whole else ()))),
    quantities=(
        *(Quantity(f'aerodynamics.{name}', unit, meaning, valid, per_part=True)
          for name, unit, meaning, valid in (
              ('area', 'm²', "The wing's area", NOT_NEGATIVE),
              ('span', 'm', "The wing's span", NOT_NEGATIVE),
              ('chord', 'm', "The wing's mean chord", NOT_NEGATIVE),
              ('stall_angle', 'rad', 'Angle of attack past which it becomes a flat plate',
               STALL_RANGE))),
        *(Quantity(f'aerodynamics.{name}', '1', f'Derivative of the {name} coefficient', FINITE,
                   terms, per_part=True) for name, terms in TERMS.items()),
        Quantity('surface.per_rad', '1/rad', "That coefficient over its joint's angle", FINITE,
                 COEFFICIENTS, per_part=True)),
    constants={'aerodynamics.axes': 9, 'aerodynamics.axes_kind': 1, 'aerodynamics.position': 3,
               'aerodynamics.broadside_drag': 1, 'surface.servo': 1, 'surface.gearing': 1,
               'aerodynamics.added': len(COEFFICIENTS)},
    tables={'coefficient_tables': _COLUMNS, 'coefficient_corners': 2}, describe=_describe)
