"""Runs the models that are on, in order, over the tiles."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np

from drone_sim.physics.kernel import compiler
from drone_sim.physics.kernel.lanes import WIDTH, Tile, lanes, run_program, where
from drone_sim.physics.kernel.uncompiled import python_tile
from drone_sim.physics.model import STEP, Model, Phase
from drone_sim.physics.models.propagate import get_motion, is_bounded
from drone_sim.physics.models.report import REPORT, REPORT_ROWS
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.order import LAYOUT, MODELS

# In vehicle-steps: the least that repays starting a thread, and the most that Ctrl-C waits for.
_WORK_PER_THREAD = 15_000
_WORK_PER_CALL = 500_000
_LEAST_STEPS_PER_CALL = 100  # With fewer, a large batch would wait for memory.

_Result = TypeVar('_Result')
Line = tuple[Model, Phase]


def lines_of(models: Sequence[Model], phases: Sequence[Phase]) -> list[Line]:
    return [(model, phase) for phase in phases for model in models if phase in model.phases]


def _run(tiles: Sequence[Tile], program: Any, steps: int) -> int:
    """Take each tile through all the steps while it is in the cache. Count diverged vehicles."""
    diverged = 0
    for tile in tiles:
        for _ in range(steps):
            run_program(tile, program)
        for i in lanes(tile):
            tile.diverged[i] = where(is_bounded(get_motion(tile, i)), 0.0, 1.0)
        for lane in range(tile.count):
            diverged += tile.diverged[lane] > 0
    return diverged


def _read_state(tiles: Sequence[Tile], program: Any, rows: Array) -> None:
    """Observe, and fill a row per vehicle with the report and the rotors' speeds."""
    for number in range(len(tiles)):
        tile = tiles[number]
        run_program(tile, program)
        for lane in range(tile.count):
            row = rows[number * WIDTH + lane]
            for column in range(REPORT_ROWS):
                row[column] = tile.report[column, lane]
            for index in range(tile.rotor_count):
                row[REPORT_ROWS + index] = tile.rotors[index].rpm[lane]


def _load_commands(tiles: Sequence[Tile], rpm: Array) -> bool:
    """Copy one row for all vehicles, or a row for each, unless a value isn't finite."""
    for row in range(len(rpm)):
        for index in range(rpm.shape[1]):
            if not abs(rpm[row, index]) < np.inf:
                return False
    stride = 1 if len(rpm) > 1 else 0
    for number in range(len(tiles)):
        tile = tiles[number]
        for index in range(tile.rotor_count):
            for lane in range(tile.count):
                tile.rotors[index].command_rpm[lane] = rpm[stride * (number * WIDTH + lane), index]
    return True


