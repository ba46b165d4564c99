"""A copy of all that a simulation's future depends on."""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.simulation.batch import Batch

_REMEDY = 'restore it into one that was made alike.'


class Snapshot:
    """From `Simulation.snapshot`. The same release can unpickle it.

    It holds no obstacles, but notes which there were, and when their paths began.
    """

    def __init__(self, batch: Batch) -> None:
        engine = batch.engine
        engine.note_saved()
        self._kind, self._described = _kind_of(batch), batch.described
        self._contents, self._steps = batch.tiles.save(), engine.steps
        self._world = engine.surroundings.solid.digest
        self._beginnings = engine.surroundings.beginnings

    def restore_into(self, batch: Batch) -> None:
        """Obstacles that came or went since then do so now, as if by a call just after it."""
        self._check_fit(batch)
        engine = batch.engine
        engine.take_surroundings(engine.surroundings.begun_at(self._beginnings))
        batch.tiles.load(self._contents)
        engine.steps = self._steps
        batch.note_restored()
        if self._world != engine.surroundings.solid.digest:
            engine.meet(engine.surroundings, engine.surroundings.other_than(self._beginnings))

    def _check_fit(self, batch: Batch) -> None:
        if self._kind != _kind_of(batch):
            raise InputError(f'The snapshot is of {self._kind}, and this simulation has '
                             f'{_kind_of(batch)}; {_REMEDY}')
        own, other = batch.described, self._described
        # Another machine may round the description's estimates differently.
        if own is not other and not (own.shape == other.shape
                                     and np.allclose(own, other, 1e-9, 1e-15, equal_nan=True)):
            raise InputError('The snapshot is of a vehicle with another description than '
                             f'{batch.vehicle.source}; {_REMEDY}')


def _kind_of(batch: Batch) -> str:
    counts, air = batch.tiles.part_counts, 'shared' if batch.engine.shares_air else 'separate'
    sensors = ''.join(f', {counts[kind]} of {kind}' for kind in batch.models.sensors
                      if counts[kind] > 1)
    sensors += f', {counts["optic"]} cameras and lidars' * bool(counts['optic'])
    if batch.models.added:
        sensors += f', with {batch.models.summary},'
    return (f'{batch.count} vehicles of {counts["rotor"]} rotors{sensors} and {counts["point"]} '
            f'contact points, a step of {batch.dt} s and {air} air')
