"""Servos follow their commands with a lag and a top rate, and hinges turn with them.

A hinge holds the motion of all that it carries, from where that is with every servo at zero.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin, is_settled
from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    lanes,
    where,
)
from drone_sim.kernel.vectors import (
    add,
    point_position,
    quaternion_product,
    rotate,
    scale,
    subtract,
)
from drone_sim.physics.model import INSTANTS, Model, Part, Phase, Write, WriteRule, numbered_part
from drone_sim.physics.models.rotor.motors import half_step_decay, lag_rate, lagged
from drone_sim.quantity import FINITE, MODERATE, NOT_NEGATIVE, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.servo import INTEGRAL_GAINS

# Those in which a servo may have moved, or its place may have been written.
MOVING = (Phase.BEFORE, Phase.STAGE_1, Phase.STAGE_3, *INSTANTS)
SWITCHES = ('hinge.is_present',)


def _target(servo: Tile, i: Lane, added: Real) -> Real:
    asked = servo.command[i] + servo.steer[i] + servo.driven[i]
    return clamp(asked + added, servo.lower[i], servo.upper[i])


def servos(tile: Tile, phase: int) -> None:
    """In each of two stages, they move for half a step."""
    for servo in tile.servos:
        for i in lanes(tile):
            angle, target = servo.angle[i], _target(servo, i, servo.integral[i])
            most = 0.5 * tile.dt * servo.max_rate[i]
            if phase == Phase.BEFORE:
                servo.start_angle[i] = angle
                angle = where(servo.decay[i] + most == 0.0, target, angle)
            else:
                free = lagged(angle, target, servo.decay[i])
                angle = where(most > 0.0, clamp(free, angle - most, angle + most), free)
                angle = where(is_settled(abs(angle - target), 1e-15), target, angle)
            servo.angle[i], servo.rate[i] = angle, (angle - servo.start_angle[i]) * (1 / tile.dt)


def _slopes(tile: Tile) -> None:
    for servo in tile.servos:
        for i in lanes(tile):
            most, free = servo.max_rate[i], lag_rate(
                servo.angle[i], _target(servo, i, servo.integral[i]), servo.decay[i], tile.dt)
            servo.angle_slope[i] = servo.rate[i] = where(most > 0.0, clamp(free, -most, most),
                                                         free)


def wind_up(tile: Tile, _: int) -> None:
    """The integral term of a servo's own controller, as an angle that adds to its command."""
    for servo in tile.servos:
        for i in lanes(tile):
            gain = servo.integral_gain[i]
            gap = _target(servo, i, 0.0) - servo.angle[i]
            servo.integral[i] = clamp(servo.integral[i] + tile.dt * gain * gap, -1.0, 1.0)


def own_turn(tile: Tile, hinge: Tile, i: Lane) -> Quaternion:
    """Without that of the hinges above it."""
    angle = tile.servos[int(hinge.servo[0])].angle[i]
    cosine, sine = cos_sin(0.5 * TURNS_PER_RAD * hinge.multiplier[i] * angle)
    return (*scale(sine, hinge.axis[i]), cosine)


def hinges(tile: Tile, _: int) -> None:
    for hinge in tile.hinges:
        servo, parent = tile.servos[int(hinge.servo[0])], int(hinge.parent[0])
        for i in lanes(tile):
            axis, position, multiplier = hinge.axis[i], hinge.position[i], hinge.multiplier[i]
            turn, rate = own_turn(tile, hinge, i), scale(multiplier * servo.rate[i], axis)
            shift = subtract(position, rotate(turn, position))
            if parent >= 0:
                above = tile.hinges[parent]
                shift = moved_point(above, i, shift)
                rate = add(above.rate[i], rotate(above.turn[i], rate))
                turn = quaternion_product(above.turn[i], turn)
            hinge.turn[i], hinge.shift[i], hinge.rate[i] = turn, shift, rate


def moved_point(hinge: Tile, i: Lane, point: Vector) -> Vector:
    return point_position(hinge.shift[i], hinge.turn[i], point)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    linkage = vehicle.linkage
    return {
        **{f'servo.{name}': [getattr(servo, name) for servo in linkage.servos]
           for name in ('lower', 'upper', 'time_constant', 'max_rate', 'integral_gain')},
        **{f'hinge.{name}': [getattr(hinge, name) for hinge in linkage.hinges]
           for name in ('servo', 'parent', 'multiplier', 'position', 'axis')},
        'hinge.is_present': 1}


def _describe_carried(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    """A control surface only needs its servo's angle."""
    links = [rotor.link for rotor in vehicle.rotors] + [optic.link for optic in vehicle.optics]
    links += [surface.link for surface in vehicle.wings.surfaces]
    links += [sensor.link for sensors in vehicle.sensors.values() for sensor in sensors]
    return {'hinges_carry': any(link in vehicle.linkage.hinge_of for link in links)}


def _derive_decay(tile: Tile) -> None:
    for i in lanes(tile):
        for servo in tile.servos:
            servo.decay[i] = half_step_decay(tile.dt, servo.time_constant[i])


def _unwind_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        for servo in tile.servos:
            servo.integral[i] = where(servo.integral_gain[i] > 0.0, servo.integral[i], 0.0)


def _check_limits(write: Write) -> None:
    if np.any(write.tiles.read('servo.lower') > write.tiles.read('servo.upper')):
        raise InputError("A servo's lower is above its upper; write the two together.")


SERVOS = Model(
    servos, (Phase.BEFORE, Phase.STAGE_1, Phase.STAGE_3), SWITCHES,
    parts=(numbered_part('servo', lambda vehicle: vehicle.servos),
           Part('hinge', 'hinges', lambda vehicle: [()] * len(vehicle.linkage.hinges))),
    quantities=tuple(Quantity(f'servo.{name}', unit, meaning, valid, per_part=True)
                     for name, unit, meaning, valid in (
        ('command', 'rad', 'The angle that is asked for, before the limits', FINITE),
        ('angle', 'rad', "Its joint's angle; writing it puts the joint there", MODERATE),
        ('rate', 'rad/s', 'How fast it turned in the latest step', None),
        ('lower', 'rad', 'Its lowest angle', FINITE),
        ('upper', 'rad', 'Its highest angle', FINITE),
        ('time_constant', 's', 'Lag of the angle', NOT_NEGATIVE),
        ('max_rate', 'rad/s', 'Highest rate; 0 is no limit', NOT_NEGATIVE),
        ('integral_gain', '1/s', 'How fast a lasting error adds to the command',
         INTEGRAL_GAINS))),
    state={'servo.command': 1, 'servo.angle': 1, 'servo.rate': 1},
    outputs={'servo.start_angle': 1}, scratch={'servo.angle_slope': 1}, slopes=_slopes,
    constants={'servo.decay': 1, 'hinge.is_present': 1, 'hinge.servo': 1, 'hinge.parent': 1,
               'hinge.multiplier': 1, 'hinge.position': 3, 'hinge.axis': 3},
    describe=_describe, derive=_derive_decay,
    rules=(WriteRule(('servo.lower', 'servo.upper'), _check_limits),), direct=('servo.command',))
WIND_UP = Model(wind_up, (Phase.BEFORE,), ('servo.integral_gain',), state={'servo.integral': 1},
                quantities=(Quantity('servo.integral', 'rad', 'What integral_gain has added',
                                     per_part=True),),
                derive=_unwind_while_off)
HINGES = Model(hinges, MOVING, ('hinges_carry',), constants={'hinges_carry': 1},
               outputs={'hinge.turn': 4, 'hinge.shift': 3, 'hinge.rate': 3},
               describe=_describe_carried)
