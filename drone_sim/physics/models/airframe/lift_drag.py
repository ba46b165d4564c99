"""Surfaces that act as Gazebo's LiftDrag plugin does, with all its habits."""

import math

from drone_sim.kernel.elementary import TINY_SQUARE, atan2
from drone_sim.kernel.lanes import Tile, floor, lanes, sqrt, where
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.airframe.surfaces import (
    apply_loads,
    deflection,
    local_airspeed,
    surface_model,
)
from drone_sim.vehicle.parts.lift_drag import LIFT_DRAG_CONSTANTS, coefficients


def lift_drag(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        airspeed, rate = airspeed_body(tile, i), tile.rate_body[i]
        for wing in tile.lift_drags:
            ahead, up, across = local_airspeed(wing, i, airspeed, rate)
            square = ahead * ahead + up * up + TINY_SQUARE
            alpha = wing.a0[i] - atan2(up, ahead)
            lift, drag, moment = coefficients(
                alpha - math.pi * floor(alpha * (1 / math.pi) + 0.5), wing.alpha_stall[i],
                (wing.cla[i], wing.cda[i], wing.cma[i]),
                (wing.cla_stall[i], wing.cda_stall[i], wing.cma_stall[i]))
            # The speed has already lost its part along the span, so the sweep counts twice.
            sweep, speed = square / (square + across * across), sqrt(square)
            angle, density = deflection(tile, wing, i), wing.air_density[i] * tile.density_ratio[i]
            per_speed = where((ahead > 0.0) | (wing.reversible[i] > 0.0),
                              0.5 * density * wing.area[i] * speed, 0.0)
            apply_loads(tile, wing, i, (ahead, up), (
                per_speed * (sweep * lift + wing.control_joint_rad_to_cl[i] * angle),
                per_speed * sweep * drag,
                per_speed * speed * (sweep * moment + wing.cm_delta[i] * angle)))


LIFT_DRAG = surface_model('lift_drag', lift_drag, LIFT_DRAG_CONSTANTS,
                          lambda vehicle: vehicle.wings.lift_drags)
