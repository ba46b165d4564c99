"""A digest of all that a function's compiled code depends on, without reading any file.

That is its bytecode, and the functions and constants that it names. Comments, docstrings and the
rest of its file are not in it, so editing those compiles nothing.
"""

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType, ModuleType

import numpy as np

from drone_sim.kernel import lanes

_PLAIN = (int, float, str, slice, range, type(None), np.generic)
_MISSING = object()

# The number of each object that was met, and the object, so that its id is not used again.
_Seen = dict[object, tuple[int, object]]


def fingerprint(function: Callable[..., object]) -> str:
    # A user's function is looked at anew, since a constant of theirs may have been changed.
    if _is_ours(function):
        return _our_fingerprint(function)
    return _digest(function)


def _is_ours(function: Callable[..., object]) -> bool:
    return str(function.__module__).startswith('drone_sim.') and not function.__closure__


def _digest(function: Callable[..., object]) -> str:
    return hashlib.sha256('\n'.join(_words(function, (), {})).encode()).hexdigest()


_our_fingerprint = functools.lru_cache(4096)(_digest)


def _words(thing: object, names: Sequence[str], seen: _Seen) -> Iterator[str]:
    """`names` are those that the function in hand uses, and so the attributes that matter."""
    if isinstance(thing, _PLAIN):
        yield f'{type(thing).__name__} {thing!r}'
    elif isinstance(thing, tuple):
        yield f'{type(thing).__name__} {getattr(thing, "_fields", len(thing))}'
        for part in thing:
            yield from _words(part, names, seen)
    elif (key := (id(thing), None if isinstance(thing, FunctionType) else names)) in seen:
        yield f'again {seen[key][0]}'
    elif isinstance(thing, FunctionType):
        seen[key] = len(seen), thing
        yield from _words_of_function(thing, seen)
    else:
        seen[key] = len(seen), thing
        yield f'{type(thing).__name__} {getattr(thing, "__name__", "")}'
        for name in names:
            # Asking a module for a name that it lacks may start an import.
            attribute = vars(thing).get(name, _MISSING) if isinstance(thing, ModuleType) else (
                getattr(thing, name, _MISSING) if hasattr(thing, '__dict__')
                or hasattr(thing, '__slots__') else _MISSING)
            if attribute is not _MISSING:
                yield name
                yield from _words(attribute, names, seen)


def _words_of_function(function: FunctionType, seen: _Seen) -> Iterator[str]:
    if function.__module__ == lanes.__name__:  # That file counts as part of the compiler.
        yield function.__name__
        return
    yield f'large {lanes.is_large(function)}'
    function = getattr(function, 'on_numbers', function)
    code = function.__code__
    constants = [constant for constant in code.co_consts if constant is not function.__doc__]
    yield repr((code.co_code, code.co_names, code.co_varnames, code.co_argcount, constants))
    named = (function.__defaults__, tuple((function.__kwdefaults__ or {}).items()),
             *(cell.cell_contents for cell in function.__closure__ or ()),
             *(function.__globals__.get(name) for name in code.co_names))
    yield from _words(named, code.co_names, seen)
