"""Finding the file that a Gazebo model's address or folder stands for."""

import os
import re
from pathlib import Path

from drone_sim.errors import DescriptionError
from drone_sim.vehicle.expand import read_included
from drone_sim.vehicle.packages import resolve_uri
from drone_sim.vehicle.xml_text import Budget

TEMPLATE_SUFFIXES = ('.jinja', '.j2', '.erb', '.em')


def find_model(uri: str, near: Path, budget: Budget) -> Path | None:
    # An address on the web counts if a copy of that model is in sight.
    for address in (uri, f'model://{uri.rstrip("/").rpartition("/")[2]}'):
        path = resolve_uri(address, near)
        if path and os.path.isdir(path):
            path = model_in(path, budget)
        if path and os.path.isfile(path):
            return path
    return None


def model_in(folder: Path, budget: Budget) -> Path | None:
    """Of the files that its model.config lists, the one of the newest version."""
    config, name = folder / 'model.config', 'model.sdf'
    if os.path.isfile(config) and (listed := read_included(config, budget).findall('sdf')):
        newest = max(listed, key=lambda each: [
            int(part) for part in re.findall(r'\d{1,9}', each.get('version', ''))])
        name = (newest.text or name).strip()
    if os.path.isfile(folder / name):
        return folder / name
    for suffix in TEMPLATE_SUFFIXES:
        if os.path.isfile(template := folder / (name + suffix)):
            raise DescriptionError(render_first(template))
    return None


def render_first(template: Path) -> str:
    return (f'{template} is a template, which is not filled in here; render the template to '
            f'{template.stem} with the tools of its project.')
