"""The outer loop: from a position or a velocity to a thrust and its direction."""

from drone_sim.control.knowledge import SWITCHES
from drone_sim.control.settings import ATTITUDE, POSITION
from drone_sim.physics.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin
from drone_sim.physics.kernel.lanes import (
    Lane,
    Tile,
    Vector,
    kernel,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.kernel.vectors import (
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
    velocity, unknown = _wanted_velocity(tile, i), tile.unknown_acceleration[i]
    x, y, z = add_scaled(subtract(tile.setpoint_acceleration[i], unknown),
                         tile.control_velocity_gain[i], subtract(velocity, tile.velocity_world[i]))
    top, gravity = tile.top_acceleration[i], tile.gravity[i]
    # A little thrust is kept for yaw, unless hovering needs it.
    idle, ceiling = 0.15 * gravity + _TINY, clamp(1.05 * (gravity - unknown[2]), 0.95 * top, top)
    z = clamp(z + gravity, idle, ceiling)
    cosine, sine = cos_sin(tile.control_max_tilt[i] * TURNS_PER_RAD)
    most = minimum(z * sine / cosine, maximum(sqrt(top * top - z * z), 0.1 * z))
    share = minimum(most / maximum(sqrt(x * x + y * y), _TINY), 1.0)
    # On the ground, leaning would only tip it over. It idles there until it is asked to climb.
    return choose(tile.on_ground[i] > 0.0, (0.0, 0.0, where(velocity[2] > 0.01, z, idle)),
                  (share * x, share * y, z))


def position_control(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        wanted = _wanted_thrust(tile, i)
        per_size = 1.0 / norm(wanted)
        tile.wanted_direction[i] = direction = scale(per_size, wanted)
        tile.tilt_rate_world[i] = scale(per_size, cross(direction, tile.setpoint_jerk[i]))
        # Only the part along the present axis is asked for, so an inverted vehicle gets none.
        along = dot(wanted, rotate(tile.orientation[i], tile.thrust_axis[i]))
        tile.wanted_thrust[i] = where(tile.control_mode[i] < ATTITUDE,
                                      tile.known_mass[i] * maximum(along, 0.0),
                                      tile.setpoint_thrust[i])


POSITION_CONTROL = Model(position_control, (Phase.BEFORE,), SWITCHES,
                         outputs={'wanted_thrust': 1, 'wanted_direction': 3, 'tilt_rate_world': 3})
