"""Mass, centre of mass and inertia: of links, and of their sum."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.kernel.lanes import Real, Vector, maximum
from drone_sim.quantity import NOT_NEGATIVE, POSITIVE, Array, Mask
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

INERTIA_ENTRIES = ('xx', 'yy', 'zz', 'xy', 'xz', 'yz')
MEASURED_ATTRIBUTES = ('mass', 'center_of_mass', 'inertia')

# The kernel uses the formulas too, so they take vectors and tensors entry by entry.
Entries = tuple[Real, ...]
Body = tuple[Real, Vector, Entries]  # the mass, its centre, and the inertia about that


def inertia_matrix(entries: Array) -> Array:
    """From (..., 6) in the order of INERTIA_ENTRIES to (..., 3, 3)."""
    return entries[..., [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]


def inertia_entries(matrix: Array) -> Array:
    return matrix[..., [0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]


def _parallel_axis(mass: Real, offset: Vector) -> Entries:
    """m·(|r|²·1 − r·rᵀ)"""
    x, y, z = offset
    squared = x * x + y * y + z * z
    return (mass * (squared - x * x), mass * (squared - y * y), mass * (squared - z * z),
            mass * (0.0 - x * y), mass * (0.0 - x * z), mass * (0.0 - y * z))


def point_inertia(mass: Array | float, offset: Array) -> Array:
    """The inertia of a point mass, about a point at this offset."""
    return inertia_matrix(np.array(_parallel_axis(mass, tuple(offset))))


def joined(body: Body, other: Body) -> Body:
    """Adding no mass changes no bit, and a negative mass takes away."""
    mass = body[0] + other[0]
    share, (x, y, z) = other[0] / mass, body[1]
    offset = other[1][0] - x, other[1][1] - y, other[1][2] - z
    a, b, c = body[2], other[2], _parallel_axis(body[0] * share, offset)
    return (mass, (x + share * offset[0], y + share * offset[1], z + share * offset[2]),
            (a[0] + b[0] + c[0], a[1] + b[1] + c[1], a[2] + b[2] + c[2],
             a[3] + b[3] + c[3], a[4] + b[4] + c[4], a[5] + b[5] + c[5]))


def resists_turning(inertia: Entries) -> Real:
    """Whether it does so about every axis."""
    # Less a margin, it must be positive definite, which is quicker to test than eigenvalues.
    xx, yy, zz, xy, xz, yz = inertia
    margin = maximum(1e-12 * (xx + yy + zz), 1e-15)
    minors, determinant = adjugate((xx - margin, yy - margin, zz - margin, xy, xz, yz))
    return (xx > margin) & (minors[2] > 0.0) & (determinant > 0.0)


def can_rotate(inertia: Array) -> bool:
    """Whether every tensor given resists turning."""
    return bool(np.all(resists_turning(tuple(inertia_entries(inertia).T))))


def breaks_triangle(inertia: Array) -> Mask:
    """For each tensor given, whether a moment is above the sum of the others, as in no body."""
    least, middle, most = np.linalg.eigvalsh(inertia).T
    return np.asarray(least + middle < 0.995 * most)  # with room for a plate's rounded figures


def adjugate(entries: Entries) -> tuple[Entries, Real]:
    """Of a symmetric matrix, with its determinant."""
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

    @property
    def by_entry(self) -> Body:
        return self.mass, tuple(self.center.T), tuple(inertia_entries(self.inertia).T)

    def __add__(self, other: 'MassProperties') -> 'MassProperties':
        mass, center, inertia = joined(self.by_entry, other.by_entry)
        return MassProperties(mass, np.stack(center, -1), inertia_matrix(np.stack(inertia, -1)))

    def moved(self, pose: Pose) -> 'MassProperties':
        inertia = pose.rotation @ self.inertia @ pose.rotation.T
        return MassProperties(self.mass, pose.apply(self.center), (inertia + inertia.T) / 2)


def point_mass(mass: Array, position: Array) -> MassProperties:
    return MassProperties(mass, position, np.zeros((3, 3)))


def read_mass_properties(tree: Tree, measured: dict[str, Element]) -> MassProperties:
    """Sum the links, then apply what `measured` states, by attribute, for the whole vehicle."""
    parts = [part.moved(tree.body_from_link[name]) for name, part in link_masses(tree).items()]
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


def link_masses(tree: Tree) -> dict[str, MassProperties]:
    """Of the links that have an <inertial>, each in its own frame."""
    return {name: _read_inertial(inertial) for name, link in tree.links.items()
            if (inertial := link.find('inertial'))}


def _read_inertial(inertial: Element) -> MassProperties:
    mass = inertial.child('mass').number('value', NOT_NEGATIVE)
    entries = np.zeros(6)
    if tensor := inertial.find('inertia'):
        entries[:3] = [tensor.number(f'i{axes}', NOT_NEGATIVE) for axes in INERTIA_ENTRIES[:3]]
        entries[3:] = [tensor.number_or(f'i{axes}', 0) for axes in INERTIA_ENTRIES[3:]]
    about_center = MassProperties(np.array(mass), np.zeros(3), inertia_matrix(entries))
    return about_center.moved(inertial.origin())
