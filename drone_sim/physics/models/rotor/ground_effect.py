"""Extra thrust over a surface, after gym-pybullet-drones: ΔT = T·k·(R/4h)², up to 4/15 of T."""

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import (
    Tile,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.vectors import add_scaled, cross, dot, up_in_body
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import height_above_ground
from drone_sim.physics.models.rotor.thrust import rotor_thrust

_LARGEST_GAIN = 4 / 15


def ground_effect(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        up = up_in_body(tile.orientation[i])
        force, torque = tile.force_body[i], tile.torque_body[i]
        for rotor in tile.rotors:
            arm, axis = rotor.arm[i], rotor.axis[i]
            height = height_above_ground(tile, i) - tile.surface_rise[i] + dot(arm, up)
            ratio = 0.125 * rotor.diameter[i] / maximum(height, 1e-6)
            gain = minimum(rotor.ground_effect[i] * ratio * ratio, _LARGEST_GAIN)
            # It fades from 60° of tilt to nothing at 90°, where the wake misses the ground.
            facing = where(rotor.rpm[i] < 0.0, -2.0, 2.0) * dot(axis, up)
            extra = clamp(facing, 0.0, 1.0) * gain * rotor_thrust(tile, rotor, i)
            force = add_scaled(force, extra, axis)
            torque = add_scaled(torque, extra, cross(arm, axis))
        tile.force_body[i], tile.torque_body[i] = force, torque


GROUND_EFFECT = Model(ground_effect, FORCES, switches=('rotor.ground_effect',))
