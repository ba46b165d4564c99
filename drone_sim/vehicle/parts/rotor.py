"""A rotor, and the <rotor> element that describes it."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from drone_sim.quantity import (
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    RADPS_PER_RPM,
    SWITCH,
    Array,
    Range,
    constant,
    constants_in,
    frozen,
)
from drone_sim.vehicle.parts.propeller import (
    TABLES,
    per_rpm2,
    read_tables,
    static_coefficients,
    usual_spin_inertia,
)
from drone_sim.vehicle.parts.servo import read_channel
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

MAX_ROTORS = 16
COEFFICIENTS = {'ct': 'kf_per_rpm2', 'cp': 'km_per_rpm2'}  # and what each gives
LAGS = ('time_constant_up', 'time_constant_down')
NEEDS_BATTERY = 'kv needs a voltage; add a <battery>, with its capacity.'
PITCH_OR_TABLE = 'pitch and ct_table both say how the thrust follows the airflow; keep one.'


@dataclass(frozen=True, eq=False)
class Rotor:
    """One rotor. Its position and unit axis are in the body frame."""

    link: str
    joint: str | None
    position: Array
    axis: Array
    spin: str
    kf_per_rpm2: float = constant('N/rpm²', 'Thrust over speed squared', POSITIVE)
    km_per_rpm2: float = constant('N·m/rpm²', 'Reaction torque over speed squared')
    max_rpm: float = constant('rpm', 'Highest speed', POSITIVE, math.inf)
    min_rpm: float = constant('rpm', 'Lowest running speed; a command of 0 still stops it')
    time_constant_up: float = constant('s', 'Lag of the speed while it rises')
    time_constant_down: float = constant('s', 'Lag of the speed while it falls')
    diameter: float = constant('m', 'Diameter of the propeller')
    spin_inertia: float = constant('kg·m²', 'Inertia of all that spins, about the axis')
    drag_in_plane: float = constant('N/(rad/s)/(m/s)', 'Drag across the axis')
    drag_axial: float = constant('N/(rad/s)/(m/s)', 'Drag along the axis')
    translational_lift: float = constant('N/(m/s)²', 'Extra thrust from airspeed across the axis')
    flapping: float = constant(
        'N·m/(rad/s)/(m/s)', 'Moment that tips the leading edge down; up if negative', FINITE)
    rolling_moment: float = constant(
        'N·m/(rad/s)/(m/s)', 'Moment that lifts the side of the advancing blade', FINITE)
    ground_effect: float = constant('1', 'Strength of the extra thrust near the ground')
    pitch: float = constant('m', "The propeller's pitch; with it, thrust follows the airflow")
    resistance: float = constant('Ω', "The motor's resistance, with that of its ESC and wires")
    idle_current: float = constant('A', "The motor's current with no load")
    kv: float = constant('rpm/V', "The motor's speed per volt; 0 leaves the motor out")
    reversible: float = constant('1', '1: a negative command turns it backwards', SWITCH)
    coaxial_loss: float = constant(
        '1', 'Share of its thrust that it loses, if a rotor is right above it', Range(0, 0.9))
    zero_thrust_airspeed: float = constant(
        'm/s', 'Airspeed along the axis, either way, at which thrust has faded away; 0 is never')
    # Rows of the advance ratio, and of thrust and torque over their static values.
    table: Array | None = field(default=None, repr=False)
    body_spin: bool = True  # whether the body's turning adds to its speed, for that table
    estimated: tuple[str, ...] = ()  # the constants that were not stated, and follow from others
    channel: int = 0  # an autopilot's output, from 1; 0 is the next that is free
    # The numbers that were given, with the blades and any of COEFFICIENTS.
    stated: Mapping[str, float] = field(default_factory=dict, repr=False)

    @property
    def feels_airflow(self) -> bool:
        """Whether it has a pitch or a table, so that its thrust follows the airflow."""
        return self.pitch > 0 or self.table is not None

    @property
    def spin_sign(self) -> float:
        """+1 if it turns about its own +z, which is ccw."""
        return 1.0 if self.spin == 'ccw' else -1.0


# Each is at once a field of Rotor, an attribute of <rotor> and a property under rotor.N.
ROTOR_CONSTANTS = constants_in(Rotor)

_ATTRIBUTES = ('link', 'xyz', 'rpy', 'spin', 'time_constant', 'kf_per_radps2', 'km_per_radps2',
               'ct', 'cp', 'blades', 'channel', 'body_spin', *TABLES,
               *(quantity.name for quantity in ROTOR_CONSTANTS))


def read_rotor(element: Element, tree: Tree) -> Rotor:
    element.allow_only(_ATTRIBUTES)
    pose, link = element.link_pose(tree.body_from_link), element.text('link')
    spin = element.xml.get('spin', '').strip()
    if spin.lower() not in ('cw', 'ccw'):
        said = f'"{spin}"' if spin else 'missing'
        raise element.error(f'spin is {said}; use "cw" or "ccw", as seen from above.')

    stated: dict[str, Any] = element.constants(ROTOR_CONSTANTS)
    stated |= _read_other_forms(element) | _read_lag(element)
    table = None
    if any(name in element for name in TABLES):
        if stated.get('pitch'):
            raise element.error(PITCH_OR_TABLE)
        table, static = read_tables(element)
        stated = static | stated
    elif 'body_spin' in element:
        raise element.error('body_spin has no effect without a ct_table; remove it.')
    body_spin = 'body_spin' not in element or element.flag('body_spin')
    constants = _from_coefficients(element, stated) | {
        name: value for name, value in stated.items() if name not in COEFFICIENTS}
    stated['blades'] = element.number_or('blades', 2, Range(1, 12, whole=True))
    estimates = {name: value
                 for name, value in _estimates(element, constants, stated['blades']).items()
                 if name not in constants}
    if 'kf_per_rpm2' not in constants | estimates:
        raise element.error('the thrust constant is missing; give kf_per_rpm2, kf_per_radps2, '
                            'or diameter with ct or pitch.')
    joint = tree.joint_above.get(link)
    spins = joint and joint.spins_about(element.pose().rotation[:, 2])
    rotor = Rotor(link, joint.name if joint and spins else None, frozen(pose.position),
                  frozen(pose.rotation[:, 2]), spin.lower(), **constants | estimates,
                  table=table, body_spin=body_spin, estimated=tuple(estimates),
                  channel=read_channel(element), stated=stated)
    for conflict in rotor_conflicts(lambda name: getattr(rotor, name)):
        raise element.error(conflict)
    if (rotor.resistance or rotor.idle_current) and not rotor.kv:
        raise element.error('resistance and idle_current have no effect without kv; add that.')
    if rotor.zero_thrust_airspeed and rotor.feels_airflow:
        raise element.error('with a pitch or a table, the thrust already falls in a climb; remove '
                            'zero_thrust_airspeed.')
    return rotor


def rotor_conflicts(value: Callable[[str], Array | float]) -> Iterator[str]:
    """Constants that are valid alone but not together. Values may be arrays."""
    if np.any(value('min_rpm') > value('max_rpm')):
        yield 'min_rpm is above max_rpm; lower it.'
    for name, needed in (('ground_effect', 'diameter'), ('pitch', 'diameter'),
                         ('kv', 'resistance')):
        if np.any((value(name) > 0) & (value(needed) == 0)):
            yield f'{name} needs the {needed}; give that too.'
    if np.any(value('pitch') > 3 * value('diameter')):
        yield 'pitch is over three times the diameter; give it in m, not inches.'


def _read_other_forms(element: Element) -> dict[str, float]:
    """The thrust and torque constants that aren't given per rpm²."""
    constants = {}
    for name, coefficient, valid in (('kf', 'ct', POSITIVE), ('km', 'cp', NOT_NEGATIVE)):
        per_radps2 = f'{name}_per_radps2'
        given = [form for form in (f'{name}_per_rpm2', per_radps2, coefficient) if form in element]
        if len(given) > 1:
            raise element.error(f'{given[0]} and {given[1]} state the same thing; keep one.')
        if given == [per_radps2]:
            constants[f'{name}_per_rpm2'] = element.number(per_radps2, valid) * RADPS_PER_RPM**2
        elif given == [coefficient]:
            constants[coefficient] = element.number(coefficient, valid)
    return constants


