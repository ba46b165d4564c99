"""What no firmware can fly, and why."""

from typing import TYPE_CHECKING

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.autopilot.layout import ALIGNED, Kind

if TYPE_CHECKING:
    from drone_sim.autopilot.airframe import Airframe

_HIGHEST_HOVER = 0.9
_REMEDIES = (('roll', 'place rotors to both sides'), ('pitch', 'place rotors ahead and behind'),
             ('yaw', 'state their torque constants, and let neighbours spin opposite ways'))


def check_wings(airframe: 'Airframe') -> None:
    vehicle, refuse = airframe.vehicle, airframe.refusal
    controls = flight_controls(vehicle)
    if not polar_of(vehicle):
        raise refuse('its wings give no lift; check them with drone-sim info.')
    if not controls.pushes.any() or np.isinf(vehicle.max_rpm).any():
        raise refuse('it needs a rotor that pushes it forward, with a max_rpm; add that.')
    nose = vehicle.wings.body_from_nose
    if airframe.kind is Kind.TAILSITTER:
        if nose[0, 2] != -1:
            raise refuse("in a hover, a tailsitter's belly has to face along the body's x axis; "
                         "turn the body's frame about z.")
        return  # Its rotors turn it about any axis that has no surface.
    for index, axis in enumerate(('roll', 'pitch')):
        if not controls.mix[:, index].any():
            raise refuse(f'no surface controls its {axis}; add one, with a <servo>.')
    if airframe.kind is not Kind.AEROPLANE and nose[0, 0] != 1:
        raise refuse("its wings don't point along the body's x axis; turn the body's frame.")


def check_hover(airframe: 'Airframe', most_outputs: int) -> None:
    rotors, effect, refuse = airframe.copter.rotors, airframe.effect, airframe.refusal
    if airframe.is_twin_tailsitter:
        if (airframe.washed_torques[1:] <= 0).any():
            raise refuse('it hovers on two rotors, and no surfaces in their wash control its '
                         'pitch and yaw; put elevons behind them, on wings with a planform.')
    elif len(rotors) < max(airframe.rotor_axes + 1, 3):
        raise refuse(f'it has {len(rotors)} rotors for hovering, and the mixer that is written '
                     'takes four, or three with a servo that tilts one for yaw; add those.')
    for index, rotor in enumerate(rotors):
        if rotor.axis[2] < ALIGNED:
            raise refuse(f"rotor {index} leans more than 45° from the body's z axis, and its "
                         'mixer is for rotors that lift; turn that rotor, or leave it out.')
    if airframe.count > most_outputs:
        raise refuse(f'it has {most_outputs} outputs, too few even for pairs of rotors that spin '
                     'the same way; use as many cw rotors as ccw ones.')
    rows = effect[2:] / np.maximum(abs(effect[2:]).max(axis=1, keepdims=True), 1e-12)
    for count, (axis, remedy) in enumerate(_REMEDIES[:airframe.rotor_axes], 2):
        if np.linalg.matrix_rank(rows[:count], tol=0.05) < count:
            raise refuse(f'its rotors cannot control {axis} by itself; {remedy}.')
    if airframe.hover_shares.min() <= 0:
        raise refuse('no mix of its rotors lifts it without turning it; check their spins and the '
                     'centre of mass, with drone-sim info.')
    if (share := airframe.hover_shares.max()) > _HIGHEST_HOVER:
        raise refuse(f"hovering takes {share:.0%} of a rotor's thrust, which leaves too little "
                     'for control; lighten it, or raise max_rpm.')
