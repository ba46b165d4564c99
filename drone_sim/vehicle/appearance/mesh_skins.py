"""The skin that a mesh's file gives its triangles."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import warn
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.formats.gltf import srgb_from_linear
from drone_sim.vehicle.appearance.library import V_DOWN, V_UP, Library, Transform
from drone_sim.vehicle.appearance.materials import WHITE, Material
from drone_sim.vehicle.appearance.mesh_materials import READERS, library_of
from drone_sim.vehicle.appearance.skins import Skin
from drone_sim.vehicle.geometry.formats.part import Indexed, Part
from drone_sim.vehicle.geometry.mesh_file import mesh_kind, mesh_stamp, read_parts
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.geometry.submesh import NoSubmeshError
from drone_sim.vehicle.xml.remarks import listing

_FARTHEST = 1e6  # in a texture's widths


@dataclass(frozen=True)
class _Piece:
    """The skin of one part. What it lacks is None."""

    material: Material
    coordinates: Array | None
    normals: Array | None
    colors: Array | None


def skinned_file(shape: Shape) -> Path | None:
    """Its file, if that is of a kind which has more than triangles."""
    path = shape.mesh_path if shape.kind in ('mesh', 'triangles') else None
    return path if path and mesh_kind(path) in READERS else None


def mesh_skin(shape: Shape, path: Path, corners: Array, projected: Skin) -> Skin | None:
    """`projected` is the shape's own material on its triangles, for what the file doesn't say.

    None if the file has changed, so that its triangles are no longer the shape's.
    """
    parts = _parts(path, shape.submesh, mesh_stamp(path))
    counts = [len(part) for part in parts]
    if sum(counts) != len(corners):
        return None
    plain, is_gltf = projected.materials[0], mesh_kind(path) in ('gltf', 'glb')
    if shape.material:
        pieces = [_covered(part, plain, is_gltf) for part in parts]
    else:
        library = library_of(path)
        unmapped = frozenset(part.material for part in parts if _lacks_coordinates(part, library))
        _warn_of_losses(library, frozenset(part.material for part in parts), unmapped)
        pieces = [_as_stated(part, library, plain, is_gltf) for part in parts]
    numbers: dict[Material, int] = {}
    material_of = np.repeat([numbers.setdefault(piece.material, len(numbers))
                             for piece in pieces], counts)
    # Shape.triangles reverses the corners of a mirrored shape.
    order = slice(None, None, -1 if np.prod(shape.size) < 0 else 1)

    def joined(arrays: Sequence[Array | None], lacking: Array) -> Array | None:
        if all(array is None for array in arrays):
            return None
        whole = np.array(np.broadcast_to(lacking, (sum(counts), 3, lacking.shape[-1])))
        for array, end in zip(arrays, np.cumsum(counts), strict=True):
            if array is not None:
                whole[end - len(array):end] = array[:, order]
        return whole

    coordinates = joined([piece.coordinates for piece in pieces],
                         np.zeros(2) if projected.coordinates is None else projected.coordinates)
    normals = joined([piece.normals for piece in pieces], np.zeros(3))
    materials = tuple(material if shape.is_lit else replace(material, is_lit=False)
                      for material in numbers)
    return Skin(materials, material_of,
                projected.coordinates if coordinates is None else coordinates,
                None if normals is None else _scaled_normals(normals, corners, shape.size),
                joined([piece.colors for piece in pieces], np.ones(3)))


@functools.lru_cache(4)
def _parts(path: Path, submesh: str, stamp: tuple[int, ...]) -> list[Part]:
    try:
        return read_parts(path, submesh)
    except NoSubmeshError:  # Its triangles are the whole file's too.
        return read_parts(path)


def _lacks_coordinates(part: Part, library: Library) -> bool:
    stated = library.materials.get(part.material)
    if stated is None or stated.approximation.material.texture is None:
        return False
    return stated.coordinate_set not in part.coordinates


@functools.lru_cache(256)  # so that a mesh with several scales is warned of once
def _warn_of_losses(library: Library, used: frozenset[str], unmapped: frozenset[str]) -> None:
    approximations = [material.approximation for name, material in library.materials.items()
                      if name in used]
    errors = [*library.errors, *(error for some in approximations for error in some.errors)]
    for error in dict.fromkeys(errors):
        warn(f'A surface of {library.mesh.name} keeps a plain colour: {error}')
    unknown = sorted(used - {'', *library.materials})
    if unknown and not library.errors:
        warn(f'{library.mesh}: these materials are not defined, so their surfaces have a plain '
             f'colour: {listing(unknown)}. Export it again with its materials.')
    if unmapped:
        warn(f'{library.mesh}: faces with these materials lack texture coordinates, so they show '
             f'one colour of the texture: {listing(sorted(unmapped))}. Export it again with '
             'coordinates on every face.')
    if left_out := [words for some in approximations for words in some.left_out]:
        warn(f'{library.mesh}: this is left out of its materials: {listing(left_out)}.')


def _covered(part: Part, material: Material, is_gltf: bool) -> _Piece:
    """With a material that is not the file's."""
    coordinates = _coordinates(part, 0, V_DOWN if is_gltf else V_UP) if material.texture else None
    if coordinates is not None:
        coordinates = (coordinates - 0.5) * material.repeats + 0.5 + material.offset
    return _Piece(material, coordinates, _normals(part), None)


