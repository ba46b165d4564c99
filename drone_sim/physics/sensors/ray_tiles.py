"""The rays of a camera or a lidar, as tiles of their own.

A tile is a patch of neighbours, such as 16 by 16 pixels. Its parts are bundles, with a ray in each
lane.
"""

import numpy as np

from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.geometry.tables import SCENE_TABLES, STACK_ROWS
from drone_sim.quantity import Array
from drone_sim.vehicle.parts.optics import Optic

# What a ray has met is a row of the world's shapes, or the ground, or from this on a vehicle's.
GROUND, VEHICLES = -2, 2**40

_SCRATCH = {'bundle.heading': 3, 'bundle.distance': 1, 'bundle.shape': 1, 'bundle.triangle': 1,
            'reading': 1}
# bounds: the box that holds each bundle's directions, as its centre and three half edges.
# slopes: for the bundles in hand and then for their patch, one over those bounds in the world.
RAYS = Layout({'bundle.direction': 3, 'bundle.pixel': 1, **_SCRATCH}, {'bundle': 'bundles'}, {
    **SCENE_TABLES, **{f'crowd_{name}': columns for name, columns in SCENE_TABLES.items()},
    'layouts': 2, 'bounds': 12, 'stack': 1, 'slopes': 6}, _SCRATCH, ['stack', 'slopes'])

_BUNDLES, _PACK = 8, 8


def ray_tiles(optic: Optic) -> Tiles:
    """A bundle is 8 by 4 rays where there are rows enough. Past an edge, rays are repeated."""
    high = 4 if optic.rows > 2 else optic.rows
    wide, pair = WIDTH // high, min(high, 2)
    stacked = min((4, 3, 2, 1), key=lambda count: -optic.rows % (count * high) // (
        high + optic.rows // 16))
    beside = min(_BUNDLES // stacked, -(-optic.columns // wide))
    # Rays that share a vector instruction are close together too.
    (block, within), bundle = divmod(np.arange(WIDTH), _PACK), np.arange(stacked * beside)[:, None]
    down = within // (_PACK // pair) + pair * (block % (high // pair)) + high * (bundle % stacked)
    across = (within % (_PACK // pair) + _PACK // pair * (block // (high // pair))
              + wide * (bundle // stacked))
    rows = np.minimum(np.arange(0, optic.rows, high * stacked)[:, None, None, None] + down,
                      optic.rows - 1)
    columns = np.minimum(np.arange(0, optic.columns, wide * beside)[:, None, None] + across,
                         optic.columns - 1)
    shape = len(rows), len(columns), len(bundle)
    tiles = Tiles(RAYS, {'bundle': shape[2]}, shape[0] * shape[1] * WIDTH, 1.0)
    tiles.separate(['bundle.direction', 'bundle.pixel'])
    np.add(rows * optic.columns, columns, out=tiles.memory('bundle.pixel').reshape(*shape, WIDTH))
    directions = tiles.memory('bundle.direction').reshape(*shape, 3, WIDTH)
    for axis, part in enumerate(optic.directions(rows, columns)):
        directions[..., axis, :] = part
    tiles.set_table('bounds', np.concatenate([_bounds(row.reshape(-1, 3, WIDTH), optic.kind)
                                              for row in directions]))
    tiles.set_table('stack', np.zeros(STACK_ROWS))
    tiles.set_table('slopes', np.zeros((shape[2] + 1, 6)))
    return tiles


def _bounds(directions: Array, kind: str) -> Array:
    frames = np.broadcast_to(np.eye(3), (len(directions), 3, 3))
    if kind == 'lidar':
        x, y, z = directions.mean(axis=2).T
        azimuth, elevation = np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))
        left = np.column_stack([-np.sin(azimuth), np.cos(azimuth), 0 * z])
        ahead = np.column_stack([np.cos(elevation)[:, None] * left[:, 1::-1] * (1, -1),
                                 np.sin(elevation)])
        frames = np.stack([ahead, left, np.cross(ahead, left)], axis=1)
    parts = frames @ directions
    low, high = parts.min(axis=2)[..., None] - 1e-12, parts.max(axis=2)[..., None] + 1e-12
    return np.hstack([((low + high) / 2 * frames).sum(axis=1),
                      ((high - low) / 2 * frames).reshape(-1, 9)])
