"""A single beam along the sensor's x axis. Limits follow REP 117."""

import math

from drone_sim.kernel.lanes import Lane, Real, Tile, where
from drone_sim.kernel.noise import channel
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.sensors.beam import BEAM_SCRATCH, beam_length, cast_beams
from drone_sim.physics.sensors.messages import RANGE_FINDER_MESSAGES
from drone_sim.physics.sensors.sampling import scalar_error, sensor_model
from drone_sim.quantity import Quantity

_CHANNEL = channel('range_finder')
_AXIS = (1.0, 0.0, 0.0)


def range_finder(tile: Tile, sensor: Tile, i: Lane) -> Real:
    distance = beam_length(tile, sensor, i, _AXIS) + scalar_error(tile, sensor, i, _CHANNEL)
    distance = where(distance < sensor.min_range[i], -math.inf, distance)
    return where(distance > sensor.max_range[i], math.inf, distance)


def beams(tile: Tile, phase: int) -> None:
    for sensor in tile.range_finders:
        cast_beams(tile, sensor, phase, _AXIS)


RANGE_FINDER = sensor_model('range_finder', 'range_finders', range_finder, (
    Quantity('range_finder.range', 'm', 'Distance along the beam to the ground or an obstacle'),),
    messages=RANGE_FINDER_MESSAGES)
BEAMS = Model(beams, (Phase.AFTER, Phase.START), switches=('range_finder.rate',),
              needs=('layouts',), scratch=BEAM_SCRATCH,
              state={'range_finder.obstacle': 1})  # the distance to one; 0 without a world
