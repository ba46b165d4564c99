"""The operations of an expression as the source of kernel code.

The source is put together from the templates here. No text that a user wrote becomes code.
"""

import functools
import math
import operator
from collections.abc import Callable, Mapping

import numpy as np

from drone_sim.kernel.expression import COMPARISONS
from drone_sim.kernel.lanes import Real, large_kernel, primitive, sqrt, where


def least(a: Real, b: Real) -> Real:
    """NaN if either is."""
    return where((a <= b) | (a != a), a, b)


def greatest(a: Real, b: Real) -> Real:
    return where((a >= b) | (a != a), a, b)


# Uncompiled, numpy's floats give NaN or infinity where Python's would raise.
@primitive(operator.truediv)
def _divide(a: Real, b: Real) -> Real:
    return np.float64(a) / b


@primitive(operator.pow)
def _power(a: Real, b: Real) -> Real:
    return np.float64(a) ** b


@large_kernel
def _call(function: Callable[..., Real], *values: Real) -> Real:
    """The C library is called once for each lane, which is much to compile at every use."""
    return function(*values)


TEMPLATES = {
    '+': '{} + {}',
    '-': '{} - {}',
    '*': '{} * {}',
    '/': 'divide({}, {})',
    '%': '{0} - {1} * np.floor(divide({0}, {1}))',
    '**': 'call(power, {}, {})',
    **{sign: f'where({{}} {sign} {{}}, 1.0, 0.0)' for sign in COMPARISONS},
    'and': 'where(({} != 0.0) & ({} != 0.0), 1.0, 0.0)',
    'or': 'where(({} != 0.0) | ({} != 0.0), 1.0, 0.0)',
    'not': 'where({} == 0.0, 1.0, 0.0)',
    'where': 'where({} != 0.0, {}, {})',
    **{name: f'call(np.{name}, {{}})' for name in ('sin', 'cos', 'tan', 'exp', 'log')},
    **{f'a{name}': f'call(np.arc{name}, {{}})' for name in ('sin', 'cos', 'tan')},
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
# What the templates name.
NAMESPACE = {'np': np, 'where': where, 'sqrt': sqrt, 'least': least, 'greatest': greatest,
             'divide': _divide, 'power': _power, 'call': _call}


class Statements:
    """The lines of a function's body. A value is the name of a variable, or a number's text."""

    def __init__(self, templates: Mapping[str, str] = TEMPLATES) -> None:
        self.lines: list[str] = []
        self._templates = templates
        self._variables: dict[str, str] = {}

    def assign(self, code: str) -> str:
        """Code that was met before is not repeated."""
        if code not in self._variables:
            self._variables[code] = f'v{len(self._variables)}'
            self.lines.append(f'{self._variables[code]} = {code}')
        return self._variables[code]

    def apply(self, operation: str, *values: str) -> str:
        if operation == 'hypot':
            squares = [self.apply('*', value, value) for value in values]
            return self.apply('sqrt', self.apply('+', *squares))
        template = self._templates[operation]
        if operation in ('+', '*', 'min', 'max'):  # These take any number of values.
            return functools.reduce(lambda a, b: self.assign(template.format(a, b)), values)
        return self.assign(template.format(*values))

    def body(self, depth: int) -> str:
        return ''.join(f'{"    " * depth}{line}\n' for line in self.lines)
