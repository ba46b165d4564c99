"""A state to restart one vehicle from, as a user states it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.simulation.handle import VehicleHandle
from drone_sim.simulation.trim import level_start
from drone_sim.vehicle.pose import quaternion_from_rpy


@dataclass(frozen=True)
class Start:
    """In the frames of `Simulation.state`."""

    position: Sequence[float]
    attitude: Sequence[float]
    velocity: Sequence[float]
    angular_velocity: Sequence[float]
    rpm: Sequence[float]  # one for all the rotors, or one for each


def restart(handle: VehicleHandle, start: Start, seed: int, step: int = 0) -> None:
    """With `step`, its time begins there, so that its samples and gusts fall with the others'."""
    position, attitude = level_start(handle.batch, np.array([start.position], dtype=float),
                                     np.array([start.attitude], dtype=float), handle.chosen)
    handle.reset(position, quaternion_from_rpy(attitude), start.velocity, start.angular_velocity,
                 start.rpm[0] if len(start.rpm) == 1 else start.rpm, seed=seed)
    handle.batch.tiles.write('step_count', step, handle.chosen)
