"""A copy of all that a simulation's future depends on."""

from drone_sim.errors import InputError
from drone_sim.simulation.batch import Batch
from drone_sim.vehicle.sensors import SENSORS


class Snapshot:
    """From `Simulation.snapshot`. It holds no obstacles. The same release can unpickle it."""

    def __init__(self, batch: Batch) -> None:
        self._kind, self._contents = _kind_of(batch), batch.tiles.save()
        self._steps, self._world = batch.engine.steps, batch.engine.surroundings.solid.digest

    def restore_into(self, batch: Batch) -> None:
        if self._kind != _kind_of(batch):
            raise InputError(f'The snapshot is of {self._kind}, and this simulation has '
                             f'{_kind_of(batch)}; restore it into one that was made alike.')
        batch.tiles.load(self._contents)
        batch.engine.steps = self._steps
        if self._world != (surroundings := batch.engine.surroundings).solid.digest:
            surroundings.forget_others(batch.tiles)
        batch.note_restored()


def _kind_of(batch: Batch) -> str:
    counts, air = batch.tiles.part_counts, 'shared' if batch.engine.shares_air else 'separate'
    sensors = ''.join(f', {counts[kind]} of {kind}' for kind in SENSORS if counts[kind] > 1)
    sensors += f', {counts["optic"]} cameras and lidars' * bool(counts['optic'])
    return (f'{batch.count} vehicles of {counts["rotor"]} rotors{sensors} and {counts["point"]} '
            f'contact points, a step of {batch.dt} s and {air} air')
