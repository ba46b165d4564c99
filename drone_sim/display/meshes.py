"""Shapes as meshes of one colour each, coarse enough for a browser."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle.appearance.dressing import solid_triangles
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, MeshKey, Shape
from drone_sim.world import Obstacle, World

FEWEST_TRIANGLES = 200  # to which a mesh is simplified
SIDES = 16  # of a round solid


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    faces: Indices
    color: tuple[float, ...]  # red, green, blue and alpha, from 0 to 1


@functools.cache
def _unit_solid(kind: str) -> tuple[Array, Indices]:
    return _simplified(solid_triangles(Shape(kind, (1.0, 1.0, 1.0)), SIDES), np.inf)


def _simplified(triangles: Array, most: float) -> tuple[Array, Indices]:
    chosen, faces, _ = clustered(triangles, most)
    return triangles.reshape(-1, 3)[chosen], faces


def clustered(triangles: Array, most: float) -> tuple[Indices, Indices, Mask]:
    """Corners in one cell of a grid become one. The cells grow until few enough faces are left.

    Return the corner that stands for each cell, the faces between those, and which were kept.
    """
    corners = triangles.reshape(-1, 3)
    size = float(np.ptp(corners, axis=0).max()) or 1.0
    cells = 1e6 if len(triangles) <= most else most**0.5
    while True:
        grid = ((corners - corners.min(axis=0)) * (cells / size)).round().astype(np.int64)
        _, first, inverse = np.unique(grid @ (1, 2**21, 2**42), return_index=True,
                                      return_inverse=True)
        faces = inverse.reshape(-1, 3)
        kept = (faces != np.roll(faces, 1, axis=1)).all(axis=1)
        if kept.sum() <= most or cells < 4:
            return first, faces[kept], kept
        cells /= 1.5


def still_and_moving(world: World | None) -> tuple[list[Shape], list[Obstacle]]:
    obstacles = world.obstacles if world else ()
    still = [obstacle for obstacle in obstacles if obstacle.path is None]
    return ([shape for obstacle in still for shape in obstacle.visuals],
            [obstacle for obstacle in obstacles if obstacle.path is not None])


def meshes_of(shapes: Sequence[Shape], most_triangles: int) -> list[Mesh]:
    """One for each colour."""
    return joined(placed_meshes(shapes, most_triangles))


def placed_meshes(shapes: Sequence[Shape], most_triangles: int) -> list[Mesh]:
    """One for each shape that can be read. Meshes and terrain share the limit."""
    sharing = sum(shape.kind not in SOLID_KINDS for shape in shapes)
    share = max(most_triangles / max(sharing, 1), FEWEST_TRIANGLES)
    meshes, simplified = [], dict[MeshKey, tuple[Array, Indices]]()
    for shape in shapes:
        if shape.kind in SOLID_KINDS:
            points, faces = _unit_solid(shape.kind)
            meshes.append(Mesh(shape.pose.apply(points * shape.size), faces, shape.color))
        elif shape.is_usable:
            try:
                if shape.mesh_key not in simplified:
                    simplified[shape.mesh_key] = _simplified(shape.triangles(), share)
            except InputError as error:
                warn(f'A mesh is not drawn: {error}')
                continue
            points, faces = simplified[shape.mesh_key]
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
