"""A description's collision and visual shapes, all in the body frame."""

import contextlib
import functools
import math
import operator
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.quantity import NOT_NEGATIVE, Array
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.geometry.mesh_file import mesh_stamp, read_submesh, read_triangles
from drone_sim.vehicle.geometry.polyhedra import prism, unit_cone, unit_sphere
from drone_sim.vehicle.geometry.urdf_materials import GREY as GREY
from drone_sim.vehicle.geometry.urdf_materials import Look, NamedParts, named_parts, read_look
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree, read_tree
from drone_sim.vehicle.vehicle import Vehicle
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.expand import parse_tree
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks

SOLID_KINDS = ('box', 'cylinder', 'sphere')
ALL_BITS = 0xFFFF_FFFF
SHEET_M = 2e-4  # the thickness of a plane that is drawn, so that it shows on what it lies on
# A texture's top is towards +y on a plane, and towards +x on top of the box that stands for it.
PLANE_FROM_SHEET = Pose(np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]))

MeshKey = tuple[str, tuple[int, ...], tuple[float, ...], int]


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str  # one of SOLID_KINDS, mesh, terrain, triangles, or a tag that is not known
    size: tuple[float, ...]  # the extents along its own axes; for a mesh, the scale
    pose: Pose = field(default_factory=Pose)
    color: tuple[float, ...] = GREY  # where textures are not drawn, and without a material
    mesh: str = ''  # an address, as the description has it
    link: str = ''
    heights: Array | None = None  # of terrain, in rows from +y to -y, and columns from -x to +x
    corners: Array | None = None  # of triangles that are not a whole file
    friction: float = math.inf  # In a contact, the smaller of the two sides' applies.
    collide_bitmask: int = ALL_BITS  # Two shapes collide if they share a bit.
    visibility_flags: int = ALL_BITS  # A camera or a lidar sees it if its mask shares a bit.
    material: Material | None = None  # It takes the place of those in a mesh's file.
    is_lit: bool = True  # Without it, none of its materials is, as suits a scan.
    submesh: str = ''  # the part of the mesh's file that `corners` are
    stamp: tuple[int, ...] = field(default=(), compare=False)  # of the mesh's file, when named

    def __post_init__(self) -> None:
        if self.mesh and not self.stamp and (path := self.mesh_path):
            object.__setattr__(self, 'stamp', mesh_stamp(path))

    @property
    def mesh_path(self) -> Path | None:
        return resolve_uri(self.mesh, Path('any')) if '://' in self.mesh else None

    @property
    def is_usable(self) -> bool:
        """The loader has given every mesh that it found a full address."""
        return self.kind in (*SOLID_KINDS, 'terrain', 'triangles') or os.path.isfile(
            self.mesh_path or '')

    @property
    def mesh_key(self) -> MeshKey:
        """The same for all placements of one mesh, or of one terrain."""
        numbers = self.corners if self.heights is None else self.heights
        return self.mesh, self.stamp, self.size, id(numbers)

    def triangles(self) -> Array:
        """Of all but a solid, in its own frame: (triangles, 3 corners, 3)."""
        if self.corners is not None:
            corners = self.corners
        elif self.heights is not None:
            return _grid_triangles(self.heights, *self.size[:2])
        elif self.mesh_path and self.is_usable:
            corners = read_triangles(self.mesh_path)
        else:
            raise InputError(f'{self.mesh or f"<{self.kind}>"} was not found, or is no shape; '
                             'correct it, or use a box, a cylinder or a sphere.')
        # Mirrored, a triangle would face inwards unless its corners were reversed.
        return (corners[:, ::-1] if math.prod(self.size) < 0 else corners) * self.size

    def moved(self, pose: Pose) -> 'Shape':
        return replace(self, pose=pose @ self.pose)


def _grid_triangles(heights: Array, length: float, width: float) -> Array:
    rows, columns = heights.shape
    points = np.stack([*np.meshgrid(np.linspace(-length / 2, length / 2, columns),
                                    np.linspace(width / 2, -width / 2, rows)), heights], axis=-1)
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3, 3)


def shapes_of(vehicle: Vehicle, tag: str) -> list[Shape]:
    """`tag` is collision or visual."""
    return shapes_in(Element(parse_tree(vehicle.urdf), vehicle.source), tag)


def shapes_in(robot: Element, tag: str) -> list[Shape]:
    return read_shapes(read_tree(robot, Remarks()), tag, named_parts(robot))


