"""QGroundControl's plans, with their patterns written out as it would send them."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from drone_sim.autopilot.missions.checks import Listed, check_count, checked_item
from drone_sim.autopilot.missions.items import (
    ABOVE_HOME,
    ABOVE_SEA,
    JUMP,
    LAND,
    LAND_START,
    NO_FRAME,
    VTOL_LAND,
    WAYPOINT,
    Item,
)
from drone_sim.errors import InputError, warn

_LOITER_TO_HEIGHT, _CHANGE_SPEED = 31, 178
_TRIGGER_DISTANCE, _STOP_PHOTOS, _STOP_VIDEO = 206, 2001, 2501
_LANDING_PATTERNS = {'fwLandingPattern': (LAND, 0.0),
                     'vtolLandingPattern': (VTOL_LAND, math.nan)}  # command and heading
_KIND_NAMES = {float: 'a number', bool: 'true or false', str: 'text', list: 'a list',
               dict: 'an object'}
_SAVE_AGAIN = 'correct it, or save the plan again from QGroundControl.'

_Kind = TypeVar('_Kind')


@dataclass(frozen=True)
class _Object:
    """An object of the JSON, which knows where it stands."""

    where: str
    members: dict[str, object]

    @classmethod
    def of(cls, where: str, value: object) -> '_Object':
        if not isinstance(value, dict):
            raise InputError(f'{where}: it must be an object, in braces; {_SAVE_AGAIN}')
        return cls(where, value)

    def __contains__(self, name: str) -> bool:
        return self.members.get(name) is not None

    def get(self, name: str, kind: type[_Kind], default: _Kind | None = None) -> _Kind:
        value = self.members[name] if name in self else default
        if value is None:
            raise InputError(f'{self.where}: "{name}" is missing; {_SAVE_AGAIN}')
        if not isinstance(value, kind):
            raise InputError(f'{self.where}: "{name}" must be {_KIND_NAMES[kind]}; {_SAVE_AGAIN}')
        return value

    def part(self, name: str) -> '_Object':
        return _Object(self.where, self.get(name, dict, {}))

    def numbers(self, name: str, count: int) -> list[float]:
        """JSON has no NaN, so null stands for it."""
        values = [math.nan if value is None else value for value in self.get(name, list)]
        if len(values) != count or not all(isinstance(value, float) for value in values):
            raise InputError(f'{self.where}: "{name}" must be {count} numbers; {_SAVE_AGAIN}')
        return values


def read_plan(path: Path, text: str) -> tuple[list[Item], tuple[float, ...]]:
    """Return the items, and home if the plan has one."""
    plan = _parse(path, text)
    if 'mission' not in plan:
        raise InputError(f'{path}: this is no plan, since it has no "mission"; open it in '
                         'QGroundControl, and save it as a .plan file.')
    mission = plan.part('mission')
    listed: list[Listed] = []
    for number, value in enumerate(mission.get('items', list), 1):
        for entry in _written_out(_Object.of(f'{path}: item {number}', value)):
            listed.append(entry)
            check_count(path, len(listed))
    fence, rally = plan.part('geoFence'), plan.part('rallyPoints')
    if any(fence.members.get(name) for name in ('circles', 'polygons', 'polygon')):
        warn(f'{path}: its fence is left out; set one by the parameters of the firmware.')
    if rally.members.get('points'):
        warn(f'{path}: its rally points are left out, so a return leads home.')
    home = mission.numbers('plannedHomePosition', 3) if 'plannedHomePosition' in mission else ()
    return [_jump(entry, listed) if entry.item.command == JUMP else entry.item
            for entry in listed], tuple(home)


def _parse(path: Path, text: str) -> _Object:
    try:
        return _Object.of(str(path), json.loads(text, parse_int=float))
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()):
            raise InputError(f'{path}: the plan is cut short; copy it again.') from None
        raise InputError(f'{path}: line {error.lineno}, column {error.colno}: this is not valid '
                         'JSON; check the commas, quotes and brackets there.') from None
    except RecursionError:
        raise InputError(f'{path}: lists nest too deeply; check the brackets.') from None


def _jump(jump: Listed, listed: list[Listed]) -> Item:
    target = jump.item.numbers[0]
    for number, entry in enumerate(listed, 1):
        if entry.label == target:
            return jump.item.jumping_to(number)
    raise InputError(f'{jump.where}: a jump leads to no item, since none has the "doJumpId" '
                     f'{target:g}; {_SAVE_AGAIN}')


def _written_out(entry: _Object) -> Iterator[Listed]:
    kind = entry.get('complexItemType', str, entry.get('type', str))
    if kind == 'SimpleItem':
        yield _simple_item(entry)
    elif kind in _LANDING_PATTERNS:
        yield from (Listed(entry.where, item) for item in _landing_pattern(entry, kind))
    elif 'TransectStyleComplexItem' in entry:  # a survey or a corridor scan
        values = entry.part('TransectStyleComplexItem').get('Items', list, [])
        if not values:
            raise InputError(f'{entry.where}: the {kind:.80} was saved without its waypoints; '
                             'open the plan in QGroundControl, and save it once they are drawn.')
        for number, value in enumerate(values, 1):
            yield _simple_item(_Object.of(f'{entry.where}, part {number}', value))
    elif entry.get('type', str) != 'ComplexItem':
        raise InputError(f'{entry.where}: "type" must be SimpleItem or ComplexItem; {_SAVE_AGAIN}')
    else:
        raise InputError(f'{entry.where}: the "{kind:.80}" lists no waypoints; replace it with '
                         'some. To get them, upload the plan from QGroundControl, download it '
                         'again, and save that.')


def _simple_item(entry: _Object) -> Listed:
    # Older plans, and Mission Planner's, keep the place apart.
    if 'coordinate' in entry and len(entry.get('params', list)) == 4:
        values = entry.numbers('params', 4) + entry.numbers('coordinate', 3)
    else:
        values = entry.numbers('params', 7)
    command, frame = entry.get('command', float), entry.get('frame', float)
    # Scripts write 0 and 1 for false and true.
    autocontinue = entry.members.get('autoContinue') != 0
    item = checked_item(entry.where, command, frame, values, autocontinue)
    return Listed(entry.where, item, entry.get('doJumpId', float, math.nan))


def _landing_pattern(pattern: _Object, kind: str) -> Iterator[Item]:
    def order(command: int, *numbers: float, unused: float = 0.0) -> Item:
        return checked_item(pattern.where, command, NO_FRAME,
                            [*numbers, *[unused] * (7 - len(numbers))])

    def flight(command: int, numbers: list[float], name: str) -> Item:
        place = pattern.numbers(name, 3)
        if any(map(math.isnan, place)):
            raise InputError(f'{pattern.where}: "{name}" is not complete; {_SAVE_AGAIN}')
        return checked_item(pattern.where, command, frame, numbers + place)

    frame = ABOVE_HOME if _is_above_home(pattern) else ABOVE_SEA
    yield order(LAND_START)
    if pattern.get('useDoChangeSpeed', bool, False):
        _, speed = math.modf(pattern.get('finalApproachSpeed', float))  # It sends whole m/s.
        yield order(_CHANGE_SPEED, 0.0, speed, -1.0)  # an airspeed, at any throttle
    if pattern.get('stopTakingPhotos', bool, False):
        yield order(_TRIGGER_DISTANCE)
        yield order(_STOP_PHOTOS, 0.0, unused=math.nan)
    if pattern.get('stopVideoPhotos', bool, False):
        yield order(_STOP_VIDEO, 0.0, unused=math.nan)

    approach = 'landingApproachCoordinate'
    if approach not in pattern and 'loiterCoordinate' in pattern:  # its older name
        approach = 'loiterCoordinate'
    if pattern.get('useLoiterToAlt', bool, True):
        radius = pattern.get('loiterRadius', float)
        if not pattern.get('loiterClockwise', bool):
            radius = -radius
        # It leaves the circle on a tangent, once it heads for the landing.
        yield flight(_LOITER_TO_HEIGHT, [1.0, radius, 0.0, 1.0], approach)
    else:
        yield flight(WAYPOINT, [0.0, 0.0, 0.0, math.nan], approach)
    command, heading = _LANDING_PATTERNS[kind]
    yield flight(command, [0.0, 0.0, 0.0, heading], 'landCoordinate')


def _is_above_home(pattern: _Object) -> bool:
    if 'loiterAltitudeRelative' not in pattern:
        return pattern.get('altitudesAreRelative', bool)
    # The first version said it of each height.
    loiter = pattern.get('loiterAltitudeRelative', bool)
    landing = pattern.get('landAltitudeRelative', bool)
    if loiter != landing:
        warn(f'{pattern.where}: only one of its two heights is above home, and as in '
             'QGroundControl, both are taken so; check them there.')
    return loiter or landing
