"""The classical Runge-Kutta method, on the centre of mass, the quaternion and the body rate."""

from drone_sim.kernel.lanes import Lane, Quaternion, Real, Tile, Vector, lanes
from drone_sim.kernel.vectors import (
    add_scaled,
    add_scaled_quaternion,
    dot,
    normalized,
    quaternion_rate,
)
from drone_sim.physics.model import STAGES, Model

# position, velocity, orientation and body rate; or their derivatives
Motion = tuple[Vector, Vector, Quaternion, Vector]

# For the sum of the state's squares. Below it, all that is reported is still finite.
_DIVERGED = 1e60

# The fields of the motion: now, as the latest step began, and the sum of its slopes.
_NOW = ('position_world', 'velocity_world', 'orientation', 'rate_body')
START = ('start_position', 'start_velocity', 'start_orientation', 'start_rate')
_SUM = ('sum_position', 'sum_velocity', 'sum_orientation', 'sum_rate')
_ROWS = (3, 3, 4, 3)


def get_motion(tile: Tile, i: Lane, fields: tuple[str, ...] = _NOW) -> Motion:
    position, velocity, orientation, rate = fields
    return (getattr(tile, position)[i], getattr(tile, velocity)[i], getattr(tile, orientation)[i],
            getattr(tile, rate)[i])


def set_motion(tile: Tile, i: Lane, motion: Motion, fields: tuple[str, ...] = _NOW) -> None:
    for part in (0, 1, 2, 3):
        getattr(tile, fields[part])[i] = motion[part]


def is_bounded(motion: Motion) -> Real:
    position, velocity, q, rate = motion
    size = dot(position, position) + dot(velocity, velocity) + dot(rate, rate) + abs(q[3])
    return size < _DIVERGED


def _moved(motion: Motion, k: Real, slope: Motion) -> Motion:
    return (add_scaled(motion[0], k, slope[0]), add_scaled(motion[1], k, slope[1]),
            add_scaled_quaternion(motion[2], k, slope[2]), add_scaled(motion[3], k, slope[3]))


def stage_weight(stage: int) -> float:
    """Of a stage's slope in the sum."""
    return 2.0 if 0 < stage < 3 else 1.0


def stage_reach(stage: int, dt: float) -> float:
    """How far from the step's start its slope is followed; or after the last stage, the sum."""
    return 0.5 * dt if stage < 2 else dt if stage == 2 else dt / 6


def propagate(tile: Tile, stage: int) -> None:
    """Add this stage's slope to the sum, and move to where the next stage is evaluated."""
    weight, reach = stage_weight(stage), stage_reach(stage, tile.dt)
    for i in lanes(tile):
        now = get_motion(tile, i)
        slope = (now[1], tile.acceleration_world[i], quaternion_rate(now[2], now[3]),
                 tile.angular_acceleration_body[i])
        if stage == 0:
            set_motion(tile, i, now, START)
        start = now if stage == 0 else get_motion(tile, i, START)
        total = slope if stage == 0 else _moved(get_motion(tile, i, _SUM), weight, slope)
        if stage < 3:
            set_motion(tile, i, total, _SUM)
            set_motion(tile, i, _moved(start, reach, slope))
        else:
            position, velocity, q, rate = _moved(start, reach, total)
            set_motion(tile, i, (position, velocity, normalized(q), rate))
            tile.step_count[i] += 1.0


PROPAGATE = Model(
    propagate, STAGES,
    # Position and velocity are those of the centre of mass.
    state=dict(zip(_NOW, _ROWS, strict=True), step_count=1, diverged=1),
    outputs=dict(zip(START, _ROWS, strict=True)), scratch=dict(zip(_SUM, _ROWS, strict=True)),
    constants={'random_key': 1})
