"""Optical flow: how fast the surface along the sensor's -z axis moves through its image.

The sensor's own motion is summed over every step. The surface is looked up once for each sample,
and the mean is taken of what was found at the two ends of the sample's period.
"""

import math
from dataclasses import replace

from drone_sim.kernel.elementary import clamp, cos_sin, exp
from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_scaled,
    add_scaled_quaternion,
    choose,
    dot,
    normalized,
    quaternion_product,
    rotate_back,
    scale,
    set_where,
    subtract,
)
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import PATH, along, combined, frame_at, scene_of
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.sensors.beam import BEAM_SCRATCH, beam_length, cast_beams
from drone_sim.physics.sensors.messages import OPTICAL_FLOW_MESSAGES
from drone_sim.physics.sensors.sampling import (
    error,
    is_due,
    sensor_kind,
    sensor_orientation,
    sensor_position_world,
    sensor_velocity_world,
)
from drone_sim.quantity import XYZ, Quantity

_FLOW, _GYRO = channel('optical flow'), channel('optical flow gyro')
_AXIS = (0.0, 0.0, -1.0)
_TINY = 1e-9


def _note_velocity(tile: Tile, sensor: Tile, lane: int, shape: int) -> None:
    """Of the point that the beam has met, over the coming step, as contact takes it."""
    sensor.obstacle_velocity[lane] = ZERO
    if shape != NOTHING and tile.shapes[shape, PATH] > 0.0:
        time = tile.world_steps[lane] * tile.dt
        point = add_scaled(tile.beam_start[lane], sensor.obstacle[lane], tile.beam_direction[lane])
        center, axes = frame_at(scene_of(tile), shape, time)
        later_center, later_axes = frame_at(scene_of(tile), shape, time + tile.dt)
        later = add(later_center, combined(later_axes, along(axes, subtract(point, center))))
        sensor.obstacle_velocity[lane] = scale(1.0 / tile.dt, subtract(later, point))


def flow_beams(tile: Tile, phase: int) -> None:
    for sensor in tile.flow_sensors:
        cast_beams(tile, sensor, phase, _AXIS, _note_velocity)


def _turn_between(start: Quaternion, end: Quaternion) -> Vector:
    """A small one, as a rotation vector in the frame that turns."""
    x, y, z, w = quaternion_product((-start[0], -start[1], -start[2], start[3]), end)
    arcsine = 1.0 + dot((x, y, z), (x, y, z)) / 6.0  # over its argument
    return scale(where(w < 0.0, -2.0, 2.0) * arcsine, (x, y, z))


def _add_step(tile: Tile, sensor: Tile, i: Lane) -> None:
    # The change of pose holds all that moves it: the lever arm, servos and contact.
    start, end = sensor.start_orientation[i], sensor_orientation(tile, sensor, i)
    shift = subtract(sensor_position_world(tile, sensor, i), sensor.start_position[i])
    midway = normalized(add_scaled_quaternion(start, 1.0, end))
    sensor.shift[i] = add(sensor.shift[i], rotate_back(midway, shift))
    sensor.turn[i] = add(sensor.turn[i], _turn_between(start, end))
    sensor.steps[i] += 1.0


def _fade_in(value: Real, lowest: Real) -> Real:
    """0 at the limit, and 1 from twice that."""
    return clamp((value - lowest) / maximum(lowest, _TINY), 0.0, 1.0)


def _fade_out(value: Real, highest: Real) -> Real:
    """1 up to half the limit, and 0 at the limit."""
    return clamp(2.0 - 2.0 * value / highest, 0.0, 1.0)


def _quality(tile: Tile, sensor: Tile, i: Lane, distance: Real, flow_rate: Real) -> Real:
    sun_height = maximum(cos_sin(tile.sun_elevation[i] / math.tau)[1], 0.0)
    light = tile.light_ambient[i] + tile.sun_intensity[i] * sun_height  # on level ground
    brightness = where(sensor.min_light[i] > 0.0, _fade_in(light, sensor.min_light[i]), 1.0)
    fog = tile.fog_density[i] * clamp(distance, 0.0, sensor.max_range[i])
    contrast = sensor.texture[i] * exp(-minimum(fog, 100.0))
    in_range = _fade_in(distance, sensor.min_range[i]) * _fade_out(distance, sensor.max_range[i])
    return brightness * contrast * in_range * _fade_out(flow_rate, sensor.max_flow[i])


def _padded(pair: tuple[Real, Real]) -> Vector:
    return pair[0], pair[1], 0.0


