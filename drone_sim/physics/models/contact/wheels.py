"""Wheels: a spring, a damper and friction, as impulses over one step. docs/wheels.md has the laws.

They correct the motion that the step would have had in the air, and the hull's contacts then
correct that. Each of the two allows for the other's latest impulse, so a vehicle that stands on
both does not creep. Everything is in the body frame, as that is in the middle of the step.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.elementary import TURNS_PER_RAD, atan2, clamp, cos_sin
from drone_sim.kernel.lanes import (
    Lane,
    Quaternion,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    large_kernel,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import (
    UP,
    ZERO,
    absolute,
    add,
    add_scaled,
    add_where,
    choose,
    cross,
    dot,
    norm,
    point_position,
    rotate,
    rotate_back,
    scale,
    subtract,
    times_symmetric,
)
from drone_sim.physics.curves import curve_at
from drone_sim.physics.model import Model, Phase, numbered_part
from drone_sim.physics.models.contact import impulses
from drone_sim.physics.models.contact.impulses import Motion, turned
from drone_sim.physics.models.contact.struts import (
    LEAST_COSINE,
    coming_compression,
    depth_in,
    is_down,
    leverage,
    mount_of,
)
from drone_sim.physics.models.motion.propagate import START, get_motion, set_motion
from drone_sim.quantity import FRACTION, MODERATE, Quantity
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.wheel import WHEEL_CONSTANTS
from drone_sim.vehicle.xml.curve import corners_of

SWITCHES = ('wheel.stiffness',)

# A wheel pushes along three directions. Each has a row in the solver: the direction, the torque of
# a unit impulse along it, the body rate which that gives, and the surface's own speed along it.
_NORMAL, _ROLL, _SIDE = 'normal_row', 'roll_row', 'side_row'
_ROW_SIZE = 10
_WHOLE_PASSES, _MAX_PASSES = 8, 100
_RELATIVE_TOLERANCE = 1e-7  # of the vehicle's speed
_SLIDING_MPS = 3e-4
_TINY = 1e-30

# A normal, the depth in the surface, the surface's velocity, and its friction.
Surface = tuple[Vector, Real, Vector, Real]


def _surface_under(tile: Tile, wheel: Tile, i: Lane, hub: Vector, strut: Vector) -> Surface:
    """In the world: the ground, or an obstacle that compresses the wheel more."""
    normal, depth = UP, depth_in(wheel, i, hub, UP, tile.ground_height[i])
    velocity, friction = ZERO, tile.ground_friction[i]
    if len(tile.layouts):
        found = wheel.obstacle[i]
        other_depth = depth_in(wheel, i, hub, found[0:3], found[3])
        is_higher = (wheel.meets_obstacle[i] > 0.0) & (
            coming_compression(tile, wheel, i, hub, strut, found[0:3], found[3])
            > coming_compression(tile, wheel, i, hub, strut, UP, tile.ground_height[i]))
        normal, depth = choose(is_higher, found[0:3], UP), where(is_higher, other_depth, depth)
        velocity = choose(is_higher, found[4:7], ZERO)
        friction = where(is_higher, found[7], friction)
    return normal, depth, velocity, friction


def _set_row(tile: Tile, wheel: Tile, i: Lane, name: str, arm: Vector, direction: Vector,
             surface_velocity: Vector) -> Real:
    """Return the point's speed along the direction, per impulse."""
    lever = cross(arm, direction)
    turn = times_symmetric(tile.inverse_inertia[i], lever)
    getattr(wheel, name)[i] = (*direction, *lever, *turn, dot(direction, surface_velocity))
    return tile.inverse_mass[i] + dot(lever, turn)


def _speed(row: tuple[Real, ...], motion: Motion) -> Real:
    return dot(row[0:3], motion[0]) + dot(row[3:6], motion[1]) - row[9]


def _pushed(tile: Tile, i: Lane, motion: Motion, row: tuple[Real, ...], impulse: Real) -> Motion:
    return (add_scaled(motion[0], impulse * tile.inverse_mass[i], row[0:3]),
            add_scaled(motion[1], impulse, row[6:9]))


