"""The constants that make open-loop flights follow the logs best, physical or not.

It minimises the error of whole rollouts. The horizon grows in stages, since a poor first guess
tumbles.
"""

from collections.abc import Mapping

import numpy as np

from drone_sim.fit.estimate import Fit, independent_length, summarize
from drone_sim.fit.least_squares import Problem, Progress
from drone_sim.fit.rollouts import Rollouts, deviations, marks_up_to
from drone_sim.fit.unknowns import Unknowns
from drone_sim.logs.flights import Flights
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle import Vehicle

_SHARES_OF_HORIZON = (0.1, 0.4, 1, 1)
ROUNDS = len(_SHARES_OF_HORIZON) + 1  # The last drops the constants that explain nothing.
_MOST_STARTS, _MOST_STEPS = 3000, 200_000  # for one evaluation
_MARKS = 4
_LEAST_ERRORS = np.array([1e-6, 1e-5, 1e-5, 1e-4])


def fit_effective(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, starts: Indices,
    unknowns: Unknowns, on_progress: Progress,
) -> Fit:
    count = min(len(starts), _MOST_STARTS,
                max(_MOST_STEPS // (flights.steps + flights.lead_in), 500))
    starts = starts[np.linspace(0, len(starts) - 1, count).round().astype(int)]
    rollouts = Rollouts(vehicle, properties, flights, starts)

    def strays(values: Mapping[str, float]) -> Array:
        return deviations(rollouts.fly(marks, values), logged)

    problem = Problem(unknowns, strays, starts // independent_length(flights),
                      len(starts) / len(np.unique(starts // flights.steps)) * _MARKS / 2)
    x, free = unknowns.first_guess, np.ones(len(unknowns.all), bool)
    for stage, share in enumerate(_SHARES_OF_HORIZON):
        marks = marks_up_to(max(1, round(share * flights.steps)), _MARKS)
        logged = flights.motion[starts[:, None] + marks]
        problem.weigh(x, 0.5, _LEAST_ERRORS)
        x = problem.solve(x, free, lambda done, stage=stage: on_progress(stage + done))  # type: ignore[misc]
    stddevs = np.zeros(len(x))
    x, free = problem.settle(x, free, stddevs, lambda done: on_progress(ROUNDS - 1 + done))
    return Fit(*summarize(unknowns, x, stddevs, free))
