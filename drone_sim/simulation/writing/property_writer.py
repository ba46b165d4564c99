"""Writing properties: all of a set of changes or none, with everything that follows from them."""

import functools
import math
import sys
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH, Tile, floor, row_at
from drone_sim.kernel.native import can_compile, entry_point, for_kernel
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.physics.locations import Catalogue
from drone_sim.physics.model import WriteRule
from drone_sim.physics.model_set import models_of
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import inputs
from drone_sim.simulation.properties import catalogue, locate, require_writable
from drone_sim.simulation.writing.dependencies import Fields, dependencies_of
from drone_sim.simulation.writing.journal import Journal, save_rows
from drone_sim.simulation.writing.placement import end_of_tile
from drone_sim.simulation.writing.recompute import (
    RUNS_BEFORE_COMPILING,
    KernelDependent,
    apply_rule,
    take_changes,
)
from drone_sim.vehicle import Vehicle

_MOST_RUNS = 1000  # in one write; only a circle takes more


def _store(tiles: Sequence[Tile], before: Sequence[Tile], given: Sequence[Tile], saved: Indices,
           stamps: Indices, place: int, low: float, high: float, is_whole: bool, serial: int,
           values: Array, chosen: Indices) -> bool:
    """Return whether the values are in the range. If not, nothing changes."""
    for value in values:
        if not low <= value <= high or (is_whole and floor(value) != value):
            return False
    save_rows(tiles, before, saved, stamps, serial)
    stride, start = 1 if len(values) > 1 else 0, 0
    while start < len(chosen):
        stop, tile = end_of_tile(chosen, start), chosen[start] // WIDTH
        row, given_row = row_at(tiles[tile], place), row_at(given[tile], place)
        for number in range(start, stop):
            lane = chosen[number] % WIDTH
            row[lane] = given_row[lane] = values[stride * number]
        start = stop
    return True


class _Setter:
    """Checks the values of one property, and stores them. It is compiled once it is used often."""

    def __init__(self, name: str, known: Catalogue, journal: Journal) -> None:
        location = locate(name, known)
        self._name, self._valid = name, require_writable(location, known)
        self.field, self._index = location.quantity.field, location.within
        self._journal, self._tiles = journal, journal.tiles
        self.given_memory = journal.given_memory(self.field)
        self._one_value = np.zeros(1)
        self._runs, self._bound_at = 0, -1  # the tiles' revision, once it is compiled

    def store(self, value: ArrayLike, chosen: Chosen) -> None:
        tiles, journal = self._tiles, self._journal
        count = tiles.count if chosen is None else len(chosen)
        if self._bound_at != tiles.revision:
            self._runs += 1
            if self._runs > RUNS_BEFORE_COMPILING and can_compile():
                self._bind()
        if self._bound_at == tiles.revision:
            if type(value) is float:
                values, self._one_value[0] = self._one_value, value
            else:
                values = inputs.flat_numbers(self._name, value, count, ())
            if self._compiled(journal.serial, values, tiles.indices(chosen)):
                return
        values = inputs.per_vehicle(self._name, value, count, (), self._valid)
        journal.save(self.field)
        journal.given.write(self.field, values, chosen, self._index)
        tiles.write(self.field, values, chosen, self._index)
        tiles.changed.clear()

    def _bind(self) -> None:
        tiles, journal, valid = self._tiles, self._journal, self._valid
        tiles.separate([self.field])
        low = valid.low if valid.includes_low else math.nextafter(valid.low, math.inf)
        arguments = (*map(for_kernel, (tiles, journal.before, journal.given)),
                     journal.places_to_save([self.field]), journal.stamps,
                     tiles.place(self.field, *self._index), float(max(low, -sys.float_info.max)),
                     float(min(valid.high, sys.float_info.max)), valid.whole)
        store = entry_point(_store, *arguments, 0, self._one_value, tiles.everyone, fma=False)
        self._compiled, self._bound_at = functools.partial(store, *arguments), tiles.revision


class Writer:
    """Keeps all that follows from the fields of these tiles up to date.

    After any other change to the tiles, `settle` has to come before the next `write`.
    """

    def __init__(self, tiles: Tiles, vehicle: Vehicle) -> None:
        self._tiles, self._vehicle, self._known = tiles, vehicle, catalogue(vehicle)
        self._dependencies = dependencies_of(models_of(vehicle))
        self._given: dict[str, Array] = {}  # by field, in the write in hand
        tiles.changed.clear()
        self._prepare()

    def _prepare(self) -> None:
        journal = self.journal = Journal(self._tiles)
        self._setters: dict[str, tuple[_Setter, int]] = {}  # with what is due after each
        self._runs: list[Callable[[], Fields]] = [
            functools.partial(apply_rule, dependent, journal, self._vehicle, self._given)
            if isinstance(dependent, WriteRule) else KernelDependent(dependent, journal).run
            for dependent in self._dependencies.dependents]

    def derive_all(self) -> None:
        self._run(self._dependencies.derived, set())

    def settle(self) -> set[str]:
        """Derive what follows from fields that were written straight into the tiles.

        Return all that has changed since the last call.
        """
        if self.journal.count != self._tiles.count:
            self._prepare()
        changed, due, dependencies = set(take_changes(self._tiles)), 0, self._dependencies
        for field in changed:
            due |= dependencies.readers(field, dependencies.derived)
        self._run(due, changed)
        return changed

    def write(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
              skip_nan: bool = False) -> set[str]:
        """Return the fields that were given or changed. `skip_nan` lets NaN leave a value be."""
        if type(values) is not dict and not isinstance(values, Mapping):
            raise InputError(f'The properties are {values!r:.80}; give a dict of names and '
                             'values.')
        given, due = self._given, 0
        changed: set[str] = set()
        self.journal.serial += 1
        try:
            for name, value in values.items():
                setter, readers = self._setters.get(name) or self._add_setter(name)
                given[setter.field] = setter.given_memory
                changed.add(setter.field)
                due |= readers
                if skip_nan:
                    chosen = np.flatnonzero(~np.isnan(value))
                    value = np.asarray(value)[chosen]
                setter.store(value, chosen)
            if due:
                self._run(due, changed)
        except BaseException:
            self.journal.undo()
            self.settle()
            raise
        finally:
            while given:
                given.popitem()[1].fill(math.nan)
        return changed

    def _add_setter(self, name: str) -> tuple[_Setter, int]:
        setter, dependencies = _Setter(name, self._known, self.journal), self._dependencies
        self._setters[name] = setter, dependencies.readers(setter.field, dependencies.everything)
        return self._setters[name]

    def _run(self, due: int, changed: set[str]) -> None:
        """Run these in their order, and whatever reads a field that they change."""
        runs, turn, taken = self._runs, self._dependencies.first_turn(due), 0
        while turn is not None:
            news = runs[turn.number]()
            changed |= news
            turn, taken = turn[news], taken + 1
            if taken > _MOST_RUNS and news:
                raise InputError(f'{min(news)} is derived in a circle; let no derive read what '
                                 'follows from its own result.')
