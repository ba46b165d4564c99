"""The compiled meaning of lanes.py: numba types whose arithmetic is vector instructions.

LLVM's own vectoriser gives up, silently, on loops that touch many arrays. Here every vehicle goes
through the same vector instructions, with no scalar remainder, so its bits can't depend on its
place in a batch.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl, lower_constant
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, lower_cast, models, register_model, typeof_impl

from drone_sim.physics.kernel import lanes

PACK = 8 if binding.get_host_cpu_features().get('avx512f') else 4

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_DOUBLES, _WORDS = ir.VectorType(ir.DoubleType(), PACK), ir.VectorType(_INT64, PACK)


class _PerLane(types.Type):
    """One value per lane. Plain numbers of the classes in `scalars` convert to it."""

    scalars: tuple[type, ...] = ()

    def unify(self, _: Any, other: Any) -> Any:
        return self if isinstance(other, self.scalars) else None

    def can_convert_from(self, _: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, self.scalars) else None


class _Pack(_PerLane):
    scalars = (types.Float, types.Integer)


class _Bits(_PerLane):
    scalars = (types.Integer,)


class _Mask(_PerLane):
    pass


class _Lane(types.Type):
    """The index of a pack's first lane."""


class _Lanes(types.SimpleIteratorType):
    """What lanes() returns."""


_PACK, _BITS, _MASK, _LANE = _Pack('pack'), _Bits('bits'), _Mask('mask'), _Lane('lane')
_LANES = _Lanes('lanes', _LANE)


def _represent(numba_class: type, llvm_type: Any) -> None:
    register_model(numba_class)(lambda manager, numba_type: models.PrimitiveModel(
        manager, numba_type, llvm_type))


_represent(_Pack, _DOUBLES)
_represent(_Bits, _WORDS)
_represent(_Mask, ir.VectorType(ir.IntType(1), PACK))
_represent(_Lane, _INT64)
_represent(_Lanes, ir.LiteralStructType([_INT64.as_pointer(), _INT64]))


def _define(function: Any, signature_for: Callable[..., Any], emit: Any, *classes: Any) -> None:
    """Type `function` by `signature_for(*argument types)`, and lower it with `emit`."""
    def generic(_: Any, arguments: Any, keywords: Any) -> Any:
        fits = len(arguments) == len(classes) and not keywords
        return signature_for(*arguments) if fits else None

    infer_global(function)(type('Template', (AbstractTemplate,), {'generic': generic}))
    lower_builtin(function, *classes)(emit)


def _elementwise(functions: Any, result: Any, operands: Any, emit: Callable[..., Any]) -> None:
    """Define a function of packs and masks, to which plain numbers are broadcast."""
    def define(function: Any) -> None:
        # Python's operators on plain numbers are numba's business.
        ours = function.__module__ == lanes.__name__

        def signature_for(*given: Any) -> Any:
            pairs = list(zip(given, operands, strict=True))
            fits = all(have == want or isinstance(have, want.scalars) for have, want in pairs)
            wanted = ours or any(have == want for have, want in pairs)
            return result(*operands) if fits and wanted else None

        _define(function, signature_for, lambda _, builder, __, values: emit(builder, *values),
                *map(type, operands))

    for function in functions:
        define(function)


@lower_cast(types.Float, _Pack)
@lower_cast(types.Integer, _Pack)
@lower_cast(types.Integer, _Bits)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    scalar = types.float64 if target == _PACK else types.uint64
    number = context.cast(builder, value, source, scalar)
    first = builder.insert_element(context.get_value_type(target)(ir.Undefined), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, PACK)(None))


def _arithmetic(instruction: str) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, instruction)(*values, flags=['contract'])


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_DOUBLES, [_DOUBLES]), f'llvm.{name}.v{PACK}f64')
        return builder.call(function, [value])
    return emit


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, b, a), b, a)


def _any_lane(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(PACK))
    return builder.icmp_unsigned('!=', bits, bits.type(0))


