"""Writing a description with changed constants."""

import re
from collections.abc import Collection
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.quantity import Array
from drone_sim.simulation import Simulation
from drone_sim.simulation.rigs.playback import without_payload
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.parts.coaxial import upper_rotors
from drone_sim.vehicle.parts.rotor import LAGS, ROTOR_CONSTANTS
from drone_sim.vehicle.parts.sensors import SENSORS
from drone_sim.vehicle.xml.element import Element as Described
from drone_sim.vehicle.xml.expand import parse_tree

# The other ways to state a rotor's constant.
_FORMS = {'kf_per_rpm2': ('kf_per_radps2', 'ct'), 'km_per_rpm2': ('km_per_radps2', 'cp')}
# Estimates that would change with a fitted constant, were they not written down.
_PINNED = (*_FORMS, 'spin_inertia')
_SERVO_CONSTANTS = ('time_constant', 'max_rate', 'integral_gain')
_IMU_RATE_HZ = '500'


def described(simulation: Simulation, changed: Collection[str], comment: str,
              imu_position: Array | None = None) -> str:
    """The vehicle's URDF, in which these properties are as the simulation now has them."""
    robot = parse_tree(simulation.vehicle.urdf)
    _describe_rotors(robot, simulation, changed)
    for index, servo in enumerate(robot.findall('drone_sim/servo')):
        for name in _SERVO_CONSTANTS:
            if f'servo.{index}.{name}' in changed:
                servo.set(name, _words(simulation[f'servo.{index}.{name}']))

    wholes = {_whole_of(name) for name in changed}
    for whole, values in _vehicle_constants(simulation, wholes).items():
        owner, _, attribute = whole.rpartition('.')
        tag, _, name = owner.partition('.')
        if not name and tag in SENSORS:
            name = simulation.vehicle.sensors_of(tag)[0].name
        _element_for(robot, tag, name, attribute).set(attribute, _words(values))
    if 'drag.parasitic' in wholes:
        for drag in robot.findall('drone_sim/drag[@from_shapes]'):
            drag.set('from_shapes', 'false')
    if imu_position is not None:
        _place_imu(robot, simulation.vehicle, imu_position)
    ElementTree.indent(robot)
    safe = re.sub(r'-(?=-)', '- ', re.sub(r'[\x00-\x09\x0b-\x1f\ud800-\udfff]', '?', comment))
    return f'<?xml version="1.0"?>\n<!--\n{safe}\n-->\n{ElementTree.tostring(robot, "unicode")}\n'


def _describe_rotors(robot: Element, simulation: Simulation, changed: Collection[str]) -> None:
    rotors = simulation.vehicle.rotors
    for index, rotor in enumerate(robot.findall('drone_sim/rotor')):
        names = [constant.name for constant in ROTOR_CONSTANTS
                 if f'rotor.{index}.{constant.name}' in changed]
        if names:
            names += [name for name in rotors[index].estimated if name in _PINNED]
        if 'pitch' in names and upper_rotors(rotors)[index] != index:
            names.append('coaxial_loss')
        if {*LAGS} & {*names}:
            names += LAGS
            rotor.attrib.pop('time_constant', None)
        for name in names:
            for other in _FORMS.get(name, ()):
                rotor.attrib.pop(other, None)
            rotor.set(name, _words(simulation[f'rotor.{index}.{name}']))


def _place_imu(robot: Element, vehicle: Vehicle, position: Array) -> None:
    """The first one keeps its link and its axes."""
    imu = vehicle.sensors_of('imu')[0]
    shift = position - imu.body_from_sensor.position
    if 'imu' not in vehicle.sensors:
        _element_for(robot, 'imu', '', 'link').attrib |= {'link': imu.link, 'rate': _IMU_RATE_HZ}
    mount = _element_for(robot, 'imu', imu.name, 'link')
    in_link = Described(mount, '').pose()
    moved = in_link.position + in_link.rotation @ imu.body_from_sensor.rotation.T @ shift
    mount.set('xyz', _words(moved.round(4)))


def _vehicle_constants(simulation: Simulation, wholes: Collection[str]) -> dict[str, ArrayLike]:
    """By element and attribute, as in drag.linear."""
    measured = [name for name in MEASURED_ATTRIBUTES if name in wholes]
    if measured and simulation['payload.mass'][0]:
        measured = list(MEASURED_ATTRIBUTES)
    constants: dict[str, ArrayLike] = {
        f'mass_properties.{name}': without_payload(simulation, name) for name in measured}
    wanted = {*wholes, 'payload.position'} if 'payload.mass' in wholes else wholes
    for name, location in simulation.batch.catalogue.items():
        if location.quantity in VEHICLE_CONSTANTS and (whole := _whole_of(name)) in wanted:
            constants[whole] = np.append(constants.get(whole, []), simulation[name])
    return constants


def _element_for(robot: Element, tag: str, name: str, attribute: str) -> Element:
    existing = [element for element in robot.findall(f'drone_sim/{tag}')
                if element.get('name', '').strip() == name]
    stating = [element for element in existing if attribute in element.attrib]
    if existing:
        return (stating or existing)[0]
    return ElementTree.SubElement(robot.findall('drone_sim')[-1], tag)


def _whole_of(name: str) -> str:
    return re.sub(r'\.[xyz]{1,2}$', '', name)


def _words(values: ArrayLike) -> str:
    return ' '.join(f'{value + 0.0:.7g}' for value in np.ravel(values))
