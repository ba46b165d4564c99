"""Where the package's urdf/, config/, launch/ and examples/ folders are."""

import functools
from pathlib import Path

from drone_sim.errors import InputError


@functools.cache
def share_directory() -> Path:
    """Find the data that belongs to this copy of the code, with no ROS environment needed."""
    package = Path(__file__).resolve().parent
    # A checkout holds the data beside the code; pip and colcon put it under their prefix.
    for folder in (package.parent, *(above / 'share' / 'drone_sim' for above in package.parents)):
        if (folder / 'urdf' / 'inertia.xacro').is_file():
            return folder
    raise InputError(f'There is no share/drone_sim folder above {package}. Reinstall drone_sim.')
