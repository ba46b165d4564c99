"""Holding vehicles in given states, to see how they would accelerate. Trim rests on this."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.kernel.tiles import Tiles
from drone_sim.kernel.uncompiled import as_one_tile
from drone_sim.physics.formulas.fields import FORMULA_START
from drone_sim.physics.model import SUMS, Model, Phase
from drone_sim.physics.model_set import STANDARD, models_of
from drone_sim.physics.models.rotor.battery import BATTERY, rotor_watts, source_of
from drone_sim.physics.models.rotor.dc_motor import DC_MOTOR
from drone_sim.physics.models.rotor.motors import top_speed
from drone_sim.physics.selection import models_on
from drone_sim.quantity import Array, Mask
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.running.loading import tiles_for
from drone_sim.simulation.running.runner import Runner
from drone_sim.simulation.writing.property_writer import Writer
from drone_sim.vehicle import Vehicle

_FAR_M = 1e6

# From orientations, velocities through the air, rotor speeds and servo angles, to six numbers
# for each case: the linear acceleration in the world's frame, and the angular one in the body's.
Accelerations = Callable[[Array, Array, Array, Array], Array]


def away_from_ground(vehicle: Vehicle) -> tuple[Array, float]:
    """What to add to its position, and the height of the ground, so that the two are far apart.

    A user's model or formula, such as a tether, may depend on where the vehicle is, and so may
    its air and its gravity. Then the ground moves.
    """
    has_place = any(name.startswith(('earth.', 'atmosphere.')) for name in vehicle.constants)
    rise = 0.0 if vehicle.models or vehicle.formulas or has_place else _FAR_M
    return np.array([0, 0, rise]), rise - _FAR_M


def set_servos(batch: Batch, angles: Array) -> None:
    """Put them there, and have them stay."""
    if angles.size:
        batch.tiles.write('servo.command', angles)
        batch.tiles.write('servo.angle', angles)


def _read_accelerations(tiles: Tiles) -> Array:
    return np.hstack([tiles.read('acceleration_world'), tiles.read('angular_acceleration_body')])


class WindTunnel:
    """A vehicle as it is described, in still and standard air, far from the ground.

    numpy runs the standard models, so nothing is compiled for them. Arguments are for each case
    of `shape`, or for all. Rotors run as fast as they are told to.
    """

    def __init__(self, vehicle: Vehicle, shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._tiles = tiles = tiles_for(vehicle, int(np.prod(shape)), 0.001)
        self._tile = as_one_tile(tiles)
        position, ground_height = away_from_ground(vehicle)
        tiles.write('position_world', position)
        tiles.write('ground_height', ground_height)
        if vehicle.wings.coefficients:  # The last terms are for a changing angle of attack.
            for name in ('aerodynamics.lift', 'aerodynamics.pitch'):
                tiles.write(name, tiles.read(name) * (np.arange(7) < 6))
        models = models_of(vehicle)
        with np.errstate(all='ignore'):
            for model in STANDARD.ordered:
                if model.derive:
                    model.derive(self._tile)
        if models.added:
            Writer(tiles, vehicle).derive_all()
        on = models_on(models.forces, tiles.any, tiles.tables)
        self._forces = [self._bound(model) for model in on if Phase.START in model.phases]

    def _bound(self, model: Model) -> Callable[[], object]:
        if not model.is_added:
            return functools.partial(model.run, self._tile, Phase.START)
        # A user's model may do what numpy cannot, such as calling `math`.
        self._tiles.separate(SUMS)
        runner = Runner(self._tiles, 1, [model])
        runner.switch_on([model])
        return runner.schedule([(model, Phase.START)])

    def accelerations(self, orientation: ArrayLike, velocity: ArrayLike, rpm: ArrayLike,
                      servo_angles: ArrayLike, rate: ArrayLike = 0) -> Array:
        self._write('orientation', orientation)
        self._write('velocity_world', velocity)
        self._write('rotor.rpm', rpm)
        self._write('servo.angle', servo_angles)
        self._write('rate_body', rate)
        self._tiles.clear(['slung_load_is_placed', *FORMULA_START.state], None)
        with np.errstate(all='ignore'):  # past all limits
            for apply_force in self._forces:
                apply_force()
        return _read_accelerations(self._tiles).reshape(*self._shape, 6)

    def loads(self, airspeed_body: ArrayLike, servo_angles: ArrayLike,
              rate: ArrayLike = 0) -> tuple[Array, Array]:
        """The force and the torque in the body frame, with the rotors stopped."""
        self.accelerations((0, 0, 0, 1), airspeed_body, 0, servo_angles, rate)
        return self._read('force_body'), self._read('torque_body')

    def power(self, charge: ArrayLike) -> tuple[Array, Array, Array]:
        """The watts, amperes and effort in the latest states, with this share of the charge."""
        tile = self._tile
        self._write('battery_initial_charge', charge)
        with np.errstate(all='ignore'):
            BATTERY.run(tile, Phase.START)
            DC_MOTOR.run(tile, Phase.BEFORE)
            watts = rotor_watts(tile, 0, False, 1.0) + tile.battery_idle_power[0]
            supply = 1 - tile.battery_sag[0]
            efforts = [rotor.rpm[0] / top_speed(rotor, 0, supply) for rotor in tile.rotors]
            if self._tiles.any('battery_capacity_ah'):  # No source gives more than E²/4R.
                efforts.append(watts * (4 * tile.battery_resistance[0] / source_of(tile, 0)[1]**2))
        # Where all the cases agree, the tile gives one number, which resize() repeats.
        efforts = [np.resize(effort, self._shape) for effort in efforts]
        return (np.resize(watts, self._shape), self._read('battery_current'),
                np.nan_to_num(efforts).max(axis=0))

    def _write(self, name: str, values: ArrayLike) -> None:
        shape = self._tiles.shape(name)
        if 0 not in shape:
            by_case = np.broadcast_to(values, self._shape + shape)
            self._tiles.write(name, by_case.reshape(-1, *shape))

    def _read(self, name: str) -> Array:
        return self._tiles.read(name).reshape(self._shape + self._tiles.shape(name))


class BatchTunnel:
    """The vehicles of a batch at given positions, with their properties, wind and ground.

    It resets the batch again and again, and leaves it in no particular state. The last `hovering`
    vehicles are held level and still, and count as steady.
    """

    def __init__(self, batch: Batch, position: Array, hovering: int = 0) -> None:
        self._batch, self._position = batch, position
        self._is_held = (np.arange(batch.count) >= batch.count - hovering)[:, None]
        self.wind = batch.tiles.read('wind')
        self.max_rpm = batch.tiles.read('rotor.max_rpm')

    def hold(self, orientation: Array, airspeed: Array, rpm: Array, servo_angles: Array,
             rate: ArrayLike = (0, 0, 0)) -> Array:
        """Put each vehicle in one state, and return its accelerations."""
        batch, is_held = self._batch, self._is_held
        batch.reset(self._position, np.where(is_held, (0, 0, 0, 1), orientation),
                    np.where(is_held, 0, self.wind + airspeed), rate,
                    np.where(is_held, batch.vehicle.hover_rpm, rpm))
        set_servos(batch, servo_angles)
        return self.observe()

    def observe(self) -> Array:
        self._batch.executive.observe()
        return np.where(self._is_held, 0, _read_accelerations(self._batch.tiles))

    def accelerations(self, *trials: Array) -> Array:
        """As `hold`, with a first axis of trials in each argument."""
        return np.array([self.hold(*trial) for trial in zip(*trials, strict=True)])

    def can_sustain(self, orientation: Array, airspeed: Array, rpm: Array,
                    servo_angles: Array) -> Mask:
        """Whether the motors reach these speeds. With a KV, that depends on their load."""
        tiles = self._batch.tiles
        if not tiles.any('rotor.kv'):
            return np.ones(tiles.count, bool)
        self.hold(orientation, airspeed, rpm, servo_angles)
        self._batch.executive.schedule([(DC_MOTOR, Phase.BEFORE)])()
        is_reached = (rpm <= tiles.read('rotor.top_rpm')) | (tiles.read('rotor.kv') == 0)
        return np.asarray(is_reached.all(axis=1))
