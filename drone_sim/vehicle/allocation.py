"""What the rotors can do together: their wrenches, and the speeds that hover."""

import itertools
from collections.abc import Sequence

import numpy as np

from drone_sim.kernel.lanes import Real, Vector
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle.parts.coaxial import upper_rotors
from drone_sim.vehicle.parts.rotor import Rotor
from drone_sim.vehicle.parts.servo import Linkage

MOST_STEERING_RAD = 0.5
_NEGLIGIBLE = 1e-12  # of the weight


def wrench_per_rpm2(
    arm: Vector | Array, axis: Vector | Array, spin_sign: Real, kf: Real, km: Real,
) -> tuple[Vector, Vector]:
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
    positions, *others = (np.array([getattr(rotor, name) for rotor in rotors]) for name in (
        'position', 'axis', 'spin_sign', 'kf_per_rpm2', 'km_per_rpm2', 'coaxial_loss'))
    uppers = upper_rotors(rotors) if others[-1].any() else []
    return allocation_matrices(uppers, positions - center_of_mass, *others)


def allocation_matrices(uppers: Sequence[int], *constants: Array) -> Array:
    """The same from arrays, which may have a first axis of vehicles.

    They are each rotor's arm, axis, spin_sign, kf, km and coaxial_loss.
    """
    arms, axes, signs, kf, km, losses = constants

    def columns(kf: Array, km: Array | float) -> Array:
        force, torque = wrench_per_rpm2(np.moveaxis(arms, -1, 0), np.moveaxis(axes, -1, 0), signs,
                                        kf, km)
        return np.stack([*force, *torque], axis=-2)

    matrix, lost = columns(kf, km), columns(losses / 2 * kf, 0.0)
    # The loss goes with the product of two speeds: near equal ones, half with each square.
    for index, upper in enumerate(uppers):
        if upper != index:
            matrix[..., [index, upper]] -= lost[..., index, None]
    return matrix


def center_of_weight(mass: Real, center_of_mass: Array, slung_mass: Real, hook: Array) -> Array:
    """A slung load weighs on the hook."""
    return np.asarray(center_of_mass + slung_mass / (mass + slung_mass) * (hook - center_of_mass))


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


def solve_hover(allocation: Array, weight: Array, max_rpm: Array) -> tuple[Array, Mask]:
    """For each vehicle, the rpm that carries its weight with no torque, and whether that exists.

    Among several solutions it is the most even one. If there is none, the balance of yaw and
    then of roll and pitch is given up, so that the speeds still say what lifting takes.
    """
    kf = np.linalg.norm(allocation[:, :3], axis=1)
    per_newton = allocation / kf[:, None]
    longest = np.abs(per_newton[:, 3:]).max(axis=(1, 2), keepdims=True)
    per_newton[:, 3:] /= np.where(longest > 0, longest, 1)
    lift = np.array([0, 0, 1.0, 0, 0, 0])
    shares, is_balanced, left = np.zeros(kf.shape), np.zeros(len(kf), bool), np.arange(len(kf))
    # Level if possible; else leaning, so that tilted rotors' sideways force points up.
    for rows, ceiling in itertools.product(
            ([0, 1, 2, 3, 4, 5], [2, 3, 4, 5], [2, 3, 4], [2]),
            (kf * max_rpm**2 / weight[:, None], np.full(kf.shape, np.inf))):
        share, is_found = _bounded_solutions(per_newton[left][:, rows], lift[rows], ceiling[left])
        found, share, left = left[is_found], share[is_found], left[~is_found]
        shares[found] = share / np.linalg.norm(_times(per_newton[found, :3], share), axis=1,
                                               keepdims=True)
        is_balanced[found] = 5 in rows
        if not len(left):
            break
    # Rounding would leave a pusher turning slowly.
    return np.sqrt(shares * (shares > _NEGLIGIBLE) * weight[:, None] / kf), is_balanced


def _times(matrices: Array, vectors: Array) -> Array:
    return np.asarray((matrices * vectors[:, None]).sum(axis=-1))


def _bounded_solutions(matrices: Array, target: Array, ceilings: Array) -> tuple[Array, Mask]:
    """Least-norm x with matrix @ x = target, pinning the worst offender to 0 or its ceiling."""
    solutions, free = np.zeros(ceilings.shape), np.ones(ceilings.shape, dtype=bool)
    left = np.arange(len(ceilings))
    while len(left):
        pinned = np.where(free[left], 0, solutions[left])
        inverses = np.asarray(np.linalg.pinv(matrices[left] * free[left, None], 1e-9), float)
        unbounded = np.where(free[left],
                             _times(inverses, target - _times(matrices[left], pinned)), pinned)
        solutions[left] = np.clip(unbounded, 0, ceilings[left])
        excess = np.abs(unbounded - solutions[left])
        free[left, excess.argmax(axis=1)] = False
        left = left[(excess.max(axis=1) >= _NEGLIGIBLE) & free[left].any(axis=1)]
    return solutions, np.abs(_times(matrices, solutions) - target).max(axis=1) < 1e-8
