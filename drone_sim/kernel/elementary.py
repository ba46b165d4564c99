"""exp, log and the circular functions to about 1e-14. The C library's take one lane at a time."""

import math

from drone_sim.kernel.lanes import (
    Real,
    floor,
    from_bits,
    maximum,
    minimum,
    plus_product,
    primitive,
    sqrt,
    to_bits,
    where,
)
from drone_sim.kernel.symbols import apply

TURNS_PER_RAD = 1 / math.tau
# Added to a square before its root divides. Even in float32, the slope then stays finite.
TINY_SQUARE = 1e-18

_LN2 = math.log(2)
_SQRT2 = math.sqrt(2)
# Added to a whole number, this puts it in the lowest bits of a float.
_LOW_BITS = 2.0**52
_BITS_OF_LOW_BITS, _BITS_OF_ONE, _MANTISSA = to_bits(_LOW_BITS), to_bits(1.0), 2**52 - 1

# Taylor series, highest power first.
_EXP = tuple(1 / math.factorial(n) for n in range(11, -1, -1))
_ATANH = tuple(1 / n for n in range(17, 0, -2))
_ATAN = tuple((-1)**(n // 2) / n for n in range(33, 0, -2))
_SINE = tuple((-1)**(n // 2) / math.factorial(n) for n in range(17, 0, -2))
_COSINE = tuple((-1)**(n // 2) / math.factorial(n) for n in range(18, -1, -2))


def polynomial(coefficients: tuple[float, ...], x: Real) -> Real:
    """Horner's rule on the even and the odd powers apart, which halves its latency."""
    square = x * x
    first, second = coefficients[0], coefficients[1]
    for index in range(2, len(coefficients)):
        first, second = second, plus_product(coefficients[index], first, square)
    return plus_product(second, first, x)


def hypot(a: Real, b: Real) -> Real:
    return sqrt(a * a + b * b)


def clamp(x: Real, low: Real, high: Real) -> Real:
    return minimum(maximum(x, low), high)


@primitive(lambda *_: False)
def is_settled(gap: Real, limit: float) -> Real:
    """Left to decay for ever, a gap would reach subnormal numbers, which are slow.

    It is never so in an export, where closing the gap would cut off its derivative.
    """
    return gap < limit


def smooth_step(x: Real) -> Real:
    """From 0 to 1 as x is, and level at both ends."""
    x = clamp(x, 0.0, 1.0)
    return x * x * (3.0 - 2.0 * x)


def mantissa(bits: Real) -> Real:
    """The number in [1, 2) that has these 52 lowest bits."""
    return from_bits((bits & _MANTISSA) | _BITS_OF_ONE)


@primitive(lambda x: apply('exp', x))
def exp(x: Real) -> Real:
    x = clamp(x, -700.0, 700.0)
    doublings = floor(x * (1 / _LN2) + 0.5)
    power_of_two = from_bits(to_bits(doublings + (1023 + _LOW_BITS)) << 52)
    return polynomial(_EXP, x - doublings * _LN2) * power_of_two


@primitive(lambda x: apply('log', x))
def log(x: Real) -> Real:
    """For positive x only."""
    bits = to_bits(x)
    exponent = (bits >> 52) & 0xFFF
    doublings = from_bits(exponent | _BITS_OF_LOW_BITS) - (1023 + _LOW_BITS)
    rest = mantissa(bits)
    large = rest > _SQRT2
    rest = where(large, 0.5 * rest, rest)
    ratio = (rest - 1.0) / (rest + 1.0)
    return (where(large, doublings + 1.0, doublings) * _LN2
            + 2.0 * ratio * polynomial(_ATANH, ratio * ratio))


def power(base: Real, exponent: Real) -> Real:
    return exp(exponent * log(base))


@primitive(lambda turns: (apply('cos', math.tau * turns), apply('sin', math.tau * turns)))
def cos_sin(turns: Real) -> tuple[Real, Real]:
    """Of the angle 2π·turns."""
    half = math.pi * (turns - floor(turns + 0.5))
    sine, cosine = half * polynomial(_SINE, half * half), polynomial(_COSINE, half * half)
    return 1.0 - 2.0 * sine * sine, 2.0 * sine * cosine


@primitive(lambda y, x: apply('atan2', y, where(x * x + y * y < TINY_SQUARE, 1.0, x)))
def atan2(y: Real, x: Real) -> Real:
    """0 at the origin. The angle is first folded to within an eighth of a turn of an axis."""
    rise, run = where(y < 0.0, -y, y), where(x < 0.0, -x, x)
    is_steep = rise > run
    low, high = where(is_steep, run, rise), where(is_steep, rise, run)
    is_diagonal = low > (_SQRT2 - 1.0) * high
    ratio = where(is_diagonal, low - high, low) / (where(is_diagonal, low + high, high) + 1e-300)
    angle = where(is_diagonal, math.pi / 4, 0.0) + ratio * polynomial(_ATAN, ratio * ratio)
    angle = where(is_steep, math.pi / 2 - angle, angle)
    angle = where(x < 0.0, math.pi - angle, angle)
    return where(y < 0.0, -angle, angle)
