"""Whether the sun shines on a point.

What stands still casts its shadow through a map. A point's place on it is where the sun's ray
through the point meets z = 0, and the map holds the height of the highest surface on that ray.
Blocks of 3 by 3 cells are cast when they are first needed, and then kept until others take their
room. So the world may have any size, each vehicle may have its own sun, and an image does not
depend on those before it. The cells of each level are twice as large, for what is seen from afar.

What moves casts its shadow by a ray from each point.
"""

import math
from typing import Any

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Real, Vector, any_lane, floor, large_kernel, where
from drone_sim.kernel.pixels import Whole, highest_lane, in_packs, to_whole
from drone_sim.kernel.single import power_of_two, rough_log2
from drone_sim.kernel.vectors import add_scaled
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import Start, nearest_shape
from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering.records import (
    RAYS,
    SHADOW_LEVELS,
    SHADOW_SIDE,
    Stage,
    Workspace,
    scene_in,
)
from drone_sim.physics.rendering.texturing import holes_of, is_surface
from drone_sim.physics.rendering.tracing import is_seen, root_in
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array

MAX_MAPS = 2**13 - 1  # A map's number stands for a layout, a sun and a region.

_FINEST, _LEVELS = -5, 16  # The finest cell is 2 to that power, in m.
_CELLS = 3  # along a block, which holds the corners of them all
_CLEARANCE_M = 1e-3
_NO_SURFACE = -1e30
_IS_OCCUPIED = 1  # A tag's lowest bit: whether any of its block's rays meets a surface.


def _casts_shadow(viewer: tuple[Stage, Array, bool], shapes: Table, row: int) -> tuple[bool, Any]:
    stage, view, wants_moving = viewer
    moves = shapes[row, tables.PATH] > 0.0 or shapes[row, tables.OWNER] >= 0.0
    return moves == wants_moving and is_seen(view, shapes, row), holes_of(stage, shapes, row)


def _distance(stage: Stage, work: Workspace, view: Array, is_crowd: bool, wants_moving: bool,
              time: float, start: Start, direction: Vector) -> Real:
    return nearest_shape(scene_in(stage, is_crowd), work.stack, root_in(stage, view, is_crowd),
                         time, start, direction, 1e9, _casts_shadow, (stage, view, wants_moving),
                         is_surface)[0]


@large_kernel
def _cast_block(stage: Stage, work: Workspace, view: Array, slot: int, x: float, y: float,
                cell: float) -> bool:
    """From its corner at x and y. Return whether any ray meets a surface."""
    top = stage.nodes[root_in(stage, view, False), tables.HIGH + 2] + 1.0
    lean_x, lean_y, is_occupied = view[views.LEAN], view[views.LEAN + 1], False
    origin = view[views.REGION] + x + top * lean_x, view[views.REGION + 1] + y + top * lean_y, top
    for lane in range(RAYS):
        work.shadow_heights[slot, lane] = lane
    for i in in_packs(RAYS):
        lane = to_whole(work.shadow_heights[slot, i])
        shift = cell * (lane & 3), cell * (lane >> 2), 0.0
        drop = _distance(stage, work, view, False, False, 0.0, (origin, shift),
                         (-lean_x, -lean_y, -1.0))
        work.shadow_heights[slot, i] = where(drop < 1e9, top - drop, _NO_SURFACE)
        is_occupied |= any_lane(drop < 1e9)
    return is_occupied


def _on_map(view: Array, origin: Vector, point: Vector, axis: int) -> Real:
    lean = view[views.LEAN + axis]
    start = origin[axis] - origin[2] * lean - view[views.REGION + axis]
    return point[axis] - point[2] * lean + start


def _share_above(heights: Table, corner: Whole, across: Real, up: Real, z: Real) -> Real:
    """Blended from the four corners of a cell."""
    lit: tuple[Real, ...] = ()
    for step in (0, 1, _CELLS + 1, _CELLS + 2):
        lit += (where(heights[corner + step] <= z, 1.0, 0.0),)
    low, high = lit[0] + across * (lit[1] - lit[0]), lit[2] + across * (lit[3] - lit[2])
    return low + up * (high - low)


