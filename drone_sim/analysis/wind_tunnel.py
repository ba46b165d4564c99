"""The forces on a vehicle in many states at once. numpy runs the models: nothing is compiled."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.model import Phase
from drone_sim.physics.model_set import models_of
from drone_sim.quantity import Array
from drone_sim.simulation.loading import tiles_for
from drone_sim.vehicle import Vehicle

FAR_ABOVE_M = 1e6


def set_servos(tiles: Tiles, angles: Array) -> None:
    """Put them there, and have them stay."""
    for name in ('servo.command', 'servo.angle') if angles.size else ():
        tiles.write(name, angles)


def read_accelerations(tiles: Tiles) -> Array:
    return np.hstack([tiles.read('acceleration_world'), tiles.read('angular_acceleration_body')])


class WindTunnel:
    """The air is still and standard. Arguments are for each case of `shape`, or for all."""

    def __init__(self, vehicle: Vehicle, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self.tiles = tiles = tiles_for(vehicle, int(np.prod(shape)), 0.001)
        self.tile = as_one_tile(tiles)
        tiles.write('position_world', (0, 0, FAR_ABOVE_M))
        for name in ('aerodynamics.lift', 'aerodynamics.pitch') if vehicle.wings.whole else ():
            tiles.write(name, tiles.read(name) * (np.arange(7) < 6))  # It is held at its angle.
        self._forces = [model for model in models_of(vehicle).forces if Phase.START in model.phases
                        and (not model.switches or any(map(tiles.any, model.switches)))]
        with np.errstate(all='ignore'):
            for model in models_of(vehicle).ordered:
                if model.derive:
                    model.derive(self.tile)

    def accelerations(self, orientation: ArrayLike, velocity: ArrayLike, rpm: ArrayLike,
                      servo_angles: ArrayLike, rate: ArrayLike = 0) -> Array:
        """(..., 6): linear in the world's frame, and angular in the body's."""
        tiles = self.tiles
        for name, values in (('orientation', orientation), ('velocity_world', velocity),
                             ('rotor.rpm', rpm), ('servo.angle', servo_angles),
                             ('rate_body', rate)):
            if 0 not in (each := tiles.shape(name)):
                tiles.write(name, np.broadcast_to(values, self._shape + each).reshape(-1, *each))
        tiles.clear(['slung_load_is_placed'], None)
        with np.errstate(all='ignore'):  # in lanes that hold no vehicle, and past all limits
            for model in self._forces:
                model.run(self.tile, Phase.START)
        return read_accelerations(tiles).reshape(*self._shape, 6)

    def loads(self, airspeed_body: ArrayLike, servo_angles: ArrayLike,
              rate: ArrayLike = 0) -> tuple[Array, Array]:
        """The force and the torque in the body frame, with the rotors stopped."""
        self.accelerations((0, 0, 0, 1), airspeed_body, 0, servo_angles, rate)
        force, torque = (self.tiles.read(name).reshape(*self._shape, 3)
                         for name in ('force_body', 'torque_body'))
        return force, torque
