"""From SDF to URDF. Every link keeps its frame, and plugins go into a <gazebo> element."""

import os
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers.sdf_inertial import read_sizes
from drone_sim.vehicle.importers.sdf_model import Model, Scope, flatten, is_true, read_pose
from drone_sim.vehicle.importers.sdf_world import scenery_in
from drone_sim.vehicle.importers.writing import add, add_joint, add_material, placed
from drone_sim.vehicle.packages import resolve_uri
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.remarks import Remarks, listing
from drone_sim.vehicle.xml_text import Budget

_FLIES = re.compile('motor.?model|ardu|mavlink', re.IGNORECASE)
_CLEAR, _GREY = re.compile(r'1(\.0*)?'), '0.62 0.64 0.68'


def scenery_to_urdf(sdf: Element, remarks: Remarks, budget: Budget) -> Element:
    """Only the shapes, each fixed where it is in the frame of the model or of the world.

    A lone model's pose becomes an <origin>. In a world, each link has the attribute `moves` unless
    its model is static: "by rotors", or else "freely". Each model's pose is under a <model>.
    """
    top = scenery_in(sdf, remarks)
    model = flatten(top, sdf, remarks, budget)
    robot = ElementTree.Element('robot', name=top.xml.get('name') or Path(sdf.place).stem)
    add(robot, 'origin', **placed(read_pose(top, Scope('', '', Path(), ''), '', remarks)[1]))
    add(robot, 'link', name='__model__')
    add_links(robot, model, remarks, is_scenery=True)
    robot.extend(link.xml for _, link, _ in model.each('urdf_link'))
    static = {scope.prefix.partition('::')[0]: is_true(each.content)
              for _, each, scope in model.each('static') if scope.prefix.count('::') < 2}
    flying = {scope.prefix.partition('::')[0] for _, each, scope in model.each('plugin')
              if _FLIES.search(each.xml.get('filename', ''))}
    flying |= {scope.prefix.partition('::')[0] for _, _, scope in model.each('drone_sim')}
    owners: set[str] = set()
    for link in list(Element(robot, sdf.place).children('link'))[1:]:
        name = link.text('name')
        add_joint(robot, name, 'fixed', '__model__', name, model.pose(name, link))
        if not static.get(owner := name.partition('::')[0] * model.is_world):
            link.xml.set('moves', 'by rotors' if owner in flying else 'freely')
        if owner and owner not in owners:
            owners.add(owner)
            add(add(robot, 'model', name=owner), 'origin', **placed(model.pose(owner, link)))
    return Element(robot, sdf.place)


def add_links(
    robot: ElementTree.Element, model: Model, remarks: Remarks, is_scenery: bool = False,
) -> list[ElementTree.Element]:
    links, undrawn = [], []
    for name, link, scope in model.each('link'):
        links.append(add(robot, 'link', name=name))
        link_from_model = model.pose(name, link).inverse
        for part in (*link.children('visual'), *link.children('collision')):
            if is_scenery and _CLEAR.fullmatch(part.xml.findtext('transparency', '').strip()):
                part.skip()
                continue
            for shape in part.child('geometry').children():
                if shape.xml.find('submesh') is not None and is_scenery:
                    shape.skip('submesh')
                    remarks.warnings.append(f'The <submesh> of link "{name}" is taken as its '
                                            'whole file; save that part by itself.')
                tag, attributes = _shape(shape, scope, is_scenery)
                if tag:
                    copy = add(links[-1], part.xml.tag)
                    pose = link_from_model @ model.pose_of(part, scope, name)
                    if 'pos' in shape.fields():  # a height map's
                        pose @= Pose(position=shape.fields().numbers('pos', [3]))
                    add(copy, 'origin', **placed(pose))
                    add(add(copy, 'geometry'), tag, **attributes)
                    if part.xml.tag == 'visual':
                        color = part.xml.findtext('material/diffuse') or (
                            is_scenery and part.xml.findtext('material/ambient')) or _GREY
                        add_material(copy, [*color.split(), '1'][:4])
                    elif tag != shape.xml.tag:
                        remarks.notes.append(f'The capsule of link "{name}" is taken as the '
                                             'cylinder around it.')
                elif part.xml.tag == 'collision':
                    part.skip()
                    remarks.warnings.append(f'The <{shape.xml.tag}> collision shape of link '
                                            f'"{name}" is left out; use a box, cylinder or '
                                            'sphere.')
                else:
                    part.skip()
                    undrawn.append(f'"{name}" (<{shape.xml.tag}>)')
    if undrawn:
        remarks.notes.append(f'These visuals are not drawn: {listing(undrawn)}.')
    return links


def _shape(shape: Element, scope: Scope, is_scenery: bool) -> tuple[str, dict[str, Any]]:
    """The URDF tag and attributes, or no tag. A plane's scale is its normal."""
    tag, given = shape.xml.tag, shape.fields()
    if tag in ('box', 'sphere', 'cylinder'):
        return tag, read_sizes(shape)
    if tag == 'capsule':
        sizes = read_sizes(shape)
        return 'cylinder', sizes | {'length': sizes['length'] + 2 * sizes['radius']}
    if tag == 'plane' and is_scenery:
        return tag, {'scale': given.numbers('normal', [3]) if 'normal' in given else '0 0 1'}
    if tag == 'mesh' or (tag == 'heightmap' and is_scenery):
        uri, scale = given.text('uri'), 'scale' if tag == 'mesh' else 'size'
        path = resolve_uri(uri, scope.source)
        return tag, {'filename': f'file://{os.path.abspath(path)}' if path and os.path.isfile(path)
                     else uri, 'scale': given.numbers(scale, [3]) if scale in given
                     else '1 1 1'}
    return '', {}
