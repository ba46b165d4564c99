"""Digital elevation models, such as GeoTIFF, through rasterio."""

import math
import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, warn
from drone_sim.quantity import Array, Mask

# Each is opened as its own format only, since some of GDAL's others would reach the network.
DRIVERS = {'.tif': 'GTiff', '.tiff': 'GTiff', '.dem': 'USGSDEM', '.hgt': 'SRTMHGT',
           '.asc': 'AAIGrid', '.dt0': 'DTED', '.dt1': 'DTED', '.dt2': 'DTED'}

_MOST_ON_A_SIDE, _MOST_CELLS_IN_FILE = 1025, 20_000**2
# In a file that names no value for its holes, they are -9999, or deeper than any sea.
_USUAL_NO_DATA, _DEEPEST_M = -9999, -12_000
_FOOT_M = 0.3048
_FILLED_CELLS = 8  # how far into a hole the heights around it reach
_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3

# The heights in m, in rows from north to south; and the m east and north between the outermost.
Elevations = tuple[Array, tuple[float, float] | None]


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
        is_known &= (values != _USUAL_NO_DATA) & (values > _DEEPEST_M)
    if not is_known.any():
        raise InputError(f'{path}: every cell is marked as having no data; export it again.')
    heights = _filled(values, is_known) * file.scales[0] + file.offsets[0]
    if re.search('foot|feet|ft', file.units[0] or '', re.IGNORECASE):
        heights *= _FOOT_M
    if not (abs(heights) < 1e5).all():
        raise InputError(f'{path}: some heights are beyond 100 km; if those are holes, state '
                         "their value as the file's nodata.")
    if file.transform.is_identity:
        return heights, None
    if file.transform.e > 0:  # The first row is the southern one.
        heights = heights[::-1]
    east, north = _extent(file)
    return heights, (east * (1 - 1 / columns), north * (1 - 1 / rows))


def _filled(values: Array, is_known: Mask) -> Array:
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
    unit = file.crs.units_factor[1]  # in m, or in rad
    if file.crs.is_geographic:
        latitude = math.radians((file.bounds.top + file.bounds.bottom) / 2)
        return _on_earth(across * unit, along * unit, latitude)
    if file.crs.to_dict().get('proj') == 'merc':  # A web map's metre is one only at the equator.
        west, south, east, north = np.radians(import_extra(
            'rasterio.warp', 'elevation').transform_bounds(file.crs, 'EPSG:4326', *file.bounds))
        return _on_earth(abs(east - west), abs(north - south), (south + north) / 2)
    return across * unit, along * unit


def _on_earth(east_rad: float, north_rad: float, latitude: float) -> tuple[float, float]:
    """The lengths of these angles in m, on the WGS 84 ellipsoid."""
    flatness = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude)**2
    radius = _EQUATOR_RADIUS_M / math.sqrt(flatness)
    return (east_rad * radius * math.cos(latitude),
            north_rad * radius * (1 - _ECCENTRICITY_SQUARED) / flatness)
