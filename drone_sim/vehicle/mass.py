"""Mass, centre of mass and inertia: of links, and of their sum."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.quantity import NOT_NEGATIVE, POSITIVE, Array, Mask
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

INERTIA_ENTRIES = ('xx', 'yy', 'zz', 'xy', 'xz', 'yz')
MEASURED_ATTRIBUTES = ('mass', 'center_of_mass', 'inertia')


def inertia_matrix(entries: Array) -> Array:
    """From (..., 6) in the order of INERTIA_ENTRIES to (..., 3, 3)."""
    return entries[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def inertia_entries(matrix: Array) -> Array:
    return matrix[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]


def point_inertia(mass: ArrayLike, offset: Array) -> Array:
    """The parallel-axis term m·(|r|²·1 − r·rᵀ), for one offset or many."""
    outer = offset[..., :, None] * offset[..., None, :]
    length_squared = outer[..., 0, 0] + outer[..., 1, 1] + outer[..., 2, 2]
    shape = length_squared[..., None, None] * np.eye(3) - outer
    return np.asarray(mass)[..., None, None] * shape


def can_rotate(inertia: Array) -> bool:
    """Whether every tensor given resists turning about every axis."""
    # Less a margin, it must be positive definite, which is quicker to test than eigenvalues.
    entries = inertia_entries(inertia)
    entries[..., :3] -= np.maximum(1e-12 * entries[..., :3].sum(axis=-1, keepdims=True), 1e-15)
    minors, determinant = adjugate(np.moveaxis(entries, -1, 0))
    return bool(((entries[..., 0] > 0) & (minors[2] > 0) & (determinant > 0)).all())


def breaks_triangle(inertia: Array) -> Mask:
    """For each tensor given, whether a moment is above the sum of the others, as in no body."""
    least, middle, most = np.linalg.eigvalsh(inertia).T
    return np.asarray(least + middle < 0.995 * most)  # with room for a plate's rounded figures


def adjugate(entries: Any) -> tuple[Any, Any]:
    """Of a symmetric matrix, with its determinant. The kernel uses it too, entry by entry."""
    xx, yy, zz, xy, xz, yz = entries
    minors = (yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy,
              xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz)
    return minors, xx * minors[0] + xy * minors[3] + xz * minors[4]


@dataclass(frozen=True, eq=False)
class MassProperties:
    """Of one body, or of many along the first axis. The inertia is about the centre."""

    mass: Array
    center: Array
    inertia: Array

    def __add__(self, other: 'MassProperties') -> 'MassProperties':
        """Join two bodies. Adding no mass changes no bit, and a negative mass takes away."""
        mass = self.mass + other.mass
        share, offset = np.asarray(other.mass / mass), other.center - self.center
        inertia = self.inertia + other.inertia + point_inertia(self.mass * share, offset)
        return MassProperties(mass, self.center + share[..., None] * offset, inertia)

    def moved(self, pose: Pose) -> 'MassProperties':
        inertia = pose.rotation @ self.inertia @ pose.rotation.T
        return MassProperties(self.mass, pose.apply(self.center), (inertia + inertia.T) / 2)


def point_mass(mass: Array, position: Array) -> MassProperties:
    return MassProperties(mass, position, np.zeros((3, 3)))


def read_mass_properties(tree: Tree, measured: dict[str, Element]) -> MassProperties:
    """Sum the links, then apply what `measured` states, by attribute, for the whole vehicle."""
    parts = [read_inertial(inertial).moved(tree.body_from_link[name])
             for name, link in tree.links.items() if (inertial := link.find('inertial'))]
    # The heaviest first, so that no partial sum is massless.
    parts.sort(key=lambda part: -float(part.mass))
    if parts and parts[0].mass > 0:
        total = functools.reduce(MassProperties.__add__, parts)
        total = MassProperties(total.mass, _without_residue(total.center, 1.0),
                               _without_residue(total.inertia, total.inertia.max()))
    else:
        total = point_mass(np.array(0.0), np.zeros(3))
    if 'mass' in measured:
        total = replace(total, mass=np.array(measured['mass'].number('mass', POSITIVE)))
    if 'center_of_mass' in measured:
        total = replace(total, center=measured['center_of_mass'].numbers('center_of_mass', [3]))
    if 'inertia' in measured:
        entries = measured['inertia'].numbers('inertia', [3, 6])
        total = replace(total, inertia=inertia_matrix(np.pad(entries, (0, 6 - len(entries)))))
    return total


def _without_residue(values: Array, size: float) -> Array:
    """Rounding leaves 1e-18 where a symmetric body has zero, and a zero costs no arithmetic."""
    return np.where(abs(values) < 1e-15 * size, 0.0, values)


def read_inertial(inertial: Element) -> MassProperties:
    mass = inertial.child('mass').number('value', NOT_NEGATIVE)
    entries = np.zeros(6)
    if tensor := inertial.find('inertia'):
        entries[:3] = [tensor.number(f'i{axes}', NOT_NEGATIVE) for axes in INERTIA_ENTRIES[:3]]
        entries[3:] = [tensor.number_or(f'i{axes}', 0) for axes in INERTIA_ENTRIES[3:]]
    about_center = MassProperties(np.array(mass), np.zeros(3), inertia_matrix(entries))
    return about_center.moved(inertial.origin())
