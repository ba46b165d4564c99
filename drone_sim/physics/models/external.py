"""A force and a torque that the user applies at the centre of mass."""

from drone_sim.physics.kernel.lanes import Tile, lanes
from drone_sim.physics.kernel.vectors import add, rotate_back
from drone_sim.physics.model import FORCES, Model
from drone_sim.physics.models.thrust import apply_wrench
from drone_sim.quantity import FINITE, XYZ, Quantity


def external(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        orientation, world, body = tile.orientation[i], tile.push_world[i], tile.push_body[i]
        force = rotate_back(orientation, add(tile.external_force[i], world[:3]))
        torque = add(tile.external_torque[i], rotate_back(orientation, world[3:]))
        apply_wrench(tile, i, add(force, body[:3]), add(torque, body[3:]))


EXTERNAL = Model(
    external, FORCES, switches=('external_force', 'external_torque', 'push_world', 'push_body'),
    # A force and a torque in one frame, as a wrench message has them. They end with a reset.
    state={'push_world': 6, 'push_body': 6},
    quantities=(
        Quantity('external.force', 'N', 'Force at the centre of mass, world frame', FINITE, XYZ),
        Quantity('external.torque', 'N·m', 'Torque, body frame', FINITE, XYZ)))
