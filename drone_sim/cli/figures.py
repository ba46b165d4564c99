"""Making and saving matplotlib figures, with no display."""

import os
from pathlib import Path
from typing import Any

from drone_sim.errors import InputError, import_extra
from drone_sim.files.output import whole


def new_figure(path: Path, width: float, height: float) -> Any:
    """Refuses a path that could not be written, before any work is spent on the picture."""
    if path.suffix.lower() not in ('.png', '.svg', '.pdf') or not os.access(path.parent, os.W_OK):
        raise InputError(f'{path} cannot be written; name a .png, .svg or .pdf file in a folder '
                         'that exists.')
    return import_extra('matplotlib.figure', 'plot').Figure((width, height), layout='constrained')


def save_figure(figure: Any, path: Path) -> None:
    with whole(path) as (draft,):
        figure.savefig(draft, dpi=110)
