"""Wheels, casters and skids, each on a spring."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import (
    FRACTION,
    NOT_NEGATIVE,
    POSITIVE,
    Array,
    Range,
    constant,
    constants_in,
    frozen,
)
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.curve import read_curve
from drone_sim.vehicle.xml.element import Element

MAX_WHEELS = 64
WHEEL_TYPES = ('wheel', 'caster', 'skid')
_FRICTIONS = Range(0, 100)
# An attribute that is left out takes the value of this other one.
_FALLBACKS = {'rebound_damping': 'damping', 'quadratic_rebound_damping': 'quadratic_damping',
              'sliding_friction': 'friction'}
_UNUSED = {'wheel': ('sliding_friction',),
           'caster': ('sliding_friction', 'cornering', 'cornering_table'),
           'skid': ('rolling_friction', 'max_brake', 'cornering', 'cornering_table')}


@dataclass(frozen=True, eq=False)
class Wheel:
    """In the body frame, with no load on it and every servo at zero."""

    link: str
    type: str
    position: Array  # of its hub
    forward: Array
    upward: Array  # along its strut
    radius: float
    travel: float  # of the hub, until the tyre's collision shape meets the ground
    cornering_table: Array  # rows of a slip angle and a share of the friction; or none
    stiffness: float = constant('N/m', 'Of its spring', POSITIVE)
    damping: float = constant('N/(m/s)', 'While the spring is being compressed')
    rebound_damping: float = constant('N/(m/s)', 'While it extends')
    quadratic_damping: float = constant('N/(m/s)²', 'Adds to damping')
    quadratic_rebound_damping: float = constant('N/(m/s)²', 'Adds to rebound_damping')
    friction: float = constant('1', 'The most grip, over the load', _FRICTIONS, 0.8)
    sliding_friction: float = constant('1', "A skid's, once it slides", _FRICTIONS)
    rolling_friction: float = constant('1', 'Resistance to rolling, over the load', _FRICTIONS,
                                       0.02)
    cornering: float = constant('1/rad', 'Side force over the load and the slip angle',
                                default=10.0)
    max_brake: float = constant('1', 'The share of its grip that the brake can use', FRACTION, 1.0)


WHEEL_CONSTANTS = constants_in(Wheel)


def read_wheels(elements: Sequence[Element], tree: Tree) -> tuple[Wheel, ...]:
    for element in elements[MAX_WHEELS:]:
        raise element.error(f'there are more than the limit of {MAX_WHEELS}; merge neighbours.')
    return tuple(_read_wheel(element, tree) for element in elements)


def _read_wheel(element: Element, tree: Tree) -> Wheel:
    element.allow_only(('link', 'xyz', 'rpy', 'type', 'radius', 'travel', 'cornering_table',
                        *(quantity.name for quantity in WHEEL_CONSTANTS)))
    kind = element.text('type') if 'type' in element else 'wheel'
    if kind not in WHEEL_TYPES:
        raise element.error(f'type is "{kind[:80]}". {suggest(kind, WHEEL_TYPES)}')
    for attribute in _UNUSED[kind]:
        if attribute in element:
            raise element.error(f'a {kind} has no {attribute}; remove it, or change the type.')
    pose, radius = element.link_pose(tree.body_from_link), element.number('radius', NOT_NEGATIVE)
    values = {quantity.name: quantity.default for quantity in WHEEL_CONSTANTS}
    values |= element.constants(WHEEL_CONSTANTS)
    values |= {'stiffness': element.number('stiffness', POSITIVE),
               'damping': element.number('damping', NOT_NEGATIVE)}
    values |= {name: values[other] for name, other in _FALLBACKS.items() if name not in element}
    return Wheel(
        element.text('link'), kind, frozen(pose.position), frozen(pose.rotation[:, 0]),
        frozen(pose.rotation[:, 2]), radius, element.number_or('travel', radius / 2, NOT_NEGATIVE),
        frozen(_read_cornering_table(element)), **values)


def _read_cornering_table(element: Element) -> Array:
    if 'cornering_table' not in element:
        return np.zeros((0, 2))
    if 'cornering' in element:
        raise element.error('cornering_table takes the place of cornering; keep one.')
    table = read_curve(element, 'cornering_table', 'angle',
                       'a slip angle in rad and a share of the friction')
    if table[0, 0] != 0 or table[-1, 0] > math.pi / 2 + 0.01 or table[:, 1].min() < 0:
        raise element.error('cornering_table must go from an angle of 0 to π/2 at most, with no '
                            'share below 0; give one side only, in rad.')
    return table


def wheel_points(wheels: Sequence[Wheel]) -> Array:
    """(wheels, 4): each hub and radius, as in a vehicle's contact points."""
    return np.array([(*wheel.position, wheel.radius) for wheel in wheels]).reshape(-1, 4)
