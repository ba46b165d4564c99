"""Elements under <drone_sim> that only state constants: what they may state, and reading them.

The attribute b of <a> is the property a.b.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, SWITCH, Array, Quantity, frozen
from drone_sim.vehicle.parts.sensors import read_name
from drone_sim.vehicle.xml.element import Element

# Given a way to look up values, it yields what is wrong with them together. Each value may have a
# row per vehicle.
Conflicts = Callable[[Callable[[str], Array]], Iterator[str]]
MOUNT_ATTRIBUTES = ('link', 'xyz', 'rpy')
MAX_OF_A_KIND = 64
Stated = dict[str, Element]  # the element that holds each attribute


class Form(Enum):
    SINGLE = 'single'  # a.b; its attributes may be spread over several elements
    REPEATED = 'repeated'  # a.0.b, a.1.b and so on, one for each element
    SENSOR = 'sensor'  # on a link: a.b for the first, and a.NAME.b for one with a name


@dataclass(frozen=True)
class Schema:
    tag: str
    constants: tuple[Quantity, ...] = ()
    form: Form = Form.SINGLE
    conflicts: Conflicts | None = None
    readings: tuple[str, ...] = ()  # No sensor may be named like these, or like an attribute.

    @property
    def attributes(self) -> list[str]:
        mount = [*MOUNT_ATTRIBUTES, 'name'] if self.form is Form.SENSOR else []
        return [*mount, *(constant.attribute for constant in self.constants)]


def merge(
    schema: Schema, elements: Sequence[Element], special: Collection[str],
) -> dict[str, Stated]:
    """Elements of one tag: by a sensor's name, by a repeated one's number, or else under ''."""
    allowed = [*special, *schema.attributes]
    is_sensor = schema.form is Form.SENSOR
    merged: dict[str, Stated] = {}
    for index, element in enumerate(elements):
        name = ''
        if schema.form is Form.REPEATED:
            name = str(index)
            element = Element(element.xml, f'{element.place} {index}')
        element.allow_only(allowed)
        if allowed and not element.xml.attrib:
            raise element.error(f'it is empty; give it some of {", ".join(allowed)}.')
        if is_sensor:
            name = read_name(element, [*schema.readings,
                                       *(constant.attribute for constant in schema.constants)])
        stated = merged.setdefault(name, {})
        if len(merged) > MAX_OF_A_KIND:
            raise element.error(f'there are more than the limit of {MAX_OF_A_KIND} '
                                f'{"sensors" if is_sensor else "elements"} of this kind; remove '
                                'some.')
        for attribute in element.xml.attrib:
            if stated.setdefault(attribute, element) is not element and attribute != 'name':
                remedy = 'keep one, or give a second sensor a name' if is_sensor else 'keep one'
                if schema.tag == 'wake':
                    remedy += '. The multirotor macro gives it, unless that has wake="false"'
                raise element.error(f'{attribute} is given twice; {remedy}.')
    return merged


def read_constants(
    robot: Element, schema: Schema, stated: Stated, has_gnss: bool,
) -> dict[str, Array]:
    """By attribute."""
    if not stated:
        return {}
    first = next(iter(stated.values()))
    required = ['link'] if schema.form is Form.SENSOR else []
    required += [constant.attribute for constant in schema.constants if constant.required]
    for attribute in required:
        if attribute not in stated:
            raise first.error(f'{attribute} is missing; add {attribute}="...".')
    values = {constant.attribute: _read_value(stated[constant.attribute], constant, schema)
              for constant in schema.constants if constant.attribute in stated}
    if schema.tag == 'magnetometer' and 'earth_field' not in stated:
        if not has_gnss:
            raise first.error('earth_field is missing; add earth_field="...", or a <gnss>, whose '
                              'home gives the field.')
    elif schema.conflicts:
        defaults = {constant.attribute: np.array([constant.default])
                    for constant in schema.constants}
        for conflict in schema.conflicts((defaults | values).__getitem__):
            raise (first if 'name' in stated else robot).error(conflict)
    return values


def _read_value(element: Element, constant: Quantity, schema: Schema) -> Array:
    attribute, valid = constant.attribute, constant.valid or FINITE
    if valid == SWITCH and not constant.components:
        return frozen(element.flag(attribute))
    # A size, such as a noise, may be one number for all axes. A position may not.
    sizes = {1, constant.size} if valid == NOT_NEGATIVE else {constant.size}
    # At 0, these two would switch off what is being described.
    if constant.name == 'battery.capacity_ah' or (
            schema.form is Form.SENSOR and attribute == 'rate'):
        valid = POSITIVE
    values = element.numbers(attribute, sorted(sizes), valid)
    return frozen(np.broadcast_to(values, constant.size) if constant.size > 1 else values[0])
