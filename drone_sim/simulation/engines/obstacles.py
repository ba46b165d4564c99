"""Adding and removing obstacles, for a Simulation and an Airspace alike."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from drone_sim.errors import InputError
from drone_sim.simulation.engines.engine import Engine
from drone_sim.world import make_world
from drone_sim.world.world import NO_LABEL, labelled


def add_obstacle(engine: Engine, name: str, keys: Mapping[str, Any]) -> None:
    if not isinstance(name, str) or not name:
        raise InputError(f'name is {name!r:.80}; give some text, as in add_obstacle("crate", '
                         'box=(1, 1, 1)).')
    new = list(make_world([{'name': name, **keys}]).obstacles)
    if 'label' not in keys:
        new = [replace(obstacle, label=NO_LABEL) for obstacle in new]
    added = labelled(new, engine.surroundings.obstacles)
    engine.set_surroundings(engine.surroundings.changed(
        lambda world: world.with_obstacles(added, engine.path_time)))


def remove_obstacle(engine: Engine, name: str) -> None:
    is_known = any(name in world for world in engine.surroundings.worlds)
    engine.set_surroundings(engine.surroundings.changed(
        lambda world: world if is_known and name not in world else world.without(name)))
