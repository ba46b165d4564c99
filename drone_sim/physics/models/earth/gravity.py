"""Gravity, and what the Earth's turning adds to the equations of motion.

Velocities and body rates are those against the Earth, so the air and the ground see them as ever.
"""

from drone_sim.kernel.lanes import Lane, Quaternion, Tile, Vector, any_lane, lanes, sqrt
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_cross,
    add_where,
    choose,
    cross,
    dot,
    point_position,
    point_velocity,
    rotate_back,
    scale,
    times_symmetric,
)
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.earth.shape import SWITCHES, centred_from_world, is_round
from drone_sim.physics.models.motion.origin import origin_arm


def earth_rate_world(tile: Tile, i: Lane) -> Vector:
    cosine, sine = tile.home_latitude[i]
    return choose(is_round(tile, i), scale(tile.earth_rate[i], (0.0, cosine, sine)), ZERO)


def inertial_rate(tile: Tile, i: Lane, orientation: Quaternion, rate: Vector) -> Vector:
    """A body rate against the stars, as a gyroscope feels it."""
    if any_lane(is_round(tile, i)):
        return add(rate, rotate_back(orientation, earth_rate_world(tile, i)))
    return rate


def _round_gravity(tile: Tile, i: Lane, position: Vector) -> Vector:
    """Gravitation with J2, and the centrifugal acceleration."""
    x, y, z = point = centred_from_world(tile, i, position)
    per_square, radius, rate = 1.0 / dot(point, point), tile.earth_radius[i], tile.earth_rate[i]
    pull = tile.earth_gm[i] * per_square * sqrt(per_square)
    bulge = 1.5 * tile.earth_j2[i] * radius * radius * per_square
    inward = pull * (1.0 + bulge * (1.0 - 5.0 * z * z * per_square))
    spread, northward = rate * rate - inward, -z * (inward + 2.0 * pull * bulge)
    cosine, sine = tile.home_latitude[i]
    return (spread * y, cosine * northward - sine * spread * x,
            sine * northward + cosine * spread * x)


def free_fall_at(tile: Tile, i: Lane, position: Vector, velocity: Vector) -> Vector:
    """The acceleration in the world of a point that nothing pushes: gravity, and Coriolis'."""
    flat = (0.0, 0.0, -tile.gravity[i])
    if any_lane(is_round(tile, i)):
        falling = add_cross(_round_gravity(tile, i, position), velocity,
                            scale(2.0, earth_rate_world(tile, i)))
        return choose(is_round(tile, i), falling, flat)
    return flat


def free_fall(tile: Tile, i: Lane, arm: Vector) -> Vector:
    """The same, of the body's point that is `arm` from the centre of mass."""
    if not any_lane(is_round(tile, i)):  # Then it is the same everywhere.
        return free_fall_at(tile, i, ZERO, ZERO)
    orientation = tile.orientation[i]
    return free_fall_at(
        tile, i, point_position(tile.position_world[i], orientation, arm),
        point_velocity(tile.velocity_world[i], orientation, tile.rate_body[i], arm))


def free_fall_of_origin(tile: Tile, i: Lane) -> Vector:
    """Added to the reported specific force, it gives the acceleration of the body's frame."""
    return free_fall(tile, i, origin_arm(tile, i))


def gravity_world(tile: Tile, i: Lane) -> Vector:
    """What a plumb line at the centre of mass shows."""
    return free_fall_at(tile, i, tile.position_world[i], ZERO)


def turning_earth(tile: Tile, _: int) -> None:
    """It corrects the accelerations of the flat Earth."""
    for i in lanes(tile):
        applies = is_round(tile, i)
        x, y, z = free_fall_at(tile, i, tile.position_world[i], tile.velocity_world[i])
        add_where(applies, tile.acceleration_world, i, 1.0, (x, y, z + tile.gravity[i]))

        # Euler's equations hold for the sum of the two rates. These are the terms that it adds.
        inertia, rate = tile.inertia[i], tile.rate_body[i]
        earth = rotate_back(tile.orientation[i], earth_rate_world(tile, i))
        torque = times_symmetric(inertia, cross(rate, earth))
        torque = add_cross(torque, times_symmetric(inertia, rate), earth)
        torque = add_cross(torque, times_symmetric(inertia, earth), add(rate, earth))
        add_where(applies, tile.torque_body, i, 1.0, torque)  # for the PyBullet engine
        add_where(applies, tile.angular_acceleration_body, i, 1.0,
                  times_symmetric(tile.inverse_inertia[i], torque))


TURNING_EARTH = Model(turning_earth, FORCES, SWITCHES)
