"""What every reader gives: signals, each on its own times."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from drone_sim.errors import InputError
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle.pose import on_rows

_LONGEST_GAP_S, _LONGEST_GAP_PERIODS = 0.05, 3.5
_FEWEST_SAMPLES = 10


@dataclass(frozen=True, eq=False)
class Signal:
    times: Array  # rising, in s
    values: Array  # (samples, parts), all finite

    @property
    def period(self) -> float:
        return float(np.median(np.diff(self.times)))

    def at(self, times: Array, hold: bool = False) -> Array:
        if hold:
            return self.values[self._before(times)]
        return np.column_stack([np.interp(times, self.times, part) for part in self.values.T])

    def with_gaps(self, times: Array) -> Array:
        """As `at`, but NaN at the times that it doesn't cover."""
        return np.where(self.covers(times)[:, None], self.at(times), np.nan)

    def held_over(self, times: Array, period: float) -> Array:
        """The mean over the period after each time, if each sample holds until the next."""
        steps = np.diff(self.times, prepend=self.times[0])[:, None]
        areas = np.cumsum(steps * np.roll(self.values, 1, axis=0), axis=0)
        first, last = self._before(times), self._before(times + period - 2e-6)
        start, end = (areas[rows] + (at - self.times[rows])[:, None] * self.values[rows]
                      for rows, at in ((first, times), (last, times + period)))
        return np.where((first == last)[:, None], self.values[first], (end - start) / period)

    def mapped(self, function: Callable[..., Sequence[float]]) -> 'Signal':
        """By kernel code that takes one sample."""
        return Signal(self.times, on_rows(function, self.values))

    def parts(self, order: Sequence[int]) -> 'Signal':
        return Signal(self.times, self.values[:, order])

    def where(self, is_valid: 'Signal | None', flaw: str, notes: list[str]) -> 'Signal':
        """Without the samples that a flag of the log disowns, which leaves gaps."""
        if is_valid is None:
            return self
        is_kept = is_valid.at(self.times, hold=True).all(axis=1)
        if is_kept.all():
            return self
        if is_kept.sum() < _FEWEST_SAMPLES:
            notes.append(f'Throughout, {flaw}. It is used all the same, so trust no result.')
            return self
        notes.append(f'For {(~is_kept).sum() * self.period:.3g} s {flaw}; these count as gaps.')
        return Signal(self.times[is_kept], self.values[is_kept])

    def before_filter(self, cutoff_hz: float) -> 'Signal':
        """Earlier by the delay of a firmware's low-pass, a second-order Butterworth; 0 is none."""
        delay = math.sqrt(2) / (2 * math.pi * cutoff_hz) if cutoff_hz >= 1 else 0
        return Signal(self.times - delay, self.values)

    def filtered_at(self, times: Array, period: float) -> Array:
        """On a grid of this period. What is too quick for it is averaged out, with no delay."""
        if self.period > 0.9 * period:
            return self.at(times)
        # One mean over the period would still let through a fifth of some frequencies.
        return Signal(self.times, self.means(self.times, period)).means(times, period)

    def means(self, times: Array, width: float) -> Array:
        areas = np.diff(self.times, prepend=self.times[0])[:, None] * (
            self.values + np.roll(self.values, 1, axis=0)) / 2
        integral = Signal(self.times, np.cumsum(areas, axis=0))
        start = np.clip(times - width / 2, self.times[0], self.times[-1] - width / 2)
        end = np.clip(times + width / 2, self.times[0] + width / 2, self.times[-1])
        return (integral.at(end) - integral.at(start)) / (end - start)[:, None]

    def covers(self, times: Array) -> Mask:
        """Whether each time is within the signal, and in no long gap."""
        longest = max(_LONGEST_GAP_S, _LONGEST_GAP_PERIODS * self.period)
        before = self._before(times)
        gaps = np.diff(self.times, append=np.inf)[before]
        since = times - self.times[before]
        return (abs(since) < 1e-6) | ((since > 0) & (gaps <= longest))

    def _before(self, times: Array) -> Indices:
        return np.maximum(np.searchsorted(self.times, times + 1e-6) - 1, 0)


