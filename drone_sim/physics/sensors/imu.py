"""An IMU that reports means over its period, so that impacts don't alias."""

from drone_sim.physics.kernel.lanes import Lane, Tile, Vector, any_lane, kernel, lanes, where
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.kernel.vectors import (
    ZERO,
    add,
    add_scaled_quaternion,
    choose,
    cross,
    normalized,
    rotate,
    rotate_back,
    scale,
    subtract,
)
from drone_sim.physics.model import Phase
from drone_sim.physics.models.report import specific_force
from drone_sim.physics.sensors.sampling import error, is_due, sensor_model
from drone_sim.quantity import XYZ, Quantity

_GYRO, _ACCELEROMETER = channel('gyro'), channel('accelerometer')
_BEFORE, _AFTER = int(Phase.BEFORE), int(Phase.AFTER)


@kernel
def _velocity(tile: Tile, i: Lane, arm: Vector) -> Vector:
    return add(tile.velocity_world[i], rotate(tile.orientation[i], cross(tile.rate_body[i], arm)))


@kernel
def _add_step(tile: Tile, i: Lane, arm: Vector) -> None:
    # The change of velocity holds every force of the step, contact impulses included.
    x, y, z = scale(1.0 / tile.dt, subtract(_velocity(tile, i, arm), tile.imu_start_velocity[i]))
    midway = normalized(add_scaled_quaternion(tile.start_orientation[i], 1.0, tile.orientation[i]))
    tile.imu_force_sum[i] = add(tile.imu_force_sum[i],
                                rotate_back(midway, (x, y, z + tile.gravity[i])))
    # On the ground, a step turns the body at its final rate.
    rate = tile.rate_body[i]
    mean = choose(tile.on_ground[i] > 0.0, rate, scale(0.5, add(tile.start_rate[i], rate)))
    tile.imu_rate_sum[i] = add(tile.imu_rate_sum[i], mean)
    tile.imu_steps[i] += 1.0


def imu(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        arm = subtract(tile.imu_mount[i], tile.center_of_mass[i])
        if phase == _BEFORE:
            tile.imu_start_velocity[i] = _velocity(tile, i, arm)
            continue
        if phase == _AFTER:
            _add_step(tile, i, arm)
        due = is_due(tile, i, tile.imu_rate[i], tile.imu_has_sample, phase)
        if not any_lane(due):
            continue
        if phase == _AFTER:
            share = 1.0 / tile.imu_steps[i]
            force, rate = scale(share, tile.imu_force_sum[i]), scale(share, tile.imu_rate_sum[i])
        else:
            force, rate = specific_force(tile, i, arm), tile.rate_body[i]
        force = add(rotate_back(tile.imu_turn[i], force), error(
            tile, i, _ACCELEROMETER, tile.imu_accel_noise[i], tile.imu_accel_bias[i],
            tile.imu_accel_bias_stddev[i]))
        rate = add(rotate_back(tile.imu_turn[i], rate), error(
            tile, i, _GYRO, tile.imu_gyro_noise[i], tile.imu_gyro_bias[i],
            tile.imu_gyro_bias_stddev[i]))
        tile.imu_specific_force[i] = choose(due, force, tile.imu_specific_force[i])
        tile.imu_angular_velocity[i] = choose(due, rate, tile.imu_angular_velocity[i])
        tile.imu_force_sum[i] = choose(due, ZERO, tile.imu_force_sum[i])
        tile.imu_rate_sum[i] = choose(due, ZERO, tile.imu_rate_sum[i])
        tile.imu_steps[i] = where(due, 0.0, tile.imu_steps[i])


IMU = sensor_model(
    'imu', imu,
    (Quantity('imu.specific_force', 'm/s²', 'Accelerometer: +g upward at rest', components=XYZ),
     Quantity('imu.angular_velocity', 'rad/s', 'Gyroscope', components=XYZ)),
    state={'imu_start_velocity': 3, 'imu_force_sum': 3, 'imu_rate_sum': 3, 'imu_steps': 1},
    phases=(Phase.BEFORE,))
