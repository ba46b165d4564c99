"""A propeller's constants, from UIUC's measurements or from APC's performance files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.files.table import read_table, read_text
from drone_sim.logs.units import UNITS
from drone_sim.quantity import Array
from drone_sim.vehicle.parts.propeller import per_rpm2
from drone_sim.vehicle.xml.curve import MAX_TABLE_ROWS

_MAX_BYTES = 5_000_000
_INCH, _MPH, _POUND = 0.0254, 0.44704, UNITS['thrust']['lbf']
_APC_BLOCK = re.compile(r'PROP RPM\s*=\s*(\d+)', re.IGNORECASE)
_APC_COLUMNS = ('v', 'j', 'thrust', 'torque')
_BIN = 0.05  # of the advance ratio


@dataclass(frozen=True, eq=False)
class PropellerFit:
    diameter: float | None
    ct: float
    cp: float
    static: Array  # the rows of rpm, ct and cp that were read
    moving: Array  # the same of J, ct and cp
    table: Array  # those, thinned and smoothed
    warnings: list[str]


def is_propeller_table(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        return False
    start = read_text(path, _MAX_BYTES, '')[:10_000].lower()
    if _APC_BLOCK.search(start):
        return True
    # A stand's table may have the coefficients too, beside the thrust.
    headers = [words for words in (set(re.findall('[a-z]+', line)) for line in start.splitlines())
               if {'ct', 'cp'} <= words]
    return bool(headers) and not headers[-1] & {'thrust', 'force', 'weight'}


def fit_propeller(paths: Sequence[Path]) -> PropellerFit:
    texts = [read_text(path, _MAX_BYTES, 'give the table of one propeller.') for path in paths]
    for path, text in zip(paths, texts, strict=True):
        if _APC_BLOCK.search(text):
            if len(paths) > 1:
                raise InputError(f"{path}: one of APC's files holds all of a propeller; give it "
                                 'alone.')
            return _from_apc(path, text)
    return _from_uiuc(paths)


def _from_uiuc(paths: Sequence[Path]) -> PropellerFit:
    """One file has CT and CP against RPM, and the others against J. Their names give the size."""
    rows = {'rpm': np.zeros((0, 3)), 'j': np.zeros((0, 3))}
    for path in paths:
        table = read_table(path, _MAX_BYTES).without_cut_row()
        # A unit may follow the name, as in "CT [-]".
        names = [re.split(r'\s*[\[(]', header.lower())[0] for header in table.names]
        first = 'j' if 'j' in names else 'rpm'
        if not {first, 'ct', 'cp'} <= {*names}:
            raise InputError(f"{path}: as one of UIUC's tables it needs the columns CT and CP, "
                             "with RPM or J; give a thrust stand's table alone.")
        rows[first] = np.vstack([rows[first], np.column_stack([
            table.numbers(names.index(name), may_be_missing=False)
            for name in (first, 'ct', 'cp')])])
    sizes = {match.groups() for path in paths
             if (match := re.search(r'_(\d+(?:\.\d+)?)x(\d+(?:\.\d+)?)_', path.name))}
    if len(sizes) > 1:
        raise InputError(f'By their names, the files are of {len(sizes)} sizes of propeller; give '
                         'those of one.')
    # Larger numbers are millimetres, or have lost their decimal point.
    diameter = next((float(size[0]) * _INCH for size in sizes if float(size[0]) < 30), None)
    static, moving, warnings = rows['rpm'], rows['j'], []
    if len(static):
        ct, cp = np.median(static[:, 1:], axis=0)
    elif len(np.unique(moving[:, 0].round(4))) > 2:
        ct, cp = np.polyfit(moving[:, 0], moving[:, 1:], 2)[2]
        warnings.append(f'The static values are extrapolated from J = {moving[:, 0].min():g}; '
                        'name the file with "static" in its name too.')
    else:
        raise InputError(f'{paths[0]}: there are fewer than three values of J; give more.')
    return _checked(paths[0], diameter, ct, cp, static, moving, warnings)


def _from_apc(path: Path, text: str) -> PropellerFit:
    rpm, speed, ratio, thrust, torque = _apc_rows(path, text).T
    is_static, is_moving = speed == 0, (speed > 1e-6) & (ratio > 1e-6)
    if not is_static.any() or not is_moving.any():
        raise InputError(f'{path}: it needs rows with V = 0, and rows with an airspeed; use the '
                         'whole of the file, as APC gives it.')
    # J = V/(n·D), and the larger values have the more digits.
    advance = 60 * _MPH * speed / rpm
    diameter = float(advance[is_moving] @ advance[is_moving] / (advance @ (ratio * is_moving)))
    rows = np.column_stack([advance / diameter,
                            thrust * _POUND / per_rpm2('ct', diameter) / rpm**2,
                            torque * _POUND * _INCH / per_rpm2('cp', diameter) / rpm**2])
    static = np.column_stack([rpm, rows[:, 1:]])[is_static]
    # The slowest blocks have few digits, and in the fastest the tips near the speed of sound.
    middle = static[len(static) // 2]
    ct, cp = np.median(static[:, 1:], axis=0)
    moving = rows[is_moving & (rpm == middle[0])] * (1, *(ct, cp) / middle[1:].clip(1e-9))
    return _checked(path, diameter, ct, cp, static, moving, [])


def _apc_rows(path: Path, text: str) -> Array:
    """Of rpm, and _APC_COLUMNS. The first thrust and torque are in pounds and inches."""
    rows, rpm, places = [], 0.0, list[int]()
    for number, line in enumerate(text.splitlines(), 1):
        words = re.split(r'[\s,;]+', line.strip(' \t,;').lower().replace('"', ''))
        if block := _APC_BLOCK.search(line):
            rpm = float(block[1])
        elif {*_APC_COLUMNS} <= {*words}:
            places, width = [words.index(name) for name in _APC_COLUMNS], len(words)
        # A block ends with rows that are cut short, or hold NaN, where APC's theory gave out.
        elif rpm and places and re.match(r'-?\d', words[0]) and len(words) > 2 and (
                'nan' not in line.lower()):
            try:
                if len(words) != width:
                    raise ValueError
                rows.append([rpm, *(float(words[place]) for place in places)])
                if not all(abs(number) < 1e6 for number in rows[-1]):
                    raise ValueError
            except ValueError:
                raise InputError(f'{path}: line {number}: it should have {width} plain numbers; '
                                 'use the file as APC gives it.') from None
    return np.reshape(rows, (-1, 5))


def _thinned(moving: Array, ct: float, cp: float) -> Array:
    """The mean of the rows in each short range of J, after the static values."""
    if not len(moving := moving[(moving[:, 0] > _BIN / 2) & (moving[:, 0] < _BIN * (
            MAX_TABLE_ROWS - 1))]):
        return moving
    bins = np.round(moving[:, 0] / _BIN)
    return np.array([(0, ct, cp),
                     *(moving[bins == index].mean(axis=0) for index in np.unique(bins))])


def _checked(
    path: Path, diameter: float | None, ct: float, cp: float, static: Array, moving: Array,
    warnings: list[str],
) -> PropellerFit:
    if not (0 < ct < 2 and 0 < cp < 2):
        raise InputError(f'{path}: it gives ct = {ct:.3g} and cp = {cp:.3g}, and no propeller has '
                         'those; check the columns.')
    table = _thinned(moving, ct, cp)
    if len(table) and table[-1, 1] > 0.25 * ct:
        warnings.append(f'The table ends at J = {table[-1, 0]:.2g} with thrust to spare, and '
                        'holds that beyond. Add the rest, or give pitch in its place.')
    return PropellerFit(diameter, ct, cp, static, moving, table, warnings)
