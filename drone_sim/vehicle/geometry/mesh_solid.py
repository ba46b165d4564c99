"""Mass properties of a closed mesh, through trimesh."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array
from drone_sim.vehicle.geometry.mesh_file import read_mesh
from drone_sim.vehicle.geometry.solids import Solid
from drone_sim.vehicle.mass import MassProperties, can_rotate


def mesh_solid(path: Path, scale: Sequence[float], hull: bool, warnings: list[str]) -> Solid:
    """With `hull`, the solid is the mesh's convex hull."""
    mesh = read_mesh(path)
    if len(mesh.faces) < 4 or not np.isfinite(mesh.vertices).all():
        raise InputError(f'{path}: no solid was found in it; export it again as '
                         f'{path.suffix[1:].upper()}.')
    mesh.vertices = mesh.vertices * np.array(scale)
    # Files repeat a vertex for each normal or texture point, which would leave every edge open.
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    mesh.update_faces(mesh.nondegenerate_faces(height=1e-12 * mesh.scale))
    with np.errstate(all='ignore'):  # A flat mesh divides by its volume.
        if hull:
            mesh = mesh.convex_hull
        elif mesh.is_watertight:
            mesh = _with_parts_oriented(mesh, warnings)
        elif not _is_closed(mesh):
            raise InputError(f'{path}: the mesh is not closed, so it has no volume. Mend it in a '
                             'mesh editor, or add --hull to use its convex hull.')
        if not abs(mesh.volume) > 1e-9 * mesh.scale**3:
            raise InputError(f'{path}: the mesh is flat, so it has no volume; use a thin box.')
    # An inside-out mesh has a negative volume and inertia, whose ratio is still right.
    shape = MassProperties(np.array(1.0), mesh.center_mass, mesh.moment_inertia / mesh.volume)
    if not can_rotate(shape.inertia):
        raise InputError(f'{path}: some parts are inside out; recalculate the normals in a mesh '
                         'editor.')
    return Solid(abs(mesh.volume), shape)


def _with_parts_oriented(mesh: Any, warnings: list[str]) -> Any:
    """Turn every part outward, but for a cavity: one inside another, and facing the other way."""
    parts = sorted(mesh.split(only_watertight=False), key=lambda part: -part.scale)
    signs = [np.sign(part.volume) for part in parts]
    for part in parts:
        part.fix_normals()
    is_cavity, overlaps = [False] * len(parts), False
    bounds = np.array([part.bounds for part in parts])
    for index, part in enumerate(parts):
        near = ((bounds[:index, 0] < bounds[index, 1]) & (bounds[:index, 1] > bounds[index, 0]))
        # A little way in from the surface, since parts that only touch don't overlap.
        probes = (part.triangles_center - 1e-4 * part.scale * part.face_normals)[
            ::-(-len(part.faces) // 24)]
        for other in np.flatnonzero(near.all(axis=1)):
            inside = [_holds(parts[other], point) for point in probes]
            if all(inside) and signs[other] != signs[index]:
                is_cavity[index] = not is_cavity[other]
            elif any(inside) and not any(is_cavity):
                overlaps = True
    if overlaps:
        warnings.append('Parts of the mesh overlap, and what they share counts twice; unite them '
                        'in a mesh editor.')
    for part in itertools.compress(parts, is_cavity):
        part.invert()
    return import_extra('trimesh', 'mesh').util.concatenate(parts)


def _holds(mesh: Any, point: Array) -> bool:
    """By the solid angle that the triangles fill: Van Oosterom and Strackee's formula."""
    corners = mesh.triangles - point
    a, b, c = (corners / np.linalg.norm(corners, axis=2, keepdims=True)).swapaxes(0, 1)
    halves = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
    return bool(abs(halves.sum()) > np.pi)


def _is_closed(mesh: Any) -> bool:
    """Every edge is run as often one way as the other. Unlike watertight, parts may touch."""
    forward, backward = (np.sort(mesh.edges @ order) for order in ((2**32, 1), (1, 2**32)))
    return bool(np.array_equal(forward, backward))
