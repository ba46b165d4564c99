"""Finding the ROS packages that a description refers to, with or without a sourced workspace."""

import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError
from drone_sim.share import share_directory


def find_package(name: str, near: Path) -> Path:
    """Return a package's data folder: from the workspace, or else in sight of the file `near`."""
    if name == 'drone_sim':
        return share_directory()
    for prefix in filter(None, os.environ.get('AMENT_PREFIX_PATH', '').split(os.pathsep)):
        if (folder := Path(prefix, 'share', name)).is_dir():
            return folder
    for folder in _in_sight(name, near):
        if os.path.isdir(folder) and _package_name(folder) == name:
            return folder
    raise DescriptionError(f'the package "{name}" was not found; source the workspace that holds '
                           'it, or put its folder beside or above this file.')


def _in_sight(name: str, near: Path) -> Iterator[Path]:
    for above in Path(os.path.abspath(near)).parents:
        yield from (above, above / name, above / 'src' / name, above / 'share' / name)


def _package_name(folder: Path) -> str:
    """A clone's folder is often named after the repository, so its manifest decides."""
    try:
        return ElementTree.parse(folder / 'package.xml').findtext('name', '').strip()
    except (OSError, ElementTree.ParseError):
        return folder.name
