"""Reading a CSV file of values over time."""

import re
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array
from drone_sim.table import read_table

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
    rows = np.column_stack([table.numbers(header.index(name), may_be_missing=False)
                            for name in names])
    for index in np.flatnonzero(np.diff(rows[:, 0]) <= 0):
        raise InputError(f'{path}: line {table.lines[index + 1]}: time does not rise; sort the '
                         'rows, and give each time once.')
    return names, rows, table.lines
