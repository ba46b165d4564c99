"""Arrays whose index differs from lane to lane, as `table_entry` and kernel/pixels.py allow."""

from drone_sim.kernel.compiler.arithmetic import binary, compare, where
from drone_sim.kernel.compiler.code import Code
from drone_sim.kernel.compiler.memory import Array, offset, read_array
from drone_sim.kernel.compiler.values import (
    BOOLS,
    C_INT,
    FLOATS,
    INT,
    INTS,
    LANE,
    POINTERS,
    Anything,
    Kind,
    Number,
    Refusal,
    Value,
    kind_of,
    numbers_in,
)
from drone_sim.kernel.pixels import ROW_LENGTH

_KINDS = {'float32': FLOATS, 'int32': INTS}
_MOST_CHOSEN = 12  # To go through this many rows is quicker than to gather from them.


def differs_by_lane(code: Code, index: Anything) -> bool:
    positions = numbers_in(index) if code.module.target.is_single else []
    return any(kind_of(position) in (LANE, INTS) for position in positions)


def _place(code: Code, array: Array, index: Anything) -> tuple[Kind, Value, Value | None]:
    """What the lanes hold, and where they begin. Unless they are in a row, also their offsets."""
    positions = numbers_in(index)
    if array.dtype not in _KINDS or len(positions) != len(array.shape):
        raise Refusal('Lanes come from arrays of float32 or int32, with all of their indices.')
    kind, first = _KINDS[array.dtype], array.data
    offsets: Number = 0
    stride: Number = 1
    for position, length in reversed(list(zip(positions, array.shape, strict=True))):
        if isinstance(position, Value) and position.kind is LANE:
            position = Value(INT, position.name)
        step = binary(code, 'mul', position, stride)
        if kind_of(step).per_lane:
            offsets = binary(code, 'add', offsets, step)
        else:
            first = offset(code, first, step, code.element(kind))
        stride = binary(code, 'mul', stride, length)
    return kind, first, offsets if isinstance(offsets, Value) else None


def _load(code: Code, kind: Kind, first: Value, array: Array) -> Value:
    return code.compute(kind, f'load {code.type(kind)}, ptr {first.name}, align 4, '
                              + code.module.tag(array.region))


def read_lanes(code: Code, array: Array, index: Anything) -> Value:
    kind, first, offsets = _place(code, array, index)
    if offsets is None:
        return _load(code, kind, first, array)
    return _gather(code, kind, first, offsets)


def table_entry(code: Code, table: Array, span: tuple[int, int], row: Number,
                column: int) -> Anything:
    start, stop = span
    if code.pack > 1 and stop - start <= _MOST_CHOSEN:
        entry = read_array(code, table, (start, column))
        for later in range(1, stop - start):
            entry = where(code, compare(code, 'ge', row, float(later)),
                          read_array(code, table, (start + later, column)), entry)
        return entry
    whole_row = code.compute(INTS, f'freeze {code.typed(row, INTS)}')
    columns = table.shape[1]
    first = offset(code, table.data, binary(code, 'add', binary(code, 'mul', start, columns),
                                            column))
    return _gather(code, FLOATS, first, binary(code, 'mul', whole_row, columns))


def _gather(code: Code, kind: Kind, first: Value, offsets: Number) -> Value:
    addresses = code.compute(POINTERS, f'getelementptr {code.element(kind)}, ptr {first.name}, '
                                       + code.typed(offsets))
    element = f'{"f" if kind is FLOATS else "i"}{code.bits(kind)}'
    name = f'llvm.masked.gather.v{code.pack}{element}.v{code.pack}p0'
    return code.call(kind, name, addresses, Value(C_INT, '4'),
                     Value(BOOLS, code.operand(True, BOOLS)), Value(kind, 'poison'))


def read_rows(code: Code, array: Array, rows: Value) -> tuple[Value, ...]:
    """A whole row for each lane. To load and transpose them is far quicker than to gather."""
    numbers = []
    for lane in range(code.pack):
        row = code.compute(C_INT, f'extractelement {code.typed(rows)}, i32 {lane}')
        numbers.append(code.compute(INT, f'sext {code.typed(row)} to i64'))
    parts: list[Value] = []
    for column in range(0, ROW_LENGTH, code.pack):
        places = [_place(code, array, (number, column)) for number in numbers]
        parts += _transposed(code, [_load(code, kind, first, array) for kind, first, _ in places])
    return tuple(parts)


def _transposed(code: Code, vectors: list[Value]) -> list[Value]:
    """Each pass interleaves the first half of the vectors with the second."""
    half = code.pack // 2
    orders = [', '.join(f'i32 {start + lane}, i32 {code.pack + start + lane}'
                        for lane in range(half)) for start in (0, half)]
    for _ in range(half.bit_length()):
        vectors = [code.compute(a.kind, f'shufflevector {code.typed(a)}, {code.typed(b)}, '
                                        f'{code.type(INTS)} <{order}>')
                   for a, b in zip(vectors[:half], vectors[half:], strict=True)
                   for order in orders]
    return vectors


def write_lanes(code: Code, array: Array, index: Anything, number: Number) -> None:
    kind, first, offsets = _place(code, array, index)
    if offsets is not None:
        raise Refusal('Lanes can only be written in a row.')
    code.emit(f'store {code.typed(number, kind)}, ptr {first.name}, align 4, '
              + code.module.tag(array.region))
