"""What ros2_control needs for a vehicle: a hardware entry, and the rotor joints' names."""

import posixpath
from typing import Any
from xml.dom import minidom

import yaml

from drone_sim.errors import InputError
from drone_sim.share import share_directory
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.vehicle import Vehicle

CONTROLLER, SERVO_CONTROLLER = 'rotor_controller', 'servo_controller'


def _joints(vehicle: Vehicle) -> list[str]:
    joints = [rotor.joint for rotor in vehicle.rotors if rotor.joint]
    if not joints or len(joints) < len(vehicle.rotors):
        raise InputError(f'{vehicle.source}: ros2_control needs a continuous joint for every '
                         'rotor; use the rotor macro.')
    return list(dict.fromkeys(joints))


def with_hardware(vehicle: Vehicle, namespace: str) -> Vehicle:
    """Call the macro of urdf/ros2_control.xacro, unless the description has an entry already."""
    document = minidom.parseString(vehicle.urdf)
    robot = document.documentElement
    if robot is None or robot.getElementsByTagName('ros2_control'):
        return vehicle
    robot.setAttribute('xmlns:xacro', 'http://www.ros.org/wiki/xacro')
    for tag, attributes in (
        ('xacro:include', {'filename': '$(find drone_sim)/urdf/ros2_control.xacro'}),
        ('xacro:rotor_hardware', {'joints': ' '.join(_joints(vehicle)),
                                  'servos': ' '.join(servo.joint for servo in vehicle.servos),
                                  'namespace': posixpath.join('/', namespace)}),
    ):
        element = robot.appendChild(document.createElement(tag))
        for name, value in attributes.items():
            element.setAttribute(name, value)
    return vehicle_from_text(robot.toxml(), vehicle.source)


def controllers(vehicle: Vehicle) -> dict[str, Any]:
    config = yaml.safe_load((share_directory() / 'config' / 'ros2_control.yaml').read_bytes())
    config[f'/**/{CONTROLLER}']['ros__parameters']['joints'] = _joints(vehicle)
    if vehicle.servos:
        manager = config['/**/controller_manager']['ros__parameters']
        manager[SERVO_CONTROLLER] = dict(manager[CONTROLLER])
        config[f'/**/{SERVO_CONTROLLER}'] = {'ros__parameters': {
            'interface_name': 'position', 'joints': [servo.joint for servo in vehicle.servos]}}
    return config
