"""Where rays from one point meet shapes. A direction may be one ray's, or one per lane.

Distances are in units of the direction's length. A ray that starts inside a solid meets its wall.
"""

import math

from drone_sim.kernel.lanes import (
    Real,
    Tile,
    Vector,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import cross, dot, multiply, subtract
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
    Table,
    along,
    axes_at,
    children,
    frame_at,
    scene_of,
    vector_at,
)

NOTHING = -1
_SMALLEST = 1e-30  # in place of a direction's part that is zero
_OVERLAP = 1e-9  # of a triangle's size, so that no ray slips between two


def inverse_of(part: Real) -> Real:
    return 1.0 / where(abs(part) < _SMALLEST, _SMALLEST, part)


def inverses_of(direction: Vector) -> Vector:
    return inverse_of(direction[0]), inverse_of(direction[1]), inverse_of(direction[2])


def _slab(low: float, high: float, inverse: Real, offset: Real) -> tuple[Real, Real]:
    """Where a ray enters and leaves it. `offset` is its origin times `inverse`."""
    a, b = low * inverse - offset, high * inverse - offset
    return minimum(a, b), maximum(a, b)


def _through_box(low: Vector, high: Vector, inverse: Vector, offset: Vector) -> tuple[Real, Real]:
    x = _slab(low[0], high[0], inverse[0], offset[0])
    y = _slab(low[1], high[1], inverse[1], offset[1])
    z = _slab(low[2], high[2], inverse[2], offset[2])
    return maximum(maximum(x[0], y[0]), z[0]), minimum(minimum(x[1], y[1]), z[1])


def _meets_node(nodes: Table, node: int, origin: Vector, inverse: Vector, limit: Real) -> bool:
    enter, leave = _through_box(vector_at(nodes, node, LOW), vector_at(nodes, node, HIGH), inverse,
                                multiply(origin, inverse))
    return any_lane((enter <= minimum(leave, limit)) & (leave >= 0.0))


def _nearest(enter: Real, leave: Real) -> Real:
    return where((enter <= leave) & (leave > 0.0), where(enter > 0.0, enter, leave), math.inf)


def hit_solid(kind: int, origin: Vector, direction: Vector) -> Real:
    """In the frame in which the solid reaches from -1 to 1 along each axis."""
    if kind == BOX:
        inverses = inverses_of(direction)
        return _nearest(*_through_box((-1.0, -1.0, -1.0), (1.0, 1.0, 1.0), inverses,
                                      multiply(origin, inverses)))
    # A cylinder is round in x and y alone.
    share = 1.0 if kind == SPHERE else 0.0
    start, heading = (origin[0], origin[1], share * origin[2]), (
        direction[0], direction[1], share * direction[2])
    square, moment = dot(heading, heading) + _SMALLEST, cross(start, heading)
    discriminant = square - dot(moment, moment) - _SMALLEST * dot(start, start)
    if not any_lane(discriminant >= 0.0):
        return math.inf
    inverse = 1.0 / square
    middle, half = -dot(start, heading) * inverse, sqrt(maximum(discriminant, 0.0)) * inverse
    steepness = inverse_of(direction[2])
    enter, leave = _slab(-1.0, 1.0, steepness, origin[2] * steepness)
    distance = _nearest(maximum(middle - half, enter), minimum(middle + half, leave))
    return where(discriminant >= 0.0, distance, math.inf)


@large_kernel
def hit_mesh(
    nodes: Table, triangles: Table, stack: Table, base: int, root: int, origin: Vector,
    direction: Vector, limit: Real,
) -> tuple[Real, Real]:
    """Return the distance and the triangle, or `limit`. The stack is free from `base` on."""
    inverse, found = inverses_of(direction), -1.0
    backward = (any_lane(direction[0] < 0.0) + 2 * any_lane(direction[1] < 0.0)
                + 4 * any_lane(direction[2] < 0.0))
    stack[base, 0], depth = root, base + 1
    while depth > base:
        depth -= 1
        node = int(stack[depth, 0])
        is_met = _meets_node(nodes, node, origin, inverse, limit)
        while is_met and nodes[node, COUNT] <= 0:
            # Both at once, and with few branches, since those are hard to foresee.
            near, far = children(nodes, node, (backward >> -int(nodes[node, COUNT])) & 1 == 1)
            meets_near = _meets_node(nodes, near, origin, inverse, limit)
            meets_far = _meets_node(nodes, far, origin, inverse, limit)
            stack[depth, 0], depth = far, depth + (meets_near & meets_far)
            node, is_met = near if meets_near else far, meets_near | meets_far
        first = int(nodes[node, FIRST])
        for row in range(first, first + int(nodes[node, COUNT]) * is_met):
            # Möller and Trumbore's test, with all that the rays share worked out first.
            corner, a, b = axes_at(triangles, row, 0)
            offset, normal = subtract(origin, corner), cross(b, a)
            facing = dot(direction, normal)
            u = facing * dot(direction, cross(b, offset))
            v = facing * dot(direction, cross(offset, a))
            whole = facing * facing
            inside = minimum(minimum(u, v), whole - u - v) > -_OVERLAP * whole
            if any_lane(inside):
                distance = -dot(offset, normal) * inverse_of(facing)
                is_nearer = inside & (distance > 0.0) & (distance < limit)
                limit, found = where(is_nearer, distance, limit), where(is_nearer, row, found)
    return limit, found


@large_kernel
def cast_ray(tile: Tile, lane: int, time: float, origin: Vector, direction: Vector, limit: float,
             ) -> tuple[float, int]:
    """One ray of a vehicle, which passes through the shapes that the vehicle passes through.

    Return the distance and the shape, or `limit` and NOTHING.
    """
    shapes, nodes, stack = tile.shapes, tile.nodes, tile.stack
    root, collide_bitmask = root_of(tile, lane), bitmask_of(tile)
    inverse, found = inverses_of(direction), NOTHING
    stack[0, 0], depth = root, int(root >= 0)
    while depth:
        depth -= 1
        node = int(stack[depth, 0])
        if not _meets_node(nodes, node, origin, inverse, limit):
            continue
        row = int(nodes[node, FIRST])
        if nodes[node, COUNT] <= 0:
            stack[depth, 0], stack[depth + 1, 0] = row, row + 1
            depth += 2
            continue
        if int(shapes[row, COLLIDE_BITMASK]) & collide_bitmask == 0:
            continue
        (center, axes), kind = frame_at(scene_of(tile), row, time), int(shapes[row, KIND])
        start, heading = along(axes, subtract(origin, center)), along(axes, direction)
        if kind >= MESH:
            distance = hit_mesh(nodes, tile.triangles, stack, depth, int(shapes[row, ROOT]), start,
                                heading, limit)[0]
        else:
            shrink = vector_at(shapes, row, INVERSE_HALF)
            distance = hit_solid(kind, multiply(shrink, start), multiply(shrink, heading))
        if distance < limit:
            limit, found = distance, row
    return limit, found
