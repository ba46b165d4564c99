"""Finding the points at which a body may touch something within this step.

Each function adds rows to `tile.contacts` from `count` on, and returns the new count.
"""

import math

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Tile, Vector, large_kernel, maximum, minimum
from drone_sim.kernel.vectors import (
    UP,
    ZERO,
    add,
    add_cross,
    add_scaled,
    cross,
    dot,
    norm,
    normalized,
    rotate,
    scale,
    subtract,
)
from drone_sim.physics.geometry import bodies as columns
from drone_sim.physics.geometry.bodies import (
    MARGIN,
    PIECE_BITMASK,
    RADIUS,
    SKIN_M,
    in_world,
    motion_of,
    piece_of,
    position_of,
    travel_of,
)
from drone_sim.physics.geometry.convex import (
    Convex,
    gap_along,
    moved,
    separation,
    separation_or_depth,
)
from drone_sim.physics.geometry.distances import from_triangle, next_leaf
from drone_sim.physics.geometry.tables import (
    BOX,
    COLLIDE_BITMASK,
    FIRST,
    FRICTION,
    HALF,
    KIND,
    MESH,
    ROOT,
    SPHERE,
    TRIANGLE,
    Table,
    along,
    axes_at,
    combined,
    frame_at,
    rows_at,
    scene_of,
    set_columns,
    stretched,
    vector_at,
)

# contacts: the normal points from OTHER to BODY. For an obstacle, OTHER_ARM holds its velocity.
# The friction is the other side's, until the solver takes the smaller of the two.
(BODY, OTHER, DEPTH, CONTACT_FRICTION, NORMAL), ARM, OTHER_ARM, IMPULSE, RESPONSE = (
    range(5), 7, 10, 13, 16)
CONTACT_COLUMNS = RESPONSE + 4
OBSTACLE, GROUND = -1, -2  # in place of another body
OVERLAP_TOLERANCE_M = 1e-4  # a depth that does not yet count as an overlap
CONTACTS_PER_BODY = 256

_SAME_POINT_M = 1e-3
_LEAST_TILT, _MOST_TILT = 2e-3, 0.3
_SWEEP_STEPS, _SLOW_M = 8, 5e-5

# One side of a contact: a shape's owner, its margin, the velocity and the rate at its centre, and
# its friction.
Side = tuple[int, float, Vector, Vector, float]


def _turned_by(turn: Vector, vector: Vector) -> Vector:
    """About a rotation vector that is small."""
    return rotate(normalized((0.5 * turn[0], 0.5 * turn[1], 0.5 * turn[2], 1.0)), vector)


def _arm(tile: Tile, body: int, core: Vector, margin: float, normal: Vector) -> Vector:
    """As it is in the middle of the step. As at the start, a rolling body would gain energy."""
    turn = scale(0.5 * tile.dt, motion_of(tile.bodies, body)[1])
    arm = _turned_by(turn, subtract(core, position_of(tile.bodies, body)))
    return add_scaled(arm, -margin, normal)


@large_kernel
def _add(
    contacts: Table, count: int, body: int, other: int, depth: float, normal: Vector, arm: Vector,
    other_arm: Vector, friction: float,
) -> int:
    """It takes the place of a shallower one at the same point; or with no room, of any."""
    row, shallowest = count, 0
    for earlier in range(count):
        offset = subtract(vector_at(contacts, earlier, ARM), arm)
        if dot(offset, offset) < _SAME_POINT_M**2 and contacts[earlier, BODY] == body and (
                contacts[earlier, OTHER] == other
                and dot(vector_at(contacts, earlier, NORMAL), normal) > 0.999):
            row = earlier
        if contacts[earlier, DEPTH] < contacts[shallowest, DEPTH]:
            shallowest = earlier
    row = shallowest if row == len(contacts) else row
    if row == count or depth > contacts[row, DEPTH]:
        set_columns(contacts, row, BODY,
                    (body, other, depth, friction, *normal, *arm, *other_arm, *ZERO))
    return max(count, row + 1)


