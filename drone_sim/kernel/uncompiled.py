"""Tiles as plain Python sees them: one vehicle at a time as floats, or all at once as arrays."""

from collections.abc import Callable
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import WIDTH, Real, Tile
from drone_sim.kernel.layout import ROW_SHIFT
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import Array


class NamedFields:
    """A tile, or one of its parts. `field(name, index)` makes each field when it is first used."""

    def __init__(self, tiles: Tiles, field: Callable[[str, tuple[int, ...]], Any], count: int,
                 part: str = '', index: tuple[int, ...] = ()) -> None:
        self._tiles, self._field, self._part, self._index = tiles, field, part, index
        self.count, self.lanes, self.dt = count, range(count), tiles.dt

    def __getattr__(self, name: str) -> Any:
        tiles, layout = self._tiles, self._tiles.layout
        value: Any
        if self._part or name in layout.fields:
            value = self._field(f'{self._part}.{name}' if self._part else name, self._index)
        elif name in layout.count_slots:
            value = tiles.part_counts[name.removesuffix('_count')]
        elif part := layout.part_named.get(name):
            value = [NamedFields(tiles, self._field, 0, part, (index,))
                     for index in range(tiles.part_counts[part])]
        else:
            value = tiles.tables[name]
        setattr(self, name, value)
        return value


class _Rows:
    """A (rows, WIDTH) field. Python's floats are several times as quick as numpy's."""

    def __init__(self, field: Array) -> None:
        self._lanes = list(field.T)

    def __getitem__(self, lane: int | tuple[int, int]) -> Any:
        if isinstance(lane, tuple):  # a row and a lane
            return self._lanes[lane[1]][lane[0]]
        return tuple(self._lanes[lane].tolist())

    def __setitem__(self, lane: int | tuple[int, int], values: Any) -> None:
        if isinstance(lane, tuple):
            self._lanes[lane[1]][lane[0]] = values
        else:
            self._lanes[lane][:] = values


class PythonTiles:
    """The tiles of a batch, for kernel code that runs without the compiler."""

    def __init__(self, tiles: Tiles) -> None:
        self._tiles, self._revision = tiles, -1
        self._made: list[Tile] = []

    def __len__(self) -> int:
        return len(self._tiles)

    def __getitem__(self, number: int) -> Tile:
        if self._revision != self._tiles.revision:
            self._revision = self._tiles.revision
            self._made = [_python_tile(self._tiles, tile) for tile in range(len(self))]
        return self._made[number]


def _python_tile(tiles: Tiles, number: int) -> Tile:
    named = {slot: name for name, slot in tiles.layout.slots.items()}

    def memory(name: str) -> Array:
        rows = tiles.memory(name)[number * tiles.is_separate(name)]
        # A model that writes a field which it has not declared would reach every vehicle.
        rows.flags.writeable = tiles.is_separate(name) or name in tiles.layout.scratch
        return rows

    def field(name: str, index: tuple[int, ...]) -> Any:
        rows = memory(name)[index]
        return rows.data if rows.ndim == 1 else _Rows(rows)

    def row_at(place: int) -> Any:
        return memory(named[place % 2**ROW_SHIFT]).reshape(-1, WIDTH)[place >> ROW_SHIFT].data

    tile: Tile = NamedFields(tiles, field, min(WIDTH, tiles.count - number * WIDTH))
    tile.row_at = row_at
    return tile


class _Everyone:
    """A field whose one lane is all the vehicles: a number if they share it, or else an array."""

    def __init__(self, tiles: Tiles, name: str, index: tuple[int, ...]) -> None:
        self._tiles, self._name, self._index = tiles, name, index
        self._is_vector = tiles.layout.fields[name] > 1

    def __getitem__(self, _: int) -> Real:
        tiles = self._tiles
        if tiles.is_separate(self._name) and tiles.count > 1:
            value = tiles.read(self._name, None, self._index).T
        else:
            value = tiles.first(self._name, self._index)
        return tuple(value) if self._is_vector else value[()]

    def __setitem__(self, _: int, value: Real) -> None:
        if self._is_vector and np.ndarray in map(type, value):
            rows, value = value, np.empty((self._tiles.count, len(value)))
            for number, row in enumerate(rows):
                value[:, number] = row
        self._tiles.write(self._name, value, None, self._index)


def as_one_tile(tiles: Tiles) -> Tile:
    """For kernel code that runs too seldom to be worth compiling. numpy does the work.

    A shared field stays so for as long as all the vehicles get the same result.
    """
    return NamedFields(tiles, lambda name, index: _Everyone(tiles, name, index), 1)
