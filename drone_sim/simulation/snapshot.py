"""A copy of all that a simulation's future depends on."""

from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.order import FIELDS


@dataclass(frozen=True, eq=False, repr=False)
class Snapshot:
    """From `Simulation.snapshot`. It can be pickled, for the same release to restore."""

    _kind: str
    _steps: int
    _fields: dict[str, Array]


def _kind_of(tiles: Tiles) -> str:
    air = 'shared' if tiles.view('shares_air').any() else 'separate'
    return (f'{tiles.count} vehicles of {tiles.part_counts["rotor"]} rotors and '
            f'{tiles.part_counts["point"]} contact points, a step of {tiles.dt} s and {air} air')


def take(tiles: Tiles, steps: int) -> Snapshot:
    fields = {name: tiles.read(name) for name in FIELDS if tiles.view(name).any()}
    return Snapshot(_kind_of(tiles), steps, fields)


def restore(tiles: Tiles, snapshot: Snapshot) -> int:
    """Return the snapshot's count of steps."""
    if not isinstance(snapshot, Snapshot):
        raise InputError(f'snapshot is {snapshot!r:.80}; pass the result of snapshot().')
    if snapshot._kind != _kind_of(tiles):
        raise InputError(f'The snapshot is of {snapshot._kind}, and this simulation has '
                         f'{_kind_of(tiles)}; restore it into one that was made alike.')
    for name in FIELDS:
        if name in snapshot._fields or np.any(tiles.view(name)):
            tiles.write(name, snapshot._fields.get(name, 0))
    return snapshot._steps
