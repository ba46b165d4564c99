"""Finding the packages and files that a description names, where ROS and Gazebo keep them.

A workspace need not be sourced, and nothing is downloaded.
"""

import contextlib
import glob
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from drone_sim.errors import DescriptionError, start_of
from drone_sim.share import share_directory

_MODEL_PATHS = ('GZ_SIM_RESOURCE_PATH', 'IGN_GAZEBO_RESOURCE_PATH', 'GAZEBO_MODEL_PATH',
                'SDF_PATH')
_FILE_PATHS = ('GAZEBO_RESOURCE_PATH', 'GZ_FILE_PATH', 'IGN_FILE_PATH')
_FUEL_PATHS = ('GZ_FUEL_CACHE_PATH', 'IGN_FUEL_CACHE_PATH')
_FUEL_CACHES = ('~/.gz/fuel', '~/.ignition/fuel')
_INSTALLED_CLASSIC = '/usr/share/gazebo-*'
_FUEL_ADDRESS = re.compile(
    r'https?://(?P<host>[^/]+)(?:/\d+\.\d+)?/(?P<owner>[^/]+)/models/(?P<name>[^/]+)'
    r'(?:/(?P<version>\d+|tip))?(?:/files/(?P<inside>.+))?/?', re.IGNORECASE)
# The one server has had both names.
_FUEL_HOSTS = ('fuel.gazebosim.org', 'fuel.ignitionrobotics.org')


def in_workspace(name: str) -> Path | None:
    folders = [prefix / 'share' / name for prefix in _listed_in('AMENT_PREFIX_PATH')]
    return next(filter(os.path.isdir, folders), None)


def resolve_uri(uri: str, near: Path) -> Path | None:
    """The path that an address in the file `near` stands for. It need not exist."""
    first = None
    for path in _possible_paths(uri, near):
        if os.path.exists(path):
            return path
        first = first or path
    return first


def full_address(uri: str, path: str | Path) -> str:
    """One for the file found at `path` that holds in any folder."""
    if uri.startswith('package://') and in_workspace(uri.split('/')[2]):
        return uri
    return f'file://{os.path.abspath(path)}'


def _possible_paths(uri: str, near: Path) -> Iterator[Path]:
    scheme, _, rest = uri.partition('://')
    name, _, inside = rest.partition('/')
    if scheme in (uri, 'file'):
        yield near.parent / (rest or uri)
        yield from (folder / (rest or uri) for folder in _resource_folders())
        if rest.startswith('models/'):  # from the top of a repository, where Gazebo is started
            yield from (above / rest for above in Path(os.path.abspath(near)).parents)
    elif scheme == 'model':
        yield from (folder / inside for folder in _model_folders(name, near)
                    if os.path.isdir(folder))
        yield from _in_package(name, inside, near)
    elif scheme == 'package':
        yield from _in_package(name, inside, near)
        yield from (folder / rest for folder in _resource_folders()
                    if os.path.isdir(folder / name))
    elif fuel := _FUEL_ADDRESS.fullmatch(uri):
        name, inside = unquote(fuel['name']), unquote(fuel['inside'] or '')
        # Else a copy of that model that is in sight, or the one that the file itself is in.
        above = [folder for folder in Path(os.path.abspath(near)).parents[:3]
                 if inside and _is_named_in(name, folder / 'model.config')]
        copies = [*_model_folders(name, near), *_model_folders(name.lower(), near), *above]
        yield from (folder / inside for folder in (*_downloaded(fuel), *copies)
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


def _listed_in(*variables: str) -> list[Path]:
    return [Path(folder) for variable in variables
            for folder in os.environ.get(variable, '').split(os.pathsep) if folder]


def _model_folders(name: str, near: Path) -> list[Path]:
    """Where model://NAME may be, in the order of the search. `near` is the file that names it."""
    in_sight = [above / between for above in Path(os.path.abspath(near)).parents
                for between in ('', 'models')]
    classic = [Path(os.path.expanduser('~/.gazebo/models')),
               *map(Path, sorted(glob.glob(f'{_INSTALLED_CLASSIC}/models')))]
    return [folder / name for folder in (*_listed_in(*_MODEL_PATHS), *in_sight, *classic)]


def _resource_folders() -> list[Path]:
    """Where Gazebo looks for a relative path that is not beside the file that names it."""
    return [*_listed_in(*_MODEL_PATHS, *_FILE_PATHS),
            *map(Path, sorted(glob.glob(_INSTALLED_CLASSIC)))]


def _is_named_in(name: str, config: Path) -> bool:
    """Whether a model.config is this model's, whatever its folder is called."""
    if not os.path.isfile(config):
        return False
    text = start_of(config).decode(errors='replace').lower()
    return bool(re.search(rf'<name>\s*{re.escape(name.lower())}\s*</name>', text))


def _downloaded(fuel: re.Match[str]) -> list[Path]:
    """Gazebo's copies of a model on a Fuel server: the version asked for, then the newest."""
    host, owner, name = fuel['host'].lower(), unquote(fuel['owner']), unquote(fuel['name'])
    caches = [*_listed_in(*_FUEL_PATHS), *map(os.path.expanduser, _FUEL_CACHES)]
    hosts = (host, *_FUEL_HOSTS) if host in _FUEL_HOSTS else (host,)
    models = itertools.product(caches, hosts, (owner.lower(), owner), ['models'],
                               (name.lower(), quote(name).lower(), name))
    versions = [folder for model in dict.fromkeys(Path(*parts) for parts in models)
                if os.path.isdir(model) for folder in model.glob('*') if folder.name.isdecimal()]
    return sorted(versions, key=lambda folder: (folder.name != fuel['version'], -int(folder.name)))
