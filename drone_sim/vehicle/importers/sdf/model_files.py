"""Finding the file that a Gazebo model's address or folder stands for."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError
from drone_sim.vehicle.tree import MAX_LINKS
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import read_included
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.text import Budget

TEMPLATE_SUFFIXES = ('.jinja', '.j2', '.erb', '.em')
# Gazebo's own ground and light, which nearly every world includes.
_STOCK_ADDRESS = re.compile(r'(?:^model:/|/models)/(ground(?:[_ ]|%20)plane|sun)(?:/\d+)?/?$',
                            re.IGNORECASE)
_SUN = ('<sdf><light name="sun" type="directional"><cast_shadows>true</cast_shadows>'
        '<direction>-0.5 0.1 -0.9</direction></light></sdf>')
_GROUND = ('<sdf><model name="ground_plane"><static>true</static><link name="link"><collision '
           'name="collision"><geometry><plane/></geometry></collision></link></model></sdf>')


class IncludedFiles:
    """A world places one model many times, so there each file is read only once."""

    def __init__(self, budget: Budget, is_world: bool) -> None:
        self._budget, self._is_world = budget, is_world
        self._paths: dict[tuple[str, Path], Path | None] = {}
        self._parsed: dict[Path, Element] = {}
        self._count = 0

    def open(self, uri: str, near: Path) -> Element | None:
        """The top of the file that an address in the file `near` stands for, if it is found."""
        self._count += 1
        if self._count > MAX_LINKS:
            raise DescriptionError(f'{near}: there are more includes than the limit of '
                                   f'{MAX_LINKS}; join models into a mesh.')
        if (uri, near) not in self._paths:
            self._paths[uri, near] = find_model(uri, near, self._budget)
        path = self._paths[uri, near]
        if path is None:
            if not (self._is_world and (stock := _STOCK_ADDRESS.search(uri))):
                return None
            text = _SUN if stock[1].lower() == 'sun' else _GROUND
            return Element(ElementTree.fromstring(text), str(near))
        if path in self._parsed:
            # Placing a copy is less work than reading it, but still has to have an end.
            tags = [xml.tag for xml in self._parsed[path].xml.iter()]
            self._budget.spend(len(tags) // 5)
            return self._parsed[path]
        top = Element(read_included(path, self._budget), str(path))
        if self._is_world and top.xml.tag == 'sdf':  # A URDF's names are rewritten in place.
            self._parsed[path] = top
        return top


def find_model(uri: str, near: Path, budget: Budget) -> Path | None:
    # Any other address counts too, if a model of that name is in sight.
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
        newest = max(listed, key=lambda entry: [
            int(part) for part in re.findall(r'\d{1,9}', entry.get('version', ''))])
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
