"""The mission files of QGroundControl (.plan) and of Mission Planner (.waypoints)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from drone_sim.autopilot.missions.checks import MAX_ITEMS
from drone_sim.autopilot.missions.items import ABOVE_SEA_FRAMES, Item
from drone_sim.autopilot.missions.plan import read_plan
from drone_sim.autopilot.missions.waypoints import read_waypoints
from drone_sim.errors import InputError, warn
from drone_sim.files.table import read_text

_MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class MissionFile:
    items: tuple[Item, ...]
    home: tuple[float, ...]  # latitude, longitude and altitude, as far as they are known

    @property
    def elevation(self) -> float | None:
        return self.home[2] if len(self.home) == 3 else None


def read_mission(path: Path) -> MissionFile:
    text = read_text(path, _MAX_BYTES, 'is it the right one?')
    read = read_plan if text.lstrip().startswith('{') else read_waypoints
    items, stated_home = read(path, text)
    if not items:
        raise InputError(f'{path}: the mission has 0 items; give 1 to {MAX_ITEMS}.')
    mission = MissionFile(tuple(items), _home(path, stated_home, items))
    if mission.elevation is None and any(
            item.flies_to_a_place and item.frame in ABOVE_SEA_FRAMES for item in items):
        warn(f'{path}: it has heights above sea level, but no altitude for home; state one, or '
             'check that atmosphere.elevation is that of the site.')
    return mission


def _home(path: Path, stated: Sequence[float], items: Sequence[Item]) -> tuple[float, ...]:
    # A ground station writes zeros or nulls for what it doesn't know.
    if not any(angle and not math.isnan(angle) for angle in stated[:2]):
        first = next((item for item in items if item.flies_to_a_place), None)
        if first is None:
            return ()
        warn(f'{path}: it states no home, so the first place that it leads to stands for that; '
             'state one to start elsewhere.')
        stated = (*first.place[:2], math.nan)
    latitude, longitude, altitude = stated
    if not (abs(latitude) <= 89 and abs(longitude) <= 180):
        raise InputError(f'{path}: home is at {latitude:g}, {longitude:g}; give a latitude within '
                         '89 degrees, and a longitude within 180.')
    if math.isnan(altitude):
        return latitude, longitude
    if not -1000 < altitude < 10_000:
        raise InputError(f'{path}: home is at an altitude of {altitude:g}; give it in m, from '
                         '-1000 to 10000.')
    return latitude, longitude, altitude
