"""The materials of SDF and of a URDF's <gazebo> blocks, as those of URDF visuals."""

import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.quantity import POSITIVE
from drone_sim.vehicle.appearance.images import USUAL_CUTOFF, file_texture
from drone_sim.vehicle.appearance.library import find_file
from drone_sim.vehicle.appearance.materials import WHITE, Material, Texture
from drone_sim.vehicle.appearance.patterns import Pattern
from drone_sim.vehicle.appearance.stated import Color, StatedMaterial, approximate, color_in
from drone_sim.vehicle.geometry.pictures import warn_of_texture
from drone_sim.vehicle.geometry.urdf_materials import GREY, material_element, texture_at
from drone_sim.vehicle.importers.gazebo.material_scripts import MaterialScripts
from drone_sim.vehicle.importers.reading import is_true
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks

_NO_NAME = ('', '__default__')  # Gazebo's tools write out a script that has none.
_SHINE = ('ambient', 'specular', 'shininess')


class MaterialReader:
    """Each method gives a <material> of ours. `near` is the file that states it."""

    def __init__(self, remarks: Remarks, is_scenery: bool) -> None:
        self._remarks, self._is_scenery = remarks, is_scenery
        self._scripts = MaterialScripts(remarks)

    def of_visual(self, visual: Element, near: Path, is_mesh: bool) -> ElementTree.Element:
        material = visual.first('material')
        if material is None:
            return material_element(Material(GREY))
        stated = self._of_script(material, near) or StatedMaterial()
        self._read_maps(material, near, stated)
        diffuse, ambient = (self._color(material, tag) for tag in ('diffuse', 'ambient'))
        # An ambient colour or a glow alone leaves a mesh its own materials.
        overrides = is_mesh and any(
            (diffuse, stated.color, stated.texture, stated.emissive_texture))
        if self._is_scenery and not (stated.texture or stated.emissive_texture):
            diffuse = diffuse or ambient
        if not isinstance(stated.texture, Pattern):
            stated.color = diffuse or stated.color
        emissive = self._color(material, 'emissive')
        if emissive and (stated.emissive_texture or max(emissive[:3]) > 0):
            stated.emissive = emissive
        if lighting := material.xml.findtext('lighting', '').strip():
            stated.is_lit = stated.is_lit and is_true(lighting)
        return self._element(stated, overrides)

    def of_block(self, stated: Element, near: Path, is_mesh: bool) -> ElementTree.Element | None:
        """It is a <material> with a script's name, or a <visual> as SDF has it."""
        if stated.xml.tag == 'visual':
            stated.fields()  # It counts as read, even once its material has been taken out.
            is_shine_only = all(part.tag in _SHINE for part in stated.xml.iterfind('material/*'))
            return None if is_shine_only else self.of_visual(stated, near, is_mesh)
        name = stated.content or stated.xml.get('value', '').strip()
        material = self._named(name, [], near) if name else None
        return self._element(material, is_mesh) if material else None

    def of_height_map(self, height_map: Element, near: Path) -> ElementTree.Element | None:
        """Its lowest texture, on all of it."""
        layers = [layer for layer in height_map.children('texture')
                  if layer.xml.findtext('diffuse', '').strip()]
        if not layers:
            return None
        given = layers[0].fields()
        stated = StatedMaterial(texture=_texture(given.text('diffuse'), near))
        if len({layer.fields().text('diffuse') for layer in layers}) > 1:
            stated.left_out.append('every texture of a height map but the lowest')
        if 'normal' in given and 'flat_normal' not in given.text('normal'):
            stated.left_out.append('a normal map')
        side = given.number_or('size', 10.0, POSITIVE)
        height_map.skip('texture', 'blend')
        return self._element(stated, False, (side, side))

    def _of_script(self, material: Element, near: Path) -> StatedMaterial | None:
        script = material.first('script')
        if script is None:
            return None
        name = script.xml.findtext('name', '').strip()
        uris = [uri.content for uri in script.children('uri')]
        return None if name in _NO_NAME else self._named(name, list(filter(None, uris)), near)

    def _named(self, name: str, uris: list[str], near: Path) -> StatedMaterial | None:
        stated = self._scripts.material(name, uris, near)
        if stated is None:
            self._remarks.gather(
                'These materials are in no script that was found, so their surfaces keep a plain '
                "colour or their mesh's own: {}. Check each <script>'s <uri>.", name[:80])
        elif isinstance(stated.texture, Pattern):
            self._remarks.gather(
                "Gazebo's own textures were not found, so patterns stand in for these: {}. Put "
                'the folder that has its media on GAZEBO_RESOURCE_PATH.', name[:80])
        return stated

    def _read_maps(self, material: Element, near: Path, stated: StatedMaterial) -> None:
        """Those of the metal workflow, or else of the specular one."""
        for workflow in [*material.children('pbr/metal'), *material.children('pbr/specular')][:1]:
            given = workflow.fields()
            if 'albedo_map' in given:
                stated.texture = _texture(given.text('albedo_map'), near)
                stated.color, stated.cutoff, stated.repeats = None, USUAL_CUTOFF, (1.0, 1.0)
            if 'emissive_map' in given:
                stated.emissive_texture = _texture(given.text('emissive_map'), near)
                stated.emissive = WHITE

    def _color(self, material: Element, tag: str) -> Color | None:
        text = material.xml.findtext(tag, '').strip()
        color = color_in(text.replace(', ', ' ').split())
        if text and color is None:
            self._remarks.gather('These colours are left out: {}. Give red, green, blue and alpha '
                                 'from 0 to 1.', f'<{tag}> "{text[:80]}"')
        return color

    def _element(self, stated: StatedMaterial, overrides: bool,
                 size: tuple[float, float] | None = None) -> ElementTree.Element:
        found = approximate(stated, GREY)
        for error in found.errors:
            warn_of_texture(error, self._remarks)
        for words in found.left_out:
            self._remarks.gather('This is left out of some materials: {}.', words)
        # Without its texture, a mesh is better off with its own materials.
        return material_element(replace(found.material, size=size),
                                overrides and not found.errors)


