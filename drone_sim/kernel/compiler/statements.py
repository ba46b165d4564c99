"""Translating statements. Each function returns whether what follows can be reached."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from drone_sim.kernel.compiler import gathers, memory
from drone_sim.kernel.compiler.arithmetic import binary, compare
from drone_sim.kernel.compiler.code import Phi
from drone_sim.kernel.compiler.expressions import (
    condition,
    evaluate,
    operate,
    owner_and_index,
    unpacked,
)
from drone_sim.kernel.compiler.frame import RESULT, Frame, Loop, Path
from drone_sim.kernel.compiler.memory import Array, Field, Pack, Part, Parts, Tile
from drone_sim.kernel.compiler.primitives import Lanes, Packs, Range, length
from drone_sim.kernel.compiler.source import assigned_in
from drone_sim.kernel.compiler.values import (
    INT,
    LANE,
    Anything,
    Number,
    Refusal,
    Value,
    describe,
    kind_of,
    map_numbers,
    merged_kind,
    numbers_in,
)

# A loop over a constant range is unrolled if it then has at most this many instructions. In
# specialised code there may be more, since what is known about each rotor is only used that way.
_MOST_UNROLLED, _MOST_UNROLLED_SPECIALISED = 300, 8000
_MOST_INSTRUCTIONS = 400_000  # LLVM would take minutes over more.


@dataclass
class PlacedRefusal(Exception):
    """With the function and the line of each statement that led to it, the innermost first."""

    message: str
    places: list[tuple[Callable[..., object], int]]


def run_block(frame: Frame, body: Sequence[ast.stmt]) -> bool:
    for node in body:
        try:
            if len(frame.code.lines) > _MOST_INSTRUCTIONS:
                raise Refusal('With the functions that it calls, this is too long to compile. '
                              'Mark those that are called from many places with @large_kernel.')
            if not _run_statement(frame, node):
                return False
        except Refusal as refusal:
            raise PlacedRefusal(str(refusal), [(frame.function, node.lineno)]) from None
        except PlacedRefusal as refusal:
            if refusal.places[-1][0] is not frame.function:
                refusal.places.append((frame.function, node.lineno))
            raise
    return True


def _run_statement(frame: Frame, node: ast.stmt) -> bool:
    match node:
        case ast.Assign(targets=targets, value=value):
            result = evaluate(frame, value)
            for target in targets:
                _assign(frame, target, result)
        case ast.Return() | ast.Break() if _leaves_lanes(frame, node):
            raise Refusal('This would pass over the other vehicles too. Use continue.')
        case ast.Return(value=value):
            result = value and evaluate(frame, value)
            frame.variables = {RESULT: result}
            frame.returns.append(frame.leave())
            return False
        case ast.Expr(value=value):
            evaluate(frame, value)
        case ast.AugAssign(target=target, op=operator, value=value):
            _assign(frame, target,
                    operate(frame, operator, evaluate(frame, target), evaluate(frame, value)))
        case ast.AnnAssign(target=target, value=value):
            if value:
                _assign(frame, target, evaluate(frame, value))
        case ast.If():
            return _run_if(frame, node)
        case ast.For(orelse=[]):
            return _run_for(frame, node)
        case ast.While(test=test, orelse=[]):
            return _run_loop(frame, node, lambda: evaluate(frame, test), lambda: None)
        case ast.Break():
            frame.loops[-1].breaks.append(frame.leave())
            return False
        case ast.Continue():
            frame.loops[-1].continues.append(frame.leave())
            return False
        case ast.Pass():
            pass
        case _:
            raise Refusal(f'Kernel code cannot have "{ast.unparse(node).splitlines()[0]}". It has '
                          'assignments, calls, if, for, while, break, continue and return.')
    return True


def _leaves_lanes(frame: Frame, node: ast.stmt) -> bool:
    return frame.lanes_depth > 0 and (
        isinstance(node, ast.Return) or frame.lanes_depth == len(frame.loops))


def _assign(frame: Frame, target: ast.expr, thing: Anything) -> None:
    match target:
        case ast.Name(id=name):
            frame.variables[name] = thing
        case ast.Tuple(elts=targets) if not any(isinstance(t, ast.Starred) for t in targets):
            if len(unpacked(thing)) != len(targets):
                raise Refusal(f'This is {describe(thing)}; give as many names for it.')
            for inner, part in zip(targets, thing, strict=True):
                _assign(frame, inner, part)
        case ast.Subscript():
            owner, index = owner_and_index(frame, target)
            if isinstance(owner, Field):
                memory.write_field(frame.code, owner, index, thing)
            elif isinstance(owner, Array) and gathers.differs_by_lane(frame.code, index):
                gathers.write_lanes(frame.code, owner, index, thing)
            elif isinstance(owner, Array):
                memory.write_array(frame.code, owner, index, thing)
            else:
                raise Refusal(f'This is {describe(owner)}, whose parts cannot be changed. Assign '
                              'a whole new one.')
        case _:
            raise Refusal(f'Kernel code cannot assign to {ast.unparse(target)}. Assign to a name, '
                          'or to a field as in tile.name[i] = value.')


def _run_if(frame: Frame, node: ast.If) -> bool:
    holds = condition(frame, evaluate(frame, node.test))
    if not isinstance(holds, Value):
        return run_block(frame, node.body if holds else node.orelse)
    ends = []
    for path, body in zip(frame.fork(holds), (node.body, node.orelse), strict=True):
        frame.resume(path)
        if run_block(frame, body):
            ends.append(frame.leave())
    return frame.resume(*ends)


def _run_for(frame: Frame, node: ast.For) -> bool:
    code, items = frame.code, evaluate(frame, node.iter)
    if type(items) is tuple:
        return _run_unrolled(frame, node, items)
    if isinstance(items, Range):
        return _run_counted(frame, node, items, lambda count: count)
    if isinstance(items, Parts):
        return _run_counted(frame, node, Range(0, length(code, items), 1),
                            lambda number: Part(items.tile, items.name, number))
    if isinstance(items, Array):
        return _run_counted(frame, node, Range(0, length(code, items), 1),
                            lambda row: memory.read_array(code, items, row))
    if isinstance(items, Packs):
        return _run_over_packs(frame, node, items.lane_count)
    if isinstance(items, Lanes):
        return _run_over_lanes(frame, node, items.tile)
    raise Refusal('A for loop goes over range(), lanes(), parts or a tuple, and this is '
                  f'{describe(items)}.')


def _run_over_lanes(frame: Frame, node: ast.For, tile: Tile) -> bool:
    """What a user's loop gives must not depend on how many lanes a pass covers."""
    code, was_in_lanes = frame.code, frame.code.is_in_lanes
    if frame.is_users:
        if was_in_lanes:
            raise Refusal('This is already inside a loop over lanes, and a model sees no other '
                          'vehicle. Use the i of that loop.')
        for name in assigned_in(node) & frame.variables.keys():
            frame.variables[name] = Refusal(
                'It would pass from one vehicle to the next. Set it inside the loop over lanes.')
        frame.lanes_depth = len(frame.loops) + 1
    code.is_in_lanes = True
    if isinstance(tile, Pack):
        goes_on = _run_unrolled(frame, node, [Value(LANE, '0')])
    else:
        goes_on = _run_over_packs(frame, node, tile.lane_count)
    code.is_in_lanes, frame.lanes_depth = was_in_lanes, 0
    return goes_on


