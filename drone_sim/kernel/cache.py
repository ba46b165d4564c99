"""Compiled code between runs: one file for each key, with a checksum, written by a rename."""

import contextlib
import functools
import hashlib
import os
import sys
import time
from pathlib import Path

_KEPT_FOR_S = 30 * 24 * 3600  # since the last use
_CHECKSUM_BYTES = 32
_FILES = '[0-9a-f]' * 32 + '.*'


def folder() -> Path:
    root = os.environ.get('DRONE_SIM_CACHE') or os.path.join(
        os.environ.get('XDG_CACHE_HOME') or os.path.expanduser('~/.cache'), 'drone_sim')
    return Path(root, 'machine_code')


def load(key: str) -> bytes | None:
    """None if it is missing or damaged. Damaged machine code would crash the program."""
    path = folder() / f'{key}.bin'
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    content = stored[_CHECKSUM_BYTES:]
    return content if stored.startswith(_checksum(key, content)) else None


def store(key: str, content: bytes) -> None:
    """Where that can't be done, the program goes on, and compiles again in its next run."""
    unfinished = folder() / f'{key}.{os.getpid()}'
    try:
        folder().mkdir(parents=True, exist_ok=True)
        _remove_unused(folder())
        unfinished.write_bytes(_checksum(key, content) + content)
        unfinished.replace(unfinished.with_suffix('.bin'))
    except OSError as error:
        _say_once(f'Compiled code cannot be kept in {folder()} ({error.strerror}), so each start '
                  'is slower. Set DRONE_SIM_CACHE to another folder.')
        with contextlib.suppress(OSError):
            unfinished.unlink()


def announce_if_new() -> None:
    if not os.path.exists(folder()):
        _say_once('Compiling the physics for this machine.')


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


@functools.cache
def _remove_unused(place: Path) -> None:
    for path in place.glob(_FILES):
        with contextlib.suppress(OSError):  # Another process may be doing the same.
            if path.stat().st_mtime < time.time() - _KEPT_FOR_S:
                path.unlink()


@functools.cache
def _say_once(text: str) -> None:
    print(f'drone_sim: {text}', file=sys.stderr, flush=True)
