"""A next start for every vehicle, made ready in bulk.

A reset and a change of constants cost milliseconds, however few vehicles they concern. Taking a
start from the reserve costs microseconds.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.physics.kernel.lanes import WIDTH
from drone_sim.quantity import Indices
from drone_sim.simulation.internals import executive_of, note_placed, revision_of, tiles_of
from drone_sim.simulation.simulation import Simulation


class Reserve:
    def __init__(self, simulation: Simulation) -> None:
        self._live = simulation
        self._spare = Simulation(simulation.vehicle, simulation.count, simulation.dt, threads=1)
        self._revision: object = None
        self._fields: set[str] = set()
        self._offsets = np.zeros(0, np.intp)

    @property
    def is_stale(self) -> bool:
        """Whether properties were written since the starts were prepared."""
        return self._revision is not revision_of(self._live)

    def prepare(self, properties: Mapping[str, ArrayLike], **start: Any) -> None:
        """`start` holds arguments of `reset`."""
        if self.is_stale:
            self._spare.restore(self._live.snapshot())
            self._revision = revision_of(self._live)
            tiles_of(self._spare).written.clear()
        if properties:
            self._spare.update(properties)
        self._spare.reset(**start)
        tiles, live = tiles_of(self._spare), executive_of(self._live)
        live.keep_models_on(live.on | executive_of(self._spare).on)
        fields = self._fields | tiles.written | {name for model in live.on for name in model.state}
        if fields != self._fields:
            self._fields = fields
            self._offsets = np.sort([tiles.offset(name, *row) for name in fields
                                     for row in np.ndindex(tiles.view(name).shape[2:])])
        # By vehicle, so that taking one reads few cache lines.
        self._values = np.take(tiles.memory, np.arange(WIDTH)[:, None] + self._offsets,
                               axis=1).reshape(-1, len(self._offsets))

    def take(self, chosen: Indices) -> None:
        live = tiles_of(self._live).memory
        tile, lane = np.divmod(chosen, WIDTH)
        live.ravel()[(tile * live.shape[1] + lane)[:, None] + self._offsets] = self._values[chosen]
        note_placed(self._live, chosen)
