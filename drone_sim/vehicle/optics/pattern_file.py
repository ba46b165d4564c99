"""Reading a lidar's rays from a table, such as those of Livox's simulator."""

import contextlib
import functools
import io
import math
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited
from drone_sim.files.stamps import file_stamp
from drone_sim.files.table import read_table
from drone_sim.quantity import Array, Indices, Range, frozen

MAX_PATTERN_RAYS = 2_000_000
MAX_PATTERN_BYTES = 80_000_000

_RING = Range(0, 65_535, whole=True)
_ANGLES_RAD = {'azimuth': (-math.tau, math.tau), 'elevation': (-math.pi / 2, math.pi / 2),
               'zenith': (0, math.pi)}


def read_pattern(path: Path) -> tuple[Array, Array, Indices]:
    """The azimuth, the elevation and the laser of each ray."""
    return _read_pattern(path, file_stamp(path))


@functools.lru_cache(4)
def _read_pattern(path: Path, stamp: tuple[int, ...]) -> tuple[Array, Array, Indices]:
    names, numbers = _columns(path)

    def column(*words: str) -> int | None:
        found = [index for index, name in enumerate(names)
                 if re.match(f'({"|".join(words)})(?![a-z])', name.lower())]
        if len(found) > 1:
            raise InputError(f'{path}: "{names[found[0]]}" and "{names[found[1]]}" say the same; '
                             'keep one.')
        return found[0] if found else None

    azimuth, vertical, ring = column('azimuth'), column('elevation', 'zenith'), column('ring')
    if azimuth is None or vertical is None:
        raise InputError(f'{path}: the header must name an azimuth, and an elevation or a zenith, '
                         'as in "azimuth/deg,elevation/deg".')
    azimuths = _radians(path, names[azimuth], numbers(azimuth))
    elevations = _radians(path, names[vertical], numbers(vertical))
    if names[vertical].lower().startswith('zenith'):
        elevations = math.pi / 2 - elevations
    rings = np.zeros(len(azimuths)) if ring is None else numbers(ring)
    if not _RING.holds(rings):
        raise InputError(f'{path}: every ring must be {_RING}; number the lasers from 0.')
    return frozen(azimuths), frozen(elevations), rings.astype(np.intp)


def _columns(path: Path) -> tuple[Sequence[str], Callable[[int], Array]]:
    """Their names, and a way to get the numbers in each."""
    content = read_limited(path, MAX_PATTERN_BYTES, 'use fewer rays.')
    if max(content.count(b'\n'), content.count(b'\r')) > MAX_PATTERN_RAYS + 1:
        raise InputError(f'{path}: there are more than the limit of {MAX_PATTERN_RAYS:,} rays; '
                         'use fewer.')
    # NumPy reads a plain table 30 times as fast. What it refuses is read with more care.
    header, _, body = content.partition(b'\n')
    with contextlib.suppress(ValueError):
        names = [name.strip() for name in header.decode('utf-8-sig').split(',')]
        if all(name[:1].isalpha() for name in names) and body.strip():
            rows = np.loadtxt(io.BytesIO(body), delimiter=',', comments=None, ndmin=2)
            if rows.shape[1] == len(names) and np.isfinite(rows).all():
                return names, lambda column: rows[:, column]
    table = read_table(path, MAX_PATTERN_BYTES).without_cut_row()
    return table.names, lambda column: table.numbers(column, may_be_missing=False)


def _radians(path: Path, name: str, values: Array) -> Array:
    word = next(word for word in _ANGLES_RAD if name.lower().startswith(word))
    is_degrees = bool(re.search('deg|°', name.lower()))
    angles = np.radians(values) if is_degrees else values
    low, high = _ANGLES_RAD[word]
    outside = np.flatnonzero((angles < low - 0.01) | (angles > high + 0.01))
    if len(outside):
        remedy = 'correct it' if is_degrees else f'if it is in degrees, call it "{word}/deg"'
        raise InputError(f'{path}: {name} is {values[outside[0]]:g} for ray {outside[0] + 1}, '
                         f'which is not from {math.degrees(low):g}° to {math.degrees(high):g}°; '
                         f'{remedy}.')
    return angles
