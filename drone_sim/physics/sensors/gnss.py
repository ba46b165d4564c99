"""A GNSS receiver: position and velocity at its antenna."""

from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, any_lane
from drone_sim.kernel.noise import channel
from drone_sim.kernel.vectors import add, choose, multiply, rotate_back
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.physics.models.earth.shape import is_round, place_of, world_from_local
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
    offset = error(tile, sensor, i, _CHANNEL, sensor.noise[i], bias, sensor.bias_stddev[i])
    position = add(sensor_position_world(tile, sensor, i), world_from_local(tile, i, offset))
    velocity = sensor_velocity_world(tile, sensor, i)
    place = geodetic_from_world(
        (sensor.home_latitude[i], sensor.home_longitude[i], tile.atmosphere_elevation[i]),
        position)
    if any_lane(is_round(tile, i)):
        exact, turn = place_of(tile, i, position)
        place = choose(is_round(tile, i), exact, place)
        velocity = choose(is_round(tile, i), rotate_back(turn, velocity), velocity)
    return *place, with_noise(tile, sensor, i, _VELOCITY_CHANNEL, sensor.velocity_noise[i],
                              velocity)


GNSS = sensor_model('gnss', 'gnss_receivers', gnss, (
    Quantity('gnss.latitude', 'deg', 'Latitude, positive north'),
    Quantity('gnss.longitude', 'deg', 'Longitude, positive east'),
    Quantity('gnss.altitude', 'm', 'Altitude; on the flat Earth, atmosphere.elevation plus z'),
    Quantity('gnss.velocity', 'm/s', 'Velocity: east, north and up', components=XYZ)),
    messages=GNSS_MESSAGES)
