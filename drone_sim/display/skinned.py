"""Shapes as meshes with their textures and their files' colours, coarse enough for a browser."""

import collections
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.display.meshes import (
    FEWEST_TRIANGLES,
    SIDES,
    Mesh,
    clustered,
    joined,
    placed_meshes,
)
from drone_sim.errors import InputError, warn
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.appearance.dressing import dressed, material_of, skin_key
from drone_sim.vehicle.appearance.materials import WHITE, Material
from drone_sim.vehicle.appearance.skins import Skin
from drone_sim.vehicle.geometry.shapes import SHEET_M, SOLID_KINDS, Shape

_SHEET_GROWTH = 10  # A browser's depths are too coarse to tell a sheet from what it lies on.
_LARGEST_STRETCH = 4.0  # of a texture within one piece of it, from one triangle to the next


@dataclass(frozen=True, eq=False)
class SkinnedMesh(Mesh):
    """Its arrays have a row for each vertex."""

    material: Material  # Its colour, size and offset have gone into the arrays.
    coordinates: Array
    tints: Array  # They multiply the texture.


def skinned_meshes(shapes: Sequence[Shape], most_triangles: int) -> list[Mesh]:
    """One for each plain colour, and a SkinnedMesh for each texture."""
    meshes, irregular = list[Mesh](), collections.defaultdict[object, list[Shape]](list)
    for shape in shapes:
        if shape.kind in SOLID_KINDS:
            meshes += _solid_meshes(shape)
        elif shape.is_usable:
            irregular[skin_key(shape)].append(shape)
    read = []
    for placements in irregular.values():
        try:
            read.append((placements, *dressed(placements[0], SIDES)))
        except InputError as error:
            warn(f'A mesh is not drawn: {error}')
    counts = [len(corners) for placements, corners, _ in read for _ in placements]
    share = _share(counts, most_triangles)
    for placements, corners, skin in read:
        parts = list(_parts(*_thinned(corners, skin, share)))
        meshes += [_placed(part, shape) for shape in placements for part in parts]
    skinned = [mesh for mesh in meshes if isinstance(mesh, SkinnedMesh)]
    plain = [mesh for mesh in meshes if not isinstance(mesh, SkinnedMesh)]
    return [*joined(plain), *_joined_by_material(skinned)]


def _solid_meshes(shape: Shape) -> list[Mesh]:
    if shape.kind == 'box':
        shape = replace(shape, size=tuple(side * _SHEET_GROWTH if side <= 2 * SHEET_M else side
                                          for side in shape.size))
    material = material_of(shape)
    if _is_plain(material):
        return placed_meshes([replace(shape, color=material.color)], 0)
    return [_placed(part, shape) for part in _parts(*dressed(shape, SIDES))]


def _is_plain(material: Material) -> bool:
    return material.texture is None and material.is_lit


def _placed(mesh: Mesh, shape: Shape) -> Mesh:
    return replace(mesh, vertices=shape.pose.apply(mesh.vertices))


def _share(counts: list[int], most: float) -> float:
    """The most triangles that one mesh may keep. Small ones leave the rest of theirs to others."""
    for done, count in enumerate(sorted(counts)):
        if count * (len(counts) - done) > most:
            return max(most / (len(counts) - done), FEWEST_TRIANGLES)
        most -= count
    return np.inf


def _thinned(corners: Array, skin: Skin, most: float) -> tuple[Array, Skin]:
    if len(corners) <= most:
        return corners, skin
    chosen, faces, kept = clustered(corners, most)
    before, stand_ins = corners[kept], chosen[faces]
    after, coordinates = corners.reshape(-1, 3)[stand_ins], skin.coordinates
    if coordinates is not None:
        # A corner takes its stand-in's coordinates, unless a seam of the texture lies between.
        own, other = coordinates[kept], coordinates.reshape(-1, 2)[stand_ins]
        shift_m, shift = (np.linalg.norm(step, axis=2) for step in (after - before, other - own))
        is_near = shift * _perimeters(before) <= _LARGEST_STRETCH * shift_m * _perimeters(own)
        coordinates = np.where(is_near[..., None], other, own)
    colors = None if skin.colors is None else skin.colors.reshape(-1, 3)[stand_ins]
    return after, Skin(skin.materials, skin.material_of[kept], coordinates, colors=colors)


def _perimeters(triangles: Array) -> Array:
    edges = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2)
    return np.asarray(edges.sum(axis=1, keepdims=True))


def _parts(corners: Array, skin: Skin) -> Iterator[Mesh]:
    """One for each material."""
    for number, material in enumerate(skin.materials):
        is_its = skin.material_of == number
        if not is_its.any():
            continue
        rows = np.zeros((is_its.sum(), 3, 8), np.float32)  # position, coordinates and tint
        rows[..., :3], rows[..., 5:] = corners[is_its], material.color[:3]
        if material.texture and skin.coordinates is not None:
            rows[..., 3:5] = skin.coordinates[is_its]
        if skin.colors is not None:
            rows[..., 5:] *= skin.colors[is_its]
        first, faces = _shared_vertices(rows.reshape(-1, 8))
        positions = corners[is_its].reshape(-1, 3)[first]
        if _is_plain(material) and skin.colors is None:
            yield Mesh(positions, faces, material.color)
        else:
            vertices = rows.reshape(-1, 8)[first].astype(float)
            color = (*WHITE[:3], material.color[3])
            shared = Material(color, material.texture, is_lit=material.is_lit,
                              cutoff=material.cutoff, is_clamped=material.is_clamped)
            yield SkinnedMesh(positions, faces, color, shared, vertices[:, 3:5], vertices[:, 5:])


def _shared_vertices(corners: Array) -> tuple[Indices, Indices]:
    """The first corner of each kind, and the faces. Sorting hashes is far quicker than rows."""
    hashes = np.zeros(len(corners), np.uint64)
    for column in corners.view(np.uint32).T:
        hashes ^= column
        hashes *= np.uint64(0x9E37_79B9_7F4A_7C15)
        hashes ^= hashes >> np.uint64(32)
    _, first, inverse = np.unique(hashes, return_index=True, return_inverse=True)
    return first, inverse.reshape(-1, 3)


def _joined_by_material(meshes: list[SkinnedMesh]) -> Iterator[SkinnedMesh]:
    by_material = collections.defaultdict[Material, list[SkinnedMesh]](list)
    for mesh in meshes:
        by_material[mesh.material].append(mesh)
    for material, alike in by_material.items():
        whole, = joined(alike)
        yield SkinnedMesh(whole.vertices, whole.faces, whole.color, material,
                          np.vstack([mesh.coordinates for mesh in alike]),
                          np.vstack([mesh.tints for mesh in alike]))
