"""A batch of vehicles of one type, stepped together."""

import os

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import DivergenceError, InputError, suggest
from drone_sim.quantity import STANDARD_GRAVITY, Range
from drone_sim.simulation import inputs
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.loading import tiles_for
from drone_sim.simulation.order import MODELS
from drone_sim.simulation.placement import place
from drone_sim.simulation.resting import resting_orientation
from drone_sim.simulation.state import State
from drone_sim.vehicle import Vehicle

ENGINES = ('native',)
MAX_COUNT = 4_000_000
STEP_RANGE = Range(1e-7, 1)

_LEVEL = (0.0, 0.0, 0.0, 1.0)


class Simulation:
    """`count` copies of a vehicle, at rest on the ground. `threads` defaults to every core.

    The same inputs give the same bits, whatever the threads and the split of steps into calls.
    """

    def __init__(
        self, vehicle: Vehicle, count: int = 1, dt: float = 0.001, seed: int = 0, *,
        threads: int | None = None, engine: str = 'native',
    ) -> None:
        if not isinstance(vehicle, Vehicle):
            raise InputError(f'vehicle is {vehicle!r:.80}; pass the result of load_vehicle().')
        if engine not in ENGINES:
            raise InputError(f'There is no engine "{engine}". {suggest(str(engine), ENGINES)}')
        count = inputs.whole_number('count', count, 1, MAX_COUNT)
        dt = float(inputs.per_vehicle('dt', dt, 1, (), STEP_RANGE)[0])
        threads = inputs.whole_number('threads', _cores() if threads is None else threads, 1, 4096)
        inputs.whole_number('seed', seed, 0, 2**64)

        self._vehicle = vehicle
        self._tiles = tiles_for(vehicle, count, dt)
        self._executive = Executive(self._tiles, threads)
        self._executive.refresh()
        rotors = len(vehicle.rotors)
        shared, each = np.zeros((1, rotors)), np.zeros((count, rotors))
        self._command_buffers = {(rotors,): shared, shared.shape: shared, each.shape: each}
        stiffness = self._tiles.view('contact_stiffness')[0, 0]
        self._resting_orientation = resting_orientation(
            vehicle.contact_points[:, :3] - vehicle.center_of_mass, vehicle.contact_points[:, 3],
            vehicle.mass * STANDARD_GRAVITY / stiffness)
        self._state: State | None = None
        self.reset()

    @property
    def vehicle(self) -> Vehicle:
        return self._vehicle

    @property
    def count(self) -> int:
        return self._tiles.count

    @property
    def dt(self) -> float:
        return self._tiles.dt

    @property
    def time(self) -> float:
        """Seconds since the reset."""
        return float(self._tiles.view('step_count')[0, 0]) * self.dt

    @property
    def state(self) -> State:
        if self._state is None:
            self._executive.observe()
            self._state = State(self._tiles)
        return self._state

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = (0, 0, 0), angular_velocity: ArrayLike = (0, 0, 0),
        rpm: ArrayLike = 0,
    ) -> None:
        """Restart from a state, in the frames of `state`. The rpm also becomes the command.

        Without a position, the vehicles rest on the ground at the origin. One that would be in the
        ground is raised onto it.
        """
        tiles, count = self._tiles, self.count
        if orientation is None:
            orientation = self._resting_orientation if position is None else _LEVEL
        motion = (
            np.tile([0, 0, -np.inf], (count, 1)) if position is None
            else inputs.per_vehicle('position', position, count, (3,)),
            inputs.per_vehicle('velocity', velocity, count, (3,)),
            inputs.unit_quaternions(orientation, count),
            inputs.per_vehicle('angular_velocity', angular_velocity, count, (3,)))
        speeds = inputs.rotor_speeds(rpm, count, len(self._vehicle.rotors))

        self._state = None
        for model in MODELS:
            for name in model.state:
                tiles.write(name, 0)
        place(tiles, None, *motion)
        tiles.write('rotor.command_rpm', speeds)
        tiles.write('rotor.rpm', np.clip(speeds, 0, tiles.read('rotor.max_rpm')))

    def step(self, rpm: ArrayLike | None = None, steps: int = 1) -> None:
        """Advance by `steps`, holding the command: `rpm`, or else the last one.

        Speeds out of a rotor's range are clamped. A bad argument changes nothing.
        """
        if type(steps) is not int or not 0 <= steps < 2**53:
            steps = inputs.whole_number('steps', steps, 0, 2**53)
        if rpm is not None:
            self._command(rpm)
        self._state = None
        if self._executive.advance(steps):
            lost = tuple(np.flatnonzero(self._tiles.read('diverged')).tolist())
            which = 'The state' if self.count == 1 else (
                f'The state of {len(lost)} of {self.count} vehicles, the first being {lost[0]},')
            raise DivergenceError(
                f'{which} diverged by t = {self.time:g} s. Use a smaller step than {self.dt:g} s, '
                'or check the inertia, the drag and the rotor constants; then reset.', lost)

    def _command(self, rpm: ArrayLike) -> None:
        # The quick way, for a finite array of the right shape.
        if type(rpm) is np.ndarray and rpm.dtype.kind == 'f':
            buffer = self._command_buffers.get(rpm.shape)
            if buffer is not None:
                buffer[...] = rpm
                if self._executive.load_commands(buffer):
                    return
        self._command(inputs.rotor_speeds(rpm, self.count, len(self._vehicle.rotors)))


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, 'sched_getaffinity') else os.cpu_count() or 1
