"""The events in a file from the Crazyflie's micro-SD deck, as columns."""

import re
import struct
import zlib
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited
from drone_sim.quantity import Array

MAX_BYTES = 200_000_000
_CLOCKS = {1: ('<u4', 1e-3), 2: ('<u8', 1e-6)}  # by version: a time's type, and its unit in s
_EVENT = re.compile(rb'(..)[^\0]{0,200}\0(..)', re.DOTALL)
_VARIABLE = re.compile(rb'([ -~]{1,200})\(([bBhHiIef])\)\0')

Event = tuple[Array, dict[str, Array]]  # its times, and its variables


def read_usd(path: Path, notes: list[str]) -> list[Event]:
    data = read_limited(path, MAX_BYTES, 'log a shorter flight.')
    (clock, unit), end = _CLOCKS[data[1]], len(data)
    kinds, at = _header(path, data)
    sizes = {key: 2 + np.dtype(clock).itemsize + sum(
        np.dtype(code).itemsize for code in types.values()) for key, types in kinds.items()}
    is_whole = struct.pack('<I', zlib.crc32(data[:-4])) == data[-4:]
    records: dict[bytes, list[bytes]] = {key: [] for key in kinds}
    while (key := data[at:at + 2]) in sizes and at + sizes[key] <= end:
        records[key].append(data[at + 2:at + sizes[key]])
        at += sizes[key]
    if not is_whole:
        notes.append('Its checksum is wrong, so it is damaged or was not closed; the first '
                     f'{at:,} of its {end:,} bytes are read.')
    events = []
    for key, types in kinds.items():
        rows = np.frombuffer(b''.join(records[key]), [('()', clock), *types.items()])
        with np.errstate(invalid='ignore'):
            events.append((unit * rows['()'], {name: rows[name].astype(float) for name in types}))
    return events


def _header(path: Path, data: bytes) -> tuple[dict[bytes, dict[str, str]], int]:
    """Return the types of the variables by each event's number, and where the records begin."""
    damaged = InputError(f"{path}: this is a log of the Crazyflie's micro-SD deck, but its header "
                         'is cut short or damaged; copy it again.')
    kinds, at = dict[bytes, dict[str, str]](), 5
    for _ in range(int.from_bytes(data[3:5], 'little')):
        if not (event := _EVENT.match(data, at)):
            raise damaged
        kinds[event[1]], at = (types := {}), event.end()
        for index in range(int.from_bytes(event[2], 'little')):
            if not (variable := _VARIABLE.match(data, at)):
                raise damaged
            name, at = variable[1].decode(), variable.end()
            # A configuration may list a variable twice.
            types[f'{name}({index})' if name in types else name] = '<' + variable[2].decode()
    return kinds, at
