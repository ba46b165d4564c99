"""Casting the rays of a camera or a lidar.

A patch goes through the tree as a whole. A shape that it may meet is then tested against those of
its bundles that may.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel.lanes import (
    WIDTH,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.noise import normal_pair
from drone_sim.kernel.vectors import absolute, add, norm, subtract
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import NOTHING, hit_mesh, hit_solid, inverse_of, inverses_of
from drone_sim.physics.geometry.tables import (
    Axes,
    Scene,
    Table,
    along,
    axes_at,
    combined,
    frame_at,
    set_columns,
    stretched,
    vector_at,
)
from drone_sim.physics.sensors import optics
from drone_sim.physics.sensors.ray_tiles import GROUND, VEHICLES
from drone_sim.physics.sensors.shading import color_of, label_of, scene_in
from drone_sim.quantity import Array


def _slab(low: float, high: float, least: float, most: float) -> tuple[float, float]:
    """Where some ray may be between two planes. The rays' slopes have these bounds, inverted."""
    above, below = high * least, low * most
    return (maximum(where(least < 0.0, above, 0.0), where(most > 0.0, below, 0.0)),
            where(least > 0.0, above, where(most < 0.0, below, math.inf)))


def _span(slopes: Table, row: int, low: Vector, high: Vector) -> tuple[float, float]:
    least, most = vector_at(slopes, row, 0), vector_at(slopes, row, 3)
    x, y = _slab(low[0], high[0], least[0], most[0]), _slab(low[1], high[1], least[1], most[1])
    z = _slab(low[2], high[2], least[2], most[2])
    return maximum(maximum(x[0], y[0]), z[0]), minimum(minimum(x[1], y[1]), z[1])


def _test_shape(patch: Tile, scene: Scene, row: int, code: int, time: float, origin: Vector,
                low: Vector, high: Vector, depth: int) -> bool:
    """Return whether a ray has met it."""
    shapes, (center, axes) = scene[0], frame_at(scene, row, time)
    kind, was_met = int(shapes[row, tables.KIND]), False
    if kind < tables.MESH:
        axes = stretched(axes, vector_at(shapes, row, tables.INVERSE_HALF))
    start = along(axes, subtract(origin, center))
    for index in range(patch.bundle_count):
        enter, leave = _span(patch.slopes, index, low, high)
        if enter > leave:
            continue
        bundle = patch.bundles[index]
        for i in lanes(patch):
            limit, heading = bundle.distance[i], along(axes, bundle.heading[i])
            if kind < tables.MESH:
                distance = hit_solid(kind, start, heading)
            else:
                distance, triangle = hit_mesh(scene[1], scene[2], patch.stack, depth,
                                              int(shapes[row, tables.ROOT]), start, heading, limit)
                bundle.triangle[i] = where(distance < limit, triangle, bundle.triangle[i])
            bundle.shape[i] = where(distance < limit, code, bundle.shape[i])
            bundle.distance[i] = minimum(limit, distance)
            was_met |= any_lane(distance < limit)
    return was_met


def _furthest(patch: Tile) -> Real:
    furthest = 0.0
    for bundle in patch.bundles:
        in_bundle = 0.0
        for i in lanes(patch):
            in_bundle = maximum(in_bundle, bundle.distance[i])
        furthest = maximum(furthest, in_bundle)
    return furthest


@large_kernel
def _trace(patch: Tile, is_crowd: bool, root: int, time: float, viewer: float, mask: int,
           origin: Vector, middle: Vector) -> None:
    scene, stack = scene_in(patch, is_crowd), patch.stack
    backward = (middle[0] < 0.0) + 2 * (middle[1] < 0.0) + 4 * (middle[2] < 0.0)
    nodes, node, depth, furthest = scene[1], root, 0, _furthest(patch)
    while True:
        low = subtract(vector_at(nodes, node, tables.LOW), origin)
        high = subtract(vector_at(nodes, node, tables.HIGH), origin)
        enter, leave = _span(patch.slopes, patch.bundle_count, low, high)
        if any_lane(minimum(furthest, leave) >= enter):
            row, count = int(nodes[node, tables.FIRST]), int(nodes[node, tables.COUNT])
            if count <= 0:
                node, stack[depth, 0] = tables.children(nodes, node, (backward >> -count) & 1 == 1)
                depth += 1
                continue
            is_seen = scene[0][row, tables.OWNER] != viewer and (
                int(scene[0][row, tables.VISIBILITY_FLAGS]) & mask != 0)
            if is_seen and _test_shape(patch, scene, row, row + VEHICLES * is_crowd, time, origin,
                                       low, high, depth):
                furthest = _furthest(patch)
        if not depth:
            return
        depth -= 1
        node = int(stack[depth, 0])


