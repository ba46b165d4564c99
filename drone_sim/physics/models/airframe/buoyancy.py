"""The weight of the displaced air, upward at the centre of the volume."""

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import cross, scale, subtract, up_in_body
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.rotor.thrust import apply_wrench


def buoyancy(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        lift = tile.atmosphere_density[i] * tile.buoyancy_volume[i] * tile.gravity[i]
        force = scale(lift, up_in_body(tile.orientation[i]))
        arm = subtract(tile.buoyancy_center[i], tile.center_of_mass[i])
        apply_wrench(tile, i, force, cross(arm, force))


BUOYANCY = Model(buoyancy, FORCES, switches=('buoyancy_volume',))
