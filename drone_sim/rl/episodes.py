"""Episodes on a batch of vehicles. The single and the vector environment both rest on this."""

import functools
import os
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import DivergenceError, InputError, suggest
from drone_sim.kernel.noise import stream_bits
from drone_sim.quantity import POSITIVE, Array, Indices, Mask
from drone_sim.rl.actions import CONTROLLERS, TOP_RATES_RADPS, Actions, Delay
from drone_sim.rl.draws import Draws
from drone_sim.rl.flight import Flight, Senses
from drone_sim.rl.observations import Observations, as_observations, clear, space_of
from drone_sim.rl.randomization import Randomization, Ranges
from drone_sim.rl.tasks import Hover, TaskSource, Tracking
from drone_sim.rl.world_tasks import Avoid, Race
from drone_sim.simulation import Simulation, inputs
from drone_sim.simulation.engines.surroundings import Worlds, load_worlds
from drone_sim.simulation.learning.reset_pool import ResetPool
from drone_sim.simulation.learning.spectator import Spectator
from drone_sim.simulation.simulation import MAX_COUNT
from drone_sim.vehicle import Vehicle, load_vehicle

TASKS: dict[str, type[Hover]] = {task.__name__: task for task in (Hover, Tracking, Race, Avoid)}


def _task_of(source: TaskSource) -> Hover:
    task = TASKS.get(source, source) if isinstance(source, str) else source
    if isinstance(task, type):
        task = task()
    if not isinstance(task, Hover):
        raise InputError(f'task is {task!r:.80}; give a subclass of drone_sim.rl.Hover.')
    return task


