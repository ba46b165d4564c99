"""The mean open-loop error of a description on logs, and what it means in words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.fit.rollouts import ERRORS, Rollouts, deviations, marks_up_to
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle import Vehicle

_AT_ONCE, _MARKS = 8192, 10
_NEGLIGIBLE = 1e-3  # in any of their units; or a still hover would fail by its rounding


@dataclass(frozen=True, eq=False)
class Score:
    starts: Indices
    times: Array  # up to the horizon
    curves: Array  # (times, 4): the means
    final: Array  # (starts, 4), at the horizon; infinite where the flight diverged

    def mean(self, span: slice | None = None) -> Array:
        if span is None:
            return self.final.mean(axis=0)
        return self.final[(self.starts >= span.start) & (self.starts < span.stop)].mean(axis=0)


def score(
    vehicle: Vehicle | None, properties: Mapping[str, float], flights: Flights, starts: Indices,
    on_progress: Callable[[int], None] = lambda _: None,
) -> Score:
    """Without a vehicle, the state is held constant, which any useful model should beat."""
    marks, total, final = marks_up_to(flights.steps, _MARKS), 0.0, []
    for first in range(0, len(starts), _AT_ONCE):
        some = starts[first:first + _AT_ONCE]
        flown = Rollouts(vehicle, properties, flights, some).fly(marks) if vehicle else (
            flights.motion[some, None])
        with np.errstate(all='ignore'):
            sizes = np.linalg.norm(deviations(flown, flights.motion[some[:, None] + marks]),
                                   axis=-1)
        sizes[np.isnan(sizes)] = np.inf
        total += sizes.sum(axis=0)
        final.append(sizes[:, -1])
        on_progress(first + len(some))
    return Score(starts, marks * np.float64(flights.period), np.asarray(total) / len(starts),
                 np.concatenate(final))


@dataclass(frozen=True)
class Verdict:
    is_good: bool
    text: str


def scored(flights: Flights) -> list[str]:
    """Those of ERRORS that the logs can show."""
    return [*ERRORS] if flights.has_position else ['attitude', 'angular_velocity']


def short_name(error: str) -> str:
    return error.replace('angular_velocity', 'rate')


def against_holding(subject: str, errors: Array, held: Array, flights: Flights) -> Verdict:
    """`errors` are the mean ones at the horizon, and `held` those of a state held constant."""
    ours, theirs = dict(zip(ERRORS, errors, strict=True)), dict(zip(ERRORS, held, strict=True))
    worse = [name for name in scored(flights) if ours[name] > max(theirs[name], _NEGLIGIBLE)]
    better = [name for name in scored(flights) if ours[name] < theirs[name]]
    start = f'{subject} predicts the next {flights.steps * flights.period:g} s'
    if worse:
        rest = f' It is better in {_joined(better)}.' if better else ''
        return Verdict(False, f'{start} WORSE than holding the state constant, in '
                              f'{_joined(worse)}.{rest}')
    if not better:
        return Verdict(True, f'{start} as well as holding the state constant, but this flight is '
                             'too calm to judge it by.')
    return Verdict(True, f'{start} better than holding the state constant, in {_joined(better)}.')


def _joined(errors: list[str]) -> str:
    *others, last = map(short_name, errors)
    return f'{", ".join(others)} and {last}' if others else last
