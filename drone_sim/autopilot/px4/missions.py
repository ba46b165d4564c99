"""A mission in the form in which PX4 takes it to mean what its author meant."""

import math
from collections.abc import Sequence
from dataclasses import replace

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.layout import Kind
from drone_sim.autopilot.missions.holds import with_circling_holds
from drone_sim.autopilot.missions.items import (
    ABOVE_HOME,
    JUMP,
    LAND_START,
    LANDINGS,
    NO_FRAME,
    RETURN,
    TAKEOFF,
    VTOL_TAKEOFF,
    WAYPOINT,
    WORLD,
    Item,
    on_earth,
)
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import geodetic_from_world

_AHEAD_M = 200.0
_SET_HOME = 179
_ROI_LOCATION, _ROI_NONE, _OLD_ROI = 195, 197, 201


def for_px4(items: Sequence[Item], home: Vector, start: Vector, airframe: Airframe,
            yaw: float = 0.0) -> list[Item]:
    """It takes 0°N 0°E at its word, where Mission Planner means the place of the item before.

    `yaw` is that of the nose at the start, in the world's frame.
    """
    if airframe.kind is Kind.AEROPLANE:
        items = _taking_off_ahead(items, home, start, yaw)
    elif airframe.is_plane:
        items = _with_transition(items, home, start)
    at_start = Item(WAYPOINT, ABOVE_HOME, (*geodetic_from_world(home, start)[:2], 0.0))
    converted, before = [], at_start
    for item in on_earth(items, home, start):
        if item.flies:
            before = item = _placed(item, before)
        elif item.command == RETURN:
            before = at_start
        converted.append(_px4_command(item.without_needless_frame()))
    return converted


def _moved(item: Item, home: Vector, x: float, y: float) -> Item:
    latitude, longitude, _ = geodetic_from_world(home, (x, y, 0.0))
    return replace(item, place=(latitude, longitude, item.place[2]))


def _taking_off_ahead(items: Sequence[Item], home: Vector, start: Vector, yaw: float,
                      ) -> list[Item]:
    """It climbs out toward the take-off's place. At the start, noise would pick that bearing."""
    x, y = start[0] + _AHEAD_M * math.cos(yaw), start[1] + _AHEAD_M * math.sin(yaw)
    placed = on_earth(with_circling_holds(items), home, start)
    for index, item in enumerate(items):
        if item.command == TAKEOFF and not item.flies_to_a_place:
            placed[index] = _moved(placed[index], home, x, y)
    return placed


def _with_transition(items: Sequence[Item], home: Vector, start: Vector) -> list[Item]:
    """Our own missions go on the wings, as under ArduPlane. A file has its own transitions."""
    places = [item.place for item in items
              if item.frame == WORLD and not math.isnan(item.place[0])]
    if not places or items[0].command != TAKEOFF:
        return list(items)
    takeoff, *others = on_earth(with_circling_holds(items), home, start)
    # It turns toward the take-off's place for the transition, and then flies there.
    x, y = (start[0] + places[0][0]) / 2, (start[1] + places[0][1]) / 2
    return [_moved(replace(takeoff, command=VTOL_TAKEOFF), home, x, y), *others]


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
    if item.command == LAND_START or (item.command == _SET_HOME and item.numbers[0] == 1):
        return replace(item, frame=NO_FRAME, place=(0.0, 0.0, 0.0))  # It has no use for theirs.
    return item
