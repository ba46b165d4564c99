"""The mean open-loop error of a description on logs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.fit.rollouts import Rollouts, deviations, marks_up_to
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle import Vehicle

_AT_ONCE, _MARKS = 8192, 10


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
