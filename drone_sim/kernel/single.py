"""Quick functions for lanes of 32 bits. See pixels.py."""

import math

from drone_sim.kernel.elementary import cos_sin, polynomial
from drone_sim.kernel.lanes import Real, floor, maximum, minimum, sqrt, where
from drone_sim.kernel.pixels import Whole, from_single_bits, single_bits, to_whole

_MANTISSA_BITS, _EXPONENT_OF_ONE = 23, 127
# Highest power first. The first is fitted, to 1e-5, and the others are Taylor's.
_ATAN = (0.0208351, -0.085133, 0.180141, -0.3302995, 0.999866)
_EXP = tuple(1 / math.factorial(n) for n in range(5, -1, -1))
_ATANH = tuple(1 / n for n in range(9, 0, -2))


def power_of_two(exponent: Whole) -> Real:
    return from_single_bits((exponent + _EXPONENT_OF_ONE) << _MANTISSA_BITS)


def rough_log2(x: Real) -> Real:
    """Right at the powers of two, and straight between them."""
    return single_bits(x) * 2.0**-_MANTISSA_BITS - _EXPONENT_OF_ONE


def decay(x: Real) -> Real:
    """exp(-x), for an x that is not negative."""
    doublings = maximum(x * (-1 / math.log(2)), -100.0)
    whole = floor(doublings + 0.5)
    return polynomial(_EXP, (doublings - whole) * math.log(2)) * power_of_two(to_whole(whole))


def angle_of(y: Real, x: Real) -> Real:
    """As atan2."""
    ratio = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), 1e-30)
    angle = ratio * polynomial(_ATAN, ratio * ratio)
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)


def _log(x: Real) -> Real:
    exponent = (single_bits(x * math.sqrt(2)) >> _MANTISSA_BITS) - _EXPONENT_OF_ONE
    rest = x * power_of_two(-exponent)
    ratio = (rest - 1.0) / (rest + 1.0)
    return exponent * math.log(2) + 2.0 * ratio * polynomial(_ATANH, ratio * ratio)


def normals_of(first: Real, second: Real) -> tuple[Real, Real]:
    """Box and Muller's transform of two uniform numbers, of which the first is above 0."""
    radius = sqrt(maximum(-2.0 * _log(first), 0.0))
    cosine, sine = cos_sin(second)
    return radius * cosine, radius * sine
