"""Finding who is in whose wake.

Each source keeps a list of those within a margin of its wake. It looks again, through a hashed
grid, once its wake or any vehicle has moved by half of that margin.
"""

import math

import numpy as np

from drone_sim.kernel.lanes import Vector
from drone_sim.kernel.vectors import absolute, add_scaled, dot, norm, subtract
from drone_sim.physics.models.wake import table as column
from drone_sim.physics.models.wake.shapes import add_wake, bend, radius
from drone_sim.physics.models.wake.table import vector_at
from drone_sim.quantity import Array, Indices

# Of `seen`: a wake's position, direction and drift when its list was made, and then the vehicle's
# position when the grid was.
_PLACED_AT, _SEEN_COLUMNS = 9, 12
# Of `lists`: the vehicle's cell, the next one in its bucket, and its list.
_CELL, _NEXT, _COUNT, _FIRST_LISTED = 0, 3, 4, 5
_MOST_LISTED = 27  # A source with more looks at every step.
_NO_LIST = -1
_LEEWAY = 1 / 8  # of a cell: how far a wake or a vehicle may move


def workspace(count: int) -> tuple[Array, Indices, Indices]:
    """The arguments of `sum_wakes` after the table and the sizes."""
    return (np.zeros((count, _SEEN_COLUMNS)),
            np.zeros((count, _FIRST_LISTED + _MOST_LISTED), np.int64),
            np.zeros(2**(2 * count).bit_length(), np.int64))


def _moved(table: Array, seen: Array, row: int, first: int, first_seen: int) -> float:
    """At least the distance, and quicker."""
    x, y, z = absolute(subtract(vector_at(table, row, first), vector_at(seen, row, first_seen)))
    return x + y + z


def _bucket(x: int, y: int, z: int, buckets: Indices) -> int:
    return (x * 73856093 + y * 19349663 + z * 83492791) & (len(buckets) - 1)


def _fill_grid(table: Array, cell: float, seen: Array, lists: Indices, buckets: Indices) -> None:
    for bucket in range(len(buckets)):
        buckets[bucket] = -1
    for row in range(len(table)):
        lists[row, _COUNT] = _NO_LIST
        for axis in range(3):
            seen[row, _PLACED_AT + axis] = table[row, column.POSITION + axis]
            lists[row, _CELL + axis] = math.floor(table[row, column.POSITION + axis] / cell)
        if table[row, column.AREA] > 0.0:
            bucket = _bucket(lists[row, _CELL], lists[row, _CELL + 1], lists[row, _CELL + 2],
                             buckets)
            lists[row, _NEXT], buckets[bucket] = buckets[bucket], row


def _could_meet(table: Array, source: int, place: Vector, reach: float, leeway: float) -> bool:
    """Whether a vehicle there could be in the wake, once each has moved by the leeway."""
    offset = subtract(place, vector_at(table, source, column.POSITION))
    direction, length = vector_at(table, source, column.DIRECTION), table[source, column.LENGTH]
    along = dot(offset, direction)
    slack = leeway * (2.0 + (radius(table, source, length) + reach) / length)
    if not -slack < along < length + slack:
        return False
    along = max(along, 0.0)
    drift, here = vector_at(table, source, column.DRIFT), bend(table, source, along)
    aside = add_scaled(add_scaled(offset, -dot(offset, direction), direction), -here, drift)
    most = (radius(table, source, along + slack) + reach + 2.0 * leeway
            + norm(drift) * (bend(table, source, along + slack) - here))
    return dot(aside, aside) < most * most


def _visit(table: Array, seen: Array, lists: Indices, source: int, row: int,
           leeway: float) -> None:
    if row != source and table[row, column.AREA] > 0.0 and _could_meet(
            table, source, vector_at(seen, row, _PLACED_AT), table[row, column.REACH], leeway):
        add_wake(table, source, row)
        if lists[source, _COUNT] < _MOST_LISTED:
            lists[source, _FIRST_LISTED + lists[source, _COUNT]] = row
        lists[source, _COUNT] += 1


def _cells(table: Array, source: int, axis: int, margin: float, cell: float) -> tuple[int, int]:
    """The first along this axis that a wake could touch, and the one after the last."""
    length, start = table[source, column.LENGTH], table[source, column.POSITION + axis]
    straight = length * table[source, column.DIRECTION + axis]
    bent = straight + bend(table, source, length) * table[source, column.DRIFT + axis]
    low = start + max(min(min(straight, bent), 0.0), -length) - margin
    high = start + min(max(max(straight, bent), 0.0), length) + margin
    return math.floor(low / cell), math.floor(high / cell) + 1


def _look(table: Array, cell: float, reach: float, seen: Array, lists: Indices, buckets: Indices,
          source: int) -> None:
    """Add its wake to all that are in it, and list them."""
    leeway, lists[source, _COUNT] = _LEEWAY * cell, 0
    for part in range(_PLACED_AT):
        seen[source, part] = table[source, part]
    margin = radius(table, source, table[source, column.LENGTH]) + reach + 2.0 * leeway
    west, east = _cells(table, source, 0, margin, cell)
    south, north = _cells(table, source, 1, margin, cell)
    bottom, top = _cells(table, source, 2, margin, cell)
    if float(east - west) * float(north - south) * float(top - bottom) > len(table):
        for row in range(len(table)):
            _visit(table, seen, lists, source, row, leeway)
        return
    for x in range(west, east):
        for y in range(south, north):
            for z in range(bottom, top):
                row = buckets[_bucket(x, y, z, buckets)]
                while row >= 0:
                    if (lists[row, _CELL] == x and lists[row, _CELL + 1] == y
                            and lists[row, _CELL + 2] == z):
                        _visit(table, seen, lists, source, row, leeway)
                    row = lists[row, _NEXT]


def sum_wakes(table: Array, seen: Array, lists: Indices, buckets: Indices, cell: float,
              reach: float, is_new: bool) -> None:
    """Fill in what each vehicle gets. `reach` is the largest, and `is_new` says that sizes are."""
    leeway, furthest = _LEEWAY * cell, 0.0
    for row in range(len(table)):
        furthest = max(furthest, _moved(table, seen, row, column.POSITION, _PLACED_AT))
    if is_new or furthest > leeway:
        _fill_grid(table, cell, seen, lists, buckets)
    for source in range(len(table)):
        if table[source, column.STRENGTH] > 0.0:
            length, count = table[source, column.LENGTH], lists[source, _COUNT]
            moved = (_moved(table, seen, source, column.POSITION, column.POSITION)
                     + length * _moved(table, seen, source, column.DIRECTION, column.DIRECTION)
                     + bend(table, source, length)
                     * _moved(table, seen, source, column.DRIFT, column.DRIFT))
            if moved > leeway or not _NO_LIST < count <= _MOST_LISTED:
                _look(table, cell, reach, seen, lists, buckets, source)
            else:
                for place in range(count):
                    add_wake(table, source, lists[source, _FIRST_LISTED + place])
