"""Logs of any format, on one even grid of times, with what can't be used marked."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.fit.logs import faults
from drone_sim.fit.logs.cable import swing_on_grid
from drone_sim.fit.logs.formats import logs_at, read_log
from drone_sim.fit.logs.kinematics import body_rate, derivative, smoothed, unit_rows
from drone_sim.fit.logs.recording import Recording
from drone_sim.fit.logs.rotor_faults import rotor_glitches, rotor_unit_warnings
from drone_sim.fit.logs.servos import angles_on_grid, servos_in_flight
from drone_sim.fit.logs.units import Hints
from drone_sim.physics.models.report import ANGULAR_VELOCITY
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle import Vehicle

MAX_SAMPLES = 5_000_000
_SHORTEST_PERIOD_S, _LONGEST_PERIOD_S = 0.002, 0.01
_STRAY_S = 60
_SNAP_S = 0.15  # on each side of a slack cable
_SPIN_UP_S = 0.3  # of commands before a start, from which the rotors' speeds there follow


@dataclass(frozen=True, eq=False)
class Flights:
    """The logs, end to end."""

    period: float
    steps: int  # in the horizon
    motion: Array  # (samples, 13), in the order of the report
    rpm: Array
    usable: Mask
    logs: list[tuple[str, slice]]
    is_commanded: bool
    notes: list[str]
    # (samples, 3): the accelerometer, in m/s² along the body's axes; NaN where a log has none
    specific_force: Array
    has_position: bool  # or else position and velocity are zero
    # (samples, rotors), in any unit, over the period after each sample; only if every log has
    # them beside measured speeds
    commands: Array | None
    # The longest time between the logs' own samples of the turning and the rotors.
    coarsest_period: float
    servo_angles: Array  # (samples, servos); 0 for those that move neither rotors nor surfaces
    swing: Array | None  # (samples, 6): a slung load's direction from its hook, and its slope

    @property
    def lead_in(self) -> int:
        return round(_SPIN_UP_S / self.period) * self.is_commanded

    def starts(self, within: Mask | bool = True) -> Indices:
        """The samples from which a whole horizon can be flown."""
        def all_of(mask: Mask, before: int) -> Mask:
            flaws = np.cumsum(np.pad(~mask, (before + 1, self.steps), constant_values=True))
            return flaws[before + 1 + self.steps:] == flaws[:len(mask)]

        return np.flatnonzero(all_of(self.usable, self.lead_in) & all_of(self.usable & within, 0))


@dataclass(frozen=True, eq=False)
class _Resampled:
    """One log's part of `Flights`."""

    motion: Array
    rpm: Array
    usable: Mask
    specific_force: Array
    commands: Array | None
    servo_angles: Array
    swing: Array | None


def read_flights(
    paths: Sequence[Path], vehicle: Vehicle, hints: Hints, horizon: float,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Flights:
    recordings = []
    for path in (found for each in paths for found in logs_at(each)):
        recordings.append(_without_strays(read_log(path, vehicle, hints)))
        on_progress(len(recordings))
    for recording in recordings:
        if recording.is_commanded != recordings[0].is_commanded:
            raise InputError(f'Of {recordings[0].source} and {recording.source}, one has measured '
                             'speeds and the other only commands; use logs of one kind.')
        if recording.has_position != recordings[0].has_position:
            raise InputError(f'Of {recordings[0].source} and {recording.source}, only one has a '
                             'position that is valid; use logs of one kind.')
    finest = min(min(each.orientation.period, each.rpm.period) for each in recordings)
    steps = max(1, round(horizon / np.clip(finest, _SHORTEST_PERIOD_S, _LONGEST_PERIOD_S)))
    if sum(np.ptp(each.position.times) for each in recordings) * steps / horizon > MAX_SAMPLES:
        longest = max(recordings, key=lambda each: np.ptp(each.position.times))
        raise InputError(f'The logs are past the limit of {MAX_SAMPLES * horizon / steps:.0f} s '
                         f'in all, and {longest.source} lasts {np.ptp(longest.position.times):.3g}'
                         ' s; use fewer, and check the unit of time.')
    parts = [_resample(each, vehicle, horizon / steps, hints) for each in recordings]
    ends = np.cumsum([0, *(len(part.usable) for part in parts)])
    flights = Flights(
        period=horizon / steps, steps=steps,
        motion=np.concatenate([part.motion for part in parts]),
        rpm=np.ascontiguousarray(np.concatenate([part.rpm for part in parts])),
        usable=np.concatenate([part.usable for part in parts]),
        logs=[(each.source, slice(*ends[n:n + 2])) for n, each in enumerate(recordings)],
        is_commanded=recordings[0].is_commanded,
        notes=[f'{each.source}: {note}' for each in recordings for note in each.notes],
        specific_force=np.concatenate([part.specific_force for part in parts]),
        has_position=recordings[0].has_position,
        commands=_joined([part.commands for part in parts]),
        coarsest_period=max(max((each.angular_velocity or each.orientation).period,
                                each.rpm.period * (not each.are_all_logged))
                            for each in recordings),
        servo_angles=np.concatenate([part.servo_angles for part in parts]),
        swing=_joined([part.swing for part in parts]))
    starts = flights.starts()
    for recording, (source, span) in zip(recordings, flights.logs, strict=True):
        if not ((starts >= span.start) & (starts < span.stop)).any():
            raise InputError(' '.join([
                f'{source}: it has no {horizon:g} s of unbroken flight.', *recording.notes,
                'Leave it out, or use a shorter --horizon.']))
    return flights


def _joined(parts: list[Array | None]) -> Array | None:
    """Only if every log has it."""
    present = [part for part in parts if part is not None]
    return np.concatenate(present) if len(present) == len(parts) else None


def _without_strays(recording: Recording) -> Recording:
    """One damaged time would stretch the grid over hours of nothing."""
    position = recording.position
    is_far = np.diff(position.times, prepend=-np.inf, append=np.inf) > _STRAY_S
    is_kept = ~(is_far[:-1] & is_far[1:])
    if is_kept.all() or is_kept.mean() < 0.5:
        return recording
    recording.notes.append(f'{(~is_kept).sum()} of its samples are over {_STRAY_S} s from any '
                           'other, and are left out.')
    return replace(recording, position=replace(
        position, times=position.times[is_kept], values=position.values[is_kept]))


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


def _specific_force(recording: Recording, grid: Array, period: float) -> Array:
    if not (force := recording.specific_force):
        return np.full((len(grid), 3), np.nan)
    return np.where(force.covers(grid)[:, None], force.filtered_at(grid, period), np.nan)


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
                               max(recording.position.period, _LONGEST_PERIOD_S))
            parts.append(np.pad(derived, ((0, 1), (0, 0)), 'edge'))
    return np.column_stack([position, parts[0], orientation, parts[1]])


