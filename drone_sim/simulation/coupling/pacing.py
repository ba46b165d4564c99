"""Holding simulated time to the steady clock."""

import time

# Lateness up to this is made up. More is let go, so that no burst follows a stall.
_MOST_LATE_S = 0.05


class Pacer:
    def __init__(self) -> None:
        self.restart(0.0, 1.0)

    def restart(self, simulated: float, factor: float) -> None:
        """Make this simulated time now."""
        self._simulated, self._real, self._factor = simulated, time.monotonic(), factor

    def delay(self, simulated: float) -> float:
        """Real seconds until this simulated time is due."""
        if self._factor == 0:
            return 0.0
        delay = self._real + (simulated - self._simulated) / self._factor - time.monotonic()
        if delay < -_MOST_LATE_S:
            self.restart(simulated, self._factor)
        return delay