def _skimmed_face(
    corners: Table, a: Convex, b: Convex, motion: Vector, margin: float, allowance: float,
    normal: Vector,
) -> Vector:
    """What is level with a face slides onto it, or it would trip on every seam of a floor."""
    least = -dot(normal, motion)
    for side in range(6 if b[0][0] == BOX else 2 if b[0][0] == TRIANGLE else 0):
        axis = b[2][2 - side // 2]
        length = norm(axis)
        if length > 1e-9:
            face = scale((1 - 2 * (side % 2)) / length, axis)
            if abs(dot(face, motion)) < least and (
                    abs(gap_along(corners, a, b, face) - margin) < allowance):
                least, normal = abs(dot(face, motion)), face
    return normal


@large_kernel
def _meet(tile: Tile, count: int, a: Convex, mine: Side, b: Convex, theirs: Side) -> int:
    """Two convex shapes, of which the first is a vehicle's."""
    corners, dt, margin = tile.corners, tile.dt, mine[1] + theirs[1]
    radius = maximum(norm(add(add(a[2][0], a[2][1]), a[2][2])), SKIN_M)
    motion = scale(dt, subtract(mine[2], add_cross(theirs[2], theirs[3], subtract(a[1], b[1]))))
    travel = travel_of(tile, mine[0]) + 2.0 * (
        norm(subtract(motion, scale(dt, mine[2]))) + dt * radius * norm(theirs[3]))
    gap, normal, on_a, on_b = separation_or_depth(corners, a, b, UP, margin + travel, SKIN_M)
    if gap > margin + travel:
        return count

    # The plane between them is taken where they meet, or a near miss would count as a hit.
    deepest, share = maximum(margin - gap, 0.0), 0.0
    for _ in range(_SWEEP_STEPS):
        closing = -dot(normal, motion)
        if share == 1.0 or closing < _SLOW_M or gap < margin - 0.4 * SKIN_M:
            break
        share = minimum(share + (gap - margin + 0.5 * SKIN_M) / closing, 1.0)
        gap, normal, on_a, on_b = separation_or_depth(corners, moved(a, share, motion), b, normal,
                                                      math.inf, SKIN_M)
    if gap < margin + _SLOW_M:
        allowance = 2.0 * (_SLOW_M + tile.bodies[mine[0], columns.SAG])
        normal = _skimmed_face(corners, a, b, motion, margin, allowance, normal)

    # Tilted four ways, it shows the corners of the patch in which they touch. The untilted point
    # comes last, and only counts if it is deeper.
    tilt = clamp(2.0 * (travel + deepest) / radius, _LEAST_TILT, _MOST_TILT)
    lifted = add_scaled(moved(a, share, motion)[1], maximum(SKIN_M - gap, 0.0) + tilt * radius,
                        normal)
    edge = scale(0.1, cross(normal, (0.48, 0.6, 0.64)))
    for axis in a[2]:
        level = cross(normal, axis)
        if norm(level) > 0.5 * norm(axis):
            edge = level
    diagonal = add_cross(edge, normal, edge)
    turn, best = scale(tilt / maximum(norm(diagonal), 1e-30), diagonal), -math.inf
    has_patch = norm(a[2][0]) + norm(a[2][2]) > 0.0 and norm(b[2][0]) > 0.0
    for trial in range(0 if has_patch else 4, 5):
        core, other_core = on_a, on_b
        if trial < 4:
            turn = cross(normal, turn)
            axes = _turned_by(turn, a[2][0]), _turned_by(turn, a[2][1]), _turned_by(turn, a[2][2])
            _, _, core, other_core = separation(corners, (a[0], lifted, axes), b, normal, math.inf)
            core = _turned_by(scale(-1.0, turn), core)
        point, other_point = add(a[1], core), add(b[1], other_core)
        depth = minimum(margin - dot(normal, subtract(point, other_point)), deepest)
        if depth > -travel and (trial < 4 or depth > best + 1e-7):
            best, other_arm = maximum(best, depth), add_cross(theirs[2], theirs[3], other_core)
            if theirs[0] >= 0:
                other_arm = _arm(tile, theirs[0], other_point, -theirs[1], normal)
            count = _add(tile.contacts, count, mine[0], theirs[0], depth, normal,
                         _arm(tile, mine[0], point, mine[1], normal), other_arm, theirs[4])
    return count


def side_of(tile: Tile, body: int, margin: float, center: Vector) -> Side:
    velocity, rate = motion_of(tile.bodies, body)
    arm = subtract(center, position_of(tile.bodies, body))
    return body, margin, add_cross(velocity, rate, arm), rate, tile.bodies[body, columns.FRICTION]


def _side(tile: Tile, body: int, piece: int, center: Vector) -> Side:
    return side_of(tile, body, tile.pieces[piece, MARGIN], center)


def _share_a_bit(mask: float, other_mask: float) -> bool:
    return int(mask) & int(other_mask) != 0


@large_kernel
def _meet_shape(
    tile: Tile, count: int, a: Convex, mine: Side, radius: float, row: int, base: int,
) -> int:
    scene, time = scene_of(tile), tile.bodies[mine[0], columns.TIME]
    center, axes = frame_at(scene, row, time)
    later, turned = frame_at(scene, row, time + tile.dt)
    rate = add_cross(add_cross(cross(axes[0], turned[0]), axes[1], turned[1]), axes[2], turned[2])
    velocity, rate = scale(1.0 / tile.dt, subtract(later, center)), scale(0.5 / tile.dt, rate)
    kind, half = int(tile.shapes[row, KIND]), vector_at(tile.shapes, row, HALF)
    friction = tile.shapes[row, FRICTION]
    if kind < MESH:
        margin, half = (half[0], ZERO) if kind == SPHERE else (0.0, half)
        solid = (kind, 0, 0), center, stretched(axes, half)
        return _meet(tile, count, a, mine, solid, (OBSTACLE, margin, velocity, rate, friction))
    point = along(axes, subtract(a[1], center))
    tile.stack[base, 0], depth = tile.shapes[row, ROOT], base + 1
    while True:
        leaf, depth = next_leaf(tile.nodes, tile.stack, base, depth, point, radius)
        if leaf < 0:
            return count
        for face in rows_at(tile.nodes, leaf, FIRST):
            if from_triangle(tile.triangles, face, point) < radius:
                corner, u, v = axes_at(tile.triangles, face, 0)
                corner, u, v = combined(axes, corner), combined(axes, u), combined(axes, v)
                normal = scale(1.0 / norm(cross(u, v)), cross(u, v))
                triangle = (TRIANGLE, 0, 0), add(center, corner), (u, v, normal)
                count = _meet(tile, count, a, mine, triangle,
                              (OBSTACLE, 0.0, add_cross(velocity, rate, corner), rate, friction))


def meet_shapes(tile: Tile, count: int, a: Convex, mine: Side, radius: float, bitmask: float,
                top_speed: float) -> int:
    """One convex shape of a body, which lies within `radius` of its centre, meets the world."""
    root = tile.bodies[mine[0], columns.WORLD_ROOT]
    radius = radius + travel_of(tile, mine[0]) + 2.0 * tile.dt * top_speed
    tile.stack[0, 0], depth = root, int(root >= 0)
    while True:
        node, depth = next_leaf(tile.nodes, tile.stack, 0, depth, a[1], radius)
        if node < 0:
            return count
        row = int(tile.nodes[node, FIRST])
        if _share_a_bit(bitmask, tile.shapes[row, COLLIDE_BITMASK]):
            count = _meet_shape(tile, count, a, mine, radius, row, depth)


@large_kernel
def meet_world(tile: Tile, count: int, body: int, top_speed: float) -> int:
    for piece in rows_at(tile.bodies, body, columns.FIRST_PIECE):
        a = piece_of(tile, body, piece)
        count = meet_shapes(tile, count, a, _side(tile, body, piece, a[1]),
                            tile.pieces[piece, RADIUS], tile.pieces[piece, PIECE_BITMASK],
                            top_speed)
    return count


@large_kernel
def meet_body(tile: Tile, count: int, body: int, other: int) -> int:
    travel = travel_of(tile, body) + travel_of(tile, other)
    for piece in rows_at(tile.bodies, body, columns.FIRST_PIECE):
        a, radius = piece_of(tile, body, piece), tile.pieces[piece, RADIUS] + travel
        if norm(subtract(a[1], position_of(tile.bodies, other))) < (
                radius + tile.bodies[other, columns.REACH]):
            for other_piece in rows_at(tile.bodies, other, columns.FIRST_PIECE):
                b = piece_of(tile, other, other_piece)
                is_near = norm(subtract(a[1], b[1])) < radius + tile.pieces[other_piece, RADIUS]
                if is_near and _share_a_bit(tile.pieces[piece, PIECE_BITMASK],
                                            tile.pieces[other_piece, PIECE_BITMASK]):
                    count = _meet(tile, count, a, _side(tile, body, piece, a[1]), b,
                                  _side(tile, other, other_piece, b[1]))
    return count


@large_kernel
def meet_ground(tile: Tile, count: int, body: int) -> int:
    bodies, travel = tile.bodies, travel_of(tile, body)
    for row in rows_at(bodies, body, columns.FIRST_POINT):
        point = in_world(bodies, body, vector_at(tile.outline, row, 0))
        radius = tile.outline[row, 3]
        depth = radius + bodies[body, columns.GROUND] - point[2]
        if depth > -travel:
            count = _add(tile.contacts, count, body, GROUND, depth, UP,
                         _arm(tile, body, point, radius, UP), ZERO,
                         bodies[body, columns.GROUND_FRICTION])
    return count


def overlaps(tile: Tile, count: int, body: int) -> bool:
    """Whether it is deeper in something than its weight explains."""
    for row in range(count):
        if tile.contacts[row, DEPTH] > tile.bodies[body, columns.SAG] + OVERLAP_TOLERANCE_M:
            return True
    return False
