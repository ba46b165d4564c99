"""A batch of vehicles of one type, stepped together."""

import functools
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.control.settings import MODE, mode_number
from drone_sim.errors import DivergenceError, InputError
from drone_sim.physics.kernel.noise import stream_keys
from drone_sim.physics.tiles import Chosen
from drone_sim.quantity import STANDARD_GRAVITY, STEP_RANGE, Array
from drone_sim.simulation import inputs, settings, snapshot
from drone_sim.simulation.engines import check_engine, make_engine
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.loading import tiles_for
from drone_sim.simulation.order import MODELS
from drone_sim.simulation.placement import aim_at_pose, place
from drone_sim.simulation.properties import TIME, Property, catalogue
from drone_sim.simulation.resting import resting_orientation
from drone_sim.simulation.snapshot import Snapshot
from drone_sim.simulation.state import State
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.world import WorldSource, load_world

MAX_COUNT = 1_000_000

_LEVEL = (0.0, 0.0, 0.0, 1.0)


class Simulation:
    """`count` copies of a vehicle, at rest on the ground. `threads` defaults to every core.

    The same inputs give the same bits, whatever the threads and the split of steps into calls.
    Vehicle i draws from the random stream (seed, i), or (seed, streams[i]), so one of a batch can
    be rerun alone. With `shared_air`, the vehicles feel each other's downwash. `controller`
    ('position', 'velocity', 'attitude' or 'rates') flies them by the `setpoint` properties. The
    engine 'pybullet' takes a `world` of obstacles, and there vehicles that share the air collide.
    """

    def __init__(
        self, vehicle: Vehicle, count: int = 1, dt: float = 0.001, seed: ArrayLike = 0, *,
        threads: int | None = None, engine: str = 'native', streams: ArrayLike | None = None,
        shared_air: bool = False, controller: str | None = None, world: WorldSource | None = None,
    ) -> None:
        if not isinstance(vehicle, Vehicle):
            raise InputError(f'vehicle is {vehicle!r:.80}; pass the result of load_vehicle().')
        count = inputs.whole_number('count', count, 1, MAX_COUNT)
        check_engine(engine, world is not None, count)
        world = None if world is None else load_world(world)
        dt = float(inputs.per_vehicle('dt', dt, 1, (), STEP_RANGE)[0])
        threads = count_threads(threads)

        self._vehicle = vehicle
        self._options: dict[str, Any] = {'threads': threads, 'engine': engine,
                                         'shared_air': bool(shared_air), 'world': world}
        self._tiles = tiles_for(vehicle, count, dt)
        self._tiles.write('shares_air', bool(shared_air))
        settings.write_properties(self._tiles, {MODE.name: mode_number(controller)})
        self._executive = Executive(self._tiles, threads)
        self._executive.refresh()
        self._engine = make_engine(engine, [self._executive], bool(shared_air), world)
        rotors = len(vehicle.rotors)
        shared, each = np.zeros((1, rotors)), np.zeros((count, rotors))
        self._command_buffers = {(rotors,): shared, shared.shape: shared, each.shape: each}
        stiffness = self._tiles.view('contact_stiffness')[0, 0]
        self._resting_orientation = resting_orientation(
            vehicle.contact_points[:, :3] - vehicle.center_of_mass, vehicle.contact_points[:, 3],
            vehicle.mass * STANDARD_GRAVITY / stiffness)
        self._state: State | None = None
        self._steps = 0
        self._revision = object()  # a new one whenever properties may have changed
        self.reset(seed=inputs.whole_numbers('seed', seed, count), streams=streams)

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
        """Seconds since all the vehicles were reset. The property `time` is per vehicle."""
        return self._steps * self._tiles.dt

    @property
    def state(self) -> State:
        if self._state is None:
            self._state = State(self._executive.read_state())
        return self._state

    @property
    def properties(self) -> Mapping[str, Property]:
        """The name, unit, meaning and valid range of everything that `sim[name]` reaches."""
        known = catalogue(len(self._vehicle.rotors))
        return {name: location.description for name, location in known.items()}

    def __getitem__(self, name: str) -> Array:
        """Read a property: one value per vehicle."""
        location = settings.locate(name, len(self._vehicle.rotors))
        quantity, tiles = location.quantity, self._tiles
        if quantity is TIME:
            return tiles.read('step_count') * tiles.dt
        if quantity.valid:
            return tiles.read(quantity.field)[location.index]
        state = self.state  # which also brings the models' outputs up to date
        if location.from_state:
            return location.from_state(state)[location.index]
        values = tiles.read(quantity.field)[location.index]
        if quantity.needs and not (present := self[quantity.needs] > 0).all():
            if quantity.needs == 'imu.rate':
                return np.where(present, values, self[name.removeprefix('imu.')])
            if not present.any():
                raise InputError(f'"{name}" has no value while {quantity.needs} is 0; set that, '
                                 f'or add <{name.split(".")[0]}> to the description.')
            return np.where(present, values, np.nan)
        return values

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        """Write a property: one value for all vehicles, or one for each."""
        self.update({name: value})

    def __contains__(self, name: str) -> bool:
        return name in catalogue(len(self._vehicle.rotors))

    def update(self, values: Mapping[str, ArrayLike]) -> None:
        """Write several properties together. If one is refused, none changes."""
        self._executive.refresh(settings.write_properties(self._tiles, values))
        self._revision = object()
        self._take_up_changes()

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = (0, 0, 0), angular_velocity: ArrayLike = (0, 0, 0),
        rpm: ArrayLike = 0, *, vehicles: ArrayLike | None = None, seed: ArrayLike | None = None,
        streams: ArrayLike | None = None,
    ) -> None:
        """Restart from a state, in the frames of `state`. The rpm also becomes the command.

        Without a position, the vehicles rest on the ground at the origin. One that would be in the
        ground or an obstacle is raised onto it. `vehicles` (indices or a mask) limits the reset to
        some, and the other arguments are then for those. Random numbers start over, unless `seed`
        changes them. The setpoint moves to the new pose, and all other properties stay as set.
        """
        tiles = self._tiles
        chosen = None if vehicles is None else inputs.chosen_vehicles(vehicles, self.count)
        count = self.count if chosen is None else len(chosen)
        if orientation is None:
            orientation = self._resting_orientation if position is None else _LEVEL
        motion = (
            np.tile([0, 0, -np.inf], (count, 1)) if position is None
            else inputs.per_vehicle('position', position, count, (3,)),
            inputs.per_vehicle('velocity', velocity, count, (3,)),
            inputs.unit_quaternions(orientation, count),
            inputs.per_vehicle('angular_velocity', angular_velocity, count, (3,)))
        speeds = inputs.rotor_speeds(rpm, count, len(self._vehicle.rotors))
        self._reseed(chosen, seed, streams)

        for model in MODELS:
            for name in model.state:
                if chosen is not None or tiles.view(name).any():
                    tiles.write(name, 0, chosen)
        place(tiles, chosen, *motion)
        self._engine.note_placed(self._executive, chosen)
        aim_at_pose(tiles, chosen)
        tiles.write('rotor.command_rpm', speeds, chosen)
        tiles.write('rotor.rpm', np.clip(speeds, 0, tiles.read('rotor.max_rpm', chosen)), chosen)
        if chosen is None:
            self._steps = 0
        self._take_up_changes()

    def _reseed(self, chosen: Chosen, seed: ArrayLike | None, streams: ArrayLike | None) -> None:
        if seed is None:
            if streams is not None:
                raise InputError('streams needs a seed; give both.')
            return
        indices = np.arange(self.count) if chosen is None else chosen
        numbers = indices.astype(np.uint64) if streams is None else (
            inputs.whole_numbers('streams', streams, len(indices)))
        keys = stream_keys(inputs.whole_numbers('seed', seed, len(indices)), numbers)
        self._tiles.write('random_key', keys, chosen)

    def _take_up_changes(self) -> None:
        self._forget_readings()
        self._engine.take_up_changes(self._executive)

    def _forget_readings(self) -> None:
        self._state = None
        self._controlled = bool(self._tiles.view(MODE.field).any()
                                and self._tiles.read(MODE.field).all())

    def snapshot(self) -> Snapshot:
        """Copy the state, the properties and the random state."""
        return snapshot.take(self._tiles, self._steps)

    def restore(self, saved: Snapshot) -> None:
        """Go back to a snapshot of this simulation, or of one made alike, bit for bit."""
        self._steps = snapshot.restore(self._tiles, saved)
        self._executive.choose_models()
        self._engine.note_restored()
        self._revision = object()
        self._forget_readings()

    def __reduce__(self) -> tuple[Any, ...]:
        make = functools.partial(Simulation, **self._options)
        return make, (self._vehicle, self.count, self.dt), self.snapshot()

    __setstate__ = restore

    def step(self, rpm: ArrayLike | None = None, steps: int = 1) -> None:
        """Advance by `steps`, holding the command: `rpm`, or else the last one.

        Speeds out of a rotor's range are clamped. A bad argument changes nothing.
        """
        if type(steps) is not int or not 0 <= steps < 2**53:
            steps = inputs.whole_number('steps', steps, 0, 2**53)
        if rpm is not None:
            self._command(rpm)
        self._state = None
        self._steps += steps
        if self._engine.advance(steps):
            raise self._divergence()

    def _divergence(self) -> DivergenceError:
        lost = tuple(np.flatnonzero(self._tiles.read('diverged')).tolist())
        which = 'The state' if self.count == 1 else (
            f'The state of {len(lost)} of {self.count} vehicles, the first being {lost[0]},')
        return DivergenceError(
            f'{which} diverged by t = {self.time:g} s. Use a smaller step than {self.dt:g} s, '
            'or check the inertia, the drag and the rotor constants; then reset.', lost)

    def _command(self, rpm: ArrayLike) -> None:
        if self._controlled:
            raise InputError(settings.UNDER_CONTROL)
        # The quick way, for a finite array of the right shape.
        if type(rpm) is np.ndarray and rpm.dtype.kind == 'f':
            buffer = self._command_buffers.get(rpm.shape)
            if buffer is not None:
                buffer[...] = rpm
                if self._executive.load_commands(buffer):
                    return
        self._command(inputs.rotor_speeds(rpm, self.count, len(self._vehicle.rotors)))


def count_threads(asked: int | None) -> int:
    """By default, one for each core that this process may use."""
    if asked is not None:
        return inputs.whole_number('threads', asked, 1, 4096)
    if hasattr(os, 'sched_getaffinity'):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
