"""An ultra-wideband radio that measures its distance to one fixed anchor."""

import math

from drone_sim.extend import (
    FINITE,
    POSITIVE,
    XYZ,
    Fields,
    Message,
    Quantity,
    Read,
    Tile,
    channel,
    error_constants,
    is_missing,
    lanes,
    norm,
    scalar_error,
    sensor_model,
    sensor_position_world,
    subtract,
    where,
)
from drone_sim.physics.sensors.sampling import is_due

NOISE = channel('uwb')


def measure(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        for index in range(tile.uwb_count):
            sensor = tile.uwbs[index]
            distance = norm(subtract(sensor.anchor[i], sensor_position_world(tile, sensor, i)))
            measured = distance + scalar_error(tile, sensor, i, NOISE)
            measured = where(distance > sensor.max_range[i], math.inf, measured)
            sensor.range[i] = where(is_due(tile, sensor, i, phase), measured, sensor.range[i])


def range_message(read: Read) -> Fields | None:
    if is_missing(read('range')):
        return None
    return {'range': read('range'), 'max_range': read('max_range'), 'field_of_view': math.tau}


UWB = sensor_model(
    'uwb', 'uwbs', measure,
    readings=(Quantity('uwb.range', 'm', 'Distance to the anchor'),),
    constants=(
        Quantity('uwb.anchor', 'm', 'Where the anchor is, world frame', FINITE, XYZ,
                 required=True),
        Quantity('uwb.max_range', 'm', 'Anything further reads as infinity', POSITIVE,
                 default=100),
        *error_constants('uwb.', 'm')),
    messages=(Message('sensor_msgs/Range', range_message),))
