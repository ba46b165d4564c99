"""The compiled meaning of lanes.py: numba types whose arithmetic is vector instructions.

LLVM's own vectoriser gives up, silently, on loops that touch many arrays. Here every vehicle goes
through the same vector instructions, with no scalar remainder, so its bits can't depend on its
place in a batch.
"""

import itertools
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

from drone_sim.kernel import lanes

_FEATURES = binding.get_host_cpu_features()
PACK = 8 if _FEATURES.get('avx512f') else 4
HAS_FMA = _FEATURES.get('fma', True)  # Only old x86 processors lack it.

_INT32, INT64 = ir.IntType(32), ir.IntType(64)
DOUBLES, WORDS = ir.VectorType(ir.DoubleType(), PACK), ir.VectorType(INT64, PACK)

# Of plain numbers, these give a plain number. So one formula serves lanes, and a single vehicle.
_ALSO_PLAIN = (lanes.minimum, lanes.maximum, lanes.sqrt, lanes.plus_product,
               lanes.minus_product)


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


PACKED, _BITS, _MASK, LANE = _Pack('pack'), _Bits('bits'), _Mask('mask'), _Lane('lane')
LANES = _Lanes('lanes', LANE)


def represent(numba_class: type, llvm_type: Any) -> None:
    register_model(numba_class)(lambda manager, numba_type: models.PrimitiveModel(
        manager, numba_type, llvm_type))


represent(_Pack, DOUBLES)
represent(_Bits, WORDS)
represent(_Mask, ir.VectorType(ir.IntType(1), PACK))
represent(_Lane, INT64)
represent(_Lanes, ir.LiteralStructType([INT64.as_pointer(), INT64]))


def define(function: Any, signature_for: Callable[..., Any], emit: Any, *classes: Any) -> None:
    """Type `function` by `signature_for(*argument types)`, and lower it with `emit`."""
    def generic(_: Any, arguments: Any, keywords: Any) -> Any:
        fits = len(arguments) == len(classes) and not keywords
        return signature_for(*arguments) if fits else None

    infer_global(function)(type('Template', (AbstractTemplate,), {'generic': generic}))
    lower_builtin(function, *classes)(emit)


def _elementwise(functions: Any, result: Any, operands: Any, emit: Callable[..., Any]) -> None:
    """Define a function of packs and masks, to which plain numbers are broadcast."""
    def define_one(function: Any) -> None:
        # Python's operators on plain numbers are numba's business.
        ours = function.__module__ == lanes.__name__ and function not in _ALSO_PLAIN

        def signature_for(*given: Any) -> Any:
            pairs = list(zip(given, operands, strict=True))
            fits = all(have == want or isinstance(have, want.scalars) for have, want in pairs)
            wanted = ours or any(have == want for have, want in pairs)
            return result(*operands) if fits and wanted else None

        define(function, signature_for, lambda _, builder, __, values: emit(builder, *values),
               *map(type, operands))

    for function in functions:
        define_one(function)


@lower_cast(types.Float, _Pack)
@lower_cast(types.Integer, _Pack)
@lower_cast(types.Integer, _Bits)
def _broadcast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    scalar = types.float64 if target == PACKED else types.uint64
    return _in_every_lane(builder, context.cast(builder, value, source, scalar),
                          context.get_value_type(target))


def _in_every_lane(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(kind(ir.Undefined), number, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, PACK)(None))


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(kind, [kind] * len(values)),
            f'llvm.{name}.{f"v{PACK}" * (kind == DOUBLES)}f64')
        return builder.call(function, values)
    return emit


def _plus_product(builder: Any, c: Any, a: Any, b: Any) -> Any:
    return _llvm_function('fma')(builder, a, b, c) if HAS_FMA else (
        builder.fadd(c, builder.fmul(a, b)))


def _minus_product(builder: Any, c: Any, a: Any, b: Any) -> Any:
    return _plus_product(builder, c, builder.fneg(a), b)


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, b, a), b, a)


def is_any_set(builder: Any, mask: Any) -> Any:
    bits = builder.bitcast(mask, ir.IntType(PACK))
    return builder.icmp_unsigned('!=', bits, bits.type(0))


def without_negative_zero(builder: Any, value: Any) -> Any:
    """For all that others can see. Fusing drops terms that are zero, and so their signs."""
    return builder.fadd(value, DOUBLES([0.0] * PACK))


