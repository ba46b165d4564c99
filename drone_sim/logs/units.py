"""The units that a measurement may come in, and the options with which users name them."""

import functools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import RADPS_PER_RPM, STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle

_DEGREE, _GRAM_FORCE = math.pi / 180, STANDARD_GRAVITY / 1000
_LENGTHS = {'m': 1.0, 'cm': 0.01, 'mm': 0.001, 'ft': 0.3048}
OF_FULL_SPEED = -1.0  # in place of a factor, for speeds from 0 to 1

# By group, the factor to SI; for rotors, to rpm.
UNITS: dict[str, dict[str, float]] = {
    'time': {'s': 1, 'ms': 1e-3, 'us': 1e-6, 'ns': 1e-9},
    'position': _LENGTHS,
    'slung_load.position': _LENGTHS,
    'servos': {'rad': 1, 'deg': _DEGREE},
    'velocity': {**{f'{name}/s': size for name, size in _LENGTHS.items()}, 'km/h': 1 / 3.6},
    'orientation': {'1': 1},
    'attitude': {'rad': 1, 'deg': _DEGREE},
    'angular_velocity': {'rad/s': 1, 'deg/s': _DEGREE, 'mrad/s': 1e-3},
    'specific_force': {'m/s^2': 1, 'g': STANDARD_GRAVITY, 'mg': STANDARD_GRAVITY / 1000},
    'rotors': {'rpm': 1, 'rad/s': 1 / RADPS_PER_RPM, 'Hz': 60, 'krpm': 1000,
               'fraction': OF_FULL_SPEED},
    'thrust': {'N': 1, 'mN': 1e-3, 'g': _GRAM_FORCE, 'kg': STANDARD_GRAVITY,
               'lbf': 453.59237 * _GRAM_FORCE, 'oz': 28.349523 * _GRAM_FORCE},
    'voltage': {'V': 1, 'mV': 1e-3},
    'current': {'A': 1, 'mA': 1e-3},
    'torque': {'N*m': 1, 'N*cm': 0.01, 'N*mm': 1e-3, 'mN*m': 1e-3, 'kgf*m': STANDARD_GRAVITY,
               'gf*cm': _GRAM_FORCE / 100},
}
_SPELLINGS = ((r'µ|μ', 'u'), (r'°|degrees?', 'deg'), (r'radians?', 'rad'), (r'met(er|re)s?', 'm'),
              (r'sec(ond)?s?', 's'), (r'^milli', 'm'), (r'^micro', 'u'), (r'^nano', 'n'),
              (r'volts?$', 'v'), (r'amp(ere)?s?$', 'a'),
              (r'newtons?', 'n'), (r'^grams?$|^gf$', 'g'), (r'^kgf$', 'kg'), (r'^lbs?$', 'lbf'),
              (r'^dps$', 'degs'), (r'^rps$|^revs$', 'hz'), (r'^1min$|^revmin$', 'rpm'),
              (r'(?<=..)per|(?<=[md])p(?=s$)', ''), (r'^mp?s[2s]$', 'ms2'))


def unit_factor(group: str, spelling: str) -> float | None:
    return {_plain(name): factor for name, factor in UNITS[group].items()}.get(_plain(spelling))


@functools.lru_cache
def _plain(spelling: str) -> str:
    text = re.sub(r'[^a-z0-9µμ°]', '', spelling.lower().replace('/s²', '/s2'))
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def in_rpm(place: str, speeds: Array, factor: float, vehicle: Vehicle) -> Array:
    if factor != OF_FULL_SPEED:
        return abs(speeds) * factor  # Some logs give the spin as a sign.
    if not np.isfinite(vehicle.max_rpm).all() or np.nanmax(speeds) > 1.001:
        raise InputError(f'{place}: a fraction runs from 0 to 1, and needs the max_rpm of each '
                         'rotor; check the unit and the description.')
    least = np.array([rotor.min_rpm for rotor in vehicle.rotors])
    return (least + speeds * (vehicle.max_rpm - least)) * (speeds > 0)


def ask_for_unit(place: str, group: str, why: str) -> InputError:
    first, *others = UNITS[group]
    return InputError(f'{place}: {why}; add --unit {group}={first} (or {", ".join(others)}).')


@dataclass(frozen=True)
class Hints:
    """What the user says about the files."""

    columns: Mapping[str, str] = field(default_factory=dict)  # a header for each role
    units: Mapping[str, str] = field(default_factory=dict)  # by group
    frame: str | None = None  # enu or ned
    namespace: str | None = None
    commands: str | None = None  # held or sampled

    def __post_init__(self) -> None:
        for group, spelling in self.units.items():
            if group not in UNITS:
                raise InputError(f'--unit names "{group}". {suggest(group, UNITS)}')
            if unit_factor(group, spelling) is None:
                raise ask_for_unit('--unit', group, f'"{spelling}" is no unit of {group}')

    def factor(self, group: str) -> float | None:
        return unit_factor(group, self.units[group]) if group in self.units else None
