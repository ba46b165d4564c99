"""The <drone_sim> elements of a URDF, merged in document order."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Array, frozen
from drone_sim.vehicle.constants import CONFLICTS, REQUIRED, VEHICLE_CONSTANTS, constants_of
from drone_sim.vehicle.mass import MEASURED_ATTRIBUTES
from drone_sim.vehicle.parts.optics import MAX_RAYS
from drone_sim.vehicle.parts.rotor import MAX_ROTORS, Rotor, read_rotor
from drone_sim.vehicle.parts.sensors import (
    MOUNT_ATTRIBUTES,
    SENSORS,
    Sensor,
    read_name,
    read_sensor,
)
from drone_sim.vehicle.parts.servo import Linkage, read_linkage
from drone_sim.vehicle.parts.wings import WING_TAGS, Wings, read_wings
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

FORMAT_VERSION = '1'
MAX_SENSORS = 64  # of one kind

Stated = dict[str, Element]  # the element that holds each attribute


@dataclass(frozen=True)
class Extension:
    rotors: tuple[Rotor, ...]
    constants: dict[str, Array]
    sensors: dict[str, tuple[Sensor, ...]]
    measured: Stated  # of <mass_properties>
    optics: tuple[Element, ...]
    wants_drag: bool  # estimated from the shapes
    linkage: Linkage
    wings: Wings


def read_extension(robot: Element, tree: Tree) -> Extension:
    attributes_of = _setting_attributes()
    rotors: list[Rotor] = []
    settings: dict[str, dict[str, Stated]] = defaultdict(dict)  # by tag and by name
    optics = []
    numbered: dict[str, list[Element]] = {tag: [] for tag in ('servo', *WING_TAGS)}
    for element in _entries(robot, ['rotor', *numbered, *attributes_of, *MAX_RAYS]):
        if (own := numbered.get(element.xml.tag)) is not None:
            number = f' {len(own)}' * (element.xml.tag != 'aerodynamics')
            own.append(Element(element.xml, f'{robot.place}: {element.xml.tag}{number}'))
            continue
        if element.xml.tag in MAX_RAYS:
            optics.append(element)
            continue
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
        named = settings[element.xml.tag]
        stated = named.setdefault(read_name(element), {})
        if len(named) > MAX_SENSORS:
            raise element.error(f'there are more than the limit of {MAX_SENSORS} sensors of this '
                                'kind; remove some.')
        for attribute in element.xml.attrib:
            if stated.setdefault(attribute, element) is not element and attribute != 'name':
                raise element.error(f'{attribute} is given twice; keep one' + (
                    ', or give a second sensor a name.' if element.xml.tag in SENSORS else '.'))
    measured = settings.pop('mass_properties', {}).get('', {})
    constants: dict[str, Array] = {}
    sensors: dict[str, tuple[Sensor, ...]] = {}
    # A magnetometer may take its field from the home of a GNSS receiver.
    for tag, named in sorted(settings.items(), key=lambda each: each[0] == 'magnetometer'):
        # One without a name has no other way to be reached, so it is the first.
        for name in sorted(named, key=bool):
            values, prefixes = _read_constants(robot, tag, named[name], constants), [tag]
            if tag in SENSORS:
                sensor = read_sensor(named[name]['link'], tree, is_first=tag not in sensors)
                sensors[tag], prefixes = (*sensors.get(tag, ()), sensor), list(sensor.prefixes)
            constants |= {f'{prefix}.{attribute}': value for prefix in prefixes
                          for attribute, value in values.items()}
    spinning = {rotor.joint for rotor in rotors}
    linkage = read_linkage(numbered['servo'], tree, spinning)
    return Extension(tuple(rotors), constants, sensors, measured, tuple(optics),
                     _wants_drag(settings.get('drag', {}).get('', {})), linkage,
                     read_wings(numbered, tree, linkage, spinning))


def _wants_drag(stated: Stated) -> bool:
    wants = 'from_shapes' in stated and stated['from_shapes'].flag('from_shapes')
    if wants and 'parasitic' in stated:
        raise stated['parasitic'].error('from_shapes estimates what parasitic states; keep one.')
    return wants


def _setting_attributes() -> dict[str, list[str]]:
    attributes_of = defaultdict(list, mass_properties=list(MEASURED_ATTRIBUTES),
                                drag=['from_shapes'])
    for kind in SENSORS:
        attributes_of[kind] += (*MOUNT_ATTRIBUTES, 'name')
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


def _read_constants(
    robot: Element, tag: str, stated: Stated, others: dict[str, Array],
) -> dict[str, Array]:
    """By attribute."""
    first = next(iter(stated.values()))
    for attribute in REQUIRED.get(tag, ()):
        if attribute not in stated:
            raise first.error(f'{attribute} is missing; add {attribute}="...".')
    constants = {}
    for constant in constants_of(tag):
        if (attribute := constant.name.split('.')[1]) in stated:
            # A size, such as a noise, may be one number for all axes. A position may not.
            sizes = {1, constant.size} if constant.valid is NOT_NEGATIVE else {constant.size}
            valid = POSITIVE if attribute in ('rate', 'capacity_ah') else constant.valid or FINITE
            values = stated[attribute].numbers(attribute, sorted(sizes), valid)
            constants[attribute] = frozen(
                np.broadcast_to(values, constant.size) if constant.components else values[0])
    if tag == 'magnetometer' and 'earth_field' not in stated:
        if 'gnss.home_latitude' not in others:
            raise first.error('earth_field is missing; add earth_field="...", or a <gnss>, whose '
                              'home gives the field.')
    elif tag in CONFLICTS:
        defaults = {each.name.split('.')[1]: np.array([each.default])
                    for each in constants_of(tag)}
        for conflict in CONFLICTS[tag]((defaults | constants).__getitem__):
            raise (first if 'name' in stated else robot).error(conflict)
    return constants
