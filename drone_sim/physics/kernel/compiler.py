"""Compiling kernel functions with numba."""

import contextlib
import functools
import logging
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from drone_sim.physics.kernel.cache import cache_folder, is_empty
from drone_sim.physics.kernel.lanes import KERNEL_FUNCTIONS

# Kernels allocate nothing, and reference counts would only slow them.
_OPTIONS = {'_nrt': False, 'error_model': 'numpy'}
_OLDEST_NUMBA = (0, 59)

NUMBA_REMEDY = ('Install numba 0.59 or later (pip install numba, or the python3-numba package), '
                'and leave NUMBA_DISABLE_JIT unset.')

_log = logging.getLogger('drone_sim')
_lock = threading.RLock()


@functools.cache
def find_numba() -> Any:
    """Return numba, or None, with one warning, if the kernel has to run as plain Python."""
    try:
        import numba
    except ImportError as error:
        reason = str(error)
    else:
        if numba.version_info.short >= _OLDEST_NUMBA and not numba.config.DISABLE_JIT:
            import drone_sim.physics.kernel.simd  # noqa: F401
            return numba
        reason = f'numba {numba.__version__} is switched off or too old'
    _log.warning('The physics runs uncompiled, about a thousand times slower: %s. %s',
                 reason, NUMBA_REMEDY)
    return None


@functools.cache
def model_address(model: Callable[..., None], layout: np.dtype[Any]) -> int:
    """Compile `model(tile, stage)` by itself, so that a model that is off is never compiled."""
    numba = find_numba()
    signature = numba.void(numba.from_dtype(layout), numba.int64)
    return int(_compile(numba.cfunc, model, signature).address)


def entry_point(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    """Compile for arguments like these, with arrays in C order. For speed, no call is checked."""
    assert all(each.flags.c_contiguous for each in examples if isinstance(each, np.ndarray))
    signature = tuple(_array_type(each.dtype, each.ndim) if isinstance(each, np.ndarray)
                      else find_numba().typeof(each) for each in examples)
    return _compile(find_numba().njit, function, signature, nogil=True).get_overload(signature)


@functools.cache
def _array_type(dtype: np.dtype[Any], ndim: int) -> Any:
    """numba takes milliseconds to type a tile."""
    numba = find_numba()
    return numba.types.Array(numba.from_dtype(dtype), ndim, 'C')


@functools.cache
def _compile(decorator: Any, function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    numba, name = find_numba(), f'{function.__module__}.{function.__name__}'
    with _lock, _signals_held(), cache_folder(name, numba.__version__) as folder:
        while KERNEL_FUNCTIONS:
            helper, inline = KERNEL_FUNCTIONS.pop()
            numba.extending.register_jitable(forceinline=inline, **_OPTIONS)(helper)
        if is_empty(folder):
            _announce(folder is not None)
        # numba reads the folder when it wraps a function, so users' own code is not affected.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            if folder is not None:
                with contextlib.suppress(OSError, RuntimeError):  # such as a full disk
                    return decorator(signature, cache=True, **_OPTIONS, **options)(function)
            return decorator(signature, **_OPTIONS, **options)(function)
        finally:
            numba.config.CACHE_DIR = previous


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """KeyboardInterrupt would be lost in LLVM's callbacks, so it waits for this one function."""
    caught: list[int] = []
    numbers = [number for number in (signal.SIGINT, signal.SIGTERM)
               if signal.getsignal(number) is signal.default_int_handler
               and threading.current_thread() is threading.main_thread()]
    for number in numbers:
        signal.signal(number, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
    if caught:
        raise KeyboardInterrupt


@functools.cache
def _announce(is_kept: bool) -> None:
    print('drone_sim: compiling the physics for this machine; it takes some seconds'
          + (', once.' if is_kept else
             '. The cache is read-only or busy. Set DRONE_SIM_CACHE to another folder.'),
          file=sys.stderr, flush=True)
