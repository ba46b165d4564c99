"""A lifting surface, and the <wing> element that describes it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from drone_sim.kernel.lanes import Real, minimum
from drone_sim.quantity import (
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    Array,
    Range,
    constant,
    constants_in,
    frozen,
)
from drone_sim.vehicle.lattice.planform import PLANFORM_ATTRIBUTES, Planform, read_planform
from drone_sim.vehicle.parts.servo import Linkage, Pushrod, read_pushrod
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

MAX_WINGS = 32
_OSWALD_FACTOR = 0.8
# Of what thin-aerofoil theory gives a plain flap, the boundary layer leaves about this much.
_FLAP_EFFICIENCY = 0.8
_SHARE = Range(0, 1, includes_low=False)
_CONTROL_SIZES = {'control_chord': 0.25, 'control_span': 1.0}
_USUAL_SPEED, _AIR_VISCOSITY = 15.0, 1.46e-5  # in m/s and m²/s
_ROUGHNESS = 1.35  # for the gaps, horns and joints of a small aircraft


class Spread(NamedTuple):
    """What comes of a wing's lift being spread over its planform. Rates are over the speed.

    The first two give lift coefficients, and the others torques over the force of one.
    """

    lift_by_roll: float = 0
    lift_by_pitch: float = 0
    roll_by_lift: float = 0
    roll_by_flap: float = 0
    roll_damping: float = 0
    pitch_by_lift: float = 0
    pitch_by_flap: float = 0
    pitch_damping: float = 0
    roll_by_slip: float = 0  # times the lift
    variance: float = 0  # of the lift's place along the span


@dataclass(frozen=True, eq=False)
class Surface:
    """Where a lifting surface is, in the body frame with every servo at zero."""

    link: str
    position: Array  # of the point at which its force acts
    forward: Array
    upward: Array
    control: Pushrod | None = None
    area: float = constant('m²', 'Area; 0 is a lost wing')


@dataclass(frozen=True, eq=False)
class Wing(Surface):
    """Its deflection is positive with the trailing edge down."""

    chord: float = constant('m', 'Mean chord')
    lift_slope: float = constant('1/rad', 'Lift coefficient over the angle of attack')
    cl0: float = constant('1', 'Lift coefficient at no angle of attack', FINITE)
    cd0: float = constant('1', 'Drag coefficient at no lift', default=0.012)
    cm0: float = constant('1', 'Moment coefficient about the quarter chord, nose up', FINITE)
    induced_drag: float = constant('1', 'Drag coefficient over the square of that of lift')
    broadside_drag: float = constant('1', 'Drag coefficient at 90°')
    stall_angle: float = constant('rad', 'Angle of attack, either way, at which the stall begins',
                                  Range(0, 1.3, includes_low=False), 0.22)
    control_lift: float = constant('1/rad', 'Lift coefficient over the deflection', FINITE)
    control_moment: float = constant('1/rad', 'Moment coefficient over the deflection', FINITE)
    control_drag: float = constant('1/rad²', 'Drag coefficient over the deflection squared')
    # The numbers that were given, with any span and aspect_ratio.
    stated: Mapping[str, float] = field(default_factory=dict, repr=False)
    flap_lift: float = field(default=0.0, repr=False)  # the usual control_lift over lift_slope
    planform: Planform | None = field(default=None, repr=False)
    spread: Spread = field(default=Spread(), repr=False)


WING_CONSTANTS = constants_in(Wing)


def read_wing(element: Element, tree: Tree, linkage: Linkage) -> Wing:
    element.allow_only(('link', 'xyz', 'rpy', 'span', 'aspect_ratio', 'joint', *_CONTROL_SIZES,
                        *PLANFORM_ATTRIBUTES, *(quantity.name for quantity in WING_CONSTANTS)))
    pose, chord = element.link_pose(tree.body_from_link), _size(element, 'chord')
    if ('span' in element) == ('area' in element):
        raise element.error('give its size as either span or area, beside the chord.')
    area = _size(element, 'area') if 'area' in element else chord * _size(element, 'span')
    control_sizes = [element.number_or(name, usual, _SHARE)
                     for name, usual in _CONTROL_SIZES.items()]
    planform = read_planform(element, pose, area / chord, chord, control_sizes[1])
    if planform and 'aspect_ratio' in element:
        raise element.error('the planform gives the aspect_ratio; remove that.')
    # A half lifts and drags as the whole wing does, and a fin nearly so on its fuselage.
    span = 2 * planform.reach if planform else area / chord
    ratio = element.number_or('aspect_ratio', span / chord, POSITIVE)
    stated = element.constants(WING_CONSTANTS)
    constants: dict[str, Any] = {
        'area': area, 'lift_slope': float(lift_slope(ratio)), 'induced_drag': induced_drag(ratio),
        'broadside_drag': broadside_drag(ratio), **stated}
    stated |= {name: element.number(name) for name in ('span', 'aspect_ratio') if name in element}
    if planform:
        thickness = min(element.number_or('thickness', 0.1, NOT_NEGATIVE), 0.4)
        # Hoerner's factor for an aerofoil.
        constants.setdefault('cd0', 2 * skin_drag(chord) * (1 + 2 * thickness + 60 * thickness**4))
        stated['aspect_ratio'] = ratio
    forward, left, upward = pose.rotation.T
    control = None
    if 'joint' in element:
        control = _aimed(read_pushrod(element, 'joint', linkage), left, element)
        flap = _plain_flap(*control_sizes)
        flap['control_lift'] = flap['flap_lift'] * constants['lift_slope']
        constants = flap | constants
    elif idle := [name for name in element.xml.attrib if name.startswith('control_')]:
        raise element.error(f'{idle[0]} has no effect without a control surface; name its joint, '
                            'as joint="...".')
    return Wing(element.text('link'), frozen(pose.position), frozen(forward), frozen(upward),
                control, **constants, stated=stated, planform=planform)


def _size(element: Element, name: str) -> float:
    if (size := element.number(name)) < 1e-9:
        raise element.error(f'{name} is {size:g}, so the wing has no area; give its size, in '
                            f'{"m²" if name == "area" else "m"}.')
    return size


def _aimed(pushrod: Pushrod, left: Array, element: Element) -> Pushrod:
    """The joint's axis says which way the trailing edge goes, as it does in the picture."""
    if abs(along := float(pushrod.axis @ left)) < 0.3:
        raise element.error(f'the joint "{element.text("joint")}" does not turn about the span, '
                            "which is the wing's y; correct its axis, or the wing's rpy.")
    return Pushrod(pushrod.servo, -float(np.sign(along)) * pushrod.gearing, pushrod.axis)