def _rolling_direction(wheel: Tile, i: Lane, forward: Vector, strut: Vector, normal: Vector,
                       ) -> Vector:
    steer = wheel.steer[i] + wheel.driven_steer[i]
    if any_lane(steer != 0.0):
        cosine, sine = cos_sin(TURNS_PER_RAD * steer)
        steered = add_scaled(scale(cosine, forward), sine, cross(strut, forward))
        forward = choose(steer != 0.0, steered, forward)
    along = add_scaled(forward, -dot(forward, normal), normal)
    along = choose(dot(along, along) > 1e-12, along, strut)  # It stands on its nose.
    return scale(1.0 / norm(along), along)


def _side_share(tile: Tile, wheel: Tile, i: Lane, slip_angle: Real) -> Real:
    """The side force, as a share of all its grip."""
    first, end = int(wheel.first_corner[0]), int(wheel.end_corner[0])
    if end > first:
        return curve_at(tile.cornering_corners, first, end, wheel.first_share[i], slip_angle)
    return minimum(wheel.cornering[i] * slip_angle / maximum(wheel.friction[i], _TINY), 1.0)


def _set_grip(tile: Tile, wheel: Tile, i: Lane, start: Motion, surface_friction: Real) -> None:
    """The most force along and across it, over the load; and how readily it slips sideways."""
    ahead, aside = abs(_speed(wheel.roll_row[i], start)), abs(_speed(wheel.side_row[i], start))
    friction, rolling = minimum(wheel.friction[i], surface_friction), wheel.rolling_friction[i]
    asked = maximum(maximum(wheel.brake[i], tile.wheels_brake[i]), wheel.driven_brake[i])
    brake = wheel.max_brake[i] * minimum(asked, 1.0)
    along = minimum(rolling + brake * (wheel.friction[i] - rolling), surface_friction)
    across, slip_speed = along, 0.0 * along
    if wheel.is_skid[0] > 0.0:
        sliding = minimum(wheel.sliding_friction[i], surface_friction)
        along = where(ahead * ahead + aside * aside > _SLIDING_MPS**2, sliding, friction)
    elif wheel.swivels[0] == 0.0:
        # The side force is a damper that gives the tyre's force at the present slip. At a
        # standstill it is infinitely stiff, so the wheel holds.
        aside = maximum(aside, 1e-6 * ahead + _TINY)
        share = _side_share(tile, wheel, i, atan2(aside, ahead))
        across = friction * maximum(share, 1.0)
        slip_speed = aside / maximum(friction * share, _TINY * _TINY)
    wheel.grip[i] = along, across, slip_speed


def _prepare(tile: Tile, wheel: Tile, i: Lane, midway: Quaternion, start: Motion, travel: Real,
             ) -> Real:
    """Return whether it may touch in this step."""
    q = tile.start_orientation[i]
    hub, forward, strut = mount_of(tile, wheel, i)
    normal, depth, velocity, friction = _surface_under(
        tile, wheel, i, point_position(tile.start_position[i], q, hub), rotate(q, strut))
    is_near = (depth > -travel) & is_down(wheel, i)
    wheel.is_near[i] = where(is_near, 1.0, 0.0)
    wheel.impulse[i] = choose(is_near, wheel.impulse[i], ZERO)
    if any_lane(is_near):
        ratio = leverage(wheel, i, strut, rotate_back(q, normal))
        normal, velocity = rotate_back(midway, normal), rotate_back(midway, velocity)
        slides = (wheel.is_skid[i] == 0.0) & (dot(strut, normal) > LEAST_COSINE)
        shift = choose(slides, scale(ratio, strut), normal)
        arm = add_scaled(add_scaled(hub, maximum(depth, 0.0), shift), -wheel.radius[i], normal)
        roll = _rolling_direction(wheel, i, forward, strut, normal)
        mobilities = (_set_row(tile, wheel, i, _ROLL, arm, roll, velocity),
                      _set_row(tile, wheel, i, _SIDE, arm, cross(normal, roll), velocity),
                      _set_row(tile, wheel, i, _NORMAL, arm, normal, velocity))
        rate = -ratio * _speed(wheel.normal_row[i], start)
        damping = where(rate >= 0.0, wheel.damping[i] + wheel.quadratic_damping[i] * rate,
                        wheel.rebound_damping[i] - wheel.quadratic_rebound_damping[i] * rate)
        wheel.response[i] = impulses.response(
            ratio * ratio * wheel.stiffness[i], ratio * ratio * damping, tile.dt, depth,
            mobilities)
        wheel.mobilities[i], wheel.pressing[i] = mobilities[0:2], (depth, ratio)
        _set_grip(tile, wheel, i, start, friction)
    return is_near


