"""The generators' materials, by a shape's number.

They don't depend on a world's seed, so that thousands of layouts share a few textures. Each number
shows another part of those, so that a feature on one shape is not mistaken for one on the next.
"""

import functools

from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.patterns import pattern_material

ORANGE = (0.9, 0.45, 0.1, 1.0)
_SEEDS, _SHADES = 3, 7

FLOOR = pattern_material('wood')
CEILING = pattern_material('plaster', seed=_SEEDS, size=(10.0, 10.0))


@functools.cache
def bark(number: int) -> Material:
    shade = number % _SHADES / _SHADES
    color = (0.36 + 0.16 * shade, 0.29 + 0.13 * shade, 0.22 + 0.08 * shade, 1.0)
    return pattern_material('bark', color, seed=number % _SEEDS, number=number)


@functools.cache
def plaster(number: int) -> Material:
    return pattern_material('plaster', seed=number % _SEEDS, number=number)


@functools.cache
def boards(number: int) -> Material:
    """Narrower and paler than the floor's."""
    return pattern_material('wood', (0.72, 0.58, 0.4, 1.0), size=(5.0, 5.0), number=number)


@functools.cache
def paint(number: int) -> Material:
    return pattern_material('plaster', ORANGE, size=(2.5, 2.5), number=number)
