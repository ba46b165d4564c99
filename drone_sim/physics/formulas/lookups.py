"""Linear interpolation in a description's lookups. They all lie in one table of two columns.

A breakpoint's row holds it and the inverse of the gap to the next. A value's row holds it and the
rise to the next one along the last argument. Both are 0 at the end, where the value is held.
"""

from collections.abc import Sequence

import numpy as np

from drone_sim.kernel.lanes import (
    Real,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    plus_product,
    table_entry,
    where,
)
from drone_sim.quantity import Array
from drone_sim.vehicle.formulas.definition import Lookup, Numbers

Span = tuple[int, int]  # of the table's rows


class LookupTable:
    """Lookups with the same breakpoints share their rows, and so the search in them."""

    def __init__(self, lookups: Sequence[Lookup]) -> None:
        self._blocks, self._length = [np.zeros((0, 2))], 0
        self.breakpoints: dict[Numbers, Span] = {}
        self.values: dict[str, Span] = {}
        for lookup in lookups:
            for points in lookup.breakpoints:
                if points not in self.breakpoints:
                    self.breakpoints[points] = self._add(points, np.append(1 / np.diff(points), 0))
            values = np.reshape(lookup.values, (-1, len(lookup.breakpoints[last_axis(lookup)])))
            self.values[lookup.name] = self._add(values, np.diff(values, append=values[:, -1:]))

    def _add(self, *columns: Numbers | Array) -> Span:
        self._blocks.append(np.column_stack([np.ravel(column) for column in columns]))
        start = self._length
        self._length += len(self._blocks[-1])
        return start, self._length

    @property
    def rows(self) -> Array:
        return np.vstack(self._blocks)


def last_axis(lookup: Lookup) -> int:
    """The argument along which its values are listed: the columns, if it has any."""
    return min(1, len(lookup.breakpoints) - 1)


@large_kernel
def _last_reached(table: Array, start: int, stop: int, x: Real) -> Real:
    index = 0.0
    for row in range(start + 1, stop):
        is_reached = x >= table[row, 0]
        if not any_lane(is_reached):
            break
        index = where(is_reached, float(row - start), index)
    return index


def find_interval(table: Array, span: Span, x: Real) -> tuple[Real, Real]:
    """The number of the last breakpoint that x has reached, and its share of the way on."""
    x = minimum(x, table[span[1] - 1, 0])
    index = _last_reached(table, span[0], span[1], x)
    beyond = maximum(x - table_entry(table, span, index, 0), 0.0)
    return index, beyond * table_entry(table, span, index, 1)


def along_row(table: Array, span: Span, row: Real, share: Real) -> Real:
    return plus_product(table_entry(table, span, row, 0), share, table_entry(table, span, row, 1))


def between(low: Real, high: Real, share: Real) -> Real:
    return plus_product(low, share, high - low)
