"""SDF's collisions and visuals, as those of URDF links.

What URDF lacks goes into tags and attributes that shapes.py reads. A vehicle's URDF is for rviz
too, so only scenery gets such tags.
"""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, Array
from drone_sim.vehicle.geometry.shapes import ALL_BITS, PLANE_FROM_SHEET, SHEET_M, read_mask
from drone_sim.vehicle.importers.gazebo.materials import MaterialReader
from drone_sim.vehicle.importers.reading import is_true, read_limit
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope
from drone_sim.vehicle.importers.writing import Value, add, new, placed, update
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.packages import resolve_uri

_COLLIDE_BITS = 0xFFFF
_UNSCALED = np.ones(3)
# SDF's defaults for the sizes of each solid.
SOLID_SIZES = {'box': {'size': [1.0] * 3}, 'sphere': {'radius': [1.0]},
               'ellipsoid': {'radii': [1.0] * 3}, 'capsule': {'radius': [0.5], 'length': [1.0]},
               **{kind: {'radius': [1.0], 'length': [1.0]} for kind in ('cylinder', 'cone')}}
_OF_VEHICLES = ('box', 'sphere', 'cylinder', 'capsule', 'mesh')
_OF_SCENERY = (*_OF_VEHICLES, 'cone', 'ellipsoid', 'polyline', 'plane', 'heightmap')
# On Gazebo's cylinder, a texture's middle is towards -y and its top towards -z. On its sphere,
# they are towards -z and +y.
_TEXTURE_TURNS = {'cylinder': Pose(np.array([[0.0, -1, 0], [-1, 0, 0], [0, 0, -1]])),
                  'sphere': Pose(np.array([[0.0, -1, 0], [0, 0, 1], [-1, 0, 0]]))}
_LEFT_OUT = {
    'collision': 'These collision shapes are left out: {}. Use a box, a cylinder, a sphere or a '
                 'mesh.',
    'visual': 'These visuals are not drawn: {}.',
}


