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


def get_motion(tile: Tile, i: Lane) -> Motion:
    return tile.position_world[i], tile.velocity_world[i], tile.orientation[i], tile.rate_body[i]


def set_motion(tile: Tile, i: Lane, motion: Motion) -> None:
    tile.position_world[i], tile.velocity_world[i], tile.orientation[i], tile.rate_body[i] = motion


def is_bounded(motion: Motion) -> Real:
    position, velocity, q, rate = motion
    size = dot(position, position) + dot(velocity, velocity) + dot(rate, rate) + abs(q[3])
    return size < _DIVERGED


def get_start(tile: Tile, i: Lane) -> Motion:
    """The motion as it was when the latest step began."""
    return (tile.start_position[i], tile.start_velocity[i], tile.start_orientation[i],
            tile.start_rate[i])


def set_start(tile: Tile, i: Lane, motion: Motion) -> None:
    (tile.start_position[i], tile.start_velocity[i], tile.start_orientation[i],
     tile.start_rate[i]) = motion


def _get_sum(tile: Tile, i: Lane) -> Motion:
    return tile.sum_position[i], tile.sum_velocity[i], tile.sum_orientation[i], tile.sum_rate[i]


def _set_sum(tile: Tile, i: Lane, total: Motion) -> None:
    tile.sum_position[i], tile.sum_velocity[i], tile.sum_orientation[i], tile.sum_rate[i] = total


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
            set_start(tile, i, now)
            _set_sum(tile, i, slope)
            set_motion(tile, i, _moved(now, reach, slope))
        elif stage < 3:
            _set_sum(tile, i, _moved(_get_sum(tile, i), weight, slope))
            set_motion(tile, i, _moved(get_start(tile, i), reach, slope))
        else:
            end = _moved(get_start(tile, i), reach, _moved(_get_sum(tile, i), weight, slope))
            set_motion(tile, i, (end[0], end[1], normalized(end[2]), end[3]))
            tile.step_count[i] += 1.0


_ROWS = {'position': 3, 'velocity': 3, 'orientation': 4, 'rate': 3}

PROPAGATE = Model(
    propagate, STAGES,
    # Position and velocity are those of the centre of mass.
    state={'position_world': 3, 'velocity_world': 3, 'orientation': 4, 'rate_body': 3,
           'step_count': 1, 'diverged': 1},
    outputs={f'start_{name}': rows for name, rows in _ROWS.items()},
    scratch={f'sum_{name}': rows for name, rows in _ROWS.items()}, constants={'random_key': 1})
