"""The parts of a glTF or GLB file, through trimesh."""

import importlib
import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.vehicle.geometry.formats.part import Indexed, Part

Json = dict[str, Any]

_GLB_HEAD = struct.Struct('<4sIII4s')  # its mark, version and length; the JSON's length and mark
GLB_CHUNK_HEAD_BYTES = 8
_TAG = '_PRIMITIVE_'


def split_gltf(content: bytes) -> tuple[Json, memoryview | None]:
    """Its JSON, and the chunks that follow that in a GLB file."""
    if not content.startswith(b'glTF'):
        return json.loads(content), None
    end = _GLB_HEAD.size + _GLB_HEAD.unpack_from(content)[3]
    return json.loads(content[_GLB_HEAD.size:end]), memoryview(content)[end:]


def joined_gltf(document: Json, chunks: memoryview | None) -> bytes:
    text = json.dumps(document).encode()
    if chunks is None:
        return text
    text += b' ' * (-len(text) % 4)
    total = _GLB_HEAD.size + len(text) + len(chunks)
    return b''.join([_GLB_HEAD.pack(b'glTF', 2, total, len(text), b'JSON'), text, chunks])


def gltf_parts(content: bytes, path: Path) -> Iterator[Part]:
    """A part's material is an index among the file's."""
    trimesh = import_extra('trimesh', 'mesh')
    document, chunks = split_gltf(content)
    primitives = [primitive for mesh in document.get('meshes', ())
                  for primitive in mesh['primitives']]
    # The library passes on, untouched, only the attributes whose names start with an underscore.
    # One more of those says which primitive they are of.
    for number, primitive in enumerate(primitives):
        attributes = primitive['attributes']
        attributes |= {f'_{name}': accessor for name, accessor in attributes.items()}
        attributes[f'{_TAG}{number}'] = attributes['POSITION']
    readers = importlib.import_module('trimesh.exchange.gltf')
    load = readers.load_gltf if chunks is None else readers.load_glb
    loaded = load(io.BytesIO(joined_gltf(document, chunks)), skip_materials=True,
                  resolver=trimesh.resolvers.FilePathResolver(path))
    graph = trimesh.scene.transforms.SceneGraph(base_frame=loaded['base_frame'])
    for edge in loaded['graph']:
        graph.update(**edge)
    for node in graph.nodes_geometry:
        transform, name = graph[node]
        mesh = loaded['geometry'][name]
        if 'faces' in mesh:  # and not lines or points
            tag = next(key for key in mesh['vertex_attributes'] if key.startswith(_TAG))
            yield _part(mesh, transform, primitives[int(tag.removeprefix(_TAG))], document)


def _part(mesh: Json, transform: Any, primitive: Json, document: Json) -> Part:
    faces = mesh['faces']

    def attribute(name: str) -> Indexed | None:
        if name not in primitive['attributes']:
            return None
        values = mesh['vertex_attributes'][f'_{name}']
        accessor = document['accessors'][primitive['attributes'][name]]
        if values.dtype.kind in 'iu' and accessor.get('normalized', name == 'COLOR_0'):
            values = values / np.iinfo(values.dtype).max
        return Indexed(values, faces)

    sets = {number: attribute(f'TEXCOORD_{number}') for number in range(4)}
    return Part(Indexed(mesh['vertices'], faces), transform, str(primitive.get('material', '')),
                {number: found for number, found in sets.items() if found},
                attribute('NORMAL'), attribute('COLOR_0'))
