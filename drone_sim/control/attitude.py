"""The inner loops: from a direction and a heading to a body rate, and from that to a torque.

Tilt is corrected by the shortest turn, apart from the heading, so it works from any attitude.
"""

from drone_sim.control.knowledge import SWITCHES, gyroscopic_torque
from drone_sim.control.settings import ATTITUDE, RATES, VELOCITY
from drone_sim.physics.kernel.elementary import TURNS_PER_RAD, cos_sin
from drone_sim.physics.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    in_lanes,
    kernel,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.kernel.vectors import (
    UP,
    add,
    add_scaled,
    choose,
    cross,
    dot,
    multiply,
    norm,
    rotate,
    rotate_back,
    scale,
    subtract,
    times_symmetric,
    up_in_body,
)
from drone_sim.physics.model import Model, Phase

_TINY = 1e-12


@kernel
def _closing_rate(sine: Real, cosine: Real, gain: Real, angular_acceleration: Real) -> Real:
    """Towards an angle of this sine and cosine, no faster than a third of the torque can stop."""
    chord = sqrt(sine * sine + (1.0 - cosine) * (1.0 - cosine))
    return minimum(gain * chord, sqrt(0.67 * angular_acceleration * chord))


@kernel
def _tilt_rate(tile: Tile, i: Lane, axis: Vector, wanted_body: Vector) -> Vector:
    turn, cosine = cross(axis, wanted_body), dot(axis, wanted_body)
    most, inertia = tile.torque_authority[i], tile.known_inertia[i]
    rate = _closing_rate(norm(turn), cosine, tile.control_tilt_gain[i],
                         minimum(most[0] / inertia[0], most[1] / inertia[1]))
    # Exactly upside down, every way round is as short. It rolls.
    turn = choose((norm(turn) < 1e-6) & (cosine < 0.0), (1.0, 0.0, 0.0), turn)
    return scale(rate / maximum(norm(turn), _TINY), turn)


@kernel
def _yaw_rate(tile: Tile, i: Lane, sine: Real, cosine: Real) -> Real:
    """From multiples of the heading error's sine and cosine."""
    per_length = 1.0 / maximum(sqrt(sine * sine + cosine * cosine), _TINY)
    sine, cosine = sine * per_length, cosine * per_length
    yaw, rate, mode = tile.setpoint_yaw[i], tile.setpoint_yaw_rate[i], tile.control_mode[i]
    # The setpoint waits for a vehicle that has fallen 30° behind it.
    turning = (mode >= VELOCITY) & (mode <= ATTITUDE) & ((cosine > 0.866) | (sine * rate < 0.0))
    tile.setpoint_yaw[i] = where(turning, yaw + rate * tile.control_period[i], yaw)
    closing = _closing_rate(sine, cosine, tile.control_yaw_gain[i],
                            0.5 * tile.torque_authority[i][2] / tile.known_inertia[i][2])
    return where(sine < 0.0, -closing, closing)


@kernel
def _axes_of_setpoint(tile: Tile, i: Lane, heading: Vector) -> tuple[Vector, Vector]:
    """The body's x and z in the world, at the roll and pitch of the attitude mode."""
    cos_roll, sin_roll = cos_sin(tile.setpoint_roll[i] * TURNS_PER_RAD)
    cos_pitch, sin_pitch = cos_sin(tile.setpoint_pitch[i] * TURNS_PER_RAD)
    pitched_up = add_scaled(scale(sin_pitch, heading), cos_pitch, UP)
    return (add_scaled(scale(cos_pitch, heading), -sin_pitch, UP),
            add_scaled(scale(cos_roll, pitched_up), sin_roll, cross(heading, UP)))


def attitude_control(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        mode, q, axis = tile.control_mode[i], tile.orientation[i], tile.thrust_axis[i]
        cos_yaw, sin_yaw = cos_sin(tile.setpoint_yaw[i] * TURNS_PER_RAD)
        heading, nose = (cos_yaw, sin_yaw, in_lanes(0.0)), rotate(q, (1.0, 0.0, 0.0))
        direction = tile.wanted_direction[i]
        sine, cosine = cross(nose, heading)[2], dot(nose, heading)
        ahead = add_scaled(rotate_back(q, tile.tilt_rate_world[i]), tile.setpoint_yaw_rate[i],
                           axis)
        given = mode == ATTITUDE
        if any_lane(given):
            wanted_nose, up = _axes_of_setpoint(tile, i, heading)
            x, y, _z = rotate_back(q, wanted_nose)
            axis, direction = choose(given, UP, axis), choose(given, up, direction)
            sine, cosine = where(given, y, sine), where(given, x, cosine)
            ahead = choose(given, scale(tile.setpoint_yaw_rate[i], up_in_body(q)), ahead)
        wanted_body = rotate_back(q, direction)
        aligned = maximum(dot(axis, wanted_body), 0.0)
        rate = add_scaled(add(ahead, _tilt_rate(tile, i, axis, wanted_body)),
                          aligned * _yaw_rate(tile, i, sine, cosine), axis)
        rate = choose(mode == RATES, tile.setpoint_angular_velocity[i], rate)
        acceleration = multiply(tile.control_rate_gain[i], subtract(rate, tile.rate_body[i]))
        tile.wanted_torque[i] = add(times_symmetric(tile.known_inertia[i], acceleration),
                                    subtract(gyroscopic_torque(tile, i), tile.unknown_torque[i]))


ATTITUDE_CONTROL = Model(attitude_control, (Phase.BEFORE,), SWITCHES, outputs={'wanted_torque': 3})
