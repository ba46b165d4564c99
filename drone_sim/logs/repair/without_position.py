"""Logs that have no position, or one that their own estimator doesn't vouch for."""

from dataclasses import replace

import numpy as np

from drone_sim.logs.recording import Recording, Signal
from drone_sim.logs.repair.kinematics import integrated_attitude
from drone_sim.logs.rotors import Rotors

_LEAST_VALID = 0.25  # of the flight; with less, all of its turning shows more than that part


def recording_of_imu(
    place: str, rate: Signal, force: Signal | None, rotors: Rotors, notes: list[str],
) -> Recording:
    attitude = Signal(rate.times, integrated_attitude(rate.times, rate.values))
    return without_position(
        Recording(place, rate, attitude, None, rate, *rotors, notes, specific_force=force),
        'It has no position')


def without_position(recording: Recording, why: str) -> Recording:
    times = (recording.angular_velocity or recording.orientation).times
    still = Signal(times, np.zeros((len(times), 3)))
    recording.notes.append(f'{why}, so it shows only how the vehicle turns.')
    return replace(recording, position=still, velocity=still, has_position=False)


def where_position_is_valid(recording: Recording, is_valid: Signal | None) -> Recording:
    """`is_valid` is the estimator's own word, which holds until its next."""
    if is_valid is None:
        return recording
    thrust = (recording.rpm.values**2).mean(axis=1)
    running = recording.rpm.times[thrust >= 0.3 * np.percentile(thrust, 99)]
    share = is_valid.at(running, hold=True).mean()
    if share < _LEAST_VALID:
        return without_position(recording, 'Its estimator marks the position as not valid')
    notes = recording.notes if share < 1 else []  # Every log waits for a fix on the ground.
    return replace(
        recording, position=recording.position.where(
            is_valid, 'its estimator marks the position as not valid', notes),
        velocity=recording.velocity and recording.velocity.where(is_valid, '', []))
