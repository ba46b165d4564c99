"""The memory of a batch: tiles of WIDTH vehicles, and access to it by field name.

A field is stored once for all the vehicles until they differ in it, or until a model that writes
it is switched on. From then on it is separate: each vehicle has its own. So a vehicle carries its
state, and of the constants only those that set it apart.
"""

import contextlib
import functools
import itertools
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.layout import (
    COUNT_SLOT,
    CURRENT,
    DT_SLOT,
    FIRST,
    NUMBER_SLOT,
    ROW_SHIFT,
    STRIDE,
    STRIDED,
    Layout,
    part_of,
)
from drone_sim.quantity import Array, Indices

Chosen = Indices | None  # indices of vehicles, or all of them

NO_COPIES = ('An Airspace and its handles cannot be copied or pickled; make another, or use a '
             'Simulation, which can.')
_LINE = 8  # numbers in a cache line


@dataclass(frozen=True, eq=False)
class Contents:
    """A copy of every field."""

    shared: Array  # by row
    separate: dict[str, Array]


@dataclass(frozen=True, eq=False)
class _Rows:
    """Where each field is among the shared rows. Scratch fields come last."""

    shapes: dict[str, tuple[int, ...]]
    spans: dict[str, slice]
    names: NDArray[np.str_]  # of each row's field
    starts: Indices
    kept: int  # rows before the scratch


@functools.lru_cache(64)
def _arrange(layout: Layout, part_counts: tuple[int, ...]) -> _Rows:
    counts = dict(zip(layout.parts, part_counts, strict=True))
    shapes = {name: ((counts[part_of(name)],) if part_of(name) else ()) + (rows,) * (rows > 1)
              for name, rows in layout.fields.items()}
    sizes = np.array([np.prod(shape, dtype=int) for shape in shapes.values()])
    starts = np.cumsum(sizes) - sizes
    return _Rows(shapes, {name: slice(start, start + size) for name, start, size in
                          zip(shapes, starts.tolist(), sizes.tolist(), strict=True)},
                 np.repeat(list(shapes), sizes), starts,
                 int(sizes[:len(shapes) - len(layout.scratch)].sum()))


def _aligned_zeros(shape: tuple[int, ...], lines_in: int = 0) -> Array:
    size = int(np.prod(shape))
    memory = np.zeros(size + (lines_in + 1) * _LINE)
    first = -memory.ctypes.data // memory.itemsize % _LINE + lines_in * _LINE
    return memory[first:first + size].reshape(shape)


def _same_bits(a: Array, b: Array) -> bool:
    return not np.count_nonzero(a.view(np.int64) != b.view(np.int64))


