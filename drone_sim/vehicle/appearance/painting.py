"""What patterns are painted with. Every image here wraps around at its edges.

The bits must be the same on every machine. So random numbers are a bit generator's raw output,
which numpy keeps stable, and the arithmetic is only what IEEE 754 rounds exactly.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from drone_sim.vehicle.appearance.materials import Pixels

Field = NDArray[np.float32]  # a number for each texel
Color = tuple[float, float, float]

_TONES, _BLENDS, _BRIGHTEST = 256, 64, 2.5


class Noise:
    def __init__(self, seed: int) -> None:
        self._bits = np.random.PCG64(seed)

    def white(self, *shape: int) -> Field:
        """Uniform, from -1 to 1."""
        count = int(np.prod(shape))
        words = self._bits.random_raw(count // 4 + 1).astype('<u8', copy=False)
        values = words.view('<i2')[:count].reshape(shape).astype(np.float32)
        values *= 2.0**-15
        return values

    def whole(self, count: int, limit: int) -> NDArray[np.int32]:
        """Whole numbers below the limit."""
        return (self._bits.random_raw(count) % np.uint64(limit)).astype(np.int32)

    def fractal(self, cells: tuple[int, int], amplitudes: Sequence[float]) -> Field:
        """Octaves of smooth noise. The first has these rows and columns; each doubles them."""
        field = amplitudes[0] * self.white(*cells)
        for amplitude in amplitudes[1:]:
            field = enlarged(field, 2, 2)
            if amplitude:
                octave = self.white(*field.shape)
                octave *= amplitude
                field += octave
        return field


def enlarged(field: Field, down: int, across: int) -> Field:
    """Smoothly, by these powers of two."""
    for axis, factor in ((1, across), (0, down)):
        for _ in range(factor.bit_length() - 1):
            field = _doubled(field, axis)
    return field


def _doubled(field: Field, axis: int) -> Field:
    shape = list(field.shape)
    shape[axis] *= 2
    doubled = np.empty(shape, np.float32)
    own, quarter = 0.75 * field, 0.25 * field
    # Seen with that axis first
    new, own, quarter = (part.swapaxes(0, axis) for part in (doubled, own, quarter))
    np.add(own[1:], quarter[:-1], out=new[2::2])
    np.add(own[:-1], quarter[1:], out=new[1:-1:2])
    new[0], new[-1] = own[0] + quarter[-1], own[-1] + quarter[0]
    return doubled


def ramp(field: Field, low: float, high: float) -> Field:
    """0 where the field is at `low`, and 1 where it is at `high`."""
    rising = field - low
    rising *= 1 / (high - low)
    return np.clip(rising, 0, 1, out=rising)


def relief(heights: Field) -> Field:
    """How much brighter each slope is in a light from the top left."""
    return heights - np.roll(heights, (1, 1), (0, 1))


def draw(layers: Sequence[tuple[Field, Field]], rows: Field, columns: Field) -> None:
    """Put each field's values at these places. Where several meet, the last stays."""
    height, width = layers[0][0].shape  # powers of two
    places = (rows.astype(np.intp) & (height - 1)) * width
    places += columns.astype(np.intp) & (width - 1)
    for field, values in layers:
        np.put(field, places, values)


def colored(tone: Field, blend: Field, first: Color, second: Color) -> Pixels:
    """`blend` goes from the first colour, at 0, to the second, at 1. `tone` multiplies that."""
    shares = np.arange(_BLENDS)[:, None, None] / (_BLENDS - 1)
    tones = (np.arange(_TONES)[:, None] + 0.5) * (_BRIGHTEST / _TONES)
    palette = np.full((_BLENDS, _TONES, 4), 255, np.uint8)
    palette[..., :3] = np.minimum(255 * tones * ((1 - shares) * first + shares * second), 255)
    index = np.clip(blend * (_BLENDS - 1), 0, _BLENDS - 1).astype(np.uint16)
    index *= _TONES
    index += np.clip(tone * (_TONES / _BRIGHTEST), 0, _TONES - 1).astype(np.uint16)
    texels = palette.view(np.uint32).ravel()[index]
    return texels.view(np.uint8).reshape(*tone.shape, 4)
