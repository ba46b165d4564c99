"""Mass properties of a closed mesh, through trimesh."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.vehicle.mass import MassProperties
from drone_sim.vehicle.solids import Solid

MAX_MESH_BYTES = 200_000_000
_FORMATS = ('stl', 'obj', 'dae')


def mesh_solid(path: Path, scale: Sequence[float], hull: bool) -> tuple[Solid, float]:
    """Return the solid, and its longest extent. With `hull`, it is the convex hull."""
    mesh = _read(path)
    mesh.vertices = mesh.vertices * np.array(scale)
    # Files repeat a vertex for each normal or texture point, which would leave every edge open.
    mesh.merge_vertices(merge_tex=True, merge_norm=True)
    mesh.update_faces(mesh.nondegenerate_faces(height=1e-12 * mesh.scale))
    if hull:
        mesh = mesh.convex_hull
    elif not _is_closed(mesh):
        if not mesh.is_watertight:
            raise InputError(f'{path}: the mesh is not closed, so it has no volume. Mend it in a '
                             'mesh editor, or add --hull to use its convex hull.')
        mesh.fix_normals()
    if not abs(mesh.volume) > 1e-9 * mesh.scale**3:
        raise InputError(f'{path}: the mesh is flat, so it has no volume; use a thin box.')
    # An inside-out mesh has a negative volume and inertia, whose ratio is still right.
    shape = MassProperties(np.array(1.0), mesh.center_mass, mesh.moment_inertia / mesh.volume)
    return Solid(abs(mesh.volume), shape), float(mesh.extents.max())


def _is_closed(mesh: Any) -> bool:
    """Every edge is run as often one way as the other. Unlike watertight, parts may touch."""
    forward, backward = (np.sort(mesh.edges @ order) for order in ((2**32, 1), (1, 2**32)))
    return bool(np.array_equal(forward, backward))


def _read(path: Path) -> Any:
    kind = path.suffix.lower().lstrip('.')
    if kind not in _FORMATS:
        raise InputError(f'{path}: give an STL, OBJ or DAE file.')
    trimesh = import_extra('trimesh', 'mesh')
    import_extra('collada' if kind == 'dae' else 'scipy', 'mesh')
    try:
        if path.stat().st_size > MAX_MESH_BYTES:
            raise InputError(f'{path}: the file is past the limit of {MAX_MESH_BYTES // 10**6} '
                             'MB; export a coarser mesh.')
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f'{path}: {error.strerror}; check the path.') from None
    try:
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind)
        # Only DAE states its unit.
        mesh = (scene.convert_units('meters') if kind == 'dae' and scene.units
                else scene).to_mesh()
    except Exception as error:  # Its readers fail in many ways.
        raise InputError(f'{path}: this is not valid {kind.upper()}: {error}. Export it again.'
                         ) from None
    if len(mesh.faces) < 4 or not np.isfinite(mesh.vertices).all():
        raise InputError(f'{path}: no solid was found in it; export it again as {kind.upper()}.')
    return mesh
