"""The worlds of an engine, as the tables that its batches read."""

import functools
import hashlib
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.kernel.native import entry_point, for_kernel
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.physics.geometry import bodies, contacts
from drone_sim.physics.geometry.pieces import pieces_of
from drone_sim.physics.geometry.placing import find_floors, find_overlaps
from drone_sim.physics.geometry.scene_tables import SceneTables, Trees, scene_tables
from drone_sim.physics.geometry.tables import KIND, STACK_ROWS, TERRAIN
from drone_sim.physics.models.contact.collisions import MAX_LAYOUTS
from drone_sim.physics.rendering.looks import with_holes
from drone_sim.quantity import Array, Indices, Mask
from drone_sim.simulation.writing.placement import raise_by
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.appearance.dressing import may_have_holes
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.parts.contact import seen_shapes
from drone_sim.world import Obstacle, World, WorldSource, load_world
from drone_sim.world.scenery import check_total_triangles, lowest_point

MAX_SHAPES_IN_ALL = 1_000_000

Worlds = WorldSource | Sequence[WorldSource] | None


def load_worlds(given: Worlds) -> tuple[World, ...]:
    if not isinstance(given, list | tuple):
        return () if given is None else (load_world(given),)  # type: ignore[arg-type]
    if not 0 < len(given) <= MAX_LAYOUTS:
        raise InputError(f'world is a list of {len(given):,}; give 1 to {MAX_LAYOUTS:,} layouts.')
    return tuple(map(load_world, given))


def allocate_workspaces(tiles: Tiles, body_count: int = 1) -> None:
    """Those in which contact is solved."""
    tiles.set_table('stack', np.zeros(STACK_ROWS))
    tiles.set_table('bodies', np.zeros((body_count, bodies.BODY_COLUMNS)))
    tiles.set_table('contacts', np.zeros((contacts.CONTACTS_PER_BODY * min(body_count, 16),
                                          contacts.CONTACT_COLUMNS)))


def give_shape(tiles: Tiles, vehicle: Vehicle) -> None:
    """What it needs for contact with more than the ground."""
    pieces, corners, radius = pieces_of(vehicle)
    if not len(tiles.tables['pieces']):
        tiles.set_table('pieces', pieces)
        tiles.set_table('corners', corners)
    tiles.write('hull_radius', radius)


def rise_to_clear(overlaps: Callable[[Array], Mask], count: int) -> Array:
    """How far up each must go. `overlaps` takes a rise for each."""
    low, high = np.zeros(count), np.full(count, 1e-3)
    while (is_in := overlaps(high)).any():
        if high.max() > 1e5:
            raise InputError('The vehicle starts inside an obstacle; move one of them.')
        low = np.where(is_in, high, low)
        high = high + is_in * np.minimum(high, np.maximum(0.05, 0.02 * high))
    # Each stops at its own precision, so that it ends the same in any batch.
    while (is_wide := high - low > 1e-6).any():
        is_in = overlaps(middle := (low + high) / 2)
        low = np.where(is_wide & is_in, middle, low)
        high = np.where(is_wide & ~is_in, middle, high)
    return high


def _overlaps(tiles: Tiles, chosen: Indices, rises: Array) -> Mask:
    found = np.zeros(len(chosen), bool)
    arguments = for_kernel(tiles), chosen, rises, found
    entry_point(find_overlaps, *arguments)(*arguments)
    return found


def fingerprint(obstacle: Obstacle) -> bytes:
    """The same for a copy, and whenever its path begins."""
    digest = hashlib.sha256(obstacle.name.encode(errors='surrogatepass'))
    for shape in obstacle.collisions:
        for numbers in (shape.size, shape.pose.position, shape.pose.rotation):
            digest.update(np.asarray(numbers, dtype=float).tobytes())
    if obstacle.path is not None:
        digest.update(obstacle.path[1:].tobytes())
    return digest.digest()[:8]