class Tiles:
    """Reads and writes fields with the vehicle as the first axis, then the part, then the row."""

    def __init__(self, layout: Layout, part_counts: Mapping[str, int], count: int,
                 dt: float) -> None:
        self.layout, self.part_counts, self.count, self.dt = layout, part_counts, count, dt
        counts = tuple(part_counts[part] for part in layout.parts)
        self._rows = _arrange(layout, counts)
        self._shared = _aligned_zeros((len(self._rows.names), WIDTH))
        self._separate: dict[str, Array] = {}
        self._memory: dict[str, Array] = {}
        self._views: dict[str, Array] = {}
        self._journal: dict[str, Array] | None = None
        self.tables = {name: np.zeros((0, columns)) for name, columns in layout.tables.items()}
        self.written: set[str] = set()  # the fields that `write` has reached
        # Told of shared fields and tables that may have changed.
        self.on_change: Callable[[Collection[str]], None] = lambda _: None
        self.revision = 0  # It rises whenever memory has moved, and views are void.
        self.directory = np.zeros((4, layout.size), np.int64)
        self._addresses = slice(layout.first_slot, layout.first_slot + len(layout.fields))
        first = self.directory[FIRST]
        first[COUNT_SLOT], first.view(float)[DT_SLOT] = count, dt
        first[DT_SLOT + 1:layout.first_slot] = counts
        first[self._addresses] = (self._shared.ctypes.data
                                  + self._shared.strides[0] * self._rows.starts)
        self.directory[STRIDE, [NUMBER_SLOT, COUNT_SLOT]] = 1, -WIDTH
        self._note_moved()

    def __len__(self) -> int:
        """The number of tiles."""
        return (self.count + WIDTH - 1) // WIDTH

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's directory would still lead to this memory."""
        raise TypeError(NO_COPIES)

    def shape(self, name: str) -> tuple[int, ...]:
        """Of one vehicle's value."""
        return self._rows.shapes[name]

    def is_separate(self, name: str) -> bool:
        return name in self._separate

    def memory(self, name: str) -> Array:
        """As (tiles, ..., WIDTH). A field that is shared has one tile."""
        if name not in self._memory:
            self._memory[name] = self._shared[self._rows.spans[name]].reshape(
                1, *self._rows.shapes[name], WIDTH)
        return self._memory[name]

    def separate(self, names: Iterable[str]) -> None:
        """Give each vehicle its own copy of these fields."""
        for name in names:
            if name not in self._separate:
                value = self.memory(name)[0, ..., 0]
                self._allocate(name)
                if value.view(np.int64).any():  # Memory that is never written costs nothing.
                    self._fill(name, value)
                self.on_change([name])

    def view(self, name: str) -> Array:
        """The field's memory, as (tiles, WIDTH, ...), to write to. That makes it separate."""
        if name not in self._views:
            self.separate([name])
        return self._views[name]

    def place(self, name: str, *index: int) -> int:
        """The number by which kernel code finds one row of a field, with `row_at`.

        Indices that are left out at the end count as zero.
        """
        row = 0
        for size, position in itertools.zip_longest(self.shape(name), index, fillvalue=0):
            row = row * size + position
        return self.layout.slots[name] + (row << ROW_SHIFT)

    def places(self, name: str) -> list[int]:
        return [self.place(name, *index) for index in np.ndindex(self.shape(name))]

    def shares_with(self, other: 'Tiles', name: str) -> bool:
        """Whether all the vehicles of both have one value in this field."""
        return not (self.is_separate(name) or other.is_separate(name)) and _same_bits(
            self.memory(name), other.memory(name))

    def any(self, name: str) -> bool:
        return bool(self.memory(name).any())

    def value(self, name: str, index: int = 0) -> Any:
        """One vehicle's, as a float or as lists."""
        if (view := self._views.get(name)) is not None:
            return view[divmod(index, WIDTH)].tolist()
        return self.memory(name)[0, ..., 0].tolist()

    def read(self, name: str, chosen: Chosen = None) -> Array:
        view = self._views.get(name)
        if view is None:
            values = np.empty((self.count if chosen is None else len(chosen), *self.shape(name)))
            values[...] = self.memory(name)[0, ..., 0]
            return values
        if chosen is not None:
            return view[np.divmod(chosen, WIDTH)]
        if len(view) == 1:
            return view[0, :self.count].copy()
        return view.copy().reshape(len(view) * WIDTH, *view.shape[2:])[:self.count]

    def write(self, name: str, values: ArrayLike, chosen: Chosen = None) -> None:
        """Write one value for all the chosen vehicles, or one for each."""
        array = np.asarray(values, dtype=float)
        self.written.add(name)
        if self._journal is not None and name not in self._journal:
            self._journal[name] = self.read(name)
        if name not in self._separate:
            shared = self.memory(name)[0]
            if _same_bits(array, shared[..., 0]):
                return
            first = array[0, ...] if array.ndim == shared.ndim else array
            if (chosen is None or len(chosen) == self.count) and _same_bits(array, first):
                shared[...] = first[..., None]
                self.on_change([name])
                return
        if chosen is None:
            self._fill(name, array)
        else:
            self.view(name)[np.divmod(chosen, WIDTH)] = array

    def clear(self, names: Iterable[str], chosen: Chosen) -> None:
        """Set fields to zero. It is quick for those that no vehicle uses."""
        lanes = ... if chosen is None else np.divmod(chosen, WIDTH)
        shared = self._shared[:, 0]
        for name in names:
            if name in self._separate and self._journal is None:
                self.written.add(name)
                self._views[name][lanes] = 0
            elif name in self._separate or np.count_nonzero(shared[self._rows.spans[name]]):
                self.write(name, 0, chosen)

    def set_table(self, name: str, rows: ArrayLike) -> None:
        """Data that is the same for every vehicle. An array that suits is not copied."""
        table = self.tables[name] = np.require(rows, float, ('C', 'W')).reshape(
            -1, self.layout.tables[name])
        slot = self.layout.slots[name]
        self.directory[FIRST, slot:slot + 2] = table.ctypes.data, len(table)
        self._note_moved()
        self.on_change([name])

    @contextlib.contextmanager
    def all_or_none(self) -> Iterator[dict[str, Array]]:
        """Yield the earlier values of all that is written meanwhile. An error puts them back."""
        before: dict[str, Array] = {}
        self._journal = before
        try:
            yield before
        except BaseException:
            self._journal = None
            for name, values in before.items():
                self.write(name, values)
            raise
        finally:
            self._journal = None

    def save(self) -> Contents:
        return Contents(self._shared[:self._rows.kept, 0].copy(),
                        {name: self.read(name) for name in self._separate})

    def load(self, contents: Contents) -> None:
        self._shared[:self._rows.kept] = contents.shared[:, None]
        self.on_change(self.layout.fields)
        for name in {**self._separate, **contents.separate}:
            values = contents.separate.get(name)
            self.write(name, contents.shared[self._rows.spans[name]].reshape(self.shape(name))
                       if values is None else values)

    def append(self, vehicle: Contents) -> None:
        """Add a vehicle, from what tiles of that one alone have saved."""
        self._resize(self.count + 1)
        differs = vehicle.shared.view(np.int64) != self._shared[:self._rows.kept, 0].view(np.int64)
        for name in {*self._rows.names[:self._rows.kept][differs].tolist(), *self._separate,
                     *vehicle.separate}:
            shared = vehicle.shared[self._rows.spans[name]].reshape(self.shape(name))
            self.write(name, vehicle.separate.get(name, shared), np.array([self.count - 1]))

    def remove(self, index: int) -> None:
        """The last vehicle takes its place."""
        hole, last = divmod(index, WIDTH), divmod(self.count - 1, WIDTH)
        for view in self._views.values():
            view[hole], view[last] = view[last], 0
        self._resize(self.count - 1)

    def directory_of(self, first: int, stop: int) -> tuple[NDArray[np.int64], list[Array]]:
        """For a thread: a directory of these tiles alone, and the scratch that it names."""
        directory, kept = self.directory.copy(), self._rows.kept
        addresses = directory[FIRST, self._addresses]
        addresses += first * directory[STRIDE, self._addresses]
        directory[FIRST, COUNT_SLOT] = min(stop * WIDTH, self.count) - first * WIDTH
        scratch = _aligned_zeros(self._shared[kept:].shape)
        addresses[len(addresses) - len(self.layout.scratch):] += (
            scratch.ctypes.data - self._shared[kept:].ctypes.data)
        workspaces = [np.zeros(self.tables[name].shape) for name in self.layout.workspaces]
        for name, own in zip(self.layout.workspaces, workspaces, strict=True):
            directory[FIRST, self.layout.slots[name]] = own.ctypes.data
        directory[CURRENT] = directory[FIRST]
        return directory, [scratch, *workspaces]

    def _note_moved(self) -> None:
        directory = self.directory
        directory[CURRENT], strided = directory[FIRST], np.flatnonzero(directory[STRIDE])
        directory[STRIDED, 0], directory[STRIDED, 1:len(strided) + 1] = len(strided), strided
        self.revision += 1

    def _resize(self, count: int) -> None:
        self.count = self.directory[FIRST, COUNT_SLOT] = count
        self._note_moved()
        for name, old in list(self._separate.items()):
            if len(old) != len(self):
                self._allocate(name)[:len(old)] = old[:len(self)]

    def _allocate(self, name: str) -> Array:
        slot = self.layout.slots[name]
        # Fields that began at the same place in a page would crowd each other out of the cache.
        memory = _aligned_zeros((len(self), *self.shape(name), WIDTH), 5 * slot % 64)
        self._separate[name] = self._memory[name] = memory
        self._views[name] = np.moveaxis(memory, -1, 1)
        self.directory[[FIRST, STRIDE], slot] = memory.ctypes.data, memory[:1].nbytes
        self._note_moved()
        return memory

    def _fill(self, name: str, array: Array) -> None:
        """Lanes beyond the count are left at zero, so that they switch no model on."""
        view = self.view(name)
        if len(view) == 1:
            view[0, :self.count] = array
            return
        full, rest = divmod(self.count, WIDTH)
        array = np.broadcast_to(array, (self.count, *view.shape[2:]))
        view[:full] = array[:full * WIDTH].reshape(view[:full].shape)
        view[full:, :rest] = array[full * WIDTH:]
