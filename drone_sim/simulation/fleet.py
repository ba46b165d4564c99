"""Single vehicles of different types on one clock, as a node steps them and reads them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.errors import DivergenceError
from drone_sim.quantity import Array
from drone_sim.simulation import inputs
from drone_sim.simulation.engines import check_engine
from drone_sim.simulation.internals import (
    advance,
    divergence_of,
    executive_of,
    is_controlled,
    join,
    note_changes,
    note_placed,
    note_steps,
    tiles_of,
)
from drone_sim.simulation.placement import place
from drone_sim.simulation.simulation import Simulation
from drone_sim.simulation.trim import level_start
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy
from drone_sim.vehicle.world import World


@dataclass(frozen=True)
class Start:
    """A state to restart from, in the frames of `Simulation.state`."""

    position: Sequence[float]
    attitude: Sequence[float]
    velocity: Sequence[float]
    angular_velocity: Sequence[float]
    rpm: Sequence[float]  # one for all the rotors, or one for each


class Member:
    """One vehicle. It is read as plain floats, which is what messages take."""

    def __init__(self, simulation: Simulation, stream: int) -> None:
        self.simulation, self._stream = simulation, stream
        self._tiles, self._executive = tiles_of(simulation), executive_of(simulation)

    @property
    def is_controlled(self) -> bool:
        """Whether the controller inside the simulation commands the rotors."""
        return is_controlled(self.simulation)

    @property
    def steps(self) -> int:
        return int(self._tiles.view('step_count')[0, 0])

    def read(self, field: str) -> Any:
        """A tile's field: a float or a list. Outputs are as of the latest `observe`."""
        return self._tiles.view(field)[0, 0].tolist()

    def observe(self) -> Any:
        """Return the rows of the report."""
        self._executive.observe()
        return self.read('report')

    def command(self, rpm: Sequence[float]) -> None:
        self._tiles.view('rotor.command_rpm')[0, 0] = rpm

    def restart(self, start: Start, seed: int) -> None:
        position, attitude = level_start(self.simulation, np.array([start.position], dtype=float),
                                         np.array([start.attitude], dtype=float))
        rpm = start.rpm[0] if len(start.rpm) == 1 else start.rpm
        self.simulation.reset(position, quaternion_from_rpy(attitude), start.velocity,
                              start.angular_velocity, rpm, seed=seed, streams=self._stream)

    def move(self, position: Array, orientation: Array, velocity: Array, rate: Array) -> None:
        """Set the pose and the twist. Time, rotors and battery carry on."""
        place(self._tiles, None, inputs.per_vehicle('position', position, 1, (3,)),
              inputs.per_vehicle('velocity', velocity, 1, (3,)),
              inputs.unit_quaternions(orientation, 1),
              inputs.per_vehicle('angular_velocity', rate, 1, (3,)))
        self._tiles.write('control_running', 0)
        note_placed(self.simulation, None)

    def push(self, wrench: Sequence[float], in_body_frame: bool) -> None:
        """Hold a force and a torque at the centre of mass, in place of the last."""
        checked = inputs.per_vehicle('the wrench', wrench, 1, (6,))
        self._tiles.write('push_body', checked * in_body_frame)
        self._tiles.write('push_world', checked * (not in_body_frame))
        self._executive.choose_models({'push_body'})
        note_steps(self.simulation, self.steps)


class Fleet:
    """Several vehicles share the air. Vehicle i draws from the random stream (seed, i)."""

    def __init__(
        self, vehicles: Sequence[Vehicle], dt: float, engine: str, world: World | None,
    ) -> None:
        check_engine(engine, world is not None)
        simulations = [Simulation(vehicle, dt=dt, shared_air=len(vehicles) > 1)
                       for vehicle in vehicles]
        join(simulations, engine, world)
        self.members = [Member(simulation, index) for index, simulation in enumerate(simulations)]
        self.compiled = executive_of(simulations[0]).compiled

    def restart(self, starts: Sequence[Start], seed: int) -> None:
        for member, start in zip(self.members, starts, strict=True):
            member.restart(start, seed)
        # Again, so that no first sample feels a wake from where another vehicle was before.
        for member in self.members:
            note_changes(member.simulation)

    def step(self, steps: int) -> None:
        diverged = advance(self.members[0].simulation, steps)
        for index, member in enumerate(self.members):
            note_steps(member.simulation, member.steps)
            if diverged and member.read('diverged'):
                raise DivergenceError(divergence_of(member.simulation), (index,))