def _run_over_packs(frame: Frame, node: ast.For, lane_count: Number) -> bool:
    return _run_counted(frame, node, Range(0, lane_count, frame.code.pack),
                        lambda first: Value(LANE, frame.code.operand(first, INT)))


def _run_counted(frame: Frame, node: ast.For, counts: Range,
                 item: Callable[[Number], Anything]) -> bool:
    code = frame.code
    start, stop, step = counts
    assert isinstance(step, int)
    if isinstance(start, int) and isinstance(stop, int) and (
            _is_short(frame, node, range(start, stop, step), item)):
        return _run_unrolled(frame, node, [item(count) for count in range(start, stop, step)])
    counter = f'<counter {len(frame.loops)}>'
    frame.variables[counter] = binary(code, 'add', start, 0)

    def take_next() -> None:
        count = frame.variables[counter]
        _assign(frame, node.target, item(count))
        frame.variables[counter] = binary(code, 'add', count, step)

    return _run_loop(
        frame, node, lambda: compare(code, 'lt' if step > 0 else 'gt', frame.variables[counter],
                                     stop), take_next, counter)


def _is_short(frame: Frame, node: ast.For, counts: range,
              item: Callable[[Number], Anything]) -> bool:
    """Found by translating the first pass, which is then taken back."""
    most = _MOST_UNROLLED_SPECIALISED if frame.code.facts else _MOST_UNROLLED
    if len(counts) < 2 or len(counts) > most:
        return len(counts) < 2
    size, take_back = len(frame.code.lines), _checkpoint(frame)
    _run_unrolled(frame, node, [item(counts[0])])
    size = len(frame.code.lines) - size
    take_back()
    return size * len(counts) <= most


