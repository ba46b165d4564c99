"""Random numbers for episodes. Each row depends on its own seed and episode alone."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.kernel.noise import channel, mix, shares
from drone_sim.quantity import Array, Indices


class Draws:
    """Gives arrays with a row for each of `count` environments, and `size` columns if asked."""

    def __init__(self, keys: NDArray[np.uint64], purpose: str,
                 layout: Indices | None = None, floor: Array | None = None) -> None:
        self.count = len(keys)
        self.layout = np.zeros(self.count, int) if layout is None else layout  # of each episode
        self.floor = np.zeros(self.count) if floor is None else floor  # its z at the origin
        self._keys, self._drawn = mix(keys ^ np.uint64(channel(purpose))), 0

    def uniform(self, low: ArrayLike = 0, high: ArrayLike = 1, size: int | None = None) -> Array:
        """Without a size, it is that of the bounds."""
        start, span = np.asarray(low, float), np.subtract(high, low, dtype=float)
        shape = span.shape[-1:] if size is None else (size,)
        first, self._drawn = self._drawn, self._drawn + (shape[0] if shape else 1)
        drawn = shares(self._keys, np.arange(first, self._drawn)[:, None]).T
        return start + (drawn if shape else drawn[:, 0]) * span

    def normal(self, mean: ArrayLike = 0, stddev: ArrayLike = 1, size: int | None = None) -> Array:
        """Without a size, it is that of the mean and the standard deviation."""
        zero = np.zeros(np.broadcast_shapes(np.shape(mean), np.shape(stddev)))
        radius = np.sqrt(-2 * np.log(self.uniform(zero, 1, size)))
        return mean + radius * np.cos(self.uniform(zero, 2 * np.pi, size)) * stddev