_BUILDER = ir.IRBuilder
# For each operation of symbols.py, by its name and by whether it gives bits.
INSTRUCTIONS: dict[tuple[str, bool], Callable[..., Any]] = {}


def _instruction(name: str, functions: Any, result: Any, operands: Any, emit: Any) -> None:
    INSTRUCTIONS[name, result == _BITS] = emit
    _elementwise(functions, result, operands, emit)


# LLVM is not left to choose which products to join with sums, or fusing would change bits.
_ONE, _TWO, _THREE = (PACKED,), (PACKED,) * 2, (PACKED,) * 3
INSTRUCTIONS['fma', False] = _llvm_function('fma')
_elementwise([lanes.plus_product], PACKED, _THREE, _plus_product)
_elementwise([lanes.minus_product], PACKED, _THREE, _minus_product)
_instruction('add', [operator.add, operator.iadd], PACKED, _TWO, _BUILDER.fadd)
_instruction('sub', [operator.sub, operator.isub], PACKED, _TWO, _BUILDER.fsub)
_instruction('mul', [operator.mul, operator.imul], PACKED, _TWO, _BUILDER.fmul)
_instruction('div', [operator.truediv, operator.itruediv], PACKED, _TWO, _BUILDER.fdiv)
_instruction('neg', [operator.neg], PACKED, _ONE, _BUILDER.fneg)
_instruction('lt', [operator.lt], _MASK, _TWO, _comparison('<'))
_instruction('le', [operator.le], _MASK, _TWO, _comparison('<='))
_instruction('eq', [operator.eq], _MASK, _TWO, _comparison('=='))
_instruction('and', [operator.and_], _MASK, (_MASK, _MASK), _BUILDER.and_)
_instruction('or', [operator.or_], _MASK, (_MASK, _MASK), _BUILDER.or_)
_instruction('abs', [abs], PACKED, _ONE, _llvm_function('fabs'))
_instruction('sqrt', [lanes.sqrt], PACKED, _ONE, _llvm_function('sqrt'))
_instruction('exp', [lanes.exact_exp], PACKED, _ONE, _llvm_function('exp'))
_instruction('floor', [lanes.floor], PACKED, _ONE, _llvm_function('floor'))
_instruction('where', [lanes.where], PACKED, (_MASK, PACKED, PACKED), _BUILDER.select)
_instruction('to_bits', [lanes.to_bits], _BITS, _ONE, lambda builder, x: builder.bitcast(x, WORDS))
_instruction('from_bits', [lanes.from_bits], PACKED, (_BITS,),
             lambda builder, x: builder.bitcast(x, DOUBLES))
for _name, _emit in (('add', _BUILDER.add), ('mul', _BUILDER.mul), ('and', _BUILDER.and_),
                     ('or', _BUILDER.or_), ('xor', _BUILDER.xor), ('lshift', _BUILDER.shl),
                     ('rshift', _BUILDER.lshr)):
    _instruction(_name, [getattr(operator, f'__{_name}__')], _BITS, (_BITS, _BITS), _emit)
_elementwise([operator.floordiv], PACKED, _TWO,  # Unlike floor, it leaves a plain number plain.
             lambda builder, a, b: _llvm_function('floor')(builder, builder.fdiv(a, b)))
_elementwise([operator.gt], _MASK, _TWO, _comparison('>'))
_elementwise([operator.ge], _MASK, _TWO, _comparison('>='))
_elementwise([lanes.in_lanes], PACKED, _ONE, lambda _, value: value)
_elementwise([lanes.minimum], PACKED, _TWO, _extreme('<'))
_elementwise([lanes.maximum], PACKED, _TWO, _extreme('>'))
_elementwise([lanes.any_lane], types.boolean, (_MASK,), is_any_set)


def _plain(function: Any, result: Any, operands: Any, emit: Callable[..., Any]) -> None:
    def signature_for(*given: Any) -> Any:
        fits = all(isinstance(each, types.Number | types.Boolean) for each in given)
        return result(*operands) if fits else None

    define(function, signature_for, lambda _, builder, __, values: emit(builder, *values),
           *map(type, operands))


