"""The functions that become instructions. Every other function is compiled from its source."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from drone_sim.kernel import lanes, pixels
from drone_sim.kernel.compiler import arithmetic, gathers, memory
from drone_sim.kernel.compiler.arithmetic import binary, compare, where
from drone_sim.kernel.compiler.code import Code
from drone_sim.kernel.compiler.memory import Array, Batch, Field, Part, Parts, Tile, whole
from drone_sim.kernel.compiler.values import (
    BOOL,
    BOOLS,
    FLOAT,
    FLOATS,
    INT,
    INTS,
    POINTER,
    Anything,
    Kind,
    Number,
    Refusal,
    Value,
    common_kind,
    describe,
    kind_of,
)
from drone_sim.kernel.layout import ANY_FIELD, COUNT_SLOT, FIRST, ROW_SHIFT


class Range(NamedTuple):
    start: Number
    stop: Number
    step: Number

    def __str__(self) -> str:
        return 'a range'


class Lanes(NamedTuple):
    tile: Tile

    def __str__(self) -> str:
        return 'the lanes of a tile'


class Packs(NamedTuple):
    lane_count: Number


def _range(code: Code, first: Number, stop: Number | None = None, step: Number = 1) -> Range:
    if not isinstance(step, int) or step == 0:
        raise Refusal('The step of a range must be a constant, and not 0.')
    return Range(0, whole(first), 1) if stop is None else Range(whole(first), whole(stop), step)


def _lanes(code: Code, tile: Tile) -> Lanes:
    if not isinstance(tile, Tile):
        raise Refusal(f'lanes takes the tile, and this is {describe(tile)}.')
    return Lanes(tile)


def length(code: Code, thing: Anything) -> Number:
    if type(thing) is tuple:
        return len(thing)
    if isinstance(thing, Array):
        return thing.shape[0]
    if isinstance(thing, Parts):
        return memory.attribute(code, thing.tile, f'{thing.name}_count')
    if isinstance(thing, Batch):
        vehicles = memory.read_array(code, thing.directory, (FIRST, COUNT_SLOT))
        return binary(code, 'floordiv', binary(code, 'add', vehicles, lanes.WIDTH - 1),
                      lanes.WIDTH)
    raise Refusal(f'len is for tuples, tables and parts, and this is {describe(thing)}.')


def _getattr(code: Code, owner: Anything, name: Anything) -> Anything:
    if not isinstance(owner, Tile | Part) or not isinstance(name, str):
        raise Refusal('getattr takes a tile or a part, and a constant name.')
    return memory.attribute(code, owner, name)


def _int(code: Code, number: Number) -> Number:
    if isinstance(number, int | float) and math.isfinite(number):
        return int(number)
    if kind_of(number).per_lane:
        raise Refusal('This needs one number, and each vehicle has its own. To round that down, '
                      'use floor of drone_sim.extend.')
    # Without the freeze, LLVM may take it for granted that there is no NaN.
    value = Value(kind_of(number), code.operand(number, kind_of(number)))
    return code.compute(INT, f'freeze {code.typed(value, INT)}')


def _abs(code: Code, number: Number) -> Number:
    kind = common_kind(kind_of(number))
    if not isinstance(number, Value):
        return abs(number)
    if kind.element == 'double':
        return arithmetic.function(code, 'fabs', number)
    return where(code, compare(code, 'lt', number, 0), arithmetic.negative(code, number), number)


def _extreme(comparison: str) -> Callable[..., Number]:
    """As Python's min and max, which keep the first number unless another beats it."""
    def extreme(code: Code, best: Number, second: Number, *others: Number) -> Number:
        for number in (second, *others):
            best = where(code, compare(code, comparison, number, best), number, best)
        return best

    return extreme


def _extreme_or_nan(comparison: str) -> Callable[..., Number]:
    return lambda code, a, b: where(code, compare(code, 'ne', b, b), b,
                                    _extreme(comparison)(code, a, b))


def _unary(name: str) -> Callable[..., Number]:
    def function(code: Code, x: Number) -> Number:
        if x == 0 and name in ('sqrt', 'floor'):
            return arithmetic.as_float(code, x)
        return arithmetic.function(code, name, x)

    return function


def _binary(name: str) -> Callable[..., Number]:
    return lambda code, a, b: arithmetic.function(code, name, a, b)


def _where(code: Code, condition: Number, if_true: Anything, if_false: Anything) -> Number:
    if tuple in (type(if_true), type(if_false)):  # An export could not follow.
        raise Refusal('where chooses between numbers. For vectors, use choose.')
    return where(code, condition, if_true, if_false)


def _any_lane(code: Code, condition: Number) -> Number:
    mask = arithmetic.truth(code, condition)
    if not kind_of(mask).per_lane:
        return mask
    return code.call(BOOL, f'llvm.vector.reduce.or.v{code.pack}i1', mask)


def _bitcast(code: Code, number: Number, given: Kind, wanted: Kind) -> Number:
    return code.compute(wanted, f'bitcast {code.typed(number, given)} to {code.type(wanted)}')


