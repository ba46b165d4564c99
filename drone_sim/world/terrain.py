"""Terrain: heights on a grid, from numbers or from an image."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.mesh_file import check_triangles
from drone_sim.vehicle.shapes import Shape

_GRASS = (0.45, 0.58, 0.36, 1.0)


def terrain(heights: Array, size: Sequence[float]) -> Shape:
    return Shape('terrain', (size[0], size[1], 1.0), color=_GRASS, heights=frozen(heights))


def check_grid(place: str, rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise InputError(f'{place}: terrain needs at least 2 by 2 heights; add some.')
    check_triangles(f'{place}, of {columns} by {rows} heights', 2 * (rows - 1) * (columns - 1))


def read_height_map(path: Path, size: Sequence[float]) -> Shape:
    """As in Gazebo, black is at 0, and the brightest pixel at the size's z."""
    images = import_extra('PIL.Image', 'mesh')
    if not os.path.isfile(path):
        raise InputError(f'{path}: there is no such height map; check the path.')
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', images.DecompressionBombWarning)  # Ours is lower.
            image = images.open(path)
        with image:
            check_grid(str(path), image.height, image.width)
            heights = np.asarray(image.convert('F'), float)
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, images.DecompressionBombError) as error:
        raise InputError(f'{path}: this height map cannot be read: {error}. Give a grey PNG of up '
                         'to 1025 by 1025 pixels.') from None
    if not np.isfinite(heights).all():
        raise InputError(f'{path}: some heights are not finite; fill its holes.')
    return terrain(heights * (size[2] / (abs(heights).max() or 1)), size)
