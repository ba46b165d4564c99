"""Reading a mesh's file, through trimesh."""

import codecs
import contextlib
import functools
import io
import re
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, read_limited, warn
from drone_sim.files.stamps import file_stamp
from drone_sim.quantity import Array, frozen
from drone_sim.vehicle.geometry.submesh import NoSubmeshError, submesh_in

MAX_MESH_BYTES, MAX_TRIANGLES = 200_000_000, 2_100_000
_FORMATS = ('stl', 'obj', 'dae', 'glb', 'gltf')
_STL_HEADER_BYTES, _STL_TRIANGLE_BYTES = 84, 50
_GLTF_COMPRESSION = re.compile(rb'KHR_draco_mesh_compression|(EXT|KHR)_meshopt_compression')


def import_mesh_libraries(path: Path) -> ModuleType:
    """Those that this file needs. Return trimesh."""
    trimesh = import_extra('trimesh', 'mesh')
    import_extra('collada' if path.suffix.lower() == '.dae' else 'scipy', 'mesh')
    return trimesh


def read_mesh(path: Path, is_limited: bool = False, submesh: str = '') -> Any:
    """With `is_limited`, it may have MAX_TRIANGLES, and is left as the file has it."""
    kind = path.suffix.lower().lstrip('.')
    if kind not in _FORMATS:
        raise InputError(f'{path}: give an STL, OBJ, DAE or glTF file.')
    trimesh = import_mesh_libraries(path)
    most = _STL_HEADER_BYTES + _STL_TRIANGLE_BYTES * MAX_TRIANGLES if is_limited else (
        MAX_MESH_BYTES)
    if path.is_file() and path.stat().st_size > most:
        raise InputError(f'{path}: the file is past the limit of {most // 10**6} MB; export a '
                         'coarser mesh.')
    content = read_limited(path, most, 'export a coarser mesh.')
    content = content.removeprefix(codecs.BOM_UTF8) if kind == 'obj' else content
    if is_limited and kind == 'obj':
        check_triangles(str(path), content.count(b'\nf '))
    if kind in ('glb', 'gltf') and (packed := _GLTF_COMPRESSION.search(content)):
        raise InputError(f'{path}: it is compressed with {packed[0].decode()}; export it again '
                         'without compression.')
    content = _without_materials(content) if kind == 'dae' else content
    try:
        content = submesh_in(content, kind, submesh) if submesh else content
        # A glTF file may keep its numbers in files beside it.
        beside = trimesh.resolvers.FilePathResolver(path) if kind in ('glb', 'gltf') else None
        scene = trimesh.load_scene(io.BytesIO(content), file_type=kind, resolver=beside,
                                   process=not is_limited, skip_materials=True)
        scene.delete_geometry([name for name, part in scene.geometry.items()
                               if not isinstance(part, trimesh.Trimesh)])  # lines and points
        if is_limited:  # A small file can place one part many times.
            check_triangles(str(path), sum(len(scene.geometry[scene.graph[node][1]].faces)
                                           for node in scene.graph.nodes_geometry))
        # Only DAE states its unit.
        mesh = (scene.convert_units('meters') if kind == 'dae' and scene.units
                else scene).to_mesh()
        if len(mesh.faces) and mesh.triangles.shape[1:] != (3, 3):
            raise InputError(f'{path}: a corner does not have three coordinates; export it again.')
        return mesh
    except InputError:
        raise
    except Exception:  # Its readers fail in many ways.
        lacking = ', or a file that it names is missing' if kind == 'gltf' else ''
        raise InputError(f'{path}: this is not valid {kind.upper()}{lacking}; export it again.'
                         ) from None


def _without_materials(collada: bytes) -> bytes:
    """Only its shape is wanted, and the library stumbles over the effects of many a file."""
    for tag in (b'library_images', b'library_effects', b'library_materials', b'bind_material'):
        kept, *others = collada.split(b'<%s>' % tag)
        collada = b''.join([kept, *(part.partition(b'</%s>' % tag)[2] for part in others)])
    return collada


def has_colors(path: Path) -> bool:
    """Whether the file gives its surfaces materials, which are not read."""
    marks = {'.dae': b'<instance_material', '.obj': b'usemtl', '.glb': b'"materials"',
             '.gltf': b'"materials"'}
    mark = marks.get(path.suffix.lower())
    if mark is None or path.stat().st_size > MAX_MESH_BYTES:
        return False
    with contextlib.suppress(OSError):  # Whoever reads its triangles will say so.
        return mark in path.read_bytes()
    return False


def check_triangles(place: str, count: int) -> None:
    if count > MAX_TRIANGLES:
        raise InputError(f'{place}: {count:,} triangles are past the limit of {MAX_TRIANGLES:,}; '
                         'use coarser meshes.')


def read_triangles(path: Path) -> Array:
    """(triangles, 3 corners, 3)."""
    return _triangles(path, *mesh_stamp(path))


def read_submesh(path: Path, name: str, is_centered: bool) -> Array:
    """The triangles of the part of this name. As in Gazebo, a wrong name gives the whole file."""
    return _submesh(path, name, is_centered, *mesh_stamp(path))


def mesh_stamp(path: Path) -> tuple[int, ...]:
    """It changes with the file, and with the buffers that a glTF file keeps beside it."""
    buffers = sorted(path.parent.glob('*.bin')) if path.suffix.lower() == '.gltf' else []
    return tuple(number for file in (path, *buffers) for number in file_stamp(file))


@functools.lru_cache(32)
def _triangles(path: Path, *_: int) -> Array:
    return _checked(path, np.asarray(read_mesh(path, is_limited=True).triangles))


@functools.lru_cache(256)
def _submesh(path: Path, name: str, is_centered: bool, *_: int) -> Array:
    try:
        corners = np.asarray(read_mesh(path, is_limited=True, submesh=name).triangles)
    except NoSubmeshError:
        warn(f'{path} has no submesh "{name[:80]}", so the whole file is taken.')
        return read_triangles(path)
    corners = _checked(path, corners)
    if is_centered:
        return frozen(corners - (corners.min(axis=(0, 1)) + corners.max(axis=(0, 1))) / 2)
    return corners


def _checked(path: Path, corners: Array) -> Array:
    if not (abs(corners) < 1e9).all():
        raise InputError(f'{path}: some corners are not finite; export it again.')
    if not np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]).any():
        raise InputError(f'{path}: no triangles were found in it; export it again.')
    return frozen(corners)
