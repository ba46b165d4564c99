"""Lifting surfaces: a thin aerofoil up to the stall, and from there on a flat plate."""

import math
from dataclasses import replace

from drone_sim.kernel.elementary import TINY_SQUARE, TURNS_PER_RAD, cos_sin, smooth_step
from drone_sim.kernel.lanes import Lane, Real, Tile, Vector, any_lane, lanes, sqrt
from drone_sim.kernel.vectors import add, add_scaled, choose, subtract
from drone_sim.physics.model import Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.airframe.surfaces import (
    apply_loads,
    deflection,
    local_airspeed,
    surface_model,
)
from drone_sim.vehicle.parts.wing import WING_CONSTANTS

STALL_WIDTH_RAD = math.radians(10)  # from its beginning until the flow has all separated


def _coefficients(wing: Tile, i: Lane, cosine: Real, sine: Real, angle: Real,
                  gained: Real) -> Vector:
    """Of lift, drag and moment, at an angle of attack and a deflection.

    The lift that it has gained from other wings is tilted by their downwash.
    """
    lift = wing.cl0[i] + wing.control_lift[i] * angle + wing.lift_slope[i] * sine + gained
    drag = (wing.induced_drag[i] * lift - gained * wing.per_slope[i]) * lift
    drag += wing.control_drag[i] * angle * angle
    moment = wing.cm0[i] + wing.control_moment[i] * angle
    onset, per_cosine = wing.stall[i]
    is_past = cosine < onset
    if any_lane(is_past):
        stalled, normal = smooth_step((onset - cosine) * per_cosine), wing.broadside_drag[i] * sine
        # A plate's force moves back to the middle of the chord at 90°, and as far again at 180°.
        plate = normal * cosine, normal * sine, 0.25 * normal * (cosine - 1.0)
        attached = lift, drag, moment
        lift, drag, moment = choose(
            is_past, add_scaled(attached, stalled, subtract(plate, attached)), attached)
    return lift, wing.cd0[i] + drag, moment


def wings(tile: Tile, _: int) -> None:
    """It has several short loops, since a processor overlaps those better than one long one."""
    for i in lanes(tile):
        tile.wing_airspeed[i] = airspeed_body(tile, i)
        if tile.has_planforms[0] > 0.0:
            tile.torque_body[i] = add(tile.torque_body[i], tile.wing_couple[i])
    for wing in tile.wings:
        for i in lanes(tile):
            ahead, up = local_airspeed(wing, i, tile.wing_airspeed[i], tile.rate_body[i])[0:2]
            if wing.is_washed[0] > 0.0:
                ahead += wing.wash[i]
            speed = sqrt(ahead * ahead + up * up + TINY_SQUARE)
            wing.flow[i] = ahead, up, speed, 1.0 / speed
    for wing in tile.wings:
        for i in lanes(tile):
            ahead, up, speed, inverse = wing.flow[i]
            gained = 0.0
            if wing.has_planform[0] > 0.0:
                gained = wing.gained[i] * inverse
            lift, drag, moment = _coefficients(wing, i, ahead * inverse, -up * inverse,
                                               deflection(tile, wing, i), gained)
            per_speed = 0.5 * tile.atmosphere_density[i] * wing.area[i] * speed
            apply_loads(tile, wing, i, (ahead, up), (
                per_speed * lift, per_speed * drag, per_speed * speed * wing.chord[i] * moment))


def _derive_stall(tile: Tile) -> None:
    for i in lanes(tile):
        for wing in tile.wings:
            onset = cos_sin(TURNS_PER_RAD * wing.stall_angle[i])[0]
            end = cos_sin(TURNS_PER_RAD * (wing.stall_angle[i] + STALL_WIDTH_RAD))[0]
            wing.stall[i] = onset, 1.0 / (onset - end)


_SURFACES = surface_model('wing', wings, WING_CONSTANTS, lambda vehicle: vehicle.wings.panels)
WINGS = replace(_SURFACES, scratch={'wing_airspeed': 3, 'wing.flow': 4})
STALL = Model(constants={'wing.stall': 2}, derive=_derive_stall)
