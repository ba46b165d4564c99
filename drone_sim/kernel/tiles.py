"""The memory of a batch: tiles of WIDTH vehicles, and access to it by field name.

A field is stored once for all the vehicles until they differ in it, or until a model that writes
it is switched on. From then on it is separate: each vehicle has its own. So a vehicle carries its
state, and of the constants only those that set it apart.
"""

import functools
import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping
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
Index = tuple[int, ...]  # within one vehicle's value: a part, a row, or both

NO_COPIES = ('An Airspace and its handles cannot be copied or pickled; make another, or use a '
             'Simulation, which can.')
_LINE = 8  # numbers in a cache line
_EVERY_LANE = np.s_[:, :]  # of a view


@dataclass(frozen=True, eq=False)
class Contents:
    """A copy of every field."""

    shared: Array  # by row
    separate: dict[str, bytes]  # the memory as it is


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
    sizes = np.array([math.prod(shape) for shape in shapes.values()])
    starts = np.cumsum(sizes) - sizes
    return _Rows(shapes, {name: slice(start, start + size) for name, start, size in
                          zip(shapes, starts.tolist(), sizes.tolist(), strict=True)},
                 np.repeat(list(shapes), sizes), starts,
                 int(sizes[:len(shapes) - len(layout.scratch)].sum()))


def _aligned_zeros(shape: tuple[int, ...], lines_in: int = 0) -> Array:
    size = math.prod(shape)
    memory = np.zeros(size + (lines_in + 1) * _LINE)
    first = -memory.ctypes.data // memory.itemsize % _LINE + lines_in * _LINE
    return memory[first:first + size].reshape(shape)


def _same_bits(a: Array, b: Array) -> bool:
    if a.shape == b.shape:  # For a few numbers, this is far quicker.
        return a.tobytes() == b.tobytes()
    return not np.count_nonzero(a.view(np.int64) != b.view(np.int64))


