"""Complete the ROS 2 wheels in this virtual environment with tf2_msgs and actuator_msgs."""

import argparse

from drone_sim.errors import InputError
from drone_sim.ros import interfaces


def add_arguments(_: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(_: argparse.Namespace) -> int:
    missing = interfaces.missing_packages()
    if not interfaces.uses_wheels():
        if 'tf2_msgs' in missing:
            raise InputError('This ROS 2 is not in a virtual environment, so it is left as it is; '
                             'install tf2_msgs from its distribution.')
        print('This ROS 2 has what drone_sim needs, and is left as it is.')
        return 0
    for package in missing:
        print(f'Building {package}; it takes some seconds...', flush=True)
        interfaces.generate(package)
    print('ROS 2 is ready.')
    return 0
