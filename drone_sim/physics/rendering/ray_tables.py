"""The rays of a camera or a lidar, as patches of neighbours, such as 16 by 16 pixels.

A patch is made of bundles, each of which has a ray in each lane. Past an edge, rays are repeated.
"""

from typing import NamedTuple

import numpy as np

from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering.records import BUNDLES, RAYS, aligned_zeros
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.parts.optics import Optic

# patches: the way that it looks, and the share of the sweep at its middle and from end to end.
AHEAD, SHARE, SHARE_SPAN = 0, 3, 4
# bounds: the box that holds a bundle's directions, as its centre and three half edges; and how
# far the direction moves from one pixel to the next.
MIDDLE, EDGES, PITCH = 0, 3, 12

_MOST_SHARE = 1 / 32  # of a lidar's sweep in a patch, within which its motion counts as straight
_PADDING = 1e-6


class Rays(NamedTuple):
    """By patch. Where scans differ, those of one follow those of the one before."""

    patches: Table
    bounds: Table  # with a bundle in each lane
    directions: Table  # with a row for each bundle of each patch, as the next two have
    lags: Table  # from -½ to ½ of its patch's span
    pixels: Table


def bundle_count(rays: Rays) -> int:
    """In each patch."""
    return len(rays.pixels) // len(rays.patches)


def _arrangement(optic: Optic) -> tuple[Indices, Indices]:
    """The row and the column of each ray within its patch."""
    high = 4 if optic.rows > 2 else optic.rows
    if optic.kind == 'lidar' and optic.rows > 2:  # Its rows are often much further apart.
        up, around = (abs(last - first) for first, last in (optic.vertical, optic.horizontal))
        high = min((4, 2, 1), key=lambda count: count * up / optic.rows
                   + RAYS / count * around / optic.columns)
    wide = RAYS // high
    stacked = min((4, 3, 2, 1), key=lambda count: -optic.rows % (count * high) // (
        high + optic.rows // 16))
    beside = min(BUNDLES // stacked, -(-optic.columns // wide))
    if optic.is_scanning:
        beside = min(beside, max(int(_MOST_SHARE * optic.columns / wide), 1))
    down, across = divmod(np.arange(RAYS), wide)
    column, row = divmod(np.arange(stacked * beside)[:, None], stacked)
    return down + high * row, across + wide * column


def ray_tables(optic: Optic) -> tuple[Rays, Indices]:
    """Also return the pixels that have no ray."""
    down, across = _arrangement(optic)
    tops = np.arange(0, optic.rows, down.max() + 1)
    lefts = np.arange(0, optic.columns, across.max() + 1)
    columns = np.minimum(lefts[:, None, None] + across, optic.columns - 1)
    count, bundles = optic.scan_count * len(tops) * len(lefts), len(down)
    rays = Rays(np.zeros((count, SHARE_SPAN + 1)),
                aligned_zeros((count, PITCH + 1, BUNDLES), np.float32),
                aligned_zeros((count * bundles, 3, RAYS), np.float32),
                aligned_zeros((count * bundles, RAYS), np.float32),
                aligned_zeros((count * bundles, RAYS), np.int32))
    blind = []
    for strip, (scan, top) in enumerate(np.ndindex(optic.scan_count, len(tops))):
        rows = np.broadcast_to(np.minimum(tops[top] + down, optic.rows - 1), columns.shape)
        part = Rays(*(table.reshape(-1, len(lefts), len(table) // count, *table.shape[1:])[strip]
                      for table in rays))
        part.pixels[:] = rows * optic.columns + columns
        directions = _directions(optic, rows, columns + scan * optic.columns)
        is_blind = np.isnan(directions[:, :, 0])
        blind.append(part.pixels[is_blind])
        if is_blind.any():  # A neighbour's ray stands in, so that the bundle stays narrow.
            seeing = np.take_along_axis(directions, is_blind.argmin(axis=2)[..., None, None], 3)
            directions = np.where(is_blind[:, :, None], np.nan_to_num(seeing, nan=0.5), directions)
        part.directions[:] = directions
        part.patches[:, 0, AHEAD:SHARE] = directions.mean(axis=(1, 3))
        bounds = _bounds(directions.reshape(-1, 3, RAYS), optic.kind)
        part.bounds[:, 0, :PITCH, :bundles] = bounds.reshape(-1, bundles, PITCH).swapaxes(1, 2)
        if optic.kind == 'camera':
            part.bounds[:, 0, PITCH, :bundles] = _pitches(optic, rows[..., 0], columns[..., 0])
        _set_times(part, optic.shares(rows, columns + scan * optic.columns))
    return rays, np.concatenate(blind)


def _directions(optic: Optic, rows: Indices, columns: Indices) -> Array:
    """With x, y and z along the last axis but one."""
    parts = optic.directions(rows, columns)
    return np.stack([np.broadcast_to(part, rows.shape) for part in parts], axis=-2)


def _pitches(optic: Optic, rows: Indices, columns: Indices) -> Array:
    here = _directions(optic, rows, columns)
    steps = [np.linalg.norm(_directions(optic, rows + down, columns + across) - here, axis=-2)
             for down, across in ((1, 0), (0, 1))]
    return np.nan_to_num(np.maximum(*steps), nan=1 / optic.columns)


def _set_times(part: Rays, shares: Array) -> None:
    first, last = shares.min(axis=(1, 2), keepdims=True), shares.max(axis=(1, 2), keepdims=True)
    part.patches[..., SHARE:] = np.concatenate([(first + last) / 2, last - first], axis=2)
    part.lags[:] = (shares - (first + last) / 2) / np.maximum(last - first, 1e-30)


def _bounds(directions: Array, kind: str) -> Array:
    frames = np.broadcast_to(np.eye(3), (len(directions), 3, 3))
    if kind == 'lidar':
        x, y, z = directions.mean(axis=2).T
        azimuth, elevation = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
        left = np.column_stack([-np.sin(azimuth), np.cos(azimuth), 0 * z])
        ahead = np.column_stack([np.cos(elevation)[:, None] * left[:, 1::-1] * (1, -1),
                                 np.sin(elevation)])
        frames = np.stack([ahead, left, np.cross(ahead, left)], axis=1)
        directions = frames @ directions
    padding = _PADDING * abs(directions).max(axis=(1, 2), keepdims=True)
    low = directions.min(axis=2, keepdims=True) - padding
    high = directions.max(axis=2, keepdims=True) + padding
    return np.hstack([((low + high) / 2 * frames).sum(axis=1),
                      ((high - low) / 2 * frames).reshape(-1, 9)])
