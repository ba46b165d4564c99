"""Writing a description with changed constants."""

import re
from collections.abc import Collection
from xml.etree import ElementTree

import numpy as np

from drone_sim.simulation import Simulation
from drone_sim.simulation.internals import tiles_of
from drone_sim.vehicle.constants import VEHICLE_CONSTANTS
from drone_sim.vehicle.expand import parse_tree
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.rotor import ROTOR_CONSTANTS

# The other ways to state a rotor's constant.
_FORMS = {'kf_per_rpm2': ('kf_per_radps2', 'ct'), 'km_per_rpm2': ('km_per_radps2', 'cp')}
_LAGS = ('time_constant_up', 'time_constant_down')


def described(simulation: Simulation, changed: Collection[str], comment: str) -> str:
    """The vehicle's URDF, in which these properties are as the simulation now has them."""
    robot, tiles = parse_tree(simulation.vehicle.urdf), tiles_of(simulation)
    for index, rotor in enumerate(robot.findall('drone_sim/rotor')):
        names = [each.name for each in ROTOR_CONSTANTS if f'rotor.{index}.{each.name}' in changed]
        if {*_LAGS} & {*names}:
            names += _LAGS
            rotor.attrib.pop('time_constant', None)
        for name in names:
            for other in _FORMS.get(name, ()):
                rotor.attrib.pop(other, None)
            rotor.set(name, _words(simulation[f'rotor.{index}.{name}']))

    wholes = {re.sub(r'\.[xyz]{1,2}$', '', name) for name in changed}
    # The description states mass properties without the payload.
    settings = {('mass_properties', name): tiles.read(f'bare_{name}')
                for name in MEASURED_ATTRIBUTES if name in wholes}
    settings |= {(each.name.split('.')[0], each.name.split('.')[1]): tiles.read(each.field)
                 for each in VEHICLE_CONSTANTS if each.name in wholes}
    if 'payload.mass' in wholes:
        settings['payload', 'position'] = tiles.read('payload_position')
    if simulation['payload.mass'][0] and any(tag == 'mass_properties' for tag, _ in settings):
        settings |= {('mass_properties', name): tiles.read(f'bare_{name}')
                     for name in MEASURED_ATTRIBUTES}
    for (tag, attribute), values in settings.items():
        existing = robot.findall(f'drone_sim/{tag}')
        elements = [each for each in existing if attribute in each.attrib] or existing or [
            ElementTree.SubElement(robot.findall('drone_sim')[-1], tag)]
        elements[0].set(attribute, _words(values))
    ElementTree.indent(robot)
    safe = re.sub(r'-(?=-)', '- ', re.sub(r'[\x00-\x09\x0b-\x1f\ud800-\udfff]', '?', comment))
    return f'<?xml version="1.0"?>\n<!--\n{safe}\n-->\n{ElementTree.tostring(robot, "unicode")}\n'


def _words(values: object) -> str:
    return ' '.join(f'{value + 0.0:.7g}' for value in np.ravel(values))  # type: ignore[call-overload]
