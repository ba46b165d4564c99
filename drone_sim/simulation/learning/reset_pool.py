"""A next start for every vehicle, made ready in bulk.

A reset and a change of constants cost far more for a few vehicles at a time than in bulk. Taking a
start from the pool is one copy.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import WIDTH, Tile, row_at
from drone_sim.kernel.native import for_kernel
from drone_sim.quantity import Indices
from drone_sim.simulation.simulation import Simulation
from drone_sim.simulation.writing.placement import PLACED


def _copy(target: Sequence[Tile], source: Sequence[Tile], places: Indices,
          chosen: Indices) -> None:
    for index in chosen:
        to, of, lane = target[index // WIDTH], source[index // WIDTH], index % WIDTH
        for place in places:
            row_at(to, place)[lane] = row_at(of, place)[lane]


class ResetPool:
    def __init__(self, simulation: Simulation) -> None:
        self._live = simulation
        self._spare = Simulation(simulation.vehicle, simulation.count, simulation.dt, threads=1)
        self._revision: object = None
        self._fields: set[str] = set()
        self._places = np.zeros(0, np.intp)

    @property
    def is_stale(self) -> bool:
        """Whether properties were written since the starts were prepared."""
        return self._revision is not self._live.batch.revision

    def prepare(self, properties: Mapping[str, ArrayLike], **start: Any) -> None:
        """`start` holds arguments of `reset`."""
        live, spare = self._live.batch, self._spare.batch
        if self.is_stale:
            self._spare.restore(self._live.snapshot())
            self._revision = live.revision
        reached = {*live.models.memory_fields, *PLACED, 'random_key'}
        others = {name: value for name, value in properties.items() if name != 'world.layout'}
        if 'world.layout' in properties:  # The spare has no worlds, and would refuse it.
            spare.tiles.write('world_layout', properties['world.layout'])
            reached.add('world_layout')
        reached |= spare.update(others)
        self._spare.reset(**start)
        live.executive.keep_on(live.executive.on | spare.executive.on)
        self._fields |= {name for name in reached - self._fields
                         if not live.tiles.shares_with(spare.tiles, name)}
        live.tiles.separate(self._fields)
        self._places = np.array(live.tiles.places(*sorted(self._fields)), np.intp)

    def take(self, chosen: Indices) -> None:
        self._copy_starts(self._places, np.ascontiguousarray(chosen, np.intp))
        self._live.batch.settle(chosen, were_moved=True)

    @functools.cached_property
    def _copy_starts(self) -> Callable[[Indices, Indices], None]:
        spare, indices = for_kernel(self._spare.batch.tiles), np.zeros(0, np.intp)
        return functools.partial(self._live.batch.executive.bind(_copy, spare, indices, indices),
                                 spare)

    def __getstate__(self) -> dict[str, object]:
        """A copy binds its own memory."""
        return {name: value for name, value in vars(self).items() if name != '_copy_starts'}
