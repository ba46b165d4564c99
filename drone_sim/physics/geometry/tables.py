"""The tables that stand for a world, and how kernel code reads them."""

import math
from typing import Any

from drone_sim.kernel.lanes import Real, Tile, Vector
from drone_sim.kernel.vectors import add, add_scaled, dot, scale, subtract
from drone_sim.world import path

Table = Any
Axes = tuple[Vector, Vector, Vector]
Scene = tuple[Table, Table, Table, Table]  # shapes, nodes, triangles and paths

BOX, CYLINDER, SPHERE, MESH, TERRAIN, HULL, TRIANGLE = range(7)

# shapes: in the world at time 0. ROOT is a mesh's first node, and PATH is 0 if it stands still.
KIND, CENTER, AXES, HALF, INVERSE_HALF = 0, 1, 4, 13, 16
# IS_FILLED marks triangles that stand for a solid, such as a cone.
# NUMBER is its place among the shapes as they were given.
(ROOT, PATH, LABEL, OWNER, IS_FILLED, NUMBER, FRICTION, COLLIDE_BITMASK,
 VISIBILITY_FLAGS) = range(19, 28)
# nodes: boxes around shapes or triangles. A leaf has COUNT of those from FIRST on. Any other has
# two nodes there, the lower one first, and its COUNT is minus the axis that divides them.
LOW, HIGH, FIRST, COUNT = 0, 3, 6, 7
# triangles: a corner and the two edges from it, in the mesh's own frame.
# layouts: the first node of each, or -1 if it is empty; the top speed of its obstacles; and how
# many of its shapes have a path.
LAYOUT_ROOT, TOP_SPEED, MOVERS, LAYOUT_COLUMNS = range(4)

SCENE_TABLES = {'shapes': VISIBILITY_FLAGS + 1, 'nodes': 8, 'triangles': 9, 'paths': path.COLUMNS}
STACK_ROWS = 256  # the nodes that wait, in a world's tree and then in a mesh's


def scene_of(tile: Tile) -> Scene:
    return tile.shapes, tile.nodes, tile.triangles, tile.paths


def vector_at(table: Table, row: int, column: int) -> Vector:
    return table[row, column], table[row, column + 1], table[row, column + 2]


def columns_at(table: Table, row: int, column: int, count: int) -> Any:
    """`count` is a constant."""
    numbers: tuple[Real, ...] = ()
    for part in range(count):
        numbers += (table[row, column + part],)
    return numbers


def set_columns(table: Table, row: int, column: int, numbers: tuple[Real, ...]) -> None:
    for part in range(len(numbers)):
        table[row, column + part] = numbers[part]


def rows_at(table: Table, row: int, column: int) -> range:
    """Of another table. The column holds the first, and the next column their count."""
    first = int(table[row, column])
    return range(first, first + int(table[row, column + 1]))


def axes_at(table: Table, row: int, column: int) -> Axes:
    return (vector_at(table, row, column), vector_at(table, row, column + 3),
            vector_at(table, row, column + 6))


def along(axes: Axes, vector: Vector) -> Vector:
    """From the outer frame to that of the axes."""
    return dot(axes[0], vector), dot(axes[1], vector), dot(axes[2], vector)


def combined(axes: Axes, parts: Vector) -> Vector:
    """From the frame of the axes to the outer one."""
    return add_scaled(add_scaled(scale(parts[0], axes[0]), parts[1], axes[1]), parts[2], axes[2])


def stretched(axes: Axes, factors: Vector) -> Axes:
    return scale(factors[0], axes[0]), scale(factors[1], axes[1]), scale(factors[2], axes[2])


def _yawed(cosine: Real, sine: Real, vector: Vector) -> Vector:
    return cosine * vector[0] - sine * vector[1], sine * vector[0] + cosine * vector[1], vector[2]


def frame_at(scene: Scene, row: int, time: float) -> tuple[Vector, Axes]:
    """A shape's centre and axes."""
    shapes, paths = scene[0], scene[3]
    center, axes = vector_at(shapes, row, CENTER), axes_at(shapes, row, AXES)
    head = int(shapes[row, PATH])
    if head > 0:
        x, y, z, yaw = path.path_at(paths, head, time)
        c, s = math.cos(yaw), math.sin(yaw)
        center = add((x, y, z), _yawed(c, s, subtract(center, vector_at(paths, head + 1, 1))))
        axes = _yawed(c, s, axes[0]), _yawed(c, s, axes[1]), _yawed(c, s, axes[2])
    return center, axes


def children(nodes: Table, node: int, is_reversed: bool) -> tuple[int, int]:
    """The one to visit now, and the one that waits."""
    first = int(nodes[node, FIRST])
    return (first + 1, first) if is_reversed else (first, first + 1)
