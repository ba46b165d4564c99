"""The text of LLVM functions, as it is written. Lines are only added, or cut off at the end."""

import itertools
import struct
from collections.abc import Collection, Sequence
from ctypes import c_float
from dataclasses import dataclass, field

from drone_sim.kernel.compiler.request import Facts, Target
from drone_sim.kernel.compiler.values import (
    BOOL,
    FLOAT,
    INT,
    Anything,
    Kind,
    Number,
    Refusal,
    Value,
    common_kind,
    kind_of,
)
from drone_sim.kernel.layout import Row

Phi = tuple[Value, Sequence[Number]]  # a value where paths meet, and what it is on each of them

# The block of each function that leaves it at once, after an index was out of range.
GIVE_UP = 'give_up'

_CONVERSIONS = {(0, 1): 'zext', (0, 2): 'uitofp', (1, 2): 'sitofp', (2, 1): 'fptosi'}
_SINGLE = {'double': 'float', 'i64': 'i32'}


@dataclass
class Module:
    """The functions that are compiled together, and the fields that they touch."""

    target: Target
    writable: Collection[str] | None = None  # None allows all
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    loaded: set[str] = field(default_factory=set)  # those reads that go to memory
    is_exact: bool = True  # until it calls the C library
    # Each large_kernel's name and result, by the function and the shape of its arguments.
    outlined: dict[object, tuple[str, Anything]] = field(default_factory=dict)
    _definitions: dict[str, None] = field(default_factory=dict)
    _tags: dict[str, int] = field(default_factory=dict)

    def define(self, text: str) -> None:
        self._definitions[text] = None

    def text_constant(self, text: str) -> str:
        """Return the name of a C string."""
        name, encoded = f'@text{len(self._definitions)}', text.encode() + b'\0'
        escaped = ''.join(f'\\{byte:02x}' for byte in encoded)
        self.define(f'{name} = private constant [{len(encoded)} x i8] c"{escaped}"')
        return name

    def tag(self, path: str) -> str:
        """Tell LLVM what an access may overlap: only 'a' and 'a/b/c' overlap 'a/b'."""
        if path not in self._tags:
            parent, _, name = path.rpartition('/')
            if path:
                self.tag(parent)
            number = self._tags[path] = 2 * len(self._tags)
            self.define(f'!{number} = !{{!"{name}", !{self._tags[parent]}, i64 0}}' if path
                        else f'!{number} = !{{!"memory"}}')
            self.define(f'!{number + 1} = !{{!{number}, !{number}, i64 0}}')
        return f'!tbaa !{self._tags[path] + 1}'

    def text(self) -> str:
        return '\n'.join(self._definitions)


