"""Compiling kernel functions with numba."""

import contextlib
import functools
import gc
import os
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from drone_sim.errors import warn
from drone_sim.interrupts import interrupts_held
from drone_sim.kernel.cache import cache_folder, is_empty
from drone_sim.kernel.lanes import KERNEL_FUNCTIONS
from drone_sim.kernel.layout import Layout
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import PythonTiles

# Kernels allocate nothing, and reference counts would only slow them.
_OPTIONS = {'_nrt': False, 'error_model': 'numpy'}
OLDEST_NUMBA = (0, 57)

NUMBA_REMEDY = ('Run "drone-sim setup-numba" once (in a ROS workspace, "ros2 run drone_sim '
                'drone-sim setup-numba"), and leave NUMBA_DISABLE_JIT unset.')

_Result = TypeVar('_Result')
_lock = threading.RLock()


def own_numba_folder() -> Path:
    """Where `drone-sim setup-numba` puts a numba that suits this Python and this numpy."""
    data = os.environ.get('XDG_DATA_HOME') or os.path.expanduser('~/.local/share')
    return Path(data, 'drone_sim', f'{sysconfig.get_config_var("SOABI")}-numpy-{np.__version__}')


@contextlib.contextmanager
def _without_collections() -> Iterator[None]:
    """numba makes millions of objects, and the garbage collector would go through them often."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@functools.cache
def find_numba() -> Any:
    """Return numba, or None, with one warning, if the kernel has to run as plain Python."""
    if os.path.isdir(own := own_numba_folder()) and 'numba' not in sys.modules:
        sys.path.insert(0, str(own))
    try:
        with _without_collections():
            import numba
    except (ImportError, OSError, SystemError) as error:  # The last two, if it is mismatched.
        reason = str(error)
    else:
        if numba.version_info.short >= OLDEST_NUMBA and not numba.config.DISABLE_JIT:
            import drone_sim.kernel.fields  # noqa: F401
            return numba
        reason = f'numba {numba.__version__} is switched off or too old'
    warn(f'The physics runs uncompiled, about a thousand times slower: {reason}. {NUMBA_REMEDY}')
    return None


class _Address(int):
    """Of a batch's directory, which is how compiled code takes the batch. It keeps that alive."""

    tiles: Tiles


def for_kernel(tiles: Tiles) -> Any:
    """The tiles as the argument of an entry point."""
    if find_numba() is None:
        return PythonTiles(tiles)
    address = _Address(tiles.directory.ctypes.data)
    address.tiles = tiles
    return address


@functools.cache
def model_address(model: Callable[..., None], layout: Layout) -> int:
    """Compile `model(tile, stage)` by itself, so that a model that is off is never compiled."""
    numba = find_numba()
    from drone_sim.kernel.fields import TileType
    signature = TileType(layout), numba.int64
    # Only compiled code calls it, in numba's own way, so it needs none of numba's wrappers.
    compiled = _compile(model, signature, no_cpython_wrapper=True, no_cfunc_wrapper=True)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def entry_point(function: Callable[..., _Result], *examples: Any) -> Callable[..., _Result]:
    """Compile for arguments like these, with arrays in C order. For speed, no call is checked."""
    if find_numba() is None:
        return function
    signature = tuple(map(_type_of, examples))
    return _compile(function, signature, nogil=True, no_cfunc_wrapper=True).entry_point


def _type_of(example: Any) -> Any:
    from drone_sim.kernel.fields import TilesType
    if isinstance(example, _Address):
        return TilesType(example.tiles.layout)
    if isinstance(example, np.ndarray):
        assert example.flags.c_contiguous
        return find_numba().types.Array(find_numba().from_dtype(example.dtype), example.ndim, 'C')
    return find_numba().typeof(example)


@functools.cache
def _compile(function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    numba, name = find_numba(), f'{function.__module__}.{function.__name__}'
    from drone_sim.kernel.stored import StoredCode

    def compiled(cache: bool) -> Any:
        return numba.njit(signature, cache=cache, **_OPTIONS, **options)(function).overloads[
            signature]

    # KeyboardInterrupt would be lost in LLVM's callbacks.
    with _lock, interrupts_held(), _without_collections(), (
            cache_folder(name, numba.__version__)) as folder:
        while KERNEL_FUNCTIONS:
            helper, inline = KERNEL_FUNCTIONS.pop()
            body = getattr(helper, '__wrapped__', helper)
            numba.extending.overload(helper, {'forceinline': inline, **_OPTIONS}, strict=False)(
                _giving(body))
        if is_empty(folder):
            _announce(folder is not None)
        # numba reads the folder when it wraps a function, so users' own code is not affected.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            if folder is not None:
                with contextlib.suppress(OSError, RuntimeError):  # such as a full disk
                    return StoredCode(function).load(signature) or compiled(cache=True)
            return compiled(cache=False)
        finally:
            numba.config.CACHE_DIR = previous


def _giving(body: Any) -> Any:
    return lambda *_: body


@functools.cache
def _announce(is_kept: bool) -> None:
    print('drone_sim: compiling the physics for this machine; it takes some seconds'
          + (', once.' if is_kept else
             '. The cache is read-only or busy. Set DRONE_SIM_CACHE to another folder.'),
          file=sys.stderr, flush=True)
