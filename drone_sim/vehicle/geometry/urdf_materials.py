"""A URDF's <material>, with the attributes that hold what other formats say beyond it."""

import hashlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from drone_sim.errors import InputError
from drone_sim.quantity import NOT_NEGATIVE, POSITIVE
from drone_sim.vehicle.appearance.images import file_texture, image_material
from drone_sim.vehicle.appearance.materials import WHITE, Header, Material, Pixels, Texture
from drone_sim.vehicle.appearance.patterns import PATTERNS, Pattern, pattern_material
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.packages import resolve_uri

GREY = (0.62, 0.64, 0.68, 1.0)

NamedParts = dict[tuple[str | None, str], Element]  # by a material's name, and the part's tag


class Look(NamedTuple):
    """These fields of a Shape."""

    color: tuple[float, ...] = GREY
    material: Material | None = None
    is_lit: bool = True


@dataclass(frozen=True)
class _Unfound(Texture):
    """Its name is an address that stands for no path."""

    def header(self) -> Header:
        raise self._error()

    def pixels(self) -> Pixels:
        raise self._error()

    def _error(self) -> InputError:
        return InputError(f'{self.name}: its package or model was not found; put that beside or '
                          'above this file.')


def texture_at(uri: str, near: Path) -> Texture:
    path = resolve_uri(uri, near)
    return _Unfound(uri[:200]) if path is None else file_texture(path)


def named_parts(robot: Element) -> NamedParts:
    """The <color> and <texture> of every material, for the visuals that only name one."""
    return {(material.xml.get('name'), part.xml.tag): part
            for material in robot.children('.//material') for part in material.children()}


def read_look(material: Element, named: NamedParts) -> Look:
    """As in rviz, its colour doesn't tint its texture, and a mesh's own materials win over it."""
    name, color = material.xml.get('name'), material.find('color')
    texture = next(material.children('texture'), None)
    if color is None:
        color, texture = named.get((name, 'color')), texture or named.get((name, 'texture'))
    rgba = tuple(color.numbers('rgba', [4]).clip(0, 1).tolist()) if color else GREY
    textured = _read_texture(texture, rgba) if texture else None
    if textured is None and 'overrides' in material and material.flag('overrides'):
        textured = Material(rgba)
    return Look(rgba, textured, 'lit' not in material or material.flag('lit'))


def _read_texture(texture: Element, color: tuple[float, ...]) -> Material | None:
    if 'pattern' in texture and texture.text('pattern') in PATTERNS:
        return pattern_material(texture.text('pattern'), color)
    uri = texture.xml.get('filename', '').strip()
    if '://' not in uri:  # The loader has given every one that it found a full address.
        return None
    tint = tuple(texture.numbers_or('tint', WHITE).clip(0, 1).tolist())
    width, height = texture.numbers_or('size', (0, 0), POSITIVE).tolist()
    across, down = texture.numbers_or('repeats', (1, 1), POSITIVE).tolist()
    try:
        material = image_material(texture_at(uri, Path('any')), tint)
    except InputError:  # The loader has warned of it.
        return None
    return replace(material, size=(width, height) if width else None, repeats=(across, down),
                   cutoff=min(texture.number_or('cutoff', material.cutoff, NOT_NEGATIVE), 1.0),
                   is_clamped='clamped' in texture and texture.flag('clamped'))


def material_element(material: Material, overrides: bool = False) -> ElementTree.Element:
    """With `overrides`, it takes the place of a mesh's own. A pattern's colour is its mean."""
    texture, color = material.texture, material.color
    is_image = texture is not None and not isinstance(texture, Pattern)
    rgba = _words(GREY if is_image and color == WHITE else color)
    element = ElementTree.Element('material', name='drone_' + rgba.replace(' ', '_'))
    ElementTree.SubElement(element, 'color', rgba=rgba)
    if isinstance(texture, Pattern):
        ElementTree.SubElement(element, 'texture', pattern=texture.name)
    elif texture:
        stated = {'filename': f'file://{os.path.abspath(texture.name)}', 'tint': _words(color),
                  'cutoff': _words([material.cutoff]), 'repeats': _words(material.repeats),
                  'clamped': str(material.is_clamped).lower()}
        if material.size:
            stated['size'] = _words(material.size)
        ElementTree.SubElement(element, 'texture', stated)
    if texture:  # To other readers of URDF, materials of one name are the same.
        digest = hashlib.sha256(os.fsencode(texture.name)).hexdigest()
        element.attrib['name'] += f'_{digest[:8]}'
    if overrides and not texture:
        element.set('overrides', 'true')
    if not material.is_lit:
        element.set('lit', 'false')
    return element


def _words(numbers: tuple[float, ...] | list[float]) -> str:
    return ' '.join(f'{number:.15g}' for number in numbers)
