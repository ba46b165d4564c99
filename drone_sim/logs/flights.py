"""Logs of any format, end to end on one even grid of times."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.formats import logs_at, read_log
from drone_sim.logs.recording import Recording, Signal
from drone_sim.logs.resample import LONGEST_PERIOD_S, SHORTEST_PERIOD_S, resample
from drone_sim.logs.units import Hints
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle import Vehicle

MAX_SAMPLES = 5_000_000
_STRAY_S = 60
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
    imu_position: Array  # from where the readers have moved those readings to the origin
    has_position: bool  # or else position and velocity are zero
    # (samples, rotors), in any unit, over the period after each sample; only if every log has
    # them beside measured speeds
    commands: Array | None
    # The longest time between the logs' own samples of the turning and the rotors.
    coarsest_period: float
    servo_angles: Array  # (samples, servos); 0 for those that move neither rotors nor surfaces
    swing: Array | None  # of a slung load, as `Swing.values`

    @property
    def lead_in(self) -> int:
        return round(_SPIN_UP_S / self.period) * self.is_commanded

    def starts(self, within: Mask | bool = True) -> Indices:
        """The samples from which a whole horizon can be flown."""
        def all_of(mask: Mask, before: int) -> Mask:
            flaws = np.cumsum(np.pad(~mask, (before + 1, self.steps), constant_values=True))
            return flaws[before + 1 + self.steps:] == flaws[:len(mask)]

        return np.flatnonzero(all_of(self.usable, self.lead_in) & all_of(self.usable & within, 0))


def read_flights(
    paths: Sequence[Path], vehicle: Vehicle, hints: Hints, horizon: float,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Flights:
    recordings = []
    for path in (found for given in paths for found in logs_at(given)):
        recordings.append(_without_strays(read_log(path, vehicle, hints)))
        on_progress(len(recordings))
    for recording in recordings:
        if recording.is_commanded != recordings[0].is_commanded:
            raise InputError(f'Of {recordings[0].source} and {recording.source}, one has measured '
                             'speeds and the other only commands; use logs of one kind.')
        if recording.has_position != recordings[0].has_position:
            raise InputError(f'Of {recordings[0].source} and {recording.source}, only one has a '
                             'position that is valid; use logs of one kind.')
    finest = min(min(log.orientation.period, log.rpm.period) for log in recordings)
    steps = max(1, round(horizon / np.clip(finest, SHORTEST_PERIOD_S, LONGEST_PERIOD_S)))
    if sum(np.ptp(log.position.times) for log in recordings) * steps / horizon > MAX_SAMPLES:
        longest = max(recordings, key=lambda log: np.ptp(log.position.times))
        raise InputError(f'The logs are past the limit of {MAX_SAMPLES * horizon / steps:.0f} s '
                         f'in all, and {longest.source} lasts {np.ptp(longest.position.times):.3g}'
                         ' s; use fewer, and check the unit of time.')
    parts, usable = zip(*(resample(log, vehicle, horizon / steps, hints) for log in recordings),
                        strict=True)
    ends = np.cumsum([0, *map(len, usable)])
    flights = Flights(
        period=horizon / steps, steps=steps,
        motion=np.concatenate([part.motion for part in parts]),
        rpm=np.ascontiguousarray(np.concatenate([part.rpm for part in parts])),
        usable=np.concatenate(usable),
        logs=[(log.source, slice(*ends[n:n + 2])) for n, log in enumerate(recordings)],
        is_commanded=recordings[0].is_commanded,
        notes=[f'{log.source}: {note}' for log in recordings for note in log.notes],
        specific_force=np.concatenate([part.specific_force for part in parts]),
        imu_position=np.mean([log.imu_position for log in recordings if log.specific_force]
                             or np.zeros((1, 3)), axis=0),
        has_position=recordings[0].has_position,
        commands=_joined([part.commands for part in parts]),
        coarsest_period=max(max((log.angular_velocity or log.orientation).period,
                                log.rpm.period * (not log.are_all_logged))
                            for log in recordings),
        servo_angles=np.concatenate([part.servo_angles for part in parts]),
        swing=_joined([part.swing and part.swing.values for part in parts]))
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
    return replace(recording, position=Signal(position.times[is_kept], position.values[is_kept]))
