"""What a file states of a material, and the nearest Material to that."""

from dataclasses import dataclass, field

import numpy as np

from drone_sim.errors import InputError
from drone_sim.vehicle.appearance.images import USUAL_CUTOFF, header_of
from drone_sim.vehicle.appearance.materials import WHITE, Header, Material, Pixels, Texture

Color = tuple[float, ...]

BLACK = (0.0, 0.0, 0.0, 1.0)
TRANSLUCENCY = 'translucency'
_USUAL_LIGHT = 0.5  # the share of its diffuse colour that a glowing surface is taken to add


@dataclass
class StatedMaterial:
    color: Color | None = None  # With a texture, it is a tint.
    texture: Texture | None = None
    emissive: Color = BLACK
    emissive_texture: Texture | None = None  # `emissive` multiplies it.
    mask: Texture | None = None  # Its alpha, or else its grey, is the surface's alpha.
    is_mask_inverted: bool = False
    cutoff: float = 0.0  # It holds if there is any alpha.
    is_lit: bool = True
    is_clamped: bool = False
    repeats: tuple[float, float] = (1.0, 1.0)
    left_out: list[str] = field(default_factory=list)  # what else it has, in a few words each


@dataclass(frozen=True)
class Approximation:
    material: Material
    errors: tuple[str, ...]  # of the textures that it goes without
    left_out: tuple[str, ...]


@dataclass(frozen=True)
class MaskedTexture(Texture):
    """The colours of one texture, or white, with the alpha of another."""

    colors: Texture | None
    mask: Texture
    is_inverted: bool

    def header(self) -> Header:
        width, height, _ = (self.colors or self.mask).header()
        return Header(width, height, has_alpha=True)

    def pixels(self) -> Pixels:
        mask = self.mask.pixels()
        # Some masks are grey images, saved with an alpha that is opaque all over.
        alpha = mask[..., 3] if mask[..., 3].min() < 255 or self.mask == self.colors else (
            mask[..., 1])
        pixels = self.colors.pixels().copy() if self.colors else np.full_like(mask, 255)
        rows, columns = ((2 * np.arange(ours) + 1) * theirs // (2 * ours)
                         for ours, theirs in zip(pixels.shape[:2], alpha.shape, strict=True))
        alpha = alpha[np.ix_(rows, columns)]
        pixels[..., 3] = 255 - alpha if self.is_inverted else alpha
        return pixels


def approximate(stated: StatedMaterial, plain: Color) -> Approximation:
    """Only the textures' headers are read. `plain` is for a surface with no colour or texture."""
    errors, left_out = [], list(stated.left_out)

    def usable(texture: Texture | None) -> Texture | None:
        try:
            return texture if texture and header_of(texture) else None
        except InputError as error:
            errors.append(str(error))
            return None

    texture, glow, mask = map(usable, (stated.texture, stated.emissive_texture, stated.mask))
    color, emissive = stated.color or (WHITE if texture else plain), stated.emissive
    if glow and max(emissive[:3]) > 0 and (texture in (None, glow) or max(color[:3]) == 0):
        color, texture = (color if texture == glow else BLACK), glow
    elif stated.emissive_texture:
        if glow and max(emissive[:3]) > 0:
            left_out.append('an emissive map')
        emissive = BLACK
    color, glows = _with_glow(color, emissive)
    cutoff = stated.cutoff
    if mask and (mask != texture or stated.is_mask_inverted):
        texture = MaskedTexture(mask.name, texture, mask, stated.is_mask_inverted)
    if mask:
        cutoff = cutoff or USUAL_CUTOFF
    if not (texture and header_of(texture).has_alpha):
        cutoff = 0.0
    material = Material(color, texture, is_lit=stated.is_lit and not glows, cutoff=cutoff,
                        is_clamped=stated.is_clamped, repeats=stated.repeats)
    return Approximation(material, tuple(dict.fromkeys(errors)), tuple(left_out))


def _with_glow(color: Color, emissive: Color) -> tuple[Color, bool]:
    """A surface is lit or it is not. It glows if most of its light is its own."""
    if max(emissive[:3]) <= 0:
        return color, False
    glows = max(emissive[:3]) > _USUAL_LIGHT * max(color[:3])
    share = _USUAL_LIGHT if glows else 1.0
    total = (min(own + share * lit, 1.0) for own, lit in zip(emissive[:3], color, strict=False))
    return (*total, color[3]), glows


def color_in(words: list[str]) -> Color | None:
    """Red, green, blue and perhaps alpha, or one grey. None if the words are anything else."""
    try:
        parts = np.array([float(word.replace(',', '.')) for word in words[:4]])
    except ValueError:
        return None
    if len(parts) not in (1, 3, 4) or not np.isfinite(parts).all():
        return None
    return (*np.resize(parts, max(len(parts), 3)).clip(0, 1).tolist(), 1.0)[:4]
