"""Finding the material that a <script> names, and its texture, as Gazebo Classic does."""

import os
from collections.abc import Sequence
from pathlib import Path

from drone_sim.errors import InputError, read_limited
from drone_sim.vehicle.appearance.formats.ogre import Block, parse_script, script_material
from drone_sim.vehicle.appearance.images import file_texture
from drone_sim.vehicle.appearance.library import find_file
from drone_sim.vehicle.appearance.materials import Texture
from drone_sim.vehicle.appearance.stated import StatedMaterial
from drone_sim.vehicle.importers.gazebo.stock_materials import stock_material
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.vehicle.xml.remarks import Remarks

_MAX_BYTES = 2_000_000
# Gazebo looks in these, whatever a <script> says.
_USUAL_URIS = ('file://media/materials/scripts/gazebo.material', 'materials/scripts')


class MaterialScripts:
    """Those of one description or world. A name in one is known to all that come after."""

    def __init__(self, remarks: Remarks) -> None:
        self._remarks = remarks
        self._paths: dict[tuple[str, Path], Path | None] = {}
        self._in_path: dict[Path, dict[tuple[str, str], tuple[Block, Path]]] = {}
        self._known: dict[tuple[str, str], Block] = {}
        self._file_of: dict[tuple[str, str], Path] = {}

    def material(self, name: str, uris: Sequence[str], near: Path) -> StatedMaterial | None:
        """`near` is the file that names it."""
        paths = list(filter(None, (self._resolved(uri, near) for uri in (*_USUAL_URIS, *uris))))
        for path in paths:
            for key, (block, file) in self._scripts_in(path).items():
                self._known[key], self._file_of[key] = block, file
        script = self._file_of.get(('material', name))
        if script is None:
            return stock_material(name)
        folders = [*reversed(paths), script.parent, script.parent.parent / 'textures',
                   *(path.parent.parent / 'textures' for path in paths)]

        def find_texture(address: str) -> Texture:
            return file_texture(find_file(address, script, folders))

        return script_material(name, self._known, find_texture, stock_material)

    def _resolved(self, uri: str, near: Path) -> Path | None:
        if (uri, near) not in self._paths:
            path = resolve_uri(uri, near)
            self._paths[uri, near] = path if path and os.path.exists(path) else None
        return self._paths[uri, near]

    def _scripts_in(self, path: Path) -> dict[tuple[str, str], tuple[Block, Path]]:
        """It is a script, or a folder of them."""
        if path not in self._in_path:
            blocks = self._in_path.setdefault(path, {})
            files = sorted(path.glob('*.material')) if os.path.isdir(path) else [path]
            for file in files:
                if file.suffix == '.material' and os.path.isfile(file):
                    blocks |= {key: (block, file)
                               for key, block in parse_script(self._text_of(file)).items()}
        return self._in_path[path]

    def _text_of(self, file: Path) -> str:
        try:
            content = read_limited(file, _MAX_BYTES, 'split the script.')
        except InputError as error:
            self._remarks.warnings.append(f'A material script is left out: {error}')
            return ''
        return content.decode('utf-8-sig', errors='replace')
