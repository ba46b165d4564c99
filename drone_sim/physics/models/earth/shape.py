"""Where the vehicle is on the Earth, and which way is up there.

The world's frame is fixed to the Earth: east, north and up at home. The local frame is the same
at the vehicle. The centred frame has z through the north pole, and x under home's meridian.
"""

from drone_sim.kernel.elementary import cos_sin
from drone_sim.kernel.lanes import Lane, Quaternion, Real, Tile, Vector, any_lane, lanes, where
from drone_sim.kernel.vectors import (
    UP,
    add_scaled,
    choose,
    dot,
    normalized,
    quaternion_product,
    rotate,
    rotate_back,
)
from drone_sim.physics.geodesy import (
    Angle,
    centred_from_geodetic,
    geodetic_from_centred,
    in_degrees,
)
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.vehicle.parts.earth import EARTH_CONSTANTS

SWITCHES = ('earth_round',)


def is_round(tile: Tile, i: Lane) -> Real:
    return tile.earth_round[i] > 0.0


def centred_from_world(tile: Tile, i: Lane, position: Vector) -> Vector:
    (cosine, sine), (outward, northward) = tile.home_latitude[i], tile.home_centred[i]
    east, north, up = position
    return outward + (cosine * up - sine * north), east, northward + (cosine * north + sine * up)


def _half(angle: Angle) -> Angle:
    """Of half the angle, times some factor."""
    cosine, sine = angle
    return where(cosine > 0.0, 1.0 + cosine, sine), where(cosine > 0.0, sine, 1.0 - cosine)


def _located(tile: Tile, i: Lane, position: Vector) -> tuple[Angle, Angle, Real, Quaternion]:
    """Latitude, longitude from home's, altitude, and the turn from the local frame there."""
    latitude, longitude, above_sea = geodetic_from_centred(
        tile.earth_radius[i], tile.earth_flattening[i], centred_from_world(tile, i, position))
    home, along, north = _half(tile.home_latitude[i]), _half(longitude), _half(latitude)
    # From home down to the equator, along that, and up to the place.
    turn = quaternion_product((home[1], 0.0, 0.0, home[0]), (0.0, along[1], 0.0, along[0]))
    return latitude, longitude, above_sea, normalized(
        quaternion_product(turn, (-north[1], 0.0, 0.0, north[0])))


def place_of(tile: Tile, i: Lane, position: Vector) -> tuple[Vector, Quaternion]:
    """On the round Earth: latitude, longitude and altitude, and the turn from its local frame."""
    latitude, longitude, above_sea, world_from_local = _located(tile, i, position)
    north, east = in_degrees(latitude, longitude, tile.gnss_receivers[0].home_longitude[i])
    return (north, east, above_sea), world_from_local


def height_of(tile: Tile, i: Lane, position: Vector) -> Real:
    """How much higher than home a point near the vehicle is. On the flat Earth, that is its z."""
    if any_lane(is_round(tile, i)):
        level = tile.earth_level[i]
        return where(is_round(tile, i), dot(level[:3], position) + level[3], position[2])
    return position[2]


def height_over_step(tile: Tile, i: Lane, phase: int) -> Real:
    """For the air, which is held over a step. On the round Earth, it is that of its middle."""
    position = tile.position_world[i]
    if any_lane(is_round(tile, i)):
        ahead = 0.5 * tile.dt if phase == Phase.BEFORE else 0.0
        position = choose(is_round(tile, i), add_scaled(position, ahead, tile.velocity_world[i]),
                          position)
    return height_of(tile, i, position)


def world_from_local(tile: Tile, i: Lane, local: Vector) -> Vector:
    if any_lane(is_round(tile, i)):
        return choose(is_round(tile, i), rotate(tile.earth_turn[i], local), local)
    return local


def local_from_world(tile: Tile, i: Lane, world: Vector) -> Vector:
    if any_lane(is_round(tile, i)):
        return choose(is_round(tile, i), rotate_back(tile.earth_turn[i], world), world)
    return world


def locate(tile: Tile, _: int) -> None:
    """Within a step, the level surface through the vehicle counts as a plane."""
    for i in lanes(tile):
        position = tile.position_world[i]
        _latitude, _longitude, above_sea, turn = _located(tile, i, position)
        up = rotate(turn, UP)
        tile.earth_turn[i] = turn
        tile.earth_level[i] = (*up, above_sea - tile.atmosphere_elevation[i] - dot(up, position))


def _derive_home(tile: Tile) -> None:
    for i in lanes(tile):
        if any_lane(is_round(tile, i)):
            latitude = cos_sin(tile.gnss_receivers[0].home_latitude[i] / 360.0)
            tile.home_latitude[i] = latitude
            tile.home_centred[i] = centred_from_geodetic(
                tile.earth_radius[i], tile.earth_flattening[i], latitude,
                tile.atmosphere_elevation[i])


EARTH_SHAPE = Model(
    locate, (Phase.BEFORE, *INSTANTS), SWITCHES, quantities=EARTH_CONSTANTS,
    outputs={'earth_turn': 4, 'earth_level': 4},
    constants={'home_latitude': 2, 'home_centred': 2}, derive=_derive_home)