class Code:
    """The body of one function."""

    def __init__(self, module: Module, facts: Facts | None = None) -> None:
        self.module, self.facts, self.pack = module, facts, module.target.pack
        self.lines: list[str] = []
        # In specialised code, the rows whose values need not be loaded again on this path.
        self.known: dict[Row, Number] = {}
        self.fetched: set[Row] = set()
        self.is_in_users_call = self.is_in_lanes = False
        self._numbers = itertools.count()

    def element(self, kind: Kind) -> str:
        is_single = kind.per_lane and self.module.target.is_single
        return _SINGLE.get(kind.element, kind.element) if is_single else kind.element

    def bits(self, kind: Kind) -> int:
        """Of one number that is no condition."""
        return 64 if self.element(kind) == kind.element else 32

    def type(self, kind: Kind) -> str:
        return f'<{self.pack} x {self.element(kind)}>' if kind.per_lane else kind.element

    def new_value(self, kind: Kind) -> Value:
        return Value(kind, f'%v{next(self._numbers)}')

    def new_label(self) -> str:
        return f'b{next(self._numbers)}'

    def emit(self, line: str) -> None:
        self.lines.append(line)

    def compute(self, kind: Kind, instruction: str) -> Value:
        value = self.new_value(kind)
        self.emit(f'{value.name} = {instruction}')
        return value

    def operand(self, number: Number, kind: Kind) -> str:
        if isinstance(number, Value):
            return self.convert(number, kind).name
        bits = self.bits(kind)
        if kind.element == 'double':
            text = '0x' + struct.pack('>d', number if bits == 64 else c_float(number).value).hex()
        else:
            text = str((int(number) + 2**(bits - 1)) % 2**bits - 2**(bits - 1))
        return f'splat ({self.element(kind)} {text})' if kind.per_lane else text

    def typed(self, number: Number, kind: Kind | None = None) -> str:
        kind = kind or kind_of(number)
        return f'{self.type(kind)} {self.operand(number, kind)}'

    def convert(self, value: Value, kind: Kind) -> Value:
        if value.kind is kind:
            return value
        if common_kind(value.kind).per_lane and not kind.per_lane:
            raise Refusal('This needs one number, and each vehicle has its own. Choose with '
                          'where(condition, a, b), or skip work with any_lane(condition).')
        assert value.kind.rank is not None and kind.rank is not None
        if kind.per_lane and not value.kind.per_lane:
            one = self.typed(value, (BOOL, INT, FLOAT)[kind.rank])
            if self.bits(kind) == 32:
                narrowing, element = 'fptrunc' if kind.rank == 2 else 'trunc', self.element(kind)
                one = self.typed(self.compute(Kind(element), f'{narrowing} {one} to {element}'))
            first = self.compute(kind, f'insertelement {self.type(kind)} poison, {one}, i32 0')
            return self.compute(kind, f'shufflevector {self.typed(first)}, {self.type(kind)} '
                                      f'poison, <{self.pack} x i32> zeroinitializer')
        if kind.rank == 0:
            test = 'fcmp une' if value.kind.element == 'double' else 'icmp ne'
            return self.compute(kind, f'{test} {self.typed(value)}, zeroinitializer')
        conversion = _CONVERSIONS[value.kind.rank, kind.rank]
        return self.compute(kind, f'{conversion} {self.typed(value)} to {self.type(kind)}')

    def call(self, kind: Kind, name: str, *arguments: Number) -> Value:
        """A function of LLVM's, or of CPython's."""
        return self.compute(kind, self._calling(self.type(kind), name, arguments))

    def run(self, name: str, *arguments: Number) -> None:
        """Likewise, one that returns nothing."""
        self.emit(self._calling('void', name, arguments))

    def _calling(self, result: str, name: str, arguments: Sequence[Number]) -> str:
        types = ', '.join(self.type(kind_of(argument)) for argument in arguments)
        self.module.define(f'declare {result} @{name}({types})')
        return f'call {result} @{name}({", ".join(map(self.typed, arguments))})'

    def start(self, label: str) -> None:
        self.emit(f'{label}:')

    def jump(self, label: str) -> None:
        self.emit(f'br label %{label}')

    def branch(self, condition: Number) -> tuple[str, str]:
        """Return the labels of the two blocks that have to follow."""
        yes, no = self.new_label(), self.new_label()
        self.emit(f'br {self.typed(condition, BOOL)}, label %{yes}, label %{no}')
        return yes, no

    def join(self, labels: Sequence[str], phis: Sequence[Phi]) -> None:
        """Write these blocks, which were jumped to, and go on where they meet."""
        meeting = self.new_label()
        incoming: list[list[str]] = [[] for _ in phis]
        for path, label in enumerate(labels):
            self.start(label)
            for pairs, (value, sources) in zip(incoming, phis, strict=True):
                pairs.append(f'[{self.operand(sources[path], value.kind)}, %{label}]')
            self.jump(meeting)
        self.start(meeting)
        for pairs, (value, _) in zip(incoming, phis, strict=True):
            self.emit(f'{value.name} = phi {self.type(value.kind)} {", ".join(pairs)}')

    def finish(self, head: str, parameters: Sequence[Number], attributes: str = '') -> None:
        listed = ', '.join(map(self.typed, parameters))
        # Unless the stack is aligned, each vector that is put there lies across two cache lines.
        opening = f'define {head}({listed}) nounwind alignstack(64) {attributes} {{'
        self.module.define('\n'.join([opening, *self.lines, '}']))
