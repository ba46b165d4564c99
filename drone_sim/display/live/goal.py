"""Where a click in the picture sends a vehicle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.display.meshes import Mesh
from drone_sim.quantity import Array

_UP = np.array([0.0, 0.0, 1.0])
_STEEPEST_FLOOR = math.radians(45)
_MARGIN_M = 0.3  # beyond the vehicle's own size, since a controller overshoots


@dataclass(frozen=True)
class Hit:
    distance: float
    point: Array
    normal: Array  # on the side that the ray came from


class Surfaces:
    """What the picture shows of the world."""

    def __init__(self, meshes: Sequence[Mesh], ground_height: float) -> None:
        corners = np.concatenate([np.empty((0, 3, 3)),
                                  *(mesh.vertices[mesh.faces] for mesh in meshes)])
        self._corner, self._ground_height = corners[:, 0], ground_height
        self._edges = corners[:, 1] - self._corner, corners[:, 2] - self._corner
        self._normals = np.cross(*self._edges)

    def first_hit(self, origin: Array, direction: Array) -> Hit | None:
        """Of a ray with a direction of length 1, by Möller and Trumbore's test."""
        offsets = origin - self._corner
        across = np.cross(offsets, direction)
        with np.errstate(all='ignore'):  # A ray along a surface never meets it.
            facing = -self._normals @ direction
            u = (across * self._edges[1]).sum(axis=1) / facing
            v = -(across * self._edges[0]).sum(axis=1) / facing
            is_within = (np.minimum(u, v) >= -1e-9) & (u + v <= 1 + 1e-9)
            distances = np.append(((offsets * self._normals).sum(axis=1) / facing)[is_within],
                                  (self._ground_height - origin[2]) / direction[2])
        distances[~(distances > 0)] = np.inf
        nearest = distances.argmin()
        distance = float(distances[nearest])
        if distance == np.inf:
            return None
        normal = np.vstack([self._normals[is_within], _UP])[nearest]
        normal *= -np.sign(normal @ direction) / np.linalg.norm(normal)
        return Hit(distance, origin + distance * direction, normal)


def goal_at(surfaces: Surfaces, clicked: Hit, height: float, radius: float) -> Array:
    """`height` over a floor. Before a wall, as high as the click, but at least at that height."""
    if clicked.normal[2] > math.cos(_STEEPEST_FLOOR):
        return clicked.point + height * _UP
    goal = clicked.point + (radius + _MARGIN_M) * clicked.normal
    floor = surfaces.first_hit(goal, -_UP)
    if floor and floor.distance < height:
        return floor.point + height * _UP
    return goal


def stop_before(surfaces: Surfaces, start: Array, goal: Array, radius: float) -> Array | None:
    """Where to stop, if something is in the straight way there."""
    length = float(np.linalg.norm(goal - start))
    if length <= radius:
        return None
    direction = (goal - start) / length
    # The ray starts outside the vehicle, or it could meet what that stands on.
    hit = surfaces.first_hit(start + radius * direction, direction)
    if hit is None or radius + hit.distance > length - 1e-6:
        return None
    # The flatter it comes at a surface, the earlier it is too near.
    too_near = (radius + _MARGIN_M) / -float(hit.normal @ direction)
    return start + max(radius + hit.distance - too_near, 0) * direction
