"""Kernel code as machine code: from this process's memory, from the cache, or else compiled now.

Without llvmlite, each function here hands back what it was given, to run as plain Python.
"""

import functools
import hashlib
import json
import linecache
import os
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from drone_sim.errors import InputError, install_hint, warn
from drone_sim.kernel import cache
from drone_sim.kernel.compiler.request import ArrayType, Call, Facts, Parameter, RecordType, Target
from drone_sim.kernel.fingerprint import fingerprint
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import PythonTiles

_Result = TypeVar('_Result')
_OLDEST_LLVMLITE = (0, 45)
_lock = threading.RLock()
# A child process would otherwise wait for ever for a thread that was compiling.
os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release,
                    after_in_child=_lock.release)


class Compiled(NamedTuple):
    """With the fields and tables that it may touch. One that is found by place is ANY_FIELD."""

    address: int
    reads: frozenset[str]
    writes: frozenset[str]
    is_exact: bool  # It calls nothing of the C library's, whose last bits differ from numpy's.
    fingerprints: list[str]  # of its functions, when it was compiled


_loaded: dict[str, Compiled] = {}


@functools.cache
def _machine() -> ModuleType | None:
    slower = 'The physics runs uncompiled, about a thousand times slower'
    if os.environ.get('DRONE_SIM_UNCOMPILED', '0') not in ('', '0'):
        warn(f'{slower}, since DRONE_SIM_UNCOMPILED is set.')
        return None
    try:
        import llvmlite
        if tuple(map(int, llvmlite.__version__.split('.')[:2])) < _OLDEST_LLVMLITE:
            raise ImportError(f'version {llvmlite.__version__} is too old')
        from drone_sim.kernel import machine
    except (ImportError, OSError) as error:
        warn(f'{slower}, since it has no llvmlite ({error}). {install_hint()}')
        return None
    return machine


def can_compile() -> bool:
    """If not, the first call warns."""
    return _machine() is not None


def target(count: int = 0) -> Target:
    """For this many vehicles, or for any number. A lone one is quicker without vectors."""
    machine = _machine()
    if machine is None:
        return Target(1, False)
    return Target(1 if count == 1 else machine.PACK, machine.HAS_FMA)


class _Address(int):
    """Of a batch's directory, which is how compiled code takes the batch. It keeps that alive."""

    tiles: Tiles


def for_kernel(tiles: Tiles) -> Any:
    """The tiles as the argument of an entry point."""
    if not can_compile():
        return PythonTiles(tiles)
    address = _Address(tiles.directory.ctypes.data)
    address.tiles = tiles
    return address


def entry_point(function: Callable[..., _Result], *examples: Any,
                fma: bool = True, is_single: bool = False) -> Callable[..., _Result]:
    """Compile for arguments like these, with arrays in C order. No index is checked.

    Without `fma`, it gives the same bits as it does when numpy runs it. pixels.py explains
    `is_single`; arrays of different types must not overlap then.
    """
    machine = _machine()
    if machine is None:
        return function
    chosen = target() if fma else Target(target().pack, False, is_like_numpy=True)
    if is_single:
        chosen = Target(2 * chosen.pack, chosen.has_fma, is_single=True)
    compiled = _get('entry_point', chosen, function, tuple(map(_type_of, examples)))
    return machine.builtin(compiled.address, function.__name__)


def _type_of(example: Any) -> Parameter:
    if isinstance(example, _Address):
        return example.tiles.layout
    if isinstance(example, np.ndarray):
        return ArrayType(example.dtype.name, example.ndim)
    if isinstance(example, tuple):  # a named one, whose names `match` goes by too
        return RecordType(vars(type(example))['__match_args__'], tuple(
            ArrayType(array.dtype.name, array.ndim, array.shape[1:]) for array in example))
    if isinstance(example, bool | np.bool_):
        return bool
    return int if isinstance(example, int | np.integer) else float


def model(function: Callable[..., None], layout: Layout, writable: frozenset[str] | None = None,
          count: int = 0) -> Compiled:
    """`function(tile, phase)` by itself, for any vehicle. Without llvmlite it is only checked."""
    return _get('model', target(count), function, layout, writable)


