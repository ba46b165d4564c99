"""Finding the ROS packages that a description refers to, with or without a sourced workspace."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError
from drone_sim.share import share_directory

_MODEL_PATHS = ('GZ_SIM_RESOURCE_PATH', 'IGN_GAZEBO_RESOURCE_PATH', 'GAZEBO_MODEL_PATH',
                'SDF_PATH')


def _listed_in(*variables: str) -> list[str]:
    return [folder for variable in variables
            for folder in os.environ.get(variable, '').split(os.pathsep) if folder]


def in_workspace(name: str) -> Path | None:
    folders = [Path(prefix, 'share', name) for prefix in _listed_in('AMENT_PREFIX_PATH')]
    return next(filter(os.path.isdir, folders), None)


def resolve_uri(uri: str, near: Path) -> Path | None:
    """The path that an address in the file `near` stands for. It need not exist."""
    scheme, _, rest = uri.partition('://')
    name, _, inside = rest.partition('/')
    if scheme in (uri, 'file'):
        return near.parent / (rest or uri)
    if scheme == 'model':
        folders = [*(Path(folder, name) for folder in _listed_in(*_MODEL_PATHS)),
                   *(above / between / name for above in Path(os.path.abspath(near)).parents
                     for between in ('', 'models'))]
        if found := next(filter(os.path.isdir, folders), None):
            return found / inside
    if scheme in ('model', 'package'):
        with contextlib.suppress(DescriptionError):
            return find_package(name, near) / inside
    return None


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
