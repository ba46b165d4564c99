"""A barometer. It follows the standard atmosphere even where the density is held uniform."""

from drone_sim.kernel.lanes import Lane, Real, Tile, where
from drone_sim.kernel.noise import channel
from drone_sim.physics.models.air.atmosphere import air_at
from drone_sim.physics.models.earth.shape import height_of
from drone_sim.physics.sensors.messages import BAROMETER_MESSAGES
from drone_sim.physics.sensors.sampling import error_of_size, sensor_model, sensor_position_world
from drone_sim.quantity import Quantity

_CHANNEL = channel('barometer')


def barometer(tile: Tile, sensor: Tile, i: Lane) -> Real:
    reference = sensor.reference_altitude[i]
    raised = where(reference == 0.0, 0.0, reference - tile.atmosphere_elevation[i])
    height = height_of(tile, i, sensor_position_world(tile, sensor, i))
    pressure = air_at(tile, i, height + raised)[1]
    return pressure + sensor.walk[i] + error_of_size(tile, sensor, i, _CHANNEL,
                                                     sensor.total_noise[i])


BAROMETER = sensor_model('barometer', 'barometers', barometer, (
    Quantity('barometer.pressure', 'Pa', 'Static pressure'),),
    messages=BAROMETER_MESSAGES)
