"""Newton's method for flight without acceleration, for many cases at once."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import Array, Mask

_NUDGE = 1e-7
_SOLVED, _STEADY = 1e-11, 1e-7  # the largest acceleration, in m/s² or rad/s²


@dataclass(frozen=True, eq=False)
class Trims:
    """With a row for each vehicle."""

    attitude: Array
    rpm: Array
    servo_angles: Array
    is_steady: Mask
    velocity: Array  # through the air. Only a glider's is not the one that was asked for.

    def take(self, rows: Mask, other: 'Trims') -> None:
        """Replace these rows with the other's."""
        for name, values in vars(other).items():
            getattr(self, name)[rows] = values[rows]


class Linearization:
    """The accelerations at a guess, and their slopes. The trials are the guess and its nudges."""

    def __init__(self, trials: Array) -> None:
        now, *nudged = trials
        self.error = abs(now).max(axis=1)
        self._now = np.nan_to_num(now)
        slopes = (np.stack(nudged, axis=-1) - now[..., None]) / _NUDGE
        self._slopes = np.nan_to_num(slopes, posinf=0, neginf=0)

    def step(self, is_free: Mask) -> Array:
        """What to subtract from the unknowns, if only these may change."""
        inverse = np.linalg.pinv(self._slopes * is_free[..., None, :], 1e-7)
        step = (inverse * self._now[:, None]).sum(axis=-1)
        step[self.error < _SOLVED] = 0  # so that a result doesn't depend on its batch
        return np.asarray(step)


def solve(
    accelerations: Callable[[Array, int], Array], improve: Callable[[Array, Linearization], Array],
    unknowns: Array, most_iterations: int, least_iterations: int = 0,
) -> tuple[Array, Mask]:
    """From a first guess with a row for each case, return the last, and whether it is steady.

    `accelerations` takes (trials, cases, unknowns), and the number of the iteration.
    """
    size = unknowns.shape[1]
    nudges = _NUDGE * np.eye(size + 1, size, -1)[:, None]
    for iteration in range(most_iterations + 1):
        here = Linearization(accelerations(unknowns + nudges, iteration))
        is_solved = iteration >= least_iterations and (here.error < _SOLVED).all()
        if is_solved or iteration == most_iterations:
            break
        unknowns = improve(unknowns, here)
    return unknowns, here.error < _STEADY
