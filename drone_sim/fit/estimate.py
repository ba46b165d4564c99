"""Finding the constants that make open-loop flights follow the logs.

Derivatives of logged motion are too noisy to regress on, so this minimises the error of whole
rollouts, with a robust loss. The horizon grows in stages, since a poor first guess tumbles.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.fit.logs.flights import Flights
from drone_sim.fit.rollouts import Rollouts, deviations, marks_up_to
from drone_sim.fit.unknowns import Unknown, Unknowns
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.vehicle import Vehicle

_SHARES_OF_HORIZON = (0.1, 0.4, 1, 1)
ROUNDS = len(_SHARES_OF_HORIZON) + 1  # The last drops the constants that explain nothing.
_MOST_STARTS, _MOST_STEPS = 3000, 200_000  # for one evaluation
_MARKS = 4
_PRIOR_WIDTH = 3.0  # in x. It only matters in directions on which the logs are silent.
_LEAST_ERRORS = np.array([1e-6, 1e-5, 1e-5, 1e-4])
_DISPENSABLE = 0.02  # how much the loss may grow, for constants that are given up together
_LOST = 1e3  # in typical errors: what a rollout that has diverged counts as


@dataclass(frozen=True)
class Estimate:
    unknown: Unknown
    value: float
    stddev: float
    is_fitted: bool  # or else it is kept as stated
    is_determined: bool

    @property
    def is_far(self) -> bool:
        stated = self.unknown.stated
        if self.unknown.name.startswith('center_of_mass'):
            return abs(self.value - stated) > 10 * self.unknown.scale
        return stated != 0 and not 1 / 1.5 < self.value / stated < 1.5


def held_out(flights: Flights) -> Mask:
    """Every fifth stretch of flight, so that both parts see every kind of manoeuvre."""
    flown = np.cumsum(flights.usable)
    return flown // _stretch(flights) % 5 == 2


def _stretch(flights: Flights) -> int:
    return max(min(int(flights.usable.sum()) // 10, round(4 / flights.period)),
               round(1.5 * flights.steps))


def estimate(
    vehicle: Vehicle, properties: Mapping[str, float], flights: Flights, starts: Indices,
    unknowns: Unknowns, on_progress: Callable[[float], None],
) -> tuple[list[Estimate], dict[str, float]]:
    """Return the estimates, and the properties that the fitted ones give."""
    count = min(len(starts), _MOST_STARTS,
                max(_MOST_STEPS // (flights.steps + flights.lead_in), 500))
    problem = _Problem(vehicle, properties, flights, unknowns,
                       starts[np.linspace(0, len(starts) - 1, count).round().astype(int)])
    x, free = np.zeros(len(unknowns.all)), np.ones(len(unknowns.all), bool)
    for stage, share in enumerate(_SHARES_OF_HORIZON):
        problem.aim(max(1, round(share * flights.steps)), x)
        x = problem.solve(x, free, lambda done, stage=stage: on_progress(stage + done))  # type: ignore[misc]
    stddevs = np.zeros(len(x))
    while free.any():
        kept, guess = problem.worth_fitting(x, free, stddevs)
        if kept.sum() == free.sum():
            break
        x, free = guess, kept
        if free.any():
            x = problem.solve(x, free, lambda done: on_progress(ROUNDS - 1 + done))
    estimates = [Estimate(each, each.value(own), stddev * (each.scale or each.value(own)), is_free,
                          is_free and _is_determined(each, own, stddev))
                 for each, own, stddev, is_free in zip(
                     unknowns.all, x.tolist(), stddevs.tolist(), free.tolist(), strict=True)]
    fitted = {name for each in estimates if each.is_fitted for name in each.unknown.shares}
    return estimates, {name: value for name, value in unknowns.properties(x).items()
                       if name in fitted}


class _Problem:
    def __init__(
        self, vehicle: Vehicle, properties: Mapping[str, float], flights: Flights,
        unknowns: Unknowns, starts: Indices,
    ) -> None:
        self._flights, self._unknowns, self._starts = flights, unknowns, starts
        self._rollouts = Rollouts(vehicle, properties, flights, starts)
        self._low, self._high = np.transpose([each.bounds for each in unknowns.all])
        # Overlapping rollouts share their errors, so uncertainty is judged by whole stretches.
        length = max(2 * flights.steps, min(_stretch(flights), int(flights.usable.sum()) // 40))
        self._stretches = np.unique(starts // length, return_inverse=True)[1]
        self._overlap = len(starts) / len(np.unique(starts // flights.steps)) * _MARKS / 2

    def aim(self, steps: int, x: Array) -> None:
        """Each kind of error is weighed by its typical size now, at each mark."""
        self._marks = marks_up_to(steps, _MARKS)
        self._logged = self._flights.motion[self._starts[:, None] + self._marks]
        sizes = np.linalg.norm(self._deviations(x), axis=-1)
        self._typical = np.maximum(np.median(sizes, axis=0), _LEAST_ERRORS)[..., None]

    def solve(self, x: Array, free: Mask, on_progress: Callable[[float], None]) -> Array:
        x, rounds = x.copy(), 0

        def whole(part: Array) -> Array:
            x[free] = part
            return x.copy()

        def residuals(part: Array) -> Array:
            return np.append(self._residuals(whole(part)), part / _PRIOR_WIDTH)

        def jacobian(part: Array) -> Array:
            nonlocal rounds
            on_progress(1 - 0.75**rounds)
            rounds += 1
            return np.vstack([self._jacobian(whole(part), free)[1],
                              np.eye(len(part)) / _PRIOR_WIDTH])

        bounds = self._low[free], self._high[free]
        # On a bound, the trust region would start with no size.
        first = np.clip(x[free], bounds[0] + 1e-2, bounds[1] - 1e-2)
        return whole(import_extra('scipy.optimize', 'fit').least_squares(
            lambda part: residuals(part - 1), first + 1, lambda part: jacobian(part - 1),
            (bounds[0] + 1, bounds[1] + 1), ftol=3e-4, xtol=1e-5, max_nfev=25).x - 1)

    def worth_fitting(self, x: Array, free: Mask, stddevs: Array) -> tuple[Mask, Array]:
        """Give up, last first, those that are not determined and that the fit can do without.

        Return the rest, with a guess of their new values. It fills in `stddevs`.
        """
        residuals, jacobian = self._jacobian(x, free)
        by_start = (jacobian * residuals[:, None]).reshape(len(self._starts), -1, free.sum())
        scores = np.zeros((self._stretches.max() + 1, free.sum()))
        np.add.at(scores, self._stretches, by_start.sum(axis=1))
        scores -= scores.mean(axis=0)
        prior, indices, x = np.eye(free.sum()) / _PRIOR_WIDTH**2, np.flatnonzero(free), x.copy()
        curvature = jacobian.T @ jacobian
        # How the stretches pull apart; or, with too few to show it, what their number implies.
        scatters = (scores.T @ scores + prior,
                    curvature * np.mean(residuals**2) * self._overlap + prior)
        live, allowance = np.ones(len(indices), bool), _DISPENSABLE * residuals @ residuals
        while live.any():
            block, own = np.ix_(live, live), indices[live]
            inverse = np.linalg.inv((curvature + prior)[block])
            stddevs[own] = np.sqrt(np.max([np.diag(inverse @ scatter[block] @ inverse)
                                           for scatter in scatters], axis=0))
            costs = x[own]**2 / np.diag(inverse)
            spare = [place for place, index in enumerate(own) if costs[place] < allowance
                     and not _is_determined(self._unknowns.all[index], x[index], stddevs[index])]
            if not spare:
                break
            last = spare[-1]
            x[own] -= inverse[:, last] / inverse[last, last] * x[own[last]]
            live[np.flatnonzero(live)[last]], allowance = False, allowance - costs[last]
        kept = np.isin(np.arange(len(x)), indices[live])
        return kept, x * kept

    def _deviations(self, x: Array) -> Array:
        try:
            flown = self._rollouts.fly(self._marks, self._unknowns.properties(x))
        except InputError:
            if not x.any():
                raise
            flown = np.full_like(self._logged, np.nan)  # No vehicle has these constants.
        return np.nan_to_num(deviations(flown, self._logged), nan=1e9).clip(-1e9, 1e9)

    def _residuals(self, x: Array) -> Array:
        """Their squares add up to a loss that is quadratic in small errors and linear in large."""
        errors = (self._deviations(x) / self._typical).clip(-_LOST, _LOST)
        squares = np.einsum('...i,...i', errors, errors)[..., None]
        return (errors * np.sqrt(2 / (1 + np.sqrt(1 + squares)))).ravel()

    def _jacobian(self, x: Array, free: Mask) -> tuple[Array, Array]:
        here = self._residuals(x)
        return here, np.array([(self._residuals(x + step) - here) * 1e6
                               for step in 1e-6 * np.eye(len(x))[free]]).T


def _is_determined(unknown: Unknown, x: float, stddev: float) -> bool:
    if not unknown.scale:
        return stddev < 0.15
    size = max(abs(unknown.value(x)), abs(unknown.stated)) / unknown.scale
    return size > max(3 * stddev, 0.005)
