"""A force and a torque that the user applies at the centre of mass."""

from drone_sim.kernel.lanes import Tile, lanes
from drone_sim.kernel.vectors import add, rotate_back
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.rotor.thrust import apply_wrench
from drone_sim.quantity import FINITE, XYZ, Quantity


def external(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        apply_wrench(tile, i, rotate_back(tile.orientation[i], tile.external_force[i]),
                     tile.external_torque[i])


def push(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        orientation, world, body = tile.orientation[i], tile.push_world[i], tile.push_body[i]
        apply_wrench(tile, i, add(rotate_back(orientation, world[:3]), body[:3]),
                     add(rotate_back(orientation, world[3:]), body[3:]))


# A force and a torque in one frame, as a wrench message has them. They end with a reset.
PUSH = Model(push, FORCES, ('push_world', 'push_body'), state={'push_world': 6, 'push_body': 6})
_WRENCH = ('external_force', 'external_torque')
EXTERNAL = Model(
    external, FORCES, switches=_WRENCH, direct=_WRENCH,
    quantities=(
        Quantity('external.force', 'N', 'Force at the centre of mass, world frame', FINITE, XYZ),
        Quantity('external.torque', 'N·m', 'Torque, body frame', FINITE, XYZ)))
