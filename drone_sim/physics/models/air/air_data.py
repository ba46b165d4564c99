"""The airspeed of the centre of mass, and its two angles to the nose."""

from drone_sim.kernel.elementary import atan2
from drone_sim.kernel.lanes import Lane, Tile, Vector, lanes, sqrt
from drone_sim.kernel.vectors import in_axes, norm
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.quantity import Array, Quantity


def forward_right_down(rotation: Array) -> Array:
    """The three axes in a row, from a frame whose own point forward, left and up."""
    return (rotation * (1, -1, -1)).T.ravel()


def speed_and_angles(tile: Tile, i: Lane) -> Vector:
    u, v, w = air = in_axes(tile.nose_axes[i], airspeed_body(tile, i))
    return norm(air), atan2(w, u), atan2(v, sqrt(u * u + w * w))


def air_data(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.air_speed[i], tile.air_angle_of_attack[i], tile.air_sideslip[i] = speed_and_angles(
            tile, i)


# It is switched on when one of its properties is first read.
AIR_DATA = Model(
    air_data, (Phase.OBSERVE,), switches=('air_is_read',),
    quantities=(Quantity('air.speed', 'm/s', 'True airspeed of the centre of mass'),
                Quantity('air.angle_of_attack', 'rad', 'Positive with the air from below'),
                Quantity('air.sideslip', 'rad', 'Positive with the air from the right')),
    constants={'air_is_read': 1, 'nose_axes': 9},
    describe=lambda vehicle, _: {'nose_axes': forward_right_down(vehicle.wings.body_from_nose)})
