"""The array into which a batch's state is read.

It holds the positions of all the vehicles, then their velocities, and so on through the report,
and last the rotors' speeds. So each attribute of a State is one piece of memory.
"""

import functools
import itertools

import numpy as np

from drone_sim.kernel.lanes import Tile, lanes, put_rows
from drone_sim.physics.models.motion.report import REPORT_ROWS
from drone_sim.quantity import Array, Indices
from drone_sim.simulation.state import PART_STARTS, State

_REPORT_PARTS = tuple(itertools.pairwise(PART_STARTS))
_WIDEST_PACK = 8
_FEW = 32  # For up to this many vehicles, numpy gathers more quickly than it slices and copies.


def _capacity(count: int) -> int:
    """Each part has room for whole packs of lanes, but for a lone vehicle."""
    return count + -count % _WIDEST_PACK if count > 1 else 1


def read_out(tile: Tile, first: int, count: int, rotors: int, numbers: Array) -> None:
    """Put in the tile's vehicles, which are those from `first` on in a batch of `count`."""
    capacity = _capacity(count)
    if count == 1:
        for row in range(REPORT_ROWS):
            numbers[row] = tile.report[row, 0]
    else:
        for i in lanes(tile):
            for start, stop in _REPORT_PARTS:
                put_rows(numbers, start * capacity + (stop - start) * first, i,
                         tile.report[i][start:stop])
    speeds = numbers[REPORT_ROWS * capacity + rotors * first:]
    for lane in range(tile.count):
        for index in range(rotors):
            speeds[rotors * lane + index] = tile.rotors[index].rpm[lane]


class _Pieces:
    """Indexed by the first and the last column of the report, it gives a copy of those."""

    def __init__(self, numbers: Array, count: int, capacity: int) -> None:
        self._numbers, self._count, self._capacity = numbers, count, capacity

    def __getitem__(self, columns: tuple[int, int]) -> Array:
        (start, stop), capacity = columns, self._capacity
        rows = self._numbers[start * capacity:stop * capacity].reshape(capacity, stop - start)
        return rows[:self._count].copy()


class Readout:
    """For a batch of this size. The numbers that it is given must never change afterwards."""

    def __init__(self, count: int, rotors: int) -> None:
        self._count, self._capacity = count, _capacity(count)
        self.size = self._capacity * (REPORT_ROWS + rotors)
        self._columns = list(itertools.pairwise((*PART_STARTS, REPORT_ROWS + rotors)))
        self._keys = self._places(np.arange(count)) if count <= _FEW else None
        self._places_of_one = functools.cache(lambda index: self._places(np.array([index])))
        self._row_of = functools.cache(lambda index: np.hstack(self._places_of_one(index))[0])

    def state(self, numbers: Array, chosen: Indices | None = None) -> State:
        if chosen is None:
            if self._keys:
                return State(numbers, self._keys)
            return State(_Pieces(numbers, self._count, self._capacity), self._columns)
        if len(chosen) == 1:
            return State(numbers, self._places_of_one(int(chosen[0])))
        return State(numbers, self._places(chosen))

    def row(self, numbers: Array, index: int) -> list[float]:
        """One vehicle's report, and then its rotors' speeds."""
        return numbers[self._row_of(index)].tolist()

    def _places(self, chosen: Indices) -> list[Indices]:
        return [start * self._capacity + (stop - start) * chosen[:, None] + np.arange(stop - start)
                for start, stop in self._columns]