def _as_stated(part: Part, library: Library, plain: Material, is_gltf: bool) -> _Piece:
    stated, colors = library.materials.get(part.material), _colors(part, is_gltf)
    if stated is None:
        material = plain if colors is None else replace(plain, color=WHITE)
        return _Piece(material, None, _normals(part), colors)
    material, coordinates = stated.approximation.material, None
    if material.texture:
        coordinates = _coordinates(part, stated.coordinate_set, stated.transform)
        if coordinates is None:
            coordinates = np.full((len(part), 3, 2), 0.5)
        # Beside a texture, other formats' colours are a modeller's leftovers.
        colors = colors if is_gltf else None
    return _Piece(material, coordinates, _normals(part), colors)


def _at_corners(part: Part, indexed: Indexed | None, width: int) -> Array | None:
    """None too if the file has fewer of them than it says."""
    if indexed is None:
        return None
    try:
        values = part.at_corners(indexed)[:, :, :width]
    except IndexError:
        return None
    if values.shape != (len(part), 3, width):
        return None
    return np.nan_to_num(values, posinf=0.0, neginf=0.0)


def _coordinates(part: Part, number: int, transform: Transform) -> Array | None:
    stated = _at_corners(part, part.coordinates.get(number), 2)
    if stated is None:
        return None
    matrix = np.nan_to_num(np.array(transform)).clip(-_FARTHEST, _FARTHEST)
    moved = stated.clip(-_FARTHEST, _FARTHEST) @ matrix[:, :2].T + matrix[:, 2]
    return moved.clip(-_FARTHEST, _FARTHEST)


def _normals(part: Part) -> Array | None:
    """Of any length."""
    stated = _at_corners(part, part.normals, 3)
    return None if stated is None else stated @ np.linalg.pinv(part.transform[:3, :3])


def _colors(part: Part, is_gltf: bool) -> Array | None:
    stated = _at_corners(part, part.colors, 3)
    if stated is None or (stated == 1).all():
        return None
    if is_gltf:
        return srgb_from_linear(stated)
    return (stated / 255 if stated.max() > 2 else stated).clip(0, 1)


def _scaled_normals(normals: Array, corners: Array, scale: tuple[float, ...]) -> Array:
    """Of length 1. A corner that has none gets its triangle's."""
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    scaled = normals @ np.linalg.pinv(np.diag(scale))
    scaled = np.where(scaled.any(axis=2, keepdims=True), scaled, flat[:, None])
    lengths = np.linalg.norm(scaled, axis=2, keepdims=True)
    return np.where(lengths > 0, scaled / np.where(lengths > 0, lengths, 1), (0.0, 0.0, 1.0))
