"""How a propeller's thrust and torque follow the airflow, from its pitch.

The blades screw through the air at a speed s, and give no thrust when the air comes as fast. The
form is that of blade elements with momentum inflow, written to stay finite at any speed.
Its numbers were fitted to half of the propellers in UIUC's database; docs/propellers.md has more.
"""

import math

from drone_sim.kernel.elementary import TINY_SQUARE, clamp
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    Vector,
    lanes,
    sqrt,
    where,
)
from drone_sim.kernel.vectors import (
    ZERO,
    add,
    add_cross,
    add_scaled,
    dot,
    scale,
)
from drone_sim.physics.model import FORCES, LATER_STAGES, Model, Phase
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import apply_wrench, hub_airspeed
from drone_sim.quantity import RADPS_PER_RPM, STANDARD_DENSITY, Quantity

_TORQUE_SLOPE, _TORQUE_BEND = 0.23, 0.91
# These act only in descent and in forward flight, and come from a racing quad's logs.
_INFLOW, _INDUCED_DRAG, _BLADE_DRAG = 0.8, 0.4, 0.25
# The true induced speed is that of _INFLOW over 0.8, and costs 15% more than an even one would.
_INDUCED_SPEED, _REST_OF_INFLOW = 1.15 / _INFLOW, 1 / _INFLOW**2 - 1
_GLAUERT = 0.27  # At x times that speed, 1/(1 + 0.27·x²) is the root of his equation, within 0.04.

# The torque that the airflow adds to km·n², as the motor and the battery see it.
AIRFLOW_STATE = {'rotor.airflow_torque': 1}


def rpm_through_air(tile: Tile, rotor: Tile, i: Lane, spin_sign: Real) -> Real:
    """The body's own spin adds to the rotor's, unless the sign is 0."""
    body_rpm = scale(1 / RADPS_PER_RPM, tile.rate_body[i])
    return rotor.rpm[i] + spin_sign * dot(body_rpm, rotor.axis[i])


def apply_added(tile: Tile, phase: int, by_table: bool) -> None:
    """Each rotor's added_force and added_torque, which are for standard air."""
    for i in lanes(tile):
        density, force, torque = tile.density_ratio[i], ZERO, ZERO
        for rotor in tile.rotors:
            force = add(force, rotor.added_force[i])
            if phase not in LATER_STAGES:
                rotor.thrust[i] += density * dot(rotor.added_force[i], rotor.axis[i])
            torque = add_cross(add_scaled(torque, rotor.added_torque[i], rotor.twist[i]),
                               rotor.arm[i], rotor.added_force[i])
        apply_wrench(tile, i, scale(density, force), scale(density, torque))
    # Once a step, and after a reset: reading the state must not change the flight.
    if phase in (Phase.STAGE_0, Phase.START):
        for rotor in tile.rotors:
            if (rotor.table_end[0] > 0.0) == by_table:
                for i in lanes(tile):
                    is_due = (tile.step_count[i] if phase == Phase.START else 0.0) == 0.0
                    rotor.airflow_torque[i] = where(
                        is_due, tile.density_ratio[i] * rotor.added_torque[i],
                        rotor.airflow_torque[i])


def _flow(tile: Tile, rotor: Tile, i: Lane) -> tuple[Real, Real, Vector, Real, Real]:
    """The blades' speed, the airspeed along the axis and across it, and the flow through the disc.

    The last is the whole speed of that flow.
    """
    lead, inflow = rotor.blades[i][0:2]
    axial, in_plane = hub_airspeed(tile, rotor, i, tile.propeller_airspeed[i])
    screw = lead * rpm_through_air(tile, rotor, i, rotor.spin_sign[i])
    through = axial + inflow * screw
    return screw, axial, in_plane, through, sqrt(dot(in_plane, in_plane) + through * through)


def _drag(screw: Real, through: Real) -> Real:
    return _INDUCED_DRAG * abs(through) + _BLADE_DRAG * abs(screw)


def _thrust(rotor: Tile, i: Lane, screw: Real, axial: Real, flow: Real) -> Real:
    inflow, bend = rotor.blades[i][1:3]
    return (screw - axial) * (abs(screw) + bend * (flow - inflow * abs(screw)))


