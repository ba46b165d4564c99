"""Translating calls. A function is copied into each caller, unless it is a large_kernel."""

import functools
import inspect
from collections.abc import Callable, Hashable, Mapping, Sequence
from types import FunctionType

import numpy as np

from drone_sim.kernel.compiler.code import GIVE_UP, Code
from drone_sim.kernel.compiler.frame import RESULT, Frame
from drone_sim.kernel.compiler.primitives import PRIMITIVES
from drone_sim.kernel.compiler.source import definition
from drone_sim.kernel.compiler.statements import run_block
from drone_sim.kernel.compiler.values import (
    Anything,
    Refusal,
    Value,
    describe,
    from_outside,
    kind_of,
    map_numbers,
    numbers_in,
)
from drone_sim.kernel.lanes import is_large

_Callers = tuple[FunctionType, ...]
_signature = functools.lru_cache(4096)(inspect.signature)


def _call(frame: Frame, function: Anything, arguments: Sequence[Anything],
          keywords: Mapping[str, Anything]) -> Anything:
    if not callable(function):
        raise Refusal(f'This is {describe(function)}, which cannot be called.')
    if isinstance(function, Hashable) and function in PRIMITIVES:
        primitive = PRIMITIVES[function]
        return primitive(*_bound(function, primitive, (frame.code, *arguments), keywords).args)
    translate = _call_outlined if is_large(function) else inline
    return translate(frame.code, function, arguments, keywords, (*frame.callers, frame.function))


def _bound(named: Anything, function: Callable[..., Anything], arguments: Sequence[Anything],
           keywords: Mapping[str, Anything]) -> inspect.BoundArguments:
    try:
        return _signature(function, follow_wrapped=False).bind(*arguments, **keywords)
    except TypeError as error:
        raise Refusal(f'{named.__name__} cannot take these arguments: {error}.') from None


def _parameters(function: FunctionType, arguments: Sequence[Anything],
                keywords: Mapping[str, Anything]) -> dict[str, Anything]:
    python = function.__code__
    is_simple = not python.co_kwonlyargcount and not python.co_flags & inspect.CO_VARARGS
    if is_simple and not keywords and len(arguments) == python.co_argcount:  # This is quicker.
        return dict(zip(python.co_varnames, arguments, strict=False))
    bound = _bound(function, function, arguments, keywords)
    given = dict(bound.arguments)
    bound.apply_defaults()
    return {name: given[name] if name in given else from_outside(default)
            for name, default in bound.arguments.items()}


def inline(code: Code, function: Anything, arguments: Sequence[Anything],
           keywords: Mapping[str, Anything], callers: _Callers = ()) -> Anything:
    body = getattr(function, 'on_numbers', function)
    if not isinstance(body, FunctionType) or str(body.__module__).split('.')[0] == 'numpy':
        name = getattr(function, '__name__', describe(function))
        if vars(np).get(name) is function:
            name = f'numpy.{name}'
        raise Refusal(f'Kernel code cannot call {name}. Use the functions of drone_sim.extend, or '
                      'one that is written with def, outside any class. Work out a constant '
                      'outside the function.')
    if body in callers:
        raise Refusal(f'{body.__name__} calls itself. Use a loop.')
    python = body.__code__
    tree = definition(python, python.co_filename, python.co_firstlineno)
    frame = Frame(code, body, _parameters(body, arguments, keywords), _call, callers)
    outside = code.facts, code.is_in_users_call
    if frame.is_users:
        # It is never specialised. Only the package's own formulas are sure to give the same
        # results when their zeros are dropped.
        code.facts, code.is_in_users_call = None, True
    if run_block(frame, tree.body):
        frame.variables = {RESULT: None}
        frame.returns.append(frame.leave())
    code.facts, code.is_in_users_call = outside
    if not frame.resume(*frame.returns):
        raise Refusal(f'{body.__name__} never returns. Give its loop an end.')
    return frame.take_result()


def _call_outlined(code: Code, function: FunctionType, arguments: Sequence[Anything],
                   keywords: Mapping[str, Anything], callers: _Callers) -> Anything:
    """It is translated once for each shape of its arguments, and returns a structure."""
    given = tuple(arguments), tuple(keywords.values())
    module, key = code.module, (function, _shape(given), *keywords, code.is_in_lanes)
    if key not in module.outlined:
        body = Code(module)
        body.is_in_lanes = code.is_in_lanes
        parameters = map_numbers(lambda number: body.new_value(kind_of(number)), given)
        result = inline(body, function, parameters[0],
                        dict(zip(keywords, parameters[1], strict=True)), callers)
        structure, returned = _structure(code, result), 'poison'
        for place, number in enumerate(numbers_in(result)):
            returned = body.compute(kind_of(number), f'insertvalue {structure} {returned}, '
                                                     f'{body.typed(number)}, {place}').name
        body.emit(f'ret {structure} {returned}')
        body.start(GIVE_UP)
        body.emit(f'ret {structure} zeroinitializer')
        name = f'@"{function.__name__}.{len(module.outlined)}"'
        body.finish(f'internal fastcc {structure} {name}', numbers_in(parameters), 'noinline')
        module.outlined[key] = name, result
    name, result = module.outlined[key]
    structure, listed = _structure(code, result), ', '.join(map(code.typed, numbers_in(given)))
    called = f'%{code.new_label()}'
    code.emit(f'{called} = call fastcc {structure} {name}({listed})')
    code.known = {}
    places = iter(range(len(numbers_in(result))))
    return map_numbers(lambda number: code.compute(
        kind_of(number), f'extractvalue {structure} {called}, {next(places)}'), result)


def _shape(thing: Anything) -> object:
    if isinstance(thing, tuple):
        return type(thing), *map(_shape, thing)
    return kind_of(thing) if isinstance(thing, Value | int | float) else thing


def _structure(code: Code, result: Anything) -> str:
    return '{' + ', '.join(code.type(kind_of(number)) for number in numbers_in(result)) + '}'
