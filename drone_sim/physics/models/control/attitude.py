"""The inner loops: from a direction and a heading to a body rate, and from that to a torque.

Tilt is corrected by the shortest turn, apart from the heading, so it works from any attitude.
"""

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
from drone_sim.physics.models.control.nominal import SWITCHES, gyroscopic_torque
from drone_sim.physics.models.control.settings import ATTITUDE, RATES, VELOCITY
from drone_sim.physics.models.control.spin import spinning_torque

_TINY = 1e-12


def _closing_rate(sine: Real, cosine: Real, gain: Real, angular_acceleration: Real) -> Real:
    """Towards an angle of this sine and cosine, no faster than a third of the torque can stop."""
    chord = sqrt(sine * sine + (1.0 - cosine) * (1.0 - cosine))
    return minimum(gain * chord, sqrt(0.67 * angular_acceleration * chord))


def _shortest_turn(axis: Vector, wanted_body: Vector) -> Vector:
    """A vector along the axis of that turn."""
    turn = cross(axis, wanted_body)
    # Exactly upside down, every way round is as short. It rolls.
    return choose((norm(turn) < 1e-6) & (dot(axis, wanted_body) < 0.0), (1.0, 0.0, 0.0), turn)


def _tilt_rate(tile: Tile, i: Lane, axis: Vector, wanted_body: Vector) -> Vector:
    most, inertia = tile.torque_authority[i], tile.known_inertia[i]
    rate = _closing_rate(norm(cross(axis, wanted_body)), dot(axis, wanted_body),
                         tile.control_tilt_gain[i],
                         minimum(most[0] / inertia[0], most[1] / inertia[1]))
    turn = _shortest_turn(axis, wanted_body)
    return scale(rate / maximum(norm(turn), _TINY), turn)


def _while_spinning(tile: Tile, i: Lane, torque: Vector, wanted_body: Vector) -> Vector:
    """The torque, with its roll and pitch as far as they are the gyroscope's."""
    share, axis = where(tile.control_mode[i] == RATES, 0.0, tile.spin_share[i]), tile.spin_axis[i]
    turn = _shortest_turn(axis, wanted_body)
    error = scale(norm(subtract(wanted_body, axis)) / maximum(norm(turn), _TINY), turn)
    x, y, _ = subtract(spinning_torque(tile, i, error), tile.unknown_torque[i])
    return choose(share > 0.0, add_scaled(torque, share, subtract((x, y, torque[2]), torque)),
                  torque)


def _feasible_yaw_rate(tile: Tile, i: Lane) -> Real:
    """Any faster, the body would turn too far before the rotors answer."""
    most = 0.8 / (tile.control_lag[i] + tile.control_latency[i] + tile.control_period[i] + 0.01)
    return clamp(tile.setpoint_yaw_rate[i], -most, most)


def _yaw_rate(tile: Tile, i: Lane, sine: Real, cosine: Real) -> Real:
    """From multiples of the heading error's sine and cosine."""
    per_length = 1.0 / maximum(sqrt(sine * sine + cosine * cosine), _TINY)
    sine, cosine = sine * per_length, cosine * per_length
    yaw, rate, mode = tile.setpoint_yaw[i], _feasible_yaw_rate(tile, i), tile.control_mode[i]
    # The setpoint waits for a vehicle that has fallen 30° behind it.
    turning = (mode >= VELOCITY) & (mode <= ATTITUDE) & ((cosine > 0.866) | (sine * rate < 0.0))
    tile.setpoint_yaw[i] = where(turning, yaw + rate * tile.control_period[i], yaw)
    closing = _closing_rate(sine, cosine, tile.control_yaw_gain[i],
                            0.5 * tile.torque_authority[i][2] / tile.known_inertia[i][2])
    return where(sine < 0.0, -closing, closing)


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
        heading, nose = (cos_yaw, sin_yaw, 0.0), rotate(q, (1.0, 0.0, 0.0))
        direction = tile.wanted_direction[i]
        sine, cosine = cross(nose, heading)[2], dot(nose, heading)
        yaw_rate = _feasible_yaw_rate(tile, i)
        ahead = add_scaled(rotate_back(q, tile.tilt_rate_world[i]), yaw_rate, axis)
        given = mode == ATTITUDE
        if any_lane(given):
            wanted_nose, up = _axes_of_setpoint(tile, i, heading)
            x, y, _z = rotate_back(q, wanted_nose)
            axis, direction = choose(given, UP, axis), choose(given, up, direction)
            sine, cosine = where(given, y, sine), where(given, x, cosine)
            ahead = choose(given, scale(yaw_rate, up_in_body(q)), ahead)
        wanted_body = rotate_back(q, direction)
        aligned = maximum(dot(axis, wanted_body), 0.0)
        rate = add_scaled(add(ahead, _tilt_rate(tile, i, axis, wanted_body)),
                          aligned * _yaw_rate(tile, i, sine, cosine), axis)
        rate = choose(mode == RATES, tile.setpoint_angular_velocity[i], rate)
        acceleration = multiply(tile.control_rate_gain[i], subtract(rate, tile.rate_body[i]))
        torque = add(times_symmetric(tile.known_inertia[i], acceleration),
                     subtract(gyroscopic_torque(tile, i), tile.unknown_torque[i]))
        if any_lane(tile.spin_share[i] > 0.0):
            torque = _while_spinning(tile, i, torque, wanted_body)
        tile.wanted_torque[i] = torque


ATTITUDE_CONTROL = Model(attitude_control, (Phase.BEFORE,), SWITCHES, scratch={'wanted_torque': 3})
