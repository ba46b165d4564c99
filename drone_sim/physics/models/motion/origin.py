"""The body frame's origin. The state is that of the centre of mass."""

from drone_sim.kernel.lanes import Lane, Tile, Vector
from drone_sim.kernel.vectors import point_position, point_velocity, scale


def origin_arm(tile: Tile, i: Lane) -> Vector:
    return scale(-1.0, tile.center_of_mass[i])


def origin_position(tile: Tile, i: Lane) -> Vector:
    return point_position(tile.position_world[i], tile.orientation[i], origin_arm(tile, i))


def origin_velocity(tile: Tile, i: Lane) -> Vector:
    return point_velocity(tile.velocity_world[i], tile.orientation[i], tile.rate_body[i],
                          origin_arm(tile, i))