def _texture(uri: str, near: Path) -> Texture:
    path = resolve_uri(uri, near)
    if path is None or not os.path.isfile(path):
        beside = find_file(uri, near, [near.parent, near.parent / 'materials' / 'textures'])
        if os.path.isfile(beside):
            return file_texture(beside)
    return texture_at(uri, near)


def import_block_materials(robot: Element, remarks: Remarks, is_scenery: bool) -> None:
    """As in Gazebo, they take the place of the materials of a link's visuals."""
    reader, near = MaterialReader(remarks, is_scenery), Path(robot.place)
    links = {link.get('name'): link for link in robot.xml.iterfind('link')}
    for block in robot.children('gazebo[@reference]'):
        link = links.get(block.xml.attrib['reference'])
        for stated in [*block.children('material'), *block.children('visual[material]')]:
            if link is None or link.find('visual') is None:
                stated.skip('.' if stated.xml.tag == 'material' else 'material')
                continue
            for visual in link.iterfind('visual'):
                is_mesh = visual.find('geometry/mesh') is not None
                ours = reader.of_block(stated, near, is_mesh)
                if ours is not None:
                    _replace_material(robot.xml, visual, ours)
            if stated.xml.tag == 'material':
                block.xml.remove(stated.xml)
            else:
                stated.xml.remove(stated.xml.findall('material')[0])


def _replace_material(robot: ElementTree.Element, visual: ElementTree.Element,
                      ours: ElementTree.Element) -> None:
    # A name of ours says its colour and texture. With neither, the URDF's own are better.
    is_blank = ours.get('name') == material_element(Material(GREY)).get('name')
    for theirs in visual.findall('material'):
        if is_blank:
            if 'lit' in ours.attrib:
                theirs.set('lit', ours.attrib['lit'])
            return
        visual.remove(theirs)
        # Another visual may use it by its name.
        if len(theirs) and all(material.get('name') != theirs.get('name')
                               for material in robot.iterfind('material')):
            robot.append(theirs)
    visual.append(ours)
