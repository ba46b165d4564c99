"""Complete the ROS 2 wheels in this virtual environment with the packages that have none."""

import argparse

from drone_sim.errors import InputError
from drone_sim.ros.transport import interfaces


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--only', nargs='+', choices=interfaces.PACKAGES, metavar='PACKAGE',
                        help=f'build only these of {", ".join(interfaces.PACKAGES)}')


def run(arguments: argparse.Namespace) -> int:
    missing = interfaces.missing_packages()
    if not interfaces.uses_wheels():
        if 'tf2_msgs' in missing:
            raise InputError('This ROS 2 is not in a virtual environment, so it is left as it is; '
                             'install tf2_msgs from its distribution.')
        print('This ROS 2 has what drone_sim needs, and is left as it is.')
        return 0
    for package in missing:
        if package in (arguments.only or interfaces.PACKAGES):
            print(f'Building {package}; it takes up to a minute...', flush=True)
            interfaces.generate(package)
    print('ROS 2 is ready.')
    return 0
