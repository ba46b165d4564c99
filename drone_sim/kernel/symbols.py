"""A third meaning of kernel code: run on symbols, it writes down its arithmetic as a graph.

What is known already is worked out at once, and an operation that was met before is not added
again. So the graph of one vehicle holds only the arithmetic that this vehicle needs.
"""

import contextvars
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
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
# Whether products that are added are rounded as in compiled code.
IS_FUSING = contextvars.ContextVar('is_fusing', default=False)
_COMMUTING = ('add', 'mul', 'eq', 'and', 'or')


def _operator(operation: str, is_swapped: bool = False) -> Callable[..., Any]:
    return lambda *operands: apply(operation, *(operands[::-1] if is_swapped else operands))


class Symbol:
    """The result of one operation. Its operands are earlier symbols, or numbers."""

    __array_ufunc__ = None  # numpy's scalars then leave an operator to us.

    def __init__(self, graph: 'Graph', operation: str, operands: tuple[Any, ...]) -> None:
        self.graph, self.operation, self.operands = graph, operation, operands
        self.index = len(graph)
        self.sources = [each for each in operands if type(each) is Symbol]
        # It is 64 bits, as an unsigned integer.
        self.is_bits: bool = operation == 'to_bits' or (
            operation != 'from_bits' and any(each.is_bits for each in self.sources))

    __add__ = __radd__ = _operator('add')
    __mul__ = __rmul__ = _operator('mul')
    __and__ = __rand__ = _operator('and')
    __or__ = __ror__ = _operator('or')
    __xor__ = __rxor__ = _operator('xor')
    __lshift__, __rshift__ = _operator('lshift'), _operator('rshift')
    __sub__, __rsub__ = _operator('sub'), _operator('sub', True)
    __truediv__, __rtruediv__ = _operator('div'), _operator('div', True)
    __lt__, __gt__ = _operator('lt'), _operator('lt', True)
    __le__, __ge__ = _operator('le'), _operator('le', True)
    __neg__, __abs__, __eq__ = _operator('neg'), _operator('abs'), _operator('eq')

    def __floordiv__(self, other: Any) -> Any:
        return apply('floor', self / other)

    def __bool__(self) -> bool:
        raise TypeError("A model cannot branch on a vehicle's value; use where or any_lane.")


class Graph(dict[Any, Symbol]):
    """Its symbols, by what they compute."""

    # An exact graph has the kernel's own arithmetic. Any other has that which differentiates well.
    is_exact = False

    def any_lane(self, condition: Symbol) -> bool:
        return True

    def input(self, name: Any) -> Symbol:
        return self.symbol(INPUT, (name,))

    def symbol(self, operation: str, operands: tuple[Any, ...]) -> Symbol:
        names = [[each.index] if type(each) is Symbol else each for each in operands]
        key = operation, *(sorted if operation in _COMMUTING else list)(map(str, names))
        if key not in self:
            self[key] = Symbol(self, operation, operands)
        return self[key]


def apply(operation: str, *operands: Any) -> Any:
    """Return a symbol; or a number, if the result doesn't depend on any."""
    symbols = [each for each in operands if type(each) is Symbol]
    if not symbols:
        return OPERATIONS[operation](*operands)
    if operation == 'where' and type(operands[0]) is not Symbol:
        return operands[1 if operands[0] else 2]
    graph = symbols[0].graph
    if symbols[0].is_bits:
        return graph.symbol(operation, tuple(
            each if type(each) is Symbol else each % 2**64 for each in operands))
    simpler = _simplified(graph.is_exact, operation, *operands)
    return graph.symbol(operation, tuple(
        each if type(each) is Symbol else float(each) for each in operands)
    ) if simpler is None else simpler


def fused_multiply_add(a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""
    if any(is_same(factor, plain) for factor in (a, b) for plain in (0, 1, -1)) or is_same(c, 0):
        return a * b + c
    for each in (a, b, c):
        if type(each) is Symbol:
            return each.graph.symbol('fma', tuple(
                one if type(one) is Symbol else float(one) for one in (a, b, c)))
    rounded_twice = a * b + c
    return float(Fraction(a) * Fraction(b) + Fraction(c)) if math.isfinite(rounded_twice) else (
        rounded_twice)


def is_same(a: Any, b: Any) -> bool:
    return a is b if Symbol in (type(a), type(b)) else bool(a == b)


def _simplified(is_exact: bool, operation: str, a: Any, b: Any = None, c: Any = None) -> Any:
    """An infinite number is a limit that is not there. It is only scaled by positive symbols."""
    if operation in _COMMUTING and type(a) is not Symbol:
        a, b = b, a
    numbers: Any = [None if type(each) is Symbol else each for each in (a, b)]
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
        case _ if is_exact:
            return None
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
        if type(each := waiting.pop()) is Symbol and each.index not in found:
            found[each.index] = each
            waiting += operands_of(each)
    return [found[index] for index in sorted(found)]


def evaluate(outputs: list[Any], inputs: Mapping[Any, Any],
             operations: Mapping[str, Callable[..., Any]],
             finish: Callable[[Symbol, Any], Any] = lambda _, value: value) -> list[Any]:
    values: dict[int, Any] = {}

    def value_of(each: Any) -> Any:
        return values[each.index] if type(each) is Symbol else float(each)

    for symbol in ancestors(outputs):
        values[symbol.index] = finish(
            symbol, inputs[symbol.operands[0]] if symbol.operation == INPUT
            else operations[symbol.operation](*map(value_of, symbol.operands)))
    return [*map(value_of, outputs)]
