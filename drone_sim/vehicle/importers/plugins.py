"""Finding Gazebo's plugins, and reading their values."""

import contextlib
import math
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import DescriptionError
from drone_sim.quantity import Array
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

ARDUPILOT = re.compile('ardupilot', re.IGNORECASE)
LIFT_DRAG = re.compile('(?<!advanced)(?<!advanced.)lift.?drag', re.IGNORECASE)
ADVANCED_LIFT_DRAG = re.compile('advanced.?lift.?drag', re.IGNORECASE)
POSITION_CONTROLLER = re.compile('joint.?position.?controller', re.IGNORECASE)
PX4_INTERFACE = re.compile('mavlink_interface')  # of Gazebo Classic
_HUGE = 1e16

Found = tuple[ElementTree.Element, Element]  # the <gazebo> element, and the plugin in it


def is_named(plugin: ElementTree.Element, name: re.Pattern[str]) -> bool:
    return bool(name.search(plugin.get('filename', '')))


def plugins_of(robot: Element, name: re.Pattern[str] | None = None) -> list[Found]:
    return [(block.xml, plugin) for block in robot.children('gazebo')
            for plugin in block.children('plugin') if not name or is_named(plugin.xml, name)]


def is_classic(plugin: Element) -> bool:
    """Whether it is for Gazebo Classic. The later Gazebo calls its plugins systems."""
    return 'system' not in plugin.xml.get('filename', '')


def direction(fields: Element, name: str, default: tuple[float, float, float]) -> Array:
    vector = fields.numbers(name, [3]) if name in fields else np.array(default)
    if np.linalg.norm(vector) < 1e-9:
        raise fields.error(f'{name} is zero; give a direction.')
    return vector / np.linalg.norm(vector)


def read_limit(fields: Element, name: str, default: float) -> float:
    """No limit is written as 1e80, 1.8e308 or inf, which other numbers may not be."""
    with contextlib.suppress(ValueError):
        if abs(number := float(fields.xml.get(name, '0'))) >= _HUGE:
            return math.copysign(_HUGE, number)
    return fields.number_or(name, default)


@contextlib.contextmanager
def left_out_if_wrong(part: Element, remarks: Remarks, source: str) -> Iterator[None]:
    """Gazebo too passes over a plugin or a sensor that can't work, and flies the rest."""
    try:
        yield
    except DescriptionError as error:
        part.skip()
        reason = str(error).removeprefix(f'{source}: ').removesuffix('.')
        remarks.gather('This is left out: {}.', reason, separator='. So is this: ')
