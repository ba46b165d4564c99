"""Contact with the ground: a spring, a damper and Coulomb friction at each contact point.

The forces are solved implicitly, for the velocity at the end of the step, by projected
Gauss-Seidel. So any stiffness is stable at any step, and friction holds without creeping. A step
that touches the ground is first-order accurate. Everything here is in the body frame.
"""

from drone_sim.physics.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    any_lane,
    in_lanes,
    kernel,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.physics.kernel.vectors import (
    ZERO,
    add,
    add_scaled,
    add_scaled_quaternion,
    choose,
    cross,
    dot,
    norm,
    normalized,
    quaternion_rate,
    rotate,
    rotate_back,
    scale,
    subtract,
    times_symmetric,
    up_in_body,
)
from drone_sim.physics.model import Model, Phase
from drone_sim.physics.models.propagate import get_motion, get_start, set_motion
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import FINITE, Quantity

# Most steps settle in the first passes. A hard impact on high friction needs many, and would gain
# energy if it were cut short.
_FINE_PASSES, _FINE_TOLERANCE_MPS = 24, 1e-9
_MAX_PASSES, _COARSE_TOLERANCE_MPS = 1000, 1e-5
_TINY = 1e-300

# What the impulses have added so far to the velocity and to the rate.
Change = tuple[Vector, Vector]


@kernel
def _turned(q: Quaternion, rate: Vector, duration: float) -> Quaternion:
    return normalized(add_scaled_quaternion(q, duration, quaternion_rate(q, rate)))


@kernel
def _pushed(tile: Tile, i: Lane, change: Change, arm: Vector, impulse: Vector) -> Change:
    return (add_scaled(change[0], tile.inverse_mass[i], impulse),
            add(change[1], times_symmetric(tile.inverse_inertia[i], cross(arm, impulse))))


@kernel
def _mobility(tile: Tile, i: Lane, arm: Vector, direction: Vector) -> Real:
    """The point's speed along a unit direction, per impulse along it."""
    lever = cross(arm, direction)
    return tile.inverse_mass[i] + dot(lever, times_symmetric(tile.inverse_inertia[i], lever))


@kernel
def _response(tile: Tile, i: Lane, arm: Vector, up: Vector, depth: Real) -> tuple[Real, ...]:
    """The factors of `_better_impulse`, which are the same in every pass."""
    # F·dt = k·dt·(end depth) + c·(change of depth), where the end depth is depth - dt·rising.
    gain = tile.contact_stiffness[i] * tile.dt + tile.contact_damping[i]
    at_rest = gain * depth - tile.contact_damping[i] * maximum(depth, 0.0)
    upward = _mobility(tile, i, arm, up)
    share = 1.0 / (1.0 + gain * tile.dt * upward)
    # The sum over two directions bounds the mobility in every direction of the plane.
    q = tile.start_orientation[i]
    sliding = (_mobility(tile, i, arm, rotate_back(q, (1.0, 0.0, 0.0)))
               + _mobility(tile, i, arm, rotate_back(q, (0.0, 1.0, 0.0))))
    return 1.0 - share, share * at_rest, share * gain * tile.dt, 1.0 / sliding


@kernel
def _better_impulse(tile: Tile, i: Lane, point: Tile, up: Vector, velocity: Vector) -> Vector:
    """The impulse that would be right if no other point's changed."""
    impulse = point.impulse[i]
    kept, at_rest, per_speed, sliding_mass = point.response[i]
    normal = maximum(kept * dot(impulse, up) + at_rest - per_speed * dot(velocity, up), 0.0)
    holding = add_scaled(impulse, -sliding_mass, velocity)
    holding = add_scaled(holding, -dot(holding, up), up)
    grip = minimum(tile.contact_friction[i] * normal / maximum(norm(holding), _TINY), 1.0)
    return add_scaled(scale(grip, holding), normal, up)


