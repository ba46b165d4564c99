"""Measuring how late the state answers the commands, which no stamp can be trusted to tell.

Each possible delay predicts the change in the roll and pitch rates from the torque that was
commanded that long before. The one that has lately predicted best is the delay.
"""

import numpy as np

from drone_sim.quantity import Array

LONGEST_DELAY_S = 0.16
_DELAYS = np.arange(0, LONGEST_DELAY_S + 1e-9, 0.01)
_WINDOW_S, _MEMORY_S = 0.03, 2.0
_LEAST_SAMPLES = 5
# A change needs errors this large, in (rad/s)², and a delay that cuts them to this share.
_LEAST_ERROR, _BETTER = 0.01, 0.5
# It may leave this share of the motion unexplained. No delay explains a gust or a failed rotor.
_UNEXPLAINED = 0.3


class DelayMeter:
    def __init__(self) -> None:
        self.delay = 0.0
        # The time, the rates that were measured, and those that the commands add up to.
        self._history = np.zeros((0, 5))
        self._errors, self._motion, self._samples = np.zeros(len(_DELAYS)), 0.0, 0
        self._due_at = self._trusted_from = -np.inf

    def note(self, time: float, rates: Array, acceleration: Array, is_free: bool) -> None:
        """`acceleration` is the commanded one. Unless it flies freely, nothing is learnt."""
        if not len(self._history):
            before = time - 1e-9
            self._history = np.array([[before - 1, *rates, 0, 0], [before, *rates, 0, 0]])
        last = self._history[-1]
        self._history = np.vstack([self._history, [
            time, *rates, *(last[3:] + (time - last[0]) * acceleration)]])
        if not is_free:
            self._trusted_from = time + 2 * _WINDOW_S
        if time >= self._due_at:
            self._due_at = time + _WINDOW_S / 3
            oldest = np.searchsorted(self._history[:, 0], time - LONGEST_DELAY_S - 2 * _WINDOW_S)
            self._history = self._history[max(oldest - 1, 0):]
            if time >= self._trusted_from:
                self._compare(time)

    def _compare(self, time: float) -> None:
        """By second differences, in which a steady unknown torque cancels."""
        def curvature(column: int, delays: Array) -> Array:
            times = time - delays[:, None] - _WINDOW_S * np.arange(3)
            return np.interp(times, self._history[:, 0], self._history[:, column]) @ (1, -2, 1)

        self._errors *= 1 - _WINDOW_S / 3 / _MEMORY_S
        self._motion *= 1 - _WINDOW_S / 3 / _MEMORY_S
        for axis in (1, 2):
            measured = curvature(axis, _DELAYS[:1])
            self._errors += (measured - curvature(axis + 2, _DELAYS))**2
            self._motion += measured[0]**2
        self._samples += 1
        best, present = self._errors.argmin(), abs(_DELAYS - self.delay).argmin()
        is_better = self._errors[best] < min(_BETTER * self._errors[present],
                                             _UNEXPLAINED * self._motion)
        if self._samples >= _LEAST_SAMPLES and self._errors[present] > _LEAST_ERROR and is_better:
            self.delay = float(_DELAYS[best])
