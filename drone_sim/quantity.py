"""Named quantities, with the unit, meaning and valid range that every interface shows."""

import functools
import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

RADPS_PER_RPM = math.pi / 30
STANDARD_GRAVITY = 9.80665
STANDARD_DENSITY = 1.225
XYZ = ('x', 'y', 'z')


@dataclass(frozen=True)
class Range:
    """An interval of finite numbers."""

    low: float = -math.inf
    high: float = math.inf
    includes_low: bool = True
    whole: bool = False

    def holds(self, values: ArrayLike) -> bool:
        array = np.asarray(values, dtype=float)
        return bool(self._is_within(array).all()) and not (self.whole and (array % 1).any())

    def holds_number(self, value: float) -> bool:
        """Like `holds`, and for one number far quicker."""
        return bool(self._is_within(value)) and not (self.whole and value % 1)

    def _is_within(self, value: Any) -> Any:
        above = value >= self.low if self.includes_low else value > self.low
        return above & (value <= self.high) & (abs(value) < math.inf)

    def __str__(self) -> str:
        low = f'{self.low:g} or more' if self.includes_low else f'more than {self.low:g}'
        if self.high == math.inf:
            return 'a finite number' if self.low == -math.inf else low
        if self.includes_low:
            interval = f'from {self.low:g} to {self.high:g}'
            return f'a whole number {interval}' if self.whole else interval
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
    per_part: bool = False  # Its first word is a kind of part, such as rotor, and each has one.
    required: bool = False  # whether its element in a description has to state it

    @functools.cached_property
    def field(self) -> str:
        """The name of its storage in a tile. A first word that names a part stays apart."""
        first, dot, rest = self.name.partition('.')
        return first + (dot if self.per_part else dot.replace('.', '_')) + rest.replace('.', '_')

    @property
    def tag(self) -> str:
        """Its first word, which is also the element that states it in a description."""
        return self.name.partition('.')[0]

    @property
    def attribute(self) -> str:
        """The rest of its name."""
        return self.name.partition('.')[2]

    @property
    def size(self) -> int:
        return len(self.components) or 1


def constant(unit: str, meaning: str, valid: Range = NOT_NEGATIVE, default: float = 0.0) -> Any:
    """A field of a dataclass that is also an attribute in descriptions, and a property."""
    return field(default=default, metadata={'unit': unit, 'meaning': meaning, 'valid': valid})


def constants_in(part: type) -> tuple[Quantity, ...]:
    return tuple(
        Quantity(member.name, default=member.default, **member.metadata)  # type: ignore[arg-type]
        for member in fields(part) if member.metadata)


def frozen(values: ArrayLike) -> Array:
    """Return a read-only copy."""
    array = np.array(values, dtype=float)
    array.flags.writeable = False
    return array
