"""The outer loop: from a position or a velocity to a thrust and its direction."""

from drone_sim.control.knowledge import SWITCHES
from drone_sim.control.settings import ATTITUDE, POSITION
from drone_sim.physics.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin
from drone_sim.physics.kernel.lanes import (
    Lane,
    Tile,
    Vector,
    any_lane,
    kernel,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.kernel.vectors import (
    ZERO,
    add,
    add_scaled,
    choose,
    cross,
    dot,
    norm,
    rotate,
    scale,
    subtract,
)
from drone_sim.physics.model import Model, Phase

_TINY = 1e-9


@kernel
def _wanted_velocity(tile: Tile, i: Lane) -> Vector:
    origin = subtract(tile.position_world[i], rotate(tile.orientation[i], tile.center_of_mass[i]))
    error = subtract(tile.setpoint_position[i], origin)
    distance, gravity = maximum(norm(error), _TINY), tile.gravity[i]
    # Never faster than half of the spare acceleration can stop.
    spare = maximum(minimum(tile.top_acceleration[i] - gravity, 0.8 * gravity), 0.5)
    speed = minimum(minimum(tile.control_position_gain[i] * distance, sqrt(spare * distance)),
                    tile.control_max_speed[i])
    gain = where(tile.control_mode[i] == POSITION, speed / distance, 0.0)
    return add_scaled(tile.setpoint_velocity[i], gain, error)


@kernel
def _wanted_thrust(tile: Tile, i: Lane) -> Vector:
    """Per mass, in the world frame. Holding the height comes before moving sideways."""
    x, y, z = add_scaled(
        subtract(tile.setpoint_acceleration[i], tile.unknown_acceleration[i]),
        tile.control_velocity_gain[i], subtract(_wanted_velocity(tile, i), tile.velocity_world[i]))
    top = tile.top_acceleration[i]
    z = clamp(z + tile.gravity[i], 0.15 * tile.gravity[i] + _TINY, 0.95 * top)
    cosine, sine = cos_sin(tile.control_max_tilt[i] * TURNS_PER_RAD)
    most = minimum(z * sine / cosine, sqrt(top * top - z * z))
    share = minimum(most / maximum(sqrt(x * x + y * y), _TINY), 1.0)
    return share * x, share * y, z


@kernel
def _up_of_attitude(tile: Tile, i: Lane) -> Vector:
    cos_roll, sin_roll = cos_sin(tile.setpoint_roll[i] * TURNS_PER_RAD)
    cos_pitch, sin_pitch = cos_sin(tile.setpoint_pitch[i] * TURNS_PER_RAD)
    cos_yaw, sin_yaw = cos_sin(tile.setpoint_yaw[i] * TURNS_PER_RAD)
    ahead = sin_pitch * cos_roll
    return add(scale(ahead, (cos_yaw, sin_yaw, 0.0)),
               (sin_roll * sin_yaw, -sin_roll * cos_yaw, cos_pitch * cos_roll))


def position_control(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        mode, wanted = tile.control_mode[i], _wanted_thrust(tile, i)
        per_size = 1.0 / norm(wanted)
        direction = scale(per_size, wanted)
        # Only the part along the present axis is asked for, so an inverted vehicle gets none.
        along = dot(wanted, rotate(tile.orientation[i], tile.thrust_axis[i]))
        tile.wanted_thrust[i] = where(
            mode < ATTITUDE, tile.known_mass[i] * maximum(along, 0.0), tile.setpoint_thrust[i])
        tile.tilt_rate_world[i] = choose(
            mode < ATTITUDE, scale(per_size, cross(direction, tile.setpoint_jerk[i])), ZERO)
        if any_lane(mode == ATTITUDE):
            direction = choose(mode == ATTITUDE, _up_of_attitude(tile, i), direction)
        tile.wanted_direction[i] = direction


POSITION_CONTROL = Model(position_control, (Phase.BEFORE,), SWITCHES,
                         outputs={'wanted_thrust': 1, 'wanted_direction': 3, 'tilt_rate_world': 3})
