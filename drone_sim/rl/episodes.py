"""Episodes on a batch of vehicles. The single and the vector environment both rest on this."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import DivergenceError, InputError, suggest
from drone_sim.physics.kernel.noise import stream_bits
from drone_sim.quantity import POSITIVE, Array, Indices, Mask
from drone_sim.rl.actions import Actions, controller_for
from drone_sim.rl.draws import Draws
from drone_sim.rl.flight import Flight, Senses
from drone_sim.rl.randomization import Randomization, Ranges
from drone_sim.rl.tasks import TASKS, Hover, TaskSource
from drone_sim.simulation import Simulation, inputs
from drone_sim.simulation.reserve import Reserve
from drone_sim.vehicle import Vehicle, load_vehicle
from drone_sim.vehicle.world import WorldSource

Observations = NDArray[np.float32]


@dataclass(frozen=True)
class Outcome:
    reward: Array
    terminated: Mask
    truncated: Mask


class Episodes:
    """An environment's nth episode depends on its seed and on n alone."""

    def __init__(
        self, count: int, task: TaskSource = Hover, *,
        vehicle: Vehicle | str | os.PathLike[str] = 'f450', action: str = 'rpm',
        dt: float = 0.001, steps_per_action: int = 10, duration: float | None = None,
        randomize: Ranges | None = None, randomize_scale: Ranges | None = None,
        engine: str = 'native', world: WorldSource | None = None, threads: int | None = None,
        **unknown: object,
    ) -> None:
        if name := next(iter(unknown), None):
            raise InputError(f'There is no option "{name}". '
                             + suggest(name, Episodes.__init__.__kwdefaults__ or ()))
        task = TASKS.get(task, task) if isinstance(task, str) else task
        task = task() if isinstance(task, type) else task
        if not isinstance(task, Hover):
            raise InputError(f'task is {task!r:.80}; give a subclass of drone_sim.rl.Hover.')
        self.task = task
        controller = controller_for(action)
        self.simulation = simulation = Simulation(
            vehicle if isinstance(vehicle, Vehicle) else load_vehicle(vehicle), count, dt,
            threads=threads, engine=engine, world=world, controller=controller)
        self.actions = Actions(simulation, action)
        self._steps = inputs.whole_number('steps_per_action', steps_per_action, 1, 10**6)
        self.period, self.count = self._steps * simulation.dt, simulation.count
        duration = inputs.per_vehicle('duration', self.task.duration if duration is None
                                      else duration, 1, (), POSITIVE)[0]
        self.length = max(1, round(duration / self.period))
        self._randomization = Randomization(simulation, randomize, randomize_scale)
        self._senses = Senses(simulation, self.task.target)
        self._reserve = Reserve(simulation)

        self._seeds = np.random.default_rng().integers(2**63, size=self.count, dtype=np.uint64)
        self._upcoming = np.zeros(self.count, np.uint64)  # the number of each next episode
        self._prepare()
        self._goal = np.array(self._next_goal, order='F')
        self._action = np.zeros((self.count, self.actions.size))
        self._age = np.zeros(self.count, int)
        self._flight: Flight | None = None
        self.restart(np.arange(self.count))
        self.observation_size = self.observe().shape[1]

    @property
    def flight(self) -> Flight:
        if self._flight is None:
            self._flight = self._senses.flight(self._age * self._steps * self.simulation.dt,
                                               self._goal, self._action)
        return self._flight

    def seed(self, chosen: Indices, seeds: ArrayLike) -> None:
        self._seeds[chosen] = inputs.whole_numbers('seed', seeds, len(chosen))
        self._upcoming[chosen], self._is_prepared[chosen] = 0, False

    def restart(self, chosen: Indices) -> None:
        if self._reserve.is_stale or not self._is_prepared[chosen].all():
            self._prepare()
        self._reserve.take(chosen)
        # A task may keep earlier Flights, which hold these arrays.
        self._goal, self._action = self._goal.copy(order='F'), self._action.copy()
        self._goal[chosen] = self._next_goal[chosen]
        self._upcoming[chosen] += np.uint64(1)
        self._is_prepared[chosen], self._age[chosen], self._action[chosen] = False, 0, 0
        self._flight = None

    def fly(self, action: Array) -> Indices:
        """Take a checked action. Return the vehicles that have diverged."""
        self._action, self._flight = action, None
        self._age += 1
        try:
            self.actions.fly(action, self._steps)
        except DivergenceError as error:
            return np.array(error.vehicles)
        return np.zeros(0, np.intp)

    def judge(self, diverged: Indices) -> Outcome:
        with np.errstate(all='ignore' if len(diverged) else None):
            reward = self._each('reward', self.task.reward(self.flight), float)
            terminated = self._each('is_over', self.task.is_over(self.flight), bool)
        reward[diverged], terminated[diverged] = 0, True
        return Outcome(reward, terminated, self._age >= self.length)

    def observe(self, diverged: Indices | tuple[()] = ()) -> Observations:
        with np.errstate(all='ignore' if len(diverged) else None):
            blocks = self.task.observe(self.flight)
            blocks = blocks if isinstance(blocks, list | tuple) else [blocks]
            if not all(np.ndim(each) in (1, 2) and len(each) == self.count for each in blocks):
                raise InputError(f"The task's observe() gave the shapes "
                                 f'{[np.shape(each) for each in blocks]}; give arrays with '
                                 f'{self.count} rows, one per environment.')
            observations = (np.asarray(blocks[0], np.float32).reshape(self.count, -1)
                            if len(blocks) == 1 else np.column_stack(blocks).astype(np.float32))
        observations[list(diverged)] = 0
        return observations

    def _each(self, method: str, values: ArrayLike, kind: type) -> NDArray[Any]:
        if np.shape(values) not in ((), (self.count,)):
            raise InputError(f"The task's {method}() gave the shape {np.shape(values)}; give "
                             f'{(self.count,)}, one value per environment.')
        return np.full(self.count, values, kind)

    def _prepare(self) -> None:
        keys = stream_bits(self._seeds, self._upcoming)
        goal = np.asarray(self.task.goal(Draws(keys, 'goal')), dtype=float)
        if goal.ndim != 2 or len(goal) != self.count:
            raise InputError(f"The task's goal() gave the shape {goal.shape}; give {self.count} "
                             'rows, as random.count says.')
        self._reserve.prepare(self._randomization.draw(keys), **{
            'rpm': self.simulation.vehicle.hover_rpm, 'seed': keys, 'streams': 0,
            **self.task.start(Draws(keys, 'start'), goal)})
        self._next_goal, self._is_prepared = goal, np.ones(self.count, bool)
