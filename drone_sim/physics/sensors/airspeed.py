"""A pitot tube, which feels the air that comes along its x axis."""

from drone_sim.kernel.lanes import Lane, Real, Tile, maximum, sqrt
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import add_cross, rotate_back
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.sensors.messages import AIRSPEED_MESSAGES
from drone_sim.physics.sensors.sampling import scalar_error, sensor_arm, sensor_model
from drone_sim.quantity import STANDARD_DENSITY, Quantity

_CHANNEL = channel('airspeed')


def airspeed(tile: Tile, sensor: Tile, i: Lane) -> tuple[Real, Real]:
    at_tube = add_cross(airspeed_body(tile, i), tile.rate_body[i], sensor_arm(tile, sensor, i))
    ahead = maximum(rotate_back(sensor.body_from_sensor[i], at_tube)[0], 0.0)
    pressure = 0.5 * tile.atmosphere_density[i] * ahead * ahead
    pressure += scalar_error(tile, sensor, i, _CHANNEL)
    return pressure, sqrt(maximum(pressure, 0.0) * (2 / STANDARD_DENSITY))


AIRSPEED = sensor_model('airspeed', 'airspeeds', airspeed, (
    Quantity('airspeed.pressure', 'Pa', 'Total less static pressure'),
    Quantity('airspeed.indicated', 'm/s', 'The speed that would give it at sea level')),
    messages=AIRSPEED_MESSAGES)
