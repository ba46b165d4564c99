"""A mission in the form in which PX4 takes it to mean what its author meant."""

import math
from collections.abc import Sequence
from dataclasses import replace

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.missions.items import (
    ABOVE_HOME,
    JUMP,
    LANDINGS,
    NO_FRAME,
    RETURN,
    WAYPOINT,
    Item,
    on_earth,
)
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import geodetic_from_world

_SET_HOME, _LAND_START = 179, 189
_ROI_LOCATION, _ROI_NONE, _OLD_ROI = 195, 197, 201


def for_px4(items: Sequence[Item], home: Vector, start: Vector, airframe: Airframe,
            ) -> list[Item]:
    """It takes 0°N 0°E at its word, where Mission Planner means the place of the item before."""
    at_start = Item(WAYPOINT, ABOVE_HOME, (*geodetic_from_world(home, start)[:2], 0.0))
    converted, before = [], at_start
    for item in on_earth(items, home, start):
        if item.flies:
            before = item = _placed(item, before)
        elif item.command == RETURN:
            before = at_start
        converted.append(_px4_command(item.without_needless_frame()))
    return converted


def _placed(item: Item, before: Item) -> Item:
    latitude, longitude, height = item.place
    if not item.flies_to_a_place:
        latitude, longitude, _ = before.place
    if math.isnan(height) or not (height or item.flies_to_a_place):
        if item.command in LANDINGS:
            return replace(item, frame=ABOVE_HOME, place=(latitude, longitude, 0.0))
        return replace(item, frame=before.frame, place=(latitude, longitude, before.place[2]))
    return replace(item, place=(latitude, longitude, height))


def _px4_command(item: Item) -> Item:
    if item.command == JUMP:  # It counts from 0.
        return item.jumping_to(item.numbers[0] - 1)
    is_mission_planners_roi = item.command == _OLD_ROI and not item.numbers[0]
    if item.frame != NO_FRAME and (is_mission_planners_roi or item.command == _ROI_LOCATION):
        if any(item.place):
            return replace(item, command=_ROI_LOCATION)
        return replace(item, command=_ROI_NONE, frame=NO_FRAME)
    if item.command == _LAND_START or (item.command == _SET_HOME and item.numbers[0] == 1):
        return replace(item, frame=NO_FRAME, place=(0.0, 0.0, 0.0))  # It has no use for theirs.
    return item
