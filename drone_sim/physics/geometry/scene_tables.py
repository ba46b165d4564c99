"""From shapes to the tables of tables.py."""

import functools
import itertools
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.tables import AXES, CENTER, HALF, KIND, ROOT, SCENE_TABLES
from drone_sim.physics.geometry.tree import build_tree, shift_tree
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, MeshKey, Shape
from drone_sim.world import Obstacle, World
from drone_sim.world.path import speeds_on

_KINDS = {'box': tables.BOX, 'cylinder': tables.CYLINDER, 'sphere': tables.SPHERE,
          'mesh': tables.MESH, 'triangles': tables.MESH, 'terrain': tables.TERRAIN}
_TRIANGLES_IN_LEAF = 8
_THINNEST_M = 1e-9


class MeshTree(NamedTuple):
    shape: Shape  # Its key holds only while it lives.
    nodes: Array
    triangles: Array
    order: Indices  # which of the shape's triangles each of those is
    triangle_count: int  # the shape's, with those that have no area


Trees = dict[MeshKey, MeshTree]


def _mesh_tree(shape: Shape) -> MeshTree:
    corners = shape.triangles()
    boxes, edges = np.hstack([corners.min(axis=1), corners.max(axis=1)]), corners.copy()
    edges[:, 1:] -= corners[:, :1]
    kept = np.flatnonzero((np.cross(edges[:, 1], edges[:, 2])**2).sum(axis=1) > 1e-40)
    if not len(kept):  # A scale of 0 has left a speck.
        nodes, order = build_tree(boxes[:1], 1)
        return MeshTree(shape, nodes, _THINNEST_M * np.eye(3).reshape(1, 9), order, len(corners))
    nodes, order = build_tree(boxes[kept], _TRIANGLES_IN_LEAF)
    return MeshTree(shape, nodes, edges[kept[order]].reshape(-1, 9), kept[order],
                    len(corners))


class Meshes:
    """The trees of some shapes' meshes, joined. Those in `known` are not built again."""

    def __init__(self, shapes: Sequence[Shape], known: Trees) -> None:
        by_key = {shape.mesh_key: shape for shape in shapes if shape.kind not in SOLID_KINDS}
        self.trees = {key: known.get(key) or _mesh_tree(shape) for key, shape in by_key.items()}
        self.roots: dict[MeshKey, int] = {}
        self.first_triangles: dict[MeshKey, int] = {}
        nodes, triangles = [np.zeros((0, SCENE_TABLES['nodes']))], [np.zeros((0, 9))]
        first_node = first_triangle = 0
        for key, (_, mesh_nodes, mesh_triangles, *_) in self.trees.items():
            self.roots[key], self.first_triangles[key] = first_node, first_triangle
            nodes.append(shift_tree(mesh_nodes, first_node, first_triangle))
            triangles.append(mesh_triangles)
            first_node += len(mesh_nodes)
            first_triangle += len(mesh_triangles)
        self.nodes = np.concatenate(nodes)
        self.triangles = triangles[1] if len(triangles) == 2 else np.concatenate(triangles)

    @functools.cached_property
    def short_nodes(self) -> NDArray[np.float32]:
        """For lanes of 32 bits, which then have nothing to convert."""
        return self.nodes.astype(np.float32)

    def rows(self, shapes: Sequence[Shape]) -> Array:
        """For the table of shapes, with no label, path or owner."""
        rows = np.zeros((len(shapes), SCENE_TABLES['shapes']))
        if shapes:
            rows[:, KIND] = [_KINDS[shape.kind] for shape in shapes]
            rows[:, CENTER:AXES] = [shape.pose.position for shape in shapes]
            rows[:, AXES:HALF] = np.array([shape.pose.rotation for shape in shapes]).swapaxes(
                1, 2).reshape(-1, 9)
            half = np.maximum(np.array([shape.size for shape in shapes]) / 2, _THINNEST_M)
            rows[:, HALF:ROOT] = np.hstack([half, 1 / half])
            rows[:, ROOT] = [self.roots.get(shape.mesh_key, 0) for shape in shapes]
            rows[:, tables.OWNER] = -1
            rows[:, tables.IS_FILLED] = [shape.kind == 'triangles' and not shape.mesh
                                         for shape in shapes]
            rows[:, tables.NUMBER] = np.arange(len(shapes))
            rows[:, tables.FRICTION:] = [
                (shape.friction, shape.collide_bitmask, shape.visibility_flags)
                for shape in shapes]
        return rows

    def boxes(self, rows: Array) -> Array:
        """Around each shape, as a low and a high corner."""
        center, half = rows[:, CENTER:AXES].copy(), rows[:, HALF:HALF + 3].copy()
        axes = rows[:, AXES:HALF].reshape(-1, 3, 3)
        if (is_mesh := rows[:, KIND] >= tables.MESH).any():
            low, high = np.hsplit(self.nodes[rows[is_mesh, ROOT].astype(int), :6], 2)
            center[is_mesh] += ((low + high)[:, :, None] / 2 * axes[is_mesh]).sum(axis=1)
            half[is_mesh] = (high - low) / 2
        reach = np.where(rows[:, KIND, None] == tables.SPHERE, half,
                         (half[:, :, None] * abs(axes)).sum(axis=1))
        return np.hstack([center - reach, center + reach])


