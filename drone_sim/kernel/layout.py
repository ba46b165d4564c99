"""The names that kernel code can use, and where a batch's directory has each.

A directory has a slot for the count of vehicles, the step, the count of each kind of part, and the
address of each field. Its rows hold the values for the first tile, the change from one tile to the
next, and the values for the tile in hand. A field that all vehicles share has no change. So a
model is compiled once, and runs on any vehicle, whichever fields that has to itself. A last row
holds how many slots do change, and then which.
"""

import hashlib
import itertools
from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import NDArray

DIRECTORY_ROWS = 4
FIRST, STRIDE, CURRENT, STRIDED = range(DIRECTORY_ROWS)
# The first slot holds the number of the tile in hand.
NUMBER_SLOT, COUNT_SLOT, DT_SLOT = range(3)
# A place is one row of a field: the field's slot, plus the row shifted by this many bits.
ROW_SHIFT = 16
ANY_FIELD = '*'  # the name of a field that is found by its place

Row = tuple[str, int]  # one number of a field, counted through all its parts


class Layout:
    """`fields` gives each one's rows, `parts` each kind's plural, and `tables` each one's columns.

    The field `rotor.x` is `tile.rotors[n].x`, for n below `tile.rotor_count`. Each thread has its
    own copy of the fields in `scratch`, and of the tables in `workspaces`. Of the scratch,
    only the fields in `shown` are ever read from outside the models.
    """

    def __init__(
        self, fields: Mapping[str, int], parts: Mapping[str, str], tables: Mapping[str, int],
        scratch: Collection[str], workspaces: Collection[str] = (), shown: Collection[str] = (),
    ) -> None:
        self.fields = {name: fields[name] for name in sorted(fields, key=scratch.__contains__)}
        self.parts, self.tables, self.scratch = dict(parts), dict(tables), frozenset(scratch)
        self.workspaces = tuple(workspaces)
        self.hidden = self.scratch - {*shown}
        self.part_named = {plural: part for part, plural in parts.items()}
        self.count_slots = {f'{part}_count': slot for slot, part in enumerate(parts, DT_SLOT + 1)}
        self.first_slot = DT_SLOT + 1 + len(parts)
        # A table has a second slot, for its length.
        self.slots = dict(zip(self.fields, itertools.count(self.first_slot))) | dict(
            zip(tables, itertools.count(self.first_slot + len(fields), 2)))
        self.size = self.first_slot + len(fields) + 2 * len(tables)
        described = self.fields, parts, tables, sorted(self.hidden), self.workspaces
        self._digest = hashlib.sha256(repr(described).encode()).hexdigest()

    def __repr__(self) -> str:
        """Layouts with the same text share their compiled code."""
        return f'Layout({self._digest})'


def take_tile(directory: NDArray[np.int64], number: int) -> None:
    """Kernel code, which `tiles[number]` runs: bring the row of the tile in hand up to date."""
    if directory[CURRENT, NUMBER_SLOT] != number:
        for place in range(1, directory[STRIDED, 0] + 1):
            slot = directory[STRIDED, place]
            directory[CURRENT, slot] = directory[FIRST, slot] + number * directory[STRIDE, slot]


def part_of(field: str) -> str:
    """Empty for a field of the whole vehicle."""
    return field.rpartition('.')[0]
