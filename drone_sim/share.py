"""Where the package's urdf/, config/, launch/ and examples/ folders are."""

import functools
import os
from pathlib import Path
from xml.etree import ElementTree

from drone_sim.errors import InputError, suggest


@functools.cache
def share_directory() -> Path:
    """Find the data that belongs to this copy of the code, with no ROS environment needed."""
    package = Path(__file__).resolve().parent
    # A checkout holds the data beside the code; pip and colcon put it under their prefix.
    for folder in (package.parent, *(above / 'share' / 'drone_sim' for above in package.parents)):
        if (folder / 'urdf' / 'inertia.xacro').is_file():
            return folder
    raise InputError(f'There is no share/drone_sim folder above {package}. Reinstall drone_sim.')


def version() -> str:
    """The manifest's, since a colcon workspace need not have pip's metadata."""
    return ElementTree.parse(share_directory() / 'package.xml').findtext('version', '')


def in_config(source: str, folder: str = '') -> Path:
    """The path as given or, if there is no such file, that of a shipped one by this name."""
    path, shipped = Path(os.path.expanduser(source)), share_directory() / 'config' / folder
    if os.path.isfile(path) or path.name != source:
        return path
    known = {file.stem: file for file in sorted(shipped.glob('*.yaml'))}
    if not path.suffix and source not in known and not os.path.exists(path):
        raise InputError(f'{source}: there is no such file. {suggest(source, known)}')
    return known.get(source.removesuffix('.yaml'), path)
