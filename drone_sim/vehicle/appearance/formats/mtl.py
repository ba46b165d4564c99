"""The materials of an OBJ file, from the MTL files that it names."""

import os
import re
from pathlib import Path

from drone_sim.errors import InputError, read_limited
from drone_sim.vehicle.appearance.library import Library
from drone_sim.vehicle.appearance.materials import WHITE
from drone_sim.vehicle.appearance.stated import BLACK, TRANSLUCENCY, StatedMaterial, color_in
from drone_sim.vehicle.geometry.formats.obj import plain_text

_MAX_BYTES = 10_000_000
_NUMBER = r'[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?'
_OPTION = re.compile(rf'-(blend[uv]|cc|clamp|imfchan|type|colorspace)\s+(\S+)\s+'
                     rf'|-(s|o|t|mm|bm|boost|texres)((?:\s+{_NUMBER}){{1,3}})\s+')
_BUMP_KEYS = ('bump', 'map_bump', 'norm', 'disp')


def read_mtl(content: bytes, library: Library) -> None:
    """`content` is the OBJ file's plain text."""
    for line in dict.fromkeys(re.findall(rb'\nmtllib (.+)', b'\n' + content)):
        # It is one name with spaces in it, or several names.
        names = _without_comment(line.decode())
        paths = [library.find(names, library.mesh)]
        if not os.path.isfile(paths[0]):
            paths = [library.find(name, library.mesh)
                     for name in re.split(r'(?i)(?<=\.mtl)\s+', names)]
        for path in paths:
            try:
                mtl = read_limited(path, _MAX_BYTES, 'check that it is an MTL file.')
            except InputError as error:
                library.errors.append(str(error))
                continue
            for name, statements in _statements_by_material(plain_text(mtl).decode()).items():
                _add_material(name, statements, path, library)


def _without_comment(words: str) -> str:
    return words.partition(' # ')[0].strip()


def _statements_by_material(text: str) -> dict[str, dict[str, str]]:
    materials: dict[str, dict[str, str]] = {}
    statements: dict[str, str] = {}
    for line in text.split('\n'):
        key, _, words = line.rstrip(' ').partition(' ')
        if key.lower() == 'newmtl':
            statements = materials[words.lstrip(' ')] = {}
        elif words:
            statements[key.lower()] = _without_comment(words)
    return materials


def _add_material(name: str, statements: dict[str, str], path: Path, library: Library) -> None:
    stated = StatedMaterial(color_in(statements.get('kd', '').split()),
                            emissive=color_in(statements.get('ke', '').split()) or BLACK,
                            is_lit=statements.get('illum') != '0')
    options: dict[str, str] = {}
    if 'map_d' in statements:
        options, file = _split_map(statements['map_d'])
        stated.mask = library.texture(file, path)
    if 'map_ke' in statements:
        options, file = _split_map(statements['map_ke'])
        stated.emissive_texture = library.texture(file, path)
        stated.emissive = WHITE if stated.emissive == BLACK else stated.emissive
    if 'map_kd' in statements:
        options, file = _split_map(statements['map_kd'])
        stated.texture = library.texture(file, path)
        # Exporters write some grey or other beside a texture, and don't mean to darken it.
        if stated.color and len(set(stated.color[:3])) == 1:
            stated.color = None
    stated.is_clamped = options.get('clamp') == 'on'
    opacity = color_in(statements.get('d', '').split()[-1:])
    # Exporters don't agree on which end of Tr is opaque.
    clearness = color_in(statements.get('tr', '').split())
    is_translucent = (opacity and opacity[0] < 1) or (clearness and 0 < clearness[0] < 1)
    if is_translucent and not stated.mask:
        stated.left_out.append(TRANSLUCENCY)
    if any(key in statements for key in _BUMP_KEYS):
        stated.left_out.append('a normal map')
    across, up = (*map(float, options.get('s', '').split()), 1.0, 1.0)[:2]
    right, above = (*map(float, options.get('o', '').split()), 0.0, 0.0)[:2]
    library.add(name, stated, ((across, 0.0, right), (0.0, -up, 1.0 - above)))


def _split_map(statement: str) -> tuple[dict[str, str], str]:
    """Its options, and the file's name, which may have spaces."""
    options = {}
    while option := _OPTION.match(statement):
        options[option[1] or option[3]] = option[2] or option[4]
        statement = statement[option.end():]
    return options, statement