def _from_map(stage: Stage, work: Workspace, view: Array, origin: Vector, point: Vector,
              normal: Vector, pixel_size: Real, is_wanted: Any) -> Real:
    level = to_whole(clamp(rough_log2(pixel_size) + (1.0 - _FINEST), 0.0, _LEVELS - 1.0))
    cell, per_block = power_of_two(level + _FINEST), power_of_two(-level - _FINEST) / _CELLS
    # From this far off a flat surface, no corner of the cell is under that surface.
    point = add_scaled(point, cell * (abs(normal[0]) + abs(normal[1]) + 0.1) + _CLEARANCE_M,
                       normal)
    x, y = _on_map(view, origin, point, 0) * per_block, _on_map(view, origin, point, 1) * per_block
    z, block_x, block_y = point[2] + origin[2], floor(x), floor(y)
    x, y = clamp(_CELLS * (x - block_x), 0.0, 2.999), clamp(_CELLS * (y - block_y), 0.0, 2.999)
    number, column, row = int(view[views.SHADOW_MAP]), to_whole(block_x), to_whole(block_y)
    # Each map begins somewhere else, so that several can be kept at once.
    slot = ((level + number) & (SHADOW_LEVELS - 1)) * SHADOW_SIDE + (
        (row + 157 * (number >> 3)) & (SHADOW_SIDE - 1))
    slot = slot * SHADOW_SIDE + ((column + 97 * (number >> 3)) & (SHADOW_SIDE - 1))
    tag = (number << 18) | ((level >> 3) << 17) | ((row & 0xFF00) << 1) | ((column & 0xFF00) >> 7)
    corner = RAYS * slot + ((to_whole(y) & 3) * (_CELLS + 1) + (to_whole(x) & 3))
    share = 1.0
    while True:
        kept = to_whole(work.shadow_tags[slot])
        is_shaded = is_wanted & (kept == tag + _IS_OCCUPIED)
        if any_lane(is_shaded):
            share = where(is_shaded, _share_above(work.shadow_heights.flat, corner, x - floor(x),
                                                  y - floor(y), z), share)
        is_wanted &= (kept | _IS_OCCUPIED) != tag + _IS_OCCUPIED
        if not any_lane(is_wanted):
            return share
        _cast_missing(stage, work, view, is_wanted, slot, tag, block_x, block_y, cell)


@large_kernel
def _cast_missing(stage: Stage, work: Workspace, view: Array, is_missing: Any, slot: Whole,
                  tag: Whole, block_x: Real, block_y: Real, cell: Real) -> None:
    """One block for each slot. Lanes that need another in the same slot have to ask again."""
    while any_lane(is_missing):
        chosen = int(highest_lane(where(is_missing, slot, -1.0)))
        is_here = is_missing & (slot == chosen)
        # A float holds only half of a tag.
        upper = int(highest_lane(where(is_here, tag >> 16, -1.0)))
        is_here &= tag >> 16 == upper
        lower = int(highest_lane(where(is_here, tag & 0xFFFF, -1.0)))
        is_here &= tag & 0xFFFF == lower
        size = highest_lane(where(is_here, cell, 0.0))
        x = _CELLS * size * highest_lane(where(is_here, block_x, -math.inf))
        y = _CELLS * size * highest_lane(where(is_here, block_y, -math.inf))
        work.shadow_tags[chosen] = (upper << 16) + lower + _cast_block(
            stage, work, view, chosen, x, y, size)
        is_missing &= slot != chosen


@large_kernel
def _is_clear(stage: Stage, work: Workspace, view: Array, is_crowd: bool, time: float,
              start: Start) -> Any:
    sun = view[views.SUN], view[views.SUN + 1], view[views.SUN + 2]
    return _distance(stage, work, view, is_crowd, True, time, start, sun) >= 1e9


def sunlight(stage: Stage, work: Workspace, view: Array, time: float, origin: Vector,
             point: Vector, normal: Vector, pixel_size: Real, is_wanted: Any) -> Real:
    """From 0 to 1. The point is measured from the origin, and the pixel's size is in m."""
    share, start = 1.0, (origin, add_scaled(point, _CLEARANCE_M, normal))
    if root_in(stage, view, False) >= 0:
        share = _from_map(stage, work, view, origin, point, normal, pixel_size, is_wanted)
        if stage.layouts[int(view[views.LAYOUT]), tables.MOVERS] > 0.0:
            share = where(_is_clear(stage, work, view, False, time, start), share, 0.0)
    if root_in(stage, view, True) >= 0:
        share = where(_is_clear(stage, work, view, True, time, start), share, 0.0)
    return share
