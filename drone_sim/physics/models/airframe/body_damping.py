"""Angular damping τ = -angular·Ω, and RotorPy's form of drag, F = -|v|·parasitic·v."""

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import multiply, norm, scale
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.thrust import apply_wrench


def body_damping(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        airspeed, density = airspeed_body(tile, i), tile.density_ratio[i]
        force = scale(-density * norm(airspeed), multiply(tile.drag_parasitic[i], airspeed))
        torque = scale(-density, multiply(tile.drag_angular[i], tile.rate_body[i]))
        apply_wrench(tile, i, force, torque)


_GAINS = ('drag_parasitic', 'drag_angular')
BODY_DAMPING = Model(body_damping, FORCES, switches=_GAINS, direct=_GAINS)
