"""Tables of two columns, as an attribute gives them."""

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.xml.element import Element

MAX_TABLE_ROWS = 200


def read_curve(element: Element, name: str, symbol: str, columns: str) -> Array:
    """(rows, 2), sorted by the first column, which messages call `symbol`."""
    count = len(element.text(name).split(maxsplit=2 * MAX_TABLE_ROWS))
    if count > 2 * MAX_TABLE_ROWS:
        raise element.error(f'{name} is past the limit of {MAX_TABLE_ROWS} rows; leave some out.')
    table = element.numbers(name, [count])
    if count < 4 or count % 2:
        raise element.error(f'{name} has {count} numbers; give two rows or more, each of '
                            f'{columns}.')
    table = table.reshape(-1, 2)
    if len(unsorted := np.flatnonzero(np.diff(table[:, 0]) < 1e-9)):
        raise element.error(f'in {name}, row {unsorted[0] + 2} has {symbol} = '
                            f'{table[unsorted[0] + 1, 0]:g}, after {table[unsorted[0], 0]:g}; '
                            f'sort the rows by {symbol}, and give each {symbol} once.')
    return table


def corners_of(table: Array) -> Array:
    """For each row: its first column, and how much the slope of each other one changes there."""
    rises = np.diff(table, axis=0)
    return np.column_stack([table[:, 0], np.diff(rises[:, 1:] / rises[:, :1], axis=0, prepend=0,
                                                 append=0)])
