"""Digital elevation models, such as GeoTIFF, through rasterio."""

import math
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, warn
from drone_sim.quantity import Array

# Each is opened as its own format only, since some of GDAL's others would reach the network.
DRIVERS = {'.tif': 'GTiff', '.tiff': 'GTiff', '.dem': 'USGSDEM', '.hgt': 'SRTMHGT',
           '.asc': 'AAIGrid', '.dt0': 'DTED', '.dt1': 'DTED', '.dt2': 'DTED'}

_MOST_ON_A_SIDE, _MOST_CELLS_IN_FILE = 1025, 20_000**2
_USUAL_NO_DATA = -9999  # as Gazebo takes it, in a file that names none
_FILLED_CELLS = 8  # how far into a hole the heights around it reach
_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3


@dataclass(frozen=True, eq=False)
class Elevations:
    heights: Array  # in m, in rows from north to south
    extent: tuple[float, float] | None  # in m, east and north, between the outermost heights


def read_elevations(path: Path) -> Elevations:
    rasterio = import_extra('rasterio', 'elevation')
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', rasterio.errors.NotGeoreferencedWarning)
            with rasterio.open(path.absolute(), driver=DRIVERS[path.suffix.lower()]) as file:
                return _elevations(path, file)
    except rasterio.errors.RasterioError:
        raise InputError(f'{path}: this elevation model cannot be read; export it again as a '
                         'GeoTIFF with one band.') from None


def _elevations(path: Path, file: Any) -> Elevations:
    if file.count != 1:
        raise InputError(f'{path}: it has {file.count} bands, and an elevation model has one; '
                         'export the heights alone.')
    if min(file.shape) < 2 or file.width * file.height > _MOST_CELLS_IN_FILE:
        raise InputError(f'{path}: it has {file.width} by {file.height} heights; give at least 2 '
                         f'by 2, and at most {_MOST_CELLS_IN_FILE:,} in all.')
    coarsening = max(1.0, max(file.shape) / _MOST_ON_A_SIDE)
    rows, columns = (max(round(side / coarsening), 2) for side in file.shape)
    if coarsening > 1:
        warn(f'{path}: its {file.width} by {file.height} heights are thinned to {columns} by '
             f'{rows}; crop it to keep the detail.')
    values = file.read(1, out_shape=(rows, columns), masked=True).astype(float).filled(np.nan)
    is_known = np.isfinite(values)
    if file.nodata is None:
        is_known &= values != _USUAL_NO_DATA
    if not is_known.any():
        raise InputError(f'{path}: every cell is marked as having no data; export it again.')
    heights = _filled(values, is_known) * file.scales[0] + file.offsets[0]
    if not (abs(heights) < 1e5).all():
        raise InputError(f'{path}: some heights are beyond 100 km; if those are holes, state '
                         "their value as the file's nodata.")
    if file.transform.is_identity:
        return Elevations(heights, None)
    if file.transform.e > 0:  # The first row is the southern one.
        heights = heights[::-1]
    east, north = _extent(file)
    return Elevations(heights, (east * (1 - 1 / columns), north * (1 - 1 / rows)))


def _filled(values: Array, is_known: Any) -> Array:
    """Small holes are closed from around them. Large ones lie at the lowest height."""
    if is_known.all():
        return values
    lowest = values[is_known].min()
    filled = import_extra('rasterio.fill', 'elevation').fillnodata(
        np.where(is_known, values, lowest), is_known, max_search_distance=_FILLED_CELLS)
    return np.where(is_known, values, filled)


def _extent(file: Any) -> tuple[float, float]:
    """In m, between its outer edges. A file without a coordinate system counts in metres."""
    across, along = file.res[0] * file.width, file.res[1] * file.height
    if not file.crs:
        return across, along
    if file.crs.is_geographic:
        latitude = math.radians((file.bounds.top + file.bounds.bottom) / 2)
        flatness = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude)**2
        radius = _EQUATOR_RADIUS_M / math.sqrt(flatness) * file.crs.units_factor[1]
        return (across * radius * math.cos(latitude),
                along * radius * (1 - _ECCENTRICITY_SQUARED) / flatness)
    metres = file.crs.units_factor[1]
    return across * metres, along * metres
