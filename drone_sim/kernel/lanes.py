"""The kernel's primitives, as plain Python.

A tile holds up to WIDTH vehicles, one per lane. Uncompiled, `for i in lanes(tile)` visits each
vehicle and `tile.field[i]` is a float, or a tuple of floats. Compiled, simd.py gives these same
names a second meaning, in which `i` is several lanes at once. So a model can't branch on a lane's
value: it uses `where`, and `any_lane` to skip work that would change nothing.

Code that runs seldom is given numpy arrays, in which `i` stands for all the vehicles at once.
Fusing and exports give it the symbols of symbols.py.

Like their compiled forms, these functions return NaN or infinity and never raise.
"""

import functools
import math
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from drone_sim.kernel.symbols import IS_FUSING, Symbol, apply, fused_multiply_add

WIDTH = 32

Tile = Any
Lane = Any
Real = Any  # a float, or one per lane
Vector = tuple[Real, Real, Real]
Quaternion = tuple[Real, Real, Real, Real]

_Function = TypeVar('_Function', bound=Callable[..., Any])

# Those that the compiler has yet to see, and whether to inline each.
KERNEL_FUNCTIONS: list[tuple[Callable[..., Any], bool]] = []


class Nil(float):
    """A zero that the compiler knows of, so that products and sums with it cost nothing."""


NIL = Nil()


def kernel(function: _Function) -> _Function:
    """Mark a function that compiled code may call. It stays callable from Python."""
    KERNEL_FUNCTIONS.append((function, True))
    return function


def large_kernel(function: _Function) -> _Function:
    """Like `kernel`, for one that would take too long to compile into each caller."""
    KERNEL_FUNCTIONS.append((function, False))
    return function


def _is_exported(value: Any) -> bool:
    return type(value) is Symbol and not value.graph.is_exact


def primitive(on_symbols: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Like `kernel`, for one whose own arithmetic would give a wrong derivative."""
    def mark(function: Any) -> Any:
        return kernel(functools.wraps(function)(lambda *values: (
            on_symbols if any(map(_is_exported, values)) else function)(*values)))

    return mark


def lanes(tile: Tile) -> Any:
    return tile.lanes


def row_at(tile: Tile, place: int) -> Any:
    """One row of a field that is chosen at run time. `Tiles.place` gives its place."""
    return tile.row_at(place)


def put_rows(numbers: Any, start: int, stop: int, i: Lane, values: tuple[Real, ...]) -> None:
    """From `start` on, the array has the values of one lane after another. It ends at `stop`."""
    numbers[start + len(values) * i:stop][:len(values)] = values


def in_lanes(number: float) -> Real:
    """The same number in every lane. A sum that is later compared has to start from this."""
    return number


def where(condition: Any, if_true: Real, if_false: Real) -> Real:
    if type(condition) is np.ndarray:
        return np.where(condition, if_true, if_false)
    if type(condition) is Symbol:
        return apply('where', condition, if_true, if_false)
    return if_true if condition else if_false


def any_lane(condition: Any) -> bool:
    if type(condition) is Symbol:
        return condition.graph.any_lane(condition)
    return bool(condition.any() if type(condition) is np.ndarray else condition)


def plus_product(c: Real, a: Real, b: Real) -> Real:
    """c + a·b. Compiled, it is one instruction, which rounds once."""
    return fused_multiply_add(a, b, c) if IS_FUSING.get() else c + a * b


def minus_product(c: Real, a: Real, b: Real) -> Real:
    """c - a·b, likewise."""
    return fused_multiply_add(-a, b, c) if IS_FUSING.get() else c - a * b


def minimum(a: Real, b: Real) -> Real:
    return where(b < a, b, a)


def maximum(a: Real, b: Real) -> Real:
    return where(b > a, b, a)


def sqrt(x: Real) -> Real:
    if type(x) is np.ndarray:
        return np.sqrt(x)
    if _is_exported(x):  # Its slope at 0 is taken for 0, so that |v|·v has the right one there.
        return where(x == 0.0, 0.0, apply('sqrt', where(x == 0.0, 1.0, x)))
    if type(x) is Symbol:
        return apply('sqrt', x)
    return math.sqrt(x) if x >= 0 else math.nan


def exact_exp(x: Real) -> Real:
    """To the last bit, for derived values. In a step, elementary.exp is far quicker."""
    return apply('exp', x)


def floor(x: Real) -> Real:
    return x // 1.0


def to_bits(x: Real) -> Any:
    """The float's 64 bits, as an unsigned integer."""
    if type(x) is Symbol:
        return apply('to_bits', x)
    return int.from_bytes(struct.pack('<d', x), 'little')


def from_bits(bits: Any) -> Real:
    if type(bits) is Symbol:
        return apply('from_bits', bits)
    return struct.unpack('<d', (bits % 2**64).to_bytes(8, 'little'))[0]


def run_model(model: Any, tile: Tile, stage: int) -> None:
    """Call a model: here a function, and in compiled code its address."""
    model(tile, stage)


@kernel
def run_program(tile: Tile, program: Any) -> None:
    """Each line holds a model and a phase. It has no model if it was fused with an earlier one."""
    for line in range(len(program)):
        if program[line, 0]:
            run_model(program[line, 0], tile, program[line, 1])
