"""A GNSS receiver: position and velocity at its antenna."""

from drone_sim.kernel.lanes import Lane, Real, Tile, Vector
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import add, multiply
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.physics.sensors.messages import GNSS_MESSAGES
from drone_sim.physics.sensors.sampling import (
    error,
    sensor_model,
    sensor_position_world,
    sensor_velocity_world,
    with_noise,
)
from drone_sim.quantity import XYZ, Quantity

_CHANNEL, _VELOCITY_CHANNEL = channel('gnss'), channel('gnss velocity')


def gnss(tile: Tile, sensor: Tile, i: Lane) -> tuple[Real, Real, Real, Vector]:
    bias = add(add(sensor.bias[i], sensor.jump[i]), multiply(sensor.drift[i], sensor.wander[i]))
    latitude, longitude, altitude = geodetic_from_world(
        (sensor.home_latitude[i], sensor.home_longitude[i], tile.atmosphere_elevation[i]),
        add(sensor_position_world(tile, sensor, i),
            error(tile, sensor, i, _CHANNEL, sensor.noise[i], bias, sensor.bias_stddev[i])))
    velocity = with_noise(tile, sensor, i, _VELOCITY_CHANNEL, sensor.velocity_noise[i],
                          sensor_velocity_world(tile, sensor, i))
    return latitude, longitude, altitude, velocity


GNSS = sensor_model('gnss', 'gnss_receivers', gnss, (
    Quantity('gnss.latitude', 'deg', 'Latitude, positive north'),
    Quantity('gnss.longitude', 'deg', 'Longitude, positive east'),
    Quantity('gnss.altitude', 'm', 'Altitude: atmosphere.elevation plus z'),
    Quantity('gnss.velocity', 'm/s', 'Velocity: east, north and up', components=XYZ)),
    messages=GNSS_MESSAGES)
