"""Triangles for the shapes that contact and rays have no formula for."""

import functools
from collections.abc import Sequence

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array, frozen

_SIDES = 64  # A radius is then right to 0.12%.
_ANGLES = np.linspace(0, 2 * np.pi, _SIDES + 1)


def revolved(radii: Array, heights: Array, angles: Array = _ANGLES) -> Array:
    """A solid of revolution about z, from its bottom up, with corners at these angles."""
    rings = np.stack([np.outer(radii, np.cos(angles)), np.outer(radii, np.sin(angles)),
                      np.outer(heights, np.ones_like(angles))], axis=-1)
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    return frozen(np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3))


@functools.cache
def unit_sphere() -> Array:
    """Of radius 1."""
    angles = np.linspace(0, np.pi, _SIDES // 2 + 1)
    return revolved(np.sin(angles), -np.cos(angles))


@functools.cache
def unit_cone() -> Array:
    """Of radius and length 1, with its tip at z = 0.5."""
    return revolved(np.array([0.0, 1.0, 0.0]), np.array([-0.5, -0.5, 0.5]))


def prism(outlines: Sequence[Array]) -> Array:
    """From z = 0 to 1. Each outline is (points, 2), and one inside another is a hole."""
    shapely = import_extra('shapely', 'mesh')
    area = shapely.Polygon()
    for outline in outlines:
        if len(outline) >= 3:
            area ^= shapely.make_valid(shapely.Polygon(outline), method='structure',
                                       keep_collapsed=False)
    if not area.area > 0:
        raise InputError('its points enclose no area; give three or more that are not in a line.')
    area = shapely.orient_polygons(area)
    flat = shapely.get_coordinates(shapely.orient_polygons(
        shapely.constrained_delaunay_triangles(area))).reshape(-1, 4, 2)[:, :3]
    faces = [_at_height(flat[:, ::-1], 0), _at_height(flat, 1)]
    for ring in shapely.get_rings(shapely.get_parts(area)):
        low, high = (_at_height(shapely.get_coordinates(ring), z) for z in (0, 1))
        a, b, c, d = low[:-1], low[1:], high[1:], high[:-1]
        faces.append(np.stack([a, b, c, a, c, d], axis=1).reshape(-1, 3, 3))
    return frozen(np.concatenate(faces))


def _at_height(points: Array, z: float) -> Array:
    return np.insert(points, 2, z, axis=-1)
