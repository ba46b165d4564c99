"""Reading a scenario's autopilot: the firmware, its parameters and its mission."""

import math
from collections.abc import Mapping
from dataclasses import replace

import yaml

from drone_sim.autopilot import GNSS, NAVIGATIONS
from drone_sim.autopilot.equipment import USUAL_HOME, described_home
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.link import Link
from drone_sim.autopilot.missions.checks import MAX_ITEMS
from drone_sim.autopilot.missions.files import MissionFile, read_mission
from drone_sim.autopilot.missions.items import LAND, NO_FRAME, RETURN, TAKEOFF, WAYPOINT, Item
from drone_sim.errors import warn
from drone_sim.files.document import Entry
from drone_sim.quantity import Range
from drone_sim.scenario.definition import Autopilot, Scenario
from drone_sim.scenario.reading.names import (
    FIRMWARE_PARAMETER,
    MODE,
    REQUESTED_MODE,
    Names,
    is_command,
)
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.sensors import SENSORS

KEYS = ['firmware', 'parameters', 'mission', 'navigation', 'gains']
_PLACE, _HOLD = Range(-1e5, 1e5), Range(0, 65535)
_OF_A_FIRMWARE = ('autopilot.', 'estimate.', 'rc.', 'ground_link.', 'landing_target.')
_OF_MISSIONS = ('estimate.position', 'estimate.velocity', 'autopilot.mission')
_ITEMS = ('write {takeoff: HEIGHT}, {goto: [X, Y, Z]}, {hold: SECONDS}, {land: [X, Y]}, land or '
          'return.')


def read_autopilot(
    given: Mapping[str, Entry], parameters: Mapping[str, Entry], vehicle: Vehicle,
    site: tuple[float, float] | None = None,
) -> tuple[Autopilot | None, Vehicle]:
    """Also return the vehicle, with what the firmware needs. The `site` is the world's."""
    if 'firmware' not in given:
        for entry in (*given.values(), *parameters.values()):
            raise entry.error('the autopilot has no firmware; add one of '
                              f'{", ".join(FIRMWARES.names)}.')
        return None, vehicle
    firmware = given['firmware'].choice(FIRMWARES.names)
    kind = FIRMWARES.load(firmware)
    if kind.HAS_STICKS and 'mission' in given:
        raise given['mission'].error(f'{kind.NAME} flies no missions here; set rc.arm, '
                                     'rc.throttle and the other sticks by events.')
    if not kind.HAS_STICKS and 'mission' not in given:
        raise given['firmware'].error(f'{kind.NAME} needs a mission; add one, such as "mission: '
                                      '[{takeoff: 5}, land]".')
    mission = _mission(given['mission']) if 'mission' in given else MissionFile((), ())
    latitude, longitude, *_ = mission.home or USUAL_HOME
    navigation = given['navigation'].choice(NAVIGATIONS) if 'navigation' in given else GNSS
    vehicle, notes = kind.prepare(vehicle, site or (latitude, longitude), navigation)
    if mission.home and math.dist(site or described_home(vehicle), (latitude, longitude)) > 0.01:
        home = "the world's site" if site else "the description's home"
        warn(f'{given["mission"].place}: the mission starts at {latitude:.6f}, {longitude:.6f}, '
             f'far from {home}; set gnss.home_latitude and gnss.home_longitude.')
    saved: dict[str, str] = {}
    named: dict[str, Entry] = {}
    if 'parameters' in given:
        _read_parameters(given['parameters'], firmware, saved, named)
    overrides = dict(_firmware_parameter(firmware, name, entry.text(), entry)
                     for name, entry in {**named, **parameters}.items())
    has_stock_gains = 'gains' in given and given['gains'].choice(['derived', 'stock']) == 'stock'
    return Autopilot(firmware, overrides, mission.items, tuple(notes), mission.elevation,
                     saved_parameters=saved, has_stock_gains=has_stock_gains,
                     navigation=navigation), vehicle


def modes_of(autopilot: Autopilot | None, vehicle: Vehicle) -> Mapping[str, int]:
    return FIRMWARES.load(autopilot.firmware).modes_of(vehicle) if autopilot else {}


def _read_parameters(entry: Entry, firmware: str, saved: dict[str, str],
                     named: dict[str, Entry]) -> None:
    """A file, a mapping, or a list of those. What is under a firmware's name is for that one."""
    if isinstance(entry.node, yaml.SequenceNode):
        for item in entry.items():
            _read_parameters(item, firmware, saved, named)
    elif isinstance(entry.node, yaml.ScalarNode) and not entry.is_empty:
        with entry.locating_errors():
            saved |= FIRMWARES.load(firmware).read_parameter_files([entry.relative_path()])
    else:
        for name, value in entry.mapping().items():
            if name == firmware:
                _read_parameters(value, firmware, saved, named)
            elif name not in FIRMWARES.names:
                named[name] = value


