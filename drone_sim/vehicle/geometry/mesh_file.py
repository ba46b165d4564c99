"""Reading a mesh's file."""

import functools
import io
import re
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, read_limited, warn
from drone_sim.files.stamps import file_stamp
from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.geometry.formats.collada import collada_parts, with_materials_hidden
from drone_sim.vehicle.geometry.formats.gltf import gltf_parts
from drone_sim.vehicle.geometry.formats.obj import obj_parts, plain_text
from drone_sim.vehicle.geometry.formats.part import Indexed, Part
from drone_sim.vehicle.geometry.submesh import NoSubmeshError, submesh_in

MAX_MESH_BYTES, MAX_TRIANGLES = 200_000_000, 2_100_000
_FORMATS = ('stl', 'obj', 'dae', 'glb', 'gltf')
_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50
_MAX_SURFACE_BYTES = _STL_HEADER_BYTES + _STL_TRIANGLE_BYTES * MAX_TRIANGLES
_GLTF_COMPRESSION = re.compile(rb'KHR_draco_mesh_compression|(EXT|KHR)_meshopt_compression')
_MOST_KEPT = 2 * MAX_TRIANGLES  # a world's collisions and its visuals, in however many files

_recent: dict[tuple[Path, tuple[int, ...]], Array] = {}  # the one that was used last is last


def import_mesh_libraries(path: Path) -> ModuleType:
    """Those that this file needs. Return trimesh."""
    trimesh = import_extra('trimesh', 'mesh')
    import_extra('collada' if path.suffix.lower() == '.dae' else 'scipy', 'mesh')
    return trimesh


def mesh_kind(path: Path) -> str:
    return path.suffix.lower().lstrip('.')


def mesh_content(path: Path, most: int = _MAX_SURFACE_BYTES) -> bytes:
    if path.is_file() and path.stat().st_size > most:
        raise InputError(f'{path}: the file is past the limit of {most // 10**6} MB; export a '
                         'coarser mesh.')
    content = read_limited(path, most, 'export a coarser mesh.')
    return plain_text(content) if mesh_kind(path) == 'obj' else content


def read_parts(path: Path, submesh: str = '', is_limited: bool = True) -> list[Part]:
    """With `is_limited`, they may have MAX_TRIANGLES."""
    kind = mesh_kind(path)
    if kind not in _FORMATS:
        raise InputError(f'{path}: give an STL, OBJ, DAE or glTF file.')
    import_mesh_libraries(path)
    content = mesh_content(path, _MAX_SURFACE_BYTES if is_limited else MAX_MESH_BYTES)
    if is_limited and kind == 'obj':
        check_triangles(str(path), content.count(b'\nf '))
    if kind in ('glb', 'gltf') and (packed := _GLTF_COMPRESSION.search(content)):
        raise InputError(f'{path}: it is compressed with {packed[0].decode()}; export it again '
                         'without compression.')
    content = with_materials_hidden(content) if kind == 'dae' else content
    try:
        content = submesh_in(content, kind, submesh) if submesh else content
        parts = [part for part in _parts_in(content, path) if len(part)]
        if is_limited:  # A small file can place one part many times.
            check_triangles(str(path), sum(map(len, parts)))
        for points, indices in (part.points for part in parts):
            if points.shape[1:] != (3,) or indices.shape[1:] != (3,):
                raise InputError(f'{path}: a corner does not have three coordinates; export it '
                                 'again.')
            if indices.min() < -len(points) or indices.max() >= len(points):
                raise IndexError
        return parts
    except InputError:
        raise
    except Exception:  # The readers fail in many ways.
        lacking = ', or a file that it names is missing' if kind == 'gltf' else ''
        raise InputError(f'{path}: this is not valid {kind.upper()}{lacking}; export it again.'
                         ) from None


def _parts_in(content: bytes, path: Path) -> Iterable[Part]:
    kind = mesh_kind(path)
    if kind == 'dae':
        return collada_parts(content)
    if kind == 'obj':
        return obj_parts(content)
    if kind != 'stl':
        return gltf_parts(content, path)
    scene = import_mesh_libraries(path).load_scene(io.BytesIO(content), 'stl', process=False)
    return [Part(Indexed(np.asarray(mesh.vertices), np.asarray(mesh.faces)))
            for mesh in scene.geometry.values()]


def read_mesh(path: Path) -> Any:
    """As a mesh of trimesh's, whose triangles share their corners."""
    corners, trimesh = _joined(read_parts(path, is_limited=False)), import_mesh_libraries(path)
    _check_finite(path, corners)
    return trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners))


def _joined(parts: list[Part]) -> Array:
    with np.errstate(all='ignore'):  # What is not finite is refused later.
        return np.concatenate([np.empty((0, 3, 3)), *(part.triangles() for part in parts)])


def check_triangles(place: str, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(f'{place}: {count:,} triangles are past the limit of {MAX_TRIANGLES:,}; '
                         'use coarser meshes.')


def read_triangles(path: Path) -> Array:
    """(triangles, 3 corners, 3)."""
    key = path, mesh_stamp(path)
    corners = _recent.pop(key, None)
    if corners is None:
        corners = _checked(path, _joined(read_parts(path)))
        while sum(map(len, list(_recent.values()))) + len(corners) > _MOST_KEPT and _recent:
            _recent.pop(next(iter(_recent)), None)
    _recent[key] = corners
    return corners


def read_submesh(path: Path, name: str, is_centered: bool) -> Array:
    """The triangles of the part of this name. As in Gazebo, a wrong name gives the whole file."""
    return _submesh(path, name, is_centered, *mesh_stamp(path))


def mesh_stamp(path: Path) -> tuple[int, ...]:
    """It changes with the file, and with the buffers that a glTF file keeps beside it."""
    buffers = sorted(path.parent.glob('*.bin')) if path.suffix.lower() == '.gltf' else []
    return tuple(number for file in (path, *buffers) for number in file_stamp(file))


@functools.lru_cache(256)
def _submesh(path: Path, name: str, is_centered: bool, *_: int) -> Array:
    try:
        corners = _joined(read_parts(path, name))
    except NoSubmeshError:
        warn(f'{path} has no submesh "{name[:80]}", so the whole file is taken.')
        return read_triangles(path)
    corners = _checked(path, corners)
    if is_centered:
        return frozen(corners - (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2)
    return corners


def _check_finite(path: Path, corners: Array) -> None:
    if not (abs(corners) < 1e9).all():
        raise InputError(f'{path}: some corners are not finite; export it again.')


def _checked(path: Path, corners: Array) -> Array:
    _check_finite(path, corners)
    if not np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any():
        raise InputError(f'{path}: no triangles were found in it; export it again.')
    return frozen(corners)