_NUMBER = types.float64
_plain(lanes.minimum, _NUMBER, (_NUMBER, _NUMBER), _extreme('<'))
_plain(lanes.maximum, _NUMBER, (_NUMBER, _NUMBER), _extreme('>'))
_plain(lanes.plus_product, _NUMBER, (_NUMBER,) * 3, _plus_product)
_plain(lanes.minus_product, _NUMBER, (_NUMBER,) * 3, _minus_product)
_plain(lanes.sqrt, _NUMBER, (_NUMBER,), _llvm_function('sqrt'))
_plain(lanes.where, _NUMBER, (types.boolean, _NUMBER, _NUMBER), ir.IRBuilder.select)
_plain(lanes.any_lane, types.boolean, (types.boolean,), lambda _, condition: condition)

_NIL = types.Opaque('nil')
typeof_impl.register(lanes.Nil)(lambda *_: _NIL)
lower_constant(_NIL)(lambda context, *_: context.get_dummy_value())


def _product(builder: Any, _: Any, *factors: Any) -> Any:
    return builder.fmul(*(each if each.type == DOUBLES else _in_every_lane(builder, each, DOUBLES)
                          for each in factors))


def _with_nil(function: Any, operands: Any, result: Any, emit: Any = None) -> None:
    define(function, lambda *given: result(*operands) if given == operands else None,
           lambda context, builder, _, values: emit(builder, *values) if emit
           else context.get_dummy_value(), *operands)


for _pair in ((_NIL, PACKED), (PACKED, _NIL), (_NIL, _NUMBER), (_NUMBER, _NIL), (_NIL, _NIL)):
    _with_nil(operator.mul, _pair, _NIL)
_with_nil(operator.add, (_NIL, PACKED), PACKED, lambda _, __, b: b)
_with_nil(operator.sub, (_NIL, PACKED), PACKED, lambda builder, _, b: builder.fneg(b))
for _sum in (operator.add, operator.sub):
    _with_nil(_sum, (PACKED, _NIL), PACKED, lambda _, a, __: a)
    _with_nil(_sum, (_NIL, _NIL), _NIL)
for _operands in itertools.product((_NIL, PACKED, _NUMBER), repeat=3):
    _c, *_factors = _operands
    if _NIL in _factors:
        for _function in (lanes.plus_product, lanes.minus_product):
            _with_nil(_function, _operands, _c, lambda _, c, *__: c)
    elif _c == _NIL and PACKED in _factors:
        _with_nil(lanes.plus_product, _operands, PACKED, _product)
        _with_nil(lanes.minus_product, _operands, PACKED,
                  lambda builder, *values: builder.fneg(_product(builder, *values)))


def _put_rows(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    (array, start, stop, lane, packs), columns = values, len(signature.args[4])
    size = columns * PACK
    rows = ir.VectorType(ir.DoubleType(), size)(ir.Undefined)
    for column, pack in enumerate(cgutils.unpack_tuple(builder, packs)):
        for row in range(PACK):
            rows = builder.insert_element(rows, builder.extract_element(pack, _INT32(row)),
                                          _INT32(row * columns + column))
    first = builder.add(start, builder.mul(lane, INT64(columns)))
    target = builder.gep(context.make_array(signature.args[0])(context, builder, array).data,
                         [first])
    room = builder.sub(stop, first)
    with builder.if_else(builder.icmp_signed('>=', room, INT64(size))) as (fits, is_last):
        with fits:
            builder.store(rows, builder.bitcast(target, rows.type.as_pointer()), align=8)
        with is_last:
            spare = cgutils.alloca_once_value(builder, rows)
            cgutils.raw_memcpy(builder, target, spare, room, 8)
    return context.get_dummy_value()


define(lanes.put_rows,
       lambda array, *others: types.none(array, types.int64, types.int64, LANE, others[-1]),
       _put_rows, types.Array, types.Integer, types.Integer, _Lane, types.UniTuple)


def start_lanes(builder: Any, count: Any) -> Any:
    cursor = cgutils.alloca_once_value(builder, INT64(0))
    return cgutils.make_anonymous_struct(builder, [cursor, count])


@lower_builtin('iternext', _Lanes)
@iternext_impl(RefType.UNTRACKED)
def _next_lane(_: Any, builder: Any, __: Any, values: Any, result: Any) -> None:
    cursor, count = cgutils.unpack_tuple(builder, values[0], 2)
    lane = builder.load(cursor)
    builder.store(builder.add(lane, INT64(PACK)), cursor)
    result.set_valid(builder.icmp_signed('<', lane, count))
    result.yield_(lane)
