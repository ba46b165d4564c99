"""Parsing expressions into trees. Nothing here evaluates one."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from drone_sim.errors import InputError, suggest

MAX_TOKENS = 300
CONSTANTS = {'pi': math.pi, 'true': 1.0, 'false': 0.0}
# The least and the most arguments.
FUNCTIONS = {
    **dict.fromkeys(('abs', 'sqrt', 'sin', 'cos', 'exp', 'log', 'floor', 'degrees', 'radians'),
                    (1, 1)),
    **dict.fromkeys(('min', 'max', 'hypot'), (2, MAX_TOKENS)), 'atan2': (2, 2), 'clamp': (3, 3)}
COMPARISONS = ('<', '<=', '>', '>=', '==', '!=')
KEYWORDS = ('and', 'or', 'not')

_BINDING = {'or': 1, 'and': 2, **dict.fromkeys(COMPARISONS, 4), '+': 5, '-': 5, '*': 6, '/': 6,
            '%': 6, '**': 8}
_TOKEN = re.compile(r'(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[A-Za-z_][\w.]*'
                    r'|\*\*|[<>=!]=|&&|\|\||\S', re.ASCII)
_OTHER_SPELLINGS = {'=': '==', '&&': 'and', '&': 'and', '||': 'or', '|': 'or', '!': 'not',
                    '^': '**', 'AND': 'and', 'OR': 'or', ',': 'a decimal point'}


@dataclass(frozen=True)
class Call:
    """An operator or a function, with its operands."""

    operation: str
    operands: tuple['Tree', ...]


Tree = Call | str | float  # A string is the name of a property or a variable.


def names_in(tree: Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, Call):
        for operand in tree.operands:
            yield from names_in(operand)


def count_parts(tree: Tree, most: int) -> int:
    """As it is calculated, where the middle of 1 < x < 2 stands twice. It stops past `most`."""
    waiting, count = [tree], 0
    while waiting and count <= most:
        part = waiting.pop()
        # An angle is worked out from the quaternion wherever it stands.
        count += 20 if isinstance(part, str) and part.startswith('attitude.') else 1
        if isinstance(part, Call):
            waiting += part.operands
    return count


def parse(text: str, check_name: Callable[[str], None]) -> Tree:
    tokens = _TOKEN.findall(' '.join(text.split()))
    if len(tokens) > MAX_TOKENS:
        raise InputError(f'the expression is past the limit of {MAX_TOKENS} parts; split it.')
    parser = _Parser(tokens, check_name)
    tree = parser.expression(0)
    parser.expect('')
    return tree


class _Parser:
    """Precedence climbing, with Python's precedence."""

    def __init__(self, tokens: list[str], check_name: Callable[[str], None]) -> None:
        self._tokens, self._check_name = ['', '', *reversed(tokens)], check_name

    def expect(self, wanted: str) -> None:
        if (token := self._tokens.pop()) != wanted:
            raise _unexpected(token, f'"{wanted}"' if wanted else 'an operator')

    def expression(self, binding: int) -> Tree:
        left, compared = self._operand(), None
        while (strength := _BINDING.get(self._tokens[-1], 0)) > binding:
            operator = self._tokens.pop()
            right = self.expression(strength - 2 * (operator == '**'))
            if operator in COMPARISONS and compared is not None:  # as in 1 < x < 2
                left = Call('and', (left, Call(operator, (compared, right))))
            else:
                left = Call(operator, (left, right))
            compared = right if operator in COMPARISONS else None
        return left

    def _operand(self) -> Tree:
        token = self._tokens.pop()
        if token == 'not':
            return Call('not', (self.expression(3),))
        if token in ('-', '+'):
            operand = self.expression(7)
            if token == '+':
                return operand
            return -operand if isinstance(operand, float) else Call('-', (0.0, operand))
        if token == '(':
            inner = self.expression(0)
            self.expect(')')
            return inner
        if re.match(r'\.?\d', token, re.ASCII):
            return float(token)
        if not re.match('[A-Za-z_]', token) or token in KEYWORDS:
            raise _unexpected(token, 'a number or a name')
        if self._tokens[-1] == '(':
            return self._call(token)
        if token.lower() in CONSTANTS:
            return CONSTANTS[token.lower()]
        self._check_name(token)
        return token

    def _call(self, name: str) -> Call:
        if name not in FUNCTIONS:
            raise InputError(f'there is no function "{name}". {suggest(name, FUNCTIONS)}')
        operands: list[Tree] = []
        while not operands or self._tokens[-1] == ',':
            self._tokens.pop()
            operands.append(self.expression(0))
        self.expect(')')
        least, most = FUNCTIONS[name]
        if not least <= len(operands) <= most:
            raise InputError(f'{name} has {len(operands)} arguments; give it {least}'
                             f'{" or more" * (most > least)}.')
        return Call(name, tuple(operands))


def _unexpected(token: str, wanted: str) -> InputError:
    if token in _OTHER_SPELLINGS:
        return InputError(f'"{token}" is not understood; write {_OTHER_SPELLINGS[token]}.')
    found = f'has "{token}"' if token else 'ends'
    return InputError(f'the expression {found} where it needs {wanted}.')
