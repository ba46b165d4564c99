"""Tiles and arrays as compiled code sees them. kernel/layout.py describes the directory."""

import difflib
from typing import NamedTuple

from drone_sim.kernel.compiler.arithmetic import as_float, binary, compare, where
from drone_sim.kernel.compiler.code import Code
from drone_sim.kernel.compiler.request import Facts
from drone_sim.kernel.compiler.values import (
    C_INT,
    FLOAT,
    FLOATS,
    INT,
    LANE,
    POINTER,
    Anything,
    Kind,
    Number,
    Refusal,
    Value,
    describe,
    is_number,
    kind_of,
)
from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.layout import ANY_FIELD, COUNT_SLOT, DT_SLOT, Layout, part_of

# By numpy's name: the type in memory, the kind that it is read as, and the two conversions.
ELEMENTS = {'float64': ('double', FLOAT, '', ''), 'float32': ('float', FLOAT, 'fpext', 'fptrunc'),
            'int64': ('i64', INT, '', ''), 'int32': ('i32', INT, 'sext', 'trunc'),
            'uint16': ('i16', INT, 'zext', 'trunc'), 'uint8': ('i8', INT, 'zext', 'trunc'),
            'bool': ('i8', INT, 'zext', 'trunc')}


class Array(NamedTuple):
    """In C order."""

    data: Value
    shape: tuple[Number, ...]
    dtype: str
    region: str  # Arrays of different regions never overlap.

    def __str__(self) -> str:
        return 'a table'


class Record(NamedTuple):
    names: tuple[str, ...]
    members: tuple[Array, ...]

    def __str__(self) -> str:
        return 'a record'


class Batch(NamedTuple):
    directory: Array
    layout: Layout

    def __str__(self) -> str:
        return 'a batch of tiles'


class Tile(NamedTuple):
    """`slots` is the directory's row for the tile in hand. Its lanes begin at `first`."""

    slots: Value
    layout: Layout
    first: Number
    lane_count: Number

    def __str__(self) -> str:
        return 'a tile'


class Pack(Tile):
    """The part of a tile that one instruction covers. Fused models take it for the whole."""


class Parts(NamedTuple):
    tile: Tile
    name: str

    def __str__(self) -> str:
        return f'the list of all {self.name} parts; take one by its number'


class Part(NamedTuple):
    tile: Tile
    name: str
    number: Number

    def __str__(self) -> str:
        return f'a {self.name}'


class Field(NamedTuple):
    """One that was found by its place has the name ANY_FIELD."""

    tile: Tile
    name: str
    slot: Number
    first_row: Number

    def __str__(self) -> str:
        return f'the field {self.name}; add [i] for its value'


def offset(code: Code, pointer: Value, count: Number, element: str = 'double') -> Value:
    return code.compute(POINTER, f'getelementptr {element}, ptr {pointer.name}, '
                                 + code.typed(whole(count), INT))


def whole(index: Anything) -> Number:
    if not is_number(index) or kind_of(index).element == 'double':
        raise Refusal(f'A whole number is needed here, and this is {describe(index)}'
                      + (' that may have a fraction. Use int().' if is_number(index) else '.'))
    return index


def load(code: Code, kind: Kind, pointer: Value, region: str) -> Value:
    return code.compute(kind, f'load {code.type(kind)}, ptr {pointer.name}, align 8, '
                              + code.module.tag(region))


def _slot(code: Code, slots: Value, slot: Number, kind: Kind) -> Value:
    return load(code, kind, offset(code, slots, slot), 'directory')


def tile_at(code: Code, slots: Value, layout: Layout) -> Tile:
    left = _slot(code, slots, COUNT_SLOT, INT)
    return Tile(slots, layout, 0, where(code, compare(code, 'lt', left, WIDTH), left, WIDTH))


