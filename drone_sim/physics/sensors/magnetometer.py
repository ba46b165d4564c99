"""A magnetometer in a uniform field."""

from drone_sim.kernel.lanes import Tile, any_lane, lanes
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import add, choose, rotate_back
from drone_sim.physics.sensors.messages import MAGNETOMETER_MESSAGES
from drone_sim.physics.sensors.sampling import error, is_due, sensor_model
from drone_sim.quantity import XYZ, Quantity

_CHANNEL = channel('magnetometer')


def magnetometer(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        for index in range(tile.magnetometer_count):
            sensor = tile.magnetometers[index]
            due = is_due(tile, sensor, i, phase)
            if any_lane(due):
                in_body = rotate_back(tile.orientation[i], sensor.earth_field[i])
                reading = add(rotate_back(sensor.body_from_sensor[i], in_body), error(
                    tile, sensor, i, _CHANNEL, sensor.noise[i],
                    add(sensor.bias[i], sensor.jump[i]), sensor.bias_stddev[i]))
                sensor.field[i] = choose(due, reading, sensor.field[i])


MAGNETOMETER = sensor_model('magnetometer', 'magnetometers', magnetometer, (
    Quantity('magnetometer.field', 'T', "The field, in the sensor's frame", components=XYZ),),
    messages=MAGNETOMETER_MESSAGES)
