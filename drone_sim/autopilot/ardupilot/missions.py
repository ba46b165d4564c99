"""A mission in the form in which ArduPilot takes it to mean what its author meant."""

import math
from collections.abc import Sequence
from dataclasses import replace

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.missions.holds import with_circling_holds
from drone_sim.autopilot.missions.items import ABOVE_SEA, WAYPOINT, Item, on_earth
from drone_sim.kernel.lanes import Vector


def for_ardupilot(items: Sequence[Item], home: Vector, start: Vector, airframe: Airframe,
                  ) -> list[Item]:
    """Home comes first, and 0 stands where others have NaN."""
    if airframe.is_plane:
        items = with_circling_holds(items)
    converted = []
    for item in (Item(WAYPOINT, ABOVE_SEA, home), *on_earth(items, home, start)):
        *numbers, x, y, z = (0.0 if math.isnan(value) else value for value in item.values)
        with_zeros = replace(item, numbers=tuple(numbers), place=(x, y, z))
        converted.append(with_zeros.without_needless_frame())
    return converted