def attribute(code: Code, owner: Tile | Part, name: str) -> Anything:
    tile = owner
    number: Number = 0
    if isinstance(owner, Part):
        tile, number, name = owner.tile, owner.number, f'{owner.name}.{name}'
    assert isinstance(tile, Tile)
    layout, facts = tile.layout, code.facts
    if name in layout.fields:
        first_row = binary(code, 'mul', number, layout.fields[name])
        return Field(tile, name, layout.slots[name], first_row)
    if name in layout.tables:
        code.module.reads.add(name)
        slot, columns = layout.slots[name], layout.tables[name]
        region = f'{"workspace" if name in layout.workspaces else "table"}/{columns}'
        return Array(_slot(code, tile.slots, slot, POINTER),
                     (_slot(code, tile.slots, slot + 1, INT), columns), 'float64', region)
    if name in layout.part_named:
        return Parts(tile, layout.part_named[name])
    if name in layout.count_slots:
        return facts.part_counts[name.removesuffix('_count')] if facts else (
            _slot(code, tile.slots, layout.count_slots[name], INT))
    if name == 'dt':
        return facts.dt if facts else _slot(code, tile.slots, DT_SLOT, FLOAT)
    if name == 'count':
        return tile.lane_count
    known = [*layout.slots, *layout.part_named, *layout.count_slots, 'dt']
    near = [other for other in known if other.startswith(name)]
    near += difflib.get_close_matches(name, known, cutoff=0.8)
    hint = f'Did you mean "{near[0]}"?' if near else 'docs/own-models.md lists the standard ones.'
    raise Refusal(f'There is no field "{name}". {hint} A field of your own is declared in the '
                  "Model's quantities, state, outputs or scratch.")


def _rows_and_lane(code: Code, field: Field, index: Anything) -> tuple[list[Number], Number]:
    count = field.tile.layout.fields.get(field.name, 1)
    if type(index) is tuple and len(index) == 2:
        return [binary(code, 'add', field.first_row, whole(index[0]))], index[1]
    return [binary(code, 'add', field.first_row, row) for row in range(count)], whole(index)


def _row_address(code: Code, field: Field, row: Number) -> Value:
    first = _slot(code, field.tile.slots, field.slot, POINTER)
    return offset(code, first, binary(code, 'mul', row, WIDTH))


def _lane_address(code: Code, field: Field, row: Number, lane: Number) -> Value:
    if isinstance(lane, Value) and lane.kind is LANE:
        lane = Value(INT, lane.name)
        if code.facts and code.facts.outgrows_cache and isinstance(row, int):
            _prefetch(code, code.facts, field, row)
    return offset(code, offset(code, _row_address(code, field, row), field.tile.first), lane)


def _prefetch(code: Code, facts: Facts, field: Field, row: int) -> None:
    """The same place in the next tile, once. One past the end does no harm."""
    layout, name = field.tile.layout, field.name
    if name in layout.fields and name not in layout.scratch and (name, row) not in code.fetched:
        code.fetched.add((name, row))
        rows = layout.fields[name] * facts.part_counts.get(part_of(name), 1)
        ahead = _lane_address(code, field, row + rows, 0)
        to_read, into_every_cache, of_data = (Value(C_INT, flag) for flag in '031')
        code.run('llvm.prefetch.p0', ahead, to_read, into_every_cache, of_data)


def _region(field: Field) -> str:
    return 'field' if field.name == ANY_FIELD else f'field/{field.name}'


def read_field(code: Code, field: Field, index: Anything) -> Anything:
    """`field[i]` and `field[lane]` give a number, or a tuple; `field[row, lane]` one of those."""
    code.module.reads.add(field.name)
    rows, lane = _rows_and_lane(code, field, index)
    numbers = tuple(_read_row(code, field, row, lane) for row in rows)
    return numbers if len(numbers) > 1 else numbers[0]


def _read_row(code: Code, field: Field, row: Number, lane: Number) -> Number:
    kind, facts = FLOATS if kind_of(lane) is LANE else FLOAT, code.facts
    if facts and isinstance(row, int):
        if (field.name, row) in facts.constants:
            return facts.constants[field.name, row]
        if field.name in facts.shared:  # Its first lane will do, which spares the cache.
            first = load(code, FLOAT, _row_address(code, field, row), _region(field))
            return code.convert(first, kind)
        if kind is FLOATS and (field.name, row) in code.known:
            return code.known[field.name, row]
    code.module.loaded.add(field.name)
    value = load(code, kind, _lane_address(code, field, row, lane), _region(field))
    if code.is_in_users_call and field.name in field.tile.layout.hidden:
        return _without_negative_zero(code, value, kind)  # arctan2 would tell the difference.
    return value


def _without_negative_zero(code: Code, number: Number, kind: Kind) -> Value:
    """Specialised code drops terms that are zero, and so their signs."""
    return code.compute(kind, f'fadd {code.typed(number, kind)}, zeroinitializer')


