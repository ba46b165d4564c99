"""The properties that vehicles take from the world in which they fly."""

from collections.abc import Mapping, Sequence

import numpy as np

from drone_sim.errors import InputError, warn
from drone_sim.kernel.tiles import Tiles
from drone_sim.quantity import XYZ, Array, Indices
from drone_sim.simulation.properties import catalogue
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.geometry.shapes import ALL_BITS, combined_bitmask
from drone_sim.vehicle.parts.contact import collision_shapes
from drone_sim.world import World
from drone_sim.world.scenery import without_ground_plane

_FIELD = tuple(f'magnetometer.earth_field.{axis}' for axis in XYZ)


class WorldSettings:
    """For one type of vehicle. Where a layout states nothing, the value in `described` holds."""

    def __init__(self, worlds: Sequence[World], vehicle: Vehicle, described: Tiles) -> None:
        worlds = [_as_felt_by(vehicle, world) for world in worlds]
        stated = [_stated_for(vehicle, world) for world in worlds]
        self._by_layout = {'ground.height': np.array([world.ground_height for world in worlds])}
        # A sensor's properties have a prefix for each sensor of its kind.
        for name, location in catalogue(vehicle).items() if any(stated) else ():
            quantity = location.quantity
            general = quantity.name
            if quantity.components:
                general += f'.{quantity.components[location.within[-1]]}'
            if any(general in values for values in stated):
                default = float(described.first(quantity.field, location.within))
                self._by_layout[name] = np.array([values.get(general, default)
                                                  for values in stated])
        self._differing = [name for name, values in self._by_layout.items()
                           if name == 'ground.height' or np.ptp(values)]

    def ground_heights(self, layouts: Indices) -> Array:
        """A world that was only made later, to hold an obstacle, has its ground at 0."""
        heights = self._by_layout['ground.height']
        return heights[layouts] if len(heights) else np.zeros(len(layouts))

    def at_start(self, layouts: Indices) -> dict[str, Array]:
        """By property, a value for each vehicle, which starts in that layout."""
        return {name: values[layouts] for name, values in self._by_layout.items()}

    def on_moving(self, layouts: Indices) -> dict[str, Array]:
        """For vehicles that change to these layouts. What all layouts share stays as it is set."""
        return {name: self._by_layout[name][layouts] for name in self._differing}


def _as_felt_by(vehicle: Vehicle, world: World) -> World:
    if world.ground_bitmask == ALL_BITS or (
            world.ground_bitmask & combined_bitmask(collision_shapes(vehicle))):
        return world
    world = without_ground_plane(world)
    warn(f"{world.source}: the ground plane's collide_bitmask lets {vehicle.name} pass. It stops "
         f'at z = {world.ground_height:g} m all the same, below which there is nothing.')
    return world


def _stated_for(vehicle: Vehicle, world: World) -> Mapping[str, float]:
    """Without a magnetic field of its own, a world has that of its site."""
    stated = world.properties
    if 'magnetometer' not in vehicle.sensors or _FIELD[0] in stated or not world.site:
        return stated
    try:
        field = earth_field(*world.site)
    except InputError as error:
        warn(f'{world.source}: the magnetometer keeps the field of its description, since that of '
             f'the site needs an extra: {error}')
        return stated
    return {**stated, **dict(zip(_FIELD, field.tolist(), strict=True))}
