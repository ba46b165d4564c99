"""Writing the machine's instructions, from expressions and from Python."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator

from drone_sim.scenario import machine
from drone_sim.scenario.expression import Call, Tree

Register = int

_DIRECT = {
    '+': machine.ADD, '-': machine.SUBTRACT, '*': machine.MULTIPLY, '/': machine.DIVIDE,
    '%': machine.MODULO, '**': machine.POWER, '<': machine.LESS, '<=': machine.AT_MOST,
    '==': machine.EQUAL, 'and': machine.AND, 'or': machine.OR, 'unless': machine.AND_NOT,
    'abs': machine.ABS, 'sqrt': machine.SQRT, 'sin': machine.SIN, 'cos': machine.COS,
    'exp': machine.EXP, 'log': machine.LOG, 'floor': machine.FLOOR, 'min': machine.MIN,
    'max': machine.MAX, 'atan2': machine.ATAN2,
}


class Assembler:
    """An operand is a register if it is an int, and a constant if it is a float."""

    def __init__(self, read: Callable[[str], Register]) -> None:
        self._read = read
        self.code: list[list[int]] = []
        self.initial = [1.0, 0.0]  # each register's value at the start
        self._constants: dict[float, Register] = {}

    def register(self, initial: float = 0.0) -> Register:
        self.initial.append(initial)
        return len(self.initial) - 1

    def emit(self, operation: int, a: int = 0, b: int = 0, c: int = 0) -> Register:
        self.code.append([operation, result := self.register(), a, b, c])
        return result

    def __call__(self, operation: str, *given: Register | float) -> Register:
        operands = [self._held(each) for each in given]
        first, last = operands[0], operands[-1]
        if operation in _DIRECT:
            return functools.reduce(functools.partial(self.emit, _DIRECT[operation]),
                                    operands if len(operands) > 1 else [first, first])
        if operation in ('>', '>='):
            return self(operation.replace('>', '<'), last, first)
        if operation in ('not', '!='):
            return self('unless', 1.0, first if operation == 'not' else self('==', first, last))
        if operation == 'hypot':
            return self('sqrt', self('+', *[self('*', each, each) for each in operands]))
        if operation == 'clamp':
            return self('min', self('max', first, operands[1]), last)
        return self('*', first, {'degrees': 180 / math.pi, 'radians': math.pi / 180}[operation])

    def value(self, tree: Tree) -> Register:
        if isinstance(tree, Call):
            return self(tree.operation, *map(self.value, tree.operands))
        return self._read(tree) if isinstance(tree, str) else self._held(tree)

    def set(self, where: Register | float, target: Register, value: Register | float) -> None:
        self.code.append([machine.SET, target, self._held(where), self._held(value), 0])

    def copy(self, value: Register) -> Register:
        self.set(1.0, result := self.register(), value)
        return result

    @contextlib.contextmanager
    def only_if_any(self, mask: Register) -> Iterator[Register]:
        """Skip a block that would change nothing. What it calculates is stale outside it."""
        self.code.append(skip := [machine.SKIP, 0, mask, 0, 0])
        yield mask
        skip[4] = len(self.code)

    def _held(self, operand: Register | float) -> Register:
        if isinstance(operand, int):
            return operand
        if operand not in self._constants:
            self._constants[operand] = self.register(operand)
        return self._constants[operand]


class Formula:
    """Turns Python's arithmetic into instructions: each once, and only when it is needed."""

    def __init__(self, assembler: Assembler, operation: str, *operands: 'Formula | float') -> None:
        """Without operands, `operation` is the name of what to read."""
        self._assembler, self._operation, self._operands = assembler, operation, operands

    @functools.cached_property
    def register(self) -> Register:
        if not self._operands:
            return self._assembler.value(self._operation)
        return self._assembler(self._operation, *(
            each.register if isinstance(each, Formula) else each for each in self._operands))

    def __add__(self, other: 'Formula | float') -> 'Formula':
        return Formula(self._assembler, '+', self, other)

    def __sub__(self, other: 'Formula | float') -> 'Formula':
        return Formula(self._assembler, '-', self, other)

    def __mul__(self, other: 'Formula | float') -> 'Formula':
        return Formula(self._assembler, '*', self, other)