def signal(place: str, name: str, times: Array, values: Array) -> Signal:
    """Sort the samples, and drop those that are missing or repeated."""
    is_whole = np.isfinite(times) & (abs(values) < 1e12).all(axis=1)
    if name == 'orientation':
        is_whole &= abs(np.linalg.norm(np.nan_to_num(values).clip(-2, 2), axis=1) - 1) < 0.05
    times, first = np.unique(times[is_whole], return_index=True)
    values = values[is_whole][first]
    if len(times) < _FEWEST_SAMPLES:
        samples = 'samples, of unit length' if name == 'orientation' else 'samples'
        raise InputError(f'{place}: {name} has {len(times)} usable {samples}; log a longer '
                         'flight, or check that these are the right columns.')
    if np.ptp(times) < _LONGEST_GAP_S:
        raise InputError(f'{place}: {name} lasts {np.ptp(times):.2g} s; check the unit of time.')
    if name == 'orientation':  # q and -q are one attitude, but have no mean.
        flips = np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1)
        values = values * np.cumprod([1, *flips])[:, None]
    return Signal(times, values)


def held_signal(times: Array, values: Array | Mask) -> Signal | None:
    """A flag or a command, of which one sample may stand for a whole flight."""
    is_whole = np.isfinite(times) & (abs(values.astype(float)) < 1e12)
    times, first = np.unique(times[is_whole], return_index=True)
    return Signal(times, values[is_whole][first, None].astype(float)) if len(times) else None


def if_usable(read: Callable[[], Signal | None], what: str, notes: list[str]) -> Signal | None:
    """For a signal that a fit can do without, whose faults are no reason to refuse a log."""
    try:
        return read()
    except InputError as error:
        notes.append(f'Its {what} left out: {str(error).partition(": ")[2]}')
        return None


@dataclass(frozen=True, eq=False)
class LoggedServo:
    angle: Signal
    is_commanded: bool = False  # or else it was measured
    is_output: bool = False  # whether the command is a firmware's, to which nothing is added


@dataclass(frozen=True, eq=False)
class Recording:
    """In the units and frames of `Simulation.state`."""

    source: str
    position: Signal
    orientation: Signal
    velocity: Signal | None
    angular_velocity: Signal | None
    rpm: Signal
    rotor_names: list[str]  # as the file has them
    is_commanded: bool = False  # or else the speeds were measured
    are_all_logged: bool = False  # whether no command can have come between those logged
    commands: Signal | None = None  # in any unit, where the speeds were measured too
    notes: list[str] = field(default_factory=list)
    estimator_resets: tuple[float, ...] = ()  # the times at which its estimate jumps
    specific_force: Signal | None = None  # the accelerometer, in the body's frame
    # Where that was taken to be, since its readings are moved to the body's origin.
    imu_position: Array = field(default_factory=lambda: np.zeros(3))
    has_position: bool = True  # or else it is zero, and so is the velocity
    servos: Mapping[int, LoggedServo] = field(default_factory=dict)  # those that it has
    load: Signal | None = None  # the position of a slung load
    mass: Signal | None = None  # in kg, with any payload

    def lacks(self, what: str, subject: str) -> InputError:
        """With the notes on that subject, which say why a column was not read."""
        reasons = [note for note in self.notes if note.startswith(f'Its {subject}')]
        return InputError(' '.join([f'{self.source}: it does not give {what}', *reasons]))

    def from_ned(self) -> 'Recording':
        """From a north-east-down world, and a forward-right-down body."""
        rate, force = self.angular_velocity, self.specific_force
        return replace(self, orientation=self.orientation.mapped(swap_orientation),
                       position=self.position.mapped(swap_enu_ned),
                       velocity=self.velocity and self.velocity.mapped(swap_enu_ned),
                       load=self.load and self.load.mapped(swap_enu_ned),
                       angular_velocity=rate and rate.mapped(swap_flu_frd),
                       specific_force=force and force.mapped(swap_flu_frd))
