"""The materials that a mesh's file has, read when they are first asked for."""

import functools
from pathlib import Path

from drone_sim.errors import InputError
from drone_sim.vehicle.appearance.formats.collada import read_collada
from drone_sim.vehicle.appearance.formats.gltf import read_gltf
from drone_sim.vehicle.appearance.formats.mtl import read_mtl
from drone_sim.vehicle.appearance.library import Library
from drone_sim.vehicle.geometry.mesh_file import mesh_content, mesh_kind, mesh_stamp

READERS = {'obj': read_mtl, 'dae': read_collada, 'gltf': read_gltf, 'glb': read_gltf}


def library_of(mesh: Path) -> Library:
    """It reads no triangle and no pixel, and raises no error."""
    slot = _slot(mesh, mesh_stamp(mesh))
    if not (slot and slot[0].is_current):
        slot[:] = [_read_library(mesh)]
    return slot[0]


@functools.lru_cache(256)
def _slot(mesh: Path, stamp: tuple[int, ...]) -> list[Library]:
    """Which other files it depends on is known only once it has been read."""
    return []


def _read_library(mesh: Path) -> Library:
    library = Library(mesh)
    try:
        READERS[mesh_kind(mesh)](mesh_content(mesh), library)
    except InputError as error:
        library.errors.append(str(error))
    except Exception:  # A damaged file fails in many ways.
        library.errors.append(f'{mesh}: its materials are not valid; export it again.')
    return library
