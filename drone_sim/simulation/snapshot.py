"""A copy of all that a simulation's future depends on."""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.engines.surroundings import fingerprint

_REMEDY = 'restore it into one that was made alike.'


class Snapshot:
    """From `Simulation.snapshot`. The same release can unpickle it.

    It holds no obstacles, but notes which there were, and when their paths began.
    """

    def __init__(self, batch: Batch) -> None:
        engine = batch.engine
        self._kind, self._described = batch.summary, batch.described
        self._formulas = batch.vehicle.formulas.signature
        self._contents, self._steps = engine.save(batch.executive), engine.steps
        self._world = engine.surroundings.solid.digest
        self._beginnings = engine.surroundings.beginnings

    def restore_into(self, batch: Batch) -> None:
        """Obstacles that came or went since then do so now, as if by a call just after it."""
        self._check_fit(batch)
        engine = batch.engine
        engine.take_surroundings(engine.surroundings.begun_at(self._beginnings))
        batch.restore(self._contents, self._steps)
        if self._world != engine.surroundings.solid.digest:
            new = engine.surroundings.without(lambda item: fingerprint(item) in self._beginnings)
            engine.meet(engine.surroundings, new)

    def _check_fit(self, batch: Batch) -> None:
        if self._kind != batch.summary:
            raise InputError(f'The snapshot is of {self._kind}, and this simulation has '
                             f'{batch.summary}; {_REMEDY}')
        ours, other = batch.described, self._described
        # Another machine may round the description's estimates differently.
        is_alike = ours is other or (ours.shape == other.shape
                                     and np.allclose(ours, other, 1e-9, 1e-15, equal_nan=True))
        if not is_alike or self._formulas != batch.vehicle.formulas.signature:
            raise InputError('The snapshot is of a vehicle with another description than '
                             f'{batch.vehicle.source}; {_REMEDY}')
