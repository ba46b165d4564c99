"""A rotor, and the <rotor> element that describes it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from drone_sim.quantity import (
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    RADPS_PER_RPM,
    STANDARD_DENSITY,
    Array,
    Quantity,
    Range,
    frozen,
)
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.tree import Tree

MAX_ROTORS = 16


def _constant(unit: str, meaning: str, valid: Range = NOT_NEGATIVE, default: float = 0.0) -> Any:
    return field(default=default, metadata={'unit': unit, 'meaning': meaning, 'valid': valid})


@dataclass(frozen=True, eq=False)
class Rotor:
    """One rotor. Its position and unit axis are in the body frame."""

    link: str
    joint: str | None
    position: Array
    axis: Array
    spin: str
    kf_per_rpm2: float = _constant('N/rpm²', 'Thrust over speed squared', POSITIVE)
    km_per_rpm2: float = _constant('N·m/rpm²', 'Reaction torque over speed squared')
    max_rpm: float = _constant('rpm', 'Highest speed', POSITIVE, math.inf)
    min_rpm: float = _constant('rpm', 'Lowest running speed; a command of 0 still stops it')
    time_constant_up: float = _constant('s', 'Lag of the speed while it rises')
    time_constant_down: float = _constant('s', 'Lag of the speed while it falls')
    diameter: float = _constant('m', 'Diameter of the propeller')
    spin_inertia: float = _constant('kg·m²', 'Inertia of all that spins, about the axis')
    drag_in_plane: float = _constant('N/(rad/s)/(m/s)', 'Drag across the axis')
    drag_axial: float = _constant('N/(rad/s)/(m/s)', 'Drag along the axis')
    translational_lift: float = _constant('N/(m/s)²', 'Extra thrust from airspeed across the axis')
    flapping: float = _constant(
        'N·m/(rad/s)/(m/s)', 'Moment that tips the leading edge down; up if negative', FINITE)
    rolling_moment: float = _constant(
        'N·m/(rad/s)/(m/s)', 'Moment that lifts the side of the advancing blade', FINITE)
    ground_effect: float = _constant('1', 'Strength of the extra thrust near the ground')

    @property
    def spin_sign(self) -> float:
        """+1 if it turns about its own +z, which is ccw."""
        return 1.0 if self.spin == 'ccw' else -1.0


# Each is at once a field of Rotor, an attribute of <rotor> and a property under rotor.N.
ROTOR_CONSTANTS = tuple(
    Quantity(constant.name, default=constant.default, **constant.metadata)  # type: ignore[arg-type]
    for constant in fields(Rotor) if constant.metadata)

_ATTRIBUTES = ('link', 'xyz', 'rpy', 'spin', 'time_constant', 'kf_per_radps2', 'km_per_radps2',
               'ct', 'cp', *(constant.name for constant in ROTOR_CONSTANTS))


def read_rotor(element: Element, tree: Tree) -> Rotor:
    element.allow_only(_ATTRIBUTES)
    pose, link = element.link_pose(tree.body_from_link), element.text('link')
    spin = element.xml.get('spin', '').strip()
    if spin.lower() not in ('cw', 'ccw'):
        said = f'"{spin}"' if spin else 'missing'
        raise element.error(f'spin is {said}; use "cw" or "ccw", as seen from above.')

    constants = {constant.name: element.number(constant.name, constant.valid)
                 for constant in ROTOR_CONSTANTS if constant.name in element and constant.valid}
    constants |= _read_other_forms(element) | _read_lag(element)
    if 'kf_per_rpm2' not in constants:
        raise element.error('the thrust constant is missing; give kf_per_rpm2, kf_per_radps2, '
                            'or ct with diameter.')
    joint = tree.joint_above.get(link)
    spins = joint and joint.spins_about(element.pose().rotation[:, 2])
    rotor = Rotor(link, joint.name if joint and spins else None,
                  frozen(pose.position), frozen(pose.rotation[:, 2]), spin.lower(), **constants)
    for conflict in rotor_conflicts(lambda name: getattr(rotor, name)):
        raise element.error(conflict)
    return rotor


def rotor_conflicts(value: Callable[[str], Any]) -> Iterator[str]:
    """Constants that are valid alone but not together. Values may be arrays."""
    if np.any(value('min_rpm') > value('max_rpm')):
        yield 'min_rpm is above max_rpm; lower it.'
    if np.any((value('ground_effect') > 0) & (value('diameter') == 0)):
        yield 'ground_effect needs the diameter; give that too.'


def _read_other_forms(element: Element) -> dict[str, float]:
    """Convert thrust and torque constants that aren't given per rpm²."""
    constants = {}
    # With n in rev/s, thrust is ct·ρ·n²·D⁴ and torque is cp·ρ·n²·D⁵/2π.
    for name, coefficient, power, divisor, valid in (
        ('kf', 'ct', 4, 1, POSITIVE), ('km', 'cp', 5, math.tau, NOT_NEGATIVE),
    ):
        per_rpm2, per_radps2 = f'{name}_per_rpm2', f'{name}_per_radps2'
        given = [form for form in (per_rpm2, per_radps2, coefficient) if form in element]
        if len(given) > 1:
            raise element.error(f'{given[0]} and {given[1]} state the same thing; keep one.')
        if given == [per_radps2]:
            constants[per_rpm2] = element.number(per_radps2, valid) * RADPS_PER_RPM**2
        elif given == [coefficient]:
            size = element.number('diameter', POSITIVE)**power / divisor
            constants[per_rpm2] = (
                element.number(coefficient, valid) * STANDARD_DENSITY * size / 60**2)
    return constants


def _read_lag(element: Element) -> dict[str, float]:
    """Let time_constant stand for each direction that has no time of its own."""
    missing = [name for name in ('time_constant_up', 'time_constant_down') if name not in element]
    if 'time_constant' in element:
        if not missing:
            raise element.error('time_constant has no effect beside time_constant_up and '
                                'time_constant_down; remove it.')
        return dict.fromkeys(missing, element.number('time_constant', NOT_NEGATIVE))
    if len(missing) == 1:
        raise element.error(f'{missing[0]} is missing; add it, or give time_constant for both.')
    return {}