def _resample(recording: Recording, vehicle: Vehicle, period: float, hints: Hints) -> _Resampled:
    times, notes = recording.position.times, recording.notes
    # The sample past the end is not usable, which keeps the logs apart.
    grid = times[0] + period * np.arange(int((times[-1] - times[0] + 1e-6) / period) + 2)
    motion = _motion(recording, grid, period)
    rpm = _speeds(recording, grid, period, hints.commands)
    force = _specific_force(recording, grid, period)
    servos = servos_in_flight(recording, vehicle)
    if recording.has_position:
        rests = faults.on_ground(motion, rpm, period, bool(vehicle.wings))
        jumps = np.append(faults.jumps(motion[:-1], period), False)
    else:
        rests = faults.on_ground_by_imu(motion[:, ANGULAR_VELOCITY], force, rpm, period)
        jumps = faults.impacts(motion[:, ANGULAR_VELOCITY], force, period)
    signals = (recording.position, recording.orientation, recording.velocity,
               recording.angular_velocity, recording.rpm, recording.load,
               *(servo.angle for servo in servos.values() if not servo.is_commanded))
    covered = np.all([each.covers(grid) for each in signals if each], axis=0)
    hits = jumps & covered
    flaws = {'in gaps': ~covered, 'on or near the ground': rests,
             'part of a crash': faults.crashes(motion, hits, period),
             'around jumps or impacts': jumps | faults.bounces(rests, hits, period)}
    swing = None
    if vehicle.slung_mass:
        swing, is_taut = swing_on_grid(recording, vehicle, grid, period)
        flaws['flown with a slack cable, or with the load let go'] = faults.near(
            ~is_taut, _SNAP_S / period)

    usable = grid <= times[-1] + 1e-6
    for what, mask in flaws.items():
        if (lost := (usable & mask).sum() * period) >= 0.05:
            notes.append(f'{lost:.3g} s are {what}, and are left out.')
        usable &= ~mask
    if resets := recording.estimator_resets:
        usable &= ~faults.around(resets, grid, period)
        notes.append(f'Its estimator was reset {len(resets)} times; those moments are left out.')
    if recording.has_position and recording.position.period > 0.051:
        notes.append(f'The position is logged at {1 / recording.position.period:.2g} Hz, and is '
                     'interpolated in between, which blurs the motion.')
    if usable.any() and not recording.is_commanded:
        usable &= ~rotor_glitches(recording, vehicle, rpm, usable, period)
    if usable.any():
        notes.extend(rotor_unit_warnings(recording.source, vehicle, rpm[usable], hints))
    return _Resampled(motion, rpm, usable, force,
                      recording.commands.held_over(grid, period) if recording.commands else None,
                      angles_on_grid(servos, vehicle, grid, period), swing)