def _improve(tile: Tile, wheel: Tile, i: Lane, motion: Motion, share: Real) -> tuple[Motion, Real]:
    """Take this share of the way to the impulse that would be right if no other changed.

    Return the new motion, and the square of the change.
    """
    (load, roll, side), (along, across, slip_speed) = wheel.impulse[i], wheel.grip[i]
    kept, at_rest, per_speed, sliding_mass = wheel.response[i]
    better = maximum(kept * load + at_rest - per_speed * _speed(wheel.normal_row[i], motion), 0.0)
    more_load = share * (better - load)
    motion, load = _pushed(tile, i, motion, wheel.normal_row[i], more_load), load + more_load
    ahead = _speed(wheel.roll_row[i], motion)
    if wheel.swivels[0] > 0.0:
        x = roll - sliding_mass * ahead
        y = side - sliding_mass * _speed(wheel.side_row[i], motion)
        held = minimum(along * load / maximum(sqrt(x * x + y * y), _TINY), 1.0)
        more_roll, more_side = share * (held * x - roll), share * (held * y - side)
        motion = _pushed(tile, i, motion, wheel.roll_row[i], more_roll)
    else:
        roll_mobility, side_mobility = wheel.mobilities[i]
        better = clamp(roll - ahead / roll_mobility, -along * load, along * load)
        more_roll = share * (better - roll)
        motion = _pushed(tile, i, motion, wheel.roll_row[i], more_roll)
        better = load * (side_mobility * side - _speed(wheel.side_row[i], motion)) / (
            load * side_mobility + slip_speed)
        more_side = share * (clamp(better, -across * load, across * load) - side)
    wheel.impulse[i] = load, roll + more_roll, side + more_side
    more = more_load, more_roll, more_side
    return _pushed(tile, i, motion, wheel.side_row[i], more_side), dot(more, more)


def _chosen(condition: Real, one: Motion, other: Motion) -> Motion:
    return choose(condition, one[0], other[0]), choose(condition, one[1], other[1])


def _solve(tile: Tile, i: Lane, motion: Motion, is_unsettled: Real) -> Motion:
    """By projected Gauss-Seidel, from the latest step's impulses."""
    tolerance = tile.mass[i] * (impulses.FINE_TOLERANCE_MPS
                                + _RELATIVE_TOLERANCE * norm(motion[0]))
    for wheel in tile.wheels:
        if any_lane(wheel.is_near[i] > 0.0):
            load, roll, side = wheel.impulse[i]
            guess = _pushed(tile, i, motion, wheel.normal_row[i], load)
            guess = _pushed(tile, i, guess, wheel.roll_row[i], roll)
            guess = _pushed(tile, i, guess, wheel.side_row[i], side)
            motion = _chosen(wheel.is_near[i] > 0.0, guess, motion)
    for count in range(_MAX_PASSES):
        correction = 0.0
        for wheel in tile.wheels:
            # A lane that has converged is left alone, whatever its neighbours still need.
            is_open = (wheel.is_near[i] > 0.0) & is_unsettled
            if any_lane(is_open):
                old = wheel.impulse[i]
                better, square = _improve(tile, wheel, i, motion,
                                          1.0 if count < _WHOLE_PASSES else 0.5)
                wheel.impulse[i] = choose(is_open, wheel.impulse[i], old)
                motion = _chosen(is_open, better, motion)
                correction += where(is_open, square, 0.0)
        is_unsettled = correction > tolerance * tolerance
        if not any_lane(is_unsettled):
            break
    return motion


