"""The parts of an OBJ file, through trimesh."""

import importlib
import io
import re
from collections.abc import Iterator

from drone_sim.errors import import_extra
from drone_sim.vehicle.geometry.formats.part import Indexed, Part

_USE_MATERIAL = re.compile(rb'\nusemtl (.*)')
_INDENT = re.compile(rb'\n +')


def plain_text(content: bytes) -> bytes:
    """An OBJ or MTL file as UTF-8, with plain spaces and line ends, and no indents."""
    if not content.isascii():
        from bs4 import UnicodeDammit  # It is slow to import.
        text = UnicodeDammit(content, user_encodings=['utf-8', 'latin-1']).unicode_markup or ''
        content = text.replace('\xa0', ' ').encode()
    content = content.replace(b'\r\n', b'\n').replace(b'\r', b'\n').replace(b'\t', b' ')
    return _INDENT.sub(b'\n', content.lstrip())


def obj_parts(content: bytes) -> Iterator[Part]:
    """From plain text. A part's material is a name in an MTL file."""
    trimesh = import_extra('trimesh', 'mesh')
    numbers: dict[str, int] = {}

    def by_number(use: re.Match[bytes]) -> bytes:
        return b'\nusemtl %d' % numbers.setdefault(use[1].strip().decode(), len(numbers))

    # The library would decode the textures. It gets empty materials, only to tell them apart.
    content = _USE_MATERIAL.sub(by_number, b'mtllib empty\n' + content)
    empty = ''.join(f'newmtl {number}\n' for number in numbers.values())
    names = {str(number): name for name, number in numbers.items()}
    loaded = importlib.import_module('trimesh.exchange.obj').load_obj(
        io.BytesIO(content), resolver={'empty': empty})
    for mesh in loaded.get('geometry', {}).values():
        faces, visual = mesh['faces'], mesh.get('visual')
        if faces.shape[1] < 3:  # Some exporters write lines as faces.
            continue
        if faces.shape[1] > 3:
            faces = trimesh.geometry.triangulate_quads(faces)
        coordinates, material = {}, ''
        if visual is not None:
            material = names.get(visual.material.name, '')
            if visual.uv is not None:
                coordinates[0] = Indexed(visual.uv, faces)
        normals, colors = (Indexed(mesh[key], faces) if key in mesh else None
                           for key in ('vertex_normals', 'vertex_colors'))
        yield Part(Indexed(mesh['vertices'], faces), material=material, coordinates=coordinates,
                   normals=normals, colors=colors)
