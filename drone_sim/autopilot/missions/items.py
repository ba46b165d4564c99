"""A mission's items, in MAVLink's terms, and where on the Earth they lead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import geodetic_from_world

WAYPOINT, RETURN, LAND, TAKEOFF, JUMP = 16, 20, 21, 22, 177
VTOL_TAKEOFF, VTOL_LAND, LAND_START = 84, 85, 189
LANDINGS = LAND, RETURN, VTOL_LAND
ABOVE_SEA, NO_FRAME, ABOVE_HOME = 0, 2, 3
WORLD = -1  # Ours. There, NaN stands for the coordinate of the item before.
# MAVLink has two numbers for each.
ABOVE_SEA_FRAMES, ABOVE_TERRAIN_FRAMES = (ABOVE_SEA, 5), (10, 11)
FRAMES = (NO_FRAME, ABOVE_HOME, 6, *ABOVE_SEA_FRAMES, *ABOVE_TERRAIN_FRAMES)

# Waypoints, loiters, landings and take-offs
_FLYING_COMMANDS = (16, 17, 18, 19, 21, 22, 31, 36, 82, 84, 85, 94)
# Not flown to, and yet with a place or a height: regions of interest, a new home, and markers
_OTHERS_WITH_A_PLACE = (30, 80, 179, 188, 189, 191, 195, 201, 4501)


@dataclass(frozen=True)
class Item:
    """A jump's first number counts the items from 1."""

    command: int
    frame: int = WORLD
    place: Vector = (math.nan, math.nan, math.nan)
    numbers: tuple[float, ...] = (0.0, 0.0, 0.0, math.nan)  # The last is a heading.
    autocontinue: bool = True
    source: str = field(default='', compare=False)  # its place in the user's file

    @property
    def values(self) -> tuple[float, ...]:
        """MAVLink's seven parameters."""
        return *self.numbers, *self.place

    @property
    def flies(self) -> bool:
        """Its last number is a height to fly at."""
        return self.command in _FLYING_COMMANDS and self.frame != NO_FRAME

    @property
    def has_a_place(self) -> bool:
        """In any other, the last three numbers are plain parameters, whatever its frame."""
        return self.flies or (self.command in _OTHERS_WITH_A_PLACE and self.frame != NO_FRAME)

    @property
    def flies_to_a_place(self) -> bool:
        """Zeros and NaN stand for where the vehicle is."""
        latitude, longitude, _ = self.place
        return self.flies and bool(latitude or longitude) and not math.isnan(latitude + longitude)

    def without_needless_frame(self) -> 'Item':
        """Mission Planner gives each a frame, in which two of its numbers would be scaled."""
        return self if self.has_a_place else replace(self, frame=NO_FRAME)

    def jumping_to(self, number: float) -> 'Item':
        return replace(self, numbers=(float(number), *self.numbers[1:]))


def on_earth(items: Sequence[Item], home: Vector, start: Vector) -> list[Item]:
    """The firmware counts heights from where it starts."""
    placed, position = [], start
    for item in items:
        if item.frame == WORLD:
            x, y, z = (old if math.isnan(new) else new
                       for old, new in zip(position, item.place, strict=True))
            position = x, y, z
            item = replace(item, frame=ABOVE_HOME, place=(
                *geodetic_from_world(home, position)[:2], 0.0 if item.command == LAND
                else z - start[2]))
        placed.append(item)
    return placed
