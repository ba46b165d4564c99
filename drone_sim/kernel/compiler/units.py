"""The things that get compiled. Each function here fills a module with one, under a given name."""

import contextlib
import linecache
from collections.abc import Callable, Collection, Iterator, Sequence
from types import FunctionType

from drone_sim.errors import InputError
from drone_sim.kernel.compiler import memory
from drone_sim.kernel.compiler.arithmetic import binary, compare, where
from drone_sim.kernel.compiler.builtin import write_builtin
from drone_sim.kernel.compiler.calls import inline
from drone_sim.kernel.compiler.code import GIVE_UP, Code, Module
from drone_sim.kernel.compiler.request import Call, Facts, Parameter
from drone_sim.kernel.compiler.statements import PlacedRefusal
from drone_sim.kernel.compiler.values import INT, POINTER, Refusal, Value
from drone_sim.kernel.fingerprint import is_ours
from drone_sim.kernel.layout import Layout


def entry_point(module: Module, name: str, function: FunctionType,
                parameters: Sequence[Parameter]) -> None:
    """A function that Python calls."""
    code = Code(module)
    with _explained(function):
        write_builtin(code, name, parameters,
                      lambda arguments: inline(code, function, arguments, {}))


def model(module: Module, name: str, function: FunctionType, layout: Layout,
          writable: Collection[str] | None) -> None:
    """`function(tile, phase)`, for any vehicle. Compiled code calls it by its address."""
    module.writable, code = writable, Code(module)
    slots, phase = code.new_value(POINTER), code.new_value(INT)
    with _explained(function):
        inline(code, function, (memory.tile_at(code, slots, layout), phase), {})
    _finish_model(code, name, slots, phase)


def of_tiles(module: Module, name: str, function: FunctionType, layout: Layout) -> None:
    """Only to find the fields that it touches. All its arguments are tiles."""
    code = Code(module)
    tile = memory.tile_at(code, code.new_value(POINTER), layout)
    with _explained(function):
        inline(code, function, [tile] * function.__code__.co_argcount, {})


def fused(module: Module, name: str, calls: Sequence[Call], layout: Layout, facts: Facts,
          unread: Collection[str]) -> None:
    """Several models as one. It takes a pack through them all, with their results in registers.

    Nothing after them reads the fields in `unread`.
    """
    module.writable, code = layout.fields, Code(module, facts)  # Each was checked by itself.
    slots, phase = code.new_value(POINTER), code.new_value(INT)
    count, first = memory.tile_at(code, slots, layout).lane_count, code.new_value(INT)
    code.jump('enter')

    code.start('pack')
    left = binary(code, 'sub', count, first)
    pack = memory.Pack(slots, layout, first,
                       where(code, compare(code, 'lt', left, code.pack), left, code.pack))
    for function, its_phase in calls:
        with _explained(function):
            inline(code, function, (pack, its_phase), {})
    for field in unread:
        memory.drop_unread_stores(code, field)
    following = binary(code, 'add', first, code.pack)
    again, done = code.branch(compare(code, 'lt', following, count))

    code.join(['enter', again], [(first, [0, following])])
    code.jump('pack')
    code.start(done)
    _finish_model(code, name, slots, phase)


def _finish_model(code: Code, name: str, slots: Value, phase: Value) -> None:
    code.jump(GIVE_UP)
    code.start(GIVE_UP)
    code.emit('ret void')
    code.finish(f'void @{name}', [slots, phase])


@contextlib.contextmanager
def _explained(function: Callable[..., object]) -> Iterator[None]:
    """The place that is named is the user's own, though the trouble may show in a helper."""
    try:
        yield
    except PlacedRefusal as refusal:
        message, places = refusal.message, refusal.places
    except Refusal as refusal:
        message, places = str(refusal), [(function, function.__code__.co_firstlineno)]
    else:
        return
    depth = next((depth for depth, (caller, _) in enumerate(places) if not is_ours(caller)), 0)
    if depth:
        message = f'In {places[depth - 1][0].__name__}, which this line calls: {message}'
    caller, line = places[depth]
    path = caller.__code__.co_filename
    raise InputError(f'{path}, line {line}: {message}\n'
                     f'    {linecache.getline(path, line).strip()}'.rstrip()) from None
