"""Drag at the centre of mass. Along each body axis, F = -(linear + quadratic·|v|)·v."""

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import add, add_scaled, multiply
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body


def body_drag(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        airspeed = airspeed_body(tile, i)
        size = (abs(airspeed[0]), abs(airspeed[1]), abs(airspeed[2]))
        gain = add(tile.drag_linear[i], multiply(tile.drag_quadratic[i], size))
        tile.force_body[i] = add_scaled(
            tile.force_body[i], -tile.density_ratio[i], multiply(gain, airspeed))


_GAINS = ('drag_linear', 'drag_quadratic')
BODY_DRAG = Model(body_drag, FORCES, switches=_GAINS, direct=_GAINS)
