"""Where a wheel is, and how far a surface presses it in."""

from drone_sim.kernel.lanes import Lane, Quaternion, Real, Tile, Vector, maximum, where
from drone_sim.kernel.vectors import add_scaled, dot, point_position, rotate, subtract
from drone_sim.physics.models.airframe.servos import own_turn

# The cosine between a strut and a surface's normal, below which the strut bends and doesn't slide.
LEAST_COSINE = 0.5
RETRACTED = 0.01  # From here on, a wheel touches nothing.


def mount_of(tile: Tile, wheel: Tile, i: Lane) -> tuple[Vector, Vector, Vector]:
    """Its hub from the centre of mass, its forward axis and its strut's, in the body frame.

    It follows its own hinges, so that those need not be worked out in the air.
    """
    rest = wheel.rest[i]
    hub, forward, strut = rest[0:3], rest[3:6], rest[6:9]
    index = int(wheel.hinge[0]) - 1
    while index >= 0:
        hinge = tile.hinges[index]
        turn, pivot = own_turn(tile, hinge, i), hinge.position[i]
        hub = point_position(pivot, turn, subtract(hub, pivot))
        forward, strut, index = rotate(turn, forward), rotate(turn, strut), int(hinge.parent[0])
    return subtract(hub, tile.center_of_mass[i]), forward, strut


def placed(tile: Tile, wheel: Tile, i: Lane, position: Vector, q: Quaternion,
           ) -> tuple[Vector, Vector]:
    """Its hub and its strut's axis in the world, with the centre of mass at `position`."""
    hub, _, strut = mount_of(tile, wheel, i)
    return point_position(position, q, hub), rotate(q, strut)


def is_down(wheel: Tile, i: Lane) -> Real:
    return maximum(wheel.retracted[i], wheel.driven_retracted[i]) < RETRACTED


def leverage(wheel: Tile, i: Lane, strut: Vector, normal: Vector) -> Real:
    """Its compression over its depth in a surface. A skid gives way alike in all directions."""
    return where(wheel.is_skid[i] > 0.0, 1.0, 1.0 / maximum(dot(strut, normal), LEAST_COSINE))


def depth_in(wheel: Tile, i: Lane, hub: Vector, normal: Vector, level: Real) -> Real:
    """Of the unloaded wheel, in the plane of the points x with normal·x = level."""
    return level + wheel.radius[i] - dot(normal, hub)


def coming_compression(tile: Tile, wheel: Tile, i: Lane, hub: Vector, strut: Vector,
                       normal: Vector, level: Real) -> Real:
    """At the step's end. Chosen by the one at its start, a slope would be met too late."""
    later = add_scaled(hub, tile.dt, tile.velocity_world[i])
    return depth_in(wheel, i, later, normal, level) * leverage(wheel, i, strut, normal)
