"""Finding the packages and files that a description names, with or without a sourced workspace."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError
from drone_sim.share import share_directory
from drone_sim.vehicle.xml.gazebo_paths import (
    fuel_address,
    listed_in,
    model_folders,
    resource_folders,
)


def in_workspace(name: str) -> Path | None:
    folders = [prefix / 'share' / name for prefix in listed_in('AMENT_PREFIX_PATH')]
    return next(filter(os.path.isdir, folders), None)


def resolve_uri(uri: str, near: Path) -> Path | None:
    """The path that an address in the file `near` stands for. It need not exist."""
    first = None
    for path in _possible_paths(uri, near):
        if os.path.exists(path):
            return path
        first = first or path
    return first


def _possible_paths(uri: str, near: Path) -> Iterator[Path]:
    scheme, _, rest = uri.partition('://')
    name, _, inside = rest.partition('/')
    if scheme in (uri, 'file'):
        yield near.parent / (rest or uri)
        yield from (folder / (rest or uri) for folder in resource_folders())
    elif scheme == 'model':
        yield from (folder / inside for folder in model_folders(name, near)
                    if os.path.isdir(folder))
        yield from _in_package(name, inside, near)
    elif scheme == 'package':
        yield from _in_package(name, inside, near)
        yield from (folder / rest for folder in resource_folders() if os.path.isdir(folder / name))
    elif fuel := fuel_address(uri):
        # Else a copy of that model that is in sight, or the one that the file itself is in.
        above = [folder for folder in Path(os.path.abspath(near)).parents[:3]
                 if fuel.inside and fuel.is_named_in(folder / 'model.config')]
        copies = [*model_folders(fuel.name, near), *model_folders(fuel.name.lower(), near), *above]
        yield from (folder / fuel.inside for folder in (*fuel.cached_folders(), *copies)
                    if os.path.isdir(folder))


def _in_package(name: str, inside: str, near: Path) -> Iterator[Path]:
    with contextlib.suppress(DescriptionError):
        yield find_package(name, near) / inside


def find_package(name: str, near: Path) -> Path:
    """Return a package's data folder: from the workspace, or else in sight of the file `near`."""
    if name == 'drone_sim':
        return share_directory()
    if installed := in_workspace(name):
        return installed
    for folder in _in_sight(name, near):
        if os.path.isdir(folder) and _package_name(folder) == name:
            return folder
    raise DescriptionError(f'the package "{name}" was not found; source the workspace that holds '
                           'it, or put its folder beside or above this file.')


def _in_sight(name: str, near: Path) -> Iterator[Path]:
    for above in Path(os.path.abspath(near)).parents:
        yield from (above, above / name, above / 'src' / name, above / 'share' / name)
    # Its neighbours, whose folders may have other names.
    for above in Path(os.path.abspath(near)).parents:
        if os.path.isfile(above / 'package.xml'):
            yield from sorted(path.parent for path in above.parent.glob('*/package.xml'))


def _package_name(folder: Path) -> str:
    """A clone's folder is often named after the repository, so its manifest decides."""
    try:
        return ElementTree.parse(folder / 'package.xml').findtext('name', '').strip()
    except (OSError, ElementTree.ParseError):
        return folder.name