@dataclass(frozen=True, eq=False)
class SceneTables:
    by_name: dict[str, Array]  # those of SCENE_TABLES, and the layouts
    shapes: Sequence[Shape]  # by their NUMBER
    meshes: Meshes

    @functools.cached_property
    def digest(self) -> list[int]:
        return [zlib.crc32(table.data) for table in self.by_name.values()]


def _swept(boxes: Array, path: Array) -> tuple[Array, float]:
    """The boxes that hold these at all times, and the top speed of any point in them."""
    boxes, places = boxes - np.tile(path[1, 1:4], 2), path[1:, 1:4]
    radius = np.hypot(*np.maximum(abs(boxes[:, :2]), abs(boxes[:, 3:5])).T)[:, None]
    speeds, rates = speeds_on(path)
    if rates.any():
        boxes[:, :2], boxes[:, 3:5] = -radius, radius
    return (boxes + np.hstack([places.min(axis=0), places.max(axis=0)]),
            float((speeds + rates * radius.max(initial=0)).max()))


def scene_tables(worlds: Sequence[World], shapes_of: Callable[[Obstacle], Sequence[Shape]],
                 known: Trees) -> SceneTables:
    """Each world is a layout, with a tree of its own."""
    obstacles = [obstacle for world in worlds for obstacle in world.obstacles]
    by_obstacle = list(map(shapes_of, obstacles))
    shapes = [shape for group in by_obstacle for shape in group]
    meshes, starts = Meshes(shapes, known), np.cumsum([0, *map(len, by_obstacle)])
    rows = meshes.rows(shapes)
    rows[:, tables.LABEL] = np.repeat([obstacle.label for obstacle in obstacles], np.diff(starts))
    boxes, speeds = meshes.boxes(rows), np.zeros(len(rows))
    paths, head = [np.zeros((1, SCENE_TABLES['paths']))], 1
    for index, obstacle in enumerate(obstacles):
        if obstacle.path is not None:
            span = slice(*starts[index:index + 2])
            rows[span, tables.PATH] = head
            boxes[span], speeds[span] = _swept(boxes[span], obstacle.path)
            paths.append(obstacle.path)
            head += len(obstacle.path)

    nodes, layouts, root = [meshes.nodes], [], len(meshes.nodes)
    bounds = starts[np.cumsum([0, *(len(world.obstacles) for world in worlds)])].tolist()
    for first, stop in itertools.pairwise(bounds):
        layouts.append((root if stop > first else -1, speeds[first:stop].max(initial=0),
                        np.count_nonzero(rows[first:stop, tables.PATH])))
        if stop > first:
            tree, order = build_tree(boxes[first:stop], 1)
            rows[first:stop] = rows[first + order]
            nodes.append(shift_tree(tree, root, first))
            root += len(tree)
    return SceneTables({'shapes': rows, 'nodes': np.concatenate(nodes),
                        'triangles': meshes.triangles, 'paths': np.concatenate(paths),
                        'layouts': np.array(layouts, float)}, shapes, meshes)