def model_address(function: Callable[..., None], layout: Layout) -> Any:
    """What `run_model` takes."""
    return model(function, layout).address if can_compile() else function


def fused(calls: Sequence[Call], layout: Layout, facts: Facts, unread: frozenset[str], count: int,
          may_compile: bool) -> Compiled | None:
    """The calls as one model, specialised to the facts. None, if that would have to compile."""
    arguments = tuple(calls), layout, facts, unread
    if not may_compile:
        key, _ = _key('fused', target(count), arguments)
        if key not in _loaded and cache.load(key) is None:
            return None
    return _get('fused', target(count), *arguments)


def accesses(function: Callable[..., object], layout: Layout) -> Compiled:
    """Of kernel code whose arguments are all tiles. It is not made into machine code."""
    return _get('of_tiles', Target(1, False), function, layout)


def function_from_source(text: str, name: str, namespace: Mapping[str, Any]) -> Any:
    """The function `name` that the text defines. The compiler can read its source."""
    path = f'<generated {hashlib.sha256(text.encode()).hexdigest()[:16]}>'
    linecache.cache[path] = (len(text), None, text.splitlines(keepends=True), path)
    names = {'__name__': 'drone_sim.generated', **namespace}
    exec(compile(text, path, 'exec'), names)
    return names[name]


@functools.cache
def _compiler_digest() -> str:
    here = Path(__file__).parent
    paths = [*sorted(here.glob('compiler/*.py')),
             *(here / f'{name}.py' for name in ('lanes', 'layout', 'machine', 'native', 'pixels'))]
    digest = hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()
    return f'{digest} {sys.version} {getattr(_machine(), "IDENTITY", "")}'


def _key(unit: str, chosen: Target, arguments: tuple[object, ...]) -> tuple[str, list[str]]:
    """With the fingerprints of the functions among the arguments."""
    numbers: dict[FunctionType, int] = {}

    def spelt(thing: object) -> object:
        if isinstance(thing, FunctionType):
            return numbers.setdefault(thing, len(numbers))
        if callable(thing) and thing not in (bool, int, float):
            raise InputError(f'{thing!r:.80} cannot be compiled. Give a function that is written '
                             'with def, outside any class. It may use the constants of a function '
                             'around it.')
        if type(thing) is frozenset:
            return sorted(thing)
        return [spelt(part) for part in thing] if type(thing) is tuple else thing

    parts = _compiler_digest(), unit, chosen, spelt(arguments)
    fingerprints = [fingerprint(function) for function in numbers]
    return hashlib.sha256(repr((parts, fingerprints)).encode()).hexdigest()[:32], fingerprints


def _get(unit: str, chosen: Target, *arguments: object) -> Compiled:
    """`unit` names a function of compiler/units.py, and `arguments` are for that."""
    (key, fingerprints), machine = _key(unit, chosen, arguments), _machine()
    with _lock:
        if key not in _loaded:
            name, is_run = f'code_{key}', machine is not None and unit != 'of_tiles'
            content = cache.load(key)
            if content is None:
                content = _compile(unit, name, chosen, arguments, is_run)
                cache.store(key, content)
            header, _, machine_code = content.partition(b'\n')
            reads, writes, is_exact = json.loads(header)
            address = machine.load(machine_code, name) if machine and is_run else 0
            _loaded[key] = Compiled(address, frozenset(reads), frozenset(writes), is_exact,
                                    fingerprints)
        return _loaded[key]


def _compile(unit: str, name: str, chosen: Target, arguments: Sequence[object],
             is_run: bool) -> bytes:
    from drone_sim.kernel.compiler import code, units
    module, machine = code.Module(chosen), _machine()
    if machine:
        cache.announce_if_new()
    getattr(units, unit)(module, name, *arguments)
    header = json.dumps([sorted(module.reads), sorted(module.writes), module.is_exact])
    return header.encode() + b'\n' + (machine.object_file(module.text()) if machine and is_run
                                      else b'')