@kernel
def _find_points(tile: Tile, i: Lane, up: Vector, height: Real, travel: Real) -> Change:
    """Mark the points that may touch, and apply their last impulses as a first guess."""
    change = (scale(0.0, up), scale(0.0, up))
    start_up = up_in_body(tile.start_orientation[i])
    for index in range(tile.point_count):
        point = tile.points[index]
        x, y, z, radius = (tile.outline[index, 0], tile.outline[index, 1], tile.outline[index, 2],
                           tile.outline[index, 3])
        centre = subtract((x, y, z), tile.center_of_mass[i])
        depth = radius - height - dot(centre, start_up)
        near = depth > -travel
        point.near[i] = where(near, 1.0, 0.0)
        point.impulse[i] = choose(near & (tile.on_ground[i] > 0.0), point.impulse[i], ZERO)
        if any_lane(near):
            arm = add_scaled(centre, -radius, up)
            point.arm[i], point.response[i] = arm, _response(tile, i, arm, up, depth)
            change = _pushed(tile, i, change, arm, point.impulse[i])
    return change


def ground(tile: Tile, _: int) -> None:
    dt = tile.dt
    for i in lanes(tile):
        height = tile.start_position[i][2] - tile.ground_height[i]
        reach, speed = tile.contact_reach[i], abs(tile.velocity_world[i][2])
        rate = tile.rate_body[i]
        # Twice the free travel, since an impact at one point can speed up another.
        travel = 2.0 * dt * (speed + reach * (abs(rate[0]) + abs(rate[1]) + abs(rate[2])))
        if not any_lane(height - travel < reach):
            tile.on_ground[i] = 0.0
            continue

        free, start = get_motion(tile, i), get_start(tile, i)
        # At the step's starting attitude, a rolling body would gain energy.
        midway = _turned(start[2], rate, 0.5 * dt)
        up, velocity = up_in_body(midway), rotate_back(midway, free[1])
        change = _find_points(tile, i, up, height, travel)
        # A lane that has converged is left alone, whatever its neighbours still need.
        unsettled, load = height - travel < reach, in_lanes(0.0)
        for count in range(_MAX_PASSES):
            # With high friction, whole corrections can flip between a hard push and none.
            share = 1.0 if count < 2 else 0.5
            correction = load = in_lanes(0.0)
            for index in range(tile.point_count):
                point = tile.points[index]
                near = point.near[i] > 0.0
                if any_lane(near):
                    arm, old = point.arm[i], point.impulse[i]
                    moving = add(add(velocity, change[0]), cross(add(rate, change[1]), arm))
                    better = add_scaled(old, share, subtract(
                        _better_impulse(tile, i, point, up, moving), old))
                    new = choose(near & unsettled, better, old)
                    point.impulse[i], extra = new, subtract(new, old)
                    change = _pushed(tile, i, change, arm, extra)
                    correction, load = correction + dot(extra, extra), load + dot(new, up)
            tolerance = _FINE_TOLERANCE_MPS if count + 1 < _FINE_PASSES else _COARSE_TOLERANCE_MPS
            unsettled = correction > tile.mass[i] * tile.mass[i] * tolerance**2
            if not any_lane(unsettled):
                break

        touching = load > 0.0
        tile.on_ground[i] = where(touching, 1.0, 0.0)
        end_velocity, end_rate = add(free[1], rotate(midway, change[0])), add(rate, change[1])
        q = _turned(start[2], end_rate, dt)
        set_motion(tile, i, (
            choose(touching, add_scaled(start[0], dt, end_velocity), free[0]),
            choose(touching, end_velocity, free[1]),
            (where(touching, q[0], free[2][0]), where(touching, q[1], free[2][1]),
             where(touching, q[2], free[2][2]), where(touching, q[3], free[2][3])),
            choose(touching, end_rate, rate)))


def _derive_reach(tiles: Tiles) -> None:
    # Every vehicle has the same shape, so one bounding sphere about the origin serves.
    points = tiles.vehicle.contact_points
    about_origin = ((points[:, :3]**2).sum(axis=-1)**0.5 + points[:, 3]).max()
    tiles.write('contact_reach', about_origin + abs(tiles.read('center_of_mass')).sum(axis=-1))


GROUND = Model(
    ground, (Phase.AFTER,),
    quantities=(
        Quantity('ground.height', 'm', 'Height of the ground in the world frame', FINITE),
        Quantity('on_ground', '1', '1 while the ground or an obstacle carries it, else 0')),
    outputs={'contact_reach': 1, 'point.impulse': 3, 'point.near': 1,
             'point.arm': 3, 'point.response': 4},
    derive=_derive_reach, derived_from=('center_of_mass',))
