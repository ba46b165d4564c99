"""Vehicles of one type in one set of tiles. A Simulation has one, and an Airspace one per type."""

import functools
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.noise import stream_keys
from drone_sim.kernel.tiles import Chosen, Contents
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.formulas.fields import FORMULA_VALUES
from drone_sim.physics.locations import TIME, Location, Property
from drone_sim.physics.model_set import models_of
from drone_sim.physics.models.air.air_data import AIR_DATA
from drone_sim.physics.models.contact.resting import resting_orientations
from drone_sim.physics.models.control.settings import MODE
from drone_sim.physics.models.earth.gravity import free_fall_of_origin
from drone_sim.physics.models.earth.place import PLACE
from drone_sim.physics.sensors.densities import RANDOM_WALKS
from drone_sim.quantity import Array, Indices
from drone_sim.simulation import inputs
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.engines.world_settings import WorldSettings
from drone_sim.simulation.imaging.imaging import Imaging
from drone_sim.simulation.properties import catalogue, locate
from drone_sim.simulation.running.executive import Executive
from drone_sim.simulation.running.loading import described_values, tiles_for
from drone_sim.simulation.state import State
from drone_sim.simulation.writing.placement import STILL, Placer, raise_by
from drone_sim.simulation.writing.property_writer import Writer
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import rpy_from_quaternion

_SWITCH_ON_READING = {field: model.switches[0] for model in (AIR_DATA, PLACE, FORMULA_VALUES)
                      for field in model.results}
_LEVEL = np.array([0.0, 0.0, 0.0, 1.0])