class Executive:
    """Owns the lists of (model, phase) that a step, a start and an observation run."""

    def __init__(self, tiles: Tiles, threads: int, models: Sequence[Model] = MODELS) -> None:
        self.tiles, self._threads, self.count = tiles, threads, tiles.count
        self._models = models
        self.on: frozenset[Model] = frozenset()
        self._schedules: list[tuple[Sequence[Line], Any]] = []
        self._switched: set[Model] = set()
        self._kept_on: set[Model] = set()
        self.compiled = compiler.find_numba() is not None
        self._records = self.as_tiles(tiles.records)
        self._run = self.compile(_run, self._records, np.zeros((1, 2), np.int64), 1)
        # Takes a C-ordered float64 array of (1, rotors) or (count, rotors), and nothing else.
        self.load_commands = self.bind(_load_commands, np.zeros((1, 1)))
        self._read_state = self.bind(_read_state, np.zeros((1, 2), np.int64), np.zeros((1, 1)))
        self._state_shape = tiles.count, REPORT_ROWS + tiles.part_counts['rotor']
        # Counting at least a tile, since a lone vehicle costs about as much.
        self._steps_per_call = max(_WORK_PER_CALL * threads // max(tiles.count, WIDTH),
                                   _LEAST_STEPS_PER_CALL)
        self._steps_alone = min(self._steps_per_call, 2 * _WORK_PER_THREAD // tiles.count)

    def as_tiles(self, records: Any) -> Any:
        return records if self.compiled else [python_tile(record) for record in records]

    def compile(self, function: Callable[..., _Result], *examples: Any) -> Callable[..., _Result]:
        return compiler.entry_point(function, *examples) if self.compiled else function

    def bind(self, function: Callable[..., _Result], *examples: Any) -> Callable[..., _Result]:
        """Compile a function whose first argument is these tiles, and supply that argument."""
        return functools.partial(self.compile(function, self._records, *examples), self._records)

    def refresh(self, changed: set[str] | None = None) -> None:
        """Bring derived fields and the choice of models up to date with these fields, or all."""
        for model in self._models:
            if model.derive and (changed is None or not changed.isdisjoint(model.derived_from)):
                model.derive(self.tiles)
        self.choose_models(changed)

    def choose_models(self, changed: set[str] | None = None) -> None:
        for model in self._models:
            if changed is None or not changed.isdisjoint(model.switches):
                self._switched.discard(model)
                if not model.switches or any(self.tiles.view(name).any()
                                             for name in model.switches):
                    self._switched.add(model)
        if (on := frozenset(self._switched | self._kept_on)) != self.on:
            self.on = on
            self._step, self._observe, self._start = (
                self.program(lines_of(self._models, phases))
                for phases in (STEP, [Phase.OBSERVE], [Phase.START]))
            # The others work all out anew on each step or observation.
            if not any({Phase.AFTER, Phase.START} <= {*model.phases} for model in on):
                self._start = self._start[:0]
            self._report = self.program(lines_of([REPORT], [Phase.OBSERVE]))
            for lines, arguments in self._schedules:
                arguments[1] = self.program(lines)

    def schedule(self, lines: Sequence[Line]) -> Callable[[], int]:
        """Return a function that runs those of the lines whose models are on at the time."""
        run, arguments = self._run, [self._records, self.program(lines), 1]
        self._schedules.append((lines, arguments))
        return lambda: run(*arguments)

    def keep_on(self, fields: set[str]) -> None:
        """Run the models that these fields could switch on, so they can be written at any time."""
        self.keep_models_on(model for model in self._models
                            if not fields.isdisjoint((*model.switches, *model.derived_from)))

    def keep_models_on(self, models: Iterable[Model]) -> None:
        self._kept_on = set(models)
        self.choose_models(set())

    def programs(self, with_forces: bool) -> tuple[Any, Any]:
        """That of a step, and that of an observation, which without forces only has the motion."""
        return self._step, self._observe if with_forces else self._report

    def program(self, wanted: Sequence[Line]) -> Any:
        lines = [(compiler.model_address(model.run, LAYOUT) if self.compiled else model.run,
                  int(phase)) for model, phase in wanted if model in self.on]
        return np.array(lines, dtype=np.int64 if self.compiled else object).reshape(-1, 2)

    def start(self) -> None:
        """Let the models take up a reset or a changed property."""
        if len(self._start):
            self._run(self._records, self._start, 1)

    def observe(self) -> None:
        self._run(self._records, self._observe, 1)

    def read_state(self) -> Array:
        rows = np.empty(self._state_shape)
        self._read_state(self._observe, rows)
        return rows

    def advance(self, steps: int) -> int:
        """Take the steps, and return how many vehicles have diverged."""
        if steps <= self._steps_alone:
            return self._run(self._records, self._step, steps)
        diverged = 0
        for done in range(0, steps, self._steps_per_call):
            diverged = self._advance_in_threads(min(self._steps_per_call, steps - done))
        return diverged

    def _advance_in_threads(self, steps: int) -> int:
        tiles = len(self._records)
        worthwhile = self.tiles.count * steps // _WORK_PER_THREAD if self.compiled else 1
        shares = max(1, min(self._threads, tiles, worthwhile))
        bounds = [tiles * share // shares for share in range(shares + 1)]
        diverged: list[int] = []

        def work(first: int, stop: int) -> None:
            diverged.append(self._run(self._records[first:stop], self._step, steps))

        own, *others = itertools.pairwise(bounds)
        helpers = [threading.Thread(target=work, args=share) for share in others]
        for helper in helpers:
            helper.start()
        try:
            work(*own)
        finally:
            for helper in helpers:
                helper.join()
        return sum(diverged)
