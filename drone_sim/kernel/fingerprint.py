"""A digest of all that a function's compiled code depends on, without reading any file.

That is its bytecode, and the functions and constants that it names. Comments, docstrings and the
rest of its file are not in it, so editing those compiles nothing.
"""

import builtins
import contextlib
import dis
import functools
import hashlib
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType

import numpy as np

from drone_sim.kernel import lanes, pixels

MISSING = object()
_PLAIN = (int, float, str, slice, type(None), np.generic)


def is_ours(function: Callable[..., object]) -> bool:
    return str(function.__module__).startswith('drone_sim.')


def named_by(function: FunctionType, name: str) -> object:
    """What a name that is not one of its variables stands for now, or MISSING."""
    closure = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    if name not in closure:
        return function.__globals__.get(name, vars(builtins).get(name, MISSING))
    with contextlib.suppress(ValueError):  # It has not been assigned yet.
        return closure[name].cell_contents
    return MISSING


def fingerprint(function: Callable[..., object]) -> str:
    # A user's function is looked at anew, since a constant of theirs may have been changed.
    if is_ours(function) and not function.__closure__:
        return _our_fingerprint(function)
    return _digest(function)


def _digest(function: Callable[..., object]) -> str:
    return hashlib.sha256('\n'.join(_words(function, {})).encode()).hexdigest()


_our_fingerprint = functools.lru_cache(4096)(_digest)


def _words(thing: object, seen: dict[FunctionType, int]) -> Iterator[str]:
    if isinstance(thing, _PLAIN):
        yield f'{type(thing).__name__} {thing!r}'
    elif isinstance(thing, tuple):
        yield f'tuple {len(thing)}'
        for part in thing:
            yield from _words(part, seen)
    elif not isinstance(thing, FunctionType):  # The compiler knows it by its name, or refuses it.
        yield f'{type(thing).__name__} {getattr(thing, "__name__", "")}'
    elif thing in seen:
        yield f'again {seen[thing]}'
    else:
        seen[thing] = len(seen)
        yield from _words_of_function(thing, seen)


def _words_of_function(function: FunctionType, seen: dict[FunctionType, int]) -> Iterator[str]:
    yield f'{function.__name__} {is_ours(function)} {lanes.is_large(function)}'
    if function.__module__ in (lanes.__name__, pixels.__name__):  # These count as the compiler.
        return
    function = getattr(function, 'on_numbers', function)
    code = function.__code__
    constants = ['the docstring' if isinstance(constant, str) and constant is function.__doc__
                 else constant for constant in code.co_consts]
    yield repr((code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants))
    yield from _words((function.__defaults__, *(function.__kwdefaults__ or {}).items()), seen)
    for name, *attributes in _names_from_outside(code):
        thing = named_by(function, name)
        for attribute in attributes:
            thing = getattr(thing, attribute, MISSING)
        yield from _words(thing, seen)


@functools.lru_cache(4096)
def _names_from_outside(code: CodeType) -> list[tuple[str, ...]]:
    """Each with the attributes that follow it, such as ('math', 'pi')."""
    names: list[tuple[str, ...]] = []
    is_open = False
    for instruction in dis.get_instructions(code):
        if instruction.opname in ('LOAD_GLOBAL', 'LOAD_DEREF'):
            names.append((instruction.argval,))
            is_open = True
        elif instruction.opname in ('LOAD_ATTR', 'LOAD_METHOD') and is_open:
            names[-1] += (instruction.argval,)
        elif instruction.opname != 'EXTENDED_ARG':
            is_open = False
    return list(dict.fromkeys(names))
