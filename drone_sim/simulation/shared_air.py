"""The exchange of wakes between vehicles that feel each other's downwash."""

from collections.abc import Sequence

import numpy as np

from drone_sim.physics.models import downwash
from drone_sim.simulation.executive import Executive


class SharedAir:
    """Joins batches, which may be of different vehicles. Wakes are exchanged after every step."""

    def __init__(self, executives: Sequence[Executive]) -> None:
        counts = [executive.count for executive in executives]
        self._table = np.zeros((sum(counts), downwash.COLUMNS))
        self._grid = np.zeros(18 * len(self._table), np.int64), np.zeros(sum(counts), np.int64)
        rows = np.split(self._table, np.cumsum(counts)[:-1])
        self._exchanges = [(executive.bind(downwash.exchange, own), own)
                           for executive, own in zip(executives, rows, strict=True)]
        self._sum_wakes = executives[0].compile(downwash.sum_wakes, self._table, *self._grid)

    def blow(self) -> None:
        """Give each vehicle the force of the wakes as they are now."""
        for exchange, rows in self._exchanges:
            exchange(rows)
        self._sum_wakes(self._table, *self._grid)
        for exchange, rows in self._exchanges:
            exchange(rows)
