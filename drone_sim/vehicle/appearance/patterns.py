"""The textures that come with drone_sim. Each is painted from a seed when it is first seen."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from drone_sim.vehicle.appearance import procedural
from drone_sim.vehicle.appearance.materials import WHITE, Header, Material, Pixels, Texture
from drone_sim.vehicle.appearance.painting import Color, Noise

# Multiples of these spread evenly over a square: the powers of the plastic number's inverse.
_SPREAD = (0.7548776662, 0.5698402910)


class Design(NamedTuple):
    paint: Callable[[Noise], Pixels]
    texels: tuple[int, int]  # across and down
    size: tuple[float, float]  # what those cover, in m
    mean_color: Color
    is_random: bool = True


PATTERNS = {
    'grass': Design(procedural.grass, (2048, 2048), (12.0, 12.0), (0.33, 0.42, 0.21)),
    'bark': Design(procedural.bark, (512, 2048), (1.25, 5.0), (0.41, 0.34, 0.26)),
    'plaster': Design(procedural.plaster, (1024, 1024), (5.0, 5.0), (0.83, 0.81, 0.76)),
    'wood': Design(procedural.wood, (2048, 2048), (8.0, 8.0), (0.62, 0.45, 0.29)),
    'concrete': Design(procedural.concrete, (1024, 1024), (4.0, 4.0), (0.64, 0.64, 0.62)),
    'checker': Design(procedural.checker, (512, 512), (1.0, 1.0), (0.5, 0.5, 0.5), False),
}


@dataclass(frozen=True)
class Pattern(Texture):
    """Its name is one of PATTERNS."""

    seed: int = 0

    def header(self) -> Header:
        return Header(*PATTERNS[self.name].texels, has_alpha=False)

    def pixels(self) -> Pixels:
        return _painted(self.name, self.seed)


@functools.lru_cache(16)
def _painted(name: str, seed: int) -> Pixels:
    pixels = PATTERNS[name].paint(Noise(seed))
    pixels.flags.writeable = False
    return pixels


def pattern_material(name: str, color: tuple[float, ...] | None = None, seed: int = 0,
                     size: tuple[float, float] | None = None, number: int = 0) -> Material:
    """On average it has this colour, so the material's own, which multiplies, may be above 1.

    Shapes with different numbers show different parts of a random pattern.
    """
    design, tint, offset = PATTERNS[name], tuple[float, ...](WHITE), (0.0, 0.0)
    if color is not None:
        means = (*design.mean_color, 1.0)
        tint = tuple(part / mean for part, mean in zip(color, means, strict=True))
    if design.is_random:
        offset = number * _SPREAD[0] % 1, number * _SPREAD[1] % 1
    return Material(tint, Pattern(name, seed), size or design.size, offset)
