"""What the scores mean, in words."""

from dataclasses import dataclass

from drone_sim.fit.rollouts import ERRORS
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array

_NEGLIGIBLE = 1e-3  # in any of their units; or a still hover would fail by its rounding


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
