"""Textures in one array of texels, each with its mip-maps.

A texture's sides are made powers of two. Its levels follow one another from the smallest up. A
level is stored in bands of four rows, column by column, so that a cache line holds a square.
"""

import math
import weakref
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from drone_sim.errors import InputError, import_extra, warn
from drone_sim.physics.rendering.records import RAYS, aligned_zeros
from drone_sim.vehicle.appearance.images import header_of
from drone_sim.vehicle.appearance.materials import MAX_TEXELS, Pixels, Texture

Image = tuple[Texture, bool]  # and whether its alpha cuts holes
BAND_BITS = 2
_QUICK_TEXELS = 2**25
_MOST_SHRINKING = 1.1  # A side is otherwise stretched to the next power of two.


class Place(NamedTuple):
    first: int
    width_bits: int
    height_bits: int

    def start_of(self, count: int) -> int:
        """Of the level that has this many texels."""
        return self.first + min(count, 1 << abs(self.width_bits - self.height_bits)) + count // 3

    @property
    def span(self) -> slice:
        count = 1 << self.width_bits + self.height_bits
        return slice(self.first, self.start_of(count) + count)


WHITE = Place(0, 0, 0)  # for what has no texture, or one that can't be read


class Atlas:
    """Don't change it: simulations that need the same images share one."""

    def __init__(self, images: Collection[Image], others: Collection['Atlas']) -> None:
        self.places, end = dict.fromkeys(images, WHITE), WHITE.span.stop
        for image, bits in _sides(images).items():
            end += -Place(end, *bits).start_of(2**sum(bits)) % RAYS  # It begins a cache line.
            self.places[image] = Place(end, *bits)
            end = self.places[image].span.stop
        self.texels = aligned_zeros((end,), np.int32)  # red, green, blue and alpha, from byte 0
        self.texels[WHITE.span] = -1
        readable: Iterable[Image] = [
            image for image, place in self.places.items() if place is not WHITE]
        if end > _QUICK_TEXELS:
            from tqdm import tqdm  # Quick work need not wait for it.
            readable = tqdm(readable, 'Reading textures', leave=False, delay=1, disable=None)
        for image in readable:
            self._fill(image, self.places[image], others)

    def _fill(self, image: Image, place: Place, others: Collection['Atlas']) -> None:
        for other in others:
            if other.places.get(image, WHITE) is not WHITE:
                self.texels[place.span] = other.texels[other.places[image].span]
                return
        try:
            pixels = image[0].pixels()
        except InputError as error:
            _warn_of(error)
            self.places[image] = WHITE
            return
        for level in _levels(_resized(pixels, place, image[1]), image[1]):
            count, band = level.size // 4, min(len(level), 2**BAND_BITS)
            texels = self.texels[place.start_of(count):][:count]
            bands = texels.reshape(len(level) // band, -1, band)
            words = np.ascontiguousarray(level).view(np.int32)[..., 0]
            for row in range(band):
                bands[..., row] = words[row::band]


_in_use: 'weakref.WeakSet[Atlas]' = weakref.WeakSet()


def atlas_of(images: Collection[Image]) -> Atlas:
    others = list(_in_use)
    for atlas in others:
        if atlas.places.keys() == set(images):
            return atlas
    atlas = Atlas(images, others)
    _in_use.add(atlas)
    return atlas


def _warn_of(error: InputError) -> None:
    warn(f'A surface has a plain colour in place of its texture: {error}')


def _sides(images: Collection[Image]) -> dict[Image, list[int]]:
    """As powers of two. It reads only the headers."""
    sides = {}
    for image in images:
        try:
            header = header_of(image[0])
        except InputError as error:
            _warn_of(error)
            continue
        sides[image] = [math.ceil(math.log2(side / _MOST_SHRINKING)) for side in header[:2]]
    total = sum(2**sum(bits) for bits in sides.values())
    if total > MAX_TEXELS:
        largest = max(sides, key=lambda image: sum(sides[image]))[0]
        raise InputError(f'The textures have {total:,} pixels, with their sides rounded up to '
                         f'powers of two, which is past the limit of {MAX_TEXELS:,}; scale some '
                         f'down, such as {largest.name}.')
    return sides


def _resized(pixels: Pixels, place: Place, has_holes: bool) -> Pixels:
    size = 1 << place.width_bits, 1 << place.height_bits
    if pixels.shape[1::-1] == size:
        return np.ascontiguousarray(pixels)
    images = import_extra('PIL.Image', 'mesh')
    picture = images.frombuffer('RGBA' if has_holes else 'RGBX', pixels.shape[1::-1],
                                np.ascontiguousarray(pixels))
    return np.asarray(picture.resize(size, images.Resampling.BICUBIC))


def _levels(pixels: Pixels, has_holes: bool) -> Iterator[Pixels]:
    """From the smallest up."""
    if pixels.size > 4:
        coarser = pixels
        for coarser in _levels(_halved(pixels, has_holes), has_holes):
            yield coarser
        if has_holes:  # A hole takes the colour around it, or its own would tinge the edges.
            pixels, (rows, columns) = pixels.copy(), np.nonzero(pixels[..., 3] == 0)
            pixels[rows, columns, :3] = coarser[rows // 2, columns // 2, :3]
    yield pixels


def _halved(pixels: Pixels, has_holes: bool) -> Pixels:
    """In strips, which stay in the processor's cache."""
    for axis in (0, 1):
        if pixels.shape[axis] == 1:
            pixels = pixels.repeat(2, axis)
    strips = np.array_split(pixels.reshape(-1, 2, *pixels.shape[1:]), 1 + pixels.size // 2**19)
    return np.concatenate([_means(strip, has_holes) for strip in strips])


def _means(rows: Pixels, has_holes: bool) -> Pixels:
    """Of each square of four. The rows come in pairs."""
    sums = np.add(rows[:, 0], rows[:, 1], dtype=np.uint16).view(np.uint64)  # a pixel's four parts
    sums = (sums[:, ::2] + sums[:, 1::2]).view(np.uint16)
    means = ((sums + 1 + ((sums >> 2) & 1)) >> 2).astype(np.uint8)  # Halves go to the even one.
    if has_holes:
        squares = rows.reshape(len(rows), 2, means.shape[1], 2, 4).astype(np.uint32)
        squares[..., :3] *= squares[..., 3:]
        columns = squares[:, 0] + squares[:, 1]
        weighed = columns[:, :, 0] + columns[:, :, 1]
        means[..., :3] = weighed[..., :3] // np.maximum(weighed[..., 3:], 1)
    return means