@dataclass(frozen=True)
class LinkWriter:
    model: FlatModel
    is_scenery: bool
    scales: Mapping[str, Array]  # by the prefix of a model's scope

    def add_to(self, robot: ElementTree.Element) -> list[ElementTree.Element]:
        links = []
        for name, link, scope in self.model.named_parts('link'):
            links.append(add(robot, 'link', name=name))
            for part in (*link.children('visual'), *link.children('collision')):
                self._add_part(links[-1], link, part, scope)
        return links

    def _warn(self, warning: str, link: str) -> None:
        """Once for all the links, whose names take the place of {}."""
        self.model.remarks.gather(warning, f'"{link}"')

    def _add_part(self, ours: ElementTree.Element, link: Element, part: Element,
                  scope: Scope) -> None:
        name, is_visual = ours.attrib['name'], part.xml.tag == 'visual'
        attributes = self._appearance(part) if is_visual else self._surface(part, name)
        geometry = part.first('geometry')
        if attributes is None or geometry is None:
            part.skip()
            return
        known: tuple[str, ...] = _OF_SCENERY
        if not self.is_scenery:
            known = (*_OF_VEHICLES, 'plane') if is_visual else _OF_VEHICLES
        # Several polylines are the outlines of one shape.
        more_outlines = geometry.xml.findall('polyline')[1:]
        shapes = [shape for shape in geometry.children()
                  if shape.xml.tag in known and shape.xml not in more_outlines]
        if not shapes:
            for unknown in geometry.xml:
                part.skip()
                if unknown.tag != 'empty':
                    self.model.remarks.gather(_LEFT_OUT[part.xml.tag],
                                              f'"{name}" (<{unknown.tag}>)')
        for shape in shapes:
            kind = shape.xml.tag
            pose = self.model.pose_of(part, scope, name)
            if kind == 'heightmap':
                pose = self._height_map_pose(shape, pose, name)
            pose = self.model.pose(name, link).inverse @ pose
            if kind == 'plane':
                pose @= _facing(shape)
            copy = add(ours, part.xml.tag, **attributes)
            origin, solid = add(copy, 'origin'), add(copy, 'geometry')
            self._add_geometry(solid, geometry, shape, scope, name)
            if is_visual:
                copy.append(self._material(part, shape, scope))
            if copy.find('material/texture[@filename]') is not None:
                pose @= _texture_turn(kind, solid[0])
            update(origin, **placed(pose))
            if kind == 'heightmap' and not is_visual:
                shape.skip('texture', 'blend')
            if kind == 'capsule' and not (is_visual or self.is_scenery):
                self.model.remarks.notes.append(
                    f'The capsule of link "{name}" is taken as the cylinder around it.')

    def _material(self, visual: Element, shape: Element, scope: Scope) -> ElementTree.Element:
        if shape.xml.tag == 'heightmap':
            layered = self._materials.of_height_map(shape, scope.source)
            if layered is not None:
                return layered
        return self._materials.of_visual(visual, scope.source, shape.xml.tag == 'mesh')

    @functools.cached_property
    def _materials(self) -> MaterialReader:
        return MaterialReader(self.model.remarks, self.is_scenery)

    def _appearance(self, visual: Element) -> dict[str, Value] | None:
        """The attributes of our visual, or None if nothing can see it."""
        given = visual.fields()
        transparency = visual.xml.find('transparency')
        stated = '' if transparency is None else (transparency.text or '').strip()
        if self.is_scenery and stated.rstrip('0') in ('1', '1.'):
            return None
        flags = read_mask(given, 'visibility_flags')
        return {} if flags == ALL_BITS else {'visibility_flags': flags}

    def _surface(self, collision: Element, link: str) -> dict[str, Value] | None:
        """The attributes of our collision, or None if everything passes through it."""
        attributes: dict[str, Value] = {}
        for contact in collision.children('surface/contact'):
            given = contact.fields()
            mask = read_mask(given, 'collide_bitmask') & _COLLIDE_BITS
            contact.skip('collide_without_contact_bitmask')
            if not mask or is_true(given.xml.get('collide_without_contact')):
                return None
            if mask != _COLLIDE_BITS:
                attributes['collide_bitmask'] = mask
        if frictions := _frictions(collision):
            attributes['friction'] = min(frictions)
            # One that is not stated is 1 in Gazebo.
            other = max(frictions) if len(frictions) == 2 else 1.0
            if min(frictions) < min(other, 1.0):
                self._warn('Friction is the same in every direction here, though mu and mu2 '
                           'differ on link {}.', link)
        return attributes

    def _height_map_pose(self, shape: Element, pose: Pose, link: str) -> Pose:
        """Gazebo draws it at <pos>, and newer ones make it solid at its pose. None adds them."""
        position = shape.fields().numbers_or('pos', (0, 0, 0))
        if not position.any():
            return pose
        is_level = np.allclose(pose.rotation, np.eye(3))
        if not is_level or (pose.position.any() and not np.allclose(pose.position, position)):
            self._warn('The height map of link {} has both a <pos> and another pose, which Gazebo '
                       'does not add. It lies at its <pos>; keep only one of them.', link)
        return Pose(position=position)

    def _add_geometry(self, ours: ElementTree.Element, geometry: Element, shape: Element,
                      scope: Scope, link: str) -> None:
        kind, given = shape.xml.tag, shape.fields()
        scale = self.scales.get(scope.prefix, _UNSCALED)
        sizes = read_sizes(shape) if kind in SOLID_SIZES else {}
        if kind in ('box', 'ellipsoid'):
            add(ours, kind, **{name: size * scale for name, size in sizes.items()})
        elif kind == 'sphere':
            add(ours, kind, radius=sizes['radius'] * scale.max())
        elif sizes:
            radius, length = sizes.values()
            if kind == 'capsule' and not self.is_scenery:
                kind, length = 'cylinder', length + 2 * radius
            add(ours, kind, radius=radius * scale[:2].max(), length=length * scale[2])
        elif kind == 'plane':
            sides = given.numbers_or('size', (1, 1), NOT_NEGATIVE)
            if self.is_scenery:
                add(ours, kind, scale=np.append(sides, 1) * scale)
            else:
                add(ours, 'box', size=np.append(sides, SHEET_M))
        elif kind == 'polyline':
            _add_prism(ours, geometry, scale)
        elif kind == 'heightmap':
            add(ours, kind, filename=_address(given.text('uri'), scope),
                scale=given.numbers_or('size', (1, 1, 1)) * scale)
        else:
            self._add_mesh(ours, shape, scope, link)

    def _add_mesh(self, ours: ElementTree.Element, mesh: Element, scope: Scope, link: str) -> None:
        given = mesh.fields()
        scale = given.numbers('scale', [3]) if 'scale' in given else '1 1 1'
        # Gazebo sets a mesh's scale to that of a saved state, and does not multiply the two.
        copy = add(ours, 'mesh', filename=_address(given.text('uri'), scope),
                   scale=self.scales.get(scope.prefix, scale))
        submesh = mesh.first('submesh')
        if submesh is None:
            return
        name = submesh.xml.findtext('name', '').strip()
        is_centered = is_true(submesh.xml.findtext('center'))
        if name not in ('', '__default__'):
            copy.attrib |= {'submesh': name, 'center': str(is_centered).lower()}
            if not self.is_scenery:
                self._warn('rviz draws the whole file for the <submesh> of link {}.', link)


