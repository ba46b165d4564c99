"""An ultra-wideband radio that measures its distance to one fixed anchor."""

import math

from drone_sim.extend import (
    FINITE,
    POSITIVE,
    XYZ,
    Fields,
    Lane,
    Message,
    Quantity,
    Read,
    Real,
    Tile,
    channel,
    error_constants,
    is_missing,
    norm,
    scalar_error,
    sensor_model,
    sensor_position_world,
    subtract,
    where,
)

NOISE = channel('uwb')


def measure(tile: Tile, sensor: Tile, i: Lane) -> Real:
    distance = norm(subtract(sensor.anchor[i], sensor_position_world(tile, sensor, i)))
    measured = distance + scalar_error(tile, sensor, i, NOISE)
    return where(distance > sensor.max_range[i], math.inf, measured)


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
