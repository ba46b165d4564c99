"""Checks on the indices in a user's model. The package's own code goes without them."""

import ast

from drone_sim.kernel.compiler.arithmetic import binary, compare, where
from drone_sim.kernel.compiler.frame import Frame
from drone_sim.kernel.compiler.memory import Array, Field, Parts, whole
from drone_sim.kernel.compiler.primitives import length
from drone_sim.kernel.compiler.values import (
    LANE,
    Anything,
    Number,
    Refusal,
    Value,
    is_number,
    kind_of,
)


def guarded(frame: Frame, node: ast.Subscript, owner: Anything, index: Anything) -> Anything:
    """Return an index that is safe. If it was not, the call from Python ends in an error."""
    if not frame.is_users:
        return index
    if isinstance(owner, Field) and not (is_number(index) and kind_of(index) is LANE):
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
    is_within = binary(code, 'and_', compare(code, 'ge', whole(index), 0),
                       compare(code, 'lt', index, count))
    if is_within is True or (isinstance(index, int) and index < 0):  # That one is refused.
        return index
    message = code.module.text_constant(
        f'In the function {frame.function.__name__}, the index of {ast.unparse(node)} went out of '
        "range, so this step's results are wrong. Keep it from 0 to below len(); then reset.")
    within, outside = code.branch(is_within)
    code.start(outside)
    code.module.define('@pending_error = external global ptr')
    code.emit(f'store volatile ptr {message}, ptr @pending_error')
    code.jump(within)
    code.start(within)
    return where(code, is_within, index, 0)
