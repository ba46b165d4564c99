"""Making a batch's programs faster, with code that is specialised to the shape of its vehicle.

The shape is the models that are on, the counts of parts, and which shared numbers are 0, ±1 or
infinite. Other numbers are read from memory, so one compiled form serves all vehicles of a shape.
A user's model is fused with the others, but takes none of this for granted.
"""

import functools
import itertools
import math
import time
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from drone_sim.errors import InputError
from drone_sim.interrupts import interrupts_held
from drone_sim.kernel import native
from drone_sim.kernel.compiler.request import Call, Facts
from drone_sim.kernel.fingerprint import fingerprint
from drone_sim.kernel.lanes import is_large
from drone_sim.kernel.layout import ANY_FIELD
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import Indices

# A shape that is not in the cache is compiled once it takes this many vehicle-steps within this
# time. A few vehicles that are paced by the clock never do, so they are spared the pause.
BUSY_STEPS, BUSY_WITHIN_S = 100_000, 2.0
_LEAST_COUNT = 8  # Fewer vehicles cost as much.
_LARGE_COUNT = 8192  # vehicles that no processor's cache holds
_LOOKS = 10  # at the clock, on the way there
_PLAIN_NUMBERS = frozenset({0.0, 1.0, -1.0, math.inf, -math.inf})


@dataclass(frozen=True, eq=False)
class Program:
    lines: Indices  # as run_program takes them
    calls: tuple[Call, ...]  # the same, as Python
    general: tuple[native.Compiled, ...]  # of each call
    pause: int = 0  # a line from which it may be run, or up to which


@dataclass(eq=False)
class _Tally:
    """Batches of one shape, such as the parts of a sweep, count together."""

    steps: int = 0
    since_s: float = field(default_factory=time.monotonic)


@functools.lru_cache(16)
def _tally_of(shape: object) -> _Tally:
    return _Tally()


class Specialiser:
    """It changes programs in place, and changes them back when a fact no longer holds."""

    def __init__(self, tiles: Tiles) -> None:
        # They call back, and a cycle would keep their memory until the next garbage collection.
        self._tiles: Tiles = weakref.proxy(tiles)
        self._programs: Sequence[Program] = ()
        self._general: list[Indices] = []  # the programs' lines, while others are in their place
        self._facts: Facts | None = None
        self._plain_rows: dict[str, list[tuple[int, float]]] = {}  # the same, by shared field
        self._varying: set[str] = set()  # What has changed once is likely to do so again.
        self._steps, self._look_at = 0, 0.0
        self.is_specialised = False
        tiles.on_change = self._check_facts

    def take_programs(self, *programs: Program) -> None:
        self.start_over()
        self._programs = programs

    def start_over(self) -> None:
        with interrupts_held():
            for program, general in zip(self._programs, self._general, strict=False):
                program.lines[...] = general
            self._general, self._facts, self._plain_rows, self._look_at = [], None, {}, 0.0
            self.is_specialised = False

    def count(self, steps: int) -> None:
        """Before these steps of the batch are taken."""
        self._steps += steps
        if self._steps >= self._look_at and steps and self._programs:
            self._look()

    def specialise(self, may_compile: bool = True) -> None:
        self.start_over()
        self._facts = facts = self._find_facts()
        changed = []
        for program in self._programs:
            lines = self._fused(program, facts, may_compile)
            if lines is None:
                if may_compile:  # Another try would fare no better.
                    self._look_at = math.inf
                return
            changed.append(lines)
        with interrupts_held():
            self._general = [program.lines.copy() for program in self._programs]
            for program, lines in zip(self._programs, changed, strict=True):
                program.lines[...] = lines
            self.is_specialised, self._look_at = True, math.inf

    def _fused(self, program: Program, facts: Facts, may_compile: bool) -> Indices | None:
        """None if it is not in the cache, or if a model is no longer what it was compiled from."""
        compiled = {function: code.fingerprints for (function, _), code
                    in zip(program.calls, program.general, strict=True)}
        if any([fingerprint(function)] != earlier for function, earlier in compiled.items()):
            return None
        lines = program.lines.copy()
        for stretch in _stretches(program):
            try:
                code = self._code(program, stretch, facts, may_compile)
            except InputError:  # Its file has been edited, or the whole is too long.
                return None
            if code is None:
                return None
            lines[stretch, 0] = 0
            lines[stretch.start, 0] = code.address
        return lines

    def _look(self) -> None:
        if self._facts is None:
            self.specialise(may_compile=False)
        if self.is_specialised:
            return
        weight, now_s = max(self._tiles.count, _LEAST_COUNT), time.monotonic()
        tally = _tally_of((*(program.calls for program in self._programs), repr(self._facts)))
        if now_s > tally.since_s + BUSY_WITHIN_S:
            tally.steps, tally.since_s = 0, now_s
        tally.steps += self._steps * weight
        self._steps, self._look_at = 0, BUSY_STEPS / _LOOKS / weight
        if tally.steps >= BUSY_STEPS:
            self.specialise()

    def _find_facts(self) -> Facts:
        tiles = self._tiles
        read = {name for program in self._programs for code in program.general
                for name in code.reads}
        for name in sorted(read & tiles.layout.fields.keys() - tiles.layout.scratch):
            if not tiles.is_separate(name):
                numbers = [] if name in self._varying else self._numbers(name)
                self._plain_rows[name] = [(row, number + 0.0) for row, number in enumerate(numbers)
                                          if number in _PLAIN_NUMBERS]
        constants = {(name, row): number for name, rows in self._plain_rows.items()
                     for row, number in rows}
        return Facts(tiles.dt, dict(tiles.part_counts), tuple(self._plain_rows), constants,
                     outgrows_cache=tiles.count >= _LARGE_COUNT)

    def _numbers(self, name: str) -> list[float]:
        return self._tiles.memory(name)[..., 0].ravel().tolist()

    def _code(self, program: Program, stretch: slice, facts: Facts,
              may_compile: bool) -> native.Compiled | None:
        layout, count, calls = self._tiles.layout, self._tiles.count, program.calls[stretch]
        if is_large(calls[0][0]):
            return native.model(calls[0][0], layout, frozenset(layout.fields), count)
        later = {name for code in program.general[stretch.stop:] for name in code.reads}
        unread = frozenset() if ANY_FIELD in later else layout.hidden - later
        return native.fused(calls, layout, facts, unread, count, may_compile)

    def _check_facts(self, names: Collection[str]) -> None:
        has_changed = False
        for name in self._plain_rows.keys() & names:
            if self._tiles.is_separate(name):
                has_changed = True
            elif rows := self._plain_rows[name]:
                numbers = self._numbers(name)
                if any(numbers[row] != number for row, number in rows):
                    has_changed = True
                    self._varying.add(name)
        if has_changed:
            self.start_over()


def _stretches(program: Program) -> Iterator[slice]:
    """The lines that become one. A model that is a large_kernel stays by itself."""
    cuts = {0, program.pause, len(program.calls)}
    for line, (function, _) in enumerate(program.calls):
        if is_large(function):
            cuts |= {line, line + 1}
    return itertools.starmap(slice, itertools.pairwise(sorted(cuts)))
