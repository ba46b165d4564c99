"""Vehicles of one type in one set of tiles. A Simulation has one, and an Airspace one per type."""

import functools
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.noise import stream_keys
from drone_sim.kernel.tiles import Chosen
from drone_sim.physics.model_set import models_of
from drone_sim.physics.models.air.air_data import AIR_DATA
from drone_sim.physics.models.contact.resting import resting_orientations
from drone_sim.physics.models.control.settings import MODE
from drone_sim.quantity import Array
from drone_sim.simulation import inputs
from drone_sim.simulation.engine import Engine
from drone_sim.simulation.executive import Executive
from drone_sim.simulation.imaging import Imaging
from drone_sim.simulation.loading import described_numbers, tiles_for
from drone_sim.simulation.placement import aim_at_pose, place, raise_by
from drone_sim.simulation.properties import TIME, Location, Property, catalogue, locate
from drone_sim.simulation.settings import write_properties
from drone_sim.simulation.state import State
from drone_sim.simulation.world_settings import WorldSettings
from drone_sim.vehicle import Vehicle

_LEVEL = (0.0, 0.0, 0.0, 1.0)


class Batch:
    """`chosen` limits a method to some vehicles, and its other arguments are then for those.

    Its owner adds it to the engine, and then resets it.
    """

    def __init__(self, vehicle: Vehicle, count: int, threads: int, engine: Engine) -> None:
        self.vehicle, self.engine, self.dt = vehicle, engine, engine.dt
        self.models = models_of(vehicle)
        self.catalogue = catalogue(vehicle)
        self.tiles = tiles_for(vehicle, count, engine.dt)
        worlds = engine.surroundings.worlds
        if worlds:
            layouts = np.arange(count) % len(worlds)
            self.tiles.write('world_layout', layouts)
            self.tiles.write('ground_height', self.ground_heights(None))
        self.executive = Executive(self.tiles, threads, self.models.ordered)
        self.imaging = Imaging(self.executive, vehicle, engine, threads)
        self.revision = object()  # a new one whenever properties may have changed
        self.is_controlled = False  # whether the built-in controller flies every vehicle
        self.world_settings = WorldSettings(worlds, vehicle)
        if worlds:
            self.write(self.world_settings.at_start(layouts))

    @property
    def count(self) -> int:
        return self.tiles.count

    @functools.cached_property
    def described(self) -> Array:
        return described_numbers(self.vehicle, self.dt)

    @functools.cached_property
    def property_fields(self) -> dict[str, str]:
        """Where each quantity is stored, by its name without a part's number or a component."""
        fields = {quantity.name: quantity.field for quantity in self.models.quantities}
        return {**fields, 'orientation': 'orientation'}

    @property
    def state(self) -> State:
        return self.executive.state()

    @property
    def properties(self) -> dict[str, Property]:
        return {name: location.description for name, location in self.catalogue.items()}

    def __getitem__(self, name: str) -> Array:
        return self.read(name)

    def read(self, name: str, chosen: Chosen = None) -> Array:
        location = locate(name, self.catalogue)
        quantity, tiles = location.quantity, self.tiles
        if quantity is TIME:
            return tiles.read('step_count', chosen) * tiles.dt
        if quantity.valid:
            return tiles.read(quantity.field, chosen)[location.index]
        if name.startswith('air.'):
            self.observe_air()
        if location.from_state:
            return location.from_state(self.executive.state(chosen))[location.index]
        self.executive.observe()
        values = tiles.read(quantity.field, chosen)[location.index]
        return self._where_present(location, values, chosen) if location.needs else values

    def observe_air(self) -> None:
        """From now on. Those who never ask for the air's properties pay nothing for them."""
        if AIR_DATA not in self.executive.on:
            self.tiles.write('air_is_read', 1)
            self.executive.choose_models({'air_is_read'})

    def _where_present(self, location: Location, values: Array, chosen: Chosen) -> Array:
        if (present := self.read(location.needs, chosen) > 0).all():
            return values
        name = location.description.name
        if location.quantity.needs == 'imu.rate' and location.index[1] == 0:
            return np.where(present, values, self.read('.'.join(name.split('.')[-2:]), chosen))
        if not present.any():
            described = location.needs in self.vehicle.constants
            raise InputError(f'"{name}" has no value while {location.needs} is 0; set that' + (
                '.' if described else f', or add <{name.split(".")[0]}> to the description.'))
        return np.where(present, values, np.nan)

    def write(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
              skip_nan: bool = False) -> None:
        """Like `update`, for when a reset follows: the engine is not told."""
        self.executive.refresh(write_properties(self.tiles, self.vehicle, self.catalogue, values,
                                                chosen, skip_nan))
        self.revision = object()

    def update(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
               skip_nan: bool = False) -> None:
        if 'world.layout' in values and len(self.engine.surroundings.worlds) > 1:
            self._change_layouts(values, chosen, skip_nan)
        else:
            self.write(values, chosen, skip_nan)
        self.take_up_changes(chosen)

    def _change_layouts(self, values: Mapping[str, ArrayLike], chosen: Chosen,
                        skip_nan: bool) -> None:
        before = self.tiles.read('world_layout')
        self.write(values, chosen, skip_nan)
        moved = np.flatnonzero(self.tiles.read('world_layout') != before)
        if len(moved):
            taken = self.world_settings.on_moving(
                self.tiles.read('world_layout', moved).astype(int))
            self.write({name: taken[name] for name in taken if name not in values}, moved)
            self.engine.note_placed(self.executive, moved)

    def ground_heights(self, chosen: Chosen) -> Array:
        """As their worlds give them."""
        return np.take([each.ground_height for each in self.engine.surroundings.worlds],
                       self.tiles.read('world_layout', chosen).astype(int))

    def floors_at_origin(self) -> Array:
        """For each layout, the height of what such a vehicle would stand on."""
        surroundings = self.engine.surroundings
        if not surroundings.worlds:
            return np.zeros(1)
        trial = Batch(self.vehicle, len(surroundings.worlds), 1, self.engine)
        surroundings.furnish(trial.executive, self.vehicle)
        origins = np.zeros((trial.count, 2))
        return trial['ground.height'] + surroundings.floors(trial.executive, None, 0.0, origins)

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = (0, 0, 0), angular_velocity: ArrayLike = (0, 0, 0),
        rpm: ArrayLike = 0, *, chosen: Chosen = None, seed: ArrayLike | None = None,
        streams: ArrayLike | None = None, on_bare_ground: bool = False,
    ) -> None:
        """As `Simulation.reset`. `on_bare_ground` has no regard for obstacles or neighbours."""
        tiles, count = self.tiles, self.count if chosen is None else len(chosen)
        if orientation is None:
            orientation = resting_orientations(tiles, chosen) if position is None else _LEVEL
        motion = (
            np.broadcast_to([0, 0, -np.inf], (count, 3)) if position is None
            else inputs.per_vehicle('position', position, count, (3,)),
            inputs.per_vehicle('velocity', velocity, count, (3,)),
            inputs.unit_quaternions(orientation, count),
            inputs.per_vehicle('angular_velocity', angular_velocity, count, (3,)))
        speeds = inputs.rotor_speeds(rpm, count, len(self.vehicle.rotors))
        self._reseed(chosen, seed, streams)

        tiles.clear(self.models.memory_fields, chosen)
        place(tiles, chosen, *motion)
        if chosen is None:
            self.engine.rewind()
        if not on_bare_ground:
            if position is None and self.engine.surroundings.worlds:
                raise_by(tiles, chosen,
                         self.engine.floors(self.executive, chosen, np.zeros((count, 2))))
            self.engine.note_placed(self.executive, chosen)
        aim_at_pose(tiles, chosen)
        tiles.write('rotor.command_rpm', speeds, chosen)
        top = tiles.read('rotor.max_rpm', chosen)
        if tiles.any('rotor.limit_follows'):  # In a climb, a motor outruns its speed on a stand.
            unloaded = tiles.read('rotor.kv', chosen) * tiles.read('battery_voltage_full',
                                                                   chosen)[:, None]
            top = np.where(tiles.read('rotor.limit_follows', chosen), unloaded, top)
        least = np.where(tiles.read('rotor.reversible', chosen), -top, 0) if (
            tiles.any('rotor.reversible')) else 0
        tiles.write('rotor.rpm', np.clip(speeds, least, top), chosen)
        if on_bare_ground:
            self.executive.forget_state()
        else:
            self.take_up_changes(chosen)

    def _reseed(self, chosen: Chosen, seed: ArrayLike | None, streams: ArrayLike | None) -> None:
        if seed is None:
            if streams is not None:
                raise InputError('streams needs a seed; give both.')
            return
        indices = np.arange(self.count) if chosen is None else chosen
        numbers = indices.astype(np.uint64) if streams is None else (
            inputs.whole_numbers('streams', streams, len(indices)))
        keys = stream_keys(inputs.whole_numbers('seed', seed, len(indices)), numbers)
        self.tiles.write('random_key', keys, chosen)

    def note_placed(self, chosen: Chosen) -> None:
        """After the motion of these vehicles was written straight into the tiles."""
        self.engine.note_placed(self.executive, chosen)
        self.take_up_changes(chosen)

    def note_restored(self) -> None:
        """After every field was."""
        self.executive.choose_models()
        self.engine.note_restored()
        self.revision = object()
        self._note_control()

    def take_up_changes(self, chosen: Chosen = None) -> None:
        self._note_control()
        self.engine.take_up_changes(self.executive, chosen)

    def _note_control(self) -> None:
        self.is_controlled = self.tiles.any(MODE.field) and bool(self.tiles.read(MODE.field).all())


def divergence_message(which: str, time: float, dt: float) -> str:
    return (f'{which} diverged by t = {time:g} s. Use a smaller step than {dt:g} s, or check the '
            'inertia, the drag and the rotor constants; then reset.')
