"""A magnetometer in a field that is the same in every local frame."""

from drone_sim.kernel.lanes import Lane, Tile, Vector
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import add, rotate_back
from drone_sim.physics.models.earth.shape import world_from_local
from drone_sim.physics.sensors.messages import MAGNETOMETER_MESSAGES
from drone_sim.physics.sensors.sampling import error, sensor_model
from drone_sim.quantity import XYZ, Quantity

_CHANNEL = channel('magnetometer')


def magnetometer(tile: Tile, sensor: Tile, i: Lane) -> Vector:
    in_body = rotate_back(tile.orientation[i], world_from_local(tile, i, sensor.earth_field[i]))
    bias = add(add(sensor.bias[i], sensor.jump[i]), sensor.walk[i])
    return add(rotate_back(sensor.body_from_sensor[i], in_body),
               error(tile, sensor, i, _CHANNEL, sensor.total_noise[i], bias,
                     sensor.bias_stddev[i]))


MAGNETOMETER = sensor_model('magnetometer', 'magnetometers', magnetometer, (
    Quantity('magnetometer.field', 'T', "The field, in the sensor's frame", components=XYZ),),
    messages=MAGNETOMETER_MESSAGES)