def _sideways_torque(tile: Tile, rotor: Tile, i: Lane) -> Real:
    """Air from the side changes the power by what momentum theory says.

    The induced speed falls to the share ahead/whole, and the work against the drag is no longer
    the shaft's. The torque is that power over the speed, but fades as the rotor stops.
    """
    _, inflow, bend, _, _, power_gain = rotor.blades[i]
    screw, axial, in_plane, through, flow = _flow(tile, rotor, i)
    across, slip = dot(in_plane, in_plane), screw - axial
    gained, induced = slip * bend * (flow - abs(through)), _INDUCED_SPEED * inflow * slip
    ahead = through * through + _REST_OF_INFLOW * (inflow * screw) * (inflow * screw)
    whole = ahead + _GLAUERT * across
    power_by_whole = (whole * (gained * (axial + induced) - _drag(screw, through) * across)
                      - _GLAUERT * across * induced * _thrust(rotor, i, screw, axial, flow))
    return power_gain * power_by_whole * screw / (whole * (screw * screw + across) + TINY_SQUARE)


def _beyond_static(tile: Tile, rotor: Tile, i: Lane) -> tuple[Vector, Real]:
    """The force at the hub and the torque that the airflow adds, in standard air."""
    lead, _, _, thrust_gain, torque_gain, _ = rotor.blades[i]
    screw, axial, in_plane, through, flow = _flow(tile, rotor, i)
    still = lead * rotor.rpm[i]
    static = still * abs(still)
    thrust = _thrust(rotor, i, screw, axial, flow) - static
    torque = (abs(screw) * (screw + _TORQUE_SLOPE * axial) - static
              - _TORQUE_BEND * axial * abs(axial))
    return (add_scaled(scale(-thrust_gain * _drag(screw, through), in_plane), thrust_gain * thrust,
                       rotor.axis[i]), torque_gain * torque + rotor.sideways_torque[i])


def propeller(tile: Tile, phase: int) -> None:
    """It has several short loops, since a processor overlaps those better than one long one."""
    for i in lanes(tile):
        tile.propeller_airspeed[i] = airspeed_body(tile, i)
    for rotor in tile.rotors:
        for i in lanes(tile):
            if phase not in LATER_STAGES:  # It is small, and is held over a step.
                rotor.sideways_torque[i] = _sideways_torque(tile, rotor, i)
            rotor.added_force[i], rotor.added_torque[i] = _beyond_static(tile, rotor, i)
    apply_added(tile, phase, False)


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            is_on, kf = rotor.pitch[i] > 0.0, rotor.kf_per_rpm2[i]
            diameter = where(is_on, rotor.diameter[i], 1.0)
            lead = (0.192 * diameter + 0.895 * rotor.pitch[i]) / 60  # m/s per rpm
            share = where(is_on, rotor.efficiency[i], 0.0) / (lead * lead)
            # Momentum theory: at rest, the air goes through the disc at √(T/2ρA).
            induced = sqrt(kf / (0.5 * math.pi * STANDARD_DENSITY)) / diameter
            rotor.blades[i] = (lead, clamp(_INFLOW * induced / lead, 0.0, 0.9),
                               clamp(1.1 * rotor.pitch[i] / diameter - 0.177, 0.1, 1.0),
                               share * kf, share * rotor.km_per_rpm2[i],
                               where(rotor.km_per_rpm2[i] > 0.0, share * kf * lead / RADPS_PER_RPM,
                                     0.0))
            rotor.airflow_torque[i] = where(is_on | (rotor.table_end[i] > 0.0),
                                            rotor.airflow_torque[i], 0.0)


PROPELLER = Model(
    propeller, FORCES, switches=('rotor.pitch',), state=AIRFLOW_STATE,
    quantities=(Quantity('rotor.airflow_torque', 'N·m', 'What the airflow added to its torque, as '
                         'the latest step began', per_part=True),),
    scratch={'propeller_airspeed': 3, 'rotor.added_force': 3, 'rotor.added_torque': 1,
             'rotor.sideways_torque': 1},
    constants={'rotor.blades': 6},
    derive=_derive)
