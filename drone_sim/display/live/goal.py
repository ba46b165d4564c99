"""Where a click in the picture sends a vehicle."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.display.meshes import Mesh
from drone_sim.quantity import Array, Mask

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
        normal = np.vstack([self._normals[is_within], _UP])[nearest]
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
        is_floor = abs(normals[:, 2]) > math.cos(_STEEPEST_FLOOR) * np.linalg.norm(normals, axis=1)
        return ends[:, :2].reshape(-1, 2, 2), is_floor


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
    """Where to stop, if a disc of the vehicle's size would touch something on the way there."""
    length = float(np.linalg.norm(goal - start))
    if length <= radius:
        return None
    ahead = (goal - start) / length
    heading = math.atan2(ahead[1], ahead[0])
    lines, is_floor = surfaces.section(start, ahead,
                                       np.array([-math.sin(heading), math.cos(heading), 0.0]))
    # It may take off from a floor, and land on one.
    is_at_an_end = (lines[..., 0].max(axis=1) < radius) | (
        lines[..., 0].min(axis=1) > length - 1e-6)
    lines = lines[~(is_floor & is_at_an_end)]
    lines = lines[_free_ways(lines, radius + _MARGIN_M / 2) < length]
    if not len(lines):
        return None
    return start + max(float(_free_ways(lines, radius + _MARGIN_M).min()), 0) * ahead


def _free_ways(lines: Array, radius: float) -> Array:
    """How far a disc can go along x from the origin, until it touches each line."""
    first, run = lines[:, 0], lines[:, 1] - lines[:, 0]
    with np.errstate(all='ignore'):  # NaN is for a line that it passes by.
        # It would touch an endless line at this y.
        tangent = -radius * run[:, 0] * np.sign(run[:, 1]) / np.hypot(*run.T)
        shares = np.where(run[:, 1] == 0, run[:, 0] < 0, (tangent - first[:, 1]) / run[:, 1])
        x, y = (first + shares.clip(0, 1)[:, None] * run).T
        ways = x - np.sqrt(radius**2 - y**2)
    return np.where((x > 0) & ~np.isnan(ways), ways, np.inf)