def _set_slopes(slopes: Table, row: int, low: Vector, high: Vector) -> None:
    set_columns(slopes, row, 0, (*inverses_of(low), *inverses_of(high)))


def _start(patch: Tile, number: int, axes: Axes, height: float, reach: float) -> Vector:
    """Meet the ground, which lies `height` below. Return the way that the patch looks."""
    least, most = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for index in range(patch.bundle_count):
        bundle, row = patch.bundles[index], number * patch.bundle_count + index
        middle = combined(axes, vector_at(patch.bounds, row, 0))
        edges = axes_at(patch.bounds, row, 3)
        spread = add(add(absolute(combined(axes, edges[0])), absolute(combined(axes, edges[1]))),
                     absolute(combined(axes, edges[2])))
        low, high = subtract(middle, spread), add(middle, spread)
        _set_slopes(patch.slopes, index, low, high)
        least = minimum(least[0], low[0]), minimum(least[1], low[1]), minimum(least[2], low[2])
        most = maximum(most[0], high[0]), maximum(most[1], high[1]), maximum(most[2], high[2])
        for i in lanes(patch):
            heading = combined(axes, bundle.direction[i])
            distance, shape = reach, NOTHING
            if height + reach * low[2] < 0.0:
                distance = -height * inverse_of(heading[2])
                meets = (heading[2] < 0.0) & (distance >= 0.0) & (distance < reach)
                distance, shape = where(meets, distance, reach), where(meets, GROUND, NOTHING)
            bundle.heading[i], bundle.distance[i], bundle.shape[i] = heading, distance, shape
    _set_slopes(patch.slopes, patch.bundle_count, least, most)
    return add(least, most)


def _read(patch: Tile, bundle: Tile, view: Array, channel: int) -> None:
    noise = view[optics.NOISE]
    for i in lanes(patch):
        distance = bundle.distance[i] + view[optics.BIAS]
        if noise > 0.0:
            distance += noise * normal_pair(view[optics.KEY] - bundle.pixel[i], view[optics.STEP],
                                            channel)[0]
        patch.reading[i] = where(
            (bundle.shape[i] == NOTHING) | (distance > view[optics.MAX_RANGE]), math.inf,
            where(distance < view[optics.MIN_RANGE], -math.inf, distance))


def cast(
    patches: Sequence[Tile], views: Array, crowd_root: int, channel: int, mask: int,
    depths: NDArray[np.float32], labels: NDArray[np.uint16], colors: NDArray[np.uint8],
) -> None:
    """Each output has a row of pixels for each view, or is empty if it is not wanted."""
    for view in range(len(views)):
        origin = vector_at(views, view, optics.ORIGIN)
        axes = axes_at(views, view, optics.VIEW_AXES)
        time, layouts = views[view, optics.TIME], patches[0].layouts
        root = int(layouts[int(views[view, optics.LAYOUT]), 0]) if len(layouts) else -1
        is_sound = norm(origin) + norm(axes[0]) < 1e12  # One that has diverged sees nothing.
        for number in range(len(patches)):
            patch = patches[number]
            middle = _start(patch, number, axes, origin[2] - views[view, optics.GROUND],
                            views[view, optics.MAX_RANGE] * is_sound)
            for which in range(2 * is_sound):
                start = crowd_root if which else root
                if start >= 0:
                    _trace(patch, which > 0, start, time, views[view, optics.VIEWER], mask, origin,
                           middle)
            for bundle in patch.bundles:
                if len(depths):
                    _read(patch, bundle, views[view], channel)
                    row = depths[view]
                    for lane in range(WIDTH):
                        row[int(bundle.pixel[lane])] = patch.reading[lane]
                for lane in range(WIDTH if len(labels) else 0):
                    labels[view, int(bundle.pixel[lane])] = label_of(patch, bundle, lane)
                for lane in range(WIDTH if len(colors) else 0):
                    color = color_of(patch, bundle, lane, origin, time)
                    first = 3 * int(bundle.pixel[lane])
                    for part in range(3):
                        colors[view, first + part] = int(255.0 * color[part] + 0.5)
