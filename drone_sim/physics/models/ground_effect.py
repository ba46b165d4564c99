"""Extra thrust near the ground, after gym-pybullet-drones: ΔT = T·k·(R/4h)², up to 4/15 of T."""

from drone_sim.physics.kernel.elementary import clamp
from drone_sim.physics.kernel.lanes import Tile, lanes, maximum, minimum
from drone_sim.physics.kernel.vectors import ZERO, add_scaled, cross, dot, up_in_body
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.thrust import apply_wrench, rotor_thrust
from drone_sim.physics.models.wind import height_above_ground

_LARGEST_GAIN = 4 / 15


def ground_effect(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        up, centre_height = up_in_body(tile.orientation[i]), height_above_ground(tile, i)
        force, torque = ZERO, ZERO
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            arm, axis = rotor.arm[i], rotor.axis[i]
            ratio = rotor.diameter[i] / (8.0 * maximum(centre_height + dot(arm, up), 1e-6))
            gain = minimum(rotor.ground_effect[i] * ratio * ratio, _LARGEST_GAIN)
            # It fades from 60° of tilt to nothing at 90°, where the wake misses the ground.
            extra = clamp(2.0 * dot(axis, up), 0.0, 1.0) * gain * rotor_thrust(tile, rotor, i)
            force = add_scaled(force, extra, axis)
            torque = add_scaled(torque, extra, cross(arm, axis))
        apply_wrench(tile, i, force, torque)


GROUND_EFFECT = Model(ground_effect, FORCES, switches=('rotor.ground_effect',))
