"""The materials of a glTF or GLB file."""

import base64
import functools
import math

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.images import USUAL_CUTOFF, EmbeddedTexture
from drone_sim.vehicle.appearance.library import Library, Transform
from drone_sim.vehicle.appearance.materials import WHITE, Texture
from drone_sim.vehicle.appearance.stated import TRANSLUCENCY, Color, StatedMaterial
from drone_sim.vehicle.geometry.formats.gltf import GLB_CHUNK_HEAD_BYTES, Json, split_gltf
from drone_sim.vehicle.geometry.mesh_file import mesh_content

_CLAMP, _MIRROR = 33_071, 33_648
_OTHER_MAPS = {'normalTexture': 'a normal map', 'occlusionTexture': 'an occlusion map'}


def srgb_from_linear(linear: ArrayLike) -> Array:
    level = np.clip(np.asarray(linear, float), 0, 1)
    return np.where(level <= 0.0031308, 12.92 * level, 1 + 1.055 * (level**(1 / 2.4) - 1))


def read_gltf(content: bytes, library: Library) -> None:
    reader = _Reader(content, library)
    for index, material in enumerate(reader.document.get('materials', ())):
        reader.add(str(index), material)


class _Reader:
    def __init__(self, content: bytes, library: Library) -> None:
        self.document, self._chunks = split_gltf(content)
        self._library = library
        self._image = functools.cache(self._read_image)
        self._buffer = functools.cache(self._read_buffer)

    def add(self, name: str, material: Json) -> None:
        extensions, pbr = material.get('extensions', {}), material.get('pbrMetallicRoughness', {})
        factor, use = pbr.get('baseColorFactor', WHITE), pbr.get('baseColorTexture')
        if older := extensions.get('KHR_materials_pbrSpecularGlossiness'):
            factor, use = older.get('diffuseFactor', factor), older.get('diffuseTexture', use)
        glow = material.get('emissiveTexture')
        stated = StatedMaterial(_color(factor), self._texture(use),
                                _color(material.get('emissiveFactor', (0, 0, 0))),
                                self._texture(glow),
                                is_lit='KHR_materials_unlit' not in extensions)
        mode = material.get('alphaMode', 'OPAQUE')
        if mode == 'MASK':  # The factor's alpha multiplies the texture's.
            cutoff = material.get('alphaCutoff', 0.5) / max(factor[3], 1e-3)
            stated.cutoff = min(max(0.0, cutoff), 1.0)
        elif mode == 'BLEND':
            stated.cutoff = USUAL_CUTOFF
        if (mode == 'BLEND' and factor[3] < 1) or 'KHR_materials_transmission' in extensions:
            stated.left_out.append(TRANSLUCENCY)
        stated.left_out += [words for key, words in _OTHER_MAPS.items() if key in material]
        use = (use if use and max(factor[:3]) > 0 else glow or use) or {}
        wraps = self._wraps(use)
        stated.is_clamped = wraps == {_CLAMP}
        if _MIRROR in wraps:
            stated.left_out.append('mirrored repeats')
        moved = use.get('extensions', {}).get('KHR_texture_transform', {})
        self._library.add(name, stated, _transform(moved),
                          int(moved.get('texCoord', use.get('texCoord', 0))))

    def _wraps(self, use: Json) -> set[int | None]:
        texture = self.document['textures'][use['index']] if use else {}
        sampler = self.document['samplers'][texture['sampler']] if 'sampler' in texture else {}
        return {sampler.get('wrapS'), sampler.get('wrapT')}

    def _texture(self, use: Json | None) -> Texture | None:
        if not use:
            return None
        texture = self.document['textures'][use['index']]
        # An extension names an image in another format, such as WebP.
        for holder in (texture, *texture.get('extensions', {}).values()):
            if 'source' in holder:
                return self._image(holder['source'])
        return None

    def _read_image(self, index: int) -> Texture:
        image, name = self.document['images'][index], f'{self._library.mesh}: image {index}'
        if 'bufferView' in image:
            view = self.document['bufferViews'][image['bufferView']]
            start, buffer = view.get('byteOffset', 0), self._buffer(view['buffer'])
            return EmbeddedTexture(name, bytes(buffer[start:start + view['byteLength']]))
        if image['uri'].startswith('data:'):
            return EmbeddedTexture(name, _data_in(image['uri']))
        return self._library.texture(image['uri'])

    def _read_buffer(self, index: int) -> bytes | memoryview:
        uri = self.document['buffers'][index].get('uri')
        if uri is None:
            return (self._chunks or b'')[GLB_CHUNK_HEAD_BYTES:]
        if uri.startswith('data:'):
            return _data_in(uri)
        return mesh_content(self._library.find(uri, self._library.mesh))


def _data_in(uri: str) -> bytes:
    return base64.b64decode(uri.partition(',')[2])


def _color(factor: Color) -> Color:
    """Its alpha is dealt with apart."""
    red, green, blue = np.nan_to_num(srgb_from_linear(factor[:3])).tolist()
    return red, green, blue, 1.0


def _transform(moved: Json) -> Transform:
    """Scaled, then turned, then shifted. Since v is down, a positive turn is from u towards -v."""
    (across, down), (right, below) = moved.get('scale', (1, 1)), moved.get('offset', (0, 0))
    cos, sin = math.cos(moved.get('rotation', 0)), math.sin(moved.get('rotation', 0))
    return (cos * across, sin * down, float(right)), (-sin * across, cos * down, float(below))
