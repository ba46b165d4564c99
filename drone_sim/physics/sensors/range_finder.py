"""A single beam along the sensor's x axis. Limits follow REP 117."""

import math

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import rotate
from drone_sim.physics.geometry.rays import cast_ray
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.sensors.messages import RANGE_FINDER_MESSAGES
from drone_sim.physics.sensors.sampling import (
    falls_due,
    scalar_error,
    sensor_model,
    sensor_position_world,
)
from drone_sim.quantity import Quantity

_CHANNEL = channel('range_finder')


def _beam(tile: Tile, sensor: Tile, i: Lane) -> tuple[Vector, Vector]:
    """Its start and its direction, in the world."""
    return (sensor_position_world(tile, sensor, i),
            rotate(tile.orientation[i], rotate(sensor.body_from_sensor[i], (1.0, 0.0, 0.0))))


def range_finder(tile: Tile, sensor: Tile, i: Lane) -> Real:
    (start, direction), obstacle = _beam(tile, sensor, i), sensor.obstacle[i]
    distance = where(direction[2] < 0.0,
                     (start[2] - tile.ground_height[i]) / maximum(-direction[2], 1e-9), math.inf)
    distance = where(obstacle > 0.0, minimum(obstacle, distance), distance) + scalar_error(
        tile, sensor, i, _CHANNEL)
    distance = where(distance < sensor.min_range[i], -math.inf, distance)
    return where(distance > sensor.max_range[i], math.inf, distance)


def beams(tile: Tile, phase: int) -> None:
    for sensor in tile.range_finders:
        is_any_due = False
        for i in lanes(tile):
            due = falls_due(tile, sensor, i) if phase != Phase.START else sensor.rate[i] > 0.0
            tile.is_wanted[i] = where(due, 1.0, 0.0)
            if any_lane(due):
                tile.beam_start[i], tile.beam_direction[i] = _beam(tile, sensor, i)
                is_any_due = True
        for lane in range(tile.count if is_any_due else 0):
            if tile.is_wanted[lane] > 0.0:
                sensor.obstacle[lane] = cast_ray(
                    tile, lane, tile.world_steps[lane] * tile.dt, tile.beam_start[lane],
                    tile.beam_direction[lane], math.inf)[0]


RANGE_FINDER = sensor_model('range_finder', 'range_finders', range_finder, (
    Quantity('range_finder.range', 'm', 'Distance along the beam to the ground or an obstacle'),),
    messages=RANGE_FINDER_MESSAGES)
BEAMS = Model(beams, (Phase.AFTER, Phase.START), switches=('range_finder.rate',),
              needs=('layouts',), scratch={'beam_start': 3, 'beam_direction': 3},
              state={'range_finder.obstacle': 1})  # the distance to one; 0 without a world
