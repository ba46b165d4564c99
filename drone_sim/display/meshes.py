"""Shapes as meshes of one colour each, coarse enough for a browser."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: Indices
    color: tuple[float, ...]  # red, green, blue and alpha, from 0 to 1


def _revolved(profile: Sequence[tuple[float, float]], sides: int) -> Array:
    """The triangles of a solid of revolution about z, from radii and heights, bottom first."""
    angles = (np.arange(sides + 1) + 0.5) * 2 * np.pi / sides
    rings = np.array([np.column_stack([radius * np.cos(angles), radius * np.sin(angles),
                                       np.full(sides + 1, z)]) for radius, z in profile])
    a, b, c, d = rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def _prism(radius: float, sides: int) -> Array:
    return _revolved([(0, -0.5), (radius, -0.5), (radius, 0.5), (0, 0.5)], sides)


_UNIT_SOLIDS = {'box': _prism(0.5**0.5, 4), 'cylinder': _prism(0.5, 16), 'sphere': _revolved(
    [(0.5 * np.sin(angle), -0.5 * np.cos(angle)) for angle in np.linspace(0, np.pi, 9)], 16)}


def _simplified(triangles: Array, most: float) -> tuple[Array, Indices]:
    """Corners in one cell of a grid become one. The cells grow until few enough faces are left."""
    corners = triangles.reshape(-1, 3)
    size = float(np.ptp(corners, axis=0).max()) or 1.0
    cells = 1e6 if len(triangles) <= most else most**0.5
    while True:
        grid = ((corners - corners.min(axis=0)) * (cells / size)).round().astype(np.int64)
        _, first, inverse = np.unique(grid @ (1, 2**21, 2**42), return_index=True,
                                      return_inverse=True)
        faces = inverse.reshape(-1, 3)
        faces = faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)]
        if len(faces) <= most or cells < 4:
            return corners[first], faces
        cells /= 1.5


def meshes_of(shapes: Sequence[Shape], most_triangles: int) -> list[Mesh]:
    """One for each colour."""
    return joined(placed_meshes(shapes, most_triangles))


def placed_meshes(shapes: Sequence[Shape], most_triangles: int) -> list[Mesh]:
    """One for each shape that can be read. Meshes and terrain share the limit."""
    share = max(most_triangles / max(sum(each.kind not in SOLID_KINDS for each in shapes), 1), 200)
    own: dict[object, tuple[Array, Indices]] = {}
    for shape in shapes:
        if (key := _key(shape)) not in own and shape.is_usable:
            try:
                own[key] = _simplified(_UNIT_SOLIDS[shape.kind], np.inf) if (
                    shape.kind in SOLID_KINDS) else _simplified(shape.triangles(), share)
            except InputError as error:
                warn(f'A mesh is not drawn: {error}')
    meshes = []
    for shape in shapes:
        if _key(shape) in own:
            points, faces = own[_key(shape)]
            if shape.kind in SOLID_KINDS:
                points = points * shape.size
            meshes.append(Mesh(shape.pose.apply(points), faces, shape.color))
    return meshes


def joined(meshes: Sequence[Mesh]) -> list[Mesh]:
    """Those of one colour become one."""
    by_color = []
    for color, alike in itertools.groupby(sorted(meshes, key=lambda mesh: mesh.color),
                                          lambda mesh: mesh.color):
        vertices, faces, count = [], [], 0
        for mesh in alike:
            vertices.append(mesh.vertices)
            faces.append(mesh.faces + count)
            count += len(mesh.vertices)
        by_color.append(Mesh(np.vstack(vertices), np.vstack(faces), color))
    return by_color


def _key(shape: Shape) -> object:
    return shape.kind if shape.kind in SOLID_KINDS else shape.mesh_key
