"""Errors as data sheets and Kalibr state them: a density of white noise, and a random walk."""

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    maximum,
    minimum,
    sqrt,
)
from drone_sim.kernel.noise import channel, normal_vector
from drone_sim.kernel.vectors import add_scaled, choose, dot, multiply
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.sensors.sampling import falls_due, sensor_key

_GYRO, _ACCELEROMETER, _MAGNETOMETER, _BAROMETER = (
    channel(f'{name} walk') for name in ('gyro', 'accelerometer', 'magnetometer', 'barometer'))
_PREFIXES = {'imu.gyro_': 3, 'imu.accel_': 3, 'magnetometer.': 3, 'barometer.': 1}


def _rate(tile: Tile, sensor: Tile, i: Lane) -> Real:
    return minimum(sensor.rate[i], 1.0 / tile.dt)


@large_kernel
def _walked(tile: Tile, sensor: Tile, i: Lane, first_channel: int, size: Vector,
            now: Vector) -> Vector:
    """It begins at zero, and takes a step with each sample."""
    due = falls_due(tile, sensor, i) & (dot(size, size) > 0.0)
    if not any_lane(due):
        return now
    draw = normal_vector(sensor_key(tile, sensor, i), tile.step_count[i], first_channel)
    root_period = 1.0 / sqrt(maximum(_rate(tile, sensor, i), 1e-9))
    return choose(due, add_scaled(now, root_period, multiply(size, draw)), now)


def random_walks(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        for imu in tile.imus:
            imu.gyro_walk[i] = _walked(tile, imu, i, _GYRO, imu.gyro_random_walk[i],
                                       imu.gyro_walk[i])
            imu.accel_walk[i] = _walked(tile, imu, i, _ACCELEROMETER, imu.accel_random_walk[i],
                                        imu.accel_walk[i])
        for compass in tile.magnetometers:
            compass.walk[i] = _walked(tile, compass, i, _MAGNETOMETER, compass.random_walk[i],
                                      compass.walk[i])
        for barometer in tile.barometers:
            barometer.walk[i] = _walked(tile, barometer, i, _BAROMETER,
                                        (barometer.random_walk[i], 0.0, 0.0),
                                        (barometer.walk[i], 0.0, 0.0))[0]


def _total(noise: Real, density: Real, rate: Real) -> Real:
    return sqrt(noise * noise + density * density * rate)


def _totals(noise: Vector, density: Vector, rate: Real) -> Vector:
    return (_total(noise[0], density[0], rate), _total(noise[1], density[1], rate),
            _total(noise[2], density[2], rate))


def _derive_noise(tile: Tile) -> None:
    """The standard deviation of each sample."""
    for i in lanes(tile):
        for imu in tile.imus:
            rate = _rate(tile, imu, i)
            imu.gyro_total_noise[i] = _totals(imu.gyro_noise[i], imu.gyro_noise_density[i], rate)
            imu.accel_total_noise[i] = _totals(imu.accel_noise[i], imu.accel_noise_density[i],
                                               rate)
        for compass in tile.magnetometers:
            compass.total_noise[i] = _totals(compass.noise[i], compass.noise_density[i],
                                             _rate(tile, compass, i))
        for barometer in tile.barometers:
            barometer.total_noise[i] = _total(barometer.noise[i], barometer.noise_density[i],
                                              _rate(tile, barometer, i))


RANDOM_WALKS = Model(
    random_walks, (Phase.AFTER,), switches=tuple(f'{prefix}random_walk' for prefix in _PREFIXES),
    state={f'{prefix}walk': size for prefix, size in _PREFIXES.items()},
    constants={f'{prefix}total_noise': size for prefix, size in _PREFIXES.items()},
    derive=_derive_noise)
