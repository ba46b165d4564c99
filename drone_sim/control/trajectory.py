"""A smooth path through timed points."""

import bisect
import math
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
_CURVATURES = np.array([_powers(x)[2] for x in np.linspace(0, 1, 6)]) @ _HERMITE


class Trajectory:
    """Quintic pieces through `knots`, (points, 3, 4): x, y, z and yaw, with two derivatives.

    A derivative that is NaN is estimated from the neighbours, and is zero at the ends. A piece
    that would take more than `most_acceleration` is a straight line, which can't swing out.
    """

    def __init__(
        self, times: Sequence[float], knots: Array, most_acceleration: float = math.inf,
    ) -> None:
        if not (np.diff(times) > 0).all():
            raise InputError('time_from_start must rise from each point to the next.')
        if not (abs(knots[:, 0]) < 1e9).all() or (abs(knots) > 1e9).any():
            raise InputError('a point holds NaN or a huge number; send finite values.')
        self._times, self._knots = list(times), knots.copy()
        self._knots[:, 0, 3] = np.unwrap(knots[:, 0, 3])
        for order in (1, 2):
            estimate = np.zeros_like(knots[:, 0])
            if len(times) > 2:
                estimate[1:-1] = self._inner_derivatives(order)
            self._knots[:, order] = np.where(np.isnan(knots[:, order]), estimate, knots[:, order])

        lengths = np.diff(times)[:, None, None]
        ends = np.concatenate([self._knots[:-1], self._knots[1:]], axis=1) * (
            lengths**np.tile(np.arange(3.0), 2)[:, None])
        peaks = np.linalg.norm(_CURVATURES @ ends[..., :3], axis=-1).max(axis=1, initial=0)
        self.is_too_fast = np.asarray(peaks > most_acceleration * lengths.ravel()**2)  # by piece

    def _inner_derivatives(self, order: int) -> Array:
        """A parabola through three points, unless that would overshoot in the longer piece."""
        smooth = np.gradient(self._knots[:, order - 1], self._times, axis=0)[1:-1]
        lengths = np.diff(self._times)[:, None]
        slopes = np.diff(self._knots[:, 0], axis=0) / lengths
        is_uneven = np.maximum(lengths[1:] / lengths[:-1], lengths[:-1] / lengths[1:]) > 2.01
        stands = abs(slopes[:, :3]).sum(axis=1, keepdims=True) == 0
        most = 2 * np.minimum(abs(slopes[1:]), abs(slopes[:-1])) * (
            (slopes[1:] * slopes[:-1] > 0) & (order == 1))
        return np.where(is_uneven | stands[1:] | stands[:-1], np.clip(smooth, -most, most), smooth)

    def at(self, time: float) -> Array:
        """(4, 4): the value and three derivatives. Past the end, it coasts."""
        piece = max(bisect.bisect_right(self._times, time) - 1, 0)
        since = time - self._times[piece]
        if piece == len(self._times) - 1:
            value, speed, acceleration = self._knots[piece]
            return _powers(since)[:, :3] @ np.array([value, speed, acceleration / 2])
        length = self._times[piece + 1] - self._times[piece]
        if self.is_too_fast[piece]:
            start, stop = self._knots[piece:piece + 2, 0]
            return _powers(since)[:, :2] @ np.array([start, (stop - start) / length])
        scales = length**np.arange(4.0)[:, None]
        ends = (self._knots[piece:piece + 2] * scales[:3]).reshape(6, -1)
        return np.asarray(_powers(since / length) @ _HERMITE @ ends / scales)