_ONE, _TWO = (_PACK,), (_PACK, _PACK)
_elementwise([operator.add, operator.iadd], _PACK, _TWO, _arithmetic('fadd'))
_elementwise([operator.sub, operator.isub], _PACK, _TWO, _arithmetic('fsub'))
_elementwise([operator.mul, operator.imul], _PACK, _TWO, _arithmetic('fmul'))
_elementwise([operator.truediv, operator.itruediv], _PACK, _TWO, _arithmetic('fdiv'))
_elementwise([operator.neg], _PACK, _ONE, _arithmetic('fneg'))
_elementwise([operator.lt], _MASK, _TWO, _comparison('<'))
_elementwise([operator.le], _MASK, _TWO, _comparison('<='))
_elementwise([operator.gt], _MASK, _TWO, _comparison('>'))
_elementwise([operator.ge], _MASK, _TWO, _comparison('>='))
_elementwise([operator.eq], _MASK, _TWO, _comparison('=='))
_elementwise([operator.and_], _MASK, (_MASK, _MASK), ir.IRBuilder.and_)
_elementwise([operator.or_], _MASK, (_MASK, _MASK), ir.IRBuilder.or_)
_elementwise([lanes.in_lanes], _PACK, _ONE, lambda _, value: value)
_elementwise([abs], _PACK, _ONE, _llvm_function('fabs'))
_elementwise([lanes.sqrt], _PACK, _ONE, _llvm_function('sqrt'))
_elementwise([lanes.floor], _PACK, _ONE, _llvm_function('floor'))
_elementwise([lanes.minimum], _PACK, _TWO, _extreme('<'))
_elementwise([lanes.maximum], _PACK, _TWO, _extreme('>'))
_elementwise([lanes.where], _PACK, (_MASK, _PACK, _PACK), ir.IRBuilder.select)
_elementwise([lanes.any_lane], types.boolean, (_MASK,), _any_lane)
_elementwise([lanes.to_bits], _BITS, _ONE, lambda builder, x: builder.bitcast(x, _WORDS))
_elementwise([lanes.from_bits], _PACK, (_BITS,), lambda builder, x: builder.bitcast(x, _DOUBLES))
for _operator, _instruction in (('add', 'add'), ('mul', 'mul'), ('and_', 'and_'), ('or_', 'or_'),
                                ('xor', 'xor'), ('lshift', 'shl'), ('rshift', 'lshr')):
    _elementwise([getattr(operator, _operator)], _BITS, (_BITS, _BITS),
                 getattr(ir.IRBuilder, _instruction))


_NIL = types.Opaque('nil')
typeof_impl.register(lanes.Nil)(lambda *_: _NIL)
lower_constant(_NIL)(lambda context, *_: context.get_dummy_value())


def _with_nil(function: Any, operands: Any, result: Any, emit: Any = None) -> None:
    _define(function, lambda *given: result(*operands) if given == operands else None,
            lambda context, builder, _, values: emit(builder, *values) if emit
            else context.get_dummy_value(), *operands)


for _pair in ((_NIL, _PACK), (_PACK, _NIL)):
    _with_nil(operator.mul, _pair, _NIL)
_with_nil(operator.add, (_NIL, _PACK), _PACK, lambda _, __, b: b)
_with_nil(operator.sub, (_NIL, _PACK), _PACK, lambda builder, _, b: builder.fneg(b))
for _sum in (operator.add, operator.sub):
    _with_nil(_sum, (_PACK, _NIL), _PACK, lambda _, a, __: a)
    _with_nil(_sum, (_NIL, _NIL), _NIL)


def _value_type(field: Any) -> Any:
    """A field is (WIDTH,) for a number, and (rows, WIDTH) for a vector."""
    return _PACK if field.ndim == 1 else types.UniTuple(_PACK, field.shape[0])


def _row_pointers(context: Any, builder: Any, field: Any, array: Any, lane: Any) -> list[Any]:
    first = builder.gep(context.make_array(field)(context, builder, array).data, [lane])
    return [builder.bitcast(builder.gep(first, [_INT64(start)]), _DOUBLES.as_pointer())
            for start in range(0, field.nitems, field.shape[-1])]


def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    field = signature.args[0]
    rows = [builder.load(pointer, align=8)
            for pointer in _row_pointers(context, builder, field, *values)]
    return rows[0] if field.ndim == 1 else context.make_tuple(builder, signature.return_type, rows)


def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    field, (array, lane, value) = signature.args[0], values
    rows = [value] if field.ndim == 1 else cgutils.unpack_tuple(builder, value)
    pointers = _row_pointers(context, builder, field, array, lane)
    for row, pointer in zip(rows, pointers, strict=True):
        builder.store(row, pointer, align=8)
    return context.get_dummy_value()


_define(operator.getitem,
        lambda field, lane: _value_type(field)(field, lane) if lane == _LANE else None,
        _load, types.NestedArray, _Lane)
_define(operator.setitem,
        lambda field, i, _: types.none(field, i, _value_type(field)) if i == _LANE else None,
        _store, types.NestedArray, _Lane, types.Any)


def _first_lane(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    tile = signature.args[0]
    count = context.get_getattr(tile, 'count')(context, builder, tile, values[0], 'count')
    cursor = cgutils.alloca_once_value(builder, _INT64(0))
    return cgutils.make_anonymous_struct(builder, [cursor, count])


@lower_builtin('iternext', _Lanes)
@iternext_impl(RefType.UNTRACKED)
def _next_lane(_: Any, builder: Any, __: Any, values: Any, result: Any) -> None:
    cursor, count = cgutils.unpack_tuple(builder, values[0], 2)
    lane = builder.load(cursor)
    builder.store(builder.add(lane, _INT64(PACK)), cursor)
    result.set_valid(builder.icmp_signed('<', lane, count))
    result.yield_(lane)


def _run_model(context: Any, builder: Any, _: Any, values: Any) -> Any:
    address, *arguments = values
    model = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    builder.call(builder.inttoptr(address, model.as_pointer()), arguments)
    return context.get_dummy_value()


_define(lanes.lanes, _LANES, _first_lane, types.Record)
_define(lanes.run_model, lambda _, tile, __: types.none(types.int64, tile, types.int64),
        _run_model, types.Integer, types.Record, types.Integer)
