"""Extra thrust near the ground, after gym-pybullet-drones: ΔT = T·k·(R/4h)², up to 4/15 of T."""

from drone_sim.physics.kernel.elementary import clamp
from drone_sim.physics.kernel.lanes import Lane, Tile, Vector, kernel, lanes, maximum, minimum
from drone_sim.physics.kernel.vectors import Z_AXIS, add_scaled, cross, dot, up_in_body
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.thrust import Wrench, is_upright, rotor_thrust
from drone_sim.physics.models.wind import height_above_ground

_LARGEST_GAIN = 4 / 15


@kernel
def _add_rotor(tile: Tile, rotor: Tile, i: Lane, axis: Vector, up: Vector,
               wrench: Wrench) -> Wrench:
    arm = rotor.arm[i]
    ratio = 0.125 * rotor.diameter[i] / maximum(height_above_ground(tile, i) + dot(arm, up), 1e-6)
    gain = minimum(rotor.ground_effect[i] * ratio * ratio, _LARGEST_GAIN)
    # It fades from 60° of tilt to nothing at 90°, where the wake misses the ground.
    extra = clamp(2.0 * dot(axis, up), 0.0, 1.0) * gain * rotor_thrust(tile, rotor, i)
    return add_scaled(wrench[0], extra, axis), add_scaled(wrench[1], extra, cross(arm, axis))


def ground_effect(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        up, wrench = up_in_body(tile.orientation[i]), (tile.force_body[i], tile.torque_body[i])
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            wrench = _add_rotor(tile, rotor, i, Z_AXIS, up, wrench) if is_upright(rotor) else (
                _add_rotor(tile, rotor, i, rotor.axis[i], up, wrench))
        tile.force_body[i], tile.torque_body[i] = wrench


GROUND_EFFECT = Model(ground_effect, FORCES, switches=('rotor.ground_effect',))
