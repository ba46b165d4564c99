"""Parsing expressions into trees. Nothing here evaluates one."""

import ast
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from drone_sim.errors import InputError, suggest

MAX_TOKENS = 300
CONSTANTS = {'pi': math.pi, 'true': 1.0, 'false': 0.0}
# The least and the most arguments.
FUNCTIONS = {
    **dict.fromkeys(('abs', 'sqrt', 'sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'exp', 'log',
                     'floor', 'degrees', 'radians'), (1, 1)),
    **dict.fromkeys(('min', 'max', 'hypot'), (2, MAX_TOKENS)),
    'atan2': (2, 2), 'clamp': (3, 3), 'where': (3, 3)}
COMPARISONS = ('<', '<=', '>', '>=', '==', '!=')
KEYWORDS = ('and', 'or', 'not')

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Or: 'or', ast.And: 'and', ast.Lt: '<', ast.LtE: '<=', ast.Gt: '>', ast.GtE: '>=',
    ast.Eq: '==', ast.NotEq: '!=', ast.Add: '+', ast.Sub: '-', ast.Mult: '*', ast.Div: '/',
    ast.Mod: '%', ast.Pow: '**'}
_NUMBER = re.compile(r'(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?', re.ASCII)
_NAME = re.compile(r'(?!(?:and|or|not)$)[A-Za-z_][\w.]*', re.ASCII)
_TOKEN = re.compile(_NUMBER.pattern + r'|[A-Za-z_][\w.]*|\*\*|[<>=!]=|&&|\|\||\S', re.ASCII)
_OTHER_SPELLINGS = {'=': '==', '&&': 'and', '&': 'and', '||': 'or', '|': 'or', '!': 'not',
                    '^': '**', 'AND': 'and', 'OR': 'or', ',': 'a decimal point'}


@dataclass(frozen=True)
class Call:
    """An operator or a function, with its operands."""

    operation: str
    operands: tuple['Tree', ...]


Tree = Call | str | float  # A string is a name.
Functions = Mapping[str, tuple[int, int]]


def names_in(tree: Tree) -> Iterator[str]:
    if isinstance(tree, str):
        yield tree
    elif isinstance(tree, Call):
        for operand in tree.operands:
            yield from names_in(operand)


def with_values(tree: Tree, values: Mapping[str, float]) -> Tree:
    """These names become their numbers."""
    if isinstance(tree, Call):
        return Call(tree.operation, tuple(with_values(part, values) for part in tree.operands))
    return float(values[tree]) if isinstance(tree, str) and tree in values else tree


def parse(text: str, check_name: Callable[[str], None], functions: Functions = FUNCTIONS) -> Tree:
    """Python's parser finds the structure. `check_name` raises for a name that is unknown."""
    tokens = [match[0] for match in itertools.islice(_TOKEN.finditer(' '.join(text.split())),
                                                     MAX_TOKENS + 1)]
    if len(tokens) > MAX_TOKENS:
        raise InputError(f'the expression is past the limit of {MAX_TOKENS} parts; split it.')
    _check_tokens(tokens, check_name, functions)
    return _tree_of(ast.parse(_as_python(tokens), mode='eval').body, tokens, functions)


def _check_tokens(
    tokens: list[str], check_name: Callable[[str], None], functions: Functions,
) -> None:
    """Values and operators take turns, and brackets close. Python would not say what is amiss."""
    depth, needs_value = 0, True
    for token, following in itertools.pairwise([*tokens, '', '']):
        if not needs_value:
            needs_value = token == ',' or token in _OPERATORS.values()
            if not needs_value and token != (')' if depth else ''):
                raise _unexpected(token, '")"' if depth else 'an operator')
        elif _NAME.match(token) and following == '(':
            if token not in functions:
                raise InputError(f'there is no function "{token}". {suggest(token, functions)}')
        elif _NAME.match(token) or _NUMBER.match(token):
            needs_value = False
            if isinstance(_leaf(token), str):
                check_name(token)
        elif token not in ('(', '-', '+', 'not'):
            raise _unexpected(token, 'a number or a name')
        depth += (token == '(') - (token == ')')


def _as_python(tokens: list[str]) -> str:
    """Each name and number is replaced by its position, since rotor.0.rpm and 08 aren't Python.

    Nor is `a == not b`, so such a `not` gets brackets.
    """
    words: list[str] = []
    added = [0]  # for each level of the text's own brackets, the added ones that are open
    for position, (before, token) in enumerate(itertools.pairwise(['', *tokens, ''])):
        if token in ('and', 'or', ',', ')', ''):
            words.append(')' * added.pop())
        if token in ('and', 'or', ',', '('):
            added.append(0)
        if token == 'not' and before not in ('', '(', ',', *KEYWORDS):
            words.append('(')
            added[-1] += 1
        words.append(f'_{position}' if _NAME.match(token) or _NUMBER.match(token) else token)
    return ' '.join(words)


def _tree_of(node: ast.expr, tokens: list[str], functions: Functions) -> Tree:
    def trees(*nodes: ast.expr) -> tuple[Tree, ...]:
        return tuple(_tree_of(part, tokens, functions) for part in nodes)

    match node:
        case ast.Name(position):
            return _leaf(tokens[int(position[1:])])
        case ast.UnaryOp(ast.UAdd(), operand):
            return _tree_of(operand, tokens, functions)
        case ast.UnaryOp(ast.USub(), operand):
            value = _tree_of(operand, tokens, functions)
            return 0.0 - value if isinstance(value, float) else Call('-', (0.0, value))
        case ast.UnaryOp(ast.Not(), operand):
            return Call('not', trees(operand))
        case ast.BinOp(left, operator, right):
            return Call(_OPERATORS[type(operator)], trees(left, right))
        case ast.BoolOp(connective, operands):
            return _joined(_OPERATORS[type(connective)], trees(*operands))
        case ast.Compare(left, comparisons, others):
            operations = [_OPERATORS[type(comparison)] for comparison in comparisons]
            pairs = itertools.pairwise(trees(left, *others))
            return _joined('and', tuple(map(Call, operations, pairs)))
        case ast.Call(ast.Name(position), arguments):
            return _call(tokens[int(position[1:])], trees(*arguments), functions)
    raise _unexpected(',', 'an operator')  # Only a tuple is left.


def _leaf(token: str) -> str | float:
    return float(token) if _NUMBER.match(token) else CONSTANTS.get(token.lower(), token)


def _joined(operation: str, operands: tuple[Tree, ...]) -> Tree:
    return functools.reduce(lambda left, right: Call(operation, (left, right)), operands)


def _call(name: str, operands: tuple[Tree, ...], functions: Functions) -> Call:
    least, most = functions[name]
    if not least <= len(operands) <= most:
        wanted = f'{least} or more' if most > least else least
        raise InputError(f'{name} has {len(operands)} arguments; give it {wanted}.')
    return Call(name, operands)


def _unexpected(token: str, wanted: str) -> InputError:
    if token in _OTHER_SPELLINGS:
        return InputError(f'"{token}" is not understood; write {_OTHER_SPELLINGS[token]}.')
    found = f'has "{token}"' if token else 'ends'
    remedy = '; write names without quotes' if token in ('"', "'") else ''
    return InputError(f'the expression {found} where it needs {wanted}{remedy}.')