def _report(tile: Tile, i: Lane, motion: Motion) -> Real:
    """Return whether any wheel carries a load."""
    total = 0.0
    for wheel in tile.wheels:
        (depth, ratio), rising = wheel.pressing[i], _speed(wheel.normal_row[i], motion)
        compression = ratio * (depth - tile.dt * rising)
        is_pressed = (wheel.is_near[i] > 0.0) & (compression > 0.0)
        wheel.compression[i] = where(is_pressed, compression, 0.0)
        wheel.compression_rate[i] = where(is_pressed, -ratio * rising, 0.0)
        wheel.speed[i] = where(is_pressed, _speed(wheel.roll_row[i], motion), 0.0)
        wheel.load[i] = wheel.impulse[i][0] / tile.dt
        total += wheel.impulse[i][0] + wheel.compression[i]
    tile.wheels_touch[i] = where(total > 0.0, 1.0, 0.0)
    return total > 0.0


def _travel(tile: Tile, i: Lane, velocity: Vector, rate: Vector) -> Real:
    """Twice the most that a wheel moves in the step, since an impact can speed up another."""
    ones = (1.0, 1.0, 1.0)
    speed = abs(velocity[2])
    if len(tile.layouts):
        speed = dot(absolute(velocity), ones) + tile.obstacle_speed[i]
    return 2.0 * tile.dt * (speed + tile.contact_reach[i] * dot(absolute(rate), ones))


@large_kernel
def wheels(tile: Tile, phase: int) -> None:
    """In a stage, it is for an engine that takes the forces once, and adds to those."""
    dt = tile.dt
    for i in lanes(tile):
        velocity, rate = tile.velocity_world[i], tile.rate_body[i]
        if phase != Phase.AFTER:
            velocity = add_scaled(velocity, dt, tile.acceleration_world[i])
            rate = add_scaled(rate, dt, tile.angular_acceleration_body[i])
        travel = _travel(tile, i, velocity, rate)
        height = tile.start_position[i][2] - tile.ground_height[i]
        is_low = (height - travel < tile.contact_reach[i]) | (tile.wheels_touch[i] > 0.0)
        if len(tile.layouts):
            is_low |= tile.clearance[i] < 2.0 * travel + 1e-9
        if not any_lane(is_low):
            continue

        start = get_motion(tile, i, START)
        midway = turned(start[2], start[3], 0.5 * dt)
        start_motion, is_near = (rotate_back(midway, start[1]), start[3]), travel < 0.0
        for wheel in tile.wheels:
            is_near |= _prepare(tile, wheel, i, midway, start_motion, travel)
        # Only a lasting push on the hull comes again, and no impact does.
        on_hull = tile.hull_push[i]
        lasts = norm(on_hull[0:3]) < 2.0 * norm(subtract(velocity, start[1]))
        before = (rotate_back(midway, choose(lasts, add(velocity, on_hull[0:3]), velocity)),
                  choose(lasts, add(rate, on_hull[3:6]), rate))
        after = _solve(tile, i, before, is_near)
        touches = _report(tile, i, after)
        change = rotate(midway, subtract(after[0], before[0])), subtract(after[1], before[1])
        end_velocity, end_rate = add(velocity, change[0]), add(rate, change[1])
        tile.wheeled_motion[i] = choose(touches, end_velocity, ZERO) + choose(
            touches, end_rate, ZERO)
        if phase == Phase.AFTER:
            free, q = get_motion(tile, i), turned(start[2], end_rate, dt)
            set_motion(tile, i, (
                choose(touches, add_scaled(start[0], dt, end_velocity), free[0]),
                choose(touches, end_velocity, velocity),
                (*choose(touches, q[:3], free[2][:3]), where(touches, q[3], free[2][3])),
                choose(touches, end_rate, rate)))
        else:
            add_where(touches, tile.acceleration_world, i, 1.0 / dt, change[0])
            add_where(touches, tile.torque_body, i, 1.0 / dt,
                      times_symmetric(tile.inertia[i], change[1]))


