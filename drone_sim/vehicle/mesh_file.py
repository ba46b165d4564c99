"""Reading a mesh's file, through trimesh."""

import codecs
import functools
import io
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, read_limited
from drone_sim.quantity import Array, frozen

MAX_MESH_BYTES, MAX_TRIANGLES = 200_000_000, 2_100_000
_FORMATS = ('stl', 'obj', 'dae')
_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50


def read_mesh(path: Path, is_limited: bool = False) -> Any:
    """With `is_limited`, it may have MAX_TRIANGLES, and is left as the file has it."""
    kind = path.suffix.lower().lstrip('.')
    if kind not in _FORMATS:
        raise InputError(f'{path}: give an STL, OBJ or DAE file.')
    trimesh = import_extra('trimesh', 'mesh')
    import_extra('collada' if kind == 'dae' else 'scipy', 'mesh')
    most = _STL_HEADER_BYTES + _STL_TRIANGLE_BYTES * MAX_TRIANGLES if is_limited else (
        MAX_MESH_BYTES)
    if path.is_file() and path.stat().st_size > most:
        raise InputError(f'{path}: the file is past the limit of {most // 10**6} MB; export a '
                         'coarser mesh.')
    content = read_limited(path, most, 'export a coarser mesh.')
    content = content.removeprefix(codecs.BOM_UTF8) if kind == 'obj' else content
    if is_limited and kind == 'obj':
        check_triangles(str(path), content.count(b'\nf '))
    try:
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, process=not is_limited)
        if is_limited:  # A small file can place one part many times.
            check_triangles(str(path), sum(len(scene.geometry[scene.graph[node][1]].faces)
                                           for node in scene.graph.nodes_geometry))
        # Only DAE states its unit.
        mesh = (scene.convert_units('meters') if kind == 'dae' and scene.units
                else scene).to_mesh()
        if len(mesh.faces) and mesh.triangles.shape[1:] != (3, 3):
            raise ValueError('a corner does not have three coordinates')
        return mesh
    except InputError:
        raise
    except Exception as error:  # Its readers fail in many ways.
        raise InputError(f'{path}: this is not valid {kind.upper()}: {error}. Export it again.'
                         ) from None


def check_triangles(place: str, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(f'{place}: {count:,} triangles are past the limit of {MAX_TRIANGLES:,}; '
                         'use coarser meshes.')


def read_triangles(path: Path) -> Array:
    """(triangles, 3 corners, 3)."""
    status = path.stat()
    return _triangles(path, status.st_mtime_ns, status.st_size)


@functools.lru_cache(32)
def _triangles(path: Path, *_: int) -> Array:
    corners = np.asarray(read_mesh(path, is_limited=True).triangles)
    if not (abs(corners) < 1e9).all():
        raise InputError(f'{path}: some corners are not finite; export it again.')
    if not np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any():
        raise InputError(f'{path}: no triangles were found in it; export it again.')
    return frozen(corners)
