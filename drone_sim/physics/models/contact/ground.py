"""Contact with the ground, at each contact point, by the law in impulses.py.

A step that touches the ground is first-order accurate. Everything here is in the body frame.
"""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    minimum,
    where,
)
from drone_sim.kernel.vectors import (
    ZERO,
    absolute,
    add,
    add_cross,
    add_scaled,
    choose,
    dot,
    norm,
    rotate,
    rotate_back,
    scale,
    subtract,
    up_in_body,
)
from drone_sim.physics.geometry.tables import vector_at
from drone_sim.physics.model import Model, Part, Phase
from drone_sim.physics.models.contact import impulses
from drone_sim.physics.models.contact.impulses import (
    Inverses,
    Motion,
    mobility,
    pushed,
    turned,
)
from drone_sim.physics.models.motion.propagate import START, get_motion, set_motion
from drone_sim.quantity import FINITE, NOT_NEGATIVE, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.contact import contact_constants
from drone_sim.vehicle.parts.wheel import Wheel

# What the passes leave would make a standing vehicle creep, and a rolling one gain energy. It does
# no harm to one that loses this much to friction, and the next step carries on from its impulses.
_FINE_PASSES, _FINE_PASSES_SLIDING, _SLIDING_W_PER_KG = 24, 1, 0.001
_RELATIVE_TOLERANCE = 1e-6  # of the vehicle's speed; ten times this lets a ball gain energy


def friction_on_ground(tile: Tile, i: Lane) -> Real:
    return minimum(tile.contact_friction[i], tile.ground_friction[i])


def _inverses(tile: Tile, i: Lane) -> Inverses:
    return tile.inverse_mass[i], tile.inverse_inertia[i]


def _find_points(tile: Tile, i: Lane, up: Vector, height: Real, travel: Real,
                 ) -> tuple[Motion, int]:
    """List and count the points that may touch, and apply their last impulses as a guess."""
    change, near_count = (scale(0.0, up), scale(0.0, up)), 0
    q = tile.start_orientation[i]
    start_up = up_in_body(q)
    origin_height = height - dot(tile.center_of_mass[i], start_up)
    east, north = rotate_back(q, (1.0, 0.0, 0.0)), rotate_back(q, (0.0, 1.0, 0.0))
    for index in range(tile.point_count):
        point = tile.points[index]
        center, radius = vector_at(tile.outline, index, 0), tile.outline[index, 3]
        depth = radius - origin_height - dot(center, start_up)
        near = depth > -travel
        a, b, c = absolute(point.impulse[i])
        if any_lane(near | (a + b + c > 0.0)):
            point.near[i] = where(near, 1.0, 0.0)
            point.impulse[i] = choose(near & (tile.on_ground[i] > 0.0), point.impulse[i], ZERO)
            arm = add_scaled(subtract(center, tile.center_of_mass[i]), -radius, up)
            point.arm[i], inverses = arm, _inverses(tile, i)
            point.response[i] = impulses.response(
                tile.contact_stiffness[i], tile.contact_damping[i], tile.dt, depth,
                (mobility(inverses, arm, east), mobility(inverses, arm, north),
                 mobility(inverses, arm, up)))
            change = pushed(inverses, change, arm, point.impulse[i])
            tile.near_points[near_count, 0] = index
            near_count += 1
    return change, near_count


