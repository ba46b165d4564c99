"""Translating expressions."""

import ast
from collections.abc import Callable, Sequence

from drone_sim.errors import suggest
from drone_sim.kernel.compiler import arithmetic, gathers, memory
from drone_sim.kernel.compiler.frame import RESULT, Frame
from drone_sim.kernel.compiler.guards import guarded
from drone_sim.kernel.compiler.memory import Array, Batch, Field, Part, Parts, Record, Tile
from drone_sim.kernel.compiler.values import (
    Anything,
    Number,
    Refusal,
    Value,
    describe,
    from_outside,
    kind_of,
)
from drone_sim.kernel.layout import CURRENT, take_tile

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: 'add', ast.Sub: 'sub', ast.Mult: 'mul', ast.Div: 'truediv', ast.FloorDiv: 'floordiv',
    ast.Mod: 'mod', ast.Pow: 'pow', ast.BitAnd: 'and_', ast.BitOr: 'or_', ast.BitXor: 'xor',
    ast.LShift: 'lshift', ast.RShift: 'rshift',
    ast.Lt: 'lt', ast.LtE: 'le', ast.Gt: 'gt', ast.GtE: 'ge', ast.Eq: 'eq', ast.NotEq: 'ne'}


def evaluate(frame: Frame, node: ast.expr) -> Anything:
    match node:
        case ast.Name(id=name):
            return frame.look_up(name)
        case ast.Constant(value=constant):
            return constant
        case ast.Subscript():
            return _item(frame, *owner_and_index(frame, node))
        case ast.Call(func=function, args=arguments, keywords=keywords) if all(
                keyword.arg for keyword in keywords):
            return frame.call(frame, evaluate(frame, function), _listed(frame, arguments), {
                str(keyword.arg): evaluate(frame, keyword.value) for keyword in keywords})
        case ast.BinOp(left=left, op=operator, right=right):
            return operate(frame, operator, evaluate(frame, left), evaluate(frame, right))
        case ast.Attribute():
            return _attribute(frame, node)
        case ast.Tuple(elts=parts):
            return _listed(frame, parts)
        case ast.Compare(left=left, ops=operators, comparators=others):
            return _comparison(frame, evaluate(frame, left), operators, others)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return arithmetic.negative(frame.code, evaluate(frame, operand))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return arithmetic.binary(frame.code, 'mul', 1, evaluate(frame, operand))
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return arithmetic.compare(frame.code, 'eq', condition(frame, evaluate(frame, operand)),
                                      False)
        case ast.UnaryOp(op=ast.Invert()):
            raise Refusal('Kernel code has no ~. Turn the comparison round, or swap the two sides '
                          'of the where.')
        case ast.IfExp(test=test, body=body, orelse=other):
            return _choose(frame, evaluate(frame, test), lambda: evaluate(frame, body),
                           lambda: evaluate(frame, other))
        case ast.BoolOp(op=operator, values=operands):
            return _and_or(frame, isinstance(operator, ast.And), operands)
        case ast.Slice(lower=lower, upper=upper, step=step):
            return slice(*(part and evaluate(frame, part) for part in (lower, upper, step)))
        case ast.JoinedStr(values=parts):
            return ''.join(format(_constant(evaluate(frame, part))) for part in parts)
        case ast.FormattedValue(value=part, format_spec=None, conversion=-1):
            return evaluate(frame, part)
    raise Refusal(f'Kernel code cannot have {ast.unparse(node)}. Use numbers, tuples, for loops '
                  'and functions that are written with def.')


def _constant(thing: Anything) -> Anything:
    if not isinstance(thing, int | str):
        raise Refusal('This has to be a constant whole number or name. Loop over a tuple of them.')
    return thing


def _listed(frame: Frame, nodes: Sequence[ast.expr]) -> tuple[Anything, ...]:
    parts: list[Anything] = []
    for node in nodes:
        if isinstance(node, ast.Starred):
            parts += unpacked(evaluate(frame, node.value))
        else:
            parts.append(evaluate(frame, node))
    return tuple(parts)


def unpacked(thing: Anything) -> tuple[Anything, ...]:
    if type(thing) is not tuple:
        raise Refusal(f'Only a tuple can be unpacked, and this is {describe(thing)}.')
    return thing


def operate(frame: Frame, operator: ast.operator, a: Anything, b: Anything) -> Anything:
    if type(a) is tuple and type(b) is tuple and isinstance(operator, ast.Add):
        if frame.is_users:  # They would mean what numpy does.
            raise Refusal('+ would join these tuples. To sum vectors, use add; to join them, '
                          'write (*a, *b).')
        return a + b
    if type(operator) not in _OPERATORS:
        raise Refusal('Kernel code has no matrices. Use dot, cross and rotate.')
    return arithmetic.binary(frame.code, _OPERATORS[type(operator)], a, b)


def condition(frame: Frame, thing: Anything) -> Number:
    """What if, while, and, or and not decide by."""
    if isinstance(thing, str) or type(thing) is tuple or thing is None:
        return bool(thing)
    if kind_of(thing).per_lane:
        raise Refusal('Several vehicles run this at once, so it cannot branch on the value of '
                      'one. Choose with where(condition, a, b), and join conditions with & and |.')
    return arithmetic.truth(frame.code, thing)