def write_field(code: Code, field: Field, index: Anything, value: Anything) -> None:
    writable = code.module.writable
    if writable is not None and field.name not in writable and field.name != ANY_FIELD:
        raise Refusal(f'This model may not write "{field.name}". Write to a field that it '
                      'declares in its state, outputs or scratch, and add forces with '
                      'apply_wrench, which needs the phases FORCES.')
    code.module.writes.add(field.name)
    rows, lane = _rows_and_lane(code, field, index)
    numbers = value if type(value) is tuple else (value,)
    if len(numbers) != len(rows) or (len(rows) == 1 and type(value) is tuple):
        wanted = 'a number' if len(rows) == 1 else f'a tuple of {len(rows)}'
        raise Refusal(f'"{field.name}" takes {wanted}, and this is {describe(value)}.')
    for row, number in zip(rows, numbers, strict=True):
        _write_row(code, field, row, lane, as_float(code, number))


def _write_row(code: Code, field: Field, row: Number, lane: Number, number: Number) -> None:
    kind = FLOATS if kind_of(lane) is LANE else FLOAT
    stored = number
    is_seen = field.name not in field.tile.layout.hidden
    if kind is FLOATS and is_seen and not code.module.target.is_like_numpy:
        stored = _without_negative_zero(code, number, kind)
    address = _lane_address(code, field, row, lane)
    code.emit(f'store {code.typed(stored, kind)}, ptr {address.name}, align 8, '
              + code.module.tag(_region(field)))
    if field.name == ANY_FIELD:
        code.known = {}
    elif kind is FLOAT or not isinstance(row, int):
        code.known = {key: value for key, value in code.known.items() if key[0] != field.name}
    elif code.facts:
        code.known[field.name, row] = number
    else:
        code.known.pop((field.name, row), None)


def drop_unread_stores(code: Code, name: str) -> None:
    """Of a field that nothing reads later, if this code has had no need to load it either."""
    if name in code.module.writes and not {name, ANY_FIELD} & code.module.loaded:
        tag = code.module.tag(f'field/{name}')
        code.lines = [line for line in code.lines if not line.endswith(tag)]


def _within(code: Code, array: Array, index: Anything) -> Array:
    """What is left of an array after some indices, of which the last may be `start:`."""
    data, shape, element = array.data, array.shape, ELEMENTS[array.dtype][0]
    for position in index if type(index) is tuple else (index,):
        if not shape:
            raise Refusal(f'There are too many indices; give {len(array.shape)}.')
        length, *rest = shape
        if isinstance(position, slice):
            if position.stop is not None or position.step is not None:
                raise Refusal('An array can only be cut at its start, as in row[first:].')
            position = position.start or 0
            shape = (binary(code, 'sub', length, position), *rest)
        else:
            shape = tuple(rest)
        if isinstance(position, int) and position < 0:
            raise Refusal('An index cannot count from the end. Subtract it from len().')
        for size in rest:
            position = binary(code, 'mul', position, size)
        data = offset(code, data, position, element)
    return Array(data, shape, array.dtype, array.region)


def flattened(code: Code, array: Array) -> Array:
    size: Number = 1
    for length in array.shape:
        size = binary(code, 'mul', size, length)
    return Array(array.data, (size,), array.dtype, array.region)


def read_array(code: Code, array: Array, index: Anything) -> Anything:
    item = _within(code, array, index)
    if item.shape:
        return item
    element, kind, widening, _ = ELEMENTS[array.dtype]
    value = code.compute(kind, f'load {element}, ptr {item.data.name}, '
                               + code.module.tag(array.region))
    if widening:
        return code.compute(kind, f'{widening} {element} {value.name} to {kind.element}')
    return value


def write_array(code: Code, array: Array, index: Anything, number: Number) -> None:
    if array.region.startswith('table') and code.module.writable is not None:
        raise Refusal('A model cannot write to a table. Declare it in its workspaces.')
    item = _within(code, array, index)
    if item.shape:
        raise Refusal(f'Write one number at a time, with {len(array.shape)} indices.')
    element, kind, _, narrowing = ELEMENTS[array.dtype]
    operand = code.operand(number, kind) if is_number(number) else kind_of(number)
    if narrowing:
        operand = code.compute(kind, f'{narrowing} {kind.element} {operand} to {element}').name
    code.emit(f'store {element} {operand}, ptr {item.data.name}, {code.module.tag(array.region)}')
