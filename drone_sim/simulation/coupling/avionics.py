"""A vehicle as a flight controller is wired to it: sensors and sticks in, its status out."""

import math
from typing import NamedTuple, cast

import numpy as np

from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.noise import channel, normal_vector
from drone_sim.kernel.vectors import rotate
from drone_sim.physics.geodesy import world_from_geodetic
from drone_sim.physics.models.control.flight_controller import (
    NO_MODE,
    RC_CHANNELS,
    REPORTED,
    REQUESTED_MODE,
)
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.physics.sensors.sampling import samples_taken
from drone_sim.quantity import STANDARD_DENSITY, Array
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle.pose import Pose

REPORTED_FIELDS = {quantity.name: quantity.field for quantity in REPORTED}
_LEAST_GNSS_ERROR = 0.3  # in m and m/s; with less, estimators trust a receiver too far
_NOTHING = (0.0, 0.0, 0.0)
_BIAS_CHANNEL = 4  # among a sensor's, as in sampling.error


class Motion(NamedTuple):
    """In the frames of `Simulation.state`."""

    position: Vector
    velocity: Vector
    orientation: Quaternion
    angular_velocity: Vector


class Avionics:
    """It reads the first sensor of each kind, in SI units.

    A rotated sensor's readings are rotated back, as its firmware would be set up to do.
    """

    def __init__(self, handle: VehicleHandle, body_from_nose: Array) -> None:
        self._handle, self._field = handle, handle.field
        self._taken: dict[tuple[str, int], float] = {}
        self._mount_rotations: dict[str, Quaternion] = {}
        for kind in ('imu', 'magnetometer'):
            mount = Pose(body_from_nose.T) @ handle.vehicle.sensors_of(kind)[0].body_from_sensor
            if mount.quaternion[:3].any():
                self._mount_rotations[kind] = tuple(mount.quaternion.tolist())

    def true_motion(self) -> Motion:
        """What no sensor could tell: the state itself."""
        row = self._handle.report()
        return Motion(cast(Vector, row[POSITION]), cast(Vector, row[VELOCITY]),
                      cast(Quaternion, row[ORIENTATION]), cast(Vector, row[ANGULAR_VELOCITY]))

    def charted_motion(self) -> Motion:
        """As a flat chart about home shows it: level is the local level, and z an altitude."""
        handle, motion = self._handle, self.true_motion()
        if not self._field('earth_round'):
            return motion
        handle.batch.keep_current(handle.batch.catalogue['earth.altitude'])
        handle.report()
        home = (self._field('gnss.home_latitude')[0], self._field('gnss.home_longitude')[0],
                self._field('atmosphere_elevation'))
        place = (self._field('earth_latitude'), self._field('earth_longitude'),
                 self._field('earth_altitude'))
        return Motion(world_from_geodetic(home, place), self._field('earth_velocity'),
                      self._field('earth_orientation'), motion.angular_velocity)

    def imu(self) -> tuple[Vector, Vector]:
        """Rate and specific force. Lockstep needs them, so a failed IMU gives zeros."""
        rate, force = self._field('imu.angular_velocity')[0], self._field('imu.specific_force')[0]
        if math.isnan(rate[0]):
            return _NOTHING, _NOTHING
        return self._in_body('imu', rate), self._in_body('imu', force)

    def pressure(self) -> float | None:
        """The barometer's. A failed one gives None."""
        pressure: float = self._field('barometer.pressure')[0]
        return None if math.isnan(pressure) else pressure

    def magnetic_field(self) -> Vector | None:
        """A failed magnetometer gives None."""
        field = self._field('magnetometer.field')[0]
        return None if math.isnan(field[0]) else self._in_body('magnetometer', field)

    def true_airspeed(self) -> float:
        """A failed sensor gives 0."""
        indicated: float = self._field('airspeed.indicated')[0]
        if math.isnan(indicated):
            return 0.0
        return indicated * math.sqrt(STANDARD_DENSITY / self._field('atmosphere_density'))

    def dynamic_pressure(self) -> float | None:
        """The airspeed sensor's. A failed one gives None."""
        indicated: float = self._field('airspeed.indicated')[0]
        return None if math.isnan(indicated) else STANDARD_DENSITY * indicated * abs(indicated) / 2

    def fix(self) -> tuple[Vector, Vector] | None:
        """Latitude, longitude and altitude, and the velocity in the world's frame; or None."""
        place = (self._field('gnss.latitude')[0], self._field('gnss.longitude')[0],
                 self._field('gnss.altitude')[0])
        return None if math.isnan(place[0]) else (place, self._field('gnss.velocity')[0])

    def gnss_accuracy(self) -> Vector:
        """What the receiver claims: horizontal, vertical, and of the speed."""
        errors = [self._field(f'gnss.{name}')[0] for name in ('noise', 'drift', 'bias_stddev')]
        east, north, up = map(math.hypot, *errors)
        return (max(math.hypot(east, north), _LEAST_GNSS_ERROR), max(up, _LEAST_GNSS_ERROR),
                max(*self._field('gnss.velocity_noise')[0], _LEAST_GNSS_ERROR / 2))

    def is_due(self, kind: str, index: int = 0, highest_rate: float = math.inf) -> bool:
        """Whether a sensor, such as gnss, has taken a sample since this was last asked."""
        per_step = min(self._field(f'{kind}.rate')[index], highest_rate) * self._handle.batch.dt
        before = self._taken.get((kind, index))
        self._taken[kind, index] = taken = samples_taken(self._field('step_count'), per_step)
        return bool(per_step) and taken != before

    def sticks(self) -> list[float]:
        """The rc properties in the order of the radio's channels, each from 0 to 1."""
        return [(self._field(stick.field) - stick.valid.low) / (stick.valid.high - stick.valid.low)
                for stick in RC_CHANNELS if stick.valid]

    def take_requested_mode(self) -> float | None:
        """Each request is given once."""
        mode: float = self._field(REQUESTED_MODE.field)
        if mode == NO_MODE:
            return None
        self._handle.batch.tiles.write(REQUESTED_MODE.field, NO_MODE, self._handle.chosen)
        return mode

    def sensor_constant(self, name: str) -> Array:
        """Such as barometer.noise. A bias includes the part that the seed has drawn."""
        value = np.array(self._field(name)[0])
        kind, _, constant = name.partition('.')
        if constant != 'bias':
            return value
        stddev = np.array(self._field(f'{kind}.bias_stddev')[0])
        if not stddev.any():
            return value
        key = self._field('random_key') + self._field(f'{kind}.key_offset')[0]
        draw = normal_vector(key, 0.0, channel(kind) + _BIAS_CHANNEL)
        return np.asarray(value + stddev * (draw if stddev.ndim else draw[0]))

    def note(self, name: str, value: float | Vector) -> None:
        """Give its value to one of the properties in which a firmware tells of itself."""
        self._handle.batch.tiles.write(REPORTED_FIELDS[name], value, self._handle.chosen)

    def _in_body(self, kind: str, reading: Vector) -> Vector:
        rotation = self._mount_rotations.get(kind)
        return rotate(rotation, reading) if rotation else reading
