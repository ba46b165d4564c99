"""The compiled meaning of a tile: numba types that find each field through the directory."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, lower_getattr_generic, unbox

from drone_sim.kernel import lanes
from drone_sim.kernel.layout import (
    COUNT_SLOT,
    CURRENT,
    DT_SLOT,
    FIRST,
    NUMBER_SLOT,
    ROW_SHIFT,
    STRIDE,
    STRIDED,
    Layout,
)
from drone_sim.kernel.simd import (
    DOUBLES,
    INT64,
    LANE,
    LANES,
    PACKED,
    define,
    represent,
    start_lanes,
    without_negative_zero,
)

_DOUBLE = ir.DoubleType()
DIRECTORY = INT64.as_pointer()
_PART = ir.LiteralStructType([DIRECTORY, INT64])  # with its index
_TABLE = ir.LiteralStructType([_DOUBLE.as_pointer(), INT64])  # with its length


class _OfLayout(types.Type):
    def __init__(self, layout: Layout, part: str = '') -> None:
        self.layout, self.part = layout, part
        super().__init__(f'{type(self).__name__}{part}_{layout.digest}')


class TilesType(_OfLayout):
    """A batch. Python passes the address of its directory."""


class TileType(_OfLayout):
    """The tile in hand, which is a row of a directory. Taking another changes it."""


class _Part(_OfLayout):
    """Such as one rotor."""


class _Parts(_OfLayout):
    """Such as tile.rotors."""


class _Field(types.Type):
    """Rows of WIDTH numbers. One that is found by its place has no name."""

    def __init__(self, field: str, rows: int, is_seen: bool = True) -> None:
        self.field, self.rows, self.is_seen = field, rows, is_seen
        super().__init__(f'field_{field}_{rows}')

    @property
    def value(self) -> Any:
        return PACKED if self.rows == 1 else types.UniTuple(PACKED, self.rows)


class _Table(types.Type):
    def __init__(self, columns: int) -> None:
        self.columns = columns
        super().__init__(f'table_{columns}')


represent(TilesType, DIRECTORY)
represent(TileType, DIRECTORY)
represent(_Parts, DIRECTORY)
represent(_Part, _PART)
represent(_Field, _DOUBLE.as_pointer())
represent(_Table, _TABLE)


@unbox(TilesType)
def _from_address(_: Any, address: Any, c: Any) -> Any:
    return NativeValue(c.builder.bitcast(c.pyapi.long_as_voidptr(address), DIRECTORY))


def _tagged(builder: Any, name: str, access: Any) -> Any:
    """Tell LLVM that no two names overlap, so that a store to one reloads no other."""
    if name:
        add = builder.module.add_metadata
        kind = add([name, add(['tiles']), INT64(0)])
        access.set_metadata('tbaa', add([kind, kind, INT64(0)]))
    return access


def _entry(builder: Any, directory: Any, slot: Any) -> Any:
    pointer = builder.gep(directory, [INT64(slot) if type(slot) is int else slot])
    return _tagged(builder, 'the directory', builder.load(pointer))


def row_address(builder: Any, tile: Any, slot: Any, row: Any) -> Any:
    first = builder.inttoptr(_entry(builder, tile, slot), _DOUBLE.as_pointer())
    return builder.gep(first, [builder.mul(row, INT64(lanes.WIDTH))])


def lane_count(builder: Any, tile: Any) -> Any:
    left = _entry(builder, tile, COUNT_SLOT)
    return builder.select(builder.icmp_signed('<', left, INT64(lanes.WIDTH)), left,
                          INT64(lanes.WIDTH))


def _take_tile(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    (directory, number), size = values, signature.args[0].layout.size
    first, stride, current, strided = (builder.gep(directory, [INT64(row * size)])
                                       for row in (FIRST, STRIDE, CURRENT, STRIDED))
    is_other = builder.icmp_signed('!=', _entry(builder, current, NUMBER_SLOT), number)
    count = builder.select(is_other, _entry(builder, strided, 0), INT64(0))
    with cgutils.for_range(builder, count) as loop:
        slot = _entry(builder, strided, builder.add(loop.index, INT64(1)))
        change = builder.mul(number, _entry(builder, stride, slot))
        builder.store(builder.add(_entry(builder, first, slot), change),
                      builder.gep(current, [slot]))
    return current


def _type_of(tile: _OfLayout, name: str) -> Any:
    layout, field = tile.layout, f'{tile.part}.{name}' if tile.part else name
    if field in layout.fields:
        return _Field(field, layout.fields[field], field not in layout.hidden)
    if field in layout.tables:
        return _Table(layout.tables[field])
    if field in layout.part_named:
        return _Parts(layout, layout.part_named[field])
    if field == 'count' or field in layout.count_slots:
        return types.int64
    return types.float64 if field == 'dt' else None


@infer_getattr
class _Attributes(AttributeTemplate):
    key = _OfLayout

    def generic_resolve(self, tile: _OfLayout, name: str) -> Any:
        return _type_of(tile, name) if isinstance(tile, TileType | _Part) else None


@lower_getattr_generic(_Part)
def _field_of_part(_: Any, builder: Any, kind: _Part, part: Any, name: str) -> Any:
    (tile, index), field = cgutils.unpack_tuple(builder, part, 2), _type_of(kind, name)
    return row_address(builder, tile, kind.layout.slots[field.field],
                        builder.mul(index, INT64(field.rows)))


@lower_getattr_generic(TileType)
def _attribute(_: Any, builder: Any, kind: TileType, tile: Any, name: str) -> Any:
    layout, found = kind.layout, _type_of(kind, name)
    if isinstance(found, _Field):
        return row_address(builder, tile, layout.slots[name], INT64(0))
    if isinstance(found, _Table):
        address, length = (_entry(builder, tile, layout.slots[name] + n) for n in (0, 1))
        return cgutils.make_anonymous_struct(
            builder, [builder.inttoptr(address, _DOUBLE.as_pointer()), length])
    if isinstance(found, _Parts):
        return tile
    if name == 'dt':
        return builder.bitcast(_entry(builder, tile, DT_SLOT), _DOUBLE)
    return lane_count(builder, tile) if name == 'count' else (
        _entry(builder, tile, layout.count_slots[name]))


def _pointers(builder: Any, kinds: Any, first: Any, index: Any) -> list[Any]:
    """To a pack in each row; or to the one number of a lane, or of a row and a lane."""
    field, by = kinds[:2]
    if by == LANE:
        return [builder.bitcast(builder.gep(builder.gep(first, [index]),
                                            [INT64(row * lanes.WIDTH)]), DOUBLES.as_pointer())
                for row in range(field.rows)]
    if by == _PAIR:
        row, lane = cgutils.unpack_tuple(builder, index, 2)
        index = builder.add(builder.mul(row, INT64(lanes.WIDTH)), lane)
    return [builder.gep(first, [index])]


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = [_tagged(builder, signature.args[0].field, builder.load(pointer, align=8))
            for pointer in _pointers(builder, signature.args, *values)]
    return rows[0] if len(rows) == 1 else context.make_tuple(builder, signature.return_type, rows)


def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pointers = _pointers(builder, signature.args, *values[:2])
    rows = values[2:] if len(pointers) == 1 else cgutils.unpack_tuple(builder, values[2])
    for row, pointer in zip(rows, pointers, strict=True):
        if row.type == DOUBLES and signature.args[0].is_seen:
            row = without_negative_zero(builder, row)
        _tagged(builder, signature.args[0].field, builder.store(row, pointer, align=8))
    return context.get_dummy_value()


_PAIR = types.UniTuple(types.int64, 2)


def _indexing(field: Any, index: Any) -> tuple[Any, Any] | None:
    """The types of the index and of the value."""
    if index == LANE:
        return LANE, field.value
    if isinstance(index, types.Integer) and field.rows == 1:
        return types.int64, types.float64
    return (_PAIR, types.float64) if isinstance(index, types.BaseTuple) else None


def _typing_load(field: Any, index: Any) -> Any:
    found = _indexing(field, index)
    return found and found[1](field, found[0])


def _typing_store(field: Any, index: Any, _: Any) -> Any:
    found = _indexing(field, index)
    return found and types.none(field, *found)


def _table_pointer(builder: Any, signature: Any, values: Any) -> Any:
    row, column = cgutils.unpack_tuple(builder, values[1], 2)
    index = builder.add(builder.mul(row, INT64(signature.args[0].columns)), column)
    return builder.gep(builder.extract_value(values[0], 0), [index])


def _table_entry(_: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _tagged(builder, signature.args[0].name,
                   builder.load(_table_pointer(builder, signature, values)))


def _set_table_entry(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    _tagged(builder, signature.args[0].name,
            builder.store(values[2], _table_pointer(builder, signature, values)))
    return context.get_dummy_value()


def _tile_total(_: Any, builder: Any, __: Any, values: Any) -> Any:
    count = builder.add(_entry(builder, values[0], COUNT_SLOT), INT64(lanes.WIDTH - 1))
    return builder.udiv(count, INT64(lanes.WIDTH))


def _row_at(_: Any, builder: Any, __: Any, values: Any) -> Any:
    tile, place = values
    return row_address(builder, tile, builder.and_(place, INT64(2**ROW_SHIFT - 1)),
                        builder.lshr(place, INT64(ROW_SHIFT)))


def _run_model(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (address, *arguments), kinds = values, signature.args[1:]
    model = context.call_conv.get_function_type(types.none, kinds)
    context.call_conv.call_function(builder, builder.inttoptr(address, model.as_pointer()),
                                    types.none, kinds, arguments)
    return context.get_dummy_value()


def _define(function: Any, signature_for: Any, emit: Any, first: type, *others: Any) -> None:
    """For a first argument of this class alone, since len and indexing have other meanings."""
    define(function, lambda *given: signature_for(*given) if isinstance(given[0], first) else None,
           emit, first, *others)


_define(operator.getitem, _typing_load, _load, _Field, types.Any)
_define(operator.setitem, _typing_store, _store, _Field, types.Any, types.Any)
_define(operator.getitem, lambda table, _: types.float64(table, _PAIR), _table_entry, _Table,
        types.BaseTuple)
_define(operator.setitem, lambda table, *_: types.none(table, _PAIR, types.float64),
        _set_table_entry, _Table, types.BaseTuple, types.Any)
_define(len, types.int64, lambda _, builder, __, values: builder.extract_value(values[0], 1),
        _Table)
_define(len, types.int64, _tile_total, TilesType)
_define(operator.getitem, lambda tiles, _: TileType(tiles.layout)(tiles, types.int64),
        _take_tile, TilesType, types.Integer)
_define(operator.getitem, lambda parts, _: _Part(parts.layout, parts.part)(parts, types.int64),
        lambda _, builder, __, values: cgutils.make_anonymous_struct(builder, values), _Parts,
        types.Integer)
_define(lanes.lanes, LANES,
        lambda _, builder, __, values: start_lanes(builder, lane_count(builder, values[0])),
        TileType)
_define(lanes.row_at, lambda tile, _: _Field('', 1)(tile, types.int64), _row_at, TileType,
        types.Integer)
_define(lanes.run_model, lambda _, tile, __: types.none(types.int64, tile, types.int64),
        _run_model, types.Integer, TileType, types.Integer)
