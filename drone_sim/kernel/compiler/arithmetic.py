"""Operators on numbers. None is reordered or joined with another, so all code rounds alike."""

import contextlib
import operator

from drone_sim.kernel.compiler.code import Code
from drone_sim.kernel.compiler.values import (
    BOOL,
    BOOLS,
    FLOAT,
    INT,
    Anything,
    Kind,
    Number,
    Refusal,
    Value,
    common_kind,
    is_same,
    kind_of,
    map_numbers,
    merged_kind,
)

# By the names in Python's module `operator`: the instruction for floats, and for whole numbers.
_ARITHMETIC = {'add': ('fadd', 'add'), 'sub': ('fsub', 'sub'), 'mul': ('fmul', 'mul'),
               'truediv': ('fdiv', '')}
_BITWISE = {'and_': 'and', 'or_': 'or', 'xor': 'xor', 'lshift': 'shl', 'rshift': 'ashr'}
_INSTRUCTIONS = ('fabs', 'floor', 'fma', 'sqrt')
_COMPARISONS = {'lt': ('olt', 'slt'), 'le': ('ole', 'sle'), 'gt': ('ogt', 'sgt'),
                'ge': ('oge', 'sge'), 'eq': ('oeq', 'eq'), 'ne': ('une', 'ne')}


def binary(code: Code, name: str, a: Number, b: Number) -> Number:
    kind = common_kind(kind_of(a), kind_of(b))
    is_real = kind.element == 'double'
    if is_real and name in _BITWISE:
        raise Refusal('& and | join conditions, and bind tighter than < does. Write '
                      '(a < b) & (c < d).')
    if is_real and (shorter := _without_zero(code, name, a, b)) is not None:
        return shorter
    if not isinstance(a, Value) and not isinstance(b, Value):
        with contextlib.suppress(ArithmeticError, ValueError):  # LLVM gives infinity or NaN.
            if not isinstance(result := getattr(operator, name)(a, b), complex):
                return result
    if name in ('lshift', 'rshift'):
        return _shift(code, name, a, b)
    if name in _BITWISE:
        return _bitwise(code, name, a, b)
    if name == 'pow':
        return binary(code, 'mul', a, a) if b == 2 else function(code, 'pow', a, b)
    if name in ('floordiv', 'mod'):
        return _divide_down(code, name, a, b)
    kind = common_kind(kind, FLOAT if name == 'truediv' else INT)
    return _instruction(code, _ARITHMETIC[name][kind.element != 'double'], kind, a, b)


def _is_dropped(code: Code, number: Number) -> bool:
    """Dropping a zero can change a zero's sign, or lose a NaN. Only specialised code does it."""
    return code.facts is not None and number == 0


def _without_zero(code: Code, name: str, a: Number, b: Number) -> Number | None:
    if _is_dropped(code, a):
        if name in ('mul', 'truediv'):
            return 0.0
        if name == 'add':
            return as_float(code, b)
        if name == 'sub':
            return negative(code, as_float(code, b))
    if _is_dropped(code, b):
        if name == 'mul':
            return 0.0
        if name in ('add', 'sub'):
            return as_float(code, a)
    return None


def _bitwise(code: Code, name: str, a: Number, b: Number) -> Number:
    kind = common_kind(kind_of(a), kind_of(b))
    if kind.rank == 0 and name != 'xor':
        for known, other in ((a, b), (b, a)):
            if isinstance(known, bool):
                return other if known == (name == 'and_') else known
    return _instruction(code, _BITWISE[name], kind, a, b)


def _shift(code: Code, name: str, a: Number, bits: Number) -> Number:
    kind, instruction = common_kind(kind_of(a), kind_of(bits), INT), _BITWISE[name]
    # LLVM leaves a shift by any other count undefined.
    width = code.bits(kind)
    is_within = binary(code, 'and_', compare(code, 'ge', bits, 0),
                       compare(code, 'lt', bits, width))
    shifted = _instruction(code, instruction, kind, a, bits)
    if is_within is True:
        return shifted
    return where(code, is_within, shifted,
                 _instruction(code, 'ashr', kind, a, width - 1) if instruction == 'ashr' else 0)


