"""The materials of shapes, as tables."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import InputError, warn
from drone_sim.kernel.pixels import ROW_LENGTH
from drone_sim.physics.geometry.scene_tables import Meshes, MeshTree
from drone_sim.physics.rendering.atlas import WHITE, Atlas, Image, atlas_of
from drone_sim.physics.rendering.records import aligned_zeros
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.dressing import (
    dressed,
    material_of,
    may_have_holes,
    skin_key,
    skin_of,
)
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.skins import Skin
from drone_sim.vehicle.geometry.mesh_file import check_triangles
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape

# looks: a row for each shape, by its NUMBER; and from the last row back, each layout's ground.
# SKIN is what to add to a triangle's row to get that in the skins. SIZE is 0 for each face's own.
PLACE, FORMAT, WIDTH, HEIGHT, TINT, SIZE, OFFSET, BRIGHTNESS, SKIN, FLAGS = (
    0, 1, 2, 3, 4, 7, 9, 11, 12, 13)
HAS_SKIN, HAS_NORMALS, HAS_COLORS, HAS_HOLES = 1, 2, 4, 8
# A format has the bits of the width and of the height, these two flags, and the cutoff.
SIDE_BITS, IS_CLAMPED, IS_UNLIT, CUTOFF_SHIFT = 4, 1 << 8, 1 << 9, 10
# skins: a row for each triangle, with its own PLACE and FORMAT. DENSITY, in texels per metre, and
# each corner's u and v are the bits of floats. Its normal and its colour have 10 bits a part.
DENSITY, COORDINATES, NORMALS, COLORS = 2, 3, 9, 12
NORMAL_UNIT, COLOR_UNIT = 511, 255

LUMA = (0.299, 0.587, 0.114)  # as OpenCV makes grey of a colour
_ROUND_SIDES = 64
NO_LOOKS = np.zeros((0, FLAGS + 1)), np.zeros((0, ROW_LENGTH), np.int32), np.zeros(0, np.int32)


@dataclass(frozen=True, eq=False)
class _Shell(Shape):
    """A solid with holes, as triangles, since rays must find its far side too."""

    skin: Skin = field(kw_only=True)


def with_holes(shapes: Iterable[Shape]) -> list[Shape]:
    """The shapes as they have to be traced."""
    return [_shell_of(shape) if shape.kind in SOLID_KINDS and may_have_holes(shape) else shape
            for shape in shapes]


def _shell_of(solid: Shape) -> Shape:
    corners, skin = _dressed_solid(solid.kind, solid.size, material_of(solid))
    return _Shell('triangles', (1.0, 1.0, 1.0), solid.pose, solid.color, corners=corners,
                  visibility_flags=solid.visibility_flags, material=skin.materials[0], skin=skin)


@functools.lru_cache(1024)
def _dressed_solid(kind: str, size: tuple[float, ...], material: Material) -> tuple[Array, Skin]:
    return dressed(Shape(kind, size, material=material), _ROUND_SIDES)


@dataclass
class _Skinned:
    skin: Skin
    tree: MeshTree
    first: int  # of its rows in the skins
    materials: Array = field(init=False)  # as rows of looks
    rows: NDArray[np.int32] = field(init=False)


class Looks:
    """Of groups of shapes, each with its meshes. Without colours, only holes are read."""

    def __init__(self, groups: Sequence[tuple[Sequence[Shape], Meshes]],
                 grounds: Sequence[Material], has_colors: bool,
                 earlier: 'Looks | None' = None) -> None:
        self.has_colors = has_colors
        self.by_mesh: dict[object, _Skinned] = {}
        known = earlier.by_mesh if earlier else {}
        self._triangle_count = 0
        shapes = [shape for group, _ in groups for shape in group]
        on_meshes = [self._add_skin(shape, meshes, known)
                     for group, meshes in groups for shape in group]
        materials = [*(material for material, *_ in on_meshes), *reversed(grounds)]
        numbers = {material: number for number, material in enumerate(dict.fromkeys(materials))}
        every = [*numbers, *(material for mesh in self.by_mesh.values()
                             for material in mesh.skin.materials)]
        self.atlas = atlas_of(dict.fromkeys(filter(None, map(self._image_of, every))))
        self.looks = self._rows(numbers)[[numbers[material] for material in materials]]
        if shapes:
            self.looks[:len(shapes), BRIGHTNESS] = np.dot([shape.color[:3] for shape in shapes],
                                                          LUMA)
            self.looks[:len(shapes), SKIN:] = [columns for _, *columns in on_meshes]
        self.skins = aligned_zeros((self._triangle_count + 1, ROW_LENGTH), np.int32)
        for key, mesh in self.by_mesh.items():
            if _flags_of(mesh.skin):
                mesh.materials = self._rows(mesh.skin.materials)
                mesh.rows = self.skins[mesh.first:][:len(mesh.tree.order)]
                _fill_skin(mesh, known.get(key))

    def _image_of(self, material: Material) -> Image | None:
        if material.texture and (self.has_colors or material.cutoff > 0):
            return material.texture, material.cutoff > 0
        return None

    def _add_skin(self, shape: Shape, meshes: Meshes,
                  known: Mapping[object, _Skinned]) -> tuple[Material, int, int]:
        """Return the shape's own material, and its SKIN and FLAGS."""
        if shape.kind in SOLID_KINDS or not (self.has_colors or may_have_holes(shape)):
            return material_of(shape), 0, 0
        key, tree = skin_key(shape), meshes.trees[shape.mesh_key]
        if key not in self.by_mesh:
            skin = known[key].skin if key in known else _skin_for(shape, tree)
            self.by_mesh[key] = _Skinned(skin, tree, self._triangle_count)
            if _flags_of(skin):
                self._triangle_count += len(tree.order)
                check_triangles('The meshes with textures, each once for each material',
                                self._triangle_count)
        skin, first = self.by_mesh[key].skin, self.by_mesh[key].first
        return skin.materials[0], first - meshes.first_triangles[shape.mesh_key], _flags_of(skin)

    def _rows(self, materials: Iterable[Material]) -> Array:
        return np.array([_row_of(material, self.atlas, self._image_of(material))
                         for material in materials], float)


