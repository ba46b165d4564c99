"""A slender body: its drag, and Munk's moment, which turns it across the flow."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import (
    absolute,
    add_cross,
    in_axes,
    multiply,
    out_of_axes,
    scale,
    subtract,
)
from drone_sim.physics.model import FORCES, Model, numbered_part
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import apply_wrench
from drone_sim.vehicle import Vehicle


def fuselages(tile: Tile, _: int) -> None:
    for body in tile.fuselages:
        for i in lanes(tile):
            arm, axes = subtract(body.position[i], tile.center_of_mass[i]), body.axes[i]
            flow = in_axes(axes, add_cross(airspeed_body(tile, i), tile.rate_body[i], arm))
            density, (sideways, upward) = tile.atmosphere_density[i], body.added_volumes[i]
            drag = multiply(body.drag_areas[i], multiply(absolute(flow), flow))
            force = out_of_axes(axes, scale(-0.5 * density, drag))
            munk = scale(density * flow[0], (0.0, upward * flow[2], -sideways * flow[1]))
            apply_wrench(tile, i, force, add_cross(out_of_axes(axes, munk), arm, force))


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    bodies = vehicle.wings.fuselages
    return {'fuselage.position': [body.pose.position for body in bodies],
            'fuselage.axes': [np.ravel(body.pose.rotation.T) for body in bodies],
            'fuselage.drag_areas': [body.drag_areas for body in bodies],
            'fuselage.added_volumes': [body.added_volumes for body in bodies]}


FUSELAGES = Model(
    fuselages, FORCES, switches=('fuselage.drag_areas',), describe=_describe,
    parts=(numbered_part('fuselage', lambda vehicle: vehicle.wings.fuselages),),
    constants={'fuselage.position': 3, 'fuselage.axes': 9, 'fuselage.drag_areas': 3,
               'fuselage.added_volumes': 2})
