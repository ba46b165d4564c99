"""Makes programs of the models that are on, and runs them over the tiles."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy import empty

from drone_sim.interrupts import interrupts_held
from drone_sim.kernel import native
from drone_sim.kernel.lanes import WIDTH, Tile, any_lane, lanes, run_program, where
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.physics.model import STEP, Model, Phase
from drone_sim.physics.model_set import STANDARD
from drone_sim.physics.models.motion.integrate import list_integrated
from drone_sim.physics.models.motion.propagate import get_motion, is_bounded
from drone_sim.physics.selection import (
    REPORT_LINES,
    Line,
    first_contact_line,
    lines_of,
    start_lines,
)
from drone_sim.quantity import Array
from drone_sim.simulation.running.readout import Readout, read_out
from drone_sim.simulation.running.specialiser import Program, Specialiser
from drone_sim.simulation.running.threads import in_threads
from drone_sim.simulation.state import State

# In vehicle-steps: the least that repays starting a thread, and the most that Ctrl-C waits for.
_WORK_PER_THREAD = 15_000
_WORK_PER_CALL = 500_000
_LEAST_STEPS_PER_CALL = 100  # With fewer, a large batch would wait for memory.

REFUSED = -1
_NO_COMMANDS, _NO_NUMBERS = np.zeros((0, 0)), np.zeros(0)

_Result = TypeVar('_Result')


def count_diverged(tile: Tile) -> int:
    diverged, is_any = 0, False
    for i in lanes(tile):
        tile.diverged[i] = where(is_bounded(get_motion(tile, i)), 0.0, 1.0)
        is_any |= any_lane(tile.diverged[i] > 0.0)
    for lane in range(tile.count if is_any else 0):
        diverged += tile.diverged[lane] > 0
    return diverged


def _are_commands(rpm: Array, rotors: int, count: int) -> bool:
    """Whether these are finite speeds, in one row for all the vehicles or in one for each."""
    if rpm.shape[1] != rotors or len(rpm) not in (1, count):
        return False
    finite = 0
    for speed in rpm.flat:
        finite += bool(abs(speed) < np.inf)
    return finite == len(rpm) * rotors


def _load_commands(tile: Tile, rpm: Array, first: int, rotors: int) -> None:
    if len(rpm) == 1:
        for index in range(rotors):
            for lane in range(tile.count):
                tile.rotors[index].command_rpm[lane] = rpm[0, index]
        return
    speeds = rpm[first:].flat
    for lane in range(tile.count):
        for index in range(rotors):
            tile.rotors[index].command_rpm[lane] = speeds[rotors * lane + index]


@functools.cache
def _run_with(rotors: int) -> Callable[..., int]:
    """With the count of rotors as a constant, LLVM moves their speeds by vector instructions."""
    def run(tiles: Sequence[Tile], has_commands: bool, rpm: Array, step: Any, steps: int,
            observe: Any, numbers: Array, count: int) -> int:
        """Take each tile through all this while it is in the cache, and count diverged vehicles.

        The state is read into `numbers`, unless that is empty.
        """
        if has_commands and not _are_commands(rpm, rotors, count):
            return REFUSED
        diverged = 0
        for number in range(len(tiles)):
            tile, first = tiles[number], number * WIDTH
            if has_commands:
                _load_commands(tile, rpm, first, rotors)
            for _ in range(steps):
                run_program(tile, step)
            diverged += count_diverged(tile)
            if len(numbers):
                run_program(tile, observe)
                read_out(tile, first, count, rotors, numbers)
        return diverged

    return run


class Runner:
    """Owns the lists of (model, phase) that a step, a start and an observation run."""

    def __init__(self, tiles: Tiles, threads: int, models: Sequence[Model]) -> None:
        self.tiles, self._threads, self.models = tiles, threads, models
        self.on: frozenset[Model] = frozenset()
        self._schedules: list[tuple[Sequence[Line], Any]] = []
        self._numbers: Array | None = None  # of the readout, while they are up to date
        self._was_read = False
        self._code: dict[Model, native.Compiled] = {}
        self.compiled = native.can_compile()
        for model in models:
            if model.is_added and self.compiled:  # Its constants might change before it is on.
                self._compiled(model)
        tiles.separate(['diverged', 'rotor.command_rpm'])
        self._in_kernel = native.for_kernel(tiles)
        self.specialiser = Specialiser(tiles)
        program = np.zeros((1, 2), np.int64)
        self._run = native.entry_point(_run_with(tiles.part_counts['rotor']), self._in_kernel,
                                       False, _NO_COMMANDS, program, 1, program, _NO_NUMBERS, 1)

    def bind(self, function: Callable[..., _Result], *examples: Any) -> Callable[..., _Result]:
        """Compile a function whose first argument is these tiles, and supply that argument."""
        return functools.partial(native.entry_point(function, self._in_kernel, *examples),
                                 self._in_kernel)

    def fit_to_count(self) -> None:
        count = self.tiles.count
        self.specialiser.start_over()
        self.readout = Readout(count, self.tiles.part_counts['rotor'])
        # Counting at least a tile, since a lone vehicle costs about as much.
        self._steps_per_call = max(_WORK_PER_CALL * self._threads // max(count, WIDTH),
                                   _LEAST_STEPS_PER_CALL)
        self._steps_alone = self._steps_per_call if self._threads == 1 else min(
            self._steps_per_call, 2 * _WORK_PER_THREAD // count)

    def switch_on(self, on: Sequence[Model]) -> None:
        """Run these models from now on, and no others."""
        if self.on != frozenset(on):
            self._make_programs(on)

    @interrupts_held()  # It may compile, and to stop there would leave a model off for good.
    def _make_programs(self, on: Sequence[Model]) -> None:
        self.on = frozenset(on)
        list_integrated(self.tiles, on)
        step, observe = lines_of(on, STEP), lines_of(on, [Phase.OBSERVE])
        self._step, self._observe = self.program(step), self.program(observe)
        self._start, self._report = self.program(start_lines(on)), self.program(REPORT_LINES)
        self.contact_line = first_contact_line(self.models, on)
        if self.compiled:
            self.specialiser.take_programs(self._described(self._step, step, self.contact_line),
                                           self._described(self._observe, observe),
                                           self._described(self._report, REPORT_LINES))
        for lines, arguments in self._schedules:
            arguments[0] = self.program(lines)

    def _described(self, program: Any, wanted: Sequence[Line], pause: int = 0) -> Program:
        lines = [(model, phase) for model, phase in wanted if model in self.on]
        return Program(program, tuple((model.run, int(phase)) for model, phase in lines),
                       tuple(self._compiled(model) for model, _ in lines), pause)

    def _compiled(self, model: Model) -> native.Compiled:
        if model not in self._code:
            writable = model.writable if model.is_added else STANDARD.writable | model.writable
            self._code[model] = native.model(model.run, self.tiles.layout, writable)
        return self._code[model]

    def schedule(self, lines: Sequence[Line]) -> Callable[[], int]:
        """Return a function that runs those of the lines whose models are on at the time."""
        arguments = [self.program(lines)]
        self._schedules.append((lines, arguments))
        return lambda: self._run_alone(*arguments)

    def programs(self, with_forces: bool) -> tuple[Any, Any]:
        """That of a step, and that of an observation, which without forces only has the motion."""
        return self._step, self._observe if with_forces else self._report

    def program(self, wanted: Sequence[Line]) -> Any:
        lines = [(model, int(phase)) for model, phase in wanted if model in self.on]
        self.tiles.separate(name for model, _ in lines for name in model.results)
        rows = [(self._compiled(model).address if self.compiled else model.run, phase)
                for model, phase in lines]
        return np.array(rows, dtype=np.int64 if self.compiled else object).reshape(-1, 2)

    def _run_alone(self, program: Any, steps: int = 1, in_kernel: Any = None) -> int:
        return self._run(in_kernel or self._in_kernel, False, _NO_COMMANDS, program, steps,
                         program, _NO_NUMBERS, 0)

    def start(self) -> None:
        """Let the models take up a reset or a changed property."""
        self._numbers = None
        if len(self._start):
            self._run_alone(self._start)

    def observe(self) -> Array:
        """Bring the models' outputs up to date, and return the numbers of the readout."""
        self._was_read = True
        if (numbers := self._numbers) is None:
            numbers = self._numbers = empty(self.readout.size)
            self._run(self._in_kernel, False, _NO_COMMANDS, self._step, 0, self._observe, numbers,
                      self.tiles.count)
        return numbers

    def state(self, chosen: Chosen = None) -> State:
        return self.readout.state(self.observe(), chosen)

    def forget_state(self) -> None:
        """After the tiles were changed by other means than this class's."""
        self._numbers = None

    def command(self, rpm: Array) -> bool:
        """Hold these speeds, unless `advance` would refuse them."""
        return self._run(self._in_kernel, True, rpm, self._step, 0, self._step, _NO_NUMBERS,
                         self.tiles.count) != REFUSED

    def advance(self, steps: int, rpm: Array = _NO_COMMANDS) -> int:
        """Take the steps, and return how many vehicles have diverged.

        `rpm` has one row of commands, or one for each vehicle. If it has another shape, or a speed
        that isn't finite, nothing changes, and the result is REFUSED. Compiled code raises
        TypeError for any but a matrix of float64 in C order.
        """
        if not self.specialiser.is_specialised:
            self.specialiser.count(steps)
        if steps <= self._steps_alone:
            # Who read the state after the last steps will do so again, and now is the cheap time.
            numbers = empty(self.readout.size) if self._was_read else _NO_NUMBERS
            self._numbers, self._was_read = None, False
            diverged = self._run(self._in_kernel, rpm is not _NO_COMMANDS, rpm, self._step, steps,
                                 self._observe, numbers, self.tiles.count)
            if numbers is not _NO_NUMBERS and diverged != REFUSED:
                self._numbers = numbers
            return diverged
        if rpm is not _NO_COMMANDS and not self.command(rpm):
            return REFUSED
        self._numbers, diverged = None, 0
        for done in range(0, steps, self._steps_per_call):
            diverged = self._advance_in_threads(min(self._steps_per_call, steps - done))
        return diverged

    def _advance_in_threads(self, steps: int) -> int:
        tiles = len(self.tiles)
        worthwhile = self.tiles.count * steps // _WORK_PER_THREAD if self.compiled else 1
        shares = max(1, min(self._threads, tiles, worthwhile))
        if shares == 1:
            return self._run_alone(self._step, steps)
        diverged: list[int] = []

        def work(first: int, stop: int) -> None:
            directory, _scratch = self.tiles.directory_of(first, stop)
            diverged.append(self._run_alone(self._step, steps, directory.ctypes.data))

        in_threads(work, work, tiles, shares)
        return sum(diverged)