class Tiles:
    """Reads and writes fields with the vehicle as the first axis, then the part, then the row."""

    def __init__(self, layout: Layout, part_counts: Mapping[str, int], count: int, dt: float,
                 fill: float = 0.0) -> None:
        self.layout, self.part_counts, self.count, self.dt = layout, part_counts, count, dt
        self.everyone = np.arange(count)
        counts = tuple(part_counts[part] for part in layout.parts)
        self._rows = _arrange(layout, counts)
        self._shared = _aligned_zeros((len(self._rows.names), WIDTH))
        if fill:
            self._shared.fill(fill)
        self._first_lane = self._shared[:, 0].data
        self._saved_shared: Array | None = None  # a copy of that, while it is up to date
        self._is_any: dict[str, bool] = {}  # likewise, whether each shared field is not zero
        self._memory: dict[str, Array] = {}
        # The same memory in two other forms, of the separate fields alone.
        self._views: dict[str, Array] = {}
        self._bytes: dict[str, memoryview] = {}
        self.separate_fields = self._views.keys()
        self.tables = {name: np.zeros((0, columns)) for name, columns in layout.tables.items()}
        # What `write` and `set_table` have changed. Whoever follows that up empties it.
        self.changed: set[str] = set()
        # Told of a field just before `write` changes it.
        self.before_change: Callable[[str], None] | None = None
        # Told of shared fields and tables that may have changed.
        self.on_change: Callable[[Collection[str]], None] = lambda _: None
        self.revision = 0  # It rises whenever memory has moved, and views are void.
        self.version = 0  # It rises then too, and whenever a shared field changes.
        self.directory = np.zeros((4, layout.size), np.int64)
        self._addresses = slice(layout.first_slot, layout.first_slot + len(layout.fields))
        first = self.directory[FIRST]
        first[COUNT_SLOT], first.view(float)[DT_SLOT] = count, dt
        first[DT_SLOT + 1:layout.first_slot] = counts
        first[self._addresses] = (self._shared.ctypes.data
                                  + self._shared.strides[0] * self._rows.starts)
        self.directory[STRIDE, [NUMBER_SLOT, COUNT_SLOT]] = 1, -WIDTH
        self._update_directory()

    def __len__(self) -> int:
        """The number of tiles."""
        return (self.count + WIDTH - 1) // WIDTH

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy's directory would still lead to this memory."""
        raise TypeError(NO_COPIES)

    def blank(self, count: int, fill: float = 0.0) -> 'Tiles':
        """For vehicles with the same parts."""
        return Tiles(self.layout, self.part_counts, count, self.dt, fill)

    def shape(self, name: str) -> tuple[int, ...]:
        """Of one vehicle's value."""
        return self._rows.shapes[name]

    def indices(self, chosen: Chosen) -> Indices:
        """As kernel code takes them."""
        return self.everyone if chosen is None else np.ascontiguousarray(chosen, np.intp)

    def is_separate(self, name: str) -> bool:
        return name in self._views

    def memory(self, name: str) -> Array:
        """As (tiles, ..., WIDTH). A field that is shared has one tile."""
        if name not in self._memory:
            self._memory[name] = self._shared[self._rows.spans[name]].reshape(
                1, *self._rows.shapes[name], WIDTH)
        return self._memory[name]

    def first(self, name: str, index: Index = ()) -> Array:
        """The memory of the first vehicle's value, which for a shared field is that of all."""
        return self.memory(name)[0][index][..., 0]

    def separate(self, names: Iterable[str]) -> None:
        """Give each vehicle its own copy of these fields."""
        for name in names:
            if name not in self._views:
                value = self.first(name)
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

    def places(self, *names: str) -> list[int]:
        """Of every row of these fields."""
        return [self.layout.slots[name] + (row << ROW_SHIFT)
                for name in names for row in range(math.prod(self.shape(name)))]

    def shares_with(self, other: 'Tiles', name: str) -> bool:
        """Whether all the vehicles of both have one value in this field."""
        is_separate = self.is_separate(name) or other.is_separate(name)
        return not is_separate and _same_bits(self.first(name), other.first(name))

    def any(self, name: str) -> bool:
        if name in self._views:
            return bool(np.count_nonzero(self._memory[name]))
        if name not in self._is_any:
            self._is_any[name] = any(self._first_lane[self._rows.spans[name]])
        return self._is_any[name]

    def value(self, name: str, index: int = 0) -> Any:
        """One vehicle's, as a float or as lists."""
        if (view := self._views.get(name)) is not None:
            return view[divmod(index, WIDTH)].tolist()
        if not self._rows.shapes[name]:
            return self._first_lane[self._rows.spans[name].start]
        return self.first(name).tolist()

    def read(self, name: str, chosen: Chosen = None, index: Index = ()) -> Array:
        view = self._views.get(name)
        if view is None:
            shared = self.first(name, index)
            values = np.empty((self.count if chosen is None else len(chosen), *shared.shape))
            values[...] = shared
            return values
        view = view[_EVERY_LANE + index]
        if chosen is not None:
            return view[np.divmod(chosen, WIDTH)]
        if len(view) == 1:
            return view[0, :self.count].copy()
        return view.copy().reshape(len(view) * WIDTH, *view.shape[2:])[:self.count]

    def write(self, name: str, values: ArrayLike, chosen: Chosen = None,
              index: Index = ()) -> None:
        """Write one value for all the chosen vehicles, or one for each."""
        array = np.asarray(values, dtype=float)
        is_shared = name not in self._views
        old = self.first(name, index) if is_shared else self.read(name, chosen, index)
        if _same_bits(array, old):
            return
        if self.before_change:
            self.before_change(name)
        self.changed.add(name)
        if is_shared and (chosen is None or len(chosen) == self.count):
            first = array[0, ...] if array.ndim > old.ndim else array
            if _same_bits(array, first):
                self.memory(name)[(0, *index)] = first[..., None]
                self._announce_shared([name])
                return
        if chosen is None:
            self._fill(name, array, index)
        else:
            self.view(name)[_EVERY_LANE + index][np.divmod(chosen, WIDTH)] = array

    def clear(self, names: Iterable[str], chosen: Chosen) -> None:
        """Set fields to zero. It is quick for those that no vehicle uses."""
        for name in filter(self.any, names):
            self.write(name, 0, chosen)

    def set_table(self, name: str, rows: ArrayLike) -> None:
        """Data that is the same for every vehicle. An array that suits is not copied."""
        table = self.tables[name] = np.require(rows, float, ('C', 'W')).reshape(
            -1, self.layout.tables[name])
        slot = self.layout.slots[name]
        self.directory[FIRST, slot:slot + 2] = table.ctypes.data, len(table)
        self._update_directory()
        self.changed.add(name)
        self.on_change([name])

    def save(self) -> Contents:
        if self._saved_shared is None:
            self._saved_shared = self._shared[:self._rows.kept, 0].copy()
        return Contents(self._saved_shared,
                        {name: memory.tobytes() for name, memory in self._bytes.items()})

    def load(self, contents: Contents) -> set[str]:
        """Take what as many vehicles have saved. Return the shared fields that this changed."""
        differing: set[str] = set()
        if contents.shared is not self._saved_shared:
            differing = self._differing_from(contents)
            self._shared[:self._rows.kept] = contents.shared[:, None]
            self._announce_shared(differing)
            self._saved_shared = contents.shared
        if self._bytes.keys() != contents.separate.keys():
            self.separate(contents.separate)
            for name in self._bytes.keys() - contents.separate.keys():
                self._fill(name, self._first_of(contents, name))
        memory = self._bytes
        for name, saved in contents.separate.items():
            memory[name][:] = saved
        self.changed.clear()  # What follows from the fields was saved with them.
        return differing

    def append(self, vehicle: Contents) -> None:
        """Add a vehicle, from what tiles of that one alone have saved."""
        self._resize(self.count + 1)
        for name in {*self._differing_from(vehicle), *self._views, *vehicle.separate}:
            self.write(name, self._first_of(vehicle, name), np.array([self.count - 1]))

    def _differing_from(self, contents: Contents) -> set[str]:
        kept = self._rows.kept
        differs = contents.shared.view(np.int64) != self._shared[:kept, 0].view(np.int64)
        return set(self._rows.names[:kept][differs].tolist())

    def _first_of(self, contents: Contents, name: str) -> Array:
        """The value that the first vehicle has there."""
        shape = self.shape(name)
        if name in contents.separate:
            return np.frombuffer(contents.separate[name]).reshape(*shape, WIDTH)[..., 0]
        return contents.shared[self._rows.spans[name]].reshape(shape)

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
        for name, workspace in zip(self.layout.workspaces, workspaces, strict=True):
            directory[FIRST, self.layout.slots[name]] = workspace.ctypes.data
        directory[CURRENT] = directory[FIRST]
        return directory, [scratch, *workspaces]

    def _announce_shared(self, names: Collection[str]) -> None:
        self._saved_shared, self._is_any = None, {}
        self.version += 1
        self.on_change(names)

    def _update_directory(self) -> None:
        directory = self.directory
        directory[CURRENT], strided = directory[FIRST], np.flatnonzero(directory[STRIDE])
        directory[STRIDED, 0], directory[STRIDED, 1:len(strided) + 1] = len(strided), strided
        self.revision += 1
        self.version += 1

    def _resize(self, count: int) -> None:
        self.count = self.directory[FIRST, COUNT_SLOT] = count
        self.everyone = np.arange(count)
        self._update_directory()
        for name in self._views:
            if len(old := self._memory[name]) != len(self):
                self._allocate(name)[:len(old)] = old[:len(self)]

    def _allocate(self, name: str) -> Array:
        slot = self.layout.slots[name]
        # Fields that began at the same place in a page would crowd each other out of the cache.
        memory = _aligned_zeros((len(self), *self.shape(name), WIDTH), 5 * slot % 64)
        self._memory[name] = memory
        self._bytes[name] = memory.reshape(-1).view(np.uint8).data
        self._views[name] = np.moveaxis(memory, -1, 1)
        self.directory[[FIRST, STRIDE], slot] = memory.ctypes.data, memory[:1].nbytes
        self._update_directory()
        return memory

    def _fill(self, name: str, array: Array, index: Index = ()) -> None:
        """Lanes beyond the count are left at zero, so that they switch no model on."""
        view = self.view(name)[_EVERY_LANE + index]
        if len(view) == 1:
            view[0, :self.count] = array
            return
        full, rest = divmod(self.count, WIDTH)
        array = np.broadcast_to(array, (self.count, *view.shape[2:]))
        view[:full] = array[:full * WIDTH].reshape(view[:full].shape)
        view[full:, :rest] = array[full * WIDTH:]
