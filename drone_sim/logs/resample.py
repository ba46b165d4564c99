"""One log on an even grid of times."""

import math

import numpy as np

from drone_sim.logs.recording import Recording
from drone_sim.logs.repair.cable import swing_on_grid
from drone_sim.logs.repair.kinematics import body_rate, derivative, smoothed, unit_rows
from drone_sim.logs.repair.rotor_faults import rotor_unit_warnings
from drone_sim.logs.repair.usable import Samples, usable_samples
from drone_sim.logs.servos import angles_on_grid, servos_in_flight
from drone_sim.logs.units import Hints
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle

SHORTEST_PERIOD_S, LONGEST_PERIOD_S = 0.002, 0.01


def _speeds(recording: Recording, grid: Array, period: float, commands: str | None) -> Array:
    """Measured ones at each time, or the commands over the period that follows it."""
    rpm, notes = recording.rpm, recording.notes
    changes = np.diff(rpm.times[1:][np.diff(rpm.values, axis=0).any(axis=1)])
    refresh = float(np.median(changes)) if len(changes) else math.inf
    if rpm.period > 0.021:
        notes.append(f'The rotor speeds are logged at {1 / rpm.period:.2g} Hz; under 50 Hz, '
                     'little can be learnt about turning.')
    if not recording.is_commanded:
        if 1.5 * rpm.period < refresh < 0.5:
            notes.append(f'The rotor speeds change only every {refresh:.2g} s. If they were '
                         'filled forward, they are late, which biases a fit; leave those cells '
                         'empty.')
        return rpm.at(grid)
    if commands is None and refresh < 1.5 * rpm.period and not recording.are_all_logged:
        commands = 'sampled'
        notes.append('The commands are taken as samples of a faster controller. If each was held '
                     f'until the next, add --commands held, or the lag is {rpm.period / 2:.2g} s '
                     'too long.')
    return rpm.at(grid + period / 2) if commands == 'sampled' else rpm.held_over(grid, period)


def _motion(recording: Recording, grid: Array, period: float) -> Array:
    notes = recording.notes
    position, orientation = recording.position.at(grid), unit_rows(recording.orientation.at(grid))
    parts = []
    for name, logged, derive, pose in (
        ('velocity', recording.velocity, derivative, position),
        ('body rate', recording.angular_velocity, body_rate, orientation),
    ):
        if logged and (not recording.has_position
                       or logged.period < 0.6 * recording.orientation.period):
            parts.append(logged.filtered_at(grid, period))  # It is a gyro, with its vibration.
        elif logged:
            parts.append(logged.at(grid))
        else:
            notes.append(f'It has no {name}, so that is derived from the pose.')
            derived = smoothed(derive(pose[:-1], period), period,
                               max(recording.position.period, LONGEST_PERIOD_S))
            parts.append(np.pad(derived, ((0, 1), (0, 0)), 'edge'))
    return np.column_stack([position, parts[0], orientation, parts[1]])


def resample(
    recording: Recording, vehicle: Vehicle, period: float, hints: Hints,
) -> tuple[Samples, Mask]:
    """Also return which of them can be fitted."""
    times, notes = recording.position.times, recording.notes
    # The sample past the end is not usable, which keeps the logs apart.
    grid = times[0] + period * np.arange(int((times[-1] - times[0] + 1e-6) / period) + 2)
    motion = _motion(recording, grid, period)
    rpm = _speeds(recording, grid, period, hints.commands)
    force = np.full((len(grid), 3), np.nan)
    if felt := recording.specific_force:
        force = np.where(felt.covers(grid)[:, None], felt.filtered_at(grid, period), np.nan)
    servos = servos_in_flight(recording, vehicle)
    swing = swing_on_grid(recording, vehicle, grid, period) if vehicle.slung_mass else None
    signals = (recording.position, recording.orientation, recording.velocity,
               recording.angular_velocity, recording.rpm, recording.load,
               *(servo.angle for servo in servos.values() if not servo.is_commanded))
    covered = np.all([signal.covers(grid) for signal in signals if signal], axis=0)
    if recording.has_position and recording.position.period > 0.051:
        notes.append(f'The position is logged at {1 / recording.position.period:.2g} Hz, and is '
                     'interpolated in between, which blurs the motion.')
    samples = Samples(
        grid, period, motion, rpm, force, covered, swing,
        recording.commands.held_over(grid, period) if recording.commands else None,
        angles_on_grid(servos, vehicle, grid, period))
    usable = usable_samples(recording, vehicle, samples)
    if usable.any():
        notes.extend(rotor_unit_warnings(recording.source, vehicle, rpm[usable], hints))
    return samples, usable
