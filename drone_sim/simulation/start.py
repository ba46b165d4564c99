"""A state to restart one vehicle from, as a user states it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.kernel.lanes import Quaternion
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.models.contact.resting import resting_orientations
from drone_sim.quantity import Array
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.cautions import check_height
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.simulation.running.loading import tiles_for
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy, rpy_from_quaternion


@dataclass(frozen=True)
class Start:
    """In the frames of `Simulation.state`."""

    position: Sequence[float]
    attitude: Sequence[float]
    velocity: Sequence[float]
    angular_velocity: Sequence[float]
    rpm: Sequence[float]  # one for all the rotors, or one for each


def resting_orientation(vehicle: Vehicle) -> Quaternion:
    """As it is described, on level ground."""
    x, y, z, w = resting_orientations(tiles_for(vehicle, 1, 0.001), None)[0].tolist()
    return x, y, z, w


def level_start(
    batch: Batch, position: Array, attitude: Array, chosen: Chosen = None,
) -> tuple[Array, Array]:
    """Those that start level, at or under the ground, are set down as they would come to rest."""
    batch.reset(chosen=chosen, on_bare_ground=True)
    rest = batch.executive.state(chosen)
    position, ground = position.copy(), batch.read('ground.height', chosen)
    check_height(position[:, 2], ground)
    z, standing = position[:, 2], rest.position[:, 2]
    is_down = z <= np.maximum(standing, ground)
    if batch.engine.surroundings.worlds:
        # A z of 0 asks for the floor; but whoever lowers the ground wants to start in the air.
        is_down |= (z == 0) & (ground == batch.ground_heights(chosen))
        floors = batch.engine.floors(batch.executive, chosen, position[:, :2])
        standing = standing + np.where(z >= 0, floors, 0)
    is_down &= ~attitude[:, :2].any(axis=1)
    position[is_down, 2] = standing[is_down]
    return position, attitude + is_down[:, None] * rpy_from_quaternion(rest.orientation)


def restart(handle: VehicleHandle, start: Start, seed: int, step: int = 0) -> None:
    """With `step`, its time begins there, so that its samples and gusts fall with the others'."""
    position, attitude = level_start(handle.batch, np.array([start.position], dtype=float),
                                     np.array([start.attitude], dtype=float), handle.chosen)
    handle.reset(position, quaternion_from_rpy(attitude), start.velocity, start.angular_velocity,
                 start.rpm[0] if len(start.rpm) == 1 else start.rpm, seed=seed)
    handle.batch.tiles.write('step_count', step, handle.chosen)
