"""An expression's tree as kernel code.

The code holds only the shape of the tree. Its names and numbers are operands, which whoever runs
it supplies by position. So nothing that a user wrote becomes code, and `x > 1` shares its code
with `time > 5`.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.kernel.lanes import Lane, Real, Tile, large_kernel, sqrt, where
from drone_sim.kernel.native import function_from_source
from drone_sim.scenario.expression import COMPARISONS, Call, Tree


def least(a: Real, b: Real) -> Real:
    """NaN if either is."""
    return where((a <= b) | (a != a), a, b)


def greatest(a: Real, b: Real) -> Real:
    return where((a >= b) | (a != a), a, b)


def _power(a: Real, b: Real) -> Real:
    return np.float64(a) ** b


@large_kernel
def _call(function: Callable[..., Real], *values: Real) -> Real:
    """The C library is called once for each lane, which is much to compile at every use."""
    return function(*values)


# Uncompiled, numpy's floats give NaN or infinity where Python's would raise.
_CODE = {
    '+': '{} + {}',
    '-': '{} - {}',
    '*': '{} * {}',
    '/': 'np.float64({}) / {}',
    '%': '{0} - {1} * np.floor(np.float64({0}) / {1})',
    '**': 'call(power, {}, {})',
    **{sign: f'where({{}} {sign} {{}}, 1.0, 0.0)' for sign in COMPARISONS},
    'and': 'where(({} != 0.0) & ({} != 0.0), 1.0, 0.0)',
    'or': 'where(({} != 0.0) | ({} != 0.0), 1.0, 0.0)',
    'not': 'where({} == 0.0, 1.0, 0.0)',
    **{name: f'call(np.{name}, {{}})' for name in ('sin', 'cos', 'exp', 'log')},
    'floor': 'np.floor({})',
    'abs': 'abs({})',
    'sqrt': 'sqrt({})',
    'atan2': 'call(np.arctan2, {}, {})',
    'min': 'least({}, {})',
    'max': 'greatest({}, {})',
    'clamp': 'least(greatest({}, {}), {})',
    'degrees': f'{{}} * {180 / math.pi}',
    'radians': f'{{}} * {math.pi / 180}',
}


@dataclass(frozen=True)
class Formula:
    shape: str  # the source of a function
    operands: tuple[str | float, ...]


def formula_of(tree: Tree) -> Formula:
    lines: list[str] = []
    operands: list[str | float] = []
    named: dict[str | float, str] = {}

    def assign(code: str) -> str:
        lines.append(f'    v{len(lines)} = {code}\n')
        return f'v{len(lines) - 1}'

    def apply(operation: str, *values: str) -> str:
        if operation == 'hypot':
            return apply('sqrt', apply('+', *(apply('*', value, value) for value in values)))
        if operation in ('+', 'min', 'max'):  # These take any number of values.
            return functools.reduce(lambda a, b: assign(_CODE[operation].format(a, b)), values)
        return assign(_CODE[operation].format(*values))

    def value_of(part: Tree) -> str:
        if isinstance(part, Call):
            return apply(part.operation, *map(value_of, part.operands))
        # Numbers that happen to be equal stay apart, so that the shape doesn't depend on them.
        if isinstance(part, float) or part not in named:
            named[part] = assign(f'operand(tile, i, {len(operands)})')
            operands.append(part)
        return named[part]

    result = value_of(tree)
    return Formula(f'def formula(tile, i):\n{"".join(lines)}    return {result}\n',
                   tuple(operands))


def function_of(
    shape: str, operand: Callable[[Tile, Lane, int], Real],
) -> Callable[[Tile, Lane], Real]:
    """`operand` is kernel code that gives the operand at a position."""
    return function_from_source(shape, 'formula', {
        'operand': operand, 'np': np, 'where': where, 'sqrt': sqrt, 'least': least,
        'greatest': greatest, 'power': _power, 'call': _call})
