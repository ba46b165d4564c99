"""Writing XML elements from numbers."""

from collections.abc import Sequence
from xml.etree import ElementTree

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.quantity import Array
from drone_sim.vehicle.mass import INERTIA_ENTRIES
from drone_sim.vehicle.pose import Pose, rpy_from_quaternion

Value = ArrayLike  # text, a number, or any array of numbers


def new(tag: str, **attributes: Value) -> ElementTree.Element:
    element = ElementTree.Element(tag)
    update(element, **attributes)
    return element


def add(parent: ElementTree.Element, tag: str, **attributes: Value) -> ElementTree.Element:
    element = new(tag, **attributes)
    parent.append(element)
    return element


def update(element: ElementTree.Element, **attributes: Value) -> None:
    for name, value in attributes.items():
        text = value if isinstance(value, str) else ' '.join(map(repr, np.ravel(value).tolist()))
        element.set(name, text)


def new_entries() -> ElementTree.Element:
    return new('drone_sim', version='1')


def add_entries(robot: ElementTree.Element) -> ElementTree.Element:
    robot.append(new_entries())
    return robot[-1]


def placed(pose: Pose) -> dict[str, Array]:
    return {'xyz': pose.position + 0.0,
            'rpy': rpy_from_quaternion(pose.quaternion).round(15) + 0.0}


def add_inertial(
    link: ElementTree.Element, mass: float, entries: Sequence[float], origin: Pose,
) -> None:
    inertial = add(link, 'inertial')
    add(inertial, 'origin', **placed(origin))
    add(inertial, 'mass', value=mass)
    add(inertial, 'inertia', **{f'i{axes}': value for axes, value in zip(
        INERTIA_ENTRIES, entries, strict=True)})


def add_joint(
    robot: ElementTree.Element, name: str, kind: str, parent: str, child: str, origin: Pose,
) -> ElementTree.Element:
    joint = add(robot, 'joint', name=name, type=kind)
    add(joint, 'parent', link=parent)
    add(joint, 'child', link=child)
    add(joint, 'origin', **placed(origin))
    return joint


def add_material(visual: ElementTree.Element, rgba: Sequence[str]) -> None:
    add(add(visual, 'material', name='_'.join(['drone', *rgba])), 'color', rgba=' '.join(rgba))
