"""Where rays and planes meet the meshes of a picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.display.meshes import Mesh
from drone_sim.quantity import Array, Mask

UP = np.array([0.0, 0.0, 1.0])
STEEPEST_FLOOR = math.radians(45)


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
        self._ground_height = ground_height
        self._edges = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        self._corners, self._normals = corners, np.cross(*self._edges)

    def first_hit(self, origin: Array, direction: Array) -> Hit | None:
        """Of a ray with a direction of length 1, by Möller and Trumbore's test."""
        offsets = origin - self._corners[:, 0]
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
        normal = np.vstack([self._normals[is_within], UP])[nearest]
        normal *= -np.sign(normal @ direction) / np.linalg.norm(normal)
        return Hit(distance, origin + distance * direction, normal)

    def section(self, origin: Array, x_axis: Array, y_axis: Array) -> tuple[Array, Mask]:
        """Where a plane cuts the triangles: (lines, 2 ends, x and y). Also which are of floors."""
        axes = np.column_stack([x_axis, y_axis, np.cross(x_axis, y_axis)])
        corners = (self._corners - origin) @ axes
        following = np.roll(corners, 1, axis=1)
        is_cut = (corners[..., 2] > 0) != (following[..., 2] > 0)  # two edges, or none
        first, second = corners[is_cut], following[is_cut]
        ends = first + (second - first) * first[:, 2:] / (first[:, 2:] - second[:, 2:])
        normals = self._normals[is_cut.any(axis=1)]
        is_floor = abs(normals[:, 2]) > math.cos(STEEPEST_FLOOR) * np.linalg.norm(normals, axis=1)
        return ends[:, :2].reshape(-1, 2, 2), is_floor