def read_sizes(solid: Element) -> dict[str, Array]:
    given = solid.fields()
    return {name: given.numbers_or(name, default, NOT_NEGATIVE)
            for name, default in SOLID_SIZES[solid.xml.tag].items()}


def _address(uri: str, scope: Scope) -> str:
    path = resolve_uri(uri, scope.source)
    return f'file://{os.path.abspath(path)}' if path and os.path.isfile(path) else uri


def _frictions(collision: Element) -> list[float]:
    """Those that are stated, along one or two directions."""
    stated: list[float] = []
    for engine, names in (('ode', ('mu', 'mu2')), ('bullet', ('friction', 'friction2'))):
        for given in map(Element.fields, collision.children(f'surface/friction/{engine}')):
            values = [read_limit(given, name, 1.0) for name in names if name in given]
            stated = stated or values
    return [value for value in stated if value >= 0]  # To ODE, a negative one is infinite.


def _facing(plane: Element) -> Pose:
    """With z along its normal, and x and y along its sides as Gazebo draws them."""
    z = plane.fields().numbers_or('normal', (0, 0, 1))
    if not z.any():
        raise plane.error('the normal is zero; write "0 0 1" for a level plane.')
    z = z / np.linalg.norm(z)
    # It takes the shortest turn from +z, and turns over about x.
    halfway = z + np.array([0, 0, 1])
    x = np.array([1.0, 0, 0])
    if halfway @ halfway > 1e-12:
        x -= 2 * halfway[0] * halfway / (halfway @ halfway)
    return Pose(np.column_stack([x, np.cross(z, x), z]))


def _texture_turn(kind: str, ours: ElementTree.Element) -> Pose:
    """What turns our solid into itself, so that a texture lies on it as on Gazebo's."""
    if kind == 'plane' and ours.tag == 'box':
        length, width, thickness = ours.attrib['size'].split()
        ours.set('size', f'{width} {length} {thickness}')
        return PLANE_FROM_SHEET
    return _TEXTURE_TURNS.get(kind, Pose())


def _add_prism(ours: ElementTree.Element, geometry: Element, scale: Array) -> None:
    """As in Gazebo, it has the height of the first polyline."""
    polylines = list(geometry.children('polyline'))
    heights = [line.fields().number_or('height', 1.0, NOT_NEGATIVE) for line in polylines]
    prism = add(ours, 'polyline', scale=scale * (1, 1, heights[0]))
    for polyline in polylines:
        outline = add(prism, 'outline')
        for point in polyline.children('point'):
            stated = Element(new('point', point=point.content), point.place)
            add(outline, 'point', xy=stated.numbers('point', [2]))
