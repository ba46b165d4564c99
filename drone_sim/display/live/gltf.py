"""Textured meshes as binary glTF, the only form in which viser takes them.

trimesh could write it, but not clamped or unlit textures, nor tints that brighten.
"""

import functools
import io
import json
import struct
from collections.abc import Iterable
from typing import Any

import numpy as np

from drone_sim.display.skinned import SkinnedMesh
from drone_sim.errors import InputError, import_extra, warn
from drone_sim.vehicle.appearance.images import header_of
from drone_sim.vehicle.appearance.materials import Material, Texture

_LONGEST_SIDE, _MOST_TEXELS = 2048, 2**25
_GAMMA = 2.2  # glTF's tints are linear.
_FLOAT, _UNSIGNED, _REPEAT, _CLAMP = 5126, 5125, 10497, 33071
_UNLIT = 'KHR_materials_unlit'


def longest_side(meshes: Iterable[SkinnedMesh]) -> int:
    """To which their textures are scaled down, so that a browser can hold them all."""
    sides = []
    for texture in {mesh.material.texture for mesh in meshes if mesh.material.texture}:
        try:
            sides.append(header_of(texture)[:2])
        except InputError:  # It is named when it is drawn.
            continue
    longest = _LONGEST_SIDE
    while np.minimum(sides, longest).prod(axis=-1).sum() > _MOST_TEXELS:
        longest //= 2
    return longest


def glb_of(mesh: SkinnedMesh, longest: int, is_two_sided: bool = True) -> bytes:
    material = mesh.material
    arrays = [mesh.vertices.astype('<f4'), mesh.coordinates.astype('<f4'),
              (mesh.tints**_GAMMA).astype('<f4'), mesh.faces.astype('<u4').ravel()]
    accessors: list[dict[str, Any]] = [
        {'bufferView': view, 'count': len(array),
         'componentType': _FLOAT if array.ndim == 2 else _UNSIGNED,
         'type': f'VEC{array.shape[1]}' if array.ndim == 2 else 'SCALAR'}
        for view, array in enumerate(arrays)]
    accessors[0] |= {'min': arrays[0].min(axis=0).tolist(), 'max': arrays[0].max(axis=0).tolist()}
    chunks = [array.tobytes() for array in arrays]
    primitive = {'attributes': {'POSITION': 0, 'TEXCOORD_0': 1, 'COLOR_0': 2}, 'indices': 3,
                 'material': 0}
    image = material.texture and _encoded(material.texture, longest, material.cutoff > 0)
    tree = {'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}],
            'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [primitive]}],
            'accessors': accessors, 'extensionsUsed': [_UNLIT],
            'materials': [_material(material, bool(image), is_two_sided)]}
    if image:
        wrap = _CLAMP if material.is_clamped else _REPEAT
        tree |= {'images': [{'bufferView': len(chunks), 'mimeType': image[0]}],
                 'samplers': [{'wrapS': wrap, 'wrapT': wrap}],
                 'textures': [{'source': 0, 'sampler': 0}]}
        chunks.append(image[1])
    return _packed(tree, chunks)


def _material(material: Material, has_image: bool, is_two_sided: bool) -> dict[str, Any]:
    surface: dict[str, Any] = {'baseColorFactor': material.color, 'metallicFactor': 0}
    if has_image:
        surface['baseColorTexture'] = {'index': 0}
    fields = {'pbrMetallicRoughness': surface, 'doubleSided': is_two_sided}
    if material.cutoff > 0:
        fields |= {'alphaMode': 'MASK', 'alphaCutoff': material.cutoff}
    elif material.color[3] < 1:
        fields['alphaMode'] = 'BLEND'
    if not material.is_lit:
        fields['extensions'] = {_UNLIT: {}}
    return fields


@functools.lru_cache(512)  # A world is drawn again whenever an obstacle comes or goes.
def _encoded(texture: Texture, longest: int, has_holes: bool) -> tuple[str, bytes] | None:
    """Its media type, and the image file."""
    try:
        image = import_extra('PIL.Image', 'view').fromarray(texture.pixels())
    except InputError as error:
        warn(f'A texture is not drawn: {error}')
        return None
    if not has_holes:
        image = image.convert('RGB')
    size = min(image.width, longest), min(image.height, longest)
    image, file = image.resize(size), io.BytesIO()
    kind = 'png' if has_holes else 'jpeg'
    image.save(file, kind, quality=88, compress_level=1)
    return f'image/{kind}', file.getvalue()


def _packed(tree: dict[str, Any], chunks: list[bytes]) -> bytes:
    """Only the last chunk's length may be no multiple of 4."""
    offsets = np.cumsum([0, *map(len, chunks)]).tolist()
    tree['bufferViews'] = [{'buffer': 0, 'byteOffset': offset, 'byteLength': len(chunk)}
                           for offset, chunk in zip(offsets[:-1], chunks, strict=True)]
    tree['buffers'] = [{'byteLength': offsets[-1]}]
    text, binary = json.dumps(tree).encode(), b''.join(chunks)
    text, binary = text + b' ' * (-len(text) % 4), binary + bytes(-len(binary) % 4)
    body = b''.join([struct.pack('<I4s', len(text), b'JSON'), text,
                     struct.pack('<I4s', len(binary), b'BIN'), binary])
    return struct.pack('<4sII', b'glTF', 2, 12 + len(body)) + body
