"""A single beam along the sensor's x axis, which sees the ground. Limits follow REP 117."""

import math

from drone_sim.physics.kernel.lanes import Tile, any_lane, lanes, maximum, where
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.kernel.vectors import rotate
from drone_sim.physics.sensors.sampling import is_due, mount_position, scalar_error, sensor_model
from drone_sim.quantity import Quantity

_CHANNEL = channel('range_finder')


def range_finder(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        due = is_due(tile, i, tile.range_finder_rate[i], tile.range_finder_has_sample, phase)
        if any_lane(due):
            beam = rotate(tile.orientation[i], rotate(tile.range_finder_turn[i], (1.0, 0.0, 0.0)))
            height = mount_position(tile, i, tile.range_finder_mount[i])[2] - tile.ground_height[i]
            distance = height / maximum(-beam[2], 1e-9) + scalar_error(
                tile, i, _CHANNEL, tile.range_finder_noise[i], tile.range_finder_bias[i],
                tile.range_finder_bias_stddev[i])
            distance = where(distance < tile.range_finder_min_range[i], -math.inf, distance)
            missed = (beam[2] >= 0.0) | (distance > tile.range_finder_max_range[i])
            tile.range_finder_range[i] = where(
                due, where(missed, math.inf, distance), tile.range_finder_range[i])


RANGE_FINDER = sensor_model('range_finder', range_finder, (
    Quantity('range_finder.range', 'm', 'Distance to the ground along the beam'),))
