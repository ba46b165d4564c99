"""Stepping vehicles that share the air, so that they collide."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.kernel.lanes import Tile, run_program
from drone_sim.kernel.native import entry_point, for_kernel
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.geometry.bodies import FIRST_CORNER
from drone_sim.physics.model_set import STANDARD
from drone_sim.physics.models.contact import crowd
from drone_sim.quantity import Indices
from drone_sim.simulation.engines.surroundings import Surroundings, allocate_workspaces, give_shape
from drone_sim.simulation.running.executive import Executive
from drone_sim.simulation.running.runner import count_diverged
from drone_sim.vehicle import Vehicle

_MOST_WORK = 500_000  # in vehicle-steps; the most that Ctrl-C waits for


def _run_within_margins(tiles: Sequence[Tile], program: Indices,
                        steps: int) -> tuple[int, int, bool]:
    """Return the steps taken, how many have diverged, and whether one is near its margin."""
    done, diverged, is_near = 0, 0, False
    while done < steps and not is_near:
        for number in range(len(tiles)):
            tile = tiles[number]
            run_program(tile, program)
            is_near |= crowd.is_near_margin(tile)
        done += 1
    for number in range(len(tiles)):
        diverged += count_diverged(tiles[number])
    return done, diverged, is_near


@dataclass(frozen=True)
class _Part:
    """One batch."""

    executive: Executive
    run: Callable[..., tuple[int, int, bool]]
    gather: Callable[..., None]
    scatter: Callable[..., None]
    firsts: tuple[int, int, int]  # its body, its piece and its contact point, in the common tables


class Crowd:
    """It holds while the batches, their sizes and the world stay as they are."""

    def __init__(self, vehicles: Mapping[Executive, Vehicle], surroundings: Surroundings) -> None:
        count = sum(executive.tiles.count for executive in vehicles)
        # Tiles with no vehicle of their own, for the tables of all.
        layout = STANDARD.layout
        common = Tiles(layout, dict.fromkeys(layout.parts, 0), 1, next(iter(vehicles)).tiles.dt)
        allocate_workspaces(common, count)
        surroundings.set_tables(common)
        self._common, self._keys = for_kernel(common), np.zeros(count)
        self._groups, self._parts = np.zeros((count, 2), np.intp), list[_Part]()
        first, tables = 0, {name: common.tables[name] for name in ('pieces', 'corners', 'outline')}
        for executive, vehicle in vehicles.items():
            give_shape(executive.tiles, vehicle)
            executive.settle()
            executive.tiles.separate(crowd.CROWD.results)
            self._parts.append(_Part(
                executive, executive.bind(_run_within_margins, executive.programs(True)[0], 1),
                executive.bind(crowd.gather, self._common, 0, 0, 0, self._keys),
                executive.bind(crowd.scatter, self._common, 0),
                (first, len(tables['pieces']), len(tables['outline']))))
            first += executive.tiles.count
            added = {name: executive.tiles.tables[name].copy() for name in tables}
            added['pieces'][:, FIRST_CORNER] += len(tables['corners'])
            tables = {name: np.vstack([table, added[name]]) for name, table in tables.items()}
        for name, table in tables.items():
            common.set_table(name, table)
        self._collide = entry_point(crowd.collide, self._common, np.zeros(1, np.intp), self._keys,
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
                if must_pause:
                    done, lost, is_near = part.run(program[executive.contact_line:], 1)
                else:
                    done, lost, is_near = part.run(program, min(steps, self._steps_per_call))
                diverged += lost
                self.must_look |= is_near
            steps -= done
        return diverged

    def _begin_step(self) -> None:
        for part in self._parts:
            executive = part.executive
            part.run(executive.programs(True)[0][:executive.contact_line], 1)
            part.gather(self._common, *part.firsts, self._keys)
        self._collide(self._common, self._keys.argsort(kind='stable'), self._keys, self._groups)
        for part in self._parts:
            part.scatter(self._common, part.firsts[0])