def _firmware_parameter(firmware: str, name: str, value: str, entry: Entry) -> tuple[str, str]:
    with entry.locating_errors():
        return FIRMWARES.load(firmware).checked_parameter(name, value)


def _mission(entry: Entry) -> MissionFile:
    if isinstance(entry.node, yaml.ScalarNode) and entry.text():
        with entry.locating_errors():
            return read_mission(entry.relative_path())
    entries = entry.items()
    if not 0 < len(entries) <= MAX_ITEMS:
        raise entry.error(f'the mission has {len(entries)} items; give 1 to {MAX_ITEMS}.')
    items = tuple(replace(_item(listed), source=listed.place) for listed in entries)
    if items[0].command != TAKEOFF:
        raise entries[0].error('a mission begins on the ground; put {takeoff: HEIGHT} first.')
    for later, before in zip(entries[1:], items, strict=False):
        if before.command in (LAND, RETURN):
            raise later.error('the firmware disarms once it has landed, so this is never flown; '
                              'remove it.')
    return MissionFile(items, ())


def _item(entry: Entry) -> Item:
    if isinstance(entry.node, yaml.ScalarNode):
        if entry.text() not in ('land', 'return'):
            raise entry.error(f'"{entry.text():.80}" is no item of a mission; {_ITEMS}')
        return Item(LAND) if entry.text() == 'land' else Item(RETURN, NO_FRAME, (0, 0, 0),
                                                              (0, 0, 0, 0))
    given = entry.mapping(['takeoff', 'goto', 'hold', 'land'])
    if len(given) != 1:
        raise entry.error(f'an item of a mission does one thing; {_ITEMS}')
    if 'takeoff' in given:
        return Item(TAKEOFF, place=(math.nan, math.nan, given['takeoff'].number(_PLACE)))
    if 'hold' in given:
        return Item(WAYPOINT, numbers=(given['hold'].number(_HOLD), 0, 0, math.nan))
    if 'land' in given:
        x, y = given['land'].numbers([2], _PLACE)
        return Item(LAND, place=(x, y, math.nan))
    x, y, z = given['goto'].numbers([3], _PLACE)
    return Item(WAYPOINT, place=(x, y, z))


def _is_meaningless(name: str, kind: type[Link], names: Names) -> bool:
    if name == MODE:
        return not names.modes
    if name.startswith(('ground_link.', REQUESTED_MODE)) or (
            name.startswith(FIRMWARE_PARAMETER) and name in names.variables):
        return not kind.TAKES_ORDERS
    if name.startswith('landing_target.'):
        return 'marker_camera' not in kind.READINGS
    if kind.HAS_STICKS:
        return name.startswith(_OF_MISSIONS)
    return name.startswith(('rc.arm', 'rc.angle_mode') if kind.TAKES_ORDERS else 'rc.')


def check_autopilot(
    scenario: Scenario, top: Mapping[str, Entry], sections: Mapping[str, Mapping[str, Entry]],
    names: Names,
) -> None:
    """Refuse what would have no effect with this firmware, or without one."""
    firmware = scenario.autopilot.firmware if scenario.autopilot else ''
    kind = FIRMWARES.load(firmware) if firmware else None
    for name, entry in {**names.read, **sections['sweep.vary']}.items():
        if not kind and name.startswith(_OF_A_FIRMWARE):
            raise entry.error(f'{name} belongs to a firmware; add an autopilot.')
        if kind and _is_meaningless(name, kind, names):
            raise entry.error(f'{name} has no meaning under {kind.NAME}; leave it out.')
        if name.startswith(FIRMWARE_PARAMETER):
            _firmware_parameter(firmware, name.removeprefix(FIRMWARE_PARAMETER), '0', entry)
    if not kind:
        return
    for name, entry in {**top, **names.written}.items():
        if is_command(name) or name.startswith(('control.', 'setpoint.')) or (
                name == 'controller' and scenario.controller != 'off'):
            raise entry.error(f'{name} has no effect beside an autopilot; leave out one of them.')
    for name, entry in names.written.items():
        sensor = name.partition('.')[0]
        if sensor in SENSORS and sensor not in scenario.vehicle.sensors and (
                f'{sensor}.rate' not in names.written):
            warn(f'{entry.place}: {name} has no effect, since the vehicle has no {sensor}; '
                 'describe one.')
    for name in {'rpm', 'trim', 'velocity', 'angular_velocity'} & sections['initial'].keys():
        raise sections['initial'][name].error(f'a firmware starts at rest; leave out {name}.')
    if 'dt' in top:  # The default suits every firmware.
        with top['dt'].locating_errors():
            kind.steps_per_exchange(scenario.dt)