def skin_drag(length: float) -> float:
    """Over the wetted area: Prandtl's turbulent friction, at a usual speed."""
    return float(_ROUGHNESS * 0.074 / (_USUAL_SPEED * length / _AIR_VISCOSITY)**0.2)


def lift_slope(aspect_ratio: Real) -> Real:
    """Helmbold's."""
    return math.tau * aspect_ratio / (2 + np.sqrt(aspect_ratio * aspect_ratio + 4))


def induced_drag(aspect_ratio: Real) -> Real:
    """Prandtl's."""
    return 1 / (math.pi * _OSWALD_FACTOR * aspect_ratio)


def broadside_drag(aspect_ratio: Real) -> Real:
    """Viterna's fit to flat plates."""
    return 1.11 + 0.018 * minimum(aspect_ratio, 50.0)


def _plain_flap(chord_share: float, span_share: float) -> dict[str, float]:
    """Glauert's thin aerofoil, and McCormick's fit for the drag."""
    hinge, share = math.acos(2 * chord_share - 1), _FLAP_EFFICIENCY * span_share
    return {'flap_lift': share * (1 - (hinge - math.sin(hinge)) / math.pi),
            'control_moment': -share / 2 * math.sin(hinge) * (1 - math.cos(hinge)),
            'control_drag': 1.7 * chord_share**1.38 * span_share}
