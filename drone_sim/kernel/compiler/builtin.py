"""Making a function one of CPython's builtins, which costs a tenth of a call through ctypes."""

from collections.abc import Callable, Sequence

import numpy as np

from drone_sim.kernel.compiler.arithmetic import binary, compare
from drone_sim.kernel.compiler.code import GIVE_UP, Code
from drone_sim.kernel.compiler.guards import PENDING_ERROR
from drone_sim.kernel.compiler.memory import Array, Batch, Record, offset
from drone_sim.kernel.compiler.request import ArrayType, Parameter, RecordType
from drone_sim.kernel.compiler.values import (
    BOOL,
    C_CHAR,
    C_INT,
    FLOAT,
    INT,
    POINTER,
    Anything,
    Kind,
    Number,
    Value,
    kind_of,
    numbers_in,
)
from drone_sim.kernel.layout import DIRECTORY_ROWS, Layout

# In bytes. numpy's public headers fix these places in an array and in a dtype.
_HEAD = object.__basicsize__
_TYPE, _DATA, _DIMENSIONS, _SHAPE, _DTYPE, _FLAGS = (_HEAD + n for n in (-8, 0, 8, 16, 40, 48))
_DTYPE_CHAR, _BYTE_ORDER = _HEAD + 9, _HEAD + 10
_C_CONTIGUOUS = 1


def write_builtin(code: Code, name: str, parameters: Sequence[Parameter],
                  body: Callable[[list[Anything]], Anything]) -> None:
    """Arguments of other types raise TypeError. The body runs without the GIL."""
    module, objects, count = (code.new_value(kind) for kind in (POINTER, POINTER, INT))
    _require(code, compare(code, 'eq', count, len(parameters)))
    arguments = [_argument(code, _member(code, objects, 8 * place, POINTER), parameter)
                 for place, parameter in enumerate(parameters)]
    _require_equal(code, code.call(POINTER, 'PyErr_Occurred'), 'null')

    thread = code.call(POINTER, 'PyEval_SaveThread')
    result = body(arguments)
    passed, failed = code.branch(
        code.compute(BOOL, f'icmp eq ptr {_pending_error(code).name}, null'))
    code.start(passed)
    code.run('PyEval_RestoreThread', thread)
    code.emit(f'ret ptr {_python_object(code, result).name}')

    code.start(failed)
    code.jump(GIVE_UP)
    code.start(GIVE_UP)
    code.run('PyEval_RestoreThread', thread)
    code.module.define('@input_error = external global i8')
    code.run('PyErr_SetString', Value(POINTER, '@input_error'), _pending_error(code))
    code.call(C_INT, 'PyThread_tss_set', PENDING_ERROR, Value(POINTER, 'null'))
    code.emit('ret ptr null')

    code.start('refuse')
    code.call(C_INT, 'PyErr_BadArgument')
    code.emit('ret ptr null')
    code.finish(f'ptr @{name}', [module, objects, count])


def _pending_error(code: Code) -> Value:
    """The message that guards.py has left for this thread, or null."""
    code.module.define('@pending_error = external global i8')
    return code.call(POINTER, 'PyThread_tss_get', PENDING_ERROR)


def _require(code: Code, condition: Number) -> None:
    yes, no = code.branch(condition)
    code.start(no)
    code.jump('refuse')
    code.start(yes)


def _require_equal(code: Code, value: Value, expected: object) -> None:
    _require(code, code.compute(BOOL, f'icmp eq {code.typed(value)}, {expected}'))


def _member(code: Code, structure: Value, place: int, kind: Kind) -> Value:
    address = offset(code, structure, place, 'i8')
    return code.compute(kind, f'load {kind.element}, ptr {address.name}')


def _argument(code: Code, given: Value, parameter: Parameter) -> Anything:
    if isinstance(parameter, ArrayType):
        return _array(code, given, parameter)
    if isinstance(parameter, RecordType):
        _require_equal(code, code.call(INT, 'PyTuple_Size', given), len(parameter.members))
        return Record(parameter.names, tuple(
            _array(code, code.call(POINTER, 'PyTuple_GetItem', given, place), member)
            for place, member in enumerate(parameter.members)))
    if isinstance(parameter, Layout):
        address = code.call(POINTER, 'PyLong_AsVoidPtr', given)
        return Batch(Array(address, (DIRECTORY_ROWS, parameter.size), 'int64', 'directory'),
                     parameter)
    if parameter is float:
        return code.call(FLOAT, 'PyFloat_AsDouble', given)
    if parameter is bool:
        truth = code.call(C_INT, 'PyObject_IsTrue', given)
        return code.compute(BOOL, f'icmp ne {code.typed(truth)}, 0')
    return code.call(INT, 'PyLong_AsLongLong', given)


def _array(code: Code, given: Value, expected: ArrayType) -> Array:
    code.module.define('@numpy_ndarray = external global i8')
    _require_equal(code, _member(code, given, _TYPE, POINTER), '@numpy_ndarray')
    _require_equal(code, _member(code, given, _DIMENSIONS, C_INT), expected.dimensions)
    flags = code.typed(_member(code, given, _FLAGS, C_INT))
    _require_equal(code, code.compute(C_INT, f'and {flags}, {_C_CONTIGUOUS}'), _C_CONTIGUOUS)
    dtype = _member(code, given, _DTYPE, POINTER)
    _require_equal(code, _member(code, dtype, _DTYPE_CHAR, C_CHAR),
                   ord(np.dtype(expected.dtype).char))
    order = code.typed(_member(code, dtype, _BYTE_ORDER, C_CHAR))
    _require(code, code.compute(BOOL, f'icmp ne {order}, {ord(">")}'))
    lengths = _member(code, given, _SHAPE, POINTER)
    shape: list[Number] = [_member(code, lengths, 8 * axis, INT)
                           for axis in range(expected.dimensions)]
    for axis, length in enumerate(expected.row_shape, 1):
        _require(code, compare(code, 'eq', shape[axis], length))
        shape[axis] = length
    region = f'array/{expected.dtype}' if code.module.target.is_single else 'array'
    return Array(_member(code, given, _DATA, POINTER), tuple(shape), expected.dtype, region)


def _python_object(code: Code, result: Anything) -> Value:
    """None, a number or a flat tuple. A condition comes back as 0 or 1."""
    numbers = numbers_in(result)
    kinds = [FLOAT if kind_of(number) is FLOAT else INT for number in numbers]
    if kinds == [INT]:
        return code.call(POINTER, 'PyLong_FromLongLong', binary(code, 'add', numbers[0], 0))
    letters = ''.join('d' if kind is FLOAT else 'L' for kind in kinds)
    code.module.define('declare ptr @Py_BuildValue(ptr, ...)')
    pattern = code.module.text_constant(letters)
    listed = ', '.join([f'ptr {pattern}', *map(code.typed, numbers, kinds)])
    return code.compute(POINTER, f'call ptr (ptr, ...) @Py_BuildValue({listed})')
