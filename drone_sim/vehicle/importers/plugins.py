"""Finding Gazebo's plugins, and reading their values."""

import contextlib
import re
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.errors import DescriptionError
from drone_sim.quantity import Array
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.remarks import Remarks

ARDUPILOT, LIFT_DRAG, ADVANCED_LIFT_DRAG, POSITION_CONTROLLER = (
    re.compile(name, re.IGNORECASE) for name in (
        'ardupilot', '(?<!advanced)(?<!advanced.)lift.?drag', 'advanced.?lift.?drag',
        'joint.?position.?controller'))

Found = tuple[ElementTree.Element, Element]  # the <gazebo> element, and the plugin in it


def is_named(plugin: ElementTree.Element, name: re.Pattern[str]) -> bool:
    return bool(name.search(plugin.get('filename', '')))


def plugins_of(robot: Element, name: re.Pattern[str] | None = None) -> list[Found]:
    return [(block.xml, plugin) for block in robot.children('gazebo')
            for plugin in block.children('plugin') if not name or is_named(plugin.xml, name)]


def direction(fields: Element, name: str, default: tuple[float, float, float]) -> Array:
    vector = fields.numbers(name, [3]) if name in fields else np.array(default)
    if np.linalg.norm(vector) < 1e-9:
        raise fields.error(f'{name} is zero; give a direction.')
    return vector / np.linalg.norm(vector)


@contextlib.contextmanager
def left_out_if_wrong(remarks: Remarks, source: str) -> Iterator[None]:
    """Gazebo too passes over a plugin that can't work, and flies the rest."""
    try:
        yield
    except DescriptionError as error:
        remarks.warnings.append(f'This is left out: {str(error).removeprefix(f"{source}: ")}')
