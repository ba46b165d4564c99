"""Robust least squares over the unknowns, which gives up those that the logs don't determine."""

from collections.abc import Callable, Mapping

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.fit.unknowns import Unknowns
from drone_sim.quantity import Array, Indices, Mask

_PRIOR_WIDTH = 3.0  # in x. It only matters in directions on which the logs are silent.
_DISPENSABLE = 0.02  # how much the loss may grow, for constants that are given up together
_LOST = 1e3  # in typical errors: what a rollout that has diverged counts as
_MOST_ROUNDS, _MOST_TRIALS, _LEAST_GAIN = 25, 8, 3e-4

Progress = Callable[[float], None]


class Problem:
    """`deviations` gives vectors of errors, as (cases, ..., 3), for some properties.

    Cases that are near in time share their errors, so uncertainty is judged by whole stretches:
    `stretches` labels each case, and `overlap` says how many count as one.
    """

    def __init__(
        self, unknowns: Unknowns, deviations: Callable[[Mapping[str, float]], Array],
        stretches: Indices, overlap: float,
    ) -> None:
        self._unknowns, self._deviations_for, self._overlap = unknowns, deviations, overlap
        self._low, self._high = np.transpose([unknown.bounds for unknown in unknowns.all])
        self._stretches = np.unique(stretches, return_inverse=True)[1]

    def weigh(self, x: Array, quantile: float, least: Array) -> None:
        """Each kind of error counts by its typical size now, which is this quantile."""
        deviations = _finite(self._deviations_for(self._unknowns.properties(x)))
        self._shape = deviations.shape
        self._typical = np.maximum(np.quantile(np.linalg.norm(deviations, axis=-1), quantile,
                                               axis=0), least)[..., None]

    def loss(self, x: Array) -> float:
        return float(np.square(self._residuals(x)).sum())

    def settle(
        self, x: Array, free: Mask, stddevs: Array, on_progress: Progress,
    ) -> tuple[Array, Mask]:
        """From a solution, return the one without the constants that explain nothing."""
        while free.any():
            kept, guess = self._worth_fitting(x, free, stddevs)
            if kept.sum() == free.sum():
                break
            x, free = self.solve(guess, kept, on_progress), kept
        return x, free

    def solve(self, x: Array, free: Mask, on_progress: Progress) -> Array:
        """Levenberg and Marquardt's method. Most constants start on a bound, from which scipy's
        own least_squares would only creep away."""
        if not free.any():
            return x
        lsq_linear = import_extra('scipy.optimize', 'fit').lsq_linear
        x, damping = np.where(free, x.clip(self._low, self._high), x), 0.0
        for done in range(_MOST_ROUNDS):
            on_progress(1 - 0.7**done)
            residuals, jacobian = self._jacobian(x, free)
            curvature = jacobian.T @ jacobian + np.eye(free.sum()) / _PRIOR_WIDTH**2
            slope = jacobian.T @ residuals + x[free] / _PRIOR_WIDTH**2
            before = residuals @ residuals + x[free] @ x[free] / _PRIOR_WIDTH**2
            for _ in range(_MOST_TRIALS):
                root = np.linalg.cholesky(curvature + damping * np.diag(curvature.diagonal()))
                trial = x.copy()
                trial[free] += lsq_linear(root.T, -np.linalg.solve(root, slope), (
                    (self._low - x)[free], (self._high - x)[free]), 'bvls').x
                trial[free] = trial.clip(self._low, self._high)[free]
                gain = 1 - (self.loss(trial) + trial[free] @ trial[free] / _PRIOR_WIDTH**2) / (
                    before + 1e-300)
                if gain >= 0:
                    x, damping = trial, damping / 10
                    break
                damping = max(10 * damping, 1e-3)
            if gain < _LEAST_GAIN:
                break
        return x

    def _worth_fitting(self, x: Array, free: Mask, stddevs: Array) -> tuple[Mask, Array]:
        """Give up, last first, those that are not determined and that the fit can do without.

        Return the rest, with a guess of their new values. It fills in `stddevs`.
        """
        residuals, jacobian = self._jacobian(x, free)
        by_start = (jacobian * residuals[:, None]).reshape(len(self._stretches), -1, free.sum())
        scores = np.zeros((self._stretches.max() + 1, free.sum()))
        np.add.at(scores, self._stretches, by_start.sum(axis=1))
        scores -= scores.mean(axis=0)
        prior, indices, x = np.eye(free.sum()) / _PRIOR_WIDTH**2, np.flatnonzero(free), x.copy()
        curvature = jacobian.T @ jacobian
        # From the scatter between the stretches; or, if they are too few, from their number.
        scatters = (scores.T @ scores + prior,
                    curvature * np.mean(residuals**2) * self._overlap + prior)
        live, allowance = np.ones(len(indices), bool), _DISPENSABLE * residuals @ residuals
        while live.any():
            block, chosen = np.ix_(live, live), indices[live]
            inverse = np.linalg.inv((curvature + prior)[block])
            stddevs[chosen] = np.sqrt(np.max([np.diag(inverse @ scatter[block] @ inverse)
                                           for scatter in scatters], axis=0))
            costs = x[chosen]**2 / np.diag(inverse)
            spare = [place for place, index in enumerate(chosen) if costs[place] < allowance
                     and not self._unknowns.all[index].is_determined(x[index], stddevs[index])]
            if not spare:
                break
            last = spare[-1]
            x[chosen] -= inverse[:, last] / inverse[last, last] * x[chosen[last]]
            live[np.flatnonzero(live)[last]], allowance = False, allowance - costs[last]
        kept = np.isin(np.arange(len(x)), indices[live])
        return kept, x * (kept | ~free)

    def _residuals(self, x: Array) -> Array:
        """Their squares add up to a loss that is quadratic in small errors and linear in large."""
        try:
            deviations = _finite(self._deviations_for(self._unknowns.properties(x)))
        except InputError:
            deviations = np.full(self._shape, 1e9)  # No vehicle has these constants.
        errors = (deviations / self._typical).clip(-_LOST, _LOST)
        squares = np.einsum('...i,...i', errors, errors)[..., None]
        return (errors * np.sqrt(2 / (1 + np.sqrt(1 + squares)))).ravel()

    def _jacobian(self, x: Array, free: Mask) -> tuple[Array, Array]:
        here = self._residuals(x)
        return here, np.array([(self._residuals(x + step) - here) * 1e6
                               for step in 1e-6 * np.eye(len(x))[free]]).T


def _finite(deviations: Array) -> Array:
    return np.nan_to_num(deviations, nan=1e9).clip(-1e9, 1e9)
