"""Errors that wander slowly: first-order Gauss-Markov processes, kept at a variance of 1."""

from drone_sim.kernel.elementary import exp
from drone_sim.kernel.lanes import (
    Lane,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    sqrt,
    where,
)
from drone_sim.kernel.noise import channel, normal_vector
from drone_sim.kernel.vectors import add_scaled, choose, dot, scale
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.sensors.sampling import falls_on, sensor_key

_GYRO, _ACCELEROMETER, _GNSS = map(channel, ('gyro drift', 'accelerometer drift', 'gnss drift'))


@large_kernel
def _wandered(
    tile: Tile, sensor: Tile, i: Lane, phase: int, first_channel: int, size: Vector, now: Vector,
) -> Vector:
    """It moves on with each sample. The first value is drawn whole."""
    per_step, is_new = sensor.rate[i] * tile.dt, dot(now, now) == 0.0
    due = is_new
    if phase == Phase.AFTER:
        due = is_new | falls_on(tile.step_count[i] + sensor.delay_steps[i], per_step)
    due = due & (dot(size, size) > 0.0) & (per_step > 0.0)
    if not any_lane(due):
        return now
    period = where(per_step < 1.0, 1.0 / sensor.rate[i], tile.dt)
    kept = where(is_new, 0.0, exp(-period / sensor.drift_time[i]))
    draw = normal_vector(sensor_key(tile, sensor, i), tile.step_count[i], first_channel)
    return choose(due, add_scaled(scale(kept, now), sqrt(1.0 - kept * kept), draw), now)


def drift(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        for imu in tile.imus:
            imu.gyro_wander[i] = _wandered(tile, imu, i, phase, _GYRO, imu.gyro_drift[i],
                                           imu.gyro_wander[i])
            imu.accel_wander[i] = _wandered(tile, imu, i, phase, _ACCELEROMETER,
                                            imu.accel_drift[i], imu.accel_wander[i])
        for gnss in tile.gnss_receivers:
            gnss.wander[i] = _wandered(tile, gnss, i, phase, _GNSS, gnss.drift[i], gnss.wander[i])


DRIFT = Model(drift, (Phase.AFTER, Phase.START),
              switches=('imu.gyro_drift', 'imu.accel_drift', 'gnss.drift'),
              state={'imu.gyro_wander': 3, 'imu.accel_wander': 3, 'gnss.wander': 3})
