"""Which of a vehicle's sensors, cameras and lidars have a message due, for the node and bags."""

import math

from drone_sim.messages.optics import OpticSource
from drone_sim.messages.sensors import SensorSource, sensors_that_are_on
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.simulation.handle import VehicleHandle

Source = SensorSource | OpticSource


class SensorSchedule:
    """Steps count from the vehicle's reset."""

    def __init__(self, handle: VehicleHandle) -> None:
        self._handle = handle
        self.optics = [OpticSource(handle, index) for index in range(len(handle.vehicle.optics))]
        self.sources: list[Source] = []  # those that are on
        self.next_step: float = math.inf
        self._due_at: dict[str, int] = {}

    def take_up_properties(self, step: int) -> None:
        """A source that has come on is due at once, and one that is due stays so."""
        self.sources = [*sensors_that_are_on(self._handle),
                        *(optic for optic in self.optics if optic.samples_per_step)]
        before, self._due_at = self._due_at, {}
        for source in self.sources:
            is_due = step >= before.get(source.name, 0)
            self._due_at[source.name] = (
                step if is_due else next_sample_step(step, source.samples_per_step))

    def take_due(self, step: int) -> list[Source]:
        """Return those with a sample since the call before, and move `next_step` on."""
        due_at = self._due_at
        due = [source for source in self.sources if step >= due_at[source.name]]
        for source in due:
            due_at[source.name] = next_sample_step(step, source.samples_per_step)
        self.next_step = min(due_at.values(), default=math.inf)
        return due
