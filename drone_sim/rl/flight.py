"""What a task sees of its vehicles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.native import for_kernel
from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.vectors import rotate_back
from drone_sim.physics.models.motion import report
from drone_sim.quantity import Array, Mask
from drone_sim.rl import transfer
from drone_sim.simulation import Simulation
from drone_sim.simulation.imaging import find_optic
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import Optic
from drone_sim.vehicle.pose import on_rows

Target = tuple[Array, Array, Array]  # position, velocity and acceleration, world frame


@dataclass(frozen=True, eq=False)
class Flight:
    """One instant. Every array has a row per environment; the motion has the frames of `State`."""

    vehicle: Vehicle
    time: Array
    goal: Array
    target: Array  # its position
    action: Array  # the latest, clipped
    position: Array
    velocity: Array
    orientation: Array
    angular_velocity: Array
    distance: Array  # from the target
    has_touched: Mask  # It is on the ground, or has met an obstacle in this episode.
    features: NDArray[np.float32]  # the usual observation
    _senses: 'Senses' = field(repr=False)

    def __getitem__(self, name: str) -> Array:
        """Read a property, such as a sensor's."""
        return self._senses.simulation[name]

    def image(self, name: str | None = None, kind: str = 'depth') -> NDArray[Any]:
        """As `Simulation.image`."""
        return self._senses.look('camera', name, kind)

    def ranges(self, name: str | None = None) -> NDArray[np.float32]:
        """As `Simulation.ranges`."""
        return self._senses.look('lidar', name, 'depth')

    def in_body(self, vectors: Array) -> Array:
        """Turn vectors from the world frame into the body frame."""
        return on_rows(rotate_back, self.orientation, np.asarray(vectors))


class Senses:
    def __init__(self, simulation: Simulation, target: Callable[[Array, Array], Target]) -> None:
        self.simulation, self._target = simulation, target
        self._executive = simulation.batch.executive
        self._hover_rpm = float(simulation.vehicle.hover_rpm.max())
        # What tasks have asked for. A value, which has come from elsewhere, replaces the casting.
        self.images: dict[tuple[Optic, str], NDArray[Any] | None] = {}
        self._wanted = np.zeros((3, 3, simulation.count))
        self._scratch = for_kernel(Tiles(transfer.SCRATCH, {}, WIDTH, simulation.dt))
        self._sense = self._executive.bind(transfer.sense, *self._arguments())

    def __reduce__(self) -> tuple[Any, ...]:
        return Senses, (self.simulation, self._target)  # A copy binds to its own simulation.

    def look(self, sensor: str, name: str | None, kind: str) -> NDArray[Any]:
        optic = find_optic(self.simulation.vehicle, sensor, name)
        if (given := self.images.get((optic, kind))) is not None:
            return given.copy()
        image = self.simulation.image(name, kind) if sensor == 'camera' else (
            self.simulation.ranges(name))
        self.images[optic, kind] = None
        return image

    def flight(self, time: Array, goal: Array, action: Array) -> Flight:
        target = self._target(goal, time)
        try:
            for rows, values in zip(self._wanted, target, strict=True):
                rows.T[...] = values
        except (TypeError, ValueError):
            raise InputError("The task's target() must give a position, a velocity and an "
                             'acceleration, each with a row of 3 per environment.') from None
        *_, columns, features = arguments = self._arguments()
        self._sense(*arguments)
        return Flight(
            self.simulation.vehicle, time, goal, self._wanted[0].copy().T, action,
            columns[report.POSITION].T, columns[report.VELOCITY].T, columns[report.ORIENTATION].T,
            columns[report.ANGULAR_VELOCITY].T, columns[transfer.DISTANCE],
            columns[transfer.TOUCHES] > 0, features, self)

    def _arguments(self) -> tuple[Any, ...]:
        count, rotors = self.simulation.count, len(self.simulation.vehicle.rotors)
        return (self._scratch, self._executive.programs(with_forces=False)[1],
                self._wanted.reshape(9, -1), self._hover_rpm, np.empty((transfer.COLUMNS, count)),
                np.empty((count, transfer.FEATURES + rotors), np.float32))
