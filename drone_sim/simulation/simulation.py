"""A batch of vehicles of one type, stepped together."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, NDArray

from drone_sim.errors import DivergenceError, InputError
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.locations import Property
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import with_models
from drone_sim.physics.models.control.settings import MODE, UNDER_CONTROL, mode_number
from drone_sim.quantity import Array
from drone_sim.simulation import inputs
from drone_sim.simulation.batch import Batch, divergence_message
from drone_sim.simulation.engines.choice import check_engine, make_engine
from drone_sim.simulation.engines.surroundings import Surroundings, Worlds
from drone_sim.simulation.running.runner import REFUSED
from drone_sim.simulation.snapshot import Snapshot
from drone_sim.simulation.state import State
from drone_sim.simulation.writing.placement import STILL
from drone_sim.vehicle import Vehicle
from drone_sim.world import World

MAX_COUNT = 1_000_000
_LEAST_BYTES_EACH = 1200


class Simulation:
    """`count` copies of a vehicle, at rest on the ground. `threads` defaults to every core.

    The same inputs give the same bits, whatever the threads and the split of steps into calls.
    Vehicle i draws from the random stream (seed, i), or (seed, streams[i]), so one of a batch can
    be rerun alone. With `shared_air`, the vehicles feel each other's downwash, see each other and
    collide. `controller` ('position', 'velocity', 'attitude' or 'rates') flies them by the
    `setpoint` properties. `world` holds obstacles; of a list of worlds, each vehicle takes one.
    `models` are added to the standard ones.
    """

    def __init__(
        self, vehicle: Vehicle, count: int = 1, dt: float = 0.001, seed: ArrayLike = 0, *,
        threads: int | None = None, engine: str = 'native', streams: ArrayLike | None = None,
        shared_air: bool = False, controller: str | None = None, world: Worlds = None,
        models: Sequence[Model] = (),
    ) -> None:
        inputs.check_vehicle(vehicle)
        vehicle = with_models(vehicle, models)
        count = inputs.whole_number('count', count, 1, MAX_COUNT)
        check_engine(engine, count)
        dt, threads = inputs.step_length(dt), inputs.count_threads(threads)

        self._options: dict[str, Any] = {'threads': threads, 'engine': engine,
                                         'shared_air': bool(shared_air)}
        self._engine = make_engine(engine, dt, bool(shared_air), world)
        try:
            # For the package's own layers, and no part of the released interface.
            self.batch = Batch(vehicle, count, threads, self._engine)
            if mode := mode_number(controller):
                self.batch.write({MODE.name: mode})
            self._engine.add(self.batch.executive, vehicle)
            self.reset(seed=inputs.whole_numbers('seed', seed, count), streams=streams)
        except MemoryError:
            gigabytes = count * _LEAST_BYTES_EACH / 1e9
            raise InputError(f'count is {count:,}, which needs {gigabytes:.2g} GB of memory or '
                             'more, and this process cannot have that; use fewer vehicles, or '
                             'raise its limit.') from None

    @property
    def vehicle(self) -> Vehicle:
        """The description that all the vehicles share."""
        return self.batch.vehicle

    @property
    def count(self) -> int:
        """The number of vehicles."""
        return self.batch.count

    @property
    def dt(self) -> float:
        """The length of a step, in s."""
        return self.batch.dt

    @property
    def time(self) -> float:
        """Seconds since all the vehicles were reset. The property `time` is per vehicle."""
        return self._engine.steps * self.batch.dt

    @property
    def world(self) -> World | None:
        """Of several layouts, the first."""
        return self._engine.world

    @property
    def state(self) -> State:
        """The motion of every vehicle, now."""
        executive = self.batch.executive
        return executive.readout.state(executive.observe())

    @property
    def properties(self) -> Mapping[str, Property]:
        """The name, unit, meaning and valid range of everything that `sim[name]` reaches."""
        return self.batch.properties

    def __getitem__(self, name: str) -> Array:
        """Read a property: one value per vehicle."""
        return self.batch.read(name)

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        """Write a property: one value for all vehicles, or one for each."""
        self.batch.update({name: value})

    def __contains__(self, name: str) -> bool:
        return name in self.batch.catalogue

    def update(self, values: Mapping[str, ArrayLike]) -> None:
        """Write several properties together. If one is refused, none changes."""
        self.batch.update(values)

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = STILL, angular_velocity: ArrayLike = STILL,
        rpm: ArrayLike = 0, *, vehicles: ArrayLike | None = None, seed: ArrayLike | None = None,
        streams: ArrayLike | None = None,
    ) -> None:
        """Restart from a state, in the frames of `state`. The rpm also becomes the command.

        Without a position, the vehicles rest on the floor at the origin. One that would be in the
        ground or an obstacle is raised onto it. `vehicles` (indices or a mask) limits the reset to
        some, and the other arguments are then for those. Random numbers start over, unless `seed`
        changes them. The setpoint moves to the new pose, and all other properties stay as set.
        """
        self.batch.reset(position, orientation, velocity, angular_velocity, rpm,
                         chosen=self._chosen(vehicles), seed=seed, streams=streams)

    def _chosen(self, vehicles: ArrayLike | None) -> Chosen:
        return None if vehicles is None else inputs.chosen_vehicles(vehicles, self.count)

    def image(self, name: str | None = None, kind: str = 'depth', *,
              vehicles: ArrayLike | None = None) -> NDArray[Any]:
        """What a camera sees now: (count, height, width), with row 0 at the top.

        'depth' is along its axis, in float32, and infinite out of range. 'label' is uint16, and
        'color' has a last axis of red, green and blue, in uint8. 'grey' is uint8 too.
        """
        return self.batch.imaging.image(name, kind, self._chosen(vehicles))

    def images(self, name: str | None = None, kinds: Sequence[str] | None = None, *,
               vehicles: ArrayLike | None = None) -> dict[str, NDArray[Any]]:
        """Several kinds of `image` from one cast; by default those that the camera publishes."""
        return self.batch.imaging.images(name, kinds, self._chosen(vehicles))

    def ranges(self, name: str | None = None, *,
               vehicles: ArrayLike | None = None) -> NDArray[np.float32]:
        """What a lidar measures now: (count, rows, columns), from the lowest angles on."""
        return self.batch.imaging.ranges(name, self._chosen(vehicles))

    def points(self, name: str | None = None, *,
               vehicles: ArrayLike | None = None) -> NDArray[np.void]:
        """The same scan as a structured array, with the fields of a spinning lidar's cloud.

        They are x, y and z, which are NaN where nothing is in range, intensity, ring, column, and
        the time since the scan began.
        """
        return self.batch.imaging.points(name, self._chosen(vehicles))

    def add_obstacle(self, name: str, **keys: Any) -> None:
        """The keys are those of the world file, as in box=(1, 1, 2), position=(3, 0, 1)."""
        self._engine.add_obstacle(name, keys)

    def remove_obstacle(self, name: str) -> None:
        """Take an obstacle out of the world."""
        self._engine.remove_obstacle(name)

    def snapshot(self) -> Snapshot:
        """Copy the state, the properties and the random state."""
        return Snapshot(self.batch)

    def restore(self, saved: Snapshot) -> None:
        """Go back to a snapshot of this simulation, or of one made alike, bit for bit."""
        if not isinstance(saved, Snapshot):
            raise InputError(f'snapshot is {saved!r:.80}; pass the result of snapshot().')
        saved.restore_into(self.batch)

    def __reduce__(self) -> tuple[Any, ...]:
        # A new one would start the paths over, and warn of a vehicle inside an obstacle.
        worlds = self._engine.surroundings.worlds
        empty = [replace(world, obstacles=()) for world in worlds]
        make = functools.partial(Simulation, **self._options, world=empty or None)
        return make, (self.vehicle, self.count, self.dt), (worlds, self.snapshot())

    def __setstate__(self, state: tuple[Sequence[World], Snapshot]) -> None:
        worlds, saved = state
        self._engine.take_surroundings(Surroundings(worlds))
        self.restore(saved)

    def step(self, rpm: ArrayLike | None = None, steps: int = 1) -> None:
        """Advance by `steps`, holding the command: `rpm`, or else the last one.

        Speeds out of a rotor's range are clamped. A bad argument changes nothing.
        """
        if type(steps) is not int or not 0 <= steps < 2**53:
            steps = inputs.step_count(steps)
        engine, diverged = self._engine, REFUSED
        if rpm is not None:
            if self.batch.is_controlled:
                raise InputError(UNDER_CONTROL)
            # The kernel checks an array far more quickly, and takes the step in the same call.
            lone = engine.lone
            if type(rpm) is ndarray and lone and lone.compiled:
                try:
                    diverged = lone.advance(steps, rpm[None] if rpm.ndim == 1 else rpm)
                except TypeError:
                    diverged = REFUSED
            if diverged == REFUSED:
                self._command(rpm)
        engine.steps += steps
        if diverged == REFUSED:
            diverged = engine.advance(steps)
        if diverged:
            raise self._divergence()

    def _command(self, rpm: ArrayLike) -> None:
        executive, speeds = self.batch.executive, inputs.as_array(rpm, 'biuf')
        if speeds is None or speeds.ndim not in (1, 2) or not executive.command(
                np.array(speeds, float, order='C', ndmin=2)):
            # That leaves a single number, and mistakes.
            speeds = inputs.flat_speeds(rpm, self.count, len(self.vehicle.rotors))
            inputs.check_range('rpm', speeds)
            executive.command(speeds[None])

    def _divergence(self) -> DivergenceError:
        lost = tuple(np.flatnonzero(self.batch.tiles.read('diverged')).tolist())
        which = 'The state' if self.count == 1 else (
            f'The state of {len(lost)} of {self.count} vehicles, the first being {lost[0]},')
        return DivergenceError(divergence_message(which, self.time, self.batch, lost[0]), lost)
