"""How a vehicle on its wings holds a place."""

from collections.abc import Sequence
from dataclasses import replace

from drone_sim.autopilot.missions.items import WORLD, Item

_LOITER_TIME = 19


def with_circling_holds(items: Sequence[Item]) -> list[Item]:
    """It doesn't wait at a waypoint, so our own holds are flown in circles. A file's stay."""
    return [replace(item, command=_LOITER_TIME) if item.frame == WORLD and item.numbers[0] > 0
            else item for item in items]
