"""Making a batch's programs faster once it is clear that they are run very often."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.interrupts import interrupts_held
from drone_sim.physics.kernel.fusing import Call, fuse
from drone_sim.physics.tiles import Tiles

# Fusing takes about as long as this many vehicle-steps do, and a small batch counts as several.
# A run that is paced by the clock or by another program doesn't take them within the time, so it
# is spared the pause.
HOT_STEPS, HOT_WITHIN_S, _LEAST_COUNT = 3_000_000, 4.0, 8


class Fuser:
    """It changes programs in place, and changes them back when a constant in them is written."""

    def __init__(self, tiles: Tiles) -> None:
        self._tiles = tiles
        self._programs: Sequence[tuple[Any, Sequence[Call], int]] = ()
        self._unfused: list[Any] = []
        self._code: list[Any] = []
        self._constants: dict[str, bytes] = {}
        self._varying: set[str] = set()  # What has changed once is likely to do so again.
        self._start_counting()
        tiles.on_change = self._note_change

    @property
    def is_fused(self) -> bool:
        return bool(self._unfused)

    def take_programs(self, *programs: tuple[Any, Sequence[Call], int]) -> None:
        """Each comes with its calls, and with a line at which it may be paused."""
        self._undo()
        self._programs = programs

    def count(self, steps: int) -> None:
        """Before these steps of the batch are taken."""
        self.steps_left -= steps
        if self.steps_left <= 0:
            if self._since_s + HOT_WITHIN_S > time.monotonic() or steps >= self._hot_steps:
                self.fuse()
            else:
                self._start_counting()

    def fuse(self) -> None:
        from drone_sim.physics.kernel.machine_code import machine_code
        from drone_sim.physics.kernel.simd import HAS_FMA
        self._undo()
        with interrupts_held():
            for program, calls, pause in self._programs:
                stretches, constants = fuse(self._tiles, calls, self._varying, pause, HAS_FMA)
                self._constants |= {name: self._value(name) for name in constants}
                self._unfused.append(program.copy())
                for stretch in stretches:
                    self._code.append(machine_code(stretch.results, self._tiles))
                    program[stretch.first:stretch.stop, 0] = 0
                    program[stretch.first, 0] = self._code[-1].address
            self.steps_left = np.inf

    def _value(self, name: str) -> bytes:
        return self._tiles.memory(name)[..., 0].tobytes()

    def _note_change(self, names: Sequence[str] | None) -> None:
        if not self._unfused:
            return
        changed = {name for name in names or () if name in self._constants and (
            self._tiles.is_separate(name) or self._value(name) != self._constants[name])}
        if changed or names is None:
            self._varying |= changed
            self._undo()

    def _undo(self) -> None:
        for (program, *_), unfused in zip(self._programs, self._unfused, strict=False):
            program[...] = unfused
        self._unfused, self._code, self._constants = [], [], {}
        self._start_counting()

    def _start_counting(self) -> None:
        self._hot_steps = HOT_STEPS / max(self._tiles.count, _LEAST_COUNT)
        self.steps_left, self._since_s = self._hot_steps, time.monotonic()
