"""The outer loop: from a position or a velocity to a thrust and its direction."""

from drone_sim.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import (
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
from drone_sim.physics.models.control.nominal import SWITCHES
from drone_sim.physics.models.control.settings import ATTITUDE, POSITION, VELOCITY
from drone_sim.physics.models.control.spin import SPIN_FIELDS, calmer, note_spin
from drone_sim.physics.models.motion.origin import origin_position

_TINY = 1e-9


def _wanted_velocity(tile: Tile, i: Lane, calm: Real) -> Vector:
    error = subtract(tile.setpoint_position[i], origin_position(tile, i))
    distance, gravity = maximum(norm(error), _TINY), tile.gravity[i]
    # Never faster than half of the spare acceleration can stop.
    spare = maximum(minimum(tile.top_acceleration[i] - gravity, 0.8 * gravity), 0.5)
    speed = minimum(minimum(tile.control_position_gain[i] * distance, sqrt(spare * distance)),
                    tile.control_max_speed[i])
    gain = where(tile.control_mode[i] == POSITION, speed / distance, 0.0)
    return add_scaled(tile.setpoint_velocity[i], gain,
                      (calm * error[0], calm * error[1], error[2]))


def _note_height_lost(tile: Tile, i: Lane, is_saturated: Real) -> None:
    """The velocity mode has no height to return to, and drag that builds up would cost it some."""
    lost, period = tile.height_lost[i], tile.control_period[i]
    is_level = ((tile.control_mode[i] == VELOCITY) & (tile.setpoint_velocity[i][2] == 0.0)
                & (tile.on_ground[i] == 0.0))
    is_far = abs(tile.setpoint_velocity[i][0] - tile.velocity_world[i][0]) + abs(
        tile.setpoint_velocity[i][1] - tile.velocity_world[i][1]) > 1.0
    sinking = where(is_saturated & is_far, -tile.velocity_world[i][2],
                    -tile.control_position_gain[i] * lost)
    tile.height_lost[i] = where(is_level, clamp(lost + period * sinking, -5.0, 5.0), 0.0)


def _note_way_lost(tile: Tile, i: Lane, is_saturated: Real) -> None:
    """On a spinning body, airflow through the rotors tips it in a direction that is fixed in the
    world. The observer of torque turns with the body, and can't learn that."""
    (x, y), period = tile.way_lost[i], where(is_saturated, 0.0, tile.control_period[i])
    lacks = subtract(tile.setpoint_velocity[i], tile.velocity_world[i])
    counts = ((tile.control_mode[i] == VELOCITY) & (tile.spin_share[i] > 0.0)
              & (tile.has_lost_yaw[i] == 0.0))
    tile.way_lost[i] = (where(counts, clamp(x + period * lacks[0], -0.5, 0.5), 0.0),
                        where(counts, clamp(y + period * lacks[1], -0.5, 0.5), 0.0))


def _wanted_thrust(tile: Tile, i: Lane, calm: Real, steepest: Real) -> Vector:
    """Per mass, in the world frame. Holding the height comes before moving sideways."""
    velocity, unknown = _wanted_velocity(tile, i, calm), tile.unknown_acceleration[i]
    way = tile.way_lost[i]
    error = add_scaled(subtract(velocity, tile.velocity_world[i]), tile.control_position_gain[i],
                       (0.25 * calm * way[0], 0.25 * calm * way[1], tile.height_lost[i]))
    x, y, z = add_scaled(subtract(tile.setpoint_acceleration[i], unknown),
                         tile.control_velocity_gain[i],
                         (calm * error[0], calm * error[1], error[2]))
    top, gravity = tile.top_acceleration[i], tile.gravity[i]
    # A little thrust is kept for yaw, unless hovering needs it.
    idle, ceiling = 0.15 * gravity + _TINY, clamp(1.05 * (gravity - unknown[2]), 0.95 * top, top)
    z = clamp(z + gravity, idle, ceiling)
    cosine, sine = cos_sin(tile.control_max_tilt[i] * TURNS_PER_RAD)
    most = minimum(z * sine / cosine, maximum(sqrt(ceiling * ceiling - z * z), 0.1 * z))
    most = minimum(most, z * steepest + sqrt(unknown[0] * unknown[0] + unknown[1] * unknown[1]))
    share = minimum(most / maximum(sqrt(x * x + y * y), _TINY), 1.0)
    _note_height_lost(tile, i, share < 1.0)
    _note_way_lost(tile, i, share < 1.0)
    # On the ground, leaning would only tip it over. It idles there until it is asked to climb.
    return choose(tile.on_ground[i] > 0.0, (0.0, 0.0, where(velocity[2] > 0.01, z, idle)),
                  (share * x, share * y, z))


def position_control(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        note_spin(tile, i)
        spins, calm, steepest = tile.spin_share[i] > 0.0, 1.0, 1e9
        if any_lane(spins):
            calm, steepest = calmer(tile, i)
        wanted = _wanted_thrust(tile, i, calm, where(spins, steepest, 1e9))
        per_size = 1.0 / norm(wanted)
        tile.wanted_direction[i] = direction = scale(per_size, wanted)
        tile.tilt_rate_world[i] = scale(per_size, cross(direction, tile.setpoint_jerk[i]))
        # Only the part along the present axis is asked for, so an inverted vehicle gets none.
        along = dot(wanted, rotate(tile.orientation[i], tile.spin_axis[i]))
        if any_lane(spins):  # About an axis that leans, the thrust goes round a cone.
            along /= where(tile.has_lost_yaw[i] > 0.0, dot(tile.spin_axis[i], tile.thrust_axis[i]),
                           1.0)
        tile.wanted_thrust[i] = where(tile.control_mode[i] < ATTITUDE,
                                      tile.known_mass[i] * maximum(along, 0.0),
                                      tile.setpoint_thrust[i])


POSITION_CONTROL = Model(position_control, (Phase.BEFORE,), SWITCHES,
                         state={'height_lost': 1, 'way_lost': 2},
                         scratch={'wanted_thrust': 1, 'wanted_direction': 3, 'tilt_rate_world': 3,
                                  **SPIN_FIELDS})
