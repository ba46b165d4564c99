"""Finding Gazebo's plugins in a URDF's <gazebo> blocks."""

import re
from xml.etree import ElementTree

from drone_sim.vehicle.xml.element import Element

ARDUPILOT = re.compile('ardupilot', re.IGNORECASE)
LIFT_DRAG = re.compile('(?<!advanced)(?<!advanced.)lift.?drag', re.IGNORECASE)
ADVANCED_LIFT_DRAG = re.compile('advanced.?lift.?drag', re.IGNORECASE)
POSITION_CONTROLLER = re.compile('joint.?position.?controller', re.IGNORECASE)
PX4_INTERFACE = re.compile('mavlink_interface')  # of Gazebo Classic

Found = tuple[ElementTree.Element, Element]  # the <gazebo> element, and the plugin in it


def is_named(plugin: ElementTree.Element, name: re.Pattern[str]) -> bool:
    return bool(name.search(plugin.get('filename', '')))


def plugins_of(robot: Element, name: re.Pattern[str] | None = None) -> list[Found]:
    return [(block.xml, plugin) for block in robot.children('gazebo')
            for plugin in block.children('plugin') if not name or is_named(plugin.xml, name)]


def is_classic(plugin: Element) -> bool:
    """Whether it is for Gazebo Classic. The later Gazebo calls its plugins systems."""
    return 'system' not in plugin.xml.get('filename', '')
