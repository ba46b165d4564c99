"""Making a description's meshes and textures reachable, and standing in for any that is not."""

import copy
import os
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import InputError
from drone_sim.vehicle.appearance.images import header_of
from drone_sim.vehicle.geometry.urdf_materials import GREY, texture_at
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.packages import full_address, resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks, listing


def resolve_meshes(robot: Element, near: Path, remarks: Remarks) -> None:
    missing = []
    for link in robot.xml.iterfind('link'):
        lost = {}
        for part in (*link.findall('visual'), *link.findall('collision')):
            mesh = part.find('geometry/mesh')
            uri = '' if mesh is None else mesh.get('filename', '')
            if mesh is None or not uri:
                continue
            path = resolve_uri(uri, near)
            if path is None or not os.path.isfile(path):
                if uri.startswith('http'):  # rviz fetches it.
                    continue
                missing.append(uri.rpartition('/')[2])
                lost[part] = uri
            else:
                mesh.set('filename', full_address(uri, path))
        visuals = link.findall('visual')
        if visuals and all(visual in lost for visual in visuals):
            link.extend(_as_visual(collision) for collision in link.findall('collision')
                        if collision not in lost)
        for part in lost:
            # rviz would report each of Gazebo's addresses as an error.
            if part.tag == 'visual' and lost[part].startswith('model://'):
                link.remove(part)
    if missing:
        remarks.notes.append(f'These meshes were not found, so collision shapes stand in for them '
                             f'in the picture: {listing(missing)}.')


def resolve_textures(robot: Element, near: Path, remarks: Remarks) -> None:
    """Only their headers are read."""
    for element in robot.xml.iterfind('.//material/texture'):
        if uri := element.get('filename', '').strip():
            texture = texture_at(uri, near)
            try:
                header_of(texture)
            except InputError as error:
                warn_of_texture(str(error), remarks)
                continue
            element.set('filename', full_address(uri, texture.name))


def warn_of_texture(error: str, remarks: Remarks) -> None:
    remarks.gather('Textures that cannot be used leave their surfaces a plain colour. {}', error,
                   separator=' ')


def _as_visual(collision: ElementTree.Element) -> ElementTree.Element:
    visual = ElementTree.Element('visual')
    visual.extend(copy.deepcopy(child) for child in collision
                  if child.tag in ('origin', 'geometry'))
    material = ElementTree.SubElement(visual, 'material', name='drone_stand_in')
    ElementTree.SubElement(material, 'color', rgba=' '.join(f'{part:g}' for part in GREY))
    return visual
