"""What moves the vehicles on. One engine may serve several batches, of different vehicles."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from drone_sim.errors import InputError
from drone_sim.kernel.tiles import Chosen, Contents
from drone_sim.quantity import Array
from drone_sim.simulation.engines.crowd_stepper import Crowd
from drone_sim.simulation.engines.shared_air import SharedAir
from drone_sim.simulation.engines.surroundings import Surroundings
from drone_sim.simulation.running.executive import Executive
from drone_sim.vehicle import Vehicle
from drone_sim.world import World, make_world
from drone_sim.world.world import NO_LABEL, labelled

# Whether and how vehicles in shared air meet follows from these.
_OF_MEETING = frozenset({'wake_downwash', 'downwash_area', 'downwash_spread',
                         'collision_with_vehicles'})

if TYPE_CHECKING:
    from drone_sim.simulation.imaging.viewing import Viewing


class Engine:
    """The native one, in which the executives do all of the work."""

    def __init__(self, dt: float, shares_air: bool, worlds: Sequence[World] = ()) -> None:
        self.dt, self.shares_air, self.surroundings = dt, shares_air, Surroundings(worlds)
        # Or else each vehicle has a world of its own, which starts over with it.
        self.has_one_clock = shares_air
        self.steps = 0  # since all were reset; whoever steps the engine counts them
        self.vehicles: dict[Executive, Vehicle] = {}
        self.viewing: Viewing | None = None  # made for the first image or scan
        self._air = SharedAir()
        self._crowd: Crowd | None = None
        self._is_arranged = False  # whether `advance` suits the batches and the world
        # Takes the steps, and returns how many vehicles have diverged.
        self.advance: Callable[[int], int] = self._integrate
        self.lone: Executive | None = None  # one that takes the whole step by itself

    @property
    def world(self) -> World | None:
        """The first layout."""
        return next(iter(self.surroundings.worlds), None)

    def add(self, executive: Executive, vehicle: Vehicle) -> None:
        """A batch is new, or has grown at its end. A reset of the new vehicles has to follow."""
        self.vehicles.setdefault(executive, vehicle)
        self._equip(executive)

    def remove(self, executive: Executive, index: int) -> None:
        """A vehicle has left its batch, whose last one has taken its index."""
        if not executive.tiles.count:
            del self.vehicles[executive]
        self._crowd = None
        self._arrange()
        self._air.exchange_wakes()

    def add_obstacle(self, name: str, keys: Mapping[str, object]) -> None:
        if not isinstance(name, str) or not name:
            raise InputError(f'name is {name!r:.80}; give some text, as in add_obstacle("crate", '
                             'box=(1, 1, 1)).')
        new = list(make_world([{'name': name, **keys}]).obstacles)
        if 'label' not in keys:
            new = [replace(obstacle, label=NO_LABEL) for obstacle in new]
        added = labelled(new, self.surroundings.obstacles)
        self.change_worlds(lambda world: world.with_obstacles(added, self.path_time))

    def remove_obstacle(self, name: str) -> None:
        is_known = any(name in world for world in self.surroundings.worlds)
        self.change_worlds(
            lambda world: world if is_known and name not in world else world.without(name))

    def change_worlds(self, change: Callable[[World], World]) -> None:
        """A vehicle that is in a new obstacle is raised. One that hits an old one is not."""
        known, surroundings = set(self.surroundings.obstacles), self.surroundings.changed(change)
        self.meet(surroundings, surroundings.without(known.__contains__))

    def meet(self, surroundings: Surroundings, new: Surroundings) -> None:
        """Take them up, given those of their obstacles that are new to the vehicles."""
        self._use(new)
        inside = {}
        for executive in self.vehicles:
            new.warn_of_buried_terrain(executive.tiles)
            inside[executive] = new.overlapping(executive.tiles)
        self.take_surroundings(surroundings)
        for executive, chosen in inside.items():
            self.place(executive, chosen)
            self.settle(executive, None)

    @property
    def path_time(self) -> float:
        """The time along the obstacles' paths, for the vehicle that has flown longest."""
        if self.has_one_clock:
            return self.dt * self.steps
        return self.dt * max(float(executive.tiles.read('step_count').max())
                             for executive in self.vehicles)

    def rewind(self) -> None:
        """Before every vehicle is reset. Paths that were added later then begin at 0 too."""
        self.steps = 0
        if self.surroundings.has_late_paths:
            self.take_surroundings(self.surroundings.changed(World.rewound))

    def hold_paths(self) -> None:
        """The obstacles stay at the starts of their paths until the next `rewind`."""
        if any(obstacle.path is not None for obstacle in self.surroundings.obstacles):
            held = self.surroundings.changed(lambda world: world.rewound(math.inf))
            self.take_surroundings(held)

    def take_surroundings(self, surroundings: Surroundings) -> None:
        """For when a reset or a restore follows: no vehicle is moved."""
        if surroundings is not self.surroundings:
            self._use(surroundings)
            self._build_world()

    def _use(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings
        for executive in self.vehicles:
            self._equip(executive)
            self._set_clocks(executive, None)

    def _equip(self, executive: Executive) -> None:
        self.surroundings.equip(executive.tiles, self.vehicles[executive])
        executive.settle()
        self._crowd, self._is_arranged = None, False

    def _build_world(self) -> None:
        """For an engine that keeps a world of its own."""

    def _set_clocks(self, executive: Executive, chosen: Chosen) -> None:
        """The time along the paths is only counted while there is a world."""
        if self.surroundings.worlds:
            tiles = executive.tiles
            tiles.write('world_steps', self.steps if self.has_one_clock
                        else tiles.read('step_count', chosen), chosen)

    def settle(self, executive: Executive, chosen: Chosen, changed: Collection[str] = ()) -> None:
        """After a reset of these vehicles, or a write that has changed these fields."""
        if not self._is_arranged or (self.shares_air and not _OF_MEETING.isdisjoint(changed)):
            self._arrange()
        if self._crowd:
            self._crowd.must_look = True
        self._air.start(executive, chosen)

    def place(self, executive: Executive, chosen: Chosen) -> bool:
        """These vehicles were put somewhere. Return whether any may have been raised out of it."""
        if not self.surroundings.worlds:
            return False
        self._set_clocks(executive, chosen)
        self.surroundings.lift(executive.tiles, self.vehicles[executive], chosen)
        return True

    def floors(self, executive: Executive, chosen: Chosen, places: Array) -> Array:
        """How far above the ground these vehicles would stand, if reset now at these x and y."""
        time = self.steps * self.dt if self.has_one_clock else 0.0
        return self.surroundings.floors(executive.tiles, chosen, time, places)

    def save(self, executive: Executive) -> Contents:
        """For a snapshot. From here on, the future may depend on nothing else."""
        return executive.tiles.save()

    def restore(self, executive: Executive, contents: Contents, steps: int) -> None:
        differing, self.steps = executive.load(contents), steps
        if differing:  # They may be of another simulation.
            self._equip(executive)
        self._set_clocks(executive, None)
        if self.shares_air or not self._is_arranged:
            self._arrange()

    def _arrange(self) -> None:
        """Choose how the steps are taken."""
        self._is_arranged = True
        executives, is_native = list(self.vehicles), type(self) is Engine
        if self.shares_air:
            self._air.follow(executives)
        count = sum(executive.tiles.count for executive in executives)
        collide = any(executive.tiles.any('collision_with_vehicles') for executive in executives)
        if self.shares_air and is_native and count > 1 and collide:
            self._crowd = self._crowd or Crowd(self.vehicles, self.surroundings)
            self._crowd.must_look = True
        else:
            self._crowd = None
        self.lone = None
        if self._air.has_wakes:
            self.advance = self._advance_with_wakes
        elif is_native and len(executives) == 1:  # A call less counts, for a lone vehicle.
            self.advance = (self._crowd or executives[0]).advance
            self.lone = None if self._crowd else executives[0]
        else:
            self.advance = self._integrate

    def _integrate(self, steps: int) -> int:
        if self._crowd:
            return self._crowd.advance(steps)
        return sum([executive.advance(steps) for executive in self.vehicles])

    def _advance_with_wakes(self, steps: int) -> int:
        diverged = 0
        for _ in range(steps):
            diverged = self._integrate(1)
            self._air.exchange_wakes()
        return diverged
