"""How far a point is from the nearest shape, at least."""

from drone_sim.kernel.lanes import Tile, Vector, large_kernel
from drone_sim.kernel.vectors import cross, dot, norm, subtract
from drone_sim.physics.geometry.bodies import root_of
from drone_sim.physics.geometry.tables import (
    BOX,
    COUNT,
    FIRST,
    HALF,
    HIGH,
    KIND,
    LOW,
    MESH,
    ROOT,
    SPHERE,
    Table,
    along,
    axes_at,
    children,
    frame_at,
    rows_at,
    scene_of,
    vector_at,
)


def _squared_distance(nodes: Table, node: int, point: Vector) -> float:
    total = 0.0
    for axis in range(3):
        outside = max(nodes[node, LOW + axis] - point[axis],
                      point[axis] - nodes[node, HIGH + axis], 0.0)
        total += outside * outside
    return total


@large_kernel
def next_leaf(nodes: Table, stack: Table, base: int, depth: int, point: Vector, radius: float,
              ) -> tuple[int, int]:
    """Of the nodes on the stack above `base`, one within `radius`, or -1; and the new depth."""
    while depth > base:
        depth -= 1
        node = int(stack[depth, 0])
        while _squared_distance(nodes, node, point) < radius * radius:
            count = int(nodes[node, COUNT])
            if count > 0:
                return node, depth
            is_beyond = point[-count] > nodes[int(nodes[node, FIRST]), HIGH - count]
            node, stack[depth, 0] = children(nodes, node, is_beyond)
            depth += 1
    return -1, depth


def _from_solid(kind: int, half: Vector, point: Vector) -> float:
    if kind == SPHERE:
        return norm(point) - half[0]
    x, y = (abs(point[0]), abs(point[1])) if kind == BOX else (
        norm((point[0], point[1], 0.0)), 0.0)
    return norm((max(x - half[0], 0.0), max(y - half[1], 0.0), max(abs(point[2]) - half[2], 0.0)))


def _outside(offset: float, a: float, b: float) -> float:
    """How far it is from the span of 0, a and b."""
    return max(min(a, b, 0.0) - offset, offset - max(a, b, 0.0), 0.0)


def from_triangle(triangles: Table, row: int, point: Vector) -> float:
    """At most the distance: that from its plane, or from the box around it."""
    corner, a, b = axes_at(triangles, row, 0)
    normal, (x, y, z) = cross(a, b), subtract(point, corner)
    return max(abs(dot((x, y, z), normal)) / norm(normal),
               norm((_outside(x, a[0], b[0]), _outside(y, a[1], b[1]), _outside(z, a[2], b[2]))))


@large_kernel
def clearance(tile: Tile, lane: int, time: float, center: Vector, most: float) -> float:
    """At most the gap between the sphere around a vehicle and every shape, from 0 to `most`."""
    shapes, nodes, stack = tile.shapes, tile.nodes, tile.stack
    root, radius = root_of(tile, lane), tile.hull_reach[lane]
    stack[0, 0], depth = root, int(root >= 0)
    while most > 0.0:
        node, depth = next_leaf(nodes, stack, 0, depth, center, radius + most)
        if node < 0:
            return most
        row = int(nodes[node, FIRST])
        (middle, axes), kind = frame_at(scene_of(tile), row, time), int(shapes[row, KIND])
        point = along(axes, subtract(center, middle))
        if kind < MESH:
            most = min(most, _from_solid(kind, vector_at(shapes, row, HALF), point) - radius)
            continue
        stack[depth, 0], inner = shapes[row, ROOT], depth + 1
        while most > 0.0:
            leaf, inner = next_leaf(nodes, stack, depth, inner, point, radius + most)
            if leaf < 0:
                break
            for triangle in rows_at(nodes, leaf, FIRST):
                # Less than it is, which rules out the many triangles that are nearly as far.
                most = min(most, 0.7 * (from_triangle(tile.triangles, triangle, point) - radius))
    return 0.0
