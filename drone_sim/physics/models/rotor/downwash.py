"""The push of one vehicle's wake on another below it.

Away from the source it is gym-pybullet-drones' fit, scaled by the source's thrust T:
F = T·(area/Δz²)·exp(-½·(Δxy/β)²), with β = spread·(Δz - focus). Close to the source, Δz² is
kept above the area and β above the source's size, and F fades out at both ends of the wake.
"""

import math
from collections.abc import Sequence

import numpy as np

from drone_sim.kernel.elementary import smooth_step
from drone_sim.kernel.lanes import WIDTH, Tile, lanes, maximum, where
from drone_sim.kernel.vectors import add_scaled, dot, up_in_body
from drone_sim.physics.model import FORCES, Model, Phase
from drone_sim.physics.models.rotor.thrust import rotor_thrust
from drone_sim.quantity import Array, Indices, Quantity
from drone_sim.vehicle import Vehicle

WAKE_LENGTH_M = 10.0
_FADE_LENGTH_M = 2.0
_WIDTHS = 5.0  # beyond this many β, the force is under 4e-6 of its peak
# Pushes are summed in two parts, as whole multiples of these forces in N. Such sums are exact, so
# they don't depend on the order, and so not on who else is in the air.
_COARSE_N, _FINE_N = 2.0**-25, 2.0**-65

# The columns of the table of wakes, which has a row per vehicle.
_X, _Y, _Z, _THRUST, _AREA, _SPREAD, _FOCUS, _SIZE, _FORCE, COLUMNS = range(10)


def wake_source(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        up, upward = up_in_body(tile.orientation[i]), 0.0
        for rotor in tile.rotors:
            upward += rotor_thrust(tile, rotor, i) * dot(rotor.axis[i], up)
        # The air's density has moved on, which must not show for the others.
        if phase == Phase.START:
            upward = where(tile.was_changed[i] > 0.0, upward, tile.wake[i][3])
        tile.wake[i] = tile.position_world[i] + (
            maximum(upward, 0.0), tile.downwash_area[i], tile.downwash_spread[i],
            tile.downwash_focus[i], tile.wake_size[i])


def downwash(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.force_body[i] = add_scaled(tile.force_body[i], -tile.downwash_force[i],
                                        up_in_body(tile.orientation[i]))


def exchange(tiles: Sequence[Tile], table: Array) -> None:
    """Give the vehicles the forces in their rows of the table, and the table their wakes."""
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            tile.downwash_force[lane] = table[number * WIDTH + lane, _FORCE]
            for column in range(_FORCE):
                table[number * WIDTH + lane, column] = tile.wake[column, lane]


def _at_least(value: float, least: float) -> float:
    """max(value, least), with the corner rounded off within a quarter of `least`."""
    overlap = max(0.25 * least - abs(value - least), 0.0)
    return max(value, least) + overlap * overlap / least


def _width(table: Array, source: int, drop: float) -> float:
    return _at_least(table[source, _SPREAD] * (drop - table[source, _FOCUS]), table[source, _SIZE])


def _push(table: Array, source: int, below: int) -> float:
    drop = table[source, _Z] - table[below, _Z]
    if not 0.0 < drop < WAKE_LENGTH_M:
        return 0.0
    east, north = table[source, _X] - table[below, _X], table[source, _Y] - table[below, _Y]
    width = _width(table, source, drop)
    widths_squared = (east * east + north * north) / (width * width)
    if widths_squared > _WIDTHS * _WIDTHS:
        return 0.0
    near = math.sqrt(table[below, _AREA])
    share = near / _at_least(drop, near)
    fade = smooth_step(drop / near) * smooth_step((WAKE_LENGTH_M - drop) / _FADE_LENGTH_M)
    return table[source, _THRUST] * share * share * fade * math.exp(-0.5 * widths_squared)


def _bucket(x: int, y: int, z: int, buckets: int) -> int:
    # The 18 cells around a vehicle must fall in different buckets, or a wake would count twice.
    block = (x // 3) * 73856093 + (y // 3) * 19349663 + (z // 2) * 83492791
    return (block % (buckets // 18)) * 18 + (x % 3) * 6 + (y % 3) * 2 + z % 2


def _is_placed(table: Array, row: int) -> bool:
    return abs(table[row, _X]) + abs(table[row, _Y]) + abs(table[row, _Z]) < 1e9


def sum_wakes(table: Array, first_in_bucket: Indices, next_in_bucket: Indices) -> None:
    """Fill in the forces. A hashed grid of cells as large as a wake finds the neighbours."""
    rows, buckets, cell = len(table), len(first_in_bucket), 1e-3
    for row in range(rows):
        cell = max(cell, _WIDTHS * _width(table, row, WAKE_LENGTH_M))
    for bucket in range(buckets):
        first_in_bucket[bucket] = -1
    for row in range(rows):
        if table[row, _THRUST] * table[row, _SPREAD] > 0.0 and _is_placed(table, row):
            bucket = _bucket(math.floor(table[row, _X] / cell), math.floor(table[row, _Y] / cell),
                             math.floor(table[row, _Z] / WAKE_LENGTH_M), buckets)
            next_in_bucket[row], first_in_bucket[bucket] = first_in_bucket[bucket], row
    for row in range(rows):
        coarse = fine = 0.0
        if table[row, _AREA] > 0.0 and _is_placed(table, row):
            x, y = math.floor(table[row, _X] / cell), math.floor(table[row, _Y] / cell)
            z = math.floor(table[row, _Z] / WAKE_LENGTH_M)
            for near in range(18):
                source = first_in_bucket[
                    _bucket(x + near // 6 - 1, y + near // 2 % 3 - 1, z + near % 2, buckets)]
                while source >= 0:
                    push = _push(table, source, row)
                    if push > 0.0:
                        whole = np.floor(push / _COARSE_N) * _COARSE_N
                        coarse += whole
                        fine += np.floor((push - whole) / _FINE_N) * _FINE_N
                    source = next_in_bucket[source]
        table[row, _FORCE] = coarse + fine


def _describe(vehicle: Vehicle, _: float) -> dict[str, float]:
    """The source's size is the distance from its vertical axis to its furthest hub."""
    return {'wake_size': math.sqrt(max([1e-4, *((rotor.position[:2]**2).sum()
                                                for rotor in vehicle.rotors)]))}


# The engine sets in_wakes where one vehicle can push another, and was_changed before a start.
WAKE_SOURCE = Model(
    wake_source, (Phase.AFTER, Phase.START), switches=('in_wakes',), outputs={'wake': _FORCE},
    constants={'in_wakes': 1, 'was_changed': 1, 'wake_size': 1}, describe=_describe)
DOWNWASH = Model(
    downwash, FORCES, switches=('in_wakes',), state={'downwash_force': 1},
    quantities=(Quantity('downwash.force', 'N', "Downward push of other vehicles' wakes"),))