class Episodes:
    """An environment's nth episode depends on its seed and on n alone."""

    def __init__(
        self, count: int, task: TaskSource = Hover, *,
        vehicle: Vehicle | str | os.PathLike[str] = 'f450', action: str = 'rpm',
        dt: float = 0.001, steps_per_action: int = 10, duration: float | None = None,
        randomize: Ranges | None = None, randomize_scale: Ranges | None = None,
        engine: str = 'native', world: Worlds = None, threads: int | None = None,
        action_delay: float = 0.0, max_rates: ArrayLike = TOP_RATES_RADPS,
        **unknown: object,
    ) -> None:
        for name in unknown:
            raise InputError(f'There is no option "{name}". '
                             + suggest(name, Episodes.__init__.__kwdefaults__ or ()))
        self.task = _task_of(task)
        if action not in CONTROLLERS:
            raise InputError(f'action is "{action}". {suggest(str(action), CONTROLLERS)}')
        if not isinstance(vehicle, Vehicle):
            vehicle = load_vehicle(vehicle)
        count = inputs.whole_number('count', count, 1, MAX_COUNT)
        vehicle, worlds = self.task.on_create(vehicle, load_worlds(world), count)
        self._worlds = load_worlds(worlds or None)
        self.simulation = simulation = Simulation(
            vehicle, count, dt, threads=threads, engine=engine,
            world=self._worlds or None, controller=CONTROLLERS[action])
        self.actions = Actions(simulation, action, max_rates)
        self._steps = inputs.whole_number('steps_per_action', steps_per_action, 1, 10**6)
        self.period, self.count = self._steps * simulation.dt, simulation.count
        if duration is None:
            duration = self.task.duration
        seconds = inputs.per_vehicle('duration', duration, 1, (), POSITIVE)[0]
        self.length = max(1, round(seconds / self.period))
        self._delay = Delay(action_delay, simulation.dt, self._steps,
                            (self.count, self.actions.size))
        self._randomization = Randomization(simulation, randomize, randomize_scale)
        self.senses = Senses(simulation, self.task.target)
        self._reset_pool = ResetPool(simulation)
        self._floors = simulation.batch.floors_at_origin()

        self._seeds = np.random.default_rng().integers(2**63, size=self.count, dtype=np.uint64)
        self._upcoming = np.zeros(self.count, np.uint64)  # the number of each next episode
        self._prepare()
        self._goal = np.array(self._next_goal, order='F')
        self._action = np.zeros((self.count, self.actions.size))
        self._age = np.zeros(self.count, int)
        self._flight: Flight | None = None
        self.restart(np.arange(self.count))
        self.spaces = space_of(self.observe()), Box(-1, 1, (self.actions.size,), np.float32)

    @property
    def flight(self) -> Flight:
        if self._flight is None:
            self._flight = self.senses.flight(self._age * self._steps * self.simulation.dt,
                                              self._goal, self._action)
        return self._flight

    def seed(self, chosen: Indices, seeds: ArrayLike) -> None:
        self._seeds[chosen] = inputs.whole_numbers('seed', seeds, len(chosen))
        self._upcoming[chosen], self._is_prepared[chosen] = 0, False

    def restart(self, chosen: Indices) -> None:
        if self._reset_pool.is_stale or not self._is_prepared[chosen].all():
            self._prepare()
        self._reset_pool.take(chosen)
        # A task may keep earlier Flights, which hold these arrays.
        self._goal, self._action = self._goal.copy(order='F'), self._action.copy()
        self._goal[chosen] = self._next_goal[chosen]
        self._upcoming[chosen] += np.uint64(1)
        self._is_prepared[chosen], self._age[chosen], self._action[chosen] = False, 0, 0
        self._delay.clear(chosen)
        self.note_placed(chosen)

    def note_placed(self, chosen: Indices) -> None:
        """These vehicles are where their episodes begin."""
        self._flight = None
        self._tell_task('on_reset', chosen)

    def fly(self, action: Array) -> Indices:
        """Take a checked action. Return the vehicles that have diverged."""
        diverged = np.zeros(0, np.intp)
        for arriving, steps in self._delay.arrivals(action):
            self.actions.command(arriving)
            try:
                self.simulation.step(steps=steps)
            except DivergenceError as error:
                diverged = np.array(error.vehicles)
        with np.errstate(all='ignore' if len(diverged) else None):
            self.note_flown(action)
        return diverged

    def note_flown(self, action: Array) -> None:
        """The vehicles are where this action has taken them."""
        self._action, self._flight = action, None
        self._age += 1
        self._tell_task('on_step')

    def _tell_task(self, hook: str, *arguments: Indices) -> None:
        if getattr(type(self.task), hook) is not getattr(Hover, hook):
            getattr(self.task, hook)(*arguments, self.flight)
            self._flight = None  # Its target may have changed.

    def judge(self, diverged: Indices) -> tuple[Array, Mask, Mask]:
        """The rewards, and which episodes are terminated, and which truncated."""
        with np.errstate(all='ignore' if len(diverged) else None):
            reward = self._per_environment('reward', self.task.reward(self.flight), float)
            terminated = self._per_environment('is_over', self.task.is_over(self.flight), bool)
        reward[diverged], terminated[diverged] = 0, True
        return reward, terminated, self._age >= self.length

    def observe(self, diverged: Indices | tuple[()] = ()) -> Observations:
        with np.errstate(all='ignore' if len(diverged) else None):
            observations = as_observations(self.task.observe(self.flight), self.count)
        clear(observations, list(diverged))
        return observations

    def picture(self, index: int) -> NDArray[np.uint8]:
        return self._spectator.picture(index, self.flight.target[index])

    @functools.cached_property
    def _spectator(self) -> Spectator:
        return Spectator(self.simulation.batch)

    def _per_environment(self, method: str, values: ArrayLike, kind: type) -> NDArray[Any]:
        if np.shape(values) not in ((), (self.count,)):
            raise InputError(f"The task's {method}() gave the shape {np.shape(values)}; give "
                             f'{(self.count,)}, one value per environment.')
        return np.full(self.count, values, kind)

    def _prepare(self) -> None:
        keys = stream_bits(self._seeds, self._upcoming)
        properties, layouts = self._randomization.draw(keys), np.zeros(self.count, int)
        if len(self._worlds) > 1:
            layouts = Draws(keys, 'layout').uniform(0, len(self._worlds)).astype(int)
            properties = {'world.layout': layouts.astype(float),
                          **self.simulation.batch.world_settings.on_moving(layouts), **properties}
        floors = self._floors[layouts]
        goal = np.asarray(self.task.goal(Draws(keys, 'goal', layouts, floors)), dtype=float)
        if goal.ndim != 2 or len(goal) != self.count:
            raise InputError(f"The task's goal() gave the shape {goal.shape}; give {self.count} "
                             'rows, as random.count says.')
        self._reset_pool.prepare(properties, **{
            'rpm': self.simulation.vehicle.hover_rpm, 'seed': keys, 'streams': 0,
            **self.task.start(Draws(keys, 'start', layouts, floors), goal)})
        self._next_goal, self._is_prepared = goal, np.ones(self.count, bool)
