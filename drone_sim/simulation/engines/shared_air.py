"""The exchange of wakes between vehicles that feel each other's downwash."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from drone_sim.kernel.native import entry_point
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.models.wake import neighbours, table
from drone_sim.physics.models.wake.downwash import DOWNWASH
from drone_sim.simulation.running.executive import Executive


class SharedAir:
    """Joins batches, which may be of different vehicles. Wakes are exchanged after every step."""

    def __init__(self) -> None:
        self._counts: dict[Executive, int] = {}  # empty while no vehicle could push another
        self._exchange: _Exchange | None = None
        self.has_wakes = False

    def follow(self, executives: Sequence[Executive]) -> None:
        """Take up who is in the air, and whether one has a wake and one feels wakes."""
        def any_has(name: str) -> bool:
            return any(executive.tiles.any(name) for executive in executives)

        could_push = any_has('wake_downwash') or (any_has('downwash_area')
                                                  and any_has('downwash_spread'))
        counts = {executive: executive.tiles.count for executive in executives if could_push}
        for executive in executives:
            tiles = executive.tiles
            was_on = bool(tiles.value('in_wakes'))
            tiles.write('in_wakes', could_push)
            if was_on != could_push:
                executive.settle()
                tiles.clear(DOWNWASH.results, None)
                tiles.write('was_changed', 1)
                executive.start()
        if counts != self._counts:
            self._counts, self.has_wakes = counts, sum(counts.values()) > 1
            self._exchange = _Exchange(counts) if counts else None
        if self._exchange:
            self._exchange.take_sizes()

    def start(self, executive: Executive, chosen: Chosen) -> None:
        """Let the models take up a change to these vehicles."""
        if not self._exchange:
            executive.start()
            return
        executive.tiles.write('was_changed', 0)
        executive.tiles.write('was_changed', 1, chosen)
        executive.start()
        self._exchange.take_sizes()
        self.exchange_wakes()
        executive.start()  # so that the first samples feel the wakes

    def exchange_wakes(self) -> None:
        """Give each vehicle the wakes as they are now."""
        if self._exchange:
            self._exchange.run()
        for executive in self._counts:
            executive.forget_state()


class _Exchange:
    """Each batch puts its wakes into a table, they are summed, and each takes its sums."""

    def __init__(self, counts: Mapping[Executive, int]) -> None:
        ends = np.cumsum(list(counts.values()))
        rotors = max(executive.tiles.part_counts['rotor'] for executive in counts)
        self._table = np.zeros((ends[-1], table.FIRST_ROTOR + table.PER_ROTOR * rotors))
        parts = list(zip(counts, np.split(self._table, ends[:-1]), strict=True))
        self._give_sizes, self._give_wakes, self._take_sums = (
            [functools.partial(executive.bind(function, rows), rows) for executive, rows in parts]
            for function in (table.give_sizes, table.give_wakes, table.take_sums))
        arrays = self._table, *neighbours.workspace(len(self._table))
        self._sum_wakes = functools.partial(
            entry_point(neighbours.sum_wakes, *arrays, 1.0, 1.0, True), *arrays)
        self._cell, self._reach, self._is_new = 1.0, 0.0, True

    def take_sizes(self) -> None:
        sizes = self._table[:, table.MOVING_COLUMNS:table.PUSH]
        before = sizes.copy()
        for give in self._give_sizes:
            give()
        if not np.array_equal(sizes, before):
            self._cell = 0.5 * float(np.median(self._table[:, table.LENGTH]))
            self._reach, self._is_new = float(self._table[:, table.REACH].max()), True

    def run(self) -> None:
        for give in self._give_wakes:
            give()
        self._sum_wakes(self._cell, self._reach, self._is_new)
        self._is_new = False
        for take in self._take_sums:
            take()