def _skin_for(shape: Shape, tree: MeshTree) -> Skin:
    try:
        skin = shape.skin if isinstance(shape, _Shell) else skin_of(shape)
        if len(skin.material_of) != tree.triangle_count:
            raise InputError(f'{shape.mesh} has changed since it was read; load it again.')
    except InputError as error:
        warn(f'A mesh has a plain colour in place of its materials: {error}')
        return Skin((Material(shape.color),), np.zeros(tree.triangle_count, np.intp))
    return skin


def _row_of(material: Material, atlas: Atlas, image: Image | None) -> tuple[float, ...]:
    first, width_bits, height_bits = atlas.places[image] if image else WHITE
    form = width_bits | height_bits << SIDE_BITS | round(255 * material.cutoff) << CUTOFF_SHIFT
    if material.is_clamped:
        form |= IS_CLAMPED
    if not material.is_lit:
        form |= IS_UNLIT
    return (first, form, 1 << width_bits, 1 << height_bits, *material.color[:3],
            *(material.size or (0, 0)), *material.offset, 0.5, 0, 0)


def _flags_of(skin: Skin) -> int:
    """None for a mesh that has one colour all over."""
    flags = 0
    if len(skin.materials) > 1 or skin.materials[0].texture:
        flags |= HAS_SKIN
    if skin.normals is not None:
        flags |= HAS_SKIN | HAS_NORMALS
    if skin.colors is not None:
        flags |= HAS_SKIN | HAS_COLORS
    if any(material.texture and material.cutoff > 0 for material in skin.materials):
        flags |= HAS_HOLES
    return flags


def _packed(parts: ArrayLike) -> NDArray[np.int32]:
    whole = np.clip(np.rint(np.nan_to_num(parts)), 0, 1023).astype(np.int32)
    return whole[..., 0] | whole[..., 1] << 10 | whole[..., 2] << 20


def _fill_skin(mesh: _Skinned, earlier: _Skinned | None) -> None:
    skin, tree, materials, rows = mesh.skin, mesh.tree, mesh.materials, mesh.rows
    order = tree.order
    material = skin.material_of[order]
    if earlier and np.array_equal(earlier.materials[:, FORMAT:], materials[:, FORMAT:]):
        rows[:] = earlier.rows
        rows[:, PLACE] = materials[material, PLACE]
        return
    rows[:, :DENSITY] = materials[:, :WIDTH].astype(np.int32)[material]
    tints = COLOR_UNIT * materials[:, None, TINT:SIZE]
    rows[:, COLORS:COLORS + 3] = _packed(tints)[material] if skin.colors is None else _packed(
        tints[material] * skin.colors[order])
    if skin.normals is not None:
        normals = skin.normals[order]
        normals = normals / np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-30)
        rows[:, NORMALS:COLORS] = _packed(NORMAL_UNIT * (normals + 1))
    if skin.coordinates is not None:
        corners = np.nan_to_num(skin.coordinates[order]).clip(-1e6, 1e6)
        repeats = (rows[:, FORMAT] & IS_CLAMPED == 0)[:, None, None]
        corners -= np.floor(corners[:, :1]) * repeats  # 32 bits are too few for whole repeats too.
        numbers = rows.view(np.float32)
        numbers[:, COORDINATES:NORMALS] = corners.reshape(-1, 6)
        (du, dv), (eu, ev) = (corners[:, 1:] - corners[:, :1]).transpose(1, 2, 0)
        texels = abs(du * ev - dv * eu) * materials[:, WIDTH:TINT].prod(axis=1)[material]
        areas = np.linalg.norm(np.cross(tree.triangles[:, 3:6], tree.triangles[:, 6:]), axis=1)
        numbers[:, DENSITY] = np.sqrt(texels / areas)
