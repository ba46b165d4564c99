"""The folder of results, in which nothing is overwritten unasked."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from drone_sim.errors import InputError

_OURS = ('flight.csv', 'runs.csv', 'report.html', 'junit.xml', 'sweep.json')
# Folders, with the files that mark them as ours.
_OUR_FOLDERS = {'bag': '*.mcap', 'parts': '*.npz'}


def prepare_folder(folder: Path, overwrite: bool) -> None:
    earlier = [name for name in (*_OURS, *_OUR_FOLDERS) if os.path.lexists(folder / name)]
    if earlier and not overwrite:
        raise InputError(f'{folder} holds earlier results ({", ".join(earlier)}); choose another '
                         'folder, or add --overwrite.')
    for name in earlier:
        if name not in _OUR_FOLDERS:
            (folder / name).unlink()
        elif any((folder / name).glob(_OUR_FOLDERS[name])) or not os.listdir(folder / name):
            shutil.rmtree(folder / name)
    folder.mkdir(parents=True, exist_ok=True)


@contextlib.contextmanager
def writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f'{error.filename or folder}: {error.strerror or error}. What was '
                         'written '
                         'so far is kept; make room, or choose another folder.') from None
