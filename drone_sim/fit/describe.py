"""Writing a description with changed constants."""

import re
from collections.abc import Collection
from xml.etree import ElementTree

import numpy as np

from drone_sim.simulation import Simulation
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.parts.coaxial import upper_rotors
from drone_sim.vehicle.parts.rotor import LAGS, ROTOR_CONSTANTS
from drone_sim.vehicle.parts.sensors import SENSORS
from drone_sim.vehicle.xml.expand import parse_tree

# The other ways to state a rotor's constant.
_FORMS = {'kf_per_rpm2': ('kf_per_radps2', 'ct'), 'km_per_rpm2': ('km_per_radps2', 'cp')}
# Estimates that would change with a fitted constant, were they not written down.
_PINNED = (*_FORMS, 'spin_inertia')
_SERVO_CONSTANTS = ('time_constant', 'max_rate', 'integral_gain')


def described(simulation: Simulation, changed: Collection[str], comment: str) -> str:
    """The vehicle's URDF, in which these properties are as the simulation now has them."""
    robot, tiles = parse_tree(simulation.vehicle.urdf), simulation.batch.tiles
    rotors = simulation.vehicle.rotors
    for index, rotor in enumerate(robot.findall('drone_sim/rotor')):
        names = [each.name for each in ROTOR_CONSTANTS if f'rotor.{index}.{each.name}' in changed]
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

    for index, servo in enumerate(robot.findall('drone_sim/servo')):
        for name in _SERVO_CONSTANTS:
            if f'servo.{index}.{name}' in changed:
                servo.set(name, _words(simulation[f'servo.{index}.{name}']))

    wholes = {re.sub(r'\.[xyz]{1,2}$', '', name) for name in changed}
    # The description states mass properties without the payload.
    settings = {('mass_properties', name): tiles.read(f'bare_{name}')
                for name in MEASURED_ATTRIBUTES if name in wholes}
    for name, location in simulation.batch.catalogue.items():
        if location.quantity in VEHICLE_CONSTANTS and name in changed:
            owner, _, attribute = re.sub(r'\.[xyz]$', '', name).rpartition('.')
            settings[owner, attribute] = tiles.read(location.quantity.field)[
                location.index[:1 + location.quantity.per_part]]
    if 'payload.mass' in wholes:
        settings['payload', 'position'] = tiles.read('payload_position')
    if simulation['payload.mass'][0] and any(tag == 'mass_properties' for tag, _ in settings):
        settings |= {('mass_properties', name): tiles.read(f'bare_{name}')
                     for name in MEASURED_ATTRIBUTES}
    for (owner, attribute), values in settings.items():
        tag, _, name = owner.partition('.')
        name = name or (simulation.vehicle.sensors_of(tag)[0].name if tag in SENSORS else '')
        existing = [each for each in robot.findall(f'drone_sim/{tag}')
                    if each.get('name', '').strip() == name]
        elements = [each for each in existing if attribute in each.attrib] or existing or [
            ElementTree.SubElement(robot.findall('drone_sim')[-1], tag)]
        elements[0].set(attribute, _words(values))
    for drag in robot.findall('drone_sim/drag[@from_shapes]') * ('drag.parasitic' in wholes):
        drag.set('from_shapes', 'false')
    ElementTree.indent(robot)
    safe = re.sub(r'-(?=-)', '- ', re.sub(r'[\x00-\x09\x0b-\x1f\ud800-\udfff]', '?', comment))
    return f'<?xml version="1.0"?>\n<!--\n{safe}\n-->\n{ElementTree.tostring(robot, "unicode")}\n'


def _words(values: object) -> str:
    return ' '.join(f'{value + 0.0:.7g}' for value in np.ravel(values))  # type: ignore[call-overload]