def read_shapes(tree: Tree, tag: str, named: NamedParts) -> list[Shape]:
    shapes = []
    for name, link in tree.links.items():
        for part in link.children(tag):
            material = next(part.children('material'), None)
            look = read_look(material, named) if material else Look()
            pose = tree.body_from_link[name] @ part.origin()
            friction = part.number_or('friction', math.inf, NOT_NEGATIVE)
            shapes += [replace(shape, pose=pose @ shape.pose, link=name, friction=friction,
                               color=look.color, material=_fitted(look.material, shape),
                               is_lit=look.is_lit,
                               collide_bitmask=read_mask(part, 'collide_bitmask'),
                               visibility_flags=read_mask(part, 'visibility_flags'))
                       for element in part.child('geometry').children()
                       for shape in _read_geometry(element)]
    return shapes


def _fitted(material: Material | None, shape: Shape) -> Material | None:
    """A solid has no coordinates to repeat, so the repeats on its largest face give a size."""
    if material is None or material.repeats == (1, 1) or material.size:
        return material
    x, y, z = shape.size
    faces = {'box': max((y, x), (y, z), (x, z), key=math.prod), 'plane': (x, y),
             'cylinder': (math.pi * x, z), 'sphere': (math.pi * x, math.pi * x / 2)}
    if shape.kind not in faces:
        return material
    (width, height), (across, down) = faces[shape.kind], material.repeats
    return replace(material, size=(width / across, height / down))


def combined_bitmask(shapes: Iterable[Shape]) -> int:
    """It shares a bit with whatever one of them collides with."""
    return functools.reduce(operator.or_, (shape.collide_bitmask for shape in shapes), 0)


def read_mask(element: Element, attribute: str) -> int:
    """In decimal, or in hexadecimal after 0x. Without it, every bit is set."""
    if attribute not in element:
        return ALL_BITS
    text = element.text(attribute)
    if not re.fullmatch(r'[-+]?[0-9]{1,20}|0[xX][0-9a-fA-F]{1,16}', text):
        raise element.error(f'{attribute} is "{text[:80]}"; give a whole number, such as 0xff.')
    return int(text, 16 if 'x' in text.lower() else 10) & ALL_BITS


def _read_prism(element: Element) -> Shape:
    outlines = [np.array([point.numbers('xy', [2]) for point in outline.children('point')])
                for outline in element.children('outline')]
    try:
        corners = prism(outlines)
    except InputError as error:
        raise element.error(str(error)) from None
    return Shape('triangles', tuple(element.numbers('scale', [3]).tolist()), corners=corners)


def _cut_out(mesh: Shape, element: Element) -> Shape:
    """A file that can't be read stays whole, and whoever uses it says what is wrong."""
    name, is_centered = element.text('submesh'), 'center' in element and element.flag('center')
    if mesh.mesh_path and mesh.is_usable:
        with contextlib.suppress(InputError):
            return replace(mesh, kind='triangles', submesh=name,
                           corners=read_submesh(mesh.mesh_path, name, is_centered))
    return mesh


def _read_geometry(element: Element) -> Iterator[Shape]:
    kind = element.xml.tag
    if kind == 'box':
        yield Shape(kind, tuple(element.numbers('size', [3], NOT_NEGATIVE).tolist()))
    elif kind == 'sphere':
        yield Shape(kind, (2 * element.number('radius', NOT_NEGATIVE),) * 3)
    elif kind in ('cylinder', 'capsule'):
        radius, length = (element.number(name, NOT_NEGATIVE) for name in ('radius', 'length'))
        for z in (-length / 2, length / 2) if kind == 'capsule' else ():
            yield Shape('sphere', (2 * radius,) * 3, Pose(position=np.array([0, 0, z])))
        yield Shape('cylinder', (2 * radius, 2 * radius, length))
    elif kind == 'cone':
        radius, length = (element.number(name, NOT_NEGATIVE) for name in ('radius', 'length'))
        yield Shape('triangles', (radius, radius, length), corners=unit_cone())
    elif kind == 'ellipsoid' and 'radii' in element:
        yield Shape('triangles', tuple(element.numbers('radii', [3], NOT_NEGATIVE).tolist()),
                    corners=unit_sphere())
    elif kind == 'polyline':
        yield _read_prism(element)
    else:
        scale = element.numbers('scale', [1, 3]) if 'scale' in element else 1.0
        shape = Shape(kind, tuple(np.broadcast_to(scale, 3).tolist()),
                      mesh=element.xml.get('filename', ''))
        yield _cut_out(shape, element) if 'submesh' in element else shape
