"""Where a click in the picture sends a vehicle."""

import math

import numpy as np

from drone_sim.display.surfaces import STEEPEST_FLOOR, UP, Hit, Surfaces
from drone_sim.quantity import Array

_MARGIN_M = 0.3  # beyond the vehicle's own size, since a controller overshoots


def goal_at(surfaces: Surfaces, clicked: Hit, height: float, radius: float) -> Array:
    """`height` over a floor. Before a wall, as high as the click, but at least at that height."""
    if clicked.normal[2] > math.cos(STEEPEST_FLOOR):
        return clicked.point + height * UP
    goal = clicked.point + (radius + _MARGIN_M) * clicked.normal
    floor = surfaces.first_hit(goal, -UP)
    if floor and floor.distance < height:
        return floor.point + height * UP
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
