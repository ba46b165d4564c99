"""Reading a texture. A texel is four bytes, of which two at a time are blended."""

from typing import Any

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Real, Vector, any_lane, floor, maximum, minimum, where
from drone_sim.kernel.pixels import Whole, from_single_bits, to_whole
from drone_sim.kernel.single import power_of_two
from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering import looks
from drone_sim.physics.rendering.atlas import BAND_BITS
from drone_sim.physics.rendering.records import Stage, look_of

Spot = tuple[Whole, Whole, Real, Real]  # a texture's place and format, and u and v

_TWO_BYTES, _HALVES = 0x00FF00FF, 0x00800080
_SIDE = 2**looks.SIDE_BITS - 1
_THIRDS = 0x2AAAAAAA  # Shifted, it is a third of any power of two.
_SHARPNESS = 2.0  # Two levels are only blended in the middle half of the way between them.


def _blend(a: Whole, b: Whole, weight: Whole) -> Whole:
    """Two bytes of each. The weight is in 256ths."""
    return (((a << 8) + _HALVES + (b - a) * weight) >> 8) & _TWO_BYTES


def _neighbours(at: Real, bits: Whole, is_clamped: Any) -> tuple[Whole, Whole, Whole]:
    """Along one side: the two texels, and the second's weight."""
    scale, last = power_of_two(bits + 8), (1 << (bits & _SIDE)) - 1
    place = at * scale - 127.5
    steps = to_whole(floor(where(is_clamped, clamp(place, 0.0, scale - 256.0), place)))
    return (steps >> 8) & last, ((steps >> 8) + 1) & last, steps & 255


def _row_start(row: Whole, width_bits: Whole, band_bits: Whole) -> Whole:
    within = row & ((1 << band_bits) - 1)
    return ((row - within) << (width_bits & _SIDE)) + within


def _bilinear(texels: Table, spot: Spot, level: Whole) -> tuple[Whole, Whole]:
    """Red with blue, and green with alpha."""
    place, form, u, v = spot
    width_bits, height_bits = (form & _SIDE) - level, ((form >> looks.SIDE_BITS) & _SIDE) - level
    oblong_bits = abs(width_bits - height_bits)
    width_bits, height_bits = maximum(width_bits, 0), maximum(height_bits, 0)
    is_clamped = (form & looks.IS_CLAMPED) != 0
    left, right, across = _neighbours(u, width_bits, is_clamped)
    top, bottom, down = _neighbours(v, height_bits, is_clamped)
    bits = width_bits + height_bits  # What follows is the atlas's start_of.
    first = place + (1 << (minimum(bits, oblong_bits) & _SIDE)) + (_THIRDS >> ((31 - bits) & 31))
    band_bits = minimum(height_bits, BAND_BITS) & _SIDE
    left, right = left << band_bits, right << band_bits
    top = first + _row_start(top, width_bits, band_bits)
    bottom = first + _row_start(bottom, width_bits, band_bits)
    corners = (to_whole(texels[top + left]), to_whole(texels[top + right]),
               to_whole(texels[bottom + left]), to_whole(texels[bottom + right]))
    return _between(corners, 0, across, down), _between(corners, 8, across, down)


def _between(corners: tuple[Whole, ...], shift: int, across: Whole, down: Whole) -> Whole:
    a, b = (corners[0] >> shift) & _TWO_BYTES, (corners[1] >> shift) & _TWO_BYTES
    c, d = (corners[2] >> shift) & _TWO_BYTES, (corners[3] >> shift) & _TWO_BYTES
    return _blend(_blend(a, b, across), _blend(c, d, across), down)


def _wrapped(spot: Spot) -> Spot:
    place, form, u, v = spot
    is_clamped = (form & looks.IS_CLAMPED) != 0
    return place, form, where(is_clamped, u, u - floor(u)), where(is_clamped, v, v - floor(v))


def color_at(texels: Table, spot: Spot, coarseness: Real) -> Vector:
    """From 0 to 255. A pixel spans 2 to the power of `coarseness` texels."""
    spot, form = _wrapped(spot), spot[1]
    coarsest = maximum(form & _SIDE, (form >> looks.SIDE_BITS) & _SIDE)
    whole = floor(coarseness)
    coarseness = whole + clamp((coarseness - whole - 0.5) * _SHARPNESS + 0.5, 0.0, 1.0)
    steps = minimum(maximum(to_whole(256.0 * coarseness), 0), coarsest << 8)
    level, weight = steps >> 8, steps & 255
    even, odd = _bilinear(texels, spot, level)
    if any_lane(weight > 0):
        next_even, next_odd = _bilinear(texels, spot, minimum(level + 1, coarsest))
        even, odd = _blend(even, next_even, weight), _blend(odd, next_odd, weight)
    return float(even & 255), float(odd & 255), float(even >> 16)


def spot_on(skin: Table, first: Real, second: Real) -> Spot:
    """From a triangle's row of the skins, at these shares of its two edges."""
    at: tuple[Real, ...] = ()
    for column in (looks.COORDINATES, looks.COORDINATES + 1):
        corner = from_single_bits(skin[column])
        at += (corner + first * (from_single_bits(skin[column + 2]) - corner)
               + second * (from_single_bits(skin[column + 4]) - corner),)
    return to_whole(skin[looks.PLACE]), to_whole(skin[looks.FORMAT]), at[0], at[1]


def holes_of(stage: Stage, shapes: Table, row: int) -> tuple[Table, Table, bool, int]:
    """What `is_surface` needs to know of a shape."""
    has_holes, skin = False, 0
    if len(stage.looks):
        look = look_of(stage, shapes, row)
        has_holes, skin = int(look[looks.FLAGS]) & looks.HAS_HOLES != 0, int(look[looks.SKIN])
    return stage.skins, stage.texels, has_holes, skin


def is_surface(holes: tuple[Table, Table, bool, int], triangle: int, first: Real,
               second: Real) -> Any:
    skins, texels, has_holes, skin = holes
    if not has_holes:
        return True
    spot = spot_on(skins[triangle + skin], first, second)
    cutoff = spot[1] >> looks.CUTOFF_SHIFT
    if not cutoff:
        return True
    return _bilinear(texels, _wrapped(spot), 0)[1] >> 16 >= cutoff
