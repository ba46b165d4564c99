"""Random numbers with no state: each is a hash of the vehicle's stream, the step and a channel.

So a snapshot holds the random state for free, and no model's draws shift another's.
"""

import zlib
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel.elementary import cos_sin, log, mantissa
from drone_sim.kernel.lanes import Real, Vector, large_kernel, sqrt, to_bits
from drone_sim.quantity import Array

_WORD, _STRIDE = 2**64 - 1, 0x9E3779B97F4A7C15
_Words = TypeVar('_Words', int, NDArray[np.uint64])


def channel(name: str) -> int:
    """The first of 256 channels that belong to `name`. Adding a model changes no other's."""
    return zlib.crc32(name.encode()) << 8


def _shift_right(bits: Any, count: int) -> Any:
    """Compiled code takes the top bit for a sign, and >> copies it."""
    return (bits >> count) & (_WORD >> count)


def mix(bits: Any) -> Any:
    """The output function of Steele, Lea and Flood's SplitMix64."""
    bits = ((bits ^ _shift_right(bits, 30)) * 0xBF58476D1CE4E5B9) & _WORD
    bits = ((bits ^ _shift_right(bits, 27)) * 0x94D049BB133111EB) & _WORD
    return bits ^ _shift_right(bits, 31)


def _hash(key: Real, step: Real, number: int) -> Any:
    now = mix(to_bits(key) ^ mix(to_bits(step)))
    return mix((now + (to_bits(0.0) | number) * _STRIDE) & _WORD)


def uniform(key: Real, step: Real, number: int) -> Real:
    """In [0, 1), from the channel `number`."""
    return mantissa(_hash(key, step, number)) - 1.0


def coarse_uniforms(key: Real, step: Real, number: int) -> Vector:
    """Three of 21 bits each, for the price of one. They lie evenly about ½."""
    bits, top, one = _hash(key, step, number), (2**21 - 1) << 31, 1.0 - 2.0**-22
    return (mantissa((bits << 31) & top) - one, mantissa((bits << 10) & top) - one,
            mantissa((bits >> 11) & top) - one)


def normal_pair(key: Real, step: Real, first: int) -> tuple[Real, Real]:
    """Box and Muller's transform."""
    radius = sqrt(-2.0 * log(1.0 - uniform(key, step, first)))
    cosine, sine = cos_sin(uniform(key, step, first + 1))
    return radius * cosine, radius * sine


@large_kernel
def normal_vector(key: Real, step: Real, first: int) -> Vector:
    """Three independent standard normal numbers, from four channels."""
    x, y = normal_pair(key, step, first)
    return x, y, normal_pair(key, step, first + 2)[0]


def stream_bits(seeds: _Words, streams: _Words) -> _Words:
    return mix((mix((seeds + 1) & _WORD) + streams) & _WORD)


def stream_keys(seeds: _Words, streams: _Words) -> Array:
    """A float that stands for each stream (seed, index)."""
    return np.asarray(stream_bits(seeds, streams) >> 11, dtype=float)


def shares(keys: np.uint64 | NDArray[np.uint64], numbers: NDArray[Any]) -> Array:
    """Outside the kernel: these numbers of each key's series, uniform between 0 and 1."""
    bits = mix(keys + numbers.astype(np.uint64) * np.uint64(_STRIDE))
    return ((bits >> np.uint64(12)) + 0.5) / 2**52
