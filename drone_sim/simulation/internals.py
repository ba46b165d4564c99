"""What the package's higher layers need of a Simulation, and its users don't."""

from collections.abc import Mapping, Sequence

import numpy as np

from drone_sim.physics.tiles import Chosen, Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.engine import Engine
from drone_sim.simulation.engines import make_engine
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.settings import write_properties
from drone_sim.simulation.simulation import Simulation
from drone_sim.vehicle.world import World


def tiles_of(simulation: Simulation) -> Tiles:
    return simulation._tiles


def executive_of(simulation: Simulation) -> Executive:
    return simulation._executive


def revision_of(simulation: Simulation) -> object:
    return simulation._revision


def world_of(simulation: Simulation) -> World | None:
    return simulation._options['world']


def is_controlled(simulation: Simulation) -> bool:
    return simulation._controlled


def divergence_of(simulation: Simulation) -> str:
    return str(simulation._divergence())


def note_changes(simulation: Simulation) -> None:
    """Say that the tiles were written directly."""
    simulation._take_up_changes()


def note_placed(simulation: Simulation, chosen: Chosen) -> None:
    """Say that the motion of these vehicles was written directly."""
    simulation._engine.note_placed(simulation._executive, chosen)
    simulation._take_up_changes()


def note_steps(simulation: Simulation, steps: int) -> None:
    """Say that the tiles were stepped directly, to this count in all."""
    simulation._steps, simulation._state = steps, None


def advance(simulation: Simulation, steps: int) -> int:
    """Step all that share its engine, and return how many have diverged. It counts no steps."""
    return simulation._engine.advance(steps)


def join(simulations: Sequence[Simulation], engine: str, world: World | None) -> None:
    """Give them one engine. Several share the air."""
    joint = make_engine(engine, [each._executive for each in simulations], len(simulations) > 1,
                        world)
    for each in simulations:
        each._engine = joint


def rest_on_bare_ground(simulation: Simulation) -> None:
    """Like `reset()`, with no regard for obstacles or for other vehicles."""
    engine, simulation._engine = simulation._engine, Engine([simulation._executive], False)
    simulation.reset()
    simulation._engine = engine


def update_some(simulation: Simulation, values: Mapping[str, Array]) -> None:
    """Like `update`, and NaN leaves a vehicle's value as it is."""
    given = {name: new for name, new in values.items() if not np.isnan(new).all()}
    simulation._executive.refresh(write_properties(simulation._tiles, given, skip_nan=True))
    simulation._take_up_changes()
