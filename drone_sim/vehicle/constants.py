"""Whole-vehicle constants. The attribute b of <a> under <drone_sim> is the property a.b."""

from collections.abc import Callable, Iterator

import numpy as np

from drone_sim.quantity import (
    FINITE,
    FRACTION,
    NOT_NEGATIVE,
    POSITIVE,
    XYZ,
    Array,
    Quantity,
    Range,
)
from drone_sim.vehicle.parts.earth import ATMOSPHERE_CONSTANTS, EARTH_CONSTANTS
from drone_sim.vehicle.parts.sensors import SENSOR_CONSTANTS, SENSORS
from drone_sim.vehicle.schema import Conflicts, Form, Schema

VEHICLE_CONSTANTS = (
    Quantity('drag.linear', 'N/(m/s)', 'Drag over airspeed, per body axis', NOT_NEGATIVE, XYZ),
    Quantity('drag.quadratic', 'N/(m/s)²', 'Drag over the square of the airspeed along that axis',
             NOT_NEGATIVE, XYZ),
    Quantity('drag.parasitic', 'N/(m/s)²',
             'Drag over the airspeed along that axis times the total', NOT_NEGATIVE, XYZ),
    Quantity('drag.angular', 'N·m/(rad/s)', 'Damping torque over body rate', NOT_NEGATIVE, XYZ),
    Quantity('contact.stiffness', 'N/m', 'Stiffness of each contact point', POSITIVE),
    Quantity('contact.damping', 'N/(m/s)', 'Damping of each contact point', NOT_NEGATIVE),
    Quantity('contact.friction', '1', 'Coulomb friction on the ground', NOT_NEGATIVE),
    Quantity('payload.mass', 'kg', 'A point mass that is carried; set it to 0 to drop it',
             NOT_NEGATIVE, required=True),
    Quantity('payload.position', 'm', 'Where the payload is, body frame', FINITE, XYZ,
             required=True),
    Quantity('slung_load.length', 'm', 'Length of its cable', NOT_NEGATIVE, required=True),
    Quantity('slung_load.mass', 'kg', 'A load on a cable; 0 is none', NOT_NEGATIVE, required=True),
    Quantity('slung_load.hook', 'm', 'Where the cable is fixed, body frame', FINITE, XYZ),
    Quantity('slung_load.radius', 'm', "Height of the load's centre while it is on the ground",
             NOT_NEGATIVE),
    Quantity('slung_load.drag', 'N/(m/s)²', "The load's drag over its airspeed squared",
             NOT_NEGATIVE),
    Quantity('buoyancy.volume', 'm³', 'Volume of the displaced air', NOT_NEGATIVE, required=True),
    Quantity('buoyancy.center', 'm', 'Centre of that volume, body frame', FINITE, XYZ),
    Quantity('wake.downwash', '1', "1: it has a wake and feels others', as its rotors' sizes "
             'say. It is a factor on what it feels.', NOT_NEGATIVE),
    Quantity('wake.ground_effect', '1', "Factor on the ground effect that its rotors' sizes give",
             NOT_NEGATIVE),
    Quantity('downwash.area', 'm²', 'How much it feels a wake: force·Δz² over the thrust above',
             NOT_NEGATIVE, required=True),
    Quantity('downwash.spread', '1', "Growth of its own wake's width with depth; 0 leaves it to "
             'wake.downwash',
             FRACTION, required=True),
    Quantity('downwash.focus', 'm', 'Depth from which that width grows', Range(-10, 10)),
    Quantity('battery.capacity_ah', 'A·h', 'Capacity; 0 is no battery', NOT_NEGATIVE,
             required=True),
    Quantity('battery.voltage_full', 'V', 'Voltage when full, at which rotors reach max_rpm',
             NOT_NEGATIVE, required=True),
    Quantity('battery.voltage_empty', 'V', 'Voltage with no load just before it is flat',
             NOT_NEGATIVE, required=True),
    Quantity('battery.resistance', 'Ω', 'Internal resistance', NOT_NEGATIVE),
    Quantity('battery.efficiency', '1', "The rotors' shaft power over the power that they draw",
             Range(0, 1, includes_low=False), default=1),
    Quantity('battery.idle_power', 'W', 'Power drawn by everything else', NOT_NEGATIVE),
    Quantity('esc.expo', '1', 'Thrust follows the throttle at 0, and the speed does at 1',
             FRACTION, default=1),
    Quantity('esc.pwm_min', 'µs', 'The pulse that means no throttle', NOT_NEGATIVE, default=1000),
    Quantity('esc.pwm_max', 'µs', 'The pulse that means full throttle', POSITIVE, default=2000),
    Quantity('esc.delay', 's', 'Time that a command takes to reach the motors', NOT_NEGATIVE),
    *EARTH_CONSTANTS,
    *ATMOSPHERE_CONSTANTS,
    *SENSOR_CONSTANTS,
)


def constants_of(tag: str) -> tuple[Quantity, ...]:
    return tuple(constant for constant in VEHICLE_CONSTANTS if constant.tag == tag)


def _battery_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    full, empty = value('voltage_full'), value('voltage_empty')
    if np.any((value('capacity_ah') > 0) & ((empty <= 0) | (full < empty))):
        yield ('A battery needs battery.voltage_empty above 0, and battery.voltage_full at least '
               'as high; give both.')


def _range_finder_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    if np.any((value('rate') > 0) & (value('max_range') <= value('min_range'))):
        yield 'A range finder needs range_finder.max_range above its min_range; raise it.'


def _optical_flow_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    if np.any((value('rate') > 0) & (value('max_range') <= value('min_range'))):
        yield 'An optical-flow sensor needs optical_flow.max_range above its min_range; raise it.'


def _magnetometer_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    if np.any((value('rate') > 0) & ~value('earth_field').any(axis=-1)):
        yield 'A magnetometer needs magnetometer.earth_field; give it, in tesla.'


def _slung_load_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    if np.any((value('mass') > 0) & (value('length') == 0)):
        yield 'A slung load needs slung_load.length above 0; for one with no cable, use a payload.'


def _esc_conflicts(value: Callable[[str], Array]) -> Iterator[str]:
    if np.any(value('pwm_max') <= value('pwm_min')):
        yield 'esc.pwm_max must be above esc.pwm_min; raise it.'


CONFLICTS: dict[str, Conflicts] = {
    'battery': _battery_conflicts, 'range_finder': _range_finder_conflicts,
    'magnetometer': _magnetometer_conflicts, 'esc': _esc_conflicts,
    'slung_load': _slung_load_conflicts, 'optical_flow': _optical_flow_conflicts}

_OWN_READINGS = {'airspeed': ('indicated',), 'motion_capture': ('pose',),
                 'optical_flow': ('flow', 'quality')}
SCHEMAS = {tag: Schema(tag, constants_of(tag), Form.SENSOR if tag in SENSORS else Form.SINGLE,
                       CONFLICTS.get(tag), _OWN_READINGS.get(tag, ()))
           for tag in dict.fromkeys(constant.tag for constant in VEHICLE_CONSTANTS)}