def wheel_support(tile: Tile, _: int) -> None:
    """After the hull's contacts: note what those did, and that the wheels carry the vehicle."""
    for i in lanes(tile):
        touches, wheeled = tile.wheels_touch[i] > 0.0, tile.wheeled_motion[i]
        is_shared = touches & (tile.on_ground[i] + tile.collision_active[i] > 0.0)
        tile.hull_push[i] = (
            choose(is_shared, subtract(tile.velocity_world[i], wheeled[0:3]), ZERO)
            + choose(is_shared, subtract(tile.rate_body[i], wheeled[3:6]), ZERO))
        tile.on_ground[i] = maximum(tile.on_ground[i], tile.wheels_touch[i])


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    described, hinge_of = vehicle.wheels, vehicle.linkage.hinge_of
    tables = [wheel.cornering_table for wheel in described]
    ends = np.cumsum([0, *map(len, tables)])
    return {
        **{f'wheel.{constant.name}': [getattr(wheel, constant.name) for wheel in described]
           for constant in WHEEL_CONSTANTS},
        'wheel.rest': [(*wheel.position, *wheel.forward, *wheel.upward) for wheel in described],
        'wheel.radius': [wheel.radius for wheel in described],
        'wheel.hinge': [hinge_of.get(wheel.link, -1) + 1 for wheel in described],
        'wheel.is_skid': [wheel.type == 'skid' for wheel in described],
        'wheel.swivels': [wheel.type != 'wheel' for wheel in described],
        'wheel.first_corner': ends[:-1], 'wheel.end_corner': ends[1:],
        'wheel.first_share': [table[0, 1] if len(table) else 0 for table in tables],
        'cornering_corners': [row for table in tables if len(table) for row in corners_of(table)]}


_CONTROLS = (
    Quantity('wheels.brake', '1', 'The brake of all wheels; each takes this or its own, if that '
             'is more', FRACTION),
    Quantity('wheel.brake', '1', 'How far its brake is on', FRACTION, per_part=True),
    Quantity('wheel.steer', 'rad', 'A turn to the left about its strut, on top of any servo',
             MODERATE, per_part=True),
    Quantity('wheel.retracted', '1', 'From 0.01 on, it touches nothing', FRACTION, per_part=True))
_READINGS = tuple(Quantity(f'wheel.{name}', unit, meaning, per_part=True)
                  for name, unit, meaning in (
    ('load', 'N', "The force on it along the surface's normal"),
    ('compression', 'm', 'Of its spring'),
    ('compression_rate', 'm/s', 'How fast that grows'),
    ('speed', 'm/s', 'Its forward speed over what it touches; 0 in the air')))

WHEELS = Model(
    wheels, (Phase.AFTER,), SWITCHES,
    parts=(numbered_part('wheel', lambda vehicle: vehicle.wheels),),
    quantities=(*_CONTROLS, *_READINGS, *(
        replace(constant, name=f'wheel.{constant.name}', per_part=True)
        for constant in WHEEL_CONSTANTS)),
    # hull_push is the change of velocity and body rate that the hull's contacts made last.
    state={'wheel.impulse': 3, 'wheels_touch': 1, 'hull_push': 6}, outputs={'wheeled_motion': 6},
    scratch={'wheel.is_near': 1, 'wheel.response': 4, 'wheel.mobilities': 2, 'wheel.pressing': 2,
             'wheel.grip': 3, **{f'wheel.{name}': _ROW_SIZE for name in (_NORMAL, _ROLL, _SIDE)}},
    constants={'wheel.rest': 9, **{f'wheel.{name}': 1 for name in (
        'radius', 'hinge', 'is_skid', 'swivels', 'first_corner', 'end_corner', 'first_share')}},
    tables={'cornering_corners': 2}, describe=_describe,
    direct=tuple(control.field for control in _CONTROLS))
WHEEL_SUPPORT = Model(wheel_support, (Phase.AFTER,), SWITCHES)
