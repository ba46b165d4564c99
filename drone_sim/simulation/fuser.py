"""Making a batch's programs faster, once it is clear that they are run very often."""

import functools
import math
import time
import weakref
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from drone_sim.interrupts import interrupts_held
from drone_sim.kernel.fusing import Call, fuse
from drone_sim.kernel.tiles import Tiles

# Fusing takes about as long as it saves in this many vehicle-steps. A run that is paced by the
# clock or by another program doesn't take them within the time, so it is spared the pause.
HOT_STEPS, HOT_WITHIN_S = 10_000_000, 15.0
_LOOKS = 10  # at the count, on the way there
_LEAST_COUNT = 8  # Fewer vehicles cost as much.


@dataclass(frozen=True, eq=False)
class Program:
    lines: Any  # as run_program takes them
    calls: tuple[Call, ...]  # the same, as Python
    pause: int = 0  # a line from which it may be run, or up to which


@dataclass(frozen=True, eq=False)
class _Fused:
    constants: dict[str, bytes]  # the fields and tables that it relies on
    stretches: list[tuple[int, slice, Any]]  # a program's number, its lines, and their code


@dataclass(eq=False)
class _Record:
    """Batches that are alike, such as the parts of a sweep, count together and share code."""

    steps: float = 0
    since_s: float = field(default_factory=time.monotonic)
    fused: _Fused | None = None


@functools.lru_cache(16)
def record_of(*_: object) -> _Record:
    return _Record()


class Fuser:
    """It changes programs in place, and changes them back when a constant in them is written."""

    def __init__(self, tiles: Tiles) -> None:
        # They call back, and a cycle would keep their memory until the next garbage collection.
        self._tiles: Tiles = weakref.proxy(tiles)
        self._programs: Sequence[Program] = ()
        self._unfused: list[Any] = []
        self._latest: _Fused | None = None  # It is kept when undone, to learn what else changes.
        self._varying: set[str] = set()  # What has changed once is likely to do so again.
        self._steps = 0  # since the last look
        self._undo()

    @property
    def is_fused(self) -> bool:
        return bool(self._unfused)

    def take_programs(self, *programs: Program) -> None:
        self._undo()
        self._programs = programs

    def count(self, steps: int) -> None:
        """Before these steps of the batch are taken."""
        self._steps += steps
        if self._steps >= self._look_at and self._programs:
            self._look()

    def fuse(self) -> None:
        from drone_sim.kernel.machine_code import machine_code
        from drone_sim.kernel.simd import HAS_FMA
        fused, tiles = _Fused({}, []), self._tiles
        with interrupts_held():
            for number, program in enumerate(self._programs):
                stretches, constants = fuse(tiles, program.calls, self._varying, program.pause,
                                            HAS_FMA)
                fused.constants.update({name: self._value(name) for name in constants})
                fused.stretches.extend([(number, each.calls, machine_code(each.results, tiles))
                                        for each in stretches])
        self._record().fused = fused
        self._use(fused)

    def _record(self) -> _Record:
        tiles = self._tiles
        return record_of(*(each.calls for each in self._programs), *tiles.part_counts.values(),
                         tiles.dt, tiles.count.bit_length(),
                         frozenset(filter(tiles.is_separate, tiles.layout.fields)))

    def _look(self) -> None:
        record, now_s = self._record(), time.monotonic()
        if record.fused and not self._changed(record.fused, record.fused.constants):
            self._use(record.fused)
            return
        if now_s > record.since_s + HOT_WITHIN_S:
            record.steps, record.since_s = 0, now_s
        record.steps += self._steps * max(self._tiles.count, _LEAST_COUNT)
        self._steps = 0
        if record.steps >= HOT_STEPS:
            record.steps = 0
            self.fuse()

    def _use(self, fused: _Fused) -> None:
        self._tiles.on_change = self._note_change
        with interrupts_held():
            self._undo()
            self._latest, self._look_at = fused, math.inf
            self._unfused = [program.lines.copy() for program in self._programs]
            for number, lines, code in fused.stretches:
                self._programs[number].lines[lines, 0] = 0
                self._programs[number].lines[lines.start, 0] = code.address

    def _value(self, name: str) -> bytes:
        tiles = self._tiles
        return (tiles.tables[name] if name in tiles.tables
                else tiles.memory(name)[..., 0]).tobytes()

    def _changed(self, fused: _Fused, names: Collection[str]) -> set[str]:
        return {name for name in names if name in fused.constants and (
            self._tiles.is_separate(name) or self._value(name) != fused.constants[name])}

    def _note_change(self, names: Collection[str]) -> None:
        if self._latest and (changed := self._changed(self._latest, names)):
            self._varying |= changed
            if self.is_fused:
                self._undo()

    def _undo(self) -> None:
        for program, unfused in zip(self._programs, self._unfused, strict=False):
            program.lines[...] = unfused
        self._unfused, self._steps = [], 0
        self._look_at = HOT_STEPS / _LOOKS / max(self._tiles.count, _LEAST_COUNT)