def _instruction(code: Code, name: str, kind: Kind, a: Number, b: Number) -> Value:
    return code.compute(kind, f'{name} {code.typed(a, kind)}, {code.operand(b, kind)}')


def _divide_down(code: Code, name: str, a: Number, b: Number) -> Number:
    """Python's // and % round down, and the processor's round toward zero."""
    kind = common_kind(kind_of(a), kind_of(b), INT)
    if kind.element == 'double' and name == 'floordiv':
        if b != 1:
            raise Refusal('// is for whole numbers. Write floor(a / b).')
        return function(code, 'floor', a)
    if kind.element != 'double':
        # The processor would end the program on a division by 0, and on one by -1 that overflows.
        a = where(code, compare(code, 'eq', b, -1), negative(code, a), a)
        b = where(code, binary(code, 'or_', compare(code, 'eq', b, 0), compare(code, 'eq', b, -1)),
                  1, b)
    rest = _instruction(code, 'frem' if kind.element == 'double' else 'srem', kind, a, b)
    signs_differ = binary(code, 'xor', compare(code, 'lt', rest, 0), compare(code, 'lt', b, 0))
    went_up = binary(code, 'and_', compare(code, 'ne', rest, 0), signs_differ)
    if name == 'mod':
        return where(code, went_up, binary(code, 'add', rest, b), rest)
    return binary(code, 'sub', _instruction(code, 'sdiv', kind, a, b), went_up)


def compare(code: Code, name: str, a: Number, b: Number) -> Number:
    kind = common_kind(kind_of(a), kind_of(b), INT)
    if not isinstance(a, Value) and not isinstance(b, Value):
        return bool(getattr(operator, name)(a, b))
    for_floats, for_integers = _COMPARISONS[name]
    test = f'fcmp {for_floats}' if kind.element == 'double' else f'icmp {for_integers}'
    return code.compute(BOOLS if kind.per_lane else BOOL,
                        f'{test} {code.typed(a, kind)}, {code.operand(b, kind)}')


def truth(code: Code, number: Number) -> Number:
    return number if kind_of(number).rank == 0 else compare(code, 'ne', number, 0)


def as_float(code: Code, number: Number) -> Number:
    kind = common_kind(kind_of(number), FLOAT)
    if isinstance(number, Value):
        return code.convert(number, kind)
    return float(number)


def negative(code: Code, number: Number) -> Number:
    kind = common_kind(kind_of(number), INT)
    if not isinstance(number, Value):
        return -number
    if kind.element == 'double':
        return code.compute(kind, f'fneg {code.typed(number)}')
    return binary(code, 'sub', 0, number)


def where(code: Code, condition: Number, if_true: Anything, if_false: Anything) -> Anything:
    chosen = truth(code, condition)
    if not isinstance(chosen, Value):
        return if_true if chosen else if_false

    def select(a: Number, b: Number) -> Number:
        if is_same(a, b):
            return a
        kind = merged_kind(a, b)
        if chosen.kind.per_lane:
            kind = common_kind(FLOAT if kind is INT else kind, BOOLS)
        return code.compute(
            kind, f'select {code.typed(chosen)}, {code.typed(a, kind)}, {code.typed(b, kind)}')

    return map_numbers(select, if_true, if_false)


def plus_product(code: Code, c: Number, a: Number, b: Number) -> Number:
    if code.module.target.has_fma and not any(_is_dropped(code, term) for term in (a, b, c)):
        return function(code, 'fma', a, b, c)
    return binary(code, 'add', c, binary(code, 'mul', a, b))


def function(code: Code, name: str, *arguments: Number) -> Value:
    """One of LLVM's functions of floats. Those that are no instruction call the C library."""
    kind = common_kind(FLOAT, *map(kind_of, arguments))
    if name not in _INSTRUCTIONS:
        code.module.is_exact = False
    suffix = f'v{code.pack}f{code.bits(kind)}' if kind.per_lane else 'f64'
    converted = [Value(kind, code.operand(argument, kind)) for argument in arguments]
    return code.call(kind, f'llvm.{name}.{suffix}', *converted)
