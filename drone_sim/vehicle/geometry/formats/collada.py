"""The parts of a DAE file, through pycollada."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.quantity import Array
from drone_sim.vehicle.geometry.formats.part import Indexed, Part

_OF_MATERIALS = re.compile(rb'<(/?)(library_images|library_effects|library_materials'
                           rb'|bind_material)\b')
_COMMENT = re.compile(rb'<!(?:--.*?(?:-->|\Z)|(\[CDATA\[.*?(?:]]>|\Z)))', re.DOTALL)


def with_materials_hidden(content: bytes) -> bytes:
    """The library stumbles over comments and many an effect, but passes over unknown tags."""
    content = _COMMENT.sub(lambda found: found[0] if found[1] else b'', content)  # CDATA stays.
    return _OF_MATERIALS.sub(rb'<\1hidden_\2', content)


def collada_parts(content: bytes) -> Iterator[Part]:
    """In metres. A part's material is the id of a <material>."""
    collada = import_extra('collada', 'mesh')
    errors = collada.common
    document = collada.Collada(io.BytesIO(content), ignore=[
        errors.DaeError, errors.DaeIncompleteError, errors.DaeMalformedError,
        errors.DaeBrokenRefError, errors.DaeUnsupportedError])
    unit = document.assetInfo.unitmeter or 1.0

    def visit(node: Any, transform: Array) -> Iterator[Part]:
        if isinstance(node, collada.scene.GeometryNode):
            materials = {binding.get('symbol'): binding.get('target', '').removeprefix('#')
                         for binding in node.xmlnode.iterfind('.//{*}instance_material')}
            for primitive in node.geometry.primitives:
                if isinstance(primitive, collada.polylist.Polylist):
                    primitive = primitive.triangleset()
                if isinstance(primitive, collada.triangleset.TriangleSet) and len(primitive):
                    yield _part(primitive, transform, materials.get(primitive.material, ''))
        elif isinstance(node, collada.scene.Node):
            for child in node.children or ():
                yield from visit(child, transform @ node.matrix)

    for node in document.scene.nodes:
        yield from visit(node, np.diag([unit, unit, unit, 1.0]))


def _part(triangles: Any, transform: Array, material: str) -> Part:
    normals = colors = None
    if triangles.normal is not None:
        normals = Indexed(triangles.normal, triangles.normal_index)
    if triangles.sources.get('COLOR'):
        offset, *_, source = triangles.sources['COLOR'][0]
        colors = Indexed(source.data, triangles.index[:, :, offset])
    coordinates = dict(enumerate(map(Indexed, triangles.texcoordset, triangles.texcoord_indexset)))
    return Part(Indexed(triangles.vertex, triangles.vertex_index), transform, material,
                coordinates, normals, colors)
