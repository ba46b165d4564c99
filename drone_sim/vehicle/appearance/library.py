"""The materials of one mesh's file, and finding the files that they name."""

import contextlib
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from drone_sim.files.stamps import file_stamp
from drone_sim.vehicle.appearance.images import file_texture
from drone_sim.vehicle.appearance.materials import Texture
from drone_sim.vehicle.appearance.stated import Approximation, StatedMaterial, approximate
from drone_sim.vehicle.geometry.shapes import GREY
from drone_sim.vehicle.xml.packages import resolve_uri

# From a file's coordinates to ours: the rows for u and v, each with what is added last.
Transform = tuple[tuple[float, float, float], tuple[float, float, float]]
V_DOWN: Transform = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0))
V_UP: Transform = ((1.0, 0.0, 0.0), (0.0, -1.0, 1.0))

# Where Gazebo and other viewers look for a texture, from the mesh's folder.
_TEXTURE_FOLDERS = ('.', '../materials/textures', 'materials/textures', 'textures', '../textures')


@dataclass(frozen=True)
class MeshMaterial:
    approximation: Approximation
    transform: Transform
    coordinate_set: int


@dataclass(eq=False)
class Library:
    mesh: Path
    materials: dict[str, MeshMaterial] = field(default_factory=dict)  # by a part's `material`
    errors: list[str] = field(default_factory=list)  # that concern no one material
    stamps: dict[Path, tuple[int, ...]] = field(default_factory=dict)  # of the other files

    def add(self, name: str, stated: StatedMaterial, transform: Transform = V_UP,
            coordinate_set: int = 0) -> None:
        self.materials[name] = MeshMaterial(approximate(stated, GREY), transform, coordinate_set)

    def find(self, address: str, near: Path) -> Path:
        """What the file `near` means by it. It need not exist."""
        folders = [Path(os.path.normpath(file.parent / folder))
                   for file in dict.fromkeys([near, self.mesh]) for folder in _TEXTURE_FOLDERS]
        path = find_file(address, near, folders)
        self.stamps[path] = file_stamp(path)
        return path

    def texture(self, address: str, near: Path | None = None) -> Texture:
        return file_texture(self.find(address, near or self.mesh))

    @property
    def is_current(self) -> bool:
        return all(file_stamp(path) == stamp for path, stamp in self.stamps.items())


def find_file(address: str, near: Path, folders: Iterable[Path]) -> Path:
    """Exporters write paths of the author's machine, often with Windows' disregard for case."""
    address = address.strip().strip('"').replace('\\', '/')
    if address.startswith(('model://', 'package://')):
        path = resolve_uri(address, near)
        if path and os.path.isfile(path):
            return path
    spellings = [address.removeprefix('file://'), unquote(address).removeprefix('file://')]
    spellings += [PurePosixPath(spelling).name for spelling in spellings]
    paths = [folder / spelling for folder in folders for spelling in dict.fromkeys(spellings)]
    for path in paths:
        if os.path.isfile(path):
            return path
    for path in map(_in_any_case, paths):
        if os.path.isfile(path):
            return path
    return near.parent / spellings[0]


def _in_any_case(path: Path) -> Path:
    found = Path(path.anchor)
    for step in path.relative_to(found).parts:
        if not os.path.exists(found / step):
            with contextlib.suppress(OSError, ValueError):
                step = min((name for name in os.listdir(found) if name.lower() == step.lower()),
                           default=step)
        found /= step
    return found