def _flow_error(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    bias = add(_padded(sensor.bias[i]), _padded(sensor.jump[i]))
    return error(tile, sensor, i, _FLOW, _padded(sensor.noise[i]), bias,
                 _padded(sensor.bias_stddev[i]))


def _sample(tile: Tile, sensor: Tile, i: Lane, due: Real, velocity: Vector, rate: Vector) -> None:
    """The sensor's mean velocity and rate are in its own frame."""
    distance = beam_length(tile, sensor, i, _AXIS)
    nearness = 1.0 / maximum(distance, maximum(sensor.min_range[i], _TINY))
    surface_velocity = choose(distance == sensor.obstacle[i], sensor.obstacle_velocity[i], ZERO)
    surface_flow = scale(nearness,
                         rotate_back(sensor_orientation(tile, sensor, i), surface_velocity))
    # The first sample has only its own end to go by.
    share = where((sensor.last_nearness[i] > 0.0) & (sensor.steps[i] > 0.0), 0.5, 0.0)
    mean_nearness = nearness + share * (sensor.last_nearness[i] - nearness)
    mean_surface_flow = add_scaled(surface_flow, share,
                                   subtract(sensor.last_surface_flow[i], surface_flow))
    forward, left, _ = subtract(scale(mean_nearness, velocity), mean_surface_flow)
    x, y = rate[0] + left, rate[1] - forward
    quality = _quality(tile, sensor, i, distance, sqrt(x * x + y * y))
    x, y, _ = choose(quality > 0.0, add((x, y, 0.0), _flow_error(tile, sensor, i)), ZERO)
    held_x, held_y = sensor.flow[i]
    sensor.flow[i] = where(due, x, held_x), where(due, y, held_y)
    sensor.quality[i] = where(due, quality, sensor.quality[i])
    set_where(due, sensor.angular_velocity, i, add(rate, error(
        tile, sensor, i, _GYRO, sensor.gyro_noise[i],
        add(sensor.gyro_bias[i], sensor.gyro_jump[i]), sensor.gyro_bias_stddev[i])))
    sensor.last_nearness[i] = where(due, nearness, sensor.last_nearness[i])
    set_where(due, sensor.last_surface_flow, i, surface_flow)


def _begin_period(sensor: Tile, i: Lane, chosen: Real) -> None:
    set_where(chosen, sensor.shift, i, ZERO)
    set_where(chosen, sensor.turn, i, ZERO)
    sensor.steps[i] = where(chosen, 0.0, sensor.steps[i])
    # If the world is taken away, no ray will overwrite this.
    sensor.obstacle[i] = where(chosen, 0.0, sensor.obstacle[i])


def optical_flow(tile: Tile, phase: int) -> None:
    for sensor in tile.flow_sensors:
        for i in lanes(tile):
            if phase == Phase.BEFORE:
                sensor.start_position[i] = sensor_position_world(tile, sensor, i)
                sensor.start_orientation[i] = sensor_orientation(tile, sensor, i)
                continue
            if phase == Phase.AFTER:
                _add_step(tile, sensor, i)
            due = is_due(tile, sensor, i, phase)
            if not any_lane(due):
                continue
            if phase == Phase.AFTER:
                per_period = 1.0 / (sensor.steps[i] * tile.dt)
                velocity = scale(per_period, sensor.shift[i])
                rate = scale(per_period, sensor.turn[i])
            else:
                sensor.steps[i] = where(due, 0.0, sensor.steps[i])
                velocity = rotate_back(sensor_orientation(tile, sensor, i),
                                       sensor_velocity_world(tile, sensor, i))
                rate = rotate_back(sensor.body_from_sensor[i], tile.rate_body[i])
            _sample(tile, sensor, i, due, velocity, rate)
            _begin_period(sensor, i, due)


_READINGS = (
    Quantity('optical_flow.flow', 'rad/s', "About the sensor's x and y, with its rotation; the "
             'mean since the last sample, or 0 while the quality is', components=('x', 'y')),
    Quantity('optical_flow.angular_velocity', 'rad/s', 'Its own gyroscope; the mean over the '
             'same time', components=XYZ),
    Quantity('optical_flow.quality', '1', 'From 0, where it tracks nothing, to 1'))
OPTICAL_FLOW = replace(
    sensor_kind('optical_flow', 'flow_sensors', _READINGS), run=optical_flow,
    phases=(Phase.BEFORE, Phase.AFTER, Phase.START), messages=OPTICAL_FLOW_MESSAGES,
    state={f'optical_flow.{name}': size for name, size in (
        ('start_position', 3), ('start_orientation', 4),  # of the step, in the world
        ('shift', 3), ('turn', 3), ('steps', 1),  # since the last sample, in the sensor's frame
        ('last_nearness', 1), ('last_surface_flow', 3),
        ('obstacle', 1), ('obstacle_velocity', 3))})
FLOW_BEAMS = Model(flow_beams, (Phase.AFTER, Phase.START), switches=('optical_flow.rate',),
                   needs=('layouts',), scratch=BEAM_SCRATCH)
