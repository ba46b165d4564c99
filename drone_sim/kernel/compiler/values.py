"""What an expression is while it is compiled: a constant, a Value, or a tuple of those."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeGuard

import numpy as np


class Refusal(Exception):
    """Code outside the subset. It says what and how to mend it; the statement adds the place."""


@dataclass(frozen=True, eq=False)
class Kind:
    """The type of a Value. A number converts to one of a higher rank, and to one per lane."""

    element: str  # in LLVM
    rank: int | None = None
    per_lane: bool = False


BOOL, INT, FLOAT = Kind('i1', 0), Kind('i64', 1), Kind('double', 2)
BOOLS, INTS, FLOATS = Kind('i1', 0, True), Kind('i64', 1, True), Kind('double', 2, True)
LANE = Kind('i64')  # the `i` of `for i in lanes(tile)`: the first of several lanes
POINTER, C_INT, C_CHAR = Kind('ptr'), Kind('i32'), Kind('i8')
POINTERS = Kind('ptr', per_lane=True)


@dataclass(slots=True, eq=False)
class Value:
    """The result of an instruction."""

    kind: Kind
    name: str


Constant = bool | int | float
Number = Value | Constant
# Also tuples of these, what memory.py defines, and constants such as functions and names.
Anything = Any


def from_outside(thing: object) -> Anything:
    """What kernel code makes of an object that it names, or that is a parameter's default."""
    if isinstance(thing, list | dict | set | np.ndarray):
        raise Refusal(f'{describe(thing).capitalize()} could change after the code is compiled. '
                      'Make it a tuple, or a table of the Model.')
    if isinstance(thing, tuple):
        return tuple(map(from_outside, thing))
    return thing.item() if isinstance(thing, np.generic) else thing


def is_number(thing: Anything) -> TypeGuard[Number]:
    return isinstance(thing, Value | int | float)


def kind_of(number: Number) -> Kind:
    if isinstance(number, Value):
        return number.kind
    if isinstance(number, bool):
        return BOOL
    if isinstance(number, int):
        return INT
    if isinstance(number, float):
        return FLOAT
    raise Refusal(f'A number is needed here, and this is {describe(number)}.' + (
        ' For vectors, use add, subtract, scale and dot.' if type(number) is tuple else ''))


def common_kind(*kinds: Kind) -> Kind:
    rank, per_lane = 0, False
    for kind in kinds:
        if kind.rank is None:
            raise Refusal('The i of lanes(tile) is no number. Use it as in tile.mass[i].')
        rank, per_lane = max(rank, kind.rank), per_lane or kind.per_lane
    return ((BOOLS, INTS, FLOATS) if per_lane else (BOOL, INT, FLOAT))[rank]


def merged_kind(*numbers: Number) -> Kind:
    """Of a variable that may hold any one of these."""
    kinds = {kind_of(number) for number in numbers}
    return kinds.pop() if len(kinds) == 1 else common_kind(*kinds)


def is_same(a: Anything, b: Anything) -> bool:
    """Unlike ==, it tells 0.0 from -0.0 and from 0."""
    return a is b or (isinstance(a, int | float) and type(a) is type(b) and repr(a) == repr(b))


def map_numbers(function: Callable[..., Number], *things: Anything) -> Anything:
    """Apply it to the numbers at each place in things of one shape, and keep the rest."""
    first = things[0]
    if all(map(is_number, things)):
        return function(*things)
    if isinstance(first, tuple):
        if all(type(thing) is type(first) and len(thing) == len(first) for thing in things):
            parts = [map_numbers(function, *column) for column in zip(*things, strict=True)]
            return tuple.__new__(type(first), parts)
    elif all(thing == first for thing in things):
        return first
    for thing in things:
        if isinstance(thing, Refusal):  # from where paths met before
            raise thing
    found = ' and '.join(dict.fromkeys(map(describe, things)))
    raise Refusal(f'Which of these it is would only be known in flight: {found}. Give each case '
                  'the same shape, such as a number, or a tuple of three.')


def numbers_in(thing: Anything) -> list[Number]:
    if isinstance(thing, tuple):
        return [number for part in thing for number in numbers_in(part)]
    return [thing] if is_number(thing) else []


def describe(thing: Anything) -> str:
    if is_number(thing):
        return 'the i of lanes(tile)' if kind_of(thing) is LANE else 'a number'
    if type(thing) is tuple:
        return f'a tuple of {len(thing)}'
    if isinstance(thing, tuple):
        return str(thing)
    if isinstance(thing, np.ndarray):
        return 'an array'
    return 'None' if thing is None else f'a {type(thing).__name__}'
