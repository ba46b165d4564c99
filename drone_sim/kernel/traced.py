"""A tile whose fields hold symbols, on which models write down their arithmetic."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Tile
from drone_sim.kernel.layout import ROW_SHIFT, Row
from drone_sim.kernel.symbols import Symbol
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import NamedFields

EVERY_LANE = ...  # what `i` is, in `for i in lanes(tile)`


def row_of(tiles: Tiles, field: str, index: Sequence[Any]) -> Row:
    return field, tiles.place(field, *index) >> ROW_SHIFT


class TracedTile:
    """`inherit` gives the value of a row that is read before it is written.

    Code that goes through the vehicles one by one cannot be traced, and raises TypeError.
    """

    def __init__(self, tiles: Tiles, inherit: Callable[[Row], Any]) -> None:
        self.tiles, self._inherit = tiles, inherit
        self.inherited: dict[Row, Any] = {}
        self.written: dict[Row, Any] = {}
        named = {slot: name for name, slot in tiles.layout.slots.items()}
        tile: Tile = NamedFields(tiles, lambda field, index: _Field(
            self, row_of(tiles, field, index), tiles.layout.fields[field]), 1)
        tile.lanes, tile.count = [EVERY_LANE], None
        tile.row_at = lambda place: _Field(
            self, (named[place % 2**ROW_SHIFT], place >> ROW_SHIFT), 1)
        self.tile = tile

    def __getitem__(self, row: Row) -> Any:
        if row in self.written:
            return self.written[row]
        if row not in self.inherited:
            self.inherited[row] = self._inherit(row)
        return self.inherited[row]

    def __setitem__(self, row: Row, value: Any) -> None:
        self.written[row] = value

    def rows(self, field: str) -> list[Row]:
        return [(field, index) for index in range(np.prod(self.tiles.shape(field), dtype=int))]


class _Field:
    def __init__(self, traced: TracedTile, first: Row, count: int) -> None:
        self._traced = traced
        self._rows = [(first[0], first[1] + offset) for offset in range(count)]

    def __getitem__(self, lane: Any) -> Any:
        values = tuple(self._traced[row] for row in self._rows)
        if lane is not EVERY_LANE and (lane != 0 or Symbol in map(type, values)):
            raise TypeError(f'One lane of {self._rows[0][0]} is read.')
        return values if len(values) > 1 else values[0]

    def __setitem__(self, lane: Any, values: Any) -> None:
        if lane is not EVERY_LANE:
            raise TypeError(f'One lane of {self._rows[0][0]} is written.')
        for row, value in zip(self._rows, values if len(self._rows) > 1 else [values],
                              strict=True):
            self._traced[row] = value
