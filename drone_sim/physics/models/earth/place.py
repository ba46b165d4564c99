"""The true motion as a navigator states it: on the map, and in the local frame."""

from drone_sim.kernel.lanes import Tile, any_lane, lanes, where
from drone_sim.kernel.vectors import (
    choose,
    point_position,
    point_velocity,
    quaternion_product,
    rotate_back,
    scale,
)
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.earth.shape import is_round, place_of
from drone_sim.quantity import XYZ, Quantity


def note_place(tile: Tile, _: int) -> None:
    receiver = tile.gnss_receivers[0]
    for i in lanes(tile):
        q, arm = tile.orientation[i], scale(-1.0, tile.center_of_mass[i])
        position = point_position(tile.position_world[i], q, arm)
        velocity = point_velocity(tile.velocity_world[i], q, tile.rate_body[i], arm)
        place = geodetic_from_world((receiver.home_latitude[i], receiver.home_longitude[i],
                                     tile.atmosphere_elevation[i]), position)
        applies = is_round(tile, i)
        if any_lane(applies):
            exact, turn = place_of(tile, i, position)
            place = choose(applies, exact, place)
            velocity = choose(applies, rotate_back(turn, velocity), velocity)
            local = quaternion_product((-turn[0], -turn[1], -turn[2], turn[3]), q)
            q = (*choose(applies, local[:3], q[:3]), where(applies, local[3], q[3]))
        tile.earth_latitude[i], tile.earth_longitude[i], tile.earth_altitude[i] = place
        tile.earth_velocity[i], tile.earth_orientation[i] = velocity, q


# It is switched on when one of its properties is first read.
PLACE = Model(
    note_place, (Phase.OBSERVE,), switches=('place_is_read',), constants={'place_is_read': 1},
    quantities=(
        Quantity('earth.latitude', 'deg', "True latitude of the body frame's origin"),
        Quantity('earth.longitude', 'deg', 'Its true longitude'),
        Quantity('earth.altitude', 'm', 'Its true altitude above sea level'),
        Quantity('earth.velocity', 'm/s', 'Its velocity: east, north and up, where it is',
                 components=XYZ),
        Quantity('earth.orientation', '1', 'Quaternion from the body frame to those axes',
                 components=(*XYZ, 'w'))))
