"""A magnetometer in a uniform field."""

from drone_sim.physics.kernel.lanes import Tile, any_lane, lanes
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.kernel.vectors import add, choose, rotate_back
from drone_sim.physics.sensors.sampling import error, is_due, sensor_model
from drone_sim.quantity import XYZ, Quantity

_CHANNEL = channel('magnetometer')


def magnetometer(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        due = is_due(tile, i, tile.magnetometer_rate[i], tile.magnetometer_has_sample, phase)
        if any_lane(due):
            in_body = rotate_back(tile.orientation[i], tile.magnetometer_earth_field[i])
            reading = add(rotate_back(tile.magnetometer_turn[i], in_body), error(
                tile, i, _CHANNEL, tile.magnetometer_noise[i], tile.magnetometer_bias[i],
                tile.magnetometer_bias_stddev[i]))
            tile.magnetometer_field[i] = choose(due, reading, tile.magnetometer_field[i])


MAGNETOMETER = sensor_model('magnetometer', magnetometer, (
    Quantity('magnetometer.field', 'T', "The field, in the sensor's frame", components=XYZ),))