def _to_bits(code: Code, x: Number) -> Number:
    """Where lanes have 32 bits, only a number that they share has 64."""
    return _bitcast(code, x, *((FLOAT, INT) if code.module.target.is_single else (FLOATS, INTS)))


def _from_bits(code: Code, bits: Number) -> Number:
    return _bitcast(code, bits,
                    *((INT, FLOAT) if code.module.target.is_single else (INTS, FLOATS)))


def _to_whole(code: Code, x: Number) -> Number:
    if not kind_of(x).per_lane:
        return _int(code, x)
    return code.compute(INTS, f'freeze {code.typed(x, INTS)}')


def _highest_lane(code: Code, x: Number) -> Number:
    if not kind_of(x).per_lane:
        return arithmetic.as_float(code, x)
    name = f'@llvm.vector.reduce.fmax.v{code.pack}f32'
    code.module.define(f'declare float {name}({code.type(FLOATS)})')
    highest = code.compute(FLOAT, f'call nnan nsz float {name}({code.typed(x, FLOATS)})')
    return code.compute(FLOAT, f'fpext float {highest.name} to double')


def _lane_bits(code: Code, condition: Number, lane: Value) -> Number:
    narrow = Kind(f'i{code.pack}')
    bits = code.compute(narrow, f'bitcast {code.typed(condition, BOOLS)} to {narrow.element}')
    return binary(code, 'lshift', code.compute(INT, f'zext {code.typed(bits)} to i64'),
                  Value(INT, lane.name))


def _row_at(code: Code, tile: Tile, place: Number) -> Field:
    return Field(tile, ANY_FIELD, binary(code, 'and_', place, 2**ROW_SHIFT - 1),
                 binary(code, 'rshift', place, ROW_SHIFT))


def _run_model(code: Code, address: Number, tile: Tile, phase: Number) -> None:
    model = code.compute(POINTER, f'inttoptr {code.typed(address)} to ptr')
    code.emit(f'call void {model.name}(ptr {tile.slots.name}, {code.typed(phase, INT)})')


def _put_rows(code: Code, array: Array, start: Number, lane: Value,
              numbers: tuple[Number, ...]) -> None:
    columns, pack = len(numbers), code.pack
    rows, vector = 'poison', f'<{columns * pack} x double>'
    for column, number in enumerate(numbers):
        lanes_of_column = code.typed(number, FLOATS)
        for row in range(pack):
            one = code.compute(FLOAT, f'extractelement {lanes_of_column}, i32 {row}')
            rows = code.compute(FLOAT, f'insertelement {vector} {rows}, {code.typed(one)}, '
                                       f'i32 {row * columns + column}').name
    first = binary(code, 'add', start, binary(code, 'mul', Value(INT, lane.name), columns))
    code.emit(f'store {vector} {rows}, ptr {memory.offset(code, array.data, first).name}, '
              f'align 8, {code.module.tag(array.region)}')


PRIMITIVES: dict[object, Callable[..., Anything]] = {
    range: _range, len: length, getattr: _getattr, abs: _abs,
    int: _int, float: arithmetic.as_float, bool: arithmetic.truth,
    np.float64: arithmetic.as_float,
    min: _extreme('lt'), max: _extreme('gt'),
    np.minimum: _extreme_or_nan('lt'), np.maximum: _extreme_or_nan('gt'),
    math.floor: lambda code, x: _int(code, arithmetic.function(code, 'floor', x)),
    lanes.lanes: _lanes, lanes.where: _where, lanes.any_lane: _any_lane,
    lanes.plus_product: arithmetic.plus_product,
    lanes.minus_product: lambda code, c, a, b: arithmetic.plus_product(
        code, c, arithmetic.negative(code, a), b),
    lanes.to_bits: _to_bits, lanes.from_bits: _from_bits,
    pixels.in_packs: lambda code, count: Packs(count), pixels.to_whole: _to_whole,
    pixels.single_bits: lambda code, x: _bitcast(code, x, FLOATS, INTS),
    pixels.from_single_bits: lambda code, bits: _bitcast(code, bits, INTS, FLOATS),
    pixels.row_of: gathers.read_rows, lanes.table_entry: gathers.table_entry,
    pixels.highest_lane: _highest_lane, pixels.lane_bits: _lane_bits,
    pixels.lowest_bit: lambda code, bits: code.call(INT, 'llvm.cttz.i64', bits, False),
    pixels.bit_count: lambda code, bits: code.call(INT, 'llvm.ctpop.i64', bits),
    lanes.row_at: _row_at, lanes.put_rows: _put_rows, lanes.run_model: _run_model,
    lanes.sqrt: _unary('sqrt'), lanes.exact_exp: _unary('exp'), lanes.floor: _unary('floor'),
    np.floor: _unary('floor'), math.atan2: _binary('atan2'), np.arctan2: _binary('atan2'),
    np.power: _binary('pow'), np.abs: _abs,
    np.arcsin: _unary('asin'), np.arccos: _unary('acos'), np.arctan: _unary('atan'),
    **{getattr(math, name): _unary(name) for name in ('asin', 'acos', 'atan')},
    **{getattr(library, name): _unary(name) for library in (math, np)
       for name in ('sqrt', 'exp', 'log', 'sin', 'cos', 'tan', 'tanh')},
}
