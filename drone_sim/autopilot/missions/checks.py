"""What an item of a mission file must be, in either format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from drone_sim.autopilot.missions.items import ABOVE_HOME, FRAMES, NO_FRAME, Item
from drone_sim.errors import InputError

MAX_ITEMS = 700

_FENCE_AND_RALLY_COMMANDS = (*range(5000, 5005), 5100)
_LARGEST_FLOAT32, _LARGEST_INT32 = 3.4e38, 2**31 - 1


@dataclass(frozen=True)
class Listed:
    where: str
    item: Item
    label: float | None = None  # the file's own number for it, by which a jump names it


def checked_item(where: str, command: float, frame: float, values: Sequence[float],
                 autocontinue: bool = True) -> Item:
    *numbers, latitude, longitude, altitude = values
    if command not in range(2**16):
        raise InputError(f'{where}: {command:g} is no command; give its number in MAVLink.')
    if command in _FENCE_AND_RALLY_COMMANDS:
        raise InputError(f'{where}: command {command:g} belongs to a fence or to rally points; '
                         'give the file of the mission itself.')
    if frame not in FRAMES:
        raise InputError(f'{where}: frame {frame:g} is not one for a mission; use 0 (above sea '
                         'level), 3 (above home), 10 (above terrain) or 2 (no place).')
    item = Item(int(command), int(frame), (latitude, longitude, altitude), tuple(numbers),
                autocontinue, where)
    if any(abs(value) > _LARGEST_FLOAT32 for value in values) or (
            not item.has_a_place and any(abs(value) > _LARGEST_INT32 for value in values[4:6])):
        raise InputError(f'{where}: a number is too large for MAVLink; correct it.')
    if item.has_a_place and (abs(latitude) > 90 or abs(longitude) > 180):
        raise InputError(f'{where}: the latitude and the longitude are {latitude:g} and '
                         f'{longitude:g}; give them in degrees.')
    if frame == NO_FRAME and replace(item, frame=ABOVE_HOME).flies_to_a_place:
        raise InputError(f'{where}: it leads to a place, but frame 2 is for items that have none; '
                         'use 0 (above sea level), 3 (above home) or 10 (above terrain).')
    return item


def check_count(path: Path, count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(f'{path}: the mission has more than {MAX_ITEMS} items; split it.')
