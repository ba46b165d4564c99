"""The <drone_sim> elements of a URDF, merged in document order."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Array, frozen
from drone_sim.vehicle.constants import REQUIRED, VEHICLE_CONSTANTS, conflicts
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.rotor import MAX_ROTORS, Rotor, read_rotor
from drone_sim.vehicle.sensors import MOUNT_ATTRIBUTES, SENSORS, Mount, read_mount
from drone_sim.vehicle.tree import Tree

FORMAT_VERSION = '1'


@dataclass(frozen=True)
class Extension:
    rotors: tuple[Rotor, ...]
    constants: dict[str, Array]
    sensors: dict[str, Mount]
    measured: dict[str, Element]  # the element that holds each attribute of <mass_properties>


def read_extension(robot: Element, tree: Tree) -> Extension:
    attributes_of = _setting_attributes()
    rotors: list[Rotor] = []
    stated: dict[str, Element] = {}
    for element in _entries(robot, ['rotor', *attributes_of]):
        if element.xml.tag == 'rotor':
            if len(rotors) == MAX_ROTORS:
                raise robot.error(f'there are more rotors than the limit of {MAX_ROTORS}; '
                                  'merge rotors that always run together.')
            place = f'{robot.place}: rotor {len(rotors)} (link "{element.xml.get("link", "")}")'
            rotors.append(read_rotor(Element(element.xml, place), tree))
            continue
        element.allow_only(attributes_of[element.xml.tag])
        if not element.xml.attrib:
            raise element.error('it is empty; give it some of '
                                f'{", ".join(attributes_of[element.xml.tag])}.')
        for attribute in element.xml.attrib:
            if stated.setdefault(f'{element.xml.tag}.{attribute}', element) is not element:
                raise element.error(f'{attribute} is given twice; keep one.')
    measured = {name: stated[key] for name in MEASURED_ATTRIBUTES
                if (key := f'mass_properties.{name}') in stated}
    constants = _read_constants(stated)
    for conflict in conflicts(lambda name: constants.get(name, np.zeros(1))):
        raise robot.error(conflict)
    sensors = {kind: read_mount(stated[key], tree) for kind in SENSORS
               if (key := f'{kind}.link') in stated}
    return Extension(tuple(rotors), constants, sensors, measured)


def _setting_attributes() -> dict[str, list[str]]:
    attributes_of = defaultdict(list, mass_properties=list(MEASURED_ATTRIBUTES))
    for kind in SENSORS:
        attributes_of[kind] += MOUNT_ATTRIBUTES
    for constant in VEHICLE_CONSTANTS:
        tag, attribute = constant.name.split('.')
        attributes_of[tag].append(attribute)
    return attributes_of


def _entries(robot: Element, tags: list[str]) -> list[Element]:
    for parent in robot.children():
        if parent.xml.find('.//drone_sim') is not None:
            raise parent.error('it holds a <drone_sim>; move that directly under <robot>.')
    entries: list[Element] = []
    for block in robot.children('drone_sim'):
        version = block.xml.get('version', FORMAT_VERSION).strip()
        if version != FORMAT_VERSION:
            raise block.error(f'version is "{version}", and this release reads version '
                              f'"{FORMAT_VERSION}"; correct it, or update drone_sim.')
        block.allow_only(['version'], tags)
        entries += block.children()
    return entries


def _read_constants(stated: dict[str, Element]) -> dict[str, Array]:
    for name, element in stated.items():
        tag = name.split('.')[0]
        for attribute in REQUIRED.get(tag, ()):
            if f'{tag}.{attribute}' not in stated:
                raise element.error(f'{attribute} is missing; add {attribute}="...".')
    constants = {}
    for constant in VEHICLE_CONSTANTS:
        if constant.name in stated:
            element, attribute = stated[constant.name], constant.name.split('.')[1]
            # A size, such as a noise, may be one number for all axes. A position may not.
            sizes = {1, constant.size} if constant.valid is NOT_NEGATIVE else {constant.size}
            valid = POSITIVE if attribute in ('rate', 'capacity_ah') else constant.valid or FINITE
            values = element.numbers(attribute, sorted(sizes), valid)
            constants[constant.name] = frozen(
                np.broadcast_to(values, constant.size) if constant.components else values[0])
    return constants
