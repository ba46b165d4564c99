"""What a task sees of its vehicles."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import InputError
from drone_sim.kernel.vectors import rotate_back
from drone_sim.physics.models.motion import report
from drone_sim.quantity import Array, Mask
from drone_sim.simulation import Simulation
from drone_sim.simulation.imaging.imaging import find_optic
from drone_sim.simulation.learning.transfer import DISTANCE, TOUCHES, FeatureReader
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
        self._reader = FeatureReader(simulation.batch)
        # What tasks have asked for. A value, which has come from elsewhere, replaces the casting.
        self.images: dict[tuple[Optic, str], NDArray[Any] | None] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Senses, (self.simulation, self._target)  # A copy binds to its own simulation.

    def look(self, sensor: str, name: str | None, kind: str) -> NDArray[Any]:
        optic = find_optic(self.simulation.vehicle, sensor, name)
        if (given := self.images.get((optic, kind))) is not None:
            return given.copy()
        self.images[optic, kind] = None
        if sensor == 'camera':
            return self.simulation.image(name, kind)
        return self.simulation.ranges(name)

    def flight(self, time: Array, goal: Array, action: Array) -> Flight:
        target = self._target(goal, time)
        try:
            for rows, values in zip(self._reader.target, target, strict=True):
                rows.T[...] = values
        except (TypeError, ValueError):
            raise InputError("The task's target() must give a position, a velocity and an "
                             'acceleration, each with a row of 3 per environment.') from None
        columns, features = self._reader.read()
        return Flight(
            self.simulation.vehicle, time, goal, self._reader.target[0].copy().T, action,
            columns[report.POSITION].T, columns[report.VELOCITY].T, columns[report.ORIENTATION].T,
            columns[report.ANGULAR_VELOCITY].T, columns[DISTANCE], columns[TOUCHES] > 0, features,
            self)