class Batch:
    """`chosen` limits a method to some vehicles, and its other arguments are then for those.

    Its owner adds it to the engine, and then resets it.
    """

    def __init__(self, vehicle: Vehicle, count: int, threads: int, engine: Engine) -> None:
        self.vehicle, self.engine, self.dt = vehicle, engine, engine.dt
        self.models = models_of(vehicle)
        self.catalogue = catalogue(vehicle)
        self.tiles = tiles_for(vehicle, count, engine.dt)
        self.executive = Executive(self.tiles, vehicle, threads)
        self.imaging = Imaging(self.executive, vehicle, engine, threads)
        self.placer = Placer(self.tiles, self.models.memory_fields)
        self.revision = object()  # a new one whenever properties may have changed
        self.is_controlled = False  # whether the built-in controller flies every vehicle
        worlds = engine.surroundings.worlds
        self.world_settings = WorldSettings(worlds, vehicle, self.tiles)
        if worlds:
            layouts = np.arange(count) % len(worlds)
            self.tiles.write('world_layout', layouts)
            self.write(self.world_settings.at_start(layouts))

    @property
    def count(self) -> int:
        return self.tiles.count

    @functools.cached_property
    def described(self) -> Array:
        """All its described numbers in a row, to tell it from another vehicle."""
        return np.concatenate([np.ravel(np.asarray(value, dtype=float))
                               for value in described_values(self.vehicle, self.dt).values()])

    @functools.cached_property
    def summary(self) -> str:
        """What a snapshot has to fit."""
        counts = self.tiles.part_counts
        parts = [f'{counts["rotor"]} rotors']
        parts += [f'{counts[kind]} of {kind}' for kind in self.models.sensors if counts[kind] > 1]
        if counts['optic']:
            parts.append(f'{counts["optic"]} cameras and lidars')
        if self.models.added:
            parts.append(f'with {self.models.summary},')
        air = 'shared' if self.engine.shares_air else 'separate'
        return (f'{self.count} vehicles of {", ".join(parts)} and {counts["point"]} contact '
                f'points, a step of {self.dt} s and {air} air')

    @functools.cached_property
    def property_fields(self) -> dict[str, str]:
        """Where each quantity is stored, by its name without a part's number or a component."""
        fields = {quantity.name: quantity.field for quantity in self.models.quantities}
        return fields | {name: name for name in ('orientation', *RANDOM_WALKS.constants)}

    @property
    def state(self) -> State:
        return self.executive.state()

    @property
    def properties(self) -> dict[str, Property]:
        return {name: location.description for name, location in self.catalogue.items()}

    def is_state(self, name: str) -> bool:
        """Whether a reset clears this property."""
        return self.catalogue[name].quantity.field in self.models.state_fields

    def __getitem__(self, name: str) -> Array:
        return self.read(name)

    def read(self, name: str, chosen: Chosen = None) -> Array:
        location = locate(name, self.catalogue)
        quantity, tiles = location.quantity, self.tiles
        if quantity is TIME:
            return tiles.read('step_count', chosen) * tiles.dt
        if quantity.valid:
            return tiles.read(quantity.field, chosen, location.within)
        self.keep_current(location)
        if location.from_state:
            state = self.executive.state(chosen)
            whole = rpy_from_quaternion(state.orientation) if quantity.name == 'attitude' else (
                getattr(state, quantity.name))
            return whole[:, location.within[0]]
        self.executive.observe()
        values = tiles.read(quantity.field, chosen, location.within)
        return self._where_present(location, values, chosen) if location.needs else values

    def keep_current(self, location: Location) -> None:
        """From now on. Those who never ask for the air's or the formulas' values pay nothing."""
        switch = _SWITCH_ON_READING.get(location.quantity.field)
        if switch and not self.tiles.any(switch):
            self.tiles.write(switch, 1)
            self.executive.settle()

    def free_fall(self) -> Array:
        """For each vehicle, the acceleration of its origin less its specific force."""
        with np.errstate(all='ignore'):  # of those that have diverged
            parts = free_fall_of_origin(as_one_tile(self.tiles), 0)
        return np.column_stack([np.broadcast_to(part, self.count) for part in parts])

    def _where_present(self, location: Location, values: Array, chosen: Chosen) -> Array:
        if (present := self.read(location.needs, chosen) > 0).all():
            return values
        name = location.description.name
        if location.quantity.needs == 'imu.rate' and location.within[0] == 0:
            return np.where(present, values, self.read('.'.join(name.split('.')[-2:]), chosen))
        if not present.any():
            described = location.needs in self.vehicle.constants
            raise InputError(f'"{name}" has no value while {location.needs} is 0; set that' + (
                '.' if described else f', or add <{name.split(".")[0]}> to the description.'))
        return np.where(present, values, np.nan)

    def write(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
              skip_nan: bool = False) -> set[str]:
        """Like `update`, for when a reset follows: the engine is not told."""
        changed = self.executive.write(values, chosen, skip_nan)
        self.revision = object()
        if MODE.field in changed:
            self._check_control()
        return changed

    def update(self, values: Mapping[str, ArrayLike], chosen: Chosen = None,
               skip_nan: bool = False) -> set[str]:
        """Return the fields that were given or changed."""
        changed = self.write(values, chosen, skip_nan)
        if 'ground_height' in changed or 'world_layout' in changed:
            changed |= self._follow_ground(values)
        self.engine.settle(self.executive, chosen, changed)
        return changed

    def _follow_ground(self, values: Mapping[str, ArrayLike]) -> set[str]:
        """Vehicles take on the layout that they have moved to, and stay on top of the ground."""
        tiles, earlier, changed = self.tiles, self.executive.writer.journal.earlier, set[str]()
        old_heights = earlier('ground_height')
        moved = np.flatnonzero(tiles.read('world_layout') != earlier('world_layout'))
        if len(moved):
            taken = self.world_settings.on_moving(self._layouts(moved))
            changed = self.write({name: taken[name] for name in taken if name not in values},
                                 moved)
        if len(risen := np.flatnonzero(tiles.read('ground_height') > old_heights)):
            self.placer.lift_onto_ground(risen)
        if len(moved):
            self.engine.place(self.executive, moved)
        return changed

    def _layouts(self, chosen: Chosen) -> Indices:
        return self.tiles.read('world_layout', chosen).astype(np.intp)

    def ground_heights(self, chosen: Chosen) -> Array:
        """As their worlds give them."""
        return self.world_settings.ground_heights(self._layouts(chosen))

    def floors_at_origin(self) -> Array:
        """For each layout, the height of what such a vehicle would stand on."""
        surroundings = self.engine.surroundings
        tiles = tiles_for(self.vehicle, max(len(surroundings.worlds), 1), self.dt)
        ground = self.world_settings.ground_heights(tiles.everyone)
        tiles.write('world_layout', tiles.everyone)
        tiles.write('ground_height', ground)
        surroundings.equip(tiles, self.vehicle)
        Writer(tiles, self.vehicle).derive_all()
        return ground + surroundings.floors(tiles, None, 0.0, np.zeros((tiles.count, 2)))

    def reset(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None,
        velocity: ArrayLike = STILL, angular_velocity: ArrayLike = STILL, rpm: ArrayLike = 0, *,
        chosen: Chosen = None, seed: ArrayLike | None = None, streams: ArrayLike | None = None,
        on_bare_ground: bool = False,
    ) -> None:
        """As `Simulation.reset`. `on_bare_ground` has no regard for obstacles or neighbours."""
        tiles, engine, executive = self.tiles, self.engine, self.executive
        count = tiles.count if chosen is None else len(chosen)
        if orientation is None:
            orientation = resting_orientations(tiles, chosen) if position is None else _LEVEL
        motion = self.placer.checked(count, position, orientation, velocity, angular_velocity, rpm)
        if seed is not None or streams is not None:
            self._reseed(chosen, seed, streams)
        self.placer.reset(chosen, motion)
        if chosen is None:
            engine.rewind()
        if on_bare_ground:
            executive.settle()
            return
        if position is None and engine.surroundings.worlds:
            raise_by(tiles, chosen, engine.floors(executive, chosen, np.zeros((count, 2))))
        if engine.place(executive, chosen):
            self.placer.aim(chosen)
        self.settle(chosen)

    def _reseed(self, chosen: Chosen, seed: ArrayLike | None, streams: ArrayLike | None) -> None:
        if seed is None:
            raise InputError('streams needs a seed; give both.')
        indices = self.tiles.indices(chosen)
        numbers = indices.astype(np.uint64) if streams is None else (
            inputs.whole_numbers('streams', streams, len(indices)))
        seeds = inputs.whole_numbers('seed', seed, len(indices))
        if len(indices) == 1:  # Python's numbers are far quicker than arrays of one.
            keys = stream_keys(int(seeds[0]), int(numbers[0]))
        else:
            keys = stream_keys(seeds, numbers)
        self.tiles.write('random_key', keys, chosen)

    def restore(self, contents: Contents, steps: int) -> None:
        self.engine.restore(self.executive, contents, steps)
        self.revision = object()
        self._check_control()

    def settle(self, chosen: Chosen = None, were_moved: bool = False) -> None:
        """After fields of these vehicles were written straight into the tiles."""
        if were_moved:
            self.engine.place(self.executive, chosen)
        self.executive.settle()
        self.engine.settle(self.executive, chosen)

    def _check_control(self) -> None:
        self.is_controlled = self.tiles.any(MODE.field) and bool(self.tiles.read(MODE.field).all())


def divergence_message(which: str, time: float, batch: Batch, index: int) -> str:
    """`index` is that of the first vehicle that was lost."""
    opening = f'{which} diverged by t = {time:g} s.'
    if fault := int(batch.tiles.value('formula_fault', index)):
        place = batch.vehicle.formulas.effects[fault - 1].place
        return (f'{opening} {place}: this, or a formula that it reads, gave no finite number. '
                'Guard each division, root and logarithm, as in where(air.speed > 0, 1 / '
                'air.speed, 0); then reset.')
    return (f'{opening} Use a smaller step than {batch.dt:g} s, or check the inertia, the drag, '
            'the rotor constants and any model or formula of your own; then reset.')
