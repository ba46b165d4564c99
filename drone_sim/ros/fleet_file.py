"""The file that lists several vehicles for one simulator."""

import re
from dataclasses import dataclass, field

from drone_sim.document import Entry, check_version, read_document
from drone_sim.ros.settings import INITIAL, SIMULATOR, SURROUNDINGS, initial_settings
from drone_sim.share import in_config
from drone_sim.vehicle.loader import load_listed_vehicle
from drone_sim.vehicle.vehicle import Vehicle

MAX_VEHICLES = 64
_TAKEN = (*SURROUNDINGS, *(setting.name for setting in SIMULATOR), 'qos_overrides')
_KEYS = ('name', 'vehicle', 'xacro_args', 'frame_prefix', *(f'initial_{name}' for name in INITIAL))


@dataclass(frozen=True)
class Listed:
    """One vehicle. Its name is its namespace, and is empty for a vehicle that flies alone."""

    name: str
    vehicle: Vehicle
    frame_prefix: str
    initial: dict[str, list[float]] = field(default_factory=dict)

    def topic(self, name: str) -> str:
        return f'{self.name}/{name}' if self.name else name

    def parameter(self, name: str) -> str:
        return f'{self.name}.{name}' if self.name else name

    @property
    def body_frame(self) -> str:
        return self.frame_prefix + self.vehicle.body_frame


def read_fleet(source: str) -> list[Listed]:
    """Read a file, by its path or by its name in the package's config/."""
    top = read_document(in_config(source)).mapping(['version', 'vehicles'], required=['vehicles'])
    check_version(top, 1)
    entries = top['vehicles'].items()
    if not 1 <= len(entries) <= MAX_VEHICLES:
        raise top['vehicles'].error(f'there are {len(entries)} vehicles; list from 1 to '
                                    f'{MAX_VEHICLES}, or use a Simulation for more.')
    fleet: list[Listed] = []
    loaded: dict[str, Vehicle] = {}
    for entry in entries:
        new = _read_vehicle(entry, loaded)
        for other in fleet:
            if new.name == other.name:
                raise entry.error(f'there are two vehicles named "{new.name}"; rename one.')
            if new.body_frame == other.body_frame:
                raise entry.error(f'"{other.name}" has the frame "{new.body_frame}" too; give '
                                  'each vehicle its own frame_prefix.')
        fleet.append(new)
    return fleet


def _read_vehicle(entry: Entry, loaded: dict[str, Vehicle]) -> Listed:
    given = entry.mapping(_KEYS, required=['name', 'vehicle'])
    name = given['name'].text()
    if not re.fullmatch('[A-Za-z](_?[A-Za-z0-9]){0,60}', name):
        raise given['name'].error(f'the name "{name[:80]}" is not a ROS name; use letters, digits '
                                  'and single underscores, and begin with a letter.')
    if name in _TAKEN:
        raise given['name'].error(f'the name "{name}" is taken by a parameter; choose another.')
    mappings = given['xacro_args'].mapping() if 'xacro_args' in given else {}
    key = repr((given['vehicle'].text(),
                [(name, value.text()) for name, value in mappings.items()]))
    vehicle = loaded[key] = loaded.get(key) or load_listed_vehicle(given['vehicle'], mappings)
    return Listed(
        name, vehicle, given['frame_prefix'].text() if 'frame_prefix' in given else f'{name}/',
        {setting.name: given[setting.name].numbers(setting.sizes, setting.valid)
         for setting in initial_settings(len(vehicle.rotors)) if setting.name in given})
