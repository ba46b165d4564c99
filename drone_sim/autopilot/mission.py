"""A mission's items, in MAVLink's terms, and where on the Earth they lead."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import geodetic_from_world

WAYPOINT, RETURN, LAND, TAKEOFF, JUMP = 16, 20, 21, 22, 177
LANDINGS = LAND, RETURN, 85  # The last is a VTOL's.
ABOVE_SEA, NO_FRAME, ABOVE_HOME = 0, 2, 3
WORLD = -1  # Ours. There, NaN stands for the coordinate of the item before.


@dataclass(frozen=True)
class Item:
    """A jump's first number counts the items from 1."""

    command: int
    frame: int = WORLD
    place: Vector = (math.nan, math.nan, math.nan)
    numbers: tuple[float, ...] = (0.0, 0.0, 0.0, math.nan)  # The last is a heading.
    autocontinue: bool = True

    @property
    def values(self) -> tuple[float, ...]:
        """MAVLink's seven parameters."""
        return *self.numbers, *self.place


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