@large_kernel
def ground(tile: Tile, _: int) -> None:
    dt = tile.dt
    for i in lanes(tile):
        # The step of a vehicle that meets anything else has been solved, with the ground in it.
        height = where(tile.is_solved[i] > 0.0, 1e30,
                       tile.start_position[i][2] - tile.ground_height[i])
        reach, speed = tile.contact_reach[i], abs(tile.velocity_world[i][2])
        rate = tile.rate_body[i]
        # Twice the free travel, since an impact at one point can speed up another.
        travel = 2.0 * dt * (speed + reach * (abs(rate[0]) + abs(rate[1]) + abs(rate[2])))
        if not any_lane(height - travel < reach):
            tile.on_ground[i] = 0.0
            # As below. One that an obstacle carries would later take these for its guess.
            for index in range(tile.point_count if any_lane(tile.is_solved[i] > 0.0) else 0):
                tile.points[index].impulse[i] = ZERO
            continue

        free, start = get_motion(tile, i), get_motion(tile, i, START)
        # At the step's starting attitude, a rolling body would gain energy.
        midway = turned(start[2], rate, 0.5 * dt)
        up, velocity = up_in_body(midway), rotate_back(midway, free[1])
        change, near_count = _find_points(tile, i, up, height, travel)
        # A lane that has converged is left alone, whatever its neighbours still need.
        unsettled = height - travel < reach
        friction = friction_on_ground(tile, i)
        fine = impulses.FINE_TOLERANCE_MPS + _RELATIVE_TOLERANCE * (
            norm(start[1]) + reach * norm(start[3]))
        for count in range(impulses.MAX_PASSES):
            correction = loss = 0.0
            share = impulses.share_of_pass(count)
            for row in range(near_count):
                point = tile.points[int(tile.near_points[row, 0])]
                near = (point.near[i] > 0.0) & unsettled
                if any_lane(near):
                    arm, old = point.arm[i], point.impulse[i]
                    moving = add_cross(add(velocity, change[0]), add(rate, change[1]), arm)
                    better = impulses.better_impulse(old, point.response[i], friction, up, moving)
                    extra = choose(near, scale(share, subtract(better, old)), ZERO)
                    point.impulse[i] = add(old, extra)
                    change = pushed(_inverses(tile, i), change, arm, extra)
                    correction += dot(extra, extra)
                    loss -= where(near, dot(old, moving), 0.0)
            fine_passes = where(loss > _SLIDING_W_PER_KG * dt * tile.mass[i], _FINE_PASSES_SLIDING,
                                _FINE_PASSES)
            tolerance = where(count + 1.0 < fine_passes, fine, impulses.COARSE_TOLERANCE_MPS)
            unsettled = correction > tile.mass[i] * tile.mass[i] * tolerance * tolerance
            if not any_lane(unsettled):
                break

        load = 0.0
        for row in range(near_count):
            load += dot(tile.points[int(tile.near_points[row, 0])].impulse[i], up)
        touching = load > 0.0
        tile.on_ground[i] = where(touching, 1.0, 0.0)
        end_velocity, end_rate = add(free[1], rotate(midway, change[0])), add(rate, change[1])
        q = turned(start[2], end_rate, dt)
        set_motion(tile, i, (
            choose(touching, add_scaled(start[0], dt, end_velocity), free[0]),
            choose(touching, end_velocity, free[1]),
            (*choose(touching, q[:3], free[2][:3]), where(touching, q[3], free[2][3])),
            choose(touching, end_rate, rate)))


def _reach_of(wheel: Wheel, vehicle: Vehicle) -> float:
    """From the body frame's origin, however the servos above it turn."""
    hinges = [hinge.position for hinge in vehicle.linkage.above(wheel.link)]
    steps = np.diff([wheel.position, *hinges, np.zeros(3)], axis=0)
    return float(np.linalg.norm(steps, axis=1).sum() + wheel.radius)


def _describe(vehicle: Vehicle, dt: float) -> dict[str, ArrayLike]:
    points = vehicle.contact_points
    constants = contact_constants(vehicle.mass, dt, vehicle.constants)
    radius = ((points[:, :3]**2).sum(axis=-1)**0.5 + points[:, 3]).max()
    wheel_reach = max((_reach_of(wheel, vehicle) for wheel in vehicle.wheels), default=0.0)
    return {'outline': points, 'near_points': np.zeros(len(points)),
            'outline_radius': max(radius, wheel_reach), 'wheel_reach': wheel_reach,
            **{f'contact_{name}': value for name, value in constants.items()}}


def _derive_reach(tile: Tile) -> None:
    for i in lanes(tile):
        x, y, z = tile.center_of_mass[i]
        tile.contact_reach[i] = tile.outline_radius[i] + (abs(x) + abs(y) + abs(z))


GROUND = Model(
    ground, (Phase.AFTER,),
    parts=(Part('point', 'points', lambda vehicle: [()] * len(vehicle.contact_points)),),
    quantities=(
        Quantity('ground.height', 'm', 'Height of the ground in the world frame', FINITE),
        Quantity('ground.friction', '1',
                 'Friction of the ground; the smaller of this and contact.friction applies',
                 NOT_NEGATIVE, default=1e6),
        Quantity('on_ground', '1', '1 while the ground or an obstacle carries it, else 0')),
    outputs={'point.impulse': 3}, scratch={'point.near': 1, 'point.arm': 3, 'point.response': 4},
    constants={'contact_reach': 1, 'outline_radius': 1, 'wheel_reach': 1}, tables={'outline': 4},
    workspaces={'near_points': 1}, describe=_describe, derive=_derive_reach)
