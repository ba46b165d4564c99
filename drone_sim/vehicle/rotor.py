"""A rotor, and the <rotor> element that describes it."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

from drone_sim.quantity import (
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
    if constants.get('min_rpm', 0) > constants.get('max_rpm', math.inf):
        raise element.error('min_rpm is above max_rpm; lower it.')
    joint = tree.joint_above.get(link)
    return Rotor(link, joint.name if joint and joint.kind == 'continuous' else None,
                 frozen(pose.position), frozen(pose.rotation[:, 2]), spin.lower(), **constants)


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
