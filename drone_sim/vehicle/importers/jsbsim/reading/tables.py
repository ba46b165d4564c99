"""Reading the numbers of a <table>."""

from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.formulas.lookup import MAX_BREAKPOINTS, MAX_VALUES
from drone_sim.vehicle.importers.jsbsim.reading.part import Part

_LARGEST = 1e30


@dataclass(frozen=True)
class Table:
    breakpoints: tuple[Array, ...]  # of the rows, the columns and the pages
    values: Array  # (rows,), (rows, columns) or (pages, rows, columns)


def count_inputs(table: Part) -> int:
    """Each level at which there are several <tableData> adds one."""
    count, data = 0, table.required('tableData')
    while len(table.xml.findall('tableData')) > 1:
        count, table = count + 1, table.required('tableData')
    return count + 1 + _has_columns((table if count else data).lines)


def read_breakpoints(table: Part) -> Array:
    """Those of its last input, from three inputs on."""
    pages = table.all('tableData') or [table.required('tableData')]
    _check_size(table, len(pages))
    return _rising(table, np.array([page.number('breakPoint') for page in pages]), 'breakPoint')


def read_table(table: Part) -> Table:
    """One of up to three inputs."""
    pages = table.all('tableData') or [table.required('tableData')]
    if len(pages) == 1:
        return _read_page(pages[0])
    points = read_breakpoints(table)
    tables = [_read_page(page) for page in pages]
    for page, read in zip(pages, tables, strict=True):
        if len(read.breakpoints) != 2:
            raise page.error('it has no columns; begin it with a line of their breakpoints.')
    # Each page is linear between its own breakpoints, so it loses nothing by having the others'.
    rows, columns = (np.unique(np.concatenate([read.breakpoints[axis] for read in tables]))
                     for axis in (0, 1))
    _check_size(table, len(rows), len(columns), len(pages))
    return Table((rows, columns, points),
                 np.array([_resampled(read, rows, columns) for read in tables]))


def _read_page(data: Part) -> Table:
    if data.one('tableData'):
        raise data.error('it holds more <tableData> than the table has inputs for; remove them.')
    if not (lines := data.lines):
        raise data.error('it is empty; give it a line for each row.')
    has_columns = _has_columns(lines)
    width = len(lines[1].split()) if has_columns else 2
    _check_size(data, len(lines) - has_columns, width - 1)
    columns = _numbers(data, lines.pop(0), width - 1) if has_columns else None
    grid = np.array([_numbers(data, line, width) for line in lines])
    rows = _rising(data, grid[:, 0], 'row')
    if columns is None:
        return Table((rows,), grid[:, 1])
    return Table((rows, _rising(data, np.array(columns), 'column')), grid[:, 1:])


def _has_columns(lines: list[str]) -> bool:
    """The line of their breakpoints has one number less than those below it."""
    return len(lines) > 1 and len(lines[0].split()) + 1 == len(lines[1].split())


def _numbers(data: Part, line: str, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in line.split(maxsplit=count)]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(abs(number) <= _LARGEST for number in numbers):
        raise data.error(f'it has the line "{" ".join(line[:80].split())}"; give {count} finite '
                         'numbers there, separated by spaces.')
    return numbers


def _rising(table: Part, points: Array, kind: str) -> Array:
    for index in np.flatnonzero(np.diff(points) <= 0):
        raise table.error(f'it has the {kind} {points[index + 1]:g} after {points[index]:g}; make '
                          'each higher than the one before.')
    return points


def _check_size(table: Part, *sizes: int) -> None:
    if max(sizes) > MAX_BREAKPOINTS or np.prod(sizes) > MAX_VALUES:
        raise table.error(f'it is past the limit of {MAX_BREAKPOINTS} entries along an input, or '
                          f'{MAX_VALUES} in all; leave some out.')


def _resampled(page: Table, rows: Array, columns: Array) -> Array:
    wide = np.array([np.interp(columns, page.breakpoints[1], row) for row in page.values])
    return np.array([np.interp(rows, page.breakpoints[0], column) for column in wide.T]).T
