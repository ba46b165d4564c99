"""A barometer. It follows the standard atmosphere even where the density is held uniform."""

from drone_sim.physics.kernel.lanes import Tile, any_lane, lanes, where
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.models.atmosphere import air_at
from drone_sim.physics.sensors.sampling import is_due, mount_position, scalar_error, sensor_model
from drone_sim.quantity import Quantity

_CHANNEL = channel('barometer')


def barometer(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        due = is_due(tile, i, tile.barometer_rate[i], tile.barometer_has_sample, phase)
        if any_lane(due):
            pressure = air_at(tile, i, mount_position(tile, i, tile.barometer_mount[i])[2])[1]
            pressure += scalar_error(tile, i, _CHANNEL, tile.barometer_noise[i],
                                     tile.barometer_bias[i], tile.barometer_bias_stddev[i])
            tile.barometer_pressure[i] = where(due, pressure, tile.barometer_pressure[i])


BAROMETER = sensor_model('barometer', barometer, (
    Quantity('barometer.pressure', 'Pa', 'Static pressure'),))
