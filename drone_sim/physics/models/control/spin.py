"""Steering a vehicle that spins fast about its thrust: after a tumble, or on three rotors.

It is then a gyroscope, whose torques are too large to cancel. So it is steered as one: a torque
across the error makes it precess, and another damps its nutation. Each is turned ahead by as much
as the body turns before the rotors answer.

A quadrotor on three rotors can't stop its spin. It spins about an axis that leans in the body, so
that the gyroscopic torque balances the third rotor, which can then carry its share. This is the
relaxed hover of Mueller and D'Andrea.
"""

import numpy as np

from drone_sim.kernel.elementary import TURNS_PER_RAD, clamp, cos_sin
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    any_lane,
    maximum,
    minimum,
    sqrt,
)
from drone_sim.kernel.vectors import (
    add,
    add_scaled,
    choose,
    cross,
    dot,
    norm,
    scale,
    times_symmetric,
)
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle

SLOW_SPIN_RADPS = 4.0  # This takes over between that spin and twice it.
_MOST_LEAN = 0.3  # as a tangent
# Of the weight. With half, the rotors' torques cancel, and the spin stops growing.
_THIRD_SHARE = 0.55
# Of the usual gains on tilt and on rate.
_PRECESSION, _DAMPING = 0.4, 0.5
_TINY = 1e-12

# spin_share is how far this has taken over, and spin_agility the fastest precession, in rad/s.
SPIN_FIELDS = {'spin_share': 1, 'spin_axis': 3, 'spin_agility': 1}


def note_spin(tile: Tile, i: Lane) -> None:
    axis, spin = tile.thrust_axis[i], abs(dot(tile.rate_body[i], tile.thrust_axis[i]))
    share = maximum(clamp(spin / SLOW_SPIN_RADPS - 1.0, 0.0, 1.0), tile.has_lost_yaw[i])
    tile.spin_share[i], tile.spin_axis[i] = share, axis
    if any_lane(share > 0.0):
        lean, most = tile.spin_lean[i], tile.torque_authority[i]
        # At a slow spin, a lean would cost more lift than the third rotor could add.
        size = norm(lean) + _TINY
        needed = size / (spin * spin + _TINY)
        tangent = minimum(minimum(needed, 0.45 / needed), _MOST_LEAN)
        leaning = add_scaled(axis, tangent / size, lean)
        tile.spin_axis[i] = choose(tile.has_lost_yaw[i] > 0.0, scale(1.0 / norm(leaning), leaning),
                                   axis)
        torque = 0.5 * minimum(most[0], most[1]) * (1.0 - 0.5 * tile.has_lost_yaw[i])
        tile.spin_agility[i] = torque / (tile.known_inertia[i][2] * maximum(spin, SLOW_SPIN_RADPS))


def calmer(tile: Tile, i: Lane) -> tuple[Real, Real]:
    """A factor on the sideways gains, and the tangent of the highest tilt, that it can follow."""
    share, agility = tile.spin_share[i], tile.spin_agility[i]
    gain = minimum(2.0 * sqrt(agility), 0.4 * _PRECESSION * tile.control_tilt_gain[i])
    factor = minimum(gain / maximum(tile.control_velocity_gain[i], _TINY), 1.0)
    return 1.0 + share * (factor - 1.0), 0.5 * sqrt(agility) / maximum(share, _TINY)


def _ahead(tile: Tile, i: Lane, axis: Vector, vector: Vector, frequency: Real) -> Vector:
    """For a vector that goes round the axis at this frequency, as seen from the body."""
    delay = 0.5 * tile.control_period[i] + tile.control_latency[i]
    cosine, sine = cos_sin(frequency * delay * TURNS_PER_RAD)
    lag = frequency * tile.control_lag[i]
    per_length = 1.0 / sqrt(1.0 + lag * lag)
    return add_scaled(scale((cosine - lag * sine) * per_length, vector),
                      (sine + lag * cosine) * per_length, cross(axis, vector))


def spinning_torque(tile: Tile, i: Lane, error: Vector) -> Vector:
    """Across the spin axis. `error` is the turn from that axis to where it should point."""
    axis, rate, inertia = tile.spin_axis[i], tile.rate_body[i], tile.known_inertia[i]
    spin, across = dot(rate, axis), 0.5 * (inertia[0] + inertia[1])
    wobble, nutation = add_scaled(rate, -spin, axis), spin * inertia[2] / across
    gain = _PRECESSION * tile.control_tilt_gain[i]
    damping = _DAMPING * tile.control_rate_gain[i][0]
    # The poles are at -gain, and at -damping on the frequency of nutation.
    steering = scale(gain, add_scaled(add_scaled(scale(damping, error), -1.0, wobble), -nutation,
                                      cross(axis, error)))
    # Torque is kept back for the damping, though less of it while the error is large.
    most = tile.spin_agility[i] * maximum(abs(nutation), SLOW_SPIN_RADPS * inertia[2] / across)
    most = most * (1.0 + 2.0 * minimum(norm(error), 1.0))
    steering = scale(minimum(most / maximum(norm(steering), _TINY), 1.0), steering)
    acceleration = add(_ahead(tile, i, axis, steering, -spin),
                       _ahead(tile, i, axis, scale(-damping, wobble), nutation - spin))
    return add_scaled(scale(across, acceleration), spin * spin,
                      cross(axis, times_symmetric(inertia, axis)))


def lean_for(vehicle: Vehicle, axis: Array, effect: Array, third: int, top_rpm: float) -> Array:
    """The spin axis's lean, times the spin squared, at which rotor `third` carries its share.

    `effect` is the thrust and the torque of each rotor, per rpm².
    """
    weight = vehicle.mass * STANDARD_GRAVITY
    rpm2 = min(_THIRD_SHARE * weight / effect[0, third], 0.85 * top_rpm**2)
    others = np.flatnonzero(effect[0])
    others = others[others != third]
    torque = effect[1:, third] * rpm2 + effect[1:, others].sum(axis=1) * (
        weight - effect[0, third] * rpm2) / effect[0, others].sum()
    stiffness = (axis @ vehicle.inertia @ axis) * np.eye(3) - vehicle.inertia
    lean = np.linalg.lstsq(stiffness + np.outer(axis, axis) * vehicle.inertia.trace(),
                           np.cross(axis, torque), rcond=1e-3)[0]
    return np.asarray(lean - axis * (lean @ axis))
