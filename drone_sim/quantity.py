"""Named quantities, with the unit, meaning and valid range that every interface shows."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

RADPS_PER_RPM = math.pi / 30
STANDARD_GRAVITY = 9.80665
STANDARD_DENSITY = 1.225
XYZ = ('x', 'y', 'z')
# What a vehicle has several of.
PARTS = ('rotor',)


@dataclass(frozen=True)
class Range:
    """An interval of finite numbers."""

    low: float = -math.inf
    high: float = math.inf
    includes_low: bool = True
    whole: bool = False

    def holds(self, values: ArrayLike) -> bool:
        array = np.asarray(values, dtype=float)
        above = array >= self.low if self.includes_low else array > self.low
        fits = np.isfinite(array) & above & (array <= self.high)
        return bool(fits.all()) and not (self.whole and (array % 1).any())

    def __str__(self) -> str:
        low = f'{self.low:g} or more' if self.includes_low else f'more than {self.low:g}'
        if self.high == math.inf:
            return 'a finite number' if self.low == -math.inf else low
        if self.includes_low:
            return f'{"a whole number " * self.whole}from {self.low:g} to {self.high:g}'
        return f'{low}, up to {self.high:g}'


FINITE = Range()
POSITIVE = Range(0, includes_low=False)
NOT_NEGATIVE = Range(0)
MODERATE = Range(-1e9, 1e9)
FRACTION = Range(0, 1)
STEP_RANGE = Range(1e-7, 1)  # of the physics, in s
SWITCH = Range(0, 1, whole=True)


@dataclass(frozen=True)
class Quantity:
    """A number, or a vector with named components. It is writable if it has a valid range."""

    name: str
    unit: str
    meaning: str
    valid: Range | None = None
    components: tuple[str, ...] = ()
    default: float = 0.0
    needs: str = ''  # a property without which this one has no value

    @property
    def field(self) -> str:
        """The name of its storage in a tile. A first word that names a part stays apart."""
        part, dot, rest = self.name.partition('.')
        return part + (dot if part in PARTS else dot.replace('.', '_')) + rest.replace('.', '_')

    @property
    def size(self) -> int:
        return len(self.components) or 1


def frozen(values: ArrayLike) -> Array:
    """Return a read-only copy."""
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array
