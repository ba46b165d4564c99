"""Making and saving matplotlib figures, with no display."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from drone_sim.errors import InputError, import_extra
from drone_sim.files.output import whole

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def new_figure(path: Path) -> 'Figure':
    """Call it before the work, since it refuses a path that could not be written."""
    if path.suffix.lower() not in ('.png', '.svg', '.pdf') or not os.access(path.parent, os.W_OK):
        raise InputError(f'{path} cannot be written; name a .png, .svg or .pdf file in a folder '
                         'that exists.')
    return import_extra('matplotlib.figure', 'plot').Figure(layout='constrained')


def save_figure(figure: 'Figure', path: Path) -> None:
    for axes in figure.axes:
        axes.grid(alpha=0.3)
    with whole(path) as (draft,):
        figure.savefig(draft, dpi=110)
