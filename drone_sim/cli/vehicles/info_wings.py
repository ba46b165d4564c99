"""A vehicle's figures on its wings, in words."""


import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import Polar
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.summary import table

_ROLES = {(0,): 'aileron', (1,): 'elevator', (2,): 'rudder', (0, 1): 'elevon',
          (1, 2): 'V-tail surface'}
_NO_DRAG = 1000  # a glide ratio that only a lack of drag gives


def as_text(vehicle: Vehicle, polar: Polar) -> str:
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
