"""A slender body, and the <fuselage> element that describes it."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import POSITIVE, Array, frozen
from drone_sim.vehicle.parts.wing import skin_drag
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

_SIZES = ('length', 'width', 'height')
_CROSSFLOW_DRAG = 0.8  # over the area of its outline


@dataclass(frozen=True, eq=False)
class Fuselage:
    """It counts as an ellipsoid around its pose, with its nose along x."""

    link: str
    pose: Pose
    drag_areas: Array  # along its axes
    # Of the air that it carries with it sideways and upward, beyond what it carries forward.
    added_volumes: Array


def read_fuselage(element: Element, tree: Tree) -> Fuselage:
    element.allow_only(('link', 'xyz', 'rpy', *_SIZES))
    length, width, height = (element.number(name, POSITIVE) for name in _SIZES)
    if max(width, height) > length:
        raise element.error('it is wider or higher than it is long; check the sizes, or describe '
                            'a blunt body with <drag>.')
    thickness, across = math.sqrt(width * height) / length, np.array([height, width])
    wetted = math.pi**2 / 8 * (width + height) * length
    # Hoerner's factor for a streamlined body, and a line through Lamb's for Munk's moment.
    forward = skin_drag(length) * wetted * (1 + 1.5 * thickness**1.5 + 7 * thickness**3)
    return Fuselage(element.text('link'), element.link_pose(tree.body_from_link),
                    frozen([forward, *_CROSSFLOW_DRAG * math.pi / 4 * length * across]),
                    frozen((1 - thickness) * math.pi / 6 * length * across**2))
