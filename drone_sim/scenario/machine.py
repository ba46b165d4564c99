"""A small compiled machine that runs a scenario's script after every step, on a tile at a time.

An instruction is (operation, result, a, b, c). Operands are registers, which hold a number for
each vehicle. So a scenario needs no compiling of its own, and costs little beside the physics.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Tile, kernel, large_kernel, row_at, run_program
from drone_sim.kernel.layout import ROW_SHIFT
from drone_sim.quantity import Array

(LOAD, STORE, SET, SKIP, SIZE, LOOK_UP, ADD, SUBTRACT, MULTIPLY, DIVIDE, LESS, AT_MOST, EQUAL, AND,
 OR, AND_NOT, ABS, MIN, MAX, SQRT, POWER, MODULO, ATAN2, SIN, COS, EXP, LOG, FLOOR) = range(28)
# The registers that say which runs go on, and which wait for Python.
ALIVE, ATTENTION = 0, 1


@kernel
def _any(values: Array, count: int) -> bool:
    found = False
    for lane in range(count):
        found |= values[lane] != 0
    return found


@kernel
def _look_up(table: Array, column: int, time: float, is_linear: int) -> float:
    low, high = 0, len(table)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if table[middle, 0] <= time + 1e-9 else (low, middle)
    if not is_linear or high == len(table) or time <= table[low, 0]:
        return table[low, column]
    share = (time - table[low, 0]) / (table[high, 0] - table[low, 0])
    return table[low, column] + share * (table[high, column] - table[low, column])


@kernel
def _function(operation: int, x: float, y: float) -> float:
    if operation == POWER:
        return x**y
    if operation == MODULO:
        return x - y * np.floor(x / y)
    if operation == ATAN2:
        return np.arctan2(x, y)
    if operation == SIN:
        return np.sin(x)
    if operation == COS:
        return np.cos(x)
    if operation == EXP:
        return np.exp(x)
    return np.log(x) if operation == LOG else np.floor(x)


@large_kernel
def _calculate(operation: int, out: Array, x: Array, y: Array, count: int) -> None:
    # A loop for each, so that each is vectorised.
    if operation == SET:
        for lane in range(count):
            out[lane] = y[lane] if x[lane] != 0 else out[lane]
    elif operation == AND:
        for lane in range(count):
            out[lane] = (x[lane] != 0) & (y[lane] != 0)
    elif operation == AND_NOT:
        for lane in range(count):
            out[lane] = (x[lane] != 0) & (y[lane] == 0)
    elif operation == OR:
        for lane in range(count):
            out[lane] = (x[lane] != 0) | (y[lane] != 0)
    elif operation == LESS:
        for lane in range(count):
            out[lane] = x[lane] < y[lane]
    elif operation == AT_MOST:
        for lane in range(count):
            out[lane] = x[lane] <= y[lane]
    elif operation == EQUAL:
        for lane in range(count):
            out[lane] = x[lane] == y[lane]
    elif operation == ADD:
        for lane in range(count):
            out[lane] = x[lane] + y[lane]
    elif operation == SUBTRACT:
        for lane in range(count):
            out[lane] = x[lane] - y[lane]
    elif operation == MULTIPLY:
        for lane in range(count):
            out[lane] = x[lane] * y[lane]
    elif operation == DIVIDE:
        for lane in range(count):
            out[lane] = x[lane] / y[lane]
    elif operation == ABS:
        for lane in range(count):
            out[lane] = abs(x[lane])
    elif operation == SQRT:
        for lane in range(count):
            out[lane] = np.sqrt(x[lane])
    elif operation == MIN:
        for lane in range(count):
            out[lane] = np.minimum(x[lane], y[lane])
    elif operation == MAX:
        for lane in range(count):
            out[lane] = np.maximum(x[lane], y[lane])
    else:
        for lane in range(count):
            out[lane] = _function(operation, x[lane], y[lane])


@large_kernel
def _execute(code: Any, registers: Array, tile: Tile, table: Array) -> None:
    line, count = 0, tile.count
    while line < len(code):
        operation, a, b, c = code[line, 0], code[line, 2], code[line, 3], code[line, 4]
        out, x = registers[code[line, 1]], registers[a]
        line += 1
        if operation == SKIP:  # to line c, unless a holds for some vehicle
            if not _any(x, count):
                line = c
        elif operation == LOAD:  # from the place c in the tile
            field = row_at(tile, c)
            for lane in range(count):
                out[lane] = field[lane]
        elif operation == STORE:  # b to the place c, where a holds
            field, values = row_at(tile, c), registers[b]
            for lane in range(count):
                field[lane] = values[lane] if x[lane] != 0 else field[lane]
        elif operation == SIZE:  # the sum of the magnitudes of b rows, from the place c
            for lane in range(count):
                out[lane] = 0.0
            for row in range(b):
                field = row_at(tile, c + (row << ROW_SHIFT))
                for lane in range(count):
                    out[lane] += abs(field[lane])
        elif operation == LOOK_UP:  # column b at the time a, interpolated if c
            value = _look_up(table, b, x[0], c)
            for lane in range(count):
                out[lane] = value
        else:
            _calculate(operation, out, x, registers[b], count)


def run_script(
    tiles: Sequence[Tile], registers: Array, code: Any, table: Array, step: Any, observe: Any,
    until: float, at_once: bool,
) -> int:
    """Step each tile and run the script, until that step count or until it needs attention.

    With `at_once`, it first runs on the present state. Return how many tiles need attention.
    """
    waiting = 0
    for number in range(len(tiles)):
        tile, own, is_due = tiles[number], registers[number], at_once
        while _any(own[ALIVE], tile.count) and not _any(own[ATTENTION], tile.count):
            if not is_due:
                if tile.step_count[0] >= until:
                    break
                run_program(tile, step)
            is_due = False
            run_program(tile, observe)
            _execute(code, own, tile, table)
        waiting += _any(own[ATTENTION], tile.count)
    return waiting
