"""A mission's heights above terrain, as heights above home. A firmware gets no map from us."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from drone_sim.autopilot.missions.items import ABOVE_HOME, ABOVE_TERRAIN_FRAMES, LANDINGS, Item
from drone_sim.errors import warn
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.geodesy import world_from_geodetic
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape
from drone_sim.world import World

_REGION_OF_INTEREST = 195, 201


def above_home(items: Sequence[Item], home: Vector, start: Vector, world: World | None,
               ) -> list[Item]:
    """As in ArduPilot, the vehicle starts at a height of 0 above the terrain."""
    if not any(item.frame in ABOVE_TERRAIN_FRAMES for item in items):
        return list(items)
    shapes, floor = (world.collisions, world.ground_height) if world else ([], 0.0)
    height_maps = [shape for shape in shapes if shape.kind == 'terrain']
    if any(shape.kind not in SOLID_KINDS for shape in shapes):
        warn("The mission's heights above terrain are taken from the ground and the height maps, "
             'at its waypoints only; check that the straight lines between those are clear.')

    def ground_at(place: Vector) -> float:
        return max([floor, *(_height(shape, place) for shape in height_maps)])

    converted, reached = [], start
    for item in items:
        latitude, longitude, height = item.place
        place = world_from_geodetic(home, item.place)
        if item.flies_to_a_place:
            reached = place
        if item.frame in ABOVE_TERRAIN_FRAMES:
            # But for a landing, a height of 0 stands for the one that the vehicle has.
            if item.flies and (height or item.command in LANDINGS):
                height += ground_at(reached) - ground_at(start)
            elif item.command in _REGION_OF_INTEREST and (latitude or longitude):
                height += ground_at(place) - ground_at(start)
            item = replace(item, frame=ABOVE_HOME, place=(latitude, longitude, height))
        converted.append(item)
    return converted


def _height(terrain: Shape, place: Vector) -> float:
    """Of its surface, in the world. Beyond its edges there is none to stand on."""
    assert terrain.heights is not None
    x, y, _ = terrain.pose.inverse.apply(np.array([*place[:2], terrain.pose.position[2]]))
    rows, columns = terrain.heights.shape
    across = (0.5 + x / terrain.size[0]) * (columns - 1)
    down = (0.5 - y / terrain.size[1]) * (rows - 1)
    if not (0 <= across <= columns - 1 and 0 <= down <= rows - 1):
        return -math.inf
    along_rows = [np.interp(across, np.arange(columns), terrain.heights[row])
                  for row in (math.floor(down), math.ceil(down))]
    height = np.interp(down % 1, [0, 1], along_rows)
    return float(terrain.pose.apply(np.array([x, y, height]))[2])
