"""Where Gazebo keeps models and meshes on disk. Nothing is downloaded."""

import glob
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from drone_sim.errors import start_of

_MODEL_PATHS = ('GZ_SIM_RESOURCE_PATH', 'IGN_GAZEBO_RESOURCE_PATH', 'GAZEBO_MODEL_PATH',
                'SDF_PATH')
_FILE_PATHS = ('GAZEBO_RESOURCE_PATH', 'GZ_FILE_PATH', 'IGN_FILE_PATH')
_FUEL_PATHS = ('GZ_FUEL_CACHE_PATH', 'IGN_FUEL_CACHE_PATH')
_INSTALLED_CLASSIC = '/usr/share/gazebo-*'
_FUEL_ADDRESS = re.compile(
    r'https?://(?P<host>[^/]+)(?:/\d+\.\d+)?/(?P<owner>[^/]+)/models/(?P<name>[^/]+)'
    r'(?:/(?P<version>\d+|tip))?(?:/files/(?P<inside>.+))?/?', re.IGNORECASE)
# The one server has had both names.
_FUEL_HOSTS = ('fuel.gazebosim.org', 'fuel.ignitionrobotics.org')


def listed_in(*variables: str) -> list[Path]:
    return [Path(folder) for variable in variables
            for folder in os.environ.get(variable, '').split(os.pathsep) if folder]


def _in_home(*parts: str) -> Path:
    return Path(os.path.expanduser('~'), *parts)


def model_folders(name: str, near: Path) -> list[Path]:
    """Where model://NAME may be, in the order of the search. `near` is the file that names it."""
    in_sight = [above / between for above in Path(os.path.abspath(near)).parents
                for between in ('', 'models')]
    classic = [_in_home('.gazebo', 'models'),
               *map(Path, sorted(glob.glob(f'{_INSTALLED_CLASSIC}/models')))]
    return [folder / name for folder in (*listed_in(*_MODEL_PATHS), *in_sight, *classic)]


def resource_folders() -> list[Path]:
    """Where Gazebo looks for a relative path that is not beside the file that names it."""
    return [*listed_in(*_MODEL_PATHS, *_FILE_PATHS),
            *map(Path, sorted(glob.glob(_INSTALLED_CLASSIC)))]


@dataclass(frozen=True)
class FuelAddress:
    """A model on a Fuel server, or a file in it."""

    host: str
    owner: str
    name: str
    version: str  # empty for the newest
    inside: str

    def is_named_in(self, config: Path) -> bool:
        """Whether a model.config is this model's, whatever its folder is called."""
        if not os.path.isfile(config):
            return False
        text = start_of(config).decode(errors='replace').lower()
        return bool(re.search(rf'<name>\s*{re.escape(self.name.lower())}\s*</name>', text))

    def cached_folders(self) -> list[Path]:
        """The copies that Gazebo has downloaded: the version asked for, then the newest."""
        caches = [*listed_in(*_FUEL_PATHS), _in_home('.gz', 'fuel'), _in_home('.ignition', 'fuel')]
        hosts = (self.host, *_FUEL_HOSTS) if self.host in _FUEL_HOSTS else (self.host,)
        names = dict.fromkeys((self.name.lower(), quote(self.name).lower(), self.name))
        owners = dict.fromkeys((self.owner.lower(), self.owner))
        models = [cache / host / owner / 'models' / name for cache in caches for host in hosts
                  for owner in owners for name in names]
        versions = [folder for model in models if os.path.isdir(model)
                    for folder in model.glob('*') if folder.name.isdecimal()]
        return sorted(versions, key=lambda folder: (folder.name != self.version,
                                                    -int(folder.name)))


def fuel_address(uri: str) -> FuelAddress | None:
    match = _FUEL_ADDRESS.fullmatch(uri)
    if match is None:
        return None
    version = (match['version'] or '').replace('tip', '')
    return FuelAddress(match['host'].lower(), unquote(match['owner']), unquote(match['name']),
                       version, unquote(match['inside'] or ''))
