"""Checks on the indices in a user's code. The package's own goes without them."""

import ast

from drone_sim.kernel.compiler.arithmetic import binary, compare, where
from drone_sim.kernel.compiler.code import GIVE_UP
from drone_sim.kernel.compiler.frame import Frame
from drone_sim.kernel.compiler.memory import Array, Field, Parts, whole
from drone_sim.kernel.compiler.primitives import length
from drone_sim.kernel.compiler.values import (
    C_INT,
    LANE,
    POINTER,
    Anything,
    Number,
    Refusal,
    Value,
)

PENDING_ERROR = Value(POINTER, '@pending_error')  # the key to a message that each thread has


def guarded(frame: Frame, node: ast.Subscript, owner: Anything, index: Anything) -> Anything:
    """Return an index that is safe. If there is none, the call from Python ends in an error."""
    if not frame.is_users:
        return index
    if isinstance(owner, Field) and not (isinstance(index, Value) and index.kind is LANE):
        field = ast.unparse(node.value)
        raise Refusal(f'A field is indexed by the i of lanes(tile). Write {field}[i], and for a '
                      f'part of a vector, {field}[i][2].')
    if isinstance(owner, Array) and type(index) is tuple and len(index) == len(owner.shape):
        return tuple(_below(frame, node, *pair) for pair in zip(index, owner.shape, strict=True))
    if isinstance(owner, Array | Parts) or (type(owner) is tuple and isinstance(index, Value)):
        return _below(frame, node, index, length(frame.code, owner))
    return index


def _below(frame: Frame, node: ast.Subscript, index: Anything, count: Number) -> Number:
    code = frame.code
    is_from_end = compare(code, 'lt', whole(index), 0)
    index = where(code, is_from_end, binary(code, 'add', index, count), index)
    is_within = binary(code, 'and_', compare(code, 'ge', index, 0),
                       compare(code, 'lt', index, count))
    if is_within is True:
        return index
    if is_within is False:
        raise Refusal(f'The index of {ast.unparse(node)} is out of range; count from 0.')
    message = code.module.text_constant(
        f'In the function {frame.function.__code__.co_name}, the index of {ast.unparse(node)} '
        "went out of range, so this step's results are wrong. Keep it below len(); then reset.")
    within, outside = code.branch(is_within)
    code.start(outside)
    code.module.define('@pending_error = external global i8')
    code.call(C_INT, 'PyThread_tss_set', PENDING_ERROR, Value(POINTER, message))
    code.jump(GIVE_UP)
    code.start(within)
    return index
