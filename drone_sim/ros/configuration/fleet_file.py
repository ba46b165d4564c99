"""The file that lists several vehicles for the node, or for sitl. It needs no ROS."""

from dataclasses import dataclass, field
from pathlib import Path

from drone_sim.files.document import Entry, check_version, read_document
from drone_sim.files.stamps import file_stamp
from drone_sim.ros.configuration.settings import INITIAL, SURROUNDINGS, initial_settings
from drone_sim.share import in_config
from drone_sim.simulation.start import Start
from drone_sim.vehicle.loader import load_listed_vehicle, presets
from drone_sim.vehicle.parts.sensors import ROS_NAME, ROS_NAME_REMEDY
from drone_sim.vehicle.vehicle import Vehicle

MAX_VEHICLES = 64
# Their parameters have names below them, as a vehicle's have.
_TAKEN = {*SURROUNDINGS, 'qos_overrides'}
_KEYS = ('name', 'vehicle', 'xacro_args', 'frame_prefix', *(f'initial_{name}' for name in INITIAL))

Origin = tuple[object, ...]


@dataclass(frozen=True, eq=False)
class FleetEntry:
    """One vehicle. Its name is empty for the one that a node starts with alone."""

    name: str
    vehicle: Vehicle
    frame_prefix: str
    initial: dict[str, list[float]] = field(default_factory=dict)
    origin: Origin = ()  # of a preset with no arguments, so that a spawn can reuse the vehicle
    namespace: str = ''  # if it is not the name

    @property
    def entity_name(self) -> str:
        return self.name or self.vehicle.name or 'vehicle'

    @property
    def start(self) -> Start:
        """As the file has it. On the node, parameters may change it."""
        return Start(**{setting.name.removeprefix('initial_'):
                        self.initial.get(setting.name, setting.default)
                        for setting in initial_settings(len(self.vehicle.rotors))})

    def topic(self, name: str) -> str:
        return f'{self.namespace or self.name}/{name}' if self.name else name

    def parameter(self, name: str) -> str:
        return f'{self.name}.{name}' if self.name else name

    @property
    def body_frame(self) -> str:
        return self.frame_prefix + self.vehicle.body_frame


def origin_of(source: str) -> Origin:
    """What tells that a preset is as it was. It is empty for any other file.

    Only of a preset is it known which other files it reads: those in its folder.
    """
    path = Path(source)
    if path not in presets().values():
        return ()
    return source, *map(file_stamp, sorted(path.parent.rglob('*')))


def name_flaw(name: str, is_taken: bool = False) -> str:
    """Why a vehicle can't have this name, or nothing."""
    if not ROS_NAME.fullmatch(name):
        return f'the name "{name[:80]}" is not a ROS name; {ROS_NAME_REMEDY}'
    if is_taken or name in _TAKEN:
        return f'the name "{name}" is taken by a parameter; choose another.'
    return ''


def read_fleet(source: str) -> list[FleetEntry]:
    """Read a file, by its path or by its name in the package's config/."""
    top = read_document(in_config(source)).mapping(['version', 'vehicles'], required=['vehicles'])
    check_version(top, 1)
    entries = top['vehicles'].items()
    if len(entries) > MAX_VEHICLES:
        raise top['vehicles'].error(f'there are {len(entries)} vehicles; list up to '
                                    f'{MAX_VEHICLES}, or use a Simulation for more.')
    fleet: list[FleetEntry] = []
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


def _read_vehicle(entry: Entry, loaded: dict[str, Vehicle]) -> FleetEntry:
    given = entry.mapping(_KEYS, required=['name', 'vehicle'])
    name = given['name'].text()
    if flaw := name_flaw(name):
        raise given['name'].error(flaw)
    mappings = given['xacro_args'].mapping() if 'xacro_args' in given else {}
    key = repr((given['vehicle'].text(),
                [(name, value.text()) for name, value in mappings.items()]))
    vehicle = loaded[key] = loaded.get(key) or load_listed_vehicle(given['vehicle'], mappings)
    prefix = given['frame_prefix'].text() if 'frame_prefix' in given else f'{name}/'
    initial = {setting.name: given[setting.name].numbers(setting.sizes, setting.valid)
               for setting in initial_settings(len(vehicle.rotors)) if setting.name in given}
    return FleetEntry(name, vehicle, prefix, initial,
                      origin=() if mappings else origin_of(vehicle.source))