def _choose(frame: Frame, test: Anything, if_true: Callable[[], Anything],
            if_false: Callable[[], Anything]) -> Anything:
    holds = condition(frame, test)
    if not isinstance(holds, Value):
        return if_true() if holds else if_false()
    ends = []
    for path, side in zip(frame.fork(holds), (if_true, if_false), strict=True):
        frame.resume(path)
        result = side()
        frame.variables[RESULT] = result
        ends.append(frame.leave())
    frame.resume(*ends)
    return frame.take_result()


def _and_or(frame: Frame, is_and: bool, operands: Sequence[ast.expr]) -> Anything:
    first = evaluate(frame, operands[0])
    if len(operands) == 1:
        return first
    sides = [lambda: first, lambda: _and_or(frame, is_and, operands[1:])]
    return _choose(frame, first, *(reversed(sides) if is_and else sides))


def _comparison(frame: Frame, left: Anything, operators: Sequence[ast.cmpop],
                others: Sequence[ast.expr]) -> Number:
    operator, right = operators[0], evaluate(frame, others[0])
    if type(operator) in _OPERATORS:
        holds = arithmetic.compare(frame.code, _OPERATORS[type(operator)], left, right)
    elif isinstance(operator, ast.In | ast.NotIn) and type(right) is tuple:
        holds = False
        for part in right:
            holds = arithmetic.binary(frame.code, 'or_', holds,
                                      arithmetic.compare(frame.code, 'eq', left, part))
        holds = arithmetic.compare(frame.code, 'eq', holds, isinstance(operator, ast.In))
    else:
        raise Refusal('Kernel code compares numbers: with == or <, or by "in" a tuple of them.')
    if len(operators) == 1:
        return holds
    return _choose(frame, holds, lambda: _comparison(frame, right, operators[1:], others[1:]),
                   lambda: False)


def _attribute(frame: Frame, node: ast.Attribute) -> Anything:
    root: ast.expr = node
    names: list[str] = []
    while isinstance(root, ast.Attribute):
        names.insert(0, root.attr)
        root = root.value
    # The cache's key only covers the attributes of objects that a function names itself.
    if isinstance(root, ast.Name) and root.id not in frame.variables:
        thing = frame.look_outside(root.id)
        for name in names:
            if not hasattr(thing, name):
                raise Refusal(f'There is no {ast.unparse(node)}. {suggest(name, dir(thing))}')
            thing = getattr(thing, name)
        return from_outside(thing)
    owner = evaluate(frame, node.value)
    if isinstance(owner, Tile) and node.attr == 'count' and frame.is_users:
        raise Refusal('A model sees one vehicle at a time, and not how many there are. Make the '
                      'count a property.')
    if isinstance(owner, Tile | Part):
        return memory.attribute(frame.code, owner, node.attr)
    if isinstance(owner, Record) and node.attr in owner.names:
        return owner.members[owner.names.index(node.attr)]
    if isinstance(owner, Array) and node.attr in ('shape', 'flat'):
        return owner.shape if node.attr == 'shape' else memory.flattened(frame.code, owner)
    remedy = ('Take the parts of a vector as v[0], v[1] and v[2].' if type(owner) is tuple
              else 'Only a tile, a part and what is named from outside have them.')
    raise Refusal(f'{ast.unparse(node.value)} has no attributes here: it is {describe(owner)}. '
                  + remedy)


def owner_and_index(frame: Frame, node: ast.Subscript) -> tuple[Anything, Anything]:
    owner = evaluate(frame, node.value)
    return owner, guarded(frame, node, owner, evaluate(frame, node.slice))


def _item(frame: Frame, owner: Anything, index: Anything) -> Anything:
    code = frame.code
    if type(owner) is tuple:
        return _part_of_tuple(frame, owner, index)
    if isinstance(owner, Field):
        return memory.read_field(code, owner, index)
    if isinstance(owner, Array) and gathers.differs_by_lane(code, index):
        return gathers.read_lanes(code, owner, index)
    if isinstance(owner, Array):
        return memory.read_array(code, owner, index)
    if isinstance(owner, Parts):
        return Part(owner.tile, owner.name, memory.whole(index))
    if isinstance(owner, Batch):
        frame.call(frame, take_tile, (owner.directory, index), {})
        return memory.tile_at(code, memory.read_array(code, owner.directory, CURRENT).data,
                              owner.layout)
    raise Refusal(f'A vector or a table is needed here, and this is {describe(owner)}.')


def _part_of_tuple(frame: Frame, parts: tuple[Anything, ...], index: Anything) -> Anything:
    if isinstance(index, slice):
        ends = (index.start, index.stop, index.step)
        if index.step == 0:
            raise Refusal('The step of a slice cannot be 0.')
        return parts[slice(*(end and _constant(memory.whole(end)) for end in ends))]
    if isinstance(memory.whole(index), Value) and parts:
        chosen = parts[0]
        for position in range(1, len(parts)):
            is_here = arithmetic.compare(frame.code, 'eq', index, position)
            chosen = arithmetic.where(frame.code, is_here, parts[position], chosen)
        return chosen
    if not parts or not -len(parts) <= index < len(parts):
        raise Refusal(f'This is a tuple of {len(parts)}; count its parts from 0.')
    return parts[index]
