"""The table through which vehicles exchange their wakes. It has a row for each."""

from collections.abc import Sequence

from drone_sim.kernel.lanes import WIDTH, Tile, Vector
from drone_sim.quantity import Array

# What a vehicle puts in at every step. Vectors are in the world frame, and take three columns.
POSITION, DIRECTION, DRIFT = 0, 3, 6
STRENGTH, MOVING_COLUMNS = 9, 10
# What it puts in after a write. With a SPREAD, its wake is a bell and not a jet.
LENGTH, SIZE, SPREAD, FOCUS, AREA, REACH, DIAMETER, ROTORS = range(10, 18)
FIXED_COLUMNS = 8
# What it gets: the force of bells, and the sum of the jets' weighted directions.
PUSH, FLOW = 18, 19
# Then come, for each rotor, its arm and the square of the jets' speed there.
FIRST_ROTOR, SQUARED_SPEED, PER_ROTOR = 22, 3, 4

# Adding this rounds a term to a whole multiple of 2^-36. Sums of such are exact, so they don't
# depend on the order, and so not on who else is in the air.
_ROUNDER = 1.5 * 2.0**16


def vector_at(table: Array, row: int, column: int) -> Vector:
    return table[row, column], table[row, column + 1], table[row, column + 2]


def add_exactly(table: Array, row: int, column: int, value: float) -> None:
    table[row, column] += (value + _ROUNDER) - _ROUNDER


def give_sizes(tiles: Sequence[Tile], table: Array) -> None:
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            row = number * WIDTH + lane
            for column in range(FIXED_COLUMNS):
                table[row, MOVING_COLUMNS + column] = tile.wake_sizes[column, lane]


def give_wakes(tiles: Sequence[Tile], table: Array) -> None:
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            row = number * WIDTH + lane
            for column in range(MOVING_COLUMNS):
                table[row, column] = tile.wake[column, lane]
            for column in range(PUSH, FIRST_ROTOR):
                table[row, column] = 0.0
        for index in range(tile.rotor_count):
            arm, first = tile.rotors[index].arm_world, FIRST_ROTOR + PER_ROTOR * index
            for lane in range(tile.count):
                row = number * WIDTH + lane
                table[row, first], table[row, first + 1], table[row, first + 2] = arm[lane]
                table[row, first + SQUARED_SPEED] = 0.0


def take_sums(tiles: Sequence[Tile], table: Array) -> None:
    for number in range(len(tiles)):
        tile = tiles[number]
        for lane in range(tile.count):
            tile.wake_push[lane] = table[number * WIDTH + lane, PUSH]
            tile.wake_flow[lane] = vector_at(table, number * WIDTH + lane, FLOW)
        for index in range(tile.rotor_count):
            rotor, column = tile.rotors[index], FIRST_ROTOR + PER_ROTOR * index + SQUARED_SPEED
            for lane in range(tile.count):
                rotor.squared_wake_speed[lane] = table[number * WIDTH + lane, column]
