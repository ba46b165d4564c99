"""A third meaning of kernel code: run on symbols, it writes down its arithmetic as a graph.

What is known already is worked out at once, and an operation that was met before is not added
again. So the graph of one vehicle holds only the arithmetic that this vehicle needs.
"""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

# Each operation, as numpy has it. Those who evaluate a graph give their own in its place.
OPERATIONS: Mapping[str, Callable[..., Any]] = {
    'add': np.add, 'sub': np.subtract, 'mul': np.multiply, 'div': np.divide, 'neg': np.negative,
    'lt': np.less, 'le': np.less_equal, 'eq': np.equal, 'and': np.logical_and, 'or': np.logical_or,
    'where': lambda condition, a, b: a if condition else b, 'abs': np.abs, 'floor': np.floor,
    'sqrt': np.sqrt, 'exp': np.exp, 'log': np.log, 'sin': np.sin, 'cos': np.cos,
    'atan2': np.arctan2}
INPUT = 'input'
_COMMUTING = ('add', 'mul', 'eq', 'and', 'or')
_MOST_FACTORS = 8


def _operator(operation: str, is_swapped: bool = False) -> Callable[..., Any]:
    return lambda *operands: apply(operation, *(operands[::-1] if is_swapped else operands))


class Symbol:
    """The result of one operation. Its operands are earlier symbols, or numbers."""

    def __init__(self, graph: 'Graph', operation: str, operands: tuple[Any, ...]) -> None:
        self.graph, self.operation, self.operands = graph, operation, operands
        self.index = len(graph)
        self.sources = [operand for operand in operands if type(operand) is Symbol]

    __add__ = __radd__ = _operator('add')
    __mul__ = __rmul__ = _operator('mul')
    __and__ = __rand__ = _operator('and')
    __or__ = __ror__ = _operator('or')
    __sub__, __rsub__ = _operator('sub'), _operator('sub', True)
    __truediv__, __rtruediv__ = _operator('div'), _operator('div', True)
    __lt__, __gt__ = _operator('lt'), _operator('lt', True)
    __le__, __ge__ = _operator('le'), _operator('le', True)
    __neg__, __abs__, __eq__ = _operator('neg'), _operator('abs'), _operator('eq')

    def __floordiv__(self, other: Any) -> Any:
        return apply('floor', self / other)

    def __mod__(self, other: Any) -> Any:
        return self - other * (self // other)

    def __rmod__(self, other: Any) -> Any:
        return other - self * apply('floor', other / self)

    def __pos__(self) -> Any:
        return self

    def __xor__(self, other: Any) -> Any:
        return apply('where', self, 1.0, 0.0) != apply('where', other, 1.0, 0.0)

    __rxor__ = __xor__

    def __ne__(self, other: Any) -> Any:
        return apply('where', self == other, 0.0, 1.0) > 0.5

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is Symbol or exponent % 1 != 0:
            return _power(self, exponent)
        # By products, since the base may be negative.
        if exponent < 0:
            return 1.0 / self**-exponent
        if exponent > _MOST_FACTORS:
            return (self * self)**(exponent // 2) * self**(exponent % 2)
        return math.prod([self] * int(exponent))

    def __rpow__(self, base: Any) -> Any:
        return _power(base, self)

    def __array_ufunc__(self, function: np.ufunc, _: str, *operands: Any) -> Any:
        """numpy's functions come here, and so do the operators of its scalars."""
        plain = [operand if type(operand) is Symbol else np.asarray(operand).item()
                 for operand in operands]
        return _OF_NUMPY[function](*plain) if function in _OF_NUMPY else NotImplemented

    def __float__(self) -> float:
        raise TypeError("An export cannot follow math's functions, int or float; use numpy's.")

    def __bool__(self) -> bool:
        raise TypeError("A model cannot branch on a vehicle's value; use where or any_lane.")


class Graph(dict[Any, Symbol]):
    """Its symbols, by what they compute."""

    def input(self, name: Any) -> Symbol:
        return self.symbol(INPUT, (name,))

    def symbol(self, operation: str, operands: tuple[Any, ...]) -> Symbol:
        names = [[operand.index] if type(operand) is Symbol else operand for operand in operands]
        key = operation, *(sorted if operation in _COMMUTING else list)(map(str, names))
        if key not in self:
            self[key] = Symbol(self, operation, operands)
        return self[key]


def apply(operation: str, *operands: Any) -> Any:
    """Return a symbol; or a number, if the result doesn't depend on any."""
    symbols = [operand for operand in operands if type(operand) is Symbol]
    if not symbols:
        return OPERATIONS[operation](*operands)
    if operation == 'where' and type(operands[0]) is not Symbol:
        return operands[1 if operands[0] else 2]
    graph = symbols[0].graph
    simpler = _simplified(operation, *operands)
    if simpler is not None:
        return simpler
    return graph.symbol(operation, tuple(
        operand if type(operand) is Symbol else float(operand) for operand in operands))


def _power(base: Any, exponent: Any) -> Any:
    return apply('exp', exponent * apply('log', base))


def _square_root(x: Symbol) -> Any:
    """Its slope at 0 is taken for 0, so that |v|·v has the right one there."""
    return apply('where', x == 0.0, 0.0, apply('sqrt', apply('where', x == 0.0, 1.0, x)))


def _tanh(x: Symbol) -> Any:
    """In a form that cannot overflow."""
    sign = apply('where', x < 0.0, -1.0, 1.0)
    decay = apply('exp', -2.0 * sign * x)
    return sign * (1.0 - decay) / (1.0 + decay)


_OF_NUMPY: Mapping[Any, Callable[..., Any]] = {
    **{function: _operator(name) for name, function in OPERATIONS.items()},
    np.greater: operator.gt, np.greater_equal: operator.ge, np.not_equal: operator.ne,
    np.bitwise_and: operator.and_, np.bitwise_or: operator.or_, np.power: operator.pow,
    np.remainder: operator.mod, np.bitwise_xor: operator.xor,
    np.sqrt: _square_root, np.tan: lambda x: apply('sin', x) / apply('cos', x),
    np.tanh: _tanh, np.arctan: lambda x: apply('atan2', x, 1.0),
    np.arcsin: lambda x: apply('atan2', x, _square_root(1.0 - x * x)),
    np.arccos: lambda x: apply('atan2', _square_root(1.0 - x * x), x),
    np.minimum: lambda a, b: apply('where', b < a, b, a),
    np.maximum: lambda a, b: apply('where', b > a, b, a)}


def is_same(a: Any, b: Any) -> bool:
    return a is b if Symbol in (type(a), type(b)) else bool(a == b)


def _simplified(operation: str, a: Any, b: Any = None, c: Any = None) -> Any:
    """An infinite number is a limit that is not there. It is only scaled by positive symbols."""
    if operation in _COMMUTING and type(a) is not Symbol:
        a, b = b, a
    numbers: Any = [None if type(operand) is Symbol else operand for operand in (a, b)]
    match operation, numbers[0], numbers[1]:
        case ('add' | 'sub', _, 0) | ('mul' | 'div', _, 1):
            return a
        case ('mul', _, 0) | ('div', 0, _):
            return 0.0
        case ('mul', _, -1):
            return -a
        case ('sub', 0, _):
            return -b
        case ('neg', _, _) if a.operation == 'neg':
            return a.operands[0]
        case ('abs', _, _) if a.operation == 'abs':
            return a
        case ('and' | 'or', _, known) if known is not None:
            return a if bool(known) == (operation == 'and') else known
        case ('where', None, _) if is_same(b, c):
            return b
        case ('sub', None, None) if a is b:
            return 0.0
        case ('add' | 'mul', _, number) if number is not None and math.isinf(number):
            return number
        case ('lt' | 'le', low, high) if math.isinf(low or high or 0):
            return operator.lt(low or 0, high or 0)
    return None


def ancestors(outputs: Iterable[Any], operands_of: Callable[[Symbol], Iterable[Any]] = (
        operator.attrgetter('sources'))) -> list[Symbol]:
    """The symbols that the outputs need, in an order in which they can be worked out."""
    found: dict[int, Symbol] = {}
    waiting = list(outputs)
    while waiting:
        operand = waiting.pop()
        if type(operand) is Symbol and operand.index not in found:
            found[operand.index] = operand
            waiting += operands_of(operand)
    return [found[index] for index in sorted(found)]


def evaluate(outputs: list[Any], inputs: Mapping[Any, Any],
             operations: Mapping[str, Callable[..., Any]],
             finish: Callable[[Symbol, Any], Any] = lambda _, value: value) -> list[Any]:
    values: dict[int, Any] = {}

    def value_of(operand: Any) -> Any:
        return values[operand.index] if type(operand) is Symbol else float(operand)

    for symbol in ancestors(outputs):
        values[symbol.index] = finish(
            symbol, inputs[symbol.operands[0]] if symbol.operation == INPUT
            else operations[symbol.operation](*map(value_of, symbol.operands)))
    return [*map(value_of, outputs)]
