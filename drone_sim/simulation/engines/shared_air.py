"""The exchange of wakes between vehicles that feel each other's downwash."""

from collections.abc import Callable, Sequence

import numpy as np

from drone_sim.kernel.native import entry_point
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.models.rotor import downwash
from drone_sim.quantity import Array
from drone_sim.simulation.running.executive import Executive


class SharedAir:
    """Joins batches, which may be of different vehicles. Wakes are exchanged after every step."""

    def __init__(self) -> None:
        self._counts: dict[Executive, int] = {}  # empty while no vehicle could push another
        self._exchanges: list[tuple[Callable[[Array], None], Array]] = []
        self.has_wakes = False

    def follow(self, executives: Sequence[Executive]) -> None:
        """Take up who is in the air, and whether one has a wake and one feels wakes."""
        could_push = all(any(executive.tiles.any(name) for executive in executives)
                         for name in ('downwash_area', 'downwash_spread'))
        counts = {executive: executive.tiles.count for executive in executives if could_push}
        for executive in executives:
            tiles = executive.tiles
            was_on = bool(tiles.value('in_wakes'))
            tiles.write('in_wakes', could_push)
            if was_on != could_push:
                executive.settle()
                tiles.write('downwash_force', 0)
                tiles.write('was_changed', 1)
                executive.start()
        if counts != self._counts:
            self._counts, self.has_wakes = counts, sum(counts.values()) > 1
            self._exchanges = []
            if counts:
                self._make_table()

    def start(self, executive: Executive, chosen: Chosen) -> None:
        """Let the models take up a change to these vehicles."""
        if not self._exchanges:
            executive.start()
            return
        executive.tiles.write('was_changed', 0)
        executive.tiles.write('was_changed', 1, chosen)
        executive.start()
        self.exchange_wakes()
        executive.start()  # so that the first samples feel the wakes

    def exchange_wakes(self) -> None:
        """Give each vehicle the force of the wakes as they are now."""
        if self._exchanges:
            for exchange, rows in self._exchanges:
                exchange(rows)
            self._sum_wakes(self._table, *self._grid)
            for exchange, rows in self._exchanges:
                exchange(rows)
            for executive in self._counts:
                executive.forget_state()

    def _make_table(self) -> None:
        counts = list(self._counts.values())
        self._table = np.zeros((sum(counts), downwash.COLUMNS))
        self._grid = np.zeros(18 * sum(counts), np.int64), np.zeros(sum(counts), np.int64)
        rows = np.split(self._table, np.cumsum(counts)[:-1])
        self._exchanges = [(executive.bind(downwash.exchange, part), part)
                           for executive, part in zip(self._counts, rows, strict=True)]
        self._sum_wakes = entry_point(downwash.sum_wakes, self._table, *self._grid)
