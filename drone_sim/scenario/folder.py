"""The folder of results, in which nothing is overwritten unasked."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from drone_sim.errors import InputError

_OURS = ('flight.csv', 'runs.csv', 'report.html', 'junit.xml', 'sweep.json', 'bag/bag.mcap',
         'bag/metadata.yaml', 'parts/unfinished.npz', 'parts/[0-9]*-[0-9]*.npz')


def earlier_results(folder: Path, overwrite: bool, ours: Sequence[str]) -> list[Path]:
    earlier = [path for pattern in ours for path in folder.glob(pattern)]
    if earlier and not overwrite:
        raise InputError(f'{folder} holds earlier results ({earlier[0].name}); choose another '
                         'folder, or add --overwrite.')
    return earlier


def prepare_folder(folder: Path, overwrite: bool, ours: Sequence[str] = _OURS) -> None:
    earlier = earlier_results(folder, overwrite, ours)
    for path in earlier:
        path.unlink()
    for inner in {path.parent for path in earlier} - {folder}:
        with contextlib.suppress(OSError):  # It holds something of the user's.
            inner.rmdir()
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f'{error.filename or folder}: {error.strerror or error}. '
                         'What was written so far is kept; '
                         'make room, or choose another folder.') from None
