"""Get the physics' compiler, and any extras. The system's packages and numpy stay as they are."""

import argparse
import importlib.util
import subprocess
import sys
import venv
from importlib import metadata
from pathlib import Path

from drone_sim.errors import InputError, suggest
from drone_sim.extras import EXTRAS, NOT_IN_ROSDEP
from drone_sim.installation import in_virtual_environment, is_in_environment, private_environment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('extras', nargs='*', metavar='EXTRA', help=', '.join(EXTRAS))


def run(arguments: argparse.Namespace) -> None:
    extras = ' '.join(arguments.extras).replace(',', ' ').lower().split()
    requirements = list(NOT_IN_ROSDEP)
    for extra in extras:
        if extra not in EXTRAS:
            raise InputError(f'There is no extra "{extra}". {suggest(extra, EXTRAS)}')
        requirements += EXTRAS[extra]
    if 'ros' in extras:
        _check_ros_wheels()
    if importlib.util.find_spec('pip') is None:
        remedy = 'install python3-pip'
        if in_virtual_environment():
            remedy = f'run: {sys.executable} -m ensurepip'
        raise InputError(f'This needs pip; {remedy}')

    folder = Path(sys.prefix) if in_virtual_environment() else private_environment()
    python = sys.executable if in_virtual_environment() else _create(folder)
    print(f'Installing what is missing into {folder}', flush=True)
    _install(python, requirements)
    print(f'drone_sim now has {", ".join(["its compiler", *extras])}.')
    if not in_virtual_environment():
        print(f'Your own programs find them after "import drone_sim", or when run by {python}\n'
              'To undo this, delete that folder.')


def _check_ros_wheels() -> None:
    if importlib.util.find_spec('rclpy') and not is_in_environment('rclpy'):
        raise InputError('This Python has a ROS 2 distribution, which the wheels would hide; '
                         'leave out the extra "ros".')
    if not in_virtual_environment():
        raise InputError('The ROS wheels need a virtual environment; install drone_sim in one, '
                         'or source a ROS 2 distribution.')


def _create(folder: Path) -> str:
    """Return its Python. That runs the system's pip, which changes nothing outside the folder."""
    try:
        venv.create(folder, system_site_packages=True, symlinks=True)
    except OSError as error:
        raise InputError(f'{folder} could not be written: {error.strerror}. Set XDG_DATA_HOME to '
                         'a folder that you can write, now and when you run drone_sim.') from None
    return str(folder / 'bin' / 'python')


def _install(python: str, requirements: list[str]) -> None:
    # ROS's messages are built against this numpy, so pip must choose versions that suit it.
    numpy = metadata.version('numpy')
    command = [python, '-m', 'pip', 'install', '--disable-pip-version-check', '--no-user',
               '--no-warn-conflicts', '--no-warn-script-location', '--prefer-binary',
               *requirements, f'numpy=={numpy}']
    if subprocess.run(command, check=False).returncode:
        raise InputError('pip failed, and says why above. If it found a conflict, an extra needs '
                         f'a newer numpy than {numpy}; use that extra in a virtual environment '
                         'of its own. Otherwise check the network.')
