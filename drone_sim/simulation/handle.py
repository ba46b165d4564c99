"""One vehicle of a batch."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import InputError, UnknownPropertyError, suggest
from drone_sim.kernel.lanes import WIDTH, Vector
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.kernel.vectors import add, rotate
from drone_sim.physics.locations import Property
from drone_sim.physics.models.control.settings import MODE, UNDER_CONTROL
from drone_sim.physics.models.motion.report import ORIENTATION, SPECIFIC_FORCE, felt_accelerations
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import inputs
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.state import State
from drone_sim.simulation.writing.placement import STILL
from drone_sim.vehicle import Vehicle


class VehicleHandle:
    """A vehicle in an Airspace. It is read and written like a Simulation of one."""

    def __init__(self, name: str, vehicle: Vehicle, stream: int, batch: Batch, index: int) -> None:
        self.name, self.vehicle, self.stream = name, vehicle, stream
        self.index = index  # in its batch; it changes when another vehicle leaves
        self._batch: Batch | None = batch

    @property
    def batch(self) -> Batch:
        if self._batch is None:
            raise InputError(f'"{self.name}" was removed from its airspace; add it again, and use '
                             'what add() returns.')
        return self._batch

    @property
    def chosen(self) -> Indices:
        return np.array([self.index])

    def release(self) -> None:
        """It has left, and its index now belongs to another."""
        self._batch = None

    @property
    def time(self) -> float:
        """Seconds since its own reset."""
        return self.step_count * self.batch.dt

    @property
    def step_count(self) -> int:
        """Steps since its own reset."""
        return int(self.field('step_count'))

    @property
    def has_diverged(self) -> bool:
        return bool(self.field('diverged'))

    @property
    def outline_radius(self) -> float:
        """Of the sphere about its origin that holds its contact points."""
        return float(self.field('outline_radius'))

    @property
    def path_time(self) -> float:
        """Seconds along the obstacles' paths, in a world."""
        return float(self.field('world_steps') * self.batch.dt)

    @property
    def height_over_surface(self) -> float:
        """Of its centre of mass, over the ground or the obstacle that was last found below it."""
        surface = self.field('ground_height') + self.field('surface_rise')
        return float(self.field('position_world')[2] - surface)

    @property
    def state(self) -> State:
        """Its motion now, with one row."""
        return self.batch.executive.state(self.chosen)

    @property
    def properties(self) -> Mapping[str, Property]:
        """As `Simulation.properties`."""
        return self.batch.properties

    def __getitem__(self, name: str) -> Array:
        return self.batch.read(name, self.chosen)

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        self.batch.update({name: value}, self.chosen)

    def __contains__(self, name: str) -> bool:
        return name in self.batch.catalogue

    def update(self, values: Mapping[str, ArrayLike]) -> None:
        """Write several properties together. If one is refused, none changes."""
        self.batch.update(values, self.chosen)

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = STILL, angular_velocity: ArrayLike = STILL,
        rpm: ArrayLike = 0, *, seed: ArrayLike | None = None,
    ) -> None:
        """Restart from a state, as `Simulation.reset` does. The airspace's time carries on."""
        self.batch.reset(position, orientation, velocity, angular_velocity, rpm,
                         chosen=self.chosen, seed=seed,
                         streams=None if seed is None else self.stream)

    def image(self, name: str | None = None, kind: str = 'depth') -> NDArray[Any]:
        """As `Simulation.image`."""
        return self.batch.imaging.image(name, kind, self.chosen)

    def images(self, name: str | None = None, kinds: Sequence[str] | None = None,
               ) -> dict[str, NDArray[Any]]:
        """As `Simulation.images`."""
        return self.batch.imaging.images(name, kinds, self.chosen)

    def points(self, name: str | None = None) -> NDArray[np.void]:
        """As `Simulation.points`."""
        return self.batch.imaging.points(name, self.chosen)

    def ranges(self, name: str | None = None) -> NDArray[np.float32]:
        """As `Simulation.ranges`."""
        return self.batch.imaging.ranges(name, self.chosen)

    def command(self, rpm: ArrayLike) -> None:
        """Hold these rotor speeds until the next command."""
        if self.is_controlled:
            raise InputError(UNDER_CONTROL)
        speeds = inputs.flat_speeds(rpm, 1, len(self.vehicle.rotors))
        if not math.isfinite(sum(speeds.tolist())):  # For a few, that is far quicker than numpy.
            inputs.check_range('rpm', speeds)
        self.hold(speeds)

    @property
    def is_controlled(self) -> bool:
        """Whether the built-in controller commands the rotors."""
        return bool(self.field(MODE.field))

    def hold(self, rpm: Sequence[float] | Array) -> None:
        """Like `command`, for speeds that have been checked."""
        self.batch.tiles.view('rotor.command_rpm')[divmod(self.index, WIDTH)] = rpm

    def hold_servos(self, angles: Mapping[int, float]) -> None:
        """Command servos, by index, to angles that have been checked."""
        for index, angle in angles.items():
            self.batch.tiles.view('servo.command')[(*divmod(self.index, WIDTH), index)] = angle

    def field(self, name: str) -> Any:
        """A field of the tiles, as a float or as lists. Outputs are as of the latest `report`."""
        return self.batch.tiles.value(name, self.index)

    def latest(self, name: str) -> Any:
        """A property as a float, or as lists over its parts and components.

        `rotor.max_rpm` gives one for each rotor. Nothing is worked out, so readings are as of the
        latest `report`.
        """
        batch = self.batch
        try:
            return batch.tiles.value(batch.property_fields[name], self.index)
        except KeyError:
            remedy = suggest(name, batch.property_fields)
            raise UnknownPropertyError(f'There is no property "{name}". {remedy}') from None

    def report(self) -> list[float]:
        """The rows of physics/models/motion/report.py, and then the rotors' speeds."""
        executive = self.batch.executive
        return executive.readout.row(executive.observe(), self.index)

    def accelerations_world(self) -> tuple[Vector, Vector]:
        """The linear one of the body frame's origin, and the angular one."""
        report: Any = self.report()
        linear = add(rotate(report[ORIENTATION], report[SPECIFIC_FORCE]),
                     self.batch.free_fall()[self.index].tolist())
        with np.errstate(all='ignore'):  # of others, which may have diverged
            angular = felt_accelerations(as_one_tile(self.batch.tiles), 0)[1]
        roll, pitch, yaw = (float(np.broadcast_to(part, self.batch.count)[self.index])
                            for part in angular)
        return linear, rotate(report[ORIENTATION], (roll, pitch, yaw))

    def move(self, position: ArrayLike, orientation: ArrayLike, velocity: ArrayLike,
             angular_velocity: ArrayLike) -> None:
        """Set the pose and the twist, in the frames of `state`. Rotors and battery carry on."""
        batch = self.batch
        motion = batch.placer.checked(1, position, orientation, velocity, angular_velocity, 0)
        batch.placer.move(self.chosen, *motion[:4])
        batch.tiles.write('control_running', 0, self.chosen)
        for kind in batch.models.sensors:  # Each samples the new state, unless it is frozen.
            batch.tiles.write(f'{kind}.has_sample', self.field(f'{kind}.frozen'), self.chosen)
        batch.settle(self.chosen, were_moved=True)

    def push(self, wrench: Sequence[float], in_body_frame: bool) -> None:
        """Hold a force and a torque at the centre of mass, in place of the last."""
        checked, batch = inputs.per_vehicle('the wrench', wrench, 1, (6,)), self.batch
        batch.tiles.write('push_body', checked * in_body_frame, self.chosen)
        batch.tiles.write('push_world', checked * (not in_body_frame), self.chosen)
        batch.executive.settle()
