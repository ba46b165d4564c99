"""Where rays meet shapes. A direction may be one ray's, or one per lane.

Distances are in units of the direction's length. A ray that starts inside a solid meets its wall.
"""

import math
from collections.abc import Callable
from typing import Any

from drone_sim.kernel.lanes import (
    Real,
    Tile,
    Vector,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    plus_product,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import (
    ZERO,
    absolute,
    add,
    add_scaled,
    choose,
    cross,
    dot,
    multiply,
    scale,
    subtract,
)
from drone_sim.physics.geometry.bodies import bitmask_of, root_of
from drone_sim.physics.geometry.tables import (
    BOX,
    COLLIDE_BITMASK,
    COUNT,
    FIRST,
    HIGH,
    INVERSE_HALF,
    KIND,
    LOW,
    MESH,
    ROOT,
    SPHERE,
    Axes,
    Scene,
    Table,
    along,
    axes_at,
    children,
    frame_at,
    rows_at,
    scene_of,
    stretched,
    vector_at,
)

# The point from which all the rays start. If they don't, each one's shift from it follows. Kept
# apart, the two stay exact in lanes of 32 bits, however far from the world's origin they are.
Start = tuple[Vector, ...]
# The distance, the triangle, the shares of its two edges, and its normal.
MeshHit = tuple[Real, Real, Real, Real, Vector]
# It takes a mesh's skin, a triangle and those shares, and says whether there is no hole there.
SurfaceTest = Callable[[Any, int, Real, Real], Any]
# One over a direction; and that times its start, as moved by a margin for low and for high planes.
_Probe = tuple[Vector, Vector, Vector]

NOTHING = -1
_SMALLEST = 1e-30  # in place of a direction's part that is zero
_OVERLAP = 2e-7  # in rad, so that no ray slips between two triangles, or between their boxes


def inverse_of(part: Real) -> Real:
    return 1.0 / where(abs(part) < _SMALLEST, _SMALLEST, part)


def inverses_of(direction: Vector) -> Vector:
    return inverse_of(direction[0]), inverse_of(direction[1]), inverse_of(direction[2])


def offset_to(start: Start, point: Vector) -> Vector:
    offset = subtract(point, start[0])
    return subtract(offset, start[1]) if len(start) > 1 else offset


def start_in(start: Start, center: Vector, axes: Axes) -> Start:
    """In the frame that has this centre and these axes."""
    origin = along(axes, subtract(start[0], center))
    return (origin, along(axes, start[1])) if len(start) > 1 else (origin,)


def _slab(a: Real, b: Real) -> tuple[Real, Real]:
    return minimum(a, b), maximum(a, b)


def _through_box(to_low: Vector, to_high: Vector) -> tuple[Real, Real]:
    """Where a ray enters and leaves it, from the distances to its planes."""
    x, y = _slab(to_low[0], to_high[0]), _slab(to_low[1], to_high[1])
    z = _slab(to_low[2], to_high[2])
    return maximum(maximum(x[0], y[0]), z[0]), minimum(minimum(x[1], y[1]), z[1])


def _probe_of(start: Start, direction: Vector) -> _Probe:
    origin = add(*start) if len(start) > 1 else start[0]
    inverse, margin = inverses_of(direction), scale(2.0 * _OVERLAP, absolute(origin))
    return (inverse, multiply(add(origin, margin), inverse),
            multiply(subtract(origin, margin), inverse))


def _distances(corner: Vector, inverse: Vector, offset: Vector) -> Vector:
    return (plus_product(-offset[0], corner[0], inverse[0]),
            plus_product(-offset[1], corner[1], inverse[1]),
            plus_product(-offset[2], corner[2], inverse[2]))


def _meets_node(nodes: Table, node: int, probe: _Probe, limit: Real) -> bool:
    enter, leave = _through_box(_distances(vector_at(nodes, node, LOW), probe[0], probe[1]),
                                _distances(vector_at(nodes, node, HIGH), probe[0], probe[2]))
    return any_lane(maximum(enter, 0.0) <= minimum(leave * (1.0 + 2.0 * _OVERLAP), limit))


def _nearest(enter: Real, leave: Real) -> Real:
    return where((enter <= leave) & (leave > 0.0), where(enter > 0.0, enter, leave), math.inf)


def hit_solid(kind: int, start: Start, direction: Vector) -> Real:
    """In the frame in which the solid reaches from -1 to 1 along each axis."""
    if kind == BOX:
        inverses = inverses_of(direction)
        return _nearest(*_through_box(multiply(offset_to(start, (-1.0, -1.0, -1.0)), inverses),
                                      multiply(offset_to(start, (1.0, 1.0, 1.0)), inverses)))
    # A cylinder is round in x and y alone.
    share, (x, y, z) = 1.0 if kind == SPHERE else 0.0, offset_to(start, ZERO)
    center, heading = (x, y, share * z), (direction[0], direction[1], share * direction[2])
    square, moment = dot(heading, heading) + _SMALLEST, cross(center, heading)
    discriminant = square - dot(moment, moment) - _SMALLEST * dot(center, center)
    if not any_lane(discriminant >= 0.0):
        return math.inf
    inverse = 1.0 / square
    middle, half = dot(center, heading) * inverse, sqrt(maximum(discriminant, 0.0)) * inverse
    steepness = inverse_of(direction[2])
    enter, leave = _slab((z - 1.0) * steepness, (z + 1.0) * steepness)
    distance = _nearest(maximum(middle - half, enter), minimum(middle + half, leave))
    return where(discriminant >= 0.0, distance, math.inf)


def _extent(a: Vector) -> Real:
    return abs(a[0]) + abs(a[1]) + abs(a[2])


def _has_no_holes(skin: Any, triangle: int, first: Real, second: Real) -> bool:
    return True


def _slack(offset: Vector, size: Real) -> Real:
    """For a triangle this far off, whose two edges are together no longer than `size`."""
    return _OVERLAP * (_extent(offset) + size) * size


def slack_in(nodes: Table, leaf: int, start: Start) -> Real:
    """The most that any of its triangles has."""
    low = vector_at(nodes, leaf, LOW)
    size = _extent(subtract(vector_at(nodes, leaf, HIGH), low))
    return _slack(offset_to(start, low), 3.0 * size)


def backward_axes(direction: Vector) -> int:
    """A bit for each axis along which it goes down."""
    return (any_lane(direction[0] < 0.0) + 2 * any_lane(direction[1] < 0.0)
            + 4 * any_lane(direction[2] < 0.0))


def no_hit(limit: Real) -> MeshHit:
    return limit, -1.0, 0.0, 0.0, ZERO


def hit_triangle(triangles: Table, row: int, start: Start, direction: Vector, most_slack: Real,
                 hit: MeshHit, is_surface: SurfaceTest, skin: Any) -> MeshHit:
    """Möller and Trumbore's test, with all that the rays share worked out first."""
    corner, a, b = axes_at(triangles, row, 0)
    offset, normal = offset_to(start, corner), cross(b, a)
    u, v = dot(direction, cross(offset, b)), dot(direction, cross(a, offset))
    facing = dot(direction, normal)
    w = facing - u - v
    outside = minimum(-minimum(minimum(u, v), w), maximum(maximum(u, v), w))
    if not any_lane(outside <= most_slack):
        return hit
    size, inverse = _extent(a) + _extent(b), inverse_of(facing)
    distance, u, v = dot(offset, normal) * inverse, u * inverse, v * inverse
    # A ray within the triangle's plane seems to be inside, at any distance.
    is_near = _extent(add_scaled(offset, -distance, direction)) <= size + 1e-3 * _extent(offset)
    is_nearer = (outside <= _slack(offset, size)) & is_near
    is_nearer &= (distance > 0.0) & (distance < hit[0]) & is_surface(skin, row, u, v)
    return (where(is_nearer, distance, hit[0]), where(is_nearer, row, hit[1]),
            where(is_nearer, u, hit[2]), where(is_nearer, v, hit[3]),
            choose(is_nearer, normal, hit[4]))


@large_kernel
def hit_mesh(
    nodes: Table, triangles: Table, stack: Table, base: int, root: int, start: Start,
    direction: Vector, limit: Real, is_surface: SurfaceTest = _has_no_holes, skin: Any = (),
) -> MeshHit:
    """The distance is `limit` if none is nearer. The stack is free from `base` on."""
    probe, hit = _probe_of(start, direction), no_hit(limit)
    backward = backward_axes(direction)
    stack[base, 0], depth = root, base + 1
    while depth > base:
        depth -= 1
        node = int(stack[depth, 0])
        is_met = _meets_node(nodes, node, probe, hit[0])
        while is_met and nodes[node, COUNT] <= 0:
            # Both at once, and with few branches, since those are hard to foresee.
            near, far = children(nodes, node, (backward >> -int(nodes[node, COUNT])) & 1 == 1)
            meets_near = _meets_node(nodes, near, probe, hit[0])
            meets_far = _meets_node(nodes, far, probe, hit[0])
            stack[depth, 0], depth = far, depth + (meets_near & meets_far)
            node, is_met = near if meets_near else far, meets_near | meets_far
        if not is_met:
            continue
        slack = slack_in(nodes, node, start)
        for row in rows_at(nodes, node, FIRST):
            hit = hit_triangle(triangles, row, start, direction, slack, hit, is_surface, skin)
    return hit


def unit_frame_at(scene: Scene, row: int, time: float) -> tuple[Vector, Axes]:
    """A shape's centre, and the axes of the frame that `hit_solid` or `hit_mesh` takes."""
    center, axes = frame_at(scene, row, time)
    if scene[0][row, KIND] < MESH:
        axes = stretched(axes, vector_at(scene[0], row, INVERSE_HALF))
    return center, axes


def nearest_shape(
    scene: Scene, stack: Table, root: int, time: float, start: Start, direction: Vector,
    limit: Real, sight_of: Callable[[Any, Table, int], tuple[bool, Any]], viewer: Any,
    is_surface: SurfaceTest = _has_no_holes,
) -> tuple[Real, Real]:
    """Return the distance and the shape, or `limit` and NOTHING.

    `sight_of(viewer, shapes, row)` says whether a shape counts, and gives its skin.
    """
    shapes, nodes, triangles, _ = scene
    probe, found = _probe_of(start, direction), NOTHING
    stack[0, 0], depth = root, int(root >= 0)
    while depth:
        depth -= 1
        node = int(stack[depth, 0])
        if not _meets_node(nodes, node, probe, limit):
            continue
        row = int(nodes[node, FIRST])
        if nodes[node, COUNT] <= 0:
            stack[depth, 0], stack[depth + 1, 0] = row, row + 1
            depth += 2
            continue
        is_seen, skin = sight_of(viewer, shapes, row)
        if not is_seen:
            continue
        (center, axes), kind = unit_frame_at(scene, row, time), int(shapes[row, KIND])
        within, heading = start_in(start, center, axes), along(axes, direction)
        if kind >= MESH:
            distance = hit_mesh(nodes, triangles, stack, depth, int(shapes[row, ROOT]), within,
                                heading, limit, is_surface, skin)[0]
        else:
            distance = hit_solid(kind, within, heading)
        limit, found = minimum(limit, distance), where(distance < limit, row, found)
    return limit, found


def _collides(bitmask: int, shapes: Table, row: int) -> tuple[bool, Any]:
    return int(shapes[row, COLLIDE_BITMASK]) & bitmask != 0, ()


@large_kernel
def cast_ray(tile: Tile, lane: int, time: float, origin: Vector, direction: Vector, limit: float,
             ) -> tuple[float, int]:
    """One ray of a vehicle, which passes through the shapes that the vehicle passes through."""
    return nearest_shape(scene_of(tile), tile.stack, root_of(tile, lane), time, (origin,),
                         direction, limit, _collides, bitmask_of(tile))
