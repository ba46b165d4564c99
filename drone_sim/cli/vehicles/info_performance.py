"""A vehicle's performance, and its figures on its wings, in words."""

import math
from dataclasses import replace

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.performance import FASTEST, Performance
from drone_sim.analysis.polar import Polar
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.summary import table

_NOT_FOUND = 'not found: at speed, no rotor speeds were found that balance it'
_NEEDS_BATTERY = 'needs a <battery>, and rotors with a torque'
_ROLES = {(0,): 'aileron', (1,): 'elevator', (2,): 'rudder', (0, 1): 'elevon',
          (1, 2): 'V-tail surface'}
_NO_DRAG = 1000  # a glide ratio that only a lack of drag gives


def with_battery_warning(vehicle: Vehicle, figures: Performance | None) -> Vehicle:
    """A description's own checks know nothing of the sag."""
    has_battery = 'battery.capacity_ah' in vehicle.constants
    hovers = figures and figures.hover_power is not None
    if (hovers or not has_battery or not vehicle.can_balance
            or (vehicle.hover_rpm > vehicle.max_rpm).any()):
        return vehicle
    return replace(vehicle, warnings=(
        *vehicle.warnings, 'It cannot hover: under that load, even a full battery sags too far. '
        'Lighten it, or check battery.resistance.'))


def as_text(vehicle: Vehicle, figures: Performance) -> str:
    top = _speed(figures.top_speed)
    rows = [('top speed', f'{top}, on its wings' if figures.is_wing_borne else top)]
    if figures.climb_rate is not None:
        current, endurance = figures.hover_current, figures.endurance
        rows += [('climb rate', _speed(figures.climb_rate)),
                 ('hover power', f'{figures.hover_power:.4g} W {power_source(vehicle)}'
                  + _likely(figures.hover_power_range, 1, 'W')),
                 ('hover current', f'{current:.3g} A' if current else _NEEDS_BATTERY),
                 ('endurance', f'{endurance / 60:.3g} min in hover, with no reserve'
                  + _likely(figures.endurance_range, 60, 'min') if endurance else _NEEDS_BATTERY)]
    best = _NOT_FOUND if math.isnan(figures.top_speed) else 'none, since speed costs no power'
    if figures.best_range_speed:
        best = _speed(figures.best_range_speed)
    if figures.range:
        best += f', for {figures.range / 1e3:.3g} km'
    lines = ['Estimated performance, in steady flight through still air at sea level:',
             *table([*rows, ('best range at', best)])]
    if lacks := _lacks(vehicle):
        lines.append(f'  Speed comes too easily here: {"; ".join(lacks)}.')
    return '\n'.join(lines)


def _likely(ends: Array | None, per_unit: float, unit: str) -> str:
    if ends is None:
        return ''
    low, high = (f'{float(f"{end / per_unit:.2g}"):g}' for end in ends)
    return f'; likely {low} to {high} {unit}'


def power_source(vehicle: Vehicle) -> str:
    return 'from the battery' if 'battery.capacity_ah' in vehicle.constants else 'at the shafts'


def _speed(value: float) -> str:
    if math.isnan(value):
        return _NOT_FOUND
    return f'{value:.3g} m/s' if value < math.inf else f'nothing limits it below {FASTEST:g} m/s'


def _lacks(vehicle: Vehicle) -> list[str]:
    lacks = []
    if not any(rotor.feels_airflow or rotor.zero_thrust_airspeed or rotor.drag_axial
               for rotor in vehicle.rotors):
        lacks.append('the rotors keep their thrust at any airspeed, so give them a pitch')
    has_drag = any(f'drag.{name}' in vehicle.constants
                   for name in ('linear', 'quadratic', 'parasitic'))
    if not (has_drag or vehicle.wings or vehicle.formulas.loads):
        lacks.append('the body has no drag, so add <drag from_shapes="true"/>')
    return lacks


def wings_as_text(vehicle: Vehicle, polar: Polar) -> str:
    behind, controls = polar.neutral_point, flight_controls(vehicle)
    margin = 'no chord is stated' if polar.static_margin is None else (
        f'{polar.static_margin:.1%} of the mean chord')
    glide = 'endless, since it has no drag at some angle'
    if polar.glide_ratio < _NO_DRAG:
        glide = f'{polar.glide_ratio:.3g}, at {polar.glide_speed:.3g} m/s'
    rows = [('stall speed', f'{polar.stall_speed:.3g} m/s, at an angle of attack of '
             f'{polar.stall_angle:.2f} rad'),
            ('glide ratio', glide),
            ('static margin', f'{margin}; the neutral point is {1000 * abs(behind):.3g} mm '
             f'{"behind" if behind > 0 else "ahead of"} the centre of mass')]
    moved = [tuple(np.flatnonzero(row).tolist()) for row in controls.mix]
    if roles := [f'{servo} {_ROLES[axes]}' for servo, axes in enumerate(moved) if axes in _ROLES]:
        rows.append(('servos', ', '.join(roles)))
    lines = ['On its wings, with the rotors stopped, in still air at sea level:', *table(rows)]
    if behind < 0:
        lines.append('  It is unstable in pitch; move the centre of mass forward.')
    return '\n'.join(lines)