class Surroundings:
    """Any number of layouts. Without one, there is only the ground."""

    def __init__(self, worlds: Sequence[World] = (), known: Trees | None = None) -> None:
        self.worlds, self._has_warned = tuple(worlds), False
        self.obstacles = [obstacle for world in worlds for obstacle in world.obstacles]
        if sum(len(obstacle.collisions) for obstacle in self.obstacles) > MAX_SHAPES_IN_ALL:
            raise InputError(f'The layouts have more than the limit of {MAX_SHAPES_IN_ALL:,} '
                             'shapes in all; give fewer, since vehicles can share a layout.')
        if len(worlds) > 1 or known is not None:
            check_total_triangles('The world', [shape for world in worlds
                                                for shape in world.collisions])
        self.solid = scene_tables(worlds, lambda obstacle: obstacle.collisions, known or {})

    def changed(self, change: Callable[[World], World]) -> 'Surroundings':
        return Surroundings([change(world) for world in self.worlds or [World('the world', ())]],
                            self.solid.meshes.trees)

    def without(self, is_dropped: Callable[[Obstacle], bool]) -> 'Surroundings':
        return self.changed(lambda world: replace(
            world, obstacles=tuple(itertools.filterfalse(is_dropped, world.obstacles))))

    @functools.cached_property
    def beginnings(self) -> Mapping[bytes, float]:
        """When each obstacle's path began, by the obstacle's fingerprint."""
        return {fingerprint(obstacle): obstacle.begins_at for obstacle in self.obstacles}

    def begun_at(self, times: Mapping[bytes, float]) -> 'Surroundings':
        """With the `beginnings` of another time, for the obstacles that were there then."""
        now = self.beginnings
        if times is now or all(times.get(key, time) == time for key, time in now.items()):
            return self
        return self.changed(lambda world: replace(world, obstacles=tuple(
            obstacle.beginning_at(times.get(fingerprint(obstacle), obstacle.begins_at))
            for obstacle in world.obstacles)))

    @functools.cached_property
    def has_late_paths(self) -> bool:
        return any(obstacle.begins_at for obstacle in self.obstacles)

    @functools.cached_property
    def visible(self) -> SceneTables:
        """What cameras and lidars see."""
        is_as_solid = all(obstacle.visuals is obstacle.collisions for obstacle in self.obstacles)
        if is_as_solid and not any(map(may_have_holes, self.solid.shapes)):
            return self.solid
        shown = {obstacle: with_holes(seen_shapes(f'"{obstacle.name}"', obstacle.visuals,
                                                  obstacle.collisions))
                 for obstacle in self.obstacles}
        check_total_triangles("The world's visuals", [shape for seen in shown.values()
                                                      for shape in seen])
        return scene_tables(self.worlds, shown.__getitem__, self.solid.meshes.trees)

    def set_tables(self, tiles: Tiles) -> None:
        for name, table in self.solid.by_name.items():
            tiles.set_table(name, table)

    def equip(self, tiles: Tiles, vehicle: Vehicle) -> None:
        """Give the tiles all that their vehicles need to meet these obstacles."""
        if tiles.tables['layouts'].base is not self.solid.by_name['layouts'] and (
                self.worlds or len(tiles.tables['layouts'])):
            self.set_tables(tiles)
            allocate_workspaces(tiles)
            # What the vehicles have found out is of other obstacles.
            tiles.clear(('clearance', 'surface_rise', 'rotor.surface_rise', 'highest_rise',
                         'range_finder.obstacle'), None)
            if self.worlds:
                tiles.write('world_layout', tiles.read('world_layout') % len(self.worlds))
        if self.worlds:
            give_shape(tiles, vehicle)

    def overlapping(self, tiles: Tiles, chosen: Chosen = None) -> Indices:
        some = tiles.indices(chosen)
        return some[_overlaps(tiles, some, np.zeros(len(some)))]

    def lift(self, tiles: Tiles, vehicle: Vehicle, chosen: Chosen) -> None:
        """Raise those that are in an obstacle, or under terrain, onto it."""
        if len(some := self.overlapping(tiles, chosen)):
            rises = rise_to_clear(functools.partial(_overlaps, tiles, some), len(some))
            raise_by(tiles, some, rises + contacts.OVERLAP_TOLERANCE_M)
            self.warn_of_rise(vehicle, rises.max())

    def floors(self, tiles: Tiles, chosen: Chosen, time: float, places: Array) -> Array:
        """How far above the ground these vehicles would stand, at these x and y."""
        ground = tiles.read('ground_height', chosen)
        heights = np.array(ground, order='C')
        if self.worlds:
            arguments = (for_kernel(tiles), tiles.indices(chosen), time,
                         np.array(places, float, order='C'), heights)
            entry_point(find_floors, *arguments)(*arguments)
        return heights - ground

    def warn_of_buried_terrain(self, tiles: Tiles) -> None:
        lowest = min((lowest_point(shape) for shape in self.worlds[0].collisions
                      if shape.kind == 'terrain'), default=np.inf)
        if lowest < tiles.read('ground_height').max() - 1e-6:
            warn(f'The ground hides a part of the new terrain; set ground.height to {lowest:g}.')

    def warn_of_rise(self, vehicle: Vehicle, rise: float) -> None:
        is_odd = rise > 4 * radius_of(vehicle) and not self._has_warned
        if is_odd and TERRAIN not in self.solid.by_name['shapes'][:, KIND]:
            self._has_warned = True
            warn(f'A vehicle started inside an obstacle, and was raised by {rise:.2f} m onto it.')