def _from_coefficients(element: Element, numbers: dict[str, float]) -> dict[str, float]:
    return {constant: float(per_rpm2(name, element.number('diameter', POSITIVE), numbers[name]))
            for name, constant in COEFFICIENTS.items() if name in numbers}


def _estimates(element: Element, stated: dict[str, float], blades: float) -> dict[str, float]:
    """What would follow from the pitch and the KV. The lag needs the whole vehicle."""
    estimates = {}
    if stated.get('pitch'):
        pitch_ratio = stated['pitch'] / element.number('diameter', POSITIVE)
        ct, cp = static_coefficients(pitch_ratio, blades)
        estimates = _from_coefficients(element, {'ct': ct, 'cp': cp})
        if 'kf_per_rpm2' in stated:  # which says more of its blades than their number does
            estimates['km_per_rpm2'] *= stated['kf_per_rpm2'] / estimates['kf_per_rpm2']
    if stated.get('kv') and LAGS[0] not in stated:
        if not stated.get('spin_inertia', stated.get('diameter')):
            raise element.error("a motor's lag follows from kv and what it has to spin up; give "
                                'spin_inertia or diameter, or else time_constant.')
        estimates |= dict.fromkeys(LAGS, 0.0)
        estimates['spin_inertia'] = usual_spin_inertia(stated.get('diameter', 0))
    return estimates


def _read_lag(element: Element) -> dict[str, float]:
    """Let time_constant stand for each direction that has no time of its own."""
    missing = [name for name in LAGS if name not in element]
    if 'time_constant' in element:
        if not missing:
            raise element.error('time_constant has no effect beside time_constant_up and '
                                'time_constant_down; remove it.')
        return dict.fromkeys(missing, element.number('time_constant', NOT_NEGATIVE))
    if len(missing) == 1:
        raise element.error(f'{missing[0]} is missing; add it, or give time_constant for both.')
    return {}
