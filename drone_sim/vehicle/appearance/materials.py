"""Materials, and the textures that they name. No pixel is read until one is asked for."""

import abc
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # (rows, columns, 4): red, green, blue and alpha, the top row first

WHITE = (1.0, 1.0, 1.0, 1.0)
MAX_TEXTURE_SIDE = 16_384
MAX_TEXELS = 2**28  # in all the textures of a world


class Header(NamedTuple):
    width: int
    height: int
    has_alpha: bool


@dataclass(frozen=True)
class Texture(abc.ABC):
    """Equal textures have equal pixels. Both methods raise an InputError that names it."""

    name: str

    @abc.abstractmethod
    def header(self) -> Header:
        """Quick, and with no memory taken for the pixels."""

    @abc.abstractmethod
    def pixels(self) -> Pixels:
        ...


@dataclass(frozen=True)
class Material:
    color: tuple[float, ...] = WHITE  # It multiplies the texture. Both are in sRGB.
    texture: Texture | None = None
    # On a shape with no coordinates of its own: how many metres the texture's width and height
    # cover before it repeats. Without this, it covers each face once.
    size: tuple[float, float] | None = None
    offset: tuple[float, float] = (0.0, 0.0)  # added to the coordinates
    is_lit: bool = True  # A scan is not, since its photographs hold the light already.
    cutoff: float = 0.0  # Where the texture's alpha is below this, the surface has a hole.
    is_clamped: bool = False  # Its edges then don't blend with the opposite ones.
    repeats: tuple[float, float] = (1.0, 1.0)  # It scales a mesh's own coordinates, about 0.5.
