"""What a write was given, and what it replaced, so that it can be undone."""

import functools
from collections.abc import Sequence

import numpy as np

from drone_sim.kernel.lanes import Tile, lanes, row_at
from drone_sim.kernel.layout import ROW_SHIFT
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import Array, Indices


def save_rows(tiles: Sequence[Tile], before: Sequence[Tile], places: Indices, stamps: Indices,
              serial: int) -> None:
    """`Journal.save` as kernel code."""
    for number in range(len(tiles)):
        tile, copy = tiles[number], before[number]
        for place in places:
            if stamps[place % (1 << ROW_SHIFT)] != serial:
                for i in lanes(tile):
                    row_at(copy, place)[i] = row_at(tile, place)[i]
    for place in places:
        stamps[place % (1 << ROW_SHIFT)] = serial


class Journal:
    """It holds for as long as the tiles have this many vehicles."""

    def __init__(self, tiles: Tiles) -> None:
        self.tiles, self.count = tiles, tiles.count
        self.serial = 0  # of the write in hand
        # By a field's slot, the latest write that has saved it.
        self.stamps = np.zeros(tiles.layout.size, np.intp)
        self.before = tiles.blank(tiles.count)
        self.spare = tiles.blank(1)  # for copies of one tile

    @functools.cached_property
    def given(self) -> Tiles:
        """NaN, except for what the write in hand was given."""
        return self.tiles.blank(self.count, np.nan)

    def given_memory(self, name: str) -> Array:
        """A field of `given`, in which lanes that hold no vehicle have NaN too."""
        if not self.given.is_separate(name):
            self.given.separate([name])
            self.given.memory(name).fill(np.nan)
        return self.given.memory(name)

    def save(self, name: str) -> None:
        """Keep a field as it is, unless this write has done so already."""
        if not self._has(name):
            self.before.write(name, self.tiles.read(name))
            self.stamps[self.tiles.layout.slots[name]] = self.serial

    def places_to_save(self, names: Sequence[str]) -> Indices:
        """For `save_rows`, until the tiles' revision changes."""
        self.before.separate(filter(self.tiles.is_separate, names))
        return np.array(self.tiles.places(*names), np.intp)

    def earlier(self, name: str) -> Array:
        return (self.before if self._has(name) else self.tiles).read(name)

    def undo(self) -> None:
        for name in filter(self._has, self.tiles.layout.fields):
            self.tiles.write(name, self.before.read(name))

    def _has(self, name: str) -> bool:
        return bool(self.stamps[self.tiles.layout.slots[name]] == self.serial)
