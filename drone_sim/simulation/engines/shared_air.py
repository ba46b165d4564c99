"""The exchange of wakes between vehicles that feel each other's downwash."""

import functools
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from drone_sim.kernel.native import entry_point
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.models.rotor import downwash
from drone_sim.simulation.running.executive import Executive


class SharedAir:
    """Joins batches, which may be of different vehicles. Wakes are exchanged after every step."""

    def __init__(self) -> None:
        self._counts: dict[Executive, int] = {}  # empty while no vehicle could push another
        self._exchanges: list[Callable[[], None]] = []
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
            self._exchanges = _exchanges_among(counts) if counts else []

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
        for exchange in self._exchanges:
            exchange()
        for executive in self._counts:
            executive.forget_state()


def _exchanges_among(counts: Mapping[Executive, int]) -> list[Callable[[], None]]:
    """Each batch puts its wakes into a table, they are summed, and each takes the forces."""
    ends = np.cumsum(list(counts.values()))
    table = np.zeros((ends[-1], downwash.COLUMNS))
    grid = np.zeros(18 * len(table), np.int64), np.zeros(len(table), np.int64)
    exchanges = [functools.partial(executive.bind(downwash.exchange, rows), rows)
                 for executive, rows in zip(counts, np.split(table, ends[:-1]), strict=True)]
    sum_wakes = functools.partial(entry_point(downwash.sum_wakes, table, *grid), table, *grid)
    return [*exchanges, sum_wakes, *exchanges]
