"""The folders in which compiled code is kept between runs."""

import contextlib
import functools
import hashlib
import os
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import drone_sim
from drone_sim.files.output import try_lock

_PATIENCE_S = 60  # for another process that compiles the same, and may have been suspended
# Each release, Python and edit of the source has a folder. Older ones than these are removed.
_KEPT_FOLDERS, _KEPT_FOR_S = 4, 24 * 3600
_KEY_LENGTH = 16


@contextlib.contextmanager
def cache_folder(name: str, compiler_version: str) -> Iterator[Path | None]:
    """Yield a folder that is sound and ours alone for now, or None if there can be none.

    numba would load damaged machine code, and crash. So a folder is sealed with a checksum.
    """
    root = os.environ.get('DRONE_SIM_CACHE') or os.path.join(
        os.environ.get('XDG_CACHE_HOME') or os.path.expanduser('~/.cache'), 'drone_sim')
    folder = Path(root, _key(compiler_version), name)
    with contextlib.ExitStack() as stack:
        try:
            is_new = not folder.parent.exists()
            folder.mkdir(parents=True, exist_ok=True)
            with contextlib.suppress(OSError):
                os.utime(folder.parent)
                if is_new:
                    _prune(Path(root))
            seal = stack.enter_context((folder / 'seal').open('a+b', buffering=0))
            _lock(seal)
            seal.seek(0)
            if (sealed := seal.read()) != _checksum(folder):
                for path in _contents(folder):
                    path.unlink()
        except OSError:
            seal = None
        yield folder if seal else None
        with contextlib.suppress(OSError):
            if seal and (now := _checksum(folder)) != sealed:
                seal.truncate(0)
                seal.write(now)


def is_empty(folder: Path | None) -> bool:
    return folder is None or not _contents(folder)


def _prune(root: Path) -> None:
    """The root may be any folder of the user's, so only what is certainly ours is removed."""
    ours = {seal.parents[1] for seal in root.glob('[0-9a-f]' * _KEY_LENGTH + '/drone_sim.*/seal')}
    last_used = sorted(((each.stat().st_mtime, each) for each in ours), reverse=True)
    for used_s, folder in last_used[_KEPT_FOLDERS:]:
        if used_s < time.time() - _KEPT_FOR_S:
            shutil.rmtree(folder, ignore_errors=True)


def _lock(file: IO[bytes]) -> None:
    deadline = time.monotonic() + _PATIENCE_S
    while not try_lock(file.fileno()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def _contents(folder: Path) -> list[Path]:
    return sorted(folder.glob('*/*'))


def _checksum(folder: Path) -> bytes:
    return hashlib.sha256(b''.join(path.read_bytes() for path in _contents(folder))).digest()


@functools.cache
def source_digest() -> str:
    """Of all the package's source, since kernel code can be anywhere and read any constant.

    It is the same wherever one release is installed.
    """
    paths = sorted(Path(drone_sim.__file__).parent.rglob('*.py'))
    return hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()


def _key(compiler_version: str) -> str:
    """numba's own cache misses a change to a callee in another file, or to the tile's layout."""
    parts = f'{drone_sim.__file__} {sys.version} {compiler_version} {source_digest()}'
    return hashlib.sha256(parts.encode()).hexdigest()[:_KEY_LENGTH]
