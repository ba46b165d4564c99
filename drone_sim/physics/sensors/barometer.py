"""A barometer. It follows the standard atmosphere even where the density is held uniform."""

from drone_sim.kernel.lanes import Tile, any_lane, lanes, where
from drone_sim.kernel.noise import channel
from drone_sim.physics.models.air.atmosphere import air_at
from drone_sim.physics.sensors.messages import BAROMETER_MESSAGES
from drone_sim.physics.sensors.sampling import (
    is_due,
    scalar_error,
    sensor_model,
    sensor_position_world,
)
from drone_sim.quantity import Quantity

_CHANNEL = channel('barometer')


def barometer(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        for index in range(tile.barometer_count):
            sensor = tile.barometers[index]
            due = is_due(tile, sensor, i, phase)
            if any_lane(due):
                reference = sensor.reference_altitude[i]
                raised = where(reference == 0.0, 0.0, reference - tile.atmosphere_elevation[i])
                pressure = air_at(tile, i, sensor_position_world(tile, sensor, i)[2] + raised)[1]
                pressure += scalar_error(tile, sensor, i, _CHANNEL)
                sensor.pressure[i] = where(due, pressure, sensor.pressure[i])


BAROMETER = sensor_model('barometer', 'barometers', barometer, (
    Quantity('barometer.pressure', 'Pa', 'Static pressure'),),
    messages=BAROMETER_MESSAGES)
