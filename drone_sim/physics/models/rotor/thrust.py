"""Rotor thrust kf·speed² and reaction torque km·speed². They start the sum of forces."""

import collections
from dataclasses import replace

from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, lanes
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_cross,
    add_scaled,
    cross,
    dot,
    scale,
    subtract,
)
from drone_sim.physics.model import FORCES, LATER_STAGES, Model, numbered_part, refusing
from drone_sim.quantity import FRACTION, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.allocation import wrench_per_rpm2
from drone_sim.vehicle.parts.rotor import ROTOR_CONSTANTS, rotor_conflicts

ROTOR_QUANTITIES = tuple(replace(constant, name=f'rotor.{constant.name}', per_part=True)
                         for constant in ROTOR_CONSTANTS)


def rotor_thrust(tile: Tile, rotor: Tile, i: Lane) -> Real:
    """In still air, far from the ground."""
    rpm = rotor.rpm[i]
    return tile.density_ratio[i] * rotor.thrust_per_rpm2[i] * rpm * abs(rpm)


def hub_airspeed(tile: Tile, rotor: Tile, i: Lane, airspeed: Vector) -> tuple[Real, Vector]:
    """Along the axis and across it, from the airspeed of the centre of mass."""
    whole, axis = add_cross(airspeed, tile.rate_body[i], rotor.arm[i]), rotor.axis[i]
    # In this form, specialised code sees that the second has no z, if the axis is upright.
    return dot(whole, axis), cross(axis, cross(whole, axis))


def apply_wrench(tile: Tile, i: Lane, force: Vector, torque: Vector) -> None:
    """Add to the sum, in the body frame and about the centre of mass."""
    tile.force_body[i] = add(tile.force_body[i], force)
    tile.torque_body[i] = add(tile.torque_body[i], torque)


def thrust(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        force, torque = ZERO, ZERO
        for rotor in tile.rotors:
            rpm2 = rotor.rpm[i] * abs(rotor.rpm[i])
            if phase not in LATER_STAGES:
                rotor.thrust[i] = rotor_thrust(tile, rotor, i)
            force = add_scaled(force, rpm2, rotor.force_per_rpm2[i])
            torque = add_scaled(torque, rpm2, rotor.torque_per_rpm2[i])
        density = tile.density_ratio[i]
        tile.force_body[i], tile.torque_body[i] = scale(density, force), scale(density, torque)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    return {f'rotor.{name}': [getattr(rotor, name) for rotor in vehicle.rotors] for name in (
        'position', 'axis', 'spin_sign', *(constant.name for constant in ROTOR_CONSTANTS))}


def aim_rotor(tile: Tile, rotor: Tile, i: Lane) -> None:
    """What follows from its place and its axis."""
    axis, efficiency, kf = rotor.axis[i], rotor.efficiency[i], rotor.kf_per_rpm2[i]
    rotor.arm[i] = arm = subtract(rotor.position[i], tile.center_of_mass[i])
    force, torque = wrench_per_rpm2(arm, axis, rotor.spin_sign[i], kf, rotor.km_per_rpm2[i])
    rotor.thrust_per_rpm2[i] = efficiency * kf
    rotor.force_per_rpm2[i] = scale(efficiency, force)
    rotor.torque_per_rpm2[i] = scale(efficiency, torque)
    rotor.twist[i] = scale(-rotor.spin_sign[i], axis)  # the way in which it twists the body


def _derive_wrenches(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            aim_rotor(tile, rotor, i)


def _checked_quantities() -> list[Quantity]:
    """Those that `rotor_conflicts` asks for. A write of another is spared the check."""
    asked: dict[str, float] = collections.defaultdict(float)
    list(rotor_conflicts(asked.__getitem__))
    return [quantity for quantity in ROTOR_QUANTITIES if quantity.attribute in asked]


THRUST = Model(
    thrust, FORCES,
    parts=(numbered_part('rotor', lambda vehicle: vehicle.rotors),),
    quantities=(Quantity('rotor.efficiency', '1',
                         'Factor on thrust and torque; 0 is a failed rotor', FRACTION,
                         default=1, per_part=True),),
    # The torque is about the centre of mass. The thrust, with the airflow's, is that at the start.
    scratch={'force_body': 3, 'torque_body': 3, 'rotor.thrust': 1},
    constants={'rotor.thrust_per_rpm2': 1, 'rotor.force_per_rpm2': 3, 'rotor.torque_per_rpm2': 3,
               'rotor.position': 3, 'rotor.arm': 3, 'rotor.axis': 3, 'rotor.spin_sign': 1,
               'rotor.twist': 3},
    describe=_describe, derive=_derive_wrenches,
    rules=(refusing(rotor_conflicts, _checked_quantities(), "A rotor's "),))
