"""Reading a CSV file of values over time."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited
from drone_sim.quantity import Array

MAX_CSV_BYTES = 50_000_000
_HEADER_WITHIN_LINES = 50
_COMMENT = re.compile('#(?![A-Z][A-Z/0]+[!?]?$)')  # but not a spreadsheet's #N/A or #VALUE!
_FOR_PEOPLE = re.compile('(comment|note|remark)s?$')


def read_table(path: Path) -> tuple[list[str], Array, list[int]]:
    """Return the names, with time first, the rows, and each row's line."""
    text = _text(path)
    first, delimiter = _find_header(path, text)
    rows = _rows(path, text, first, delimiter)
    header = [cell.lower() for cell in next(rows)[1]]
    names = [name for name in header if name and not _FOR_PEOPLE.match(name)]
    if len(set(names)) < len(names) or len(names) < 2:
        raise InputError(f'{path}: line {first + 1}: name time and at least one property, once '
                         'each.')
    names.sort(key=lambda name: name != 'time')
    columns, lines, values = [header.index(name) for name in names], [], []
    for line, cells in rows:
        if [cell.lower() for cell in cells] == header:
            continue
        if any(cell and not name for cell, name in itertools.zip_longest(cells, header)):
            raise InputError(f'{path}: line {line}: a value has no name above it; check the '
                             'separators, and use a decimal point.')
        lines.append(line)
        values.append([_number(cells[column] if column < len(cells) else '', delimiter,
                               f'{path}: line {line}: {header[column]}') for column in columns])
    if not values:
        raise InputError(f'{path}: there are no rows under the header; add some.')
    table = np.array(values)
    for index in np.flatnonzero(np.diff(table[:, 0]) <= 0):
        raise InputError(f'{path}: line {lines[index + 1]}: time does not rise; sort the rows, '
                         'and give each time once.')
    return names, table, lines


def _text(path: Path) -> str:
    content = read_limited(path, MAX_CSV_BYTES, 'use fewer rows.')
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode('utf-16' if is_wide else 'utf-8-sig', errors='replace')


def _find_header(path: Path, text: str) -> tuple[int, str]:
    for number, line in enumerate(text[:100_000].splitlines()[:_HEADER_WITHIN_LINES]):
        for delimiter in ',;\t':
            if 'time' in (cell.strip().strip('"').lower() for cell in line.split(delimiter)) and (
                    delimiter in line):
                return number, delimiter
    raise InputError(f'{path}: no header was found; begin with a line such as '
                     '"time,setpoint.position.z".')


def _rows(path: Path, text: str, first: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter,
                        skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if reader.line_num > first and any(cells) and not _COMMENT.match(cells[0]):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f'{path}: line {reader.line_num}: {error}; check the quotes.') from None


def _number(cell: str, delimiter: str, place: str) -> float:
    try:
        # Spreadsheets separate by semicolons where the comma is the decimal mark.
        value = float((cell.replace(',', '.') if delimiter == ';' else cell).replace('−', '-'))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f'{place} is "{cell[:80]}"; give a plain number, like 1234.5.')
    return value
