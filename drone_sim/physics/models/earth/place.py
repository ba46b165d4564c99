"""The true motion as a navigator states it: on the map, and in the local frame."""

from drone_sim.kernel.lanes import Lane, Quaternion, Real, Tile, Vector, any_lane, lanes, where
from drone_sim.kernel.vectors import choose, quaternion_product
from drone_sim.physics.geodesy import geodetic_from_world
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.earth.shape import height_of, is_round, local_from_world, place_of
from drone_sim.physics.models.motion.origin import origin_position, origin_velocity
from drone_sim.quantity import XYZ, Quantity


def latitude_longitude(tile: Tile, i: Lane) -> tuple[Real, Real]:
    receiver, position = tile.gnss_receivers[0], origin_position(tile, i)
    place = geodetic_from_world((receiver.home_latitude[i], receiver.home_longitude[i],
                                 tile.atmosphere_elevation[i]), position)
    if any_lane(is_round(tile, i)):
        place = choose(is_round(tile, i), place_of(tile, i, position)[0], place)
    return place[0], place[1]


def altitude(tile: Tile, i: Lane) -> Real:
    """Of the body frame's origin, above sea level."""
    return tile.atmosphere_elevation[i] + height_of(tile, i, origin_position(tile, i))


def local_velocity(tile: Tile, i: Lane) -> Vector:
    return local_from_world(tile, i, origin_velocity(tile, i))


def local_orientation(tile: Tile, i: Lane) -> Quaternion:
    q, applies = tile.orientation[i], is_round(tile, i)
    if any_lane(applies):
        x, y, z, w = tile.earth_turn[i]
        local = quaternion_product((-x, -y, -z, w), q)
        return *choose(applies, local[:3], q[:3]), where(applies, local[3], q[3])
    return q


def note_place(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.earth_latitude[i], tile.earth_longitude[i] = latitude_longitude(tile, i)
        tile.earth_altitude[i] = altitude(tile, i)
        tile.earth_velocity[i] = local_velocity(tile, i)
        tile.earth_orientation[i] = local_orientation(tile, i)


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
