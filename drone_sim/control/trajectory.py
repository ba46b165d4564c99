"""A smooth path through timed points."""

import bisect
from collections.abc import Sequence

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import Array

MAX_POINTS = 100_000


def _powers(x: float) -> Array:
    """Row n holds the nth derivatives of 1, x, ... x⁵."""
    return np.array([[1, x, x**2, x**3, x**4, x**5], [0, 1, 2 * x, 3 * x**2, 4 * x**3, 5 * x**4],
                     [0, 0, 2, 6 * x, 12 * x**2, 20 * x**3], [0, 0, 0, 6, 24 * x, 60 * x**2]])


# From a value and two derivatives at each end of a piece to its polynomial.
_HERMITE = np.linalg.inv(np.vstack([_powers(0)[:3], _powers(1)[:3]]))


class Trajectory:
    """Quintic pieces through `knots`, (points, 3, 4): x, y, z and yaw, with two derivatives.

    A derivative that is NaN is estimated from the neighbours, and is zero at the ends.
    """

    def __init__(self, times: Sequence[float], knots: Array) -> None:
        if not (np.diff(times) > 0).all():
            raise InputError('time_from_start must rise from each point to the next.')
        if not (abs(knots[:, 0]) < 1e9).all() or (abs(knots) > 1e9).any():
            raise InputError('a point holds NaN or a huge number; send finite values.')
        self._times, self._knots = list(times), knots.copy()
        self._knots[:, 0, 3] = np.unwrap(knots[:, 0, 3])
        for order in (1, 2):
            estimate = np.zeros_like(knots[:, 0])
            if len(times) > 2:
                estimate[1:-1] = np.gradient(self._knots[:, order - 1], times, axis=0)[1:-1]
            self._knots[:, order] = np.where(np.isnan(knots[:, order]), estimate, knots[:, order])

    @property
    def end(self) -> float:
        return self._times[-1]

    def at(self, time: float) -> Array:
        """(4, 4): the value and three derivatives. Past the end, it coasts."""
        piece = max(bisect.bisect_right(self._times, time) - 1, 0)
        since = time - self._times[piece]
        if piece == len(self._times) - 1:
            value, speed, acceleration = self._knots[piece]
            return _powers(since)[:, :3] @ np.array([value, speed, acceleration / 2])
        length = self._times[piece + 1] - self._times[piece]
        scales = length**np.arange(4.0)[:, None]
        ends = (self._knots[piece:piece + 2] * scales[:3]).reshape(6, -1)
        return np.asarray(_powers(since / length) @ _HERMITE @ ends / scales)
