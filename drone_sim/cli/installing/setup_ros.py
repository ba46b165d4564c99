"""Complete the ROS 2 wheels in this virtual environment with the packages that have none."""

import argparse
import importlib.util

from drone_sim.errors import InputError
from drone_sim.installation import is_in_environment
from drone_sim.ros.process import require_ros
from drone_sim.ros.transport import interfaces


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--only', nargs='+', choices=interfaces.PACKAGES, metavar='PACKAGE',
                        help=f'build only these of {", ".join(interfaces.PACKAGES)}')


def run(arguments: argparse.Namespace) -> None:
    require_ros()
    missing = [name for name in interfaces.PACKAGES if importlib.util.find_spec(name) is None]
    if not is_in_environment('rclpy'):  # the only place that may be added to
        if 'tf2_msgs' in missing:
            raise InputError('This ROS 2 is not in a virtual environment, so it is left as it is; '
                             'install tf2_msgs from its distribution.')
        print('This ROS 2 has what drone_sim needs, and is left as it is.')
        return
    for package in missing:
        if package in (arguments.only or interfaces.PACKAGES):
            print(f'Building {package}; it takes up to a minute...', flush=True)
            interfaces.generate(package)
    print('ROS 2 is ready.')
