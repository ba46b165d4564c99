"""The arrays that rendering works on."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from drone_sim.kernel.lanes import Lane, Vector, where
from drone_sim.physics.geometry.tables import NUMBER, OWNER, STACK_ROWS, Scene, Table

RAYS = 16  # in a bundle, such as 4 by 4 pixels
BUNDLES = 16  # in a patch

# What a bundle holds for each ray. SHIFT is that of its start. A mesh's hit takes up the rows from
# DISTANCE to NORMAL.
HEADING, SHIFT, SHAPE, DISTANCE, TRIANGLE, SHARES, NORMAL = 0, 3, 6, 7, 8, 9, 11
# The surface there: its NORMAL, now towards the ray; how squarely it faces the sun; its colour;
# the spot on its texture, and the texels in a metre; and how well it gives back a lidar's light.
FACING, COLOR, SPOT, DENSITY, BRIGHTNESS = 14, 15, 18, 22, 23
# TOTAL sums the colours of the casts that blur it, and UNIFORMS are for its noise.
TOTAL, READING, UNIFORMS, _ROWS = 24, 27, 28, 32
# SHAPE is a row of the world's shapes, or NOTHING, or the ground, or this less a vehicle's row.
GROUND, VEHICLES = -2, -3

# The shadow map has this many levels at once, each with a square of blocks that wraps round.
SHADOW_LEVELS, SHADOW_SIDE = 8, 256


class Stage(NamedTuple):
    """All that can be seen. The crowd is the vehicles that share the air."""

    shapes: Table
    nodes: Table
    triangles: Table
    paths: Table
    layouts: Table
    short_nodes: Table  # those of the meshes again, in 32 bits
    crowd_shapes: Table
    crowd_nodes: Table
    crowd_triangles: Table
    crowd_short_nodes: Table
    looks: Table  # Without rows, nothing has holes, and nothing can be shaded.
    skins: Table
    texels: Table


class Workspace(NamedTuple):
    """Each thread has its own."""

    bundles: Table
    furthest: Table  # that a ray of each bundle may still go
    slopes: Table  # one over the bounds of each bundle's directions: in the world, and in a mesh
    pixels: Table  # of the bundle in hand, as four bytes each
    stack: Table
    shadow_tags: Table
    shadow_heights: Table


class Images(NamedTuple):
    """Each holds the pixels of one view after another, or none if it is not wanted."""

    depth: Table
    label: Table
    color: Table
    grey: Table
    intensity: Table


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Of 32 bits, with each bundle's row in one cache line. Untouched, they take no memory."""
    memory = np.zeros(math.prod(shape) + RAYS, dtype)
    return memory[-memory.ctypes.data // 4 % RAYS:][:math.prod(shape)].reshape(shape)


def new_workspace(with_shadows: bool) -> Workspace:
    blocks = SHADOW_LEVELS * SHADOW_SIDE**2 if with_shadows else 0
    return Workspace(
        aligned_zeros((BUNDLES, _ROWS, RAYS), np.float32), aligned_zeros((BUNDLES,), np.float32),
        aligned_zeros((2, 6, BUNDLES), np.float32), aligned_zeros((RAYS,), np.int32),
        np.zeros((STACK_ROWS, 1)), np.zeros(blocks, np.int32),
        aligned_zeros((blocks, RAYS), np.float32))


def scene_in(stage: Stage, is_crowd: bool) -> Scene:
    if is_crowd:
        return stage.crowd_shapes, stage.crowd_nodes, stage.crowd_triangles, stage.paths
    return stage.shapes, stage.nodes, stage.triangles, stage.paths


def look_of(stage: Stage, shapes: Table, row: int) -> Table:
    """The crowd's follow the world's."""
    is_crowd = shapes[row, OWNER] >= 0.0
    return stage.looks[int(shapes[row, NUMBER]) + (len(stage.shapes) if is_crowd else 0)]


def vectors_at(table: Table, row: int, i: Lane) -> Vector:
    return table[row, i], table[row + 1, i], table[row + 2, i]


def set_rows(table: Table, row: int, i: Lane, numbers: tuple[Any, ...]) -> None:
    for part in range(len(numbers)):
        table[row + part, i] = numbers[part]


def set_rows_where(condition: Any, table: Table, row: int, i: Lane,
                   numbers: tuple[Any, ...]) -> None:
    for part in range(len(numbers)):
        table[row + part, i] = where(condition, numbers[part], table[row + part, i])
