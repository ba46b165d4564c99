"""A flight's end in which a rotor is said to run, but doesn't push.

A lost propeller shows in no speed, and a dead motor in no command. Both show as a torque that the
rotors should give, and that the body doesn't follow.
"""

import numpy as np

from drone_sim.logs.recording import Recording
from drone_sim.logs.repair.faults import lasting_from, near
from drone_sim.logs.repair.kinematics import derivative, smoothed
from drone_sim.logs.repair.rotor_faults import lifting_rotors, stopped
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle import Vehicle

# As a share of one rotor's torque. The air's moments on a racing quad at 18 m/s stay under 0.7.
_MOST_UNEXPLAINED = 0.8
_INERTIA_ERROR = 10  # The description may be a first guess.
_SMOOTHING_S, _TRIM_S, _BEFORE_LOSS_S = 0.05, 1.0, 0.3
_MOST_BAD_BEFORE = 0.02  # With more, it is the description that doesn't match.


def after_lost_thrust(
    recording: Recording, vehicle: Vehicle, rate: Array, rpm: Array, flying: Mask, period: float,
) -> Mask:
    lost = np.zeros(len(rpm), bool)
    if vehicle.wings or not flying.any():  # Wings and their surfaces have torques of their own.
        return lost
    rows = np.flatnonzero(flying)
    if not recording.is_commanded:  # A speed of zero may be the sensor's fault.
        has_stopped = stopped(rpm, flying, period)[:, lifting_rotors(vehicle)].any(axis=1)
        rows = np.flatnonzero(flying & ~near(np.asarray(has_stopped), 2 * _SMOOTHING_S / period))
    if len(rows) * period < _TRIM_S:
        return lost
    is_bad = _unexplained_torque(vehicle, rate, rpm, rows, period) > _MOST_UNEXPLAINED
    first = lasting_from(is_bad, period)
    if (first * period < _TRIM_S or is_bad[first:].sum() * period < _SMOOTHING_S
            or is_bad[:first].mean() > _MOST_BAD_BEFORE):
        return lost
    last_good = rows[first - 1]
    lost[last_good - round(_BEFORE_LOSS_S / period):] = True
    recording.notes.append(
        f'After {last_good * period:.3g} s it does not turn as its rotors should make it, as when '
        f'one has lost its thrust, so the last {(flying & lost).sum() * period:.3g} s of flight '
        'are left out.')
    return lost


def _unexplained_torque(
    vehicle: Vehicle, rate: Array, rpm: Array, rows: Indices, period: float,
) -> Array:
    """In roll and pitch, at these rows, as a share of the torque of one rotor."""
    squares, levers = smoothed(rpm**2, period, _SMOOTHING_S)[rows], vehicle.allocation[3:5]
    turning = smoothed(derivative(rate, period), period, _SMOOTHING_S)[rows] @ vehicle.inertia
    turning, torque = turning[:, :2], squares @ levers.T
    trim = slice(round(_TRIM_S / period))  # for a centre of mass that is not where it is stated
    torque -= np.median(torque[trim] - turning[trim], axis=0)
    most = _INERTIA_ERROR * turning
    unexplained = torque - torque.clip(np.minimum(most, 0), np.maximum(most, 0))
    of_one = (squares * np.linalg.norm(levers, axis=0)).mean(axis=1)
    return np.asarray(np.linalg.norm(unexplained, axis=1)
                      / np.maximum(of_one, np.median(of_one) + 1e-12))
