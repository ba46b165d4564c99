"""Textures from image files, through Pillow."""

import abc
import contextlib
import functools
import io
import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, start_of
from drone_sim.files.stamps import file_stamp
from drone_sim.vehicle.appearance.materials import (
    MAX_TEXTURE_SIDE,
    WHITE,
    Header,
    Material,
    Pixels,
    Texture,
)

MAX_IMAGE_PIXELS = 8192**2
USUAL_CUTOFF = 0.5
# Pillow reads more, but hands some of those to other programs.
_FORMATS = ('PNG', 'JPEG', 'BMP', 'DDS', 'GIF', 'PPM', 'TIFF', 'WEBP', 'TGA')
_ALPHA_MODES = ('RGBA', 'RGBa', 'LA', 'La', 'PA')
_LIMITS = (f'the limit of {MAX_TEXTURE_SIDE:,} on a side, or of {MAX_IMAGE_PIXELS:,} in all; '
           'scale it down.')


@dataclass(frozen=True)
class _Encoded(Texture):
    @abc.abstractmethod
    def _source(self) -> Path | io.BytesIO:
        ...

    def header(self) -> Header:
        with self._opened() as image:
            has_alpha = image.mode in _ALPHA_MODES or 'transparency' in image.info
            return Header(image.width, image.height, has_alpha)

    def pixels(self) -> Pixels:
        with self._opened() as image:
            if image.mode.startswith(('I', 'F')):
                return _from_deep_grey(image)
            return np.asarray(image.convert('RGBA'))

    @contextlib.contextmanager
    def _opened(self) -> Iterator[Any]:
        """With only its header read, and within the limits."""
        source = self._source()
        try:
            pillow = import_extra('PIL.Image', 'mesh')
        except InputError as error:
            raise InputError(f'{self.name}: {error}') from None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter('ignore')  # of its own limit, and of odd metadata
                with pillow.open(source, formats=_FORMATS) as image:
                    width, height = image.size
                    if max(width, height) > MAX_TEXTURE_SIDE or width * height > MAX_IMAGE_PIXELS:
                        raise InputError(f'{self.name}: {width:,} by {height:,} pixels are past '
                                         + _LIMITS)
                    yield image
        except InputError:
            raise
        except pillow.DecompressionBombError:
            raise InputError(f'{self.name}: its pixels are past {_LIMITS}') from None
        except Exception:  # Its decoders fail in many ways.
            raise InputError(f'{self.name}: this image is broken, or of a kind that is not read; '
                             'save it again as PNG or JPEG.') from None


def _from_deep_grey(image: Any) -> Pixels:
    """Pillow would clip 16 bits to 8, where they have to be scaled."""
    levels = np.asarray(image)
    white = 1.0 if image.mode == 'F' else 65_535.0
    pixels = np.full((*levels.shape, 4), 255, np.uint8)
    grey = np.nan_to_num(levels.astype(np.float32)).clip(0, white) * np.float32(255 / white)
    pixels[..., :3] = grey.round()[..., None]
    if 'transparency' in image.info:
        pixels[levels == image.info['transparency'], 3] = 0
    return pixels


@dataclass(frozen=True)
class FileTexture(_Encoded):
    """Its name is the file's full path."""

    stamp: tuple[int, ...] = ()

    def _source(self) -> Path:
        path = Path(self.name)
        if os.path.exists(path) and not os.path.isfile(path):
            raise InputError(f'{path}: this is not a file; name an image, such as a PNG or JPEG.')
        start_of(path)
        return path


@dataclass(frozen=True)
class EmbeddedTexture(_Encoded):
    """An image file that lies within a mesh's file."""

    content: bytes = field(repr=False)

    def _source(self) -> io.BytesIO:
        return io.BytesIO(self.content)


def file_texture(path: str | os.PathLike[str]) -> Texture:
    """The file is not opened yet, and need not exist."""
    return FileTexture(os.path.abspath(path), tuple(file_stamp(Path(path))))


@functools.lru_cache(1024)
def header_of(texture: Texture) -> Header:
    """Remembered, since many materials may name one texture."""
    return texture.header()


def image_material(texture: Texture, color: tuple[float, ...] = WHITE,
                   size: tuple[float, float] | None = None, *,
                   offset: tuple[float, float] = (0.0, 0.0), is_lit: bool = True,
                   is_clamped: bool = False) -> Material:
    """It has holes where the image is transparent. A missing or broken image is an error."""
    cutoff = USUAL_CUTOFF if header_of(texture).has_alpha else 0.0
    return Material(color, texture, size, offset, is_lit, cutoff, is_clamped)
