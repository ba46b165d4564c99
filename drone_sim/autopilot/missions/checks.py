"""What an item of a mission file must be, in either format."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from drone_sim.autopilot.missions.items import (
    ABOVE_HOME,
    ABOVE_HOME_FRAMES,
    ABOVE_SEA_FRAMES,
    ABOVE_TERRAIN_FRAMES,
    NO_FRAME,
    Item,
    flies_to_a_place,
    has_a_place,
)
from drone_sim.errors import InputError

MAX_ITEMS = 700

_FRAMES = (NO_FRAME, *ABOVE_SEA_FRAMES, *ABOVE_HOME_FRAMES, *ABOVE_TERRAIN_FRAMES)
_FENCE_AND_RALLY_COMMANDS = (*range(5000, 5005), 5100)
_LARGEST_FLOAT32, _LARGEST_INT32 = 3.4e38, 2**31 - 1


def checked_item(where: str, command: float, frame: float, values: Sequence[float],
                 autocontinue: bool = True) -> Item:
    *numbers, latitude, longitude, altitude = values
    if command not in range(2**16):
        raise InputError(f'{where}: {command:g} is no command; give its number in MAVLink.')
    if command in _FENCE_AND_RALLY_COMMANDS:
        raise InputError(f'{where}: command {command:g} belongs to a fence or to rally points; '
                         'give the file of the mission itself.')
    if frame not in _FRAMES:
        raise InputError(f'{where}: frame {frame:g} is not one for a mission; use 0 (above sea '
                         'level), 3 (above home), 10 (above terrain) or 2 (no place).')
    item = Item(int(command), int(frame), (latitude, longitude, altitude), tuple(numbers),
                autocontinue)
    if any(abs(value) > _LARGEST_FLOAT32 for value in values) or (
            not has_a_place(item) and any(abs(value) > _LARGEST_INT32 for value in values[4:6])):
        raise InputError(f'{where}: a number is too large for MAVLink; correct it.')
    if has_a_place(item) and (abs(latitude) > 90 or abs(longitude) > 180):
        raise InputError(f'{where}: the latitude and the longitude are {latitude:g} and '
                         f'{longitude:g}; give them in degrees.')
    if frame == NO_FRAME and flies_to_a_place(replace(item, frame=ABOVE_HOME)):
        raise InputError(f'{where}: it leads to a place, but frame 2 is for items that have none; '
                         'use 0 (above sea level), 3 (above home) or 10 (above terrain).')
    return item


def check_count(path: Path, count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f'{path}: the mission has more than {MAX_ITEMS} items; split it.')


def jumping_to(jump: Item, number: int) -> Item:
    return replace(jump, numbers=(float(number), *jump.numbers[1:]))
