"""What the package's higher layers need of a Simulation, and its users don't."""

from collections.abc import Mapping

import numpy as np

from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.settings import write_properties
from drone_sim.simulation.simulation import Simulation


def tiles_of(simulation: Simulation) -> Tiles:
    return simulation._tiles


def executive_of(simulation: Simulation) -> Executive:
    return simulation._executive


def note_steps(simulation: Simulation, steps: int) -> None:
    """Say that the tiles were stepped directly, to this count in all."""
    simulation._steps, simulation._state = steps, None


def step_in_shared_air(simulation: Simulation) -> None:
    """One step, with no report of divergence."""
    simulation._advance(1)


def update_some(simulation: Simulation, values: Mapping[str, Array]) -> None:
    """Like `update`, and NaN leaves a vehicle's value as it is."""
    given = {name: new for name, new in values.items() if not np.isnan(new).all()}
    simulation._executive.refresh(write_properties(simulation._tiles, given, skip_nan=True))
    simulation._take_up_changes()
