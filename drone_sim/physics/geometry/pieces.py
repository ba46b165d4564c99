"""From a vehicle's collision shapes to its table of convex pieces."""

import functools
import itertools

import numpy as np

from drone_sim.physics.geometry.bodies import SKIN_M
from drone_sim.physics.geometry.tables import BOX, CYLINDER, HULL
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS
from drone_sim.vehicle.parts.contact import collision_shapes, hull_corners

_CUBE = np.array(list(itertools.product((-1, 1), repeat=3)))
# A prism of 16 sides that holds the cylinder.
_ANGLES = np.arange(32) * np.pi / 8
_PRISM = np.column_stack([np.cos(_ANGLES) / np.cos(np.pi / 16),
                          np.sin(_ANGLES) / np.cos(np.pi / 16), np.repeat([-1, 1], 16)])


@functools.lru_cache(16)
def pieces_of(vehicle: Vehicle) -> tuple[Array, Array, float]:
    """Also return the hulls' corners, and the radius about the origin that holds every piece."""
    rows, corners, radius = [], np.zeros((0, 3)), 0.0
    for shape in collision_shapes(vehicle):
        center, half, first = np.zeros(3), np.array(shape.size) / 2, len(corners)
        kind, unit = (CYLINDER, _PRISM) if shape.kind == 'cylinder' else (BOX, _CUBE)
        if shape.kind not in SOLID_KINDS:
            points = hull_corners(shape)
            half = np.ptp(points, axis=0) / 2
            center = points.min(axis=0) + half
            kind, unit = HULL, (points - center) / np.maximum(half, 1e-12)
            corners = np.vstack([corners, unit])
        margin = max(half[0], SKIN_M) if shape.kind == 'sphere' else SKIN_M
        axes = (shape.pose.rotation * np.maximum(half - margin, 0)).T
        center, offsets = shape.pose.apply(center), unit @ axes
        rows.append([kind, first, len(corners) - first, margin,
                     np.linalg.norm(offsets, axis=1).max() + margin, *center, *axes.flat,
                     shape.collide_bitmask])
        radius = max(radius, np.linalg.norm(center + offsets, axis=1).max() + margin)
    return np.array(rows), corners, radius
