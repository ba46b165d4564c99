"""Reading a CSV file of values over time."""

import re
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.files.table import read_table
from drone_sim.quantity import Array

MAX_CSV_BYTES = 50_000_000
_FOR_PEOPLE = re.compile('(comment|note|remark)s?$')


def read_inputs(path: Path) -> tuple[list[str], Array, list[int]]:
    """Return the names, with time first, the rows, and each row's line."""
    table = read_table(path, MAX_CSV_BYTES)
    header = [name.lower() for name in table.names]
    names = [name for name in header if name and not _FOR_PEOPLE.match(name)]
    if len(set(names)) < len(names) or len(names) < 2 or 'time' not in names:
        raise InputError(f'{path}: line {table.header_line}: name time and at least one property, '
                         'once each, as in "time,setpoint.position.z".')
    names.sort(key=lambda name: name != 'time')
    if table.may_be_cut and max(map(header.index, names)) >= len(table.rows[-1]):
        table = table.without_cut_row()
    for column, name in enumerate(header):
        if not name and any(any(row[column:column + 1]) for row in table.rows):
            warn(f'{path}: line {table.header_line}: column {column + 1} has no name, so it is '
                 'left out; name it, or call it notes.')
            break
    rows = np.column_stack([table.numbers(header.index(name), may_be_missing=False)
                            for name in names])
    for index in np.flatnonzero(np.diff(rows[:, 0]) <= 0):
        raise InputError(f'{path}: line {table.lines[index + 1]}: time does not rise; sort the '
                         'rows, and give each time once.')
    return names, rows, table.lines
