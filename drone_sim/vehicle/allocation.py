"""What the rotors can do together: their wrenches, and the speeds that hover."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.coaxial import upper_rotors
from drone_sim.vehicle.rotor import Rotor
from drone_sim.vehicle.servo import Linkage

MOST_STEERING_RAD = 0.5


def wrench_per_rpm2(arm: Any, axis: Any, spin_sign: Any, kf: Any, km: Any) -> tuple[Any, Any]:
    """Force and torque per rpm². `arm` runs from the centre of mass to the hub.

    The kernel uses it too, so vectors are taken and given part by part.
    """
    x, y, z = force = kf * axis[0], kf * axis[1], kf * axis[2]
    twist = spin_sign * km  # The body is twisted against the rotor's own turning.
    return force, (arm[1] * z - arm[2] * y - twist * axis[0],
                   arm[2] * x - arm[0] * z - twist * axis[1],
                   arm[0] * y - arm[1] * x - twist * axis[2])


def allocation_matrix(rotors: Sequence[Rotor], center_of_mass: Array) -> Array:
    """The (6, rotors) matrix from squared rpm to force and torque about the centre of mass."""
    def column(rotor: Rotor, kf: float, km: float) -> Array:
        return np.concatenate(wrench_per_rpm2(rotor.position - center_of_mass, rotor.axis,
                                              rotor.spin_sign, kf, km))

    matrix = np.array([column(rotor, rotor.kf_per_rpm2, rotor.km_per_rpm2) for rotor in rotors]).T
    if any(rotor.coaxial_loss for rotor in rotors):
        # The loss goes with the product of two speeds: near equal ones, half with each square.
        for index, (rotor, upper) in enumerate(zip(rotors, upper_rotors(rotors), strict=True)):
            matrix[:, [index, upper]] -= column(
                rotor, rotor.coaxial_loss / 2 * rotor.kf_per_rpm2, 0)[:, None]
    return matrix


def tilt_effects(rotors: Sequence[Rotor], linkage: Linkage, center_of_mass: Array) -> Array:
    """(servos, 6, rotors): how the allocation matrix changes with each servo's angle, at zero."""
    effects = np.zeros((len(linkage.servos), 6, len(rotors)))
    for index, rotor in enumerate(rotors):
        arm, constants = rotor.position - center_of_mass, (rotor.spin_sign, rotor.kf_per_rpm2)
        for hinge in linkage.above(rotor.link):
            rate = hinge.multiplier * hinge.axis
            force, torque = wrench_per_rpm2(arm, np.cross(rate, rotor.axis), *constants,
                                            rotor.km_per_rpm2)
            shifted = wrench_per_rpm2(np.cross(rate, rotor.position - hinge.position), rotor.axis,
                                      *constants, 0)[1]
            effects[hinge.servo, :, index] += (*force, *np.add(torque, shifted))
    return effects


def solve_hover(allocation: Array, weight: float, max_rpm: Array) -> tuple[Array, bool]:
    """Return the rpm that carries `weight` with no torque, and whether that exists.

    Among several solutions it is the most even one. If there is none, the balance of yaw and
    then of roll and pitch is given up, so that the speeds still say what lifting takes.
    """
    kf = np.linalg.norm(allocation[:3], axis=0)
    per_newton = allocation / kf
    per_newton[3:] /= np.abs(per_newton[3:]).max() or 1
    lift = np.array([0, 0, 1.0, 0, 0, 0])
    # Level if possible; else leaning, so that tilted rotors' sideways force points up.
    for rows in ([0, 1, 2, 3, 4, 5], [2, 3, 4, 5], [2, 3, 4], [2]):
        for ceiling in (kf * max_rpm**2 / weight, np.full(len(kf), np.inf)):
            share = _bounded_solution(per_newton[rows], lift[rows], ceiling)
            if share is not None:
                share /= np.linalg.norm(per_newton[:3] @ share)
                return np.sqrt(share * weight / kf), 5 in rows
    return np.zeros(len(kf)), False


def _bounded_solution(matrix: Array, target: Array, ceiling: Array) -> Array | None:
    """Least-norm x with matrix @ x = target, pinning the worst offender to 0 or its ceiling."""
    solution, free = np.zeros(len(ceiling)), np.ones(len(ceiling), dtype=bool)
    while free.any():
        rest = target - matrix[:, ~free] @ solution[~free]
        solution[free] = np.linalg.lstsq(matrix[:, free], rest, rcond=1e-9)[0]
        bounded = np.clip(solution, 0, ceiling)
        worst = np.abs(solution - bounded).argmax()
        settled = abs(solution[worst] - bounded[worst]) < 1e-12
        solution, free[worst] = bounded, False
        if settled:
            break
    return solution if np.abs(matrix @ solution - target).max() < 1e-8 else None
