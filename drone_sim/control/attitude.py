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
    subtract,
    times_symmetric,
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
    return add_scaled(rotate_back(tile.orientation[i], tile.tilt_rate_world[i]),
                      rate / maximum(norm(turn), _TINY), turn)


@kernel
def _yaw_rate(tile: Tile, i: Lane) -> Real:
    east, north, _ = rotate(tile.orientation[i], (1.0, 0.0, 0.0))
    per_length = 1.0 / maximum(sqrt(east * east + north * north), _TINY)
    yaw, rate, mode = tile.setpoint_yaw[i], tile.setpoint_yaw_rate[i], tile.control_mode[i]
    cos_yaw, sin_yaw = cos_sin(yaw * TURNS_PER_RAD)
    sine = (east * sin_yaw - north * cos_yaw) * per_length
    cosine = (east * cos_yaw + north * sin_yaw) * per_length
    # The setpoint waits for a vehicle that has fallen 30° behind it.
    turning = (mode >= VELOCITY) & (mode <= ATTITUDE) & ((cosine > 0.866) | (sine * rate < 0.0))
    tile.setpoint_yaw[i] = where(turning, yaw + rate * tile.control_period[i], yaw)
    closing = _closing_rate(sine, cosine, tile.control_yaw_gain[i],
                            0.5 * tile.torque_authority[i][2] / tile.known_inertia[i][2])
    return rate + where(sine < 0.0, -closing, closing)


def attitude_control(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        mode = tile.control_mode[i]
        axis = choose(mode == ATTITUDE, UP, tile.thrust_axis[i])
        wanted_body = rotate_back(tile.orientation[i], tile.wanted_direction[i])
        aligned = maximum(dot(axis, wanted_body), 0.0)
        rate = add_scaled(_tilt_rate(tile, i, axis, wanted_body),
                          aligned * _yaw_rate(tile, i), axis)
        rate = choose(mode == RATES, tile.setpoint_angular_velocity[i], rate)
        acceleration = multiply(tile.control_rate_gain[i], subtract(rate, tile.rate_body[i]))
        tile.wanted_torque[i] = add(times_symmetric(tile.known_inertia[i], acceleration),
                                    subtract(gyroscopic_torque(tile, i), tile.unknown_torque[i]))


ATTITUDE_CONTROL = Model(attitude_control, (Phase.BEFORE,), SWITCHES, outputs={'wanted_torque': 3})
