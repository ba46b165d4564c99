"""A vehicle's performance, in words and as JSON."""

import math
from dataclasses import replace
from typing import Any

from drone_sim.analysis.performance import FASTEST, Performance
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.summary import finite_or_none, table

_NOT_FOUND = 'not found: at speed, no rotor speeds were found that balance it'
_NEEDS_BATTERY = 'needs a <battery>, and rotors with a torque'


def with_battery_warning(vehicle: Vehicle, figures: Performance | None) -> Vehicle:
    """A description's own checks know nothing of the sag."""
    if (figures and figures.hover_power is not None) or not vehicle.can_balance or (
            vehicle.hover_rpm > vehicle.max_rpm).any() or (
            'battery.capacity_ah' not in vehicle.constants):
        return vehicle
    return replace(vehicle, warnings=(
        *vehicle.warnings, 'It cannot hover: under that load, even a full battery sags too far. '
        'Lighten it, or check battery.resistance.'))


def as_json(figures: Performance | None) -> dict[str, Any]:
    return {'performance': figures and {
        name: value.tolist() if name in ('speeds', 'powers') else value and finite_or_none(value)
        for name, value in vars(figures).items()}}


def as_text(vehicle: Vehicle, figures: Performance) -> str:
    def speed(value: float) -> str:
        return _NOT_FOUND if math.isnan(value) else f'{value:.3g} m/s' if value < math.inf else (
            f'nothing limits it below {FASTEST:g} m/s')

    best = speed(figures.best_range_speed) if figures.best_range_speed else (
        _NOT_FOUND if math.isnan(figures.top_speed) else 'none, since speed costs no power')
    hovering = [] if figures.climb_rate is None else [
        ('climb rate', speed(figures.climb_rate)),
        ('hover power', f'{figures.hover_power:.4g} W {power_source(vehicle)}'),
        ('hover current',
         f'{figures.hover_current:.3g} A' if figures.hover_current else _NEEDS_BATTERY),
        ('endurance', f'{figures.endurance / 60:.3g} min in hover, with no reserve'
         if figures.endurance else _NEEDS_BATTERY)]
    lines = ['Estimated performance, in steady flight through still air at sea level:', *table([
        ('top speed', speed(figures.top_speed) + ', on its wings' * figures.is_wing_borne),
        *hovering,
        ('best range at', f'{best}, for {figures.range / 1e3:.3g} km' if figures.range else best),
    ])]
    if lacks := _lacks(vehicle):
        lines.append(f'  Speed comes too easily here: {"; ".join(lacks)}.')
    return '\n'.join(lines)


def power_source(vehicle: Vehicle) -> str:
    return 'from the battery' if 'battery.capacity_ah' in vehicle.constants else 'at the shafts'


def _lacks(vehicle: Vehicle) -> list[str]:
    keeps_thrust = not any(rotor.feels_airflow or rotor.zero_thrust_airspeed or rotor.drag_axial
                           for rotor in vehicle.rotors)
    has_drag = vehicle.wings or any(f'drag.{name}' in vehicle.constants
                                    for name in ('linear', 'quadratic', 'parasitic'))
    return [*['the rotors keep their thrust at any airspeed, so give them a pitch'] * keeps_thrust,
            *['the body has no drag, so add <drag from_shapes="true"/>'] * (not has_drag)]
