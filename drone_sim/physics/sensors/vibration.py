"""Unbalanced rotors shake an IMU, once a turn and with the square of their speed."""

import numpy as np

from drone_sim.kernel.elementary import cos_sin
from drone_sim.kernel.lanes import Tile, floor, lanes, where
from drone_sim.kernel.noise import channel, uniform
from drone_sim.kernel.vectors import ZERO, add, add_scaled, dot, multiply, set_where
from drone_sim.physics.model import Model, Phase
from drone_sim.quantity import Array

_CHANNEL = channel('vibration')


def vibrate(tile: Tile, _: int) -> None:
    """It adds to the sums of which the IMU reports the mean."""
    for i in lanes(tile):
        shake = ZERO
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            rpm = rotor.rpm[i]
            turns = rotor.turns[i] + rpm * (tile.dt / 60.0)
            rotor.turns[i] = where(tile.is_shaken[i] > 0.0, turns - floor(turns), 0.0)
            cosine, sine = cos_sin(
                turns + uniform(tile.random_key[i], 0.0, _CHANNEL + index))
            shake = add_scaled(shake, tile.shake_per_rpm2[i] * rpm * rpm,
                               (cosine, rotor.spin_sign[i] * sine, (cosine + sine) * 0.5**0.5))
        for imu in tile.imus:
            for total, size in ((imu.force_sum, imu.accel_vibration[i]),
                                (imu.rate_sum, imu.gyro_vibration[i])):
                is_on = (imu.rate[i] > 0.0) & (dot(size, size) > 0.0)
                set_where(is_on, total, i, add(total[i], multiply(size, shake)))


def shake_per_rpm2(hover_rpm: Array) -> Array:
    """So that the sum over the rotors has a root mean square of 1 in hover."""
    total = np.square(np.square(hover_rpm)).sum(axis=-1)
    return np.asarray(np.sqrt(2 / np.where(total > 0, total, np.inf)))


def _note_shaken(tile: Tile) -> None:
    """The angles of the others stay at zero, whether or not this model runs."""
    for i in lanes(tile):
        total = 0.0
        for imu in tile.imus:
            force, rate = imu.accel_vibration[i], imu.gyro_vibration[i]
            total = total + dot(force, force) + dot(rate, rate)
        tile.is_shaken[i] = total


SIZES = ('imu.accel_vibration', 'imu.gyro_vibration')
VIBRATION = Model(
    vibrate, (Phase.AFTER,), switches=SIZES,
    state={'rotor.turns': 1, 'imu.force_sum': 3, 'imu.rate_sum': 3},
    constants={'shake_per_rpm2': 1, 'is_shaken': 1}, derive=_note_shaken,
    describe=lambda vehicle, _: {'shake_per_rpm2': shake_per_rpm2(vehicle.hover_rpm)})
