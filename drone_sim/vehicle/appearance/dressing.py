"""Any shape as triangles with a skin."""

from dataclasses import replace

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.appearance import mapping
from drone_sim.vehicle.appearance.library import Library
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.mesh_materials import library_of
from drone_sim.vehicle.appearance.mesh_skins import mesh_skin, skinned_file
from drone_sim.vehicle.appearance.skins import Skin
from drone_sim.vehicle.geometry.polyhedra import revolved
from drone_sim.vehicle.geometry.shapes import SOLID_KINDS, Shape

_THINNEST_M = 1e-9


def material_of(shape: Shape) -> Material:
    """That of a solid, and of a mesh whose file has none."""
    material = shape.material or Material(shape.color)
    return material if shape.is_lit else replace(material, is_lit=False)


def solid_triangles(shape: Shape, sides: int) -> Array:
    """In its own frame. A round one has this many sides, with an edge towards -x."""
    radius, angles = 0.5, np.linspace(-np.pi, np.pi, sides + 1)
    if shape.kind == 'box':
        radius, angles = 0.5**0.5, np.linspace(-np.pi, np.pi, 5) + np.pi / 4
    radii, heights = np.array([0, radius, radius, 0]), np.array([-0.5, -0.5, 0.5, 0.5])
    if shape.kind == 'sphere':
        from_bottom = np.linspace(0, np.pi, sides // 2 + 1)
        radii, heights = radius * np.sin(from_bottom), -radius * np.cos(from_bottom)
    return revolved(radii, heights, angles) * shape.size


def projected_skin(shape: Shape, corners: Array) -> Skin:
    """The shape's one material, on these triangles of it."""
    material, material_of_each = material_of(shape), np.zeros(len(corners), np.intp)
    if material.texture is None:
        return Skin((material,), material_of_each)
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    size = tuple(np.maximum(high - low, _THINNEST_M))
    x, y, z = np.moveaxis(corners - (low + high) / 2, 2, 0)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    if shape.kind == 'terrain':  # as an aerial photograph lies on it, with +y up
        place: mapping.Place = (x, -y), size[:2]
    else:
        place = mapping.on_box((x, y, z), tuple(normals.T[..., None]), size)
    if shape.kind in ('cylinder', 'sphere'):
        # Measured from each triangle's middle, so that none spans the seam.
        middle = (x + 1j * y).mean(axis=1, keepdims=True)
        azimuth = np.angle(middle) + np.angle((x + 1j * y) * middle.conj())
        if shape.kind == 'sphere':
            place = mapping.on_sphere(azimuth, np.arctan2(z, np.hypot(x, y)), size)
        else:
            is_side = np.ptp(z, axis=1, keepdims=True) > 0
            side = mapping.on_cylinder(azimuth, z, size)
            right, down, width, height = (
                np.where(is_side, on_side, on_end) for on_side, on_end in zip(
                    (*side[0], *side[1]), (*place[0], *place[1]), strict=True))
            place = (right, down), (width, height)
    coordinates, _ = mapping.coordinates_at(place, material.size or (0.0, 0.0), material.offset)
    return Skin((material,), material_of_each, np.stack(coordinates, axis=-1))


def skin_of(shape: Shape) -> Skin:
    """For `shape.triangles()`, in that order. Shapes with the same `skin_key` share it."""
    corners, path = shape.triangles(), skinned_file(shape)
    projected = projected_skin(shape, corners)
    return (path and mesh_skin(shape, path, corners, projected)) or projected


def skin_key(shape: Shape) -> object:
    library = own_materials(shape)
    other_files = library and tuple(library.stamps.values())
    return shape.mesh_key, material_of(shape), other_files


def may_have_holes(shape: Shape) -> bool:
    """Whether a material has a cutoff. Depth needs to know, so this must be quick."""
    if library := own_materials(shape):
        return any(stated.approximation.material.cutoff > 0
                   for stated in library.materials.values())
    return material_of(shape).cutoff > 0


def own_materials(shape: Shape) -> Library | None:
    """Those of its file, unless the shape replaces them."""
    path = None if shape.material else skinned_file(shape)
    return library_of(path) if path else None


def dressed(shape: Shape, sides: int) -> tuple[Array, Skin]:
    """Its triangles in its own frame, and their skin."""
    if shape.kind in SOLID_KINDS:
        corners = solid_triangles(shape, sides)
        return corners, projected_skin(shape, corners)
    return shape.triangles(), skin_of(shape)