def _checkpoint(frame: Frame) -> Callable[[], None]:
    """Return a function that takes back all that is translated from here on."""
    code = frame.code
    lines, returns = len(code.lines), len(frame.returns)
    variables, known, fetched = dict(frame.variables), dict(code.known), set(code.fetched)

    def take_back() -> None:
        del code.lines[lines:], frame.returns[returns:]
        frame.variables, code.known, code.fetched = dict(variables), dict(known), set(fetched)

    return take_back


def _run_pass(frame: Frame, node: ast.For | ast.While, loop: Loop) -> bool:
    frame.loops.append(loop)
    if run_block(frame, node.body):
        loop.continues.append(frame.leave())
    frame.loops.pop()
    return frame.resume(*loop.continues)


def _run_unrolled(frame: Frame, node: ast.For, items: Sequence[Anything]) -> bool:
    ends: list[Path] = []
    for item in items:
        _assign(frame, node.target, item)
        if not _run_pass(frame, node, Loop(ends)):
            return frame.resume(*ends)
    return frame.resume(*ends, frame.leave())


def _run_loop(frame: Frame, node: ast.For | ast.While, test: Callable[[], Anything],
              begin_pass: Callable[[], None], counter: str = '') -> bool:
    """The variables that a pass changes become Values at its top.

    Their kinds are first taken from before the loop. If a pass gives one a wider kind, as when a
    sum starts at 0.0 and comes to hold a number for each lane, the loop is translated again.
    """
    code, entry = frame.code, frame.leave()
    top = code.new_label()
    code.known = {}
    carried = {name: _renewed(frame, thing) for name, thing in entry.variables.items()
               if name == counter or name in assigned_in(node)}
    take_back = _checkpoint(frame)
    while True:
        code.start(top)
        frame.variables, loop = entry.variables | carried, Loop()
        holds = condition(frame, test())
        if holds is not True:
            inside, outside = frame.fork(holds)
            loop.breaks.append(outside)
            frame.resume(inside)
        begin_pass()
        paths = [entry, frame.leave()] if _run_pass(frame, node, loop) else [entry]
        wider = {name: _renewed(frame, thing, paths[-1].variables.get(name))
                 for name, thing in carried.items()}
        if all(_kinds(wider[name]) == _kinds(carried[name]) for name in carried):
            break
        carried = wider
        take_back()
    phis: list[Phi] = []
    for name, thing in carried.items():
        sources = [numbers_in(path.variables[name]) for path in paths]
        phis += [(value, [numbers[place] for numbers in sources])
                 for place, value in enumerate(numbers_in(thing)) if isinstance(value, Value)]
    code.join([path.label for path in paths], phis)
    code.jump(top)
    return frame.resume(*loop.breaks)


def _renewed(frame: Frame, *things: Anything) -> Anything:
    """New Values that can hold any one of the things, or a Refusal."""
    try:
        return map_numbers(lambda *numbers: frame.code.new_value(merged_kind(*numbers)), *things)
    except Refusal as refusal:
        return refusal


def _kinds(thing: Anything) -> object:
    return isinstance(thing, Refusal) or [kind_of(number) for number in numbers_in(thing)]
