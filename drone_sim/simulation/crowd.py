"""Stepping vehicles that share the air, so that they collide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Tile, run_program
from drone_sim.kernel.native import entry_point, for_kernel
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.geometry.bodies import FIRST_CORNER
from drone_sim.physics.model_set import STANDARD
from drone_sim.physics.models.contact import crowd
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.runner import count_diverged
from drone_sim.simulation.surroundings import Surroundings, allocate_workspaces, give_shape
from drone_sim.vehicle import Vehicle

_MOST_WORK = 500_000  # in vehicle-steps; the most that Ctrl-C waits for


def _run_on_leashes(tiles: Sequence[Tile], program: Any, steps: int) -> tuple[int, int, bool]:
    """Return the steps taken, how many have diverged, and whether one strains at its leash."""
    done, diverged, strains = 0, 0, False
    while done < steps and not strains:
        for number in range(len(tiles)):
            tile = tiles[number]
            run_program(tile, program)
            strains |= crowd.strains_at_leash(tile)
        done += 1
    for number in range(len(tiles)):
        diverged += count_diverged(tiles[number])
    return done, diverged, strains


@dataclass(frozen=True)
class _Part:
    """One batch."""

    executive: Executive
    run: Callable[..., tuple[int, int, bool]]
    gather: Callable[..., None]
    scatter: Callable[..., None]
    firsts: tuple[int, int, int]  # its body, its piece and its contact point, in the room


class Crowd:
    """It holds while the batches, their sizes and the world stay as they are."""

    def __init__(self, vehicles: Mapping[Executive, Vehicle], surroundings: Surroundings) -> None:
        count = sum(each.tiles.count for each in vehicles)
        # Tiles with no vehicle of their own, for the tables of all.
        layout = STANDARD.layout
        room = Tiles(layout, dict.fromkeys(layout.parts, 0), 1, next(iter(vehicles)).tiles.dt)
        allocate_workspaces(room, count)
        surroundings.set_tables(room)
        self._room, self._keys = for_kernel(room), np.zeros(count)
        self._groups, self._parts = np.zeros((count, 2), np.intp), list[_Part]()
        first, tables = 0, {name: room.tables[name] for name in ('pieces', 'corners', 'outline')}
        for executive, vehicle in vehicles.items():
            give_shape(executive.tiles, vehicle)
            executive.settle()
            executive.tiles.separate(crowd.CROWD.results)
            self._parts.append(_Part(
                executive, executive.bind(_run_on_leashes, executive.programs(True)[0], 1),
                executive.bind(crowd.gather, self._room, 0, 0, 0, self._keys),
                executive.bind(crowd.scatter, self._room, 0),
                (first, len(tables['pieces']), len(tables['outline']))))
            first, own = first + executive.tiles.count, dict(executive.tiles.tables)
            own['pieces'] = own['pieces'].copy()
            own['pieces'][:, FIRST_CORNER] += len(tables['corners'])
            tables = {name: np.vstack([table, own[name]]) for name, table in tables.items()}
        for name, table in tables.items():
            room.set_table(name, table)
        self._collide = entry_point(crowd.collide, self._room, np.zeros(1, np.intp), self._keys,
                                    self._groups)
        self._steps_per_call = max(_MOST_WORK // count, 1) if len(vehicles) == 1 else 1
        # Whether the next step looks for contact, as it must after any reset or write.
        self.must_look = True

    def advance(self, steps: int) -> int:
        diverged = 0
        for part in self._parts:
            part.executive.specialiser.count(steps)
        while steps:
            must_pause, self.must_look, diverged = self.must_look, False, 0
            if must_pause:
                self._begin_step()
            for part in self._parts:
                executive = part.executive
                executive.forget_state()
                program = executive.programs(True)[0]
                done, lost, strains = part.run(
                    program[executive.contact_line:], 1) if must_pause else (
                    part.run(program, min(steps, self._steps_per_call)))
                diverged, self.must_look = diverged + lost, self.must_look or strains
            steps -= done
        return diverged

    def _begin_step(self) -> None:
        for part in self._parts:
            executive = part.executive
            part.run(executive.programs(True)[0][:executive.contact_line], 1)
            part.gather(self._room, *part.firsts, self._keys)
        self._collide(self._room, self._keys.argsort(kind='stable'), self._keys, self._groups)
        for part in self._parts:
            part.scatter(self._room, part.firsts[0])
