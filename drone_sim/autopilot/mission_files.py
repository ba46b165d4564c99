"""The mission files of QGroundControl (.plan) and of Mission Planner (.waypoints)."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from drone_sim.autopilot.mission import ABOVE_SEA, JUMP, NO_FRAME, WAYPOINT, Item
from drone_sim.errors import InputError, warn
from drone_sim.files.table import read_text

MAX_ITEMS, _MAX_BYTES = 700, 5_000_000
_GLOBAL_FRAMES = (0, 3, 5, 6, 10, 11)


@dataclass(frozen=True)
class MissionFile:
    items: tuple[Item, ...]
    home: tuple[float, ...]  # latitude, longitude and altitude; empty if the file has none


def read_mission(path: Path) -> MissionFile:
    text = read_text(path, _MAX_BYTES, 'is it the right one?')
    items, home = (_read_plan if text.lstrip().startswith('{') else _read_waypoints)(path, text)
    if not 0 < len(items) <= MAX_ITEMS:
        raise InputError(f'{path}: the mission has {len(items)} items; give 1 to {MAX_ITEMS}.')
    if any(each.command == JUMP and not 1 <= each.numbers[0] <= len(items) for each in items):
        raise InputError(f'{path}: a jump leads to no item; correct its first number.')
    if any(home[:2]) and not (abs(home[0]) <= 89 and abs(home[1]) <= 180 and -1e3 < home[2] < 1e4):
        raise InputError(f'{path}: home is at {home}; give degrees, and an altitude in m.')
    return MissionFile(tuple(items), home if any(home[:2]) else ())


def _item(command: float, frame: float, values: list[float]) -> Item:
    *numbers, latitude, longitude, altitude = values
    if len(numbers) != 4 or any(abs(each) > 1e38 for each in values):
        raise ValueError('it needs seven finite numbers')
    if command not in range(2**16) or frame not in (*_GLOBAL_FRAMES, NO_FRAME):
        raise ValueError(f'command {command:g} in frame {frame:g} is not one for a mission')
    if abs(latitude) > (2e9 if frame == NO_FRAME else 90) or (
            abs(longitude) > (2e9 if frame == NO_FRAME else 180)):
        raise ValueError('the latitude or the longitude is not in degrees')
    return Item(int(command), int(frame), (latitude, longitude, altitude), tuple(numbers))


def _read_waypoints(path: Path, text: str) -> tuple[list[Item], tuple[float, ...]]:
    rows = [(number, words) for number, line in enumerate(text.splitlines(), 1)
            if (words := line.partition('#')[0].split())]
    if not rows or rows[0][1] != ['QGC', 'WPL', '110']:
        raise InputError(f'{path}: this is no mission; give a .plan file, or a .waypoints file '
                         'that begins with "QGC WPL 110".')
    items = []
    for number, words in rows[1:MAX_ITEMS + 3]:
        try:
            if len(words) != 12:
                raise ValueError(f'it has {len(words)} values in place of 12')
            _, _, frame, command, *values, _ = map(float, words)
            items.append(_item(command, frame, values))
        except ValueError as error:
            raise InputError(f'{path}: line {number}: {error}; correct it, or save the mission '
                             'again.') from None
    if items and (items[0].command, items[0].frame) not in ((WAYPOINT, ABOVE_SEA), (0, 0)):
        raise InputError(f'{path}: line {rows[1][0]}: the first row has to be home, with frame 0 '
                         'and command 16; add that.')
    return items[1:], items[0].place if items else ()


def _simple_items(path: Path, listed: list[Any]) -> Iterator[Any]:
    for each in listed:
        if each['type'] == 'SimpleItem':
            yield each
        elif 'TransectStyleComplexItem' in each:  # a survey or a corridor scan
            yield from each['TransectStyleComplexItem']['Items']
        else:
            kind = each.get('complexItemType', each['type'])
            raise InputError(f'{path}: the item "{kind!s:.80}" lists no waypoints; replace it '
                             'with some.')


def _read_plan(path: Path, text: str) -> tuple[list[Item], tuple[float, ...]]:
    try:
        plan = json.loads(text, parse_int=float)
        listed = list(_simple_items(path, plan['mission']['items']))
        items = [_item(float(each['command']), float(each['frame']), [
            math.nan if value is None else float(value) for value in each['params']])
            for each in listed]
        numbers = {each.get('doJumpId'): number for number, each in enumerate(listed, 1)}
        latitude, longitude, altitude = map(float, plan['mission']['plannedHomePosition'])
        if any(plan.get(section, {}).get(name) for section, name in (
                ('geoFence', 'circles'), ('geoFence', 'polygons'), ('rallyPoints', 'points'))):
            warn(f'{path}: its fence and its rally points are left out.')
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        problem = f'{error} is missing' if isinstance(error, KeyError) else error
        raise InputError(f'{path}: this plan cannot be read: {problem}. Save it again from '
                         'QGroundControl.') from None
    return [replace(each, numbers=(numbers.get(each.numbers[0], 0), *each.numbers[1:]))
            if each.command == JUMP else each for each in items], (latitude, longitude, altitude)
