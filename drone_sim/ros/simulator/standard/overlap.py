"""Whether a sphere overlaps an obstacle."""

import math

import numpy as np

from drone_sim.kernel.lanes import Vector
from drone_sim.quantity import Array
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape
from drone_sim.world import Obstacle


def overlaps(obstacle: Obstacle, time: float, center: Vector, radius: float) -> bool:
    point = np.array(center)
    if obstacle.path is not None:  # Its shapes are stored as they stand at time 0.
        point = obstacle.displacement_at(time).inverse.apply(point)
    return any(_distance(shape, point) <= radius
               for shape in obstacle.collisions or obstacle.visuals)


def _distance(shape: Shape, point_world: Array) -> float:
    """A mesh, or terrain, counts as the box around it."""
    point = shape.pose.inverse.apply(point_world)
    if shape.kind not in SOLID_KINDS:
        corners = shape.triangles().reshape(-1, 3)
        return math.dist(point, point.clip(corners.min(axis=0), corners.max(axis=0)))
    half = np.array(shape.size) / 2
    if shape.kind == 'sphere':
        return max(math.hypot(*point) - float(half[0]), 0.0)
    if shape.kind == 'cylinder':
        aside, beyond = math.hypot(*point[:2]) - half[0], abs(point[2]) - half[2]
        return math.hypot(max(aside, 0), max(beyond, 0))
    return math.dist(point, point.clip(-half, half))
