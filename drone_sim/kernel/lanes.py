"""The kernel's primitives, as plain Python.

A tile holds up to WIDTH vehicles, one per lane. Uncompiled, `for i in lanes(tile)` visits each
vehicle and `tile.field[i]` is a float, or a tuple of floats. The compiler gives these same
names a second meaning, in which `i` is several lanes at once. So a model can't branch on a lane's
value: it uses `where`, and `any_lane` to skip work that would change nothing.

Code that runs seldom is given numpy arrays, in which `i` stands for all the vehicles at once.
Exports give it the symbols of symbols.py.

Like their compiled forms, these functions return NaN or infinity and never raise.
"""

import functools
import math
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from drone_sim.kernel.symbols import Symbol, apply

WIDTH = 32

Tile = Any
Lane = Any
Real = Any  # a float, or one per lane
Vector = tuple[Real, Real, Real]
Quaternion = tuple[Real, Real, Real, Real]

_Function = TypeVar('_Function', bound=Callable[..., Any])


def large_kernel(function: _Function) -> _Function:
    """Mark a function that would take too long to compile into each caller."""
    vars(function)['is_large'] = True
    return function


def is_large(function: object) -> bool:
    return hasattr(function, 'is_large')


def primitive(on_symbols: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """For a function whose own arithmetic would give an export a wrong derivative."""
    def mark(on_numbers: Any) -> Any:
        @functools.wraps(on_numbers)
        def either(*values: Real) -> Any:
            return (on_symbols if Symbol in map(type, values) else on_numbers)(*values)

        vars(either)['on_numbers'] = on_numbers
        return either

    return mark


def lanes(tile: Tile) -> Any:
    return tile.lanes


def row_at(tile: Tile, place: int) -> Any:
    """One row of a field that is chosen at run time. `Tiles.place` gives its place."""
    return tile.row_at(place)


def put_rows(numbers: Any, start: int, i: Lane, values: tuple[Real, ...]) -> None:
    """From `start` on, the array has the values of one lane after another.

    It needs room for whole packs of lanes.
    """
    numbers[start + len(values) * i:][:len(values)] = values


def table_entry(table: Any, span: tuple[int, int], row: Real, column: int) -> Real:
    """Each lane has a row of its own. It counts from the span's start, and lies within that."""
    if type(row) is not Symbol:
        return table[span[0] + np.asarray(row, int), column]
    entry = table[span[0], column]
    for later in range(1, span[1] - span[0]):
        entry = where(row >= later, table[span[0] + later, column], entry)
    return entry


def where(condition: Any, if_true: Real, if_false: Real) -> Real:
    if type(condition) is np.ndarray:
        return np.where(condition, if_true, if_false)
    if type(condition) is Symbol:
        return apply('where', condition, if_true, if_false)
    return if_true if condition else if_false


def any_lane(condition: Any) -> bool:
    if type(condition) is Symbol:
        return True
    return bool(condition.any() if type(condition) is np.ndarray else condition)


def plus_product(c: Real, a: Real, b: Real) -> Real:
    """c + a·b. Compiled, it is one instruction, which rounds once."""
    return c + a * b


def minus_product(c: Real, a: Real, b: Real) -> Real:
    """c - a·b, likewise."""
    return c - a * b


def minimum(a: Real, b: Real) -> Real:
    return where(b < a, b, a)


def maximum(a: Real, b: Real) -> Real:
    return where(b > a, b, a)


def sqrt(x: Real) -> Real:
    if type(x) in (np.ndarray, Symbol):
        return np.sqrt(x)
    return math.sqrt(x) if x >= 0 else math.nan


def exact_exp(x: Real) -> Real:
    """To the last bit, for derived values. In a step, elementary.exp is far quicker."""
    return apply('exp', x)


def floor(x: Real) -> Real:
    return x // 1.0


def to_bits(x: Real) -> Any:
    """The float's 64 bits, as an integer. Mask it after >>: compiled code gives it a sign."""
    if type(x) is Symbol:
        raise TypeError('An export has no random numbers.')
    if type(x) is np.ndarray:
        return np.array(x, float).view(np.int64)
    return int.from_bytes(struct.pack('<d', x), 'little')


def from_bits(bits: Any) -> Real:
    if type(bits) is np.ndarray:
        return bits.view(float)
    return struct.unpack('<d', (bits % 2**64).to_bytes(8, 'little'))[0]


def run_model(model: Any, tile: Tile, stage: int) -> None:
    """Call a model: here a function, and in compiled code its address."""
    model(tile, stage)


def run_program(tile: Tile, program: Any) -> None:
    """Each line holds a model and a phase. It has no model if it was fused with an earlier one."""
    for line in range(len(program)):
        if program[line, 0]:
            run_model(program[line, 0], tile, program[line, 1])
