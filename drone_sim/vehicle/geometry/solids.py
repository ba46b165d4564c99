"""Mass properties of uniform solids. urdf/inertia.xacro has the same, and a test holds them equal.

Round solids lie along z, and each is centred on the middle of its extent.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.vehicle.mass import MassProperties
from drone_sim.vehicle.pose import Pose, rotation_along


@dataclass(frozen=True)
class Solid:
    volume: float
    shape: MassProperties  # for a mass of 1 kg

    def weighing(self, mass: float) -> MassProperties:
        return MassProperties(np.array(mass), self.shape.center, mass * self.shape.inertia)


def _solid(volume: float, mean_squares: ArrayLike, center_z: float = 0) -> Solid:
    """From the means of x², y² and z² over the solid, about its centre of mass."""
    xx, yy, zz = np.broadcast_to(np.array(mean_squares, dtype=float), 3)
    return Solid(volume, MassProperties(np.array(1.0), np.array([0.0, 0.0, center_z]),
                                        np.diag([yy + zz, xx + zz, xx + yy])))


def _hollow(outer: Solid, inner: Solid) -> Solid:
    volume = outer.volume - inner.volume
    inertia = outer.weighing(outer.volume).inertia - inner.weighing(inner.volume).inertia
    return Solid(volume, MassProperties(np.array(1.0), np.zeros(3), inertia / volume))


def point() -> Solid:
    return _solid(0, 0)


def box(size: Sequence[float]) -> Solid:
    return _solid(math.prod(size), np.square(size) / 12)


def hollow_box(size: Sequence[float], thickness: float) -> Solid:
    if not 0 < thickness <= min(size) / 2:
        raise InputError('The thickness must be above 0, and at most half of the shortest side.')
    return _hollow(box(size), box([side - 2 * thickness for side in size]))


def ellipsoid(radii: Sequence[float]) -> Solid:
    return _solid(4 / 3 * math.pi * math.prod(radii), np.square(radii) / 5)


def sphere(radius: float) -> Solid:
    return ellipsoid([radius] * 3)


def hollow_sphere(radius: float, inner_radius: float) -> Solid:
    if inner_radius >= radius:
        raise InputError('The inner radius must be less than the radius.')
    return _hollow(sphere(radius), sphere(inner_radius))


def tube(radius: float, inner_radius: float, length: float) -> Solid:
    if inner_radius > radius:
        raise InputError('The inner radius must not be more than the radius.')
    across = (radius**2 + inner_radius**2) / 4
    return _solid(math.pi * (radius**2 - inner_radius**2) * length,
                  (across, across, length**2 / 12))


def cylinder(radius: float, length: float) -> Solid:
    return tube(radius, 0, length)


def capsule(radius: float, length: float) -> Solid:
    """`length` is that of the straight part."""
    ends = 4 / 3 * radius  # the length of cylinder that has the two half spheres' volume
    if length + ends == 0:
        return point()
    across = radius**2 * (length / 4 + ends / 5)
    along = length**3 / 12 + ends * (radius**2 / 5 + 3 / 8 * radius * length + length**2 / 4)
    return _solid(math.pi * radius**2 * (length + ends),
                  np.array([across, across, along]) / (length + ends))


def cone(radius: float, length: float) -> Solid:
    """The tip is at +z."""
    across = 3 / 20 * radius**2
    return _solid(math.pi * radius**2 * length / 3, (across, across, 3 / 80 * length**2),
                  -length / 4)


def rod(
    start: Sequence[float], end: Sequence[float], radius: float = 0, inner_radius: float = 0,
) -> Solid:
    along = np.subtract(end, start)
    upright = tube(radius, inner_radius, math.hypot(*along))
    return Solid(upright.volume,
                 upright.shape.moved(Pose(rotation_along(along), np.add(start, end) / 2)))


SOLIDS: dict[str, Callable[..., Solid]] = {
    'point': point, 'box': box, 'hollow-box': hollow_box, 'sphere': sphere,
    'hollow-sphere': hollow_sphere, 'ellipsoid': ellipsoid, 'cylinder': cylinder, 'tube': tube,
    'rod': rod, 'capsule': capsule, 'cone': cone,
}
