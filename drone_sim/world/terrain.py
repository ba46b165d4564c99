"""Terrain: heights on a grid, from numbers, an image or an elevation model."""

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, import_extra, start_of
from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.appearance.patterns import pattern_material
from drone_sim.vehicle.geometry.mesh_file import check_triangles
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.world.elevation import DRIVERS, read_elevations

_GRASS = (0.45, 0.58, 0.36, 1.0)
_GEOTIFF_TAGS = {33550, 34264, 42113}  # the cells' size, their transformation, and nodata


def terrain(heights: Array, size: Sequence[float]) -> Shape:
    return Shape('terrain', (size[0], size[1], 1.0), color=_GRASS, heights=frozen(heights),
                 material=pattern_material('grass'))


def check_grid(place: str, rows: int, columns: int) -> None:
    if min(rows, columns) < 2:
        raise InputError(f'{place}: terrain needs at least 2 by 2 heights; add some.')
    check_triangles(f'{place}, of {columns} by {rows} heights', 2 * (rows - 1) * (columns - 1))


def read_height_map(path: Path, size: Sequence[float] | None) -> Shape:
    """As Gazebo does. Without a size, an elevation model keeps its own."""
    if is_elevation_model(path):
        return _scaled_elevations(path, size) if size else read_elevation_model(path, None)
    return read_image(path, size or (1.0, 1.0, 1.0))


def is_elevation_model(path: Path) -> bool:
    return path.suffix.lower() in DRIVERS


def read_elevation_model(path: Path, size: Sequence[float] | None) -> Shape:
    """With its true heights. `size` is along x and y."""
    _check_file(path)
    heights, extent = read_elevations(path)
    size = size or extent
    if size is None:
        raise InputError(f'{path}: the file does not say how much ground it covers; give a size.')
    return terrain(heights, size)


def _scaled_elevations(path: Path, size: Sequence[float]) -> Shape:
    """The size's z is the relief, above the lowest elevation.

    Gazebo pads the heights to a square on the east or south, and the size is that of the square.
    """
    _check_file(path)
    heights = read_elevations(path)[0]
    lowest, side = heights.min(), max(heights.shape)
    relief = np.pad(heights - lowest, [(0, side - count) for count in heights.shape])
    return terrain(lowest + relief * (size[2] / (relief.max() or 1)), size)


def read_image(path: Path, size: Sequence[float]) -> Shape:
    """As in Gazebo, the first channel counts. Black is at 0, and its highest value at size z."""
    images = import_extra('PIL.Image', 'mesh')
    _check_file(path)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', images.DecompressionBombWarning)  # Ours is lower.
            image = images.open(path)
        with image:
            if not _GEOTIFF_TAGS.isdisjoint(getattr(image, 'tag_v2', ())):
                return _scaled_elevations(path, size)
            check_grid(str(path), image.height, image.width)
            is_grey = len(image.getbands()) == 1 and image.mode != 'P'
            channel = image if is_grey else image.convert('RGBA').getchannel(0)
            heights = np.asarray(channel.convert('F'), float)
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, images.DecompressionBombError):
        raise InputError(f'{path}: this height map cannot be read; give a grey PNG of up to 1025 '
                         'by 1025 pixels.') from None
    if not np.isfinite(heights).all():
        raise InputError(f'{path}: some heights are not finite; fill its holes.')
    return terrain(heights * (size[2] / (abs(heights).max() or 1)), size)


def _check_file(path: Path) -> None:
    if not os.path.isfile(path):
        raise InputError(f'{path}: there is no such height map; check the path.')
    start_of(path)
