"""Extra thrust over a surface, after gym-pybullet-drones: ΔT = T·k·(R/4h)², up to 4/15 of T."""

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import (
    Lane,
    Tile,
    Vector,
    any_lane,
    kernel,
    lanes,
    maximum,
    minimum,
    where,
)
from drone_sim.kernel.vectors import Z_AXIS, add_scaled, cross, dot, up_in_body
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.air.wind import height_above_ground
from drone_sim.physics.models.rotor.thrust import Wrench, choose_wrench, rotor_thrust

_LARGEST_GAIN = 4 / 15


@kernel
def _add_rotor(tile: Tile, rotor: Tile, i: Lane, axis: Vector, up: Vector,
               wrench: Wrench) -> Wrench:
    arm = rotor.arm[i]
    height = height_above_ground(tile, i) - tile.surface_rise[i] + dot(arm, up)
    ratio = 0.125 * rotor.diameter[i] / maximum(height, 1e-6)
    gain = minimum(rotor.ground_effect[i] * ratio * ratio, _LARGEST_GAIN)
    # It fades from 60° of tilt to nothing at 90°, where the wake misses the ground.
    facing = where(rotor.rpm[i] < 0.0, -2.0, 2.0) * dot(axis, up)
    extra = clamp(facing, 0.0, 1.0) * gain * rotor_thrust(tile, rotor, i)
    return add_scaled(wrench[0], extra, axis), add_scaled(wrench[1], extra, cross(arm, axis))


def ground_effect(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        up, wrench = up_in_body(tile.orientation[i]), (tile.force_body[i], tile.torque_body[i])
        for index in range(tile.rotor_count):
            rotor = tile.rotors[index]
            tilted, before = rotor.is_tilted[i] > 0.0, wrench
            if any_lane(rotor.is_tilted[i] == 0.0):
                wrench = _add_rotor(tile, rotor, i, Z_AXIS, up, before)
            if any_lane(tilted):
                wrench = choose_wrench(
                    tilted, _add_rotor(tile, rotor, i, rotor.axis[i], up, before), wrench)
        tile.force_body[i], tile.torque_body[i] = wrench


GROUND_EFFECT = Model(ground_effect, FORCES, switches=('rotor.ground_effect',))
