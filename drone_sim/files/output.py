"""Writing outputs. Each is made as a draft, and takes its place only once it is complete."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from drone_sim.errors import InputError
from drone_sim.interrupts import interrupts_held

_DRAFT = '.unfinished'
_LOCK = '.in-use'


@contextlib.contextmanager
def whole(
    *paths: Path, overwrite: bool = True, make_parents: bool = False,
) -> Iterator[list[Path]]:
    """Yield a draft for each path. Unless the block fails, they then replace the paths."""
    with _explained(paths[0]), contextlib.ExitStack() as stack:
        if any(path.is_char_device() or path.is_fifo() for path in paths):
            yield list(paths)  # /dev/stdout and its like can't be replaced.
            return
        # A link goes on leading to the file.
        targets = [Path(os.path.realpath(path)) for path in paths]
        drafts = []
        for path, target in zip(paths, targets, strict=True):
            if make_parents:
                target.parent.mkdir(parents=True, exist_ok=True)
            folder = tempfile.TemporaryDirectory(prefix=f'{_DRAFT}-', dir=target.parent)
            drafts.append(Path(stack.enter_context(folder), path.name))
        yield drafts
        if not overwrite:
            refuse_existing(paths)
        _publish(dict(zip(drafts, targets, strict=True)))


def refuse_existing(paths: Iterable[Path]) -> None:
    for path in filter(os.path.exists, paths):
        raise InputError(f'{path} exists; choose another name, or add --overwrite.')


@contextlib.contextmanager
def results_folder(
    folder: Path, ours: Sequence[str], overwrite: bool,
    can_resume: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    """Hold the folder against other commands, and yield where to write.

    `ours` are the patterns of all results, and the last is published last. Over earlier ones, the
    new ones go to a draft folder until the block has ended. A draft that `can_resume` outlives a
    failure, and is taken up again.
    """
    draft = folder / _DRAFT
    with _explained(folder), _locked(folder):
        earlier = _matches(folder, ours)
        if earlier and not overwrite and not can_resume(folder):
            raise InputError(f'{folder} holds earlier results ({earlier[0].name}); choose '
                             'another folder, or add --overwrite.')
        needs_draft = overwrite if earlier else can_resume(draft)
        if not needs_draft:
            yield folder
            return
        if not can_resume(draft):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
        try:
            yield draft
            moves = {path: folder / path.relative_to(draft) for path in _matches(draft, ours)}
            _publish(moves, {*earlier} - {*moves.values()})
        finally:
            if not can_resume(draft):
                shutil.rmtree(draft, ignore_errors=True)


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system lets go of the lock when its process ends, even if that is killed."""
    import filelock  # It is slow to import.

    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f'{folder} is in use by another command; let that finish, or choose '
                         'another folder.') from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            os.unlink(folder / _LOCK)
        lock.release()


def _matches(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _publish(moves: Mapping[Path, Path], outdated: Iterable[Path] = ()) -> None:
    """All that can fail comes before the first change."""
    for draft, target in moves.items():
        if draft.is_file():
            if target.is_dir():
                raise InputError(f'{target} is a folder; move it, or choose another place.')
            with draft.open('rb+') as file:
                os.fsync(file.fileno())  # A full disk may only show now.
            if target.exists():
                shutil.copymode(target, draft)
        target.parent.mkdir(exist_ok=True)
        if target.parent.stat().st_dev != draft.stat().st_dev:
            raise InputError(f'{target.parent} leads to another disk, so the earlier results are '
                             'kept as they were; remove that link, or choose another folder.')
    with interrupts_held():
        for path in outdated:
            path.unlink()
        for draft, target in moves.items():
            draft.replace(target)
        for inner in {path.parent for path in outdated}:
            with contextlib.suppress(OSError):  # It holds something else.
                inner.rmdir()


@contextlib.contextmanager
def _explained(place: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        shown = Path(*(part for part in place.parts if not part.startswith(_DRAFT)))
        raise InputError(f'{shown} could not be written: {error.strerror or error}. No earlier '
                         'result is lost; make room, or choose another place.') from None
