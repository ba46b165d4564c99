"""Compiling kernel functions with numba, and keeping the result between runs."""

import functools
import hashlib
import logging
import os
import shutil
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import drone_sim
from drone_sim.physics.kernel.lanes import KERNEL_FUNCTIONS

# Kernels allocate nothing, and reference counts would only slow them.
_OPTIONS = {'_nrt': False, 'error_model': 'numpy'}
_OLDEST_NUMBA = (0, 59)
# Every file that holds compiled code, or constants that it reads.
_SOURCES = ('physics/**/*.py', 'control/*.py', 'fit/playback.py', 'quantity.py',
            'rl/transfer.py',
            'scenario/machine.py', 'simulation/executive.py', 'simulation/order.py',
            'vehicle/constants.py', 'vehicle/rotor.py', 'vehicle/sensors.py')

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
    """Compile for arguments exactly like these. For speed, calls are not checked against them."""
    numba = find_numba()
    signature = tuple(map(numba.typeof, examples))
    compiled = _compile(numba.njit, function, signature, nogil=True)
    return compiled.get_overload(signature)


@functools.cache
def _compile(decorator: Any, function: Callable[..., Any], signature: Any, **options: bool) -> Any:
    numba = find_numba()
    with _lock:
        while KERNEL_FUNCTIONS:
            helper, inline = KERNEL_FUNCTIONS.pop()
            numba.extending.register_jitable(forceinline=inline, **_OPTIONS)(helper)
        folder = _cache_folder(function)
        if folder is None or not any(folder.iterdir()):
            _announce()
        # numba reads the folder when it wraps a function, so users' own code is not affected.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            if folder is not None:
                try:
                    return decorator(signature, cache=True, **_OPTIONS, **options)(function)
                except numba.core.errors.NumbaError:
                    raise
                except Exception:  # A damaged cache fails in many ways.
                    shutil.rmtree(folder, ignore_errors=True)
            return decorator(signature, **_OPTIONS, **options)(function)
        finally:
            numba.config.CACHE_DIR = previous


@functools.cache
def _announce() -> None:
    print('drone_sim: compiling the physics for this machine; it takes some seconds, once.',
          file=sys.stderr, flush=True)


def _cache_folder(function: Callable[..., Any]) -> Path | None:
    root = os.environ.get('DRONE_SIM_CACHE') or os.path.join(
        os.environ.get('XDG_CACHE_HOME') or os.path.expanduser('~/.cache'), 'drone_sim')
    folder = Path(root, _source_digest(), f'{function.__module__}.{function.__name__}')
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@functools.cache
def _source_digest() -> str:
    """numba's own cache misses a change to a callee in another file, or to the tile's layout."""
    package = Path(drone_sim.__file__).parent
    digest = hashlib.sha256(f'{package} {sys.version} {find_numba().__version__}'.encode())
    for path in sorted(path for pattern in _SOURCES for path in package.glob(pattern)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
