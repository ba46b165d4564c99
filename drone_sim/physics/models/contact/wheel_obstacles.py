"""The obstacle or the terrain that each wheel rolls on, as a plane for this step."""

import math

from drone_sim.kernel.lanes import Tile, Vector, lanes, large_kernel
from drone_sim.kernel.vectors import UP, ZERO, add_scaled, dot, subtract
from drone_sim.physics.geometry import bodies, contacts
from drone_sim.physics.geometry.rays import cast_ray
from drone_sim.physics.geometry.tables import BOX, vector_at
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.contact.collisions import top_obstacle_speed, want_those_near
from drone_sim.physics.models.contact.struts import coming_compression, is_down, placed
from drone_sim.physics.models.contact.wheels import SWITCHES

_STEEPEST = 0.3  # the upward part of a normal. Anything steeper is a wall, which the hull meets.
_LEAST_RADIUS = 0.02  # of the vehicle's reach. A mere point would slip through a mesh.


def _pressed_hub(wheel: Tile, lane: int, hub: Vector, strut: Vector, compression: float) -> Vector:
    return add_scaled(hub, compression, UP if wheel.is_skid[lane] > 0.0 else strut)


def _find_plane(tile: Tile, wheel: Tile, lane: int) -> None:
    """Of all that the compressed wheel may touch, as a ball, keep what compresses it most."""
    hub, strut = placed(tile, wheel, lane, tile.start_position[lane], tile.start_orientation[lane])
    radius = max(wheel.radius[lane], _LEAST_RADIUS * tile.hull_reach[lane])
    center = add_scaled(_pressed_hub(wheel, lane, hub, strut, wheel.compression[lane]),
                        radius - wheel.radius[lane], UP)
    count = contacts.meet_shapes(
        tile, 0, ((BOX, 0, 0), center, (ZERO, ZERO, ZERO)),
        contacts.side_of(tile, 0, radius, center), radius, bodies.bitmask_of(tile),
        top_obstacle_speed(tile, lane))
    most, found = -math.inf, tile.contacts
    for row in range(count):
        normal = vector_at(found, row, contacts.NORMAL)
        level = dot(normal, center) - radius + found[row, contacts.DEPTH]
        compression = coming_compression(tile, wheel, lane, hub, strut, normal, level)
        if normal[2] > _STEEPEST and compression > most:
            most, wheel.meets_obstacle[lane] = compression, 1.0
            wheel.obstacle[lane] = (*normal, level, *vector_at(found, row, contacts.OTHER_ARM),
                                    found[row, contacts.CONTACT_FRICTION])


@large_kernel
def wheel_obstacles(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        for wheel in tile.wheels:
            wheel.meets_obstacle[i] = 0.0
    for lane in range(tile.count if want_those_near(tile) else 0):
        if tile.is_wanted[lane] > 0.0:
            bodies.load_step(tile, lane, tile.bodies, 0)
            for index in range(tile.wheel_count):
                if is_down(tile.wheels[index], lane):
                    _find_plane(tile, tile.wheels[index], lane)


def is_on_sunken_wheel(tile: Tile, lane: int, time: float, center: Vector) -> bool:
    """Whether, with the centre of mass there, one is deeper in than the weight explains."""
    stiffness = 0.0
    for index in range(tile.wheel_count):
        stiffness += tile.wheels[index].stiffness[lane]
    for index in range(tile.wheel_count):
        wheel = tile.wheels[index]
        hub, strut = placed(tile, wheel, lane, center, tile.orientation[lane])
        sag = max(wheel.compression[lane], tile.mass[lane] * tile.gravity[lane] / stiffness)
        lowest = add_scaled(_pressed_hub(wheel, lane, hub, strut, sag),
                            contacts.OVERLAP_TOLERANCE_M - wheel.radius[lane], UP)
        if is_down(wheel, lane) and cast_ray(tile, lane, time, center, subtract(lowest, center),
                                             1.0)[0] < 1.0:
            return True
    return False


# An obstacle is its normal, its level along that, its velocity and its friction.
WHEEL_OBSTACLES = Model(wheel_obstacles, (Phase.AFTER,), SWITCHES, needs=('layouts',),
                        scratch={'wheel.meets_obstacle': 1, 'wheel.obstacle': 8})
