"""Which shape each ray of a patch meets.

A patch goes through the trees as a whole, with a bundle in each lane. A shape, or a small branch
of a mesh, is then tested against the rays of those bundles that may meet it.
"""

import math
from typing import Any

from drone_sim.kernel.lanes import (
    Real,
    Vector,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.pixels import bit_count, highest_lane, in_packs, lane_bits, lowest_bit
from drone_sim.kernel.vectors import absolute, add, add_scaled, dot, scale, subtract
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import (
    NOTHING,
    MeshHit,
    Start,
    backward_axes,
    hit_mesh,
    hit_solid,
    hit_triangle,
    inverse_of,
    inverses_of,
    no_hit,
    slack_in,
    start_in,
    unit_frame_at,
)
from drone_sim.physics.geometry.tables import Axes, Table, along, combined, rows_at, vector_at
from drone_sim.physics.rendering import ray_tables, records
from drone_sim.physics.rendering.ray_tables import Rays, bundle_count
from drone_sim.physics.rendering.records import (
    BUNDLES,
    DISTANCE,
    HEADING,
    RAYS,
    SHAPE,
    SHIFT,
    Stage,
    Workspace,
    scene_in,
    set_rows,
    set_rows_where,
    vectors_at,
)
from drone_sim.physics.rendering.texturing import holes_of, is_surface
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array

# Where the sensor is in the middle of a patch's time: its origin, its axes and that time. If it
# is swept, how far the origin and the axes move from the patch's first ray to its last follows.
Sight = tuple[Vector, Axes, float, tuple[()] | tuple[Vector, Axes]]
_Frame = tuple[Vector, Axes]
_Mesh = tuple[Table, Table, Any, int, _Frame]  # its nodes, triangles, holes, code and frame

_IN_WORLD, _IN_MESH = 0, 1
_PAST_GROUND = 1 + 2.0**-16  # Rays go this much further, so that a floor at its height shows.
_FEW = 3  # Where no more bundles meet a branch, their own rays are the better guide.


def start_of(sight: Sight, bundle: Table, i: int) -> Start:
    return (sight[0], vectors_at(bundle, SHIFT, i)) if sight[3] else (sight[0],)


def point_of(sight: Sight, bundle: Table, i: int) -> Vector:
    """Where the ray ends, measured from the sight's origin."""
    point = scale(bundle[DISTANCE, i], vectors_at(bundle, HEADING, i))
    return add(point, vectors_at(bundle, SHIFT, i)) if sight[3] else point


def root_in(stage: Stage, view: Array, is_crowd: bool) -> int:
    if is_crowd:
        return int(view[views.CROWD_ROOT])
    if not len(stage.layouts):
        return -1
    return int(stage.layouts[int(view[views.LAYOUT]), tables.LAYOUT_ROOT])


def is_seen(view: Array, shapes: Table, row: int) -> bool:
    return shapes[row, tables.OWNER] != view[views.VIEWER] and (
        int(shapes[row, tables.VISIBILITY_FLAGS]) & int(view[views.MASK]) != 0)


def _set_slopes(slopes: Table, bounds: Table, sight: Sight, axes: Axes) -> None:
    """In the frame in which the sensor has these axes."""
    swing, motion = 0.0, sight[3]
    if motion:
        swing = 0.5 * math.sqrt(dot(motion[1][0], motion[1][0]) + dot(motion[1][1], motion[1][1])
                                + dot(motion[1][2], motion[1][2]))
    for i in in_packs(BUNDLES):
        middle = combined(axes, vectors_at(bounds, ray_tables.MIDDLE, i))
        spread = absolute(combined(axes, vectors_at(bounds, ray_tables.EDGES, i)))
        for edge in (3, 6):
            spread = add(spread,
                         absolute(combined(axes, vectors_at(bounds, ray_tables.EDGES + edge, i))))
        if motion:
            longest = dot(add(absolute(middle), spread), (1.0, 1.0, 1.0))
            spread = add_scaled(spread, swing * longest, (1.0, 1.0, 1.0))
        set_rows(slopes, 0, i, (*inverses_of(subtract(middle, spread)),
                                *inverses_of(add(middle, spread))))


def _slab(low: float, high: float, least: Real, most: Real) -> tuple[Real, Real]:
    """Where some ray may be between two planes. The rays' slopes have these bounds, inverted."""
    above, below = high * least, low * most
    return (maximum(where(least < 0.0, above, 0.0), where(most > 0.0, below, 0.0)),
            where(least > 0.0, above, where(most < 0.0, below, math.inf)))


def _bundles_meeting(work: Workspace, slot: int, nodes: Table, node: int, origin: Vector,
                     sight: Sight) -> int:
    """A bit for each that may."""
    low = subtract(vector_at(nodes, node, tables.LOW), origin)
    high = subtract(vector_at(nodes, node, tables.HIGH), origin)
    if sight[3]:
        travel = 0.5 * dot(absolute(sight[3][0]), (1.0, 1.0, 1.0))
        low, high = subtract(low, (travel, travel, travel)), add(high, (travel, travel, travel))
    bits = 0
    for i in in_packs(BUNDLES):
        least, most = vectors_at(work.slopes[slot], 0, i), vectors_at(work.slopes[slot], 3, i)
        x, y = _slab(low[0], high[0], least[0], most[0]), _slab(low[1], high[1], least[1], most[1])
        z = _slab(low[2], high[2], least[2], most[2])
        leave = minimum(minimum(x[1], y[1]), minimum(z[1], work.furthest[i]))
        bits |= lane_bits(maximum(maximum(x[0], y[0]), z[0]) <= leave, i)
    return bits


def _next_branch(work: Workspace, slot: int, nodes: Table, base: int, depth: int, origin: Vector,
                 ahead: Vector, sight: Sight) -> tuple[int, int, int]:
    """Go on through the nodes that wait above `base`, the nearest first.

    Return a leaf or a small branch, the bundles that may meet it, and the stack's depth.
    """
    backward = backward_axes(ahead)
    while depth > base:
        depth -= 1
        node = int(work.stack[depth, 0])
        while True:
            bits = _bundles_meeting(work, slot, nodes, node, origin, sight)
            if not bits:
                break
            count = int(nodes[node, tables.COUNT])
            if count > 0 or (slot == _IN_MESH and bit_count(bits) <= _FEW):
                return node, bits, depth
            is_reversed = (backward >> -count) & 1 == 1
            node, work.stack[depth, 0] = tables.children(nodes, node, is_reversed)
            depth += 1
    return 0, 0, depth


def _note_furthest(work: Workspace, bits: int) -> None:
    while bits:
        index, bits, furthest = lowest_bit(bits), bits & (bits - 1), 0.0
        for i in in_packs(RAYS):
            furthest = maximum(furthest, work.bundles[index, DISTANCE, i])
        work.furthest[index] = highest_lane(furthest)


def _test_solid(work: Workspace, bits: int, kind: int, code: int, frame: _Frame,
                sight: Sight) -> None:
    met = 0
    while bits:
        index, bits = lowest_bit(bits), bits & (bits - 1)
        bundle = work.bundles[index]
        for i in in_packs(RAYS):
            distance = hit_solid(kind, *_ray_in(frame, sight, bundle, i))
            is_nearer = distance < bundle[DISTANCE, i]
            if any_lane(is_nearer):
                set_rows_where(is_nearer, bundle, SHAPE, i, (code, distance))
                met |= 1 << index
    _note_furthest(work, met)


def _keep(bundle: Table, i: int, code: int, hit: MeshHit) -> bool:
    """Return whether it is nearer for any ray."""
    is_nearer = hit[0] < bundle[DISTANCE, i]
    if any_lane(is_nearer):
        set_rows_where(is_nearer, bundle, SHAPE, i, (code, *hit[:4], *hit[4]))
    return any_lane(is_nearer)


def _ray_in(frame: _Frame, sight: Sight, bundle: Table, i: int) -> tuple[Start, Vector]:
    return (start_in(start_of(sight, bundle, i), *frame),
            along(frame[1], vectors_at(bundle, HEADING, i)))


def _test_leaf(work: Workspace, bits: int, mesh: _Mesh, leaf: int, sight: Sight) -> int:
    """Each triangle is set up once for all the bundles. Return those that have met one."""
    (nodes, triangles, holes, code, frame), met = mesh, 0
    for triangle in rows_at(nodes, leaf, tables.FIRST):
        left = bits
        while left:
            index, left = lowest_bit(left), left & (left - 1)
            bundle = work.bundles[index]
            for i in in_packs(RAYS):
                start, heading = _ray_in(frame, sight, bundle, i)
                hit = hit_triangle(triangles, triangle, start, heading,
                                   slack_in(nodes, leaf, start), no_hit(bundle[DISTANCE, i]),
                                   is_surface, holes)
                met |= _keep(bundle, i, code, hit) << index
    return met


def _test_branch(work: Workspace, bits: int, mesh: _Mesh, node: int, base: int,
                 sight: Sight) -> int:
    (nodes, triangles, holes, code, frame), met = mesh, 0
    while bits:
        index, bits = lowest_bit(bits), bits & (bits - 1)
        bundle = work.bundles[index]
        for i in in_packs(RAYS):
            hit = hit_mesh(nodes, triangles, work.stack, base, node,
                           *_ray_in(frame, sight, bundle, i), bundle[DISTANCE, i], is_surface,
                           holes)
            met |= _keep(bundle, i, code, hit) << index
    return met


@large_kernel
def _test_mesh(stage: Stage, work: Workspace, bounds: Table, is_crowd: bool, row: int, base: int,
               ahead: Vector, sight: Sight) -> None:
    shapes, nodes, triangles, _ = scene = scene_in(stage, is_crowd)
    center, axes = frame = unit_frame_at(scene, row, sight[2])
    mesh = (stage.crowd_short_nodes if is_crowd else stage.short_nodes, triangles,
            holes_of(stage, shapes, row), records.VEHICLES - row if is_crowd else row, frame)
    origin, ahead = along(axes, subtract(sight[0], center)), along(axes, ahead)
    _set_slopes(work.slopes[_IN_MESH], bounds, sight,
                (along(axes, sight[1][0]), along(axes, sight[1][1]), along(axes, sight[1][2])))
    work.stack[base, 0], depth = shapes[row, tables.ROOT], base + 1
    while depth > base:
        node, bits, depth = _next_branch(work, _IN_MESH, nodes, base, depth, origin, ahead, sight)
        if bit_count(bits) > _FEW:
            _note_furthest(work, _test_leaf(work, bits, mesh, node, sight))
        else:
            _note_furthest(work, _test_branch(work, bits, mesh, node, depth, sight))


def _start(work: Workspace, rays: Rays, patch: int, view: Array, sight: Sight,
           reach: float) -> None:
    """Turn the rays into the world, and meet the ground."""
    origin, axes, _, motion = sight
    count = bundle_count(rays)
    for i in in_packs(BUNDLES):
        work.furthest[i] = -1.0
    for index in range(count):
        bundle, row = work.bundles[index], patch * count + index
        for i in in_packs(RAYS):
            direction = vectors_at(rays.directions[row], 0, i)
            heading, rise = combined(axes, direction), view[views.GROUND] - origin[2]
            if motion:
                lag = rays.lags[row, i]
                heading = add_scaled(heading, lag, combined(motion[1], direction))
                set_rows(bundle, SHIFT, i, scale(lag, motion[0]))
                rise -= lag * motion[0][2]
            distance = rise * inverse_of(heading[2])
            meets = (heading[2] < 0.0) & (distance >= 0.0) & (distance < reach)
            set_rows(bundle, HEADING, i, heading)
            bundle[SHAPE, i] = where(meets, records.GROUND, NOTHING)
            bundle[DISTANCE, i] = where(meets, distance * _PAST_GROUND, reach)
            bundle[records.READING, i] = distance
    _note_furthest(work, (1 << count) - 1)


def _finish(work: Workspace, count: int) -> None:
    for index in range(count):
        bundle = work.bundles[index]
        for i in in_packs(RAYS):
            set_rows_where(bundle[SHAPE, i] == records.GROUND, bundle, DISTANCE, i,
                           (bundle[records.READING, i],))


@large_kernel
def trace(stage: Stage, work: Workspace, rays: Rays, patch: int, view: Array,
          sight: Sight) -> None:
    """Leave what each ray has met in the workspace's bundles."""
    origin, axes, time, _ = sight
    # A vehicle that has diverged sees nothing.
    is_sound = dot(origin, origin) + dot(axes[0], axes[0]) < 1e24
    _start(work, rays, patch, view, sight, view[views.MAX_RANGE] if is_sound else 0.0)
    if not is_sound:
        return
    _set_slopes(work.slopes[_IN_WORLD], rays.bounds[patch], sight, axes)
    ahead = combined(axes, vector_at(rays.patches, patch, ray_tables.AHEAD))
    for which in range(2):
        is_crowd = which > 0
        shapes, nodes, _, _ = scene = scene_in(stage, is_crowd)
        root = root_in(stage, view, is_crowd)
        work.stack[0, 0], depth = root, int(root >= 0)
        while depth:
            node, bits, depth = _next_branch(work, _IN_WORLD, nodes, 0, depth, origin, ahead,
                                             sight)
            row = int(nodes[node, tables.FIRST])
            if not bits or not is_seen(view, shapes, row):
                continue
            kind = int(shapes[row, tables.KIND])
            if kind >= tables.MESH:
                _test_mesh(stage, work, rays.bounds[patch], is_crowd, row, depth, ahead, sight)
            else:
                _test_solid(work, bits, kind, records.VEHICLES - row if is_crowd else row,
                            unit_frame_at(scene, row, time), sight)
    _finish(work, bundle_count(rays))
