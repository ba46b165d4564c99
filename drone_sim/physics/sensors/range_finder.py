"""A single beam along the sensor's x axis. Limits follow REP 117."""

import math

from drone_sim.physics.kernel.lanes import (
    Lane,
    Tile,
    Vector,
    any_lane,
    kernel,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.kernel.vectors import rotate
from drone_sim.physics.sensors.sampling import is_due, mount_position, scalar_error, sensor_model
from drone_sim.quantity import Quantity

_CHANNEL = channel('range_finder')


@kernel
def beam(tile: Tile, i: Lane) -> tuple[Vector, Vector]:
    """Its start and its direction, in the world."""
    return (mount_position(tile, i, tile.range_finder_mount[i]),
            rotate(tile.orientation[i], rotate(tile.range_finder_turn[i], (1.0, 0.0, 0.0))))


def range_finder(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        due = is_due(tile, i, tile.range_finder_rate[i], tile.range_finder_has_sample, phase)
        if any_lane(due):
            (start, direction), obstacle = beam(tile, i), tile.range_finder_obstacle[i]
            distance = where(direction[2] < 0.0, (start[2] - tile.ground_height[i])
                             / maximum(-direction[2], 1e-9), math.inf)
            distance = where(obstacle > 0.0, minimum(obstacle, distance), distance) + scalar_error(
                tile, i, _CHANNEL, tile.range_finder_noise[i], tile.range_finder_bias[i],
                tile.range_finder_bias_stddev[i])
            distance = where(distance < tile.range_finder_min_range[i], -math.inf, distance)
            missed = distance > tile.range_finder_max_range[i]
            tile.range_finder_range[i] = where(
                due, where(missed, math.inf, distance), tile.range_finder_range[i])


RANGE_FINDER = sensor_model('range_finder', range_finder, (
    Quantity('range_finder.range', 'm', 'Distance along the beam to the ground or an obstacle'),),
    state={'range_finder_obstacle': 1})  # what Bullet's ray found; 0 for nothing
