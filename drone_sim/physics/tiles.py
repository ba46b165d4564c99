"""The memory of a batch: tiles of WIDTH vehicles, and access to it by field name."""

import mmap
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.physics.kernel.lanes import WIDTH
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.contact import MAX_CONTACT_POINTS
from drone_sim.vehicle.rotor import MAX_ROTORS

Chosen = NDArray[np.intp] | None  # indices of vehicles, or all of them

# A field `rotor.x` is `tile.rotors[n].x`, for n below `tile.rotor_count`.
_PARTS = {'rotor': MAX_ROTORS, 'point': MAX_CONTACT_POINTS}
_CACHE_LINE = 64


def tile_layout(fields: Mapping[str, int]) -> np.dtype[Any]:
    """One record with every field as (rows, WIDTH), so that all strides are constants."""
    def members(part: str) -> list[Any]:
        return [(name.rpartition('.')[2], 'f8', (rows, WIDTH) if rows > 1 else (WIDTH,))
                for name, rows in fields.items() if name.rpartition('.')[0] == part]

    header = [('count', 'i8'), ('dt', 'f8'), *((f'{part}_count', 'i8') for part in _PARTS)]
    padding = ('padding', 'u1', (-8 * len(header) % _CACHE_LINE,))
    outline = ('outline', 'f8', (MAX_CONTACT_POINTS, 4))  # the same for every vehicle
    parts = [(f'{part}s', np.dtype(members(part), align=True), (most,))
             for part, most in _PARTS.items()]
    return np.dtype([*header, padding, outline, *members(''), *parts], align=True)


class Tiles:
    """Reads and writes fields with the vehicle as the first axis, then the part, then the row."""

    def __init__(self, layout: np.dtype[Any], vehicle: Vehicle, count: int, dt: float) -> None:
        self.vehicle, self.count, self.dt = vehicle, count, dt
        self.part_counts = {'rotor': len(vehicle.rotors), 'point': len(vehicle.contact_points)}
        # Mapped memory is aligned, and the pages of unused rotors and models cost nothing.
        memory = mmap.mmap(-1, -(-count // WIDTH) * layout.itemsize, access=mmap.ACCESS_COPY)
        self.records = np.frombuffer(memory, layout)
        self.memory = np.frombuffer(memory, float).reshape(len(self.records), -1)
        self.records['count'] = np.minimum(WIDTH, np.arange(count, 0, -WIDTH))
        self.records['dt'] = dt
        self.records['outline'][:, :len(vehicle.contact_points)] = vehicle.contact_points
        for part, number in self.part_counts.items():
            self.records[f'{part}_count'] = number
        self._views: dict[str, Array] = {}
        self.written: set[str] = set()  # the fields that `write` has reached

    def view(self, name: str) -> Array:
        """The field's own memory, as (tiles, WIDTH, ...)."""
        if name not in self._views:
            part, _, member = name.rpartition('.')
            owner = self.records[f'{part}s'][:, :self.part_counts[part]] if part else self.records
            self._views[name] = np.moveaxis(owner[member], -1, 1)
        return self._views[name]

    def offset(self, name: str, *index: int) -> int:
        """Where a row of a field is, within each tile's row of `memory`."""
        row = self.view(name)[0]
        for number in index:
            row = row[:, number]
        return (row.ctypes.data - self.memory.ctypes.data) // row.itemsize

    def read(self, name: str, chosen: Chosen = None) -> Array:
        view = self.view(name)
        if chosen is not None:
            return view[np.divmod(chosen, WIDTH)]
        if len(view) == 1:
            return view[0, :self.count].copy()
        return view.copy().reshape(len(view) * WIDTH, *view.shape[2:])[:self.count]

    def write(self, name: str, values: ArrayLike, chosen: Chosen = None) -> None:
        """Write one value for all the chosen vehicles, or one for each."""
        view, array = self.view(name), np.asarray(values, dtype=float)
        self.written.add(name)
        if chosen is not None:
            view[np.divmod(chosen, WIDTH)] = array
            return
        if len(view) == 1:
            view[0, :self.count] = array
            return
        full, rest = divmod(self.count, WIDTH)
        array = np.broadcast_to(array, (self.count, *view.shape[2:]))
        view[:full] = array[:full * WIDTH].reshape(view[:full].shape)
        view[full:, :rest] = array[full * WIDTH:]
