"""The reported state: that of the body frame's origin, not of the centre of mass."""

from drone_sim.kernel.lanes import Lane, Tile, Vector, lanes
from drone_sim.kernel.vectors import (
    add,
    choose,
    cross,
    rotate_back,
    scale,
    subtract,
)
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.earth.gravity import free_fall
from drone_sim.physics.models.motion.origin import origin_arm, origin_position, origin_velocity

# The rows of the field `report`.
POSITION, VELOCITY, ORIENTATION = slice(0, 3), slice(3, 6), slice(6, 10)
ANGULAR_VELOCITY, SPECIFIC_FORCE = slice(10, 13), slice(13, 16)
REPORT_ROWS = SPECIFIC_FORCE.stop


def felt_accelerations(tile: Tile, i: Lane) -> tuple[Vector, Vector]:
    """With contact: that of the centre of mass in the world, and the angular one in the body."""
    # Contact acts by impulses, so during it the latest step's mean stands for the instant.
    touching = tile.on_ground[i] + tile.collision_active[i] > 0.0
    per_dt = 1.0 / tile.dt
    return (choose(touching,
                   scale(per_dt, subtract(tile.velocity_world[i], tile.start_velocity[i])),
                   tile.acceleration_world[i]),
            choose(touching, scale(per_dt, subtract(tile.rate_body[i], tile.start_rate[i])),
                   tile.angular_acceleration_body[i]))


def specific_force(tile: Tile, i: Lane, arm: Vector) -> Vector:
    """At the point `arm` from the centre of mass, in the body frame."""
    (linear, angular), rate = felt_accelerations(tile, i), tile.rate_body[i]
    at_centre = rotate_back(tile.orientation[i], subtract(linear, free_fall(tile, i, arm)))
    return add(at_centre, add(cross(angular, arm), cross(rate, cross(rate, arm))))


def report(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        tile.report[i] = (origin_position(tile, i) + origin_velocity(tile, i) + tile.orientation[i]
                          + tile.rate_body[i] + specific_force(tile, i, origin_arm(tile, i)))


REPORT = Model(report, (Phase.OBSERVE,), scratch={'report': REPORT_ROWS})
