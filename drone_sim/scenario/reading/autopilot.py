"""Reading a scenario's autopilot: the firmware, its parameters and its mission."""

import math
from collections.abc import Mapping

import yaml

from drone_sim.autopilot.equipment import USUAL_HOME, described_home
from drone_sim.autopilot.firmwares import FIRMWARES
from drone_sim.autopilot.missions.checks import MAX_ITEMS
from drone_sim.autopilot.missions.files import MissionFile, read_mission
from drone_sim.autopilot.missions.items import LAND, NO_FRAME, RETURN, TAKEOFF, WAYPOINT, Item
from drone_sim.errors import warn
from drone_sim.files.document import Entry
from drone_sim.quantity import Range
from drone_sim.scenario.definition import Autopilot, Scenario
from drone_sim.scenario.reading.names import FIRMWARE_PARAMETER, Names, is_command
from drone_sim.vehicle import Vehicle

KEYS = ['firmware', 'parameters', 'mission']
_PLACE, _HOLD = Range(-1e5, 1e5), Range(0, 65535)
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
    vehicle, notes = kind.prepare(vehicle, site or (latitude, longitude))
    if mission.home and math.dist(site or described_home(vehicle), (latitude, longitude)) > 0.01:
        home = "the world's site" if site else "the description's home"
        warn(f'{given["mission"].place}: the mission starts at {latitude:.6f}, {longitude:.6f}, '
             f'far from {home}; set gnss.home_latitude and gnss.home_longitude.')
    overrides = dict(_firmware_parameter(firmware, name, entry.text(), entry)
                     for name, entry in parameters.items())
    return Autopilot(firmware, overrides, mission.items, tuple(notes),
                     mission.elevation), vehicle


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
    items = tuple(map(_item, entries))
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


def check_autopilot(
    scenario: Scenario, top: Mapping[str, Entry], sections: Mapping[str, Mapping[str, Entry]],
    names: Names,
) -> None:
    """Refuse what would have no effect with this firmware, or without one."""
    firmware = scenario.autopilot.firmware if scenario.autopilot else ''
    kind = FIRMWARES.load(firmware) if firmware else None
    has_sticks = bool(kind and kind.HAS_STICKS)
    for name, entry in {**names.read, **sections['sweep.vary']}.items():
        if not kind and name.startswith(('autopilot.', 'estimate.', 'rc.')):
            raise entry.error(f'{name} belongs to a firmware; add an autopilot.')
        if kind and name.startswith(('estimate.position', 'estimate.velocity', 'autopilot.mission')
                                    if has_sticks else 'rc.'):
            raise entry.error(f'{name} has no meaning under {kind.NAME}; leave it out.')
        if name.startswith(FIRMWARE_PARAMETER):
            _firmware_parameter(firmware, name.removeprefix(FIRMWARE_PARAMETER), '0', entry)
    if not kind:
        return
    for name, entry in {**top, **names.written}.items():
        if is_command(name) or name.startswith(('control.', 'setpoint.')) or (
                name == 'controller' and scenario.controller != 'off'):
            raise entry.error(f'{name} has no effect beside an autopilot; leave out one of them.')
    for name in {'rpm', 'trim', 'velocity', 'angular_velocity'} & sections['initial'].keys():
        raise sections['initial'][name].error(f'a firmware starts at rest; leave out {name}.')
    if 'dt' in top:  # The default suits every firmware.
        with top['dt'].locating_errors():
            kind.steps_per_exchange(scenario.dt)
