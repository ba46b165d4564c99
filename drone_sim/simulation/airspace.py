"""A clock, an engine, a world, and vehicles of any types that come and go."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import DivergenceError, InputError, suggest
from drone_sim.files.stamps import file_stamp
from drone_sim.kernel.tiles import NO_COPIES, Contents
from drone_sim.physics.model import Model
from drone_sim.physics.model_set import model_set, models_of, with_models
from drone_sim.simulation import inputs
from drone_sim.simulation.batch import Batch, divergence_message
from drone_sim.simulation.engines.choice import check_engine, make_engine
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.simulation.running.loading import described_values
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.added_models import checked_models
from drone_sim.vehicle.geometry.shapes import shapes_of
from drone_sim.world import World, WorldSource

_START = ('position', 'orientation', 'velocity', 'angular_velocity', 'rpm', 'seed')


@dataclass(frozen=True, eq=False)
class _Type:
    batch: Batch
    described: Contents  # one vehicle, before anything was written to it
    handles: list[VehicleHandle]  # by index


class Airspace:
    """The vehicles feel each other's downwash, see each other, and collide.

    Those of one type are stepped together, as in a Simulation. Each draws from the random stream
    of the seed and its name. So on the native engine, one that joins or leaves changes no bit of
    any that it doesn't touch. Each has `models` besides the standard ones.
    """

    def __init__(
        self, dt: float = 0.001, seed: int = 0, engine: str = 'native',
        world: WorldSource | None = None, *, models: Sequence[Model] = (),
    ) -> None:
        check_engine(engine)
        self._models = model_set(checked_models(models)).added
        self._seed = inputs.whole_number('seed', seed, 0, 2**64 - 1)
        self._engine_name = engine
        # For the package's own layers, and no part of the released interface.
        self.engine = make_engine(engine, inputs.step_length(dt), True, world)
        self._types: dict[object, _Type] = {}
        self._handles: dict[str, VehicleHandle] = {}
        self._steps = 0

    @property
    def dt(self) -> float:
        """The length of a step, in s."""
        return self.engine.dt

    @property
    def time(self) -> float:
        """Seconds since the airspace was made. No vehicle's reset changes it."""
        return self._steps * self.engine.dt

    @property
    def world(self) -> World | None:
        """The obstacles, if there are any."""
        return self.engine.world

    def __len__(self) -> int:
        return len(self._handles)

    def __iter__(self) -> Iterator[str]:
        """The names, in the order in which they joined."""
        return iter(list(self._handles))

    def __reduce__(self) -> NoReturn:
        raise TypeError(NO_COPIES)

    def __getitem__(self, name: str) -> VehicleHandle:
        if not isinstance(name, str) or name not in self._handles:
            raise InputError(f'There is no vehicle "{name!s:.80}" in the airspace. '
                             + suggest(str(name), self._handles))
        return self._handles[name]

    def add(
        self, name: str, vehicle: Vehicle, *, stream: int | None = None,
        properties: Mapping[str, ArrayLike] | None = None, **start: Any,
    ) -> VehicleHandle:
        """It rests on the ground at the origin, unless `start` holds arguments of its `reset`.

        It starts with the `properties`. `stream` replaces the one that its name gives.
        """
        if not isinstance(name, str) or not name:
            raise InputError(f'name is {name!r:.80}; give some text, as in add("quad", vehicle).')
        if name in self._handles:
            raise InputError(f'There is a vehicle named "{name}" already; choose another name, or '
                             'remove that one first.')
        inputs.check_vehicle(vehicle)
        vehicle = with_models(vehicle, self._models)
        for word in start.keys() - {*_START}:
            raise InputError(f'add() takes no "{word}". {suggest(word, _START)}')
        check_engine(self._engine_name, len(self) + 1)
        stream = _stream_of(name) if stream is None else (
            inputs.whole_number('stream', stream, 0, 2**64 - 1))

        key = models_of(vehicle), _type_key(vehicle, self.dt)
        if kind := self._types.get(key):
            kind.batch.tiles.append(kind.described)
            kind.batch.executive.settle()
        else:
            batch = Batch(vehicle, 1, inputs.count_threads(None), self.engine)
            kind = _Type(batch, batch.tiles.save(), [])
        handle = VehicleHandle(name, vehicle, stream, kind.batch, len(kind.handles))
        properties = {} if properties is None else properties
        start = {'seed': self._seed, **start}
        try:
            kind.batch.write(properties, handle.chosen)
            # A trial, so that the engine never hears of a start that is refused.
            kind.batch.reset(chosen=handle.chosen, on_bare_ground=True, **start)
            self.engine.add(kind.batch.executive, vehicle)
        except BaseException:
            _drop_lane(kind.batch, handle.index)
            raise
        self._types[key], self._handles[name] = kind, handle
        kind.handles.append(handle)
        try:
            handle.reset(**start)
            overwritten = {*models_of(vehicle).state_fields, 'rotor.command_rpm'}  # by a reset
            again = {name: value for name, value in properties.items()
                     if handle.batch.catalogue[name].quantity.field in overwritten}
            if again:
                handle.update(again)
        except BaseException:
            self.remove(name)
            raise
        return handle

    def remove(self, name: str) -> None:
        """Take a vehicle out. Its handle can no longer be used."""
        handle = self[name]
        key = next(key for key, kind in self._types.items() if kind.batch is handle.batch)
        kind = self._types[key]
        kind.handles[handle.index] = last = kind.handles[-1]
        last.index = handle.index
        kind.handles.pop()
        del self._handles[name]
        if not kind.handles:
            del self._types[key]
        handle.release()
        _drop_lane(kind.batch, handle.index)
        self.engine.remove(kind.batch.executive, handle.index)

    def add_obstacle(self, name: str, **keys: Any) -> None:
        """The keys are those of the world file, as in box=(1, 1, 2), position=(3, 0, 1)."""
        self.engine.add_obstacle(name, keys)

    def remove_obstacle(self, name: str) -> None:
        """Take an obstacle out of the world."""
        self.engine.remove_obstacle(name)

    def step(self, steps: int = 1) -> None:
        """Advance by `steps`. Each vehicle holds its latest command."""
        steps = inputs.step_count(steps)
        self._steps += steps
        self.engine.steps += steps
        if self.engine.advance(steps):
            lost = tuple(name for name in self._handles if self._handles[name].has_diverged)
            others = f' and {len(lost) - 1} more' if len(lost) > 1 else ''
            first = self._handles[lost[0]]
            raise DivergenceError(divergence_message(f'The state of "{lost[0]}"{others}',
                                                     self.time, first.batch, first.index), lost)


def _drop_lane(batch: Batch, index: int) -> None:
    batch.tiles.remove(index)
    if batch.count:
        batch.executive.settle()


def _stream_of(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode(errors='surrogatepass')).digest()[:8], 'big')


def _type_key(vehicle: Vehicle, dt: float) -> bytes:
    """The same for two loads of one description."""
    digest = hashlib.sha256(vehicle.urdf.encode(errors='surrogatepass'))
    for name, value in described_values(vehicle, dt).items():
        digest.update(name.encode() + np.asarray(value, dtype=float).tobytes())
    for kind in ('visual', 'collision') if '<mesh' in vehicle.urdf else ():
        for shape in shapes_of(vehicle, kind):  # The text stays the same when a mesh is edited.
            digest.update(repr(shape.mesh_path and file_stamp(shape.mesh_path)).encode())
    return digest.digest()
