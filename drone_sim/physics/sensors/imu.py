"""An IMU that reports means over its period, so that impacts don't alias."""

from dataclasses import replace

import numpy as np

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, any_lane, lanes, where
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_scaled,
    add_scaled_quaternion,
    choose,
    multiply,
    normalized,
    rotate_back,
    scale,
    set_where,
    subtract,
)
from drone_sim.physics.model import Phase, Write, WriteRule
from drone_sim.physics.models.earth.gravity import free_fall_at, inertial_rate
from drone_sim.physics.models.motion.report import specific_force
from drone_sim.physics.sensors.messages import IMU_MESSAGES
from drone_sim.physics.sensors.sampling import (
    error,
    is_due,
    noisy_orientation,
    sensor_arm,
    sensor_kind,
    sensor_position_world,
    sensor_velocity_world,
)
from drone_sim.quantity import XYZ, Quantity
from drone_sim.vehicle.constants import constants_of

_GYRO, _ACCELEROMETER, _ORIENTATION = map(channel, ('gyro', 'accelerometer', 'imu orientation'))
_ERRORS = (*(constant.field for constant in constants_of('imu')
             if not constant.default and constant.name != 'imu.rate'),
           'imu.gyro_jump', 'imu.accel_jump', 'imu.failed', 'imu.frozen')


def _add_step(tile: Tile, sensor: Tile, i: Lane) -> None:
    # The change of velocity holds every force of the step, contact impulses included.
    velocity = sensor_velocity_world(tile, sensor, i)
    acceleration = scale(1.0 / tile.dt, subtract(velocity, sensor.start_velocity[i]))
    mean_velocity = scale(0.5, add(velocity, sensor.start_velocity[i]))
    halfway = add_scaled(sensor_position_world(tile, sensor, i), -0.5 * tile.dt, mean_velocity)
    felt = subtract(acceleration, free_fall_at(tile, i, halfway, mean_velocity))
    midway = normalized(add_scaled_quaternion(tile.start_orientation[i], 1.0, tile.orientation[i]))
    sensor.force_sum[i] = add(sensor.force_sum[i], rotate_back(midway, felt))
    # On the ground, a step turns the body at its final rate.
    rate = tile.rate_body[i]
    mean = choose(tile.on_ground[i] > 0.0, rate, scale(0.5, add(tile.start_rate[i], rate)))
    mean = inertial_rate(tile, i, midway, mean)
    sensor.rate_sum[i] = add(sensor.rate_sum[i], add(mean, sensor.mount_rate[i]))
    sensor.steps[i] += 1.0


def _clipped(reading: Vector, limit: Real) -> Vector:
    x, y, z = reading
    return choose(limit > 0.0, (clamp(x, -limit, limit), clamp(y, -limit, limit),
                                clamp(z, -limit, limit)), reading)


def _sample(tile: Tile, sensor: Tile, i: Lane, due: Real, force: Vector, rate: Vector) -> None:
    bias = add(add(add(sensor.accel_bias[i], sensor.accel_jump[i]), sensor.accel_walk[i]),
               multiply(sensor.accel_drift[i], sensor.accel_wander[i]))
    force = _clipped(add(rotate_back(sensor.body_from_sensor[i], force), error(
        tile, sensor, i, _ACCELEROMETER, sensor.accel_total_noise[i], bias,
        sensor.accel_bias_stddev[i])), sensor.accel_range[i])
    bias = add(add(add(sensor.gyro_bias[i], sensor.gyro_jump[i]), sensor.gyro_walk[i]),
               multiply(sensor.gyro_drift[i], sensor.gyro_wander[i]))
    rate = _clipped(add(rotate_back(sensor.body_from_sensor[i], rate), error(
        tile, sensor, i, _GYRO, sensor.gyro_total_noise[i], bias, sensor.gyro_bias_stddev[i])),
        sensor.gyro_range[i])
    set_where(due, sensor.specific_force, i, force)
    set_where(due, sensor.angular_velocity, i, rate)
    (x, y, z, w), held = noisy_orientation(tile, sensor, i, _ORIENTATION), sensor.orientation[i]
    sensor.orientation[i] = (*choose(due, (x, y, z), held[:3]), where(due, w, held[3]))
    set_where(due, sensor.force_sum, i, ZERO)
    set_where(due, sensor.rate_sum, i, ZERO)
    sensor.steps[i] = where(due, 0.0, sensor.steps[i])


def imu(tile: Tile, phase: int) -> None:
    for sensor in tile.imus:
        for i in lanes(tile):
            if phase == Phase.BEFORE:
                sensor.start_velocity[i] = sensor_velocity_world(tile, sensor, i)
                continue
            if phase == Phase.AFTER:
                _add_step(tile, sensor, i)
            due = is_due(tile, sensor, i, phase)
            if not any_lane(due):
                continue
            if phase == Phase.AFTER:
                share = 1.0 / sensor.steps[i]
                force, rate = scale(share, sensor.force_sum[i]), scale(share, sensor.rate_sum[i])
            else:
                force = specific_force(tile, i, sensor_arm(tile, sensor, i))
                rate = inertial_rate(tile, i, tile.orientation[i], tile.rate_body[i])
            _sample(tile, sensor, i, due, force, rate)


def _sample_with_errors(write: Write) -> None:
    """Without a rate an IMU is ideal, so one that is given an error samples on every step."""
    tiles, rate = write.tiles, write.tiles.read('imu.rate')
    has_error = np.any([(np.nan_to_num(write.given[name]) != 0).reshape(*rate.shape, -1).any(-1)
                        for name in _ERRORS if name in write.given], axis=0)
    tiles.write('imu.rate', np.where(has_error & (rate == 0), 1 / tiles.dt, rate))


_READINGS = (
    Quantity('imu.specific_force', 'm/s²', 'Accelerometer: +g upward at rest', components=XYZ),
    Quantity('imu.angular_velocity', 'rad/s', 'Gyroscope', components=XYZ),
    Quantity('imu.orientation', '1', 'Quaternion from its frame to the world, with '
             'orientation_noise', components=(*XYZ, 'w')))
IMU = replace(
    sensor_kind('imu', 'imus', _READINGS), run=imu,
    phases=(Phase.BEFORE, Phase.AFTER, Phase.START),
    rules=(WriteRule(_ERRORS, _sample_with_errors),),
    state={'imu.start_velocity': 3, 'imu.force_sum': 3, 'imu.rate_sum': 3, 'imu.steps': 1},
    messages=IMU_MESSAGES)
