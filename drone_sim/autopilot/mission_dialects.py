"""A mission in the form in which each firmware takes it to mean what its author meant."""

import math
from collections.abc import Sequence
from dataclasses import replace

from drone_sim.autopilot.mission import (
    ABOVE_HOME,
    ABOVE_SEA,
    JUMP,
    LANDINGS,
    NO_FRAME,
    RETURN,
    WAYPOINT,
    WORLD,
    Item,
    on_earth,
)
from drone_sim.autopilot.mission_files.items import flies, flies_to_a_place, has_a_place
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import geodetic_from_world

_LOITER_TIME, _SET_HOME, _LAND_START = 19, 179, 189
_ROI_LOCATION, _ROI_NONE, _OLD_ROI = 195, 197, 201


def for_ardupilot(items: Sequence[Item], home: Vector, start: Vector, is_plane: bool,
                  ) -> list[Item]:
    """Home comes first, and 0 stands where others have NaN."""
    if is_plane:  # It doesn't wait at a waypoint, so our own hold is flown in circles.
        items = [replace(item, command=_LOITER_TIME) if item.frame == WORLD and item.numbers[0] > 0
                 else item for item in items]
    converted = []
    for item in (Item(WAYPOINT, ABOVE_SEA, home), *on_earth(items, home, start)):
        *numbers, x, y, z = (0.0 if math.isnan(value) else value for value in item.values)
        converted.append(_framed(replace(item, numbers=tuple(numbers), place=(x, y, z))))
    return converted


def for_px4(items: Sequence[Item], home: Vector, start: Vector) -> list[Item]:
    """It takes 0°N 0°E at its word, where Mission Planner means the place of the item before."""
    at_start = Item(WAYPOINT, ABOVE_HOME, (*geodetic_from_world(home, start)[:2], 0.0))
    converted, before = [], at_start
    for item in on_earth(items, home, start):
        if flies(item):
            before = item = _placed(item, before)
        elif item.command == RETURN:
            before = at_start
        converted.append(_px4_command(_framed(item)))
    return converted


def changes(sent: Item, held: Item) -> list[str]:
    """What a firmware has not kept of an item. Zeros and NaN are left to its defaults."""
    if held.command != sent.command:
        return [f'the command is {held.command}, not {sent.command}']
    found = []
    tolerances = (1e-3, 1e-3, 1e-3, 1e-3, 2e-7, 2e-7, 0.011)  # It may keep heights in cm.
    for number, (given, kept, tolerance) in enumerate(
            zip(sent.values, held.values, tolerances, strict=True), 1):
        is_same_heading = number == 4 and abs(kept - given % 360) <= tolerance
        if given and not math.isnan(given) and not is_same_heading and not math.isclose(
                kept, given, rel_tol=1e-7, abs_tol=tolerance):
            found.append(f'param{number} is {kept:g}, not {given:g}')
    if held.autocontinue and not sent.autocontinue:
        found.append('autocontinue is 1, not 0')
    return found


def _framed(item: Item) -> Item:
    """Mission Planner gives every item a frame, in which two of its numbers would be scaled."""
    return item if has_a_place(item) else replace(item, frame=NO_FRAME)


def _placed(item: Item, before: Item) -> Item:
    latitude, longitude, height = item.place
    has_place = flies_to_a_place(item)
    if not has_place:
        latitude, longitude, _ = before.place
    if math.isnan(height) or not (height or has_place):
        if item.command in LANDINGS:
            return replace(item, frame=ABOVE_HOME, place=(latitude, longitude, 0.0))
        return replace(item, frame=before.frame, place=(latitude, longitude, before.place[2]))
    return replace(item, place=(latitude, longitude, height))


def _px4_command(item: Item) -> Item:
    if item.command == JUMP:  # It counts from 0.
        return replace(item, numbers=(item.numbers[0] - 1, *item.numbers[1:]))
    is_mission_planners_roi = item.command == _OLD_ROI and not item.numbers[0]
    if item.frame != NO_FRAME and (is_mission_planners_roi or item.command == _ROI_LOCATION):
        if any(item.place):
            return replace(item, command=_ROI_LOCATION)
        return replace(item, command=_ROI_NONE, frame=NO_FRAME)
    if item.command == _LAND_START or (item.command == _SET_HOME and item.numbers[0] == 1):
        return replace(item, frame=NO_FRAME, place=(0.0, 0.0, 0.0))  # It has no use for theirs.
    return item
