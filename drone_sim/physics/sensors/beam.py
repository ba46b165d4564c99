"""One ray from a sensor to the ground or an obstacle, which is cast when a sample is due."""

import math
from collections.abc import Callable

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
from drone_sim.kernel.vectors import rotate
from drone_sim.physics.geometry.rays import cast_ray
from drone_sim.physics.model import Phase
from drone_sim.physics.sensors.sampling import falls_due, sensor_position_world

BEAM_SCRATCH = {'beam_start': 3, 'beam_direction': 3}


def _beam(tile: Tile, sensor: Tile, i: Lane, axis: Vector) -> tuple[Vector, Vector]:
    """Its start and its direction, in the world. The axis is in the sensor's frame."""
    return (sensor_position_world(tile, sensor, i),
            rotate(tile.orientation[i], rotate(sensor.body_from_sensor[i], axis)))


def beam_length(tile: Tile, sensor: Tile, i: Lane, axis: Vector) -> Real:
    """To the ground, or to what `cast_beams` has found if that is nearer."""
    (start, direction), obstacle = _beam(tile, sensor, i, axis), sensor.obstacle[i]
    distance = where(direction[2] < 0.0,
                     (start[2] - tile.ground_height[i]) / maximum(-direction[2], 1e-9), math.inf)
    return where(obstacle > 0.0, minimum(obstacle, distance), distance)


def _ignore(tile: Tile, sensor: Tile, lane: int, shape: int) -> None:
    """For a sensor that needs only the distance."""


def cast_beams(tile: Tile, sensor: Tile, phase: int, axis: Vector,
               note_shape: Callable[[Tile, Tile, int, int], None] = _ignore) -> None:
    """Set the sensor's `obstacle` to the distance to one."""
    is_any_due = False
    for i in lanes(tile):
        due = falls_due(tile, sensor, i) if phase != Phase.START else sensor.rate[i] > 0.0
        tile.is_wanted[i] = where(due, 1.0, 0.0)
        if any_lane(due):
            tile.beam_start[i], tile.beam_direction[i] = _beam(tile, sensor, i, axis)
            is_any_due = True
    for lane in range(tile.count if is_any_due else 0):
        if tile.is_wanted[lane] > 0.0:
            sensor.obstacle[lane], shape = cast_ray(
                tile, lane, tile.world_steps[lane] * tile.dt, tile.beam_start[lane],
                tile.beam_direction[lane], math.inf)
            note_shape(tile, sensor, lane, shape)
