"""Running a rule or a derivation, and finding which fields that changed.

The package's kernel code runs on numpy arrays at first, and is compiled once it has run often.
Both give the same bits. A user's is always compiled, since it may do what numpy cannot.
"""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Tile, any_lane, lanes, row_at, to_bits
from drone_sim.kernel.native import Compiled, accesses, can_compile, entry_point, for_kernel
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.model import KernelRule, Model, Write, WriteRule
from drone_sim.quantity import Indices
from drone_sim.simulation.writing.dependencies import Fields
from drone_sim.simulation.writing.journal import Journal, save_rows
from drone_sim.vehicle import Vehicle

RUNS_BEFORE_COMPILING = 16

_STOPPED = -1
_TILE, _CHANGED, _REFUSAL = range(3)  # what compiled code says of why it stopped


def take_changes(tiles: Tiles) -> Fields:
    changed = frozenset(tiles.changed)
    tiles.changed.clear()
    return changed


def apply_rule(rule: WriteRule, journal: Journal, vehicle: Vehicle, given: Iterable[str],
               ) -> Fields:
    tiles = journal.tiles
    if rule.switches and not any(map(tiles.any, rule.switches)):
        return frozenset()
    tiles.before_change = journal.save
    try:
        rule.apply(Write(tiles, vehicle, {name: journal.given.read(name) for name in given},
                         journal.earlier))
    finally:
        tiles.before_change = None
    return take_changes(tiles)


@functools.cache
def _watching(function: Callable[..., Any], is_rule: bool) -> Callable[..., int]:
    def run(tiles: Sequence[Tile], before: Sequence[Tile], given: Sequence[Tile],
            spare: Sequence[Tile], saved: Indices, stamps: Indices, outputs: Indices,
            bits: Indices, shared: int, stop: Indices, serial: int, first: int) -> int:
        """Return the bits of the outputs that changed.

        It stops at a refusal, and at a tile that would change what all the vehicles share.
        """
        save_rows(tiles, before, saved, stamps, serial)
        changed = 0
        for number in range(first, len(tiles)):
            tile, old, refusal = tiles[number], spare[0], 0
            for place in outputs:
                for i in lanes(tile):
                    row_at(old, place)[i] = row_at(tile, place)[i]
            if is_rule:
                refusal = function(tile, before[number], given[number])
            else:
                function(tile)
            for row in range(len(outputs)):
                for i in lanes(tile):
                    if any_lane(to_bits(row_at(tile, outputs[row])[i])
                                != to_bits(row_at(old, outputs[row])[i])):
                        changed |= bits[row]
            if refusal > 0 or changed & shared != 0:
                for place in outputs:
                    for i in lanes(tile):
                        row_at(tile, place)[i] = row_at(old, place)[i]
                stop[_TILE], stop[_CHANGED], stop[_REFUSAL] = number, changed, refusal
                return _STOPPED
        return changed

    return run


class KernelDependent:
    """A KernelRule or a model's `derive`, on the tiles of this journal."""

    def __init__(self, dependent: KernelRule | Model, journal: Journal) -> None:
        self._journal, self._tiles = journal, journal.tiles
        self._rule = dependent if isinstance(dependent, KernelRule) else None
        self._function: Any = dependent.derive if isinstance(dependent, Model) else dependent.apply
        self._is_users = isinstance(dependent, Model) and dependent.is_added
        self._runs = 0
        self._entry: Callable[..., int] | None = None  # kept, since a user's constants may change
        self._arrays_at = self._bound_at = -1  # the tiles' revisions for which each form holds

    def run(self, first_tile: int = 0) -> Fields:
        if self._bound_at != self._tiles.revision:
            self._runs += 1
            # numpy's exp and the like round otherwise than the C library's.
            is_hot = self._runs > RUNS_BEFORE_COMPILING and self._found.is_exact and can_compile()
            if not (is_hot or self._is_users):
                return self._run_on_arrays()
            self._bind()
        changed = self._compiled(self._journal.serial, first_tile)
        if changed != _STOPPED:
            return self._fields_of(changed)
        tile, changed, refusal = self._stop.tolist()
        self._refuse(refusal)
        # What changes once is likely to do so again, so each vehicle gets a copy of its own.
        self._tiles.separate(self._fields_of(changed))
        return self._fields_of(changed) | self.run(tile)

    def _run_on_arrays(self) -> Fields:
        tiles, journal = self._tiles, self._journal
        if self._arrays_at != tiles.revision:
            others = (journal.before, journal.given) if self._rule else ()
            self._arrays, self._arrays_at = [*map(as_one_tile, (tiles, *others))], tiles.revision
        with np.errstate(all='ignore'):  # in results that `where` does not choose
            if self._rule:
                for name in self._touched:
                    journal.save(name)
                self._refuse(self._function(*self._arrays))
            else:
                self._function(*self._arrays)
        return take_changes(tiles)

    def _refuse(self, refusal: int) -> None:
        if refusal and self._rule:
            raise InputError(self._rule.refusals[refusal - 1])

    @functools.cached_property
    def _found(self) -> Compiled:
        return accesses(self._function, self._tiles.layout)

    @functools.cached_property
    def _touched(self) -> list[str]:
        """The fields that a rule has to save."""
        found = self._found
        return sorted((found.reads | found.writes) & self._tiles.layout.fields.keys())

    def _bind(self) -> None:
        tiles, journal, outputs = self._tiles, self._journal, sorted(self._found.writes)
        if self._is_users:  # Without llvmlite, what is shared cannot be written.
            tiles.separate(outputs)
            journal.spare.separate(outputs)
        # Each output has a bit of a whole number. Any that are left over share the last.
        bit_of = {name: 1 << min(number, 62) for number, name in enumerate(outputs)}
        self._fields_of = functools.cache(
            lambda bits: frozenset(name for name, bit in bit_of.items() if bit & bits))
        self._stop = np.zeros(3, np.intp)
        arguments = (
            *map(for_kernel, (tiles, journal.before, journal.given, journal.spare)),
            journal.places_to_save(self._touched if self._rule else ()), journal.stamps,
            np.array(tiles.places(*outputs), np.intp),
            np.array([bit for name, bit in bit_of.items() for _ in tiles.places(name)], np.intp),
            sum(bit for name, bit in bit_of.items() if not tiles.is_separate(name)), self._stop)
        self._entry = self._entry or entry_point(_watching(self._function, bool(self._rule)),
                                                 *arguments, 0, 0, fma=False)
        self._compiled, self._bound_at = functools.partial(self._entry, *arguments), tiles.revision
