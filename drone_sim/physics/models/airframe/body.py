"""What the air does to the body itself: it drags it, damps its turning, and buoys it up."""

from drone_sim.kernel.lanes import Tile, any_lane, lanes
from drone_sim.kernel.vectors import (
    absolute,
    add,
    add_scaled,
    choose,
    cross,
    multiply,
    norm,
    rotate_back,
    scale,
    subtract,
    up_in_body,
)
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.earth.gravity import gravity_world
from drone_sim.physics.models.earth.shape import is_round
from drone_sim.physics.models.rotor.thrust import apply_wrench


def body_drag(tile: Tile, _: int) -> None:
    """At the centre of mass. Along each body axis, F = -(linear + quadratic·|v|)·v."""
    for i in lanes(tile):
        airspeed = airspeed_body(tile, i)
        gain = add(tile.drag_linear[i], multiply(tile.drag_quadratic[i], absolute(airspeed)))
        tile.force_body[i] = add_scaled(
            tile.force_body[i], -tile.density_ratio[i], multiply(gain, airspeed))


def body_damping(tile: Tile, _: int) -> None:
    """Angular damping τ = -angular·Ω, and RotorPy's form of drag, F = -|v|·parasitic·v."""
    for i in lanes(tile):
        airspeed, density = airspeed_body(tile, i), tile.density_ratio[i]
        force = scale(-density * norm(airspeed), multiply(tile.drag_parasitic[i], airspeed))
        torque = scale(-density, multiply(tile.drag_angular[i], tile.rate_body[i]))
        apply_wrench(tile, i, force, torque)


def buoyancy(tile: Tile, _: int) -> None:
    """The weight of the displaced air, upward at the centre of the volume."""
    for i in lanes(tile):
        displaced = tile.atmosphere_density[i] * tile.buoyancy_volume[i]
        force = scale(displaced * tile.gravity[i], up_in_body(tile.orientation[i]))
        if any_lane(is_round(tile, i)):
            gravity = rotate_back(tile.orientation[i], gravity_world(tile, i))
            force = choose(is_round(tile, i), scale(-displaced, gravity), force)
        arm = subtract(tile.buoyancy_center[i], tile.center_of_mass[i])
        apply_wrench(tile, i, force, cross(arm, force))


_DRAG, _DAMPING = ('drag_linear', 'drag_quadratic'), ('drag_parasitic', 'drag_angular')
BODY_DRAG = Model(body_drag, FORCES, switches=_DRAG, direct=_DRAG)
BODY_DAMPING = Model(body_damping, FORCES, switches=_DAMPING, direct=_DAMPING)
BUOYANCY = Model(buoyancy, FORCES, switches=('buoyancy_volume',))
