"""Motion capture: the pose of a set of markers, which the cameras lose now and then."""

import math

from drone_sim.kernel.lanes import Lane, Real, Tile, floor, maximum, where
from drone_sim.kernel.noise import channel, uniform
from drone_sim.kernel.vectors import add
from drone_sim.physics.delay_line import whole_steps
from drone_sim.physics.sensors.messages import MOTION_CAPTURE_MESSAGES
from drone_sim.physics.sensors.sampling import (
    error,
    noisy_orientation,
    sensor_key,
    sensor_model,
    sensor_position_world,
)
from drone_sim.quantity import XYZ, Quantity

_POSITION, _ORIENTATION, _DROPOUT = (
    channel(f'motion capture {word}') for word in ('position', 'orientation', 'dropout'))


def motion_capture(tile: Tile, sensor: Tile, i: Lane) -> tuple[Real, ...]:
    position = add(sensor_position_world(tile, sensor, i),
                   error(tile, sensor, i, _POSITION, sensor.noise[i],
                         add(sensor.bias[i], sensor.jump[i]), sensor.bias_stddev[i]))
    orientation = noisy_orientation(tile, sensor, i, _ORIENTATION)
    # Time is cut into spans of dropout_time, and each is lost or kept whole.
    span = floor(tile.step_count[i] / maximum(whole_steps(sensor.dropout_time[i], tile.dt), 1.0))
    is_lost = uniform(sensor_key(tile, sensor, i), span, _DROPOUT) < sensor.dropout[i]
    pose: tuple[Real, ...] = ()
    for number in position + orientation:
        pose = (*pose, where(is_lost, math.nan, number))
    return pose


MOTION_CAPTURE = sensor_model('motion_capture', 'marker_sets', motion_capture, (
    Quantity('motion_capture.pose', 'm, 1', 'Position and quaternion in the world; NaN in a '
             'dropout', components=(*XYZ, 'qx', 'qy', 'qz', 'qw')),),
    messages=MOTION_CAPTURE_MESSAGES)
