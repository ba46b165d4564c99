"""The first sensor of each kind, in the vehicle's own frame, as a firmware is to get it."""

import math
from typing import Any

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.kernel.lanes import Vector
from drone_sim.kernel.noise import channel, normal_vector
from drone_sim.kernel.vectors import rotate
from drone_sim.messages.sensors import is_missing
from drone_sim.physics.sensors.sampling import samples_taken
from drone_sim.quantity import STANDARD_DENSITY
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.pose import Pose

_LEAST_GNSS_ERROR = 0.3  # in m and m/s; with less, estimators trust a receiver too far
_NOTHING = (0.0, 0.0, 0.0)
_BIAS_CHANNEL = 4  # among a sensor's, as in sampling.error


class Readings:
    """A rotated sensor's readings are rotated back, as its firmware would be set up to do."""

    def __init__(self, handle: VehicleHandle, airframe: Airframe) -> None:
        self._handle, self._field = handle, handle.field
        self._taken: dict[str, float] = {}
        nose_from_body = Pose(airframe.body_from_nose.T)
        self._mount_rotations = {
            kind: tuple(rotation.tolist()) for kind in ('imu', 'magnetometer') if (rotation := (
                nose_from_body @ handle.vehicle.sensors_of(kind)[0].body_from_sensor
            ).quaternion)[:3].any()}

    def first(self, field: str) -> Any:
        return self._field(field)[0]

    def setting(self, field: str) -> Any:
        """Of a barometer or a magnetometer. A bias includes the part that the seed has drawn."""
        kind, _, name = field.partition('.')
        if name != 'bias' or not np.any(self.first(f'{kind}.bias_stddev')):
            return self.first(field)
        key = self._field('random_key') + self.first(f'{kind}.key_offset')
        draw = normal_vector(key, 0.0, channel(kind) + _BIAS_CHANNEL)
        stddev = np.array(self.first(f'{kind}.bias_stddev'))
        return self.first(field) + stddev * (draw if stddev.ndim else draw[0])

    def in_body(self, kind: str, reading: Vector) -> Vector:
        rotation: Any = self._mount_rotations.get(kind)
        return rotate(rotation, reading) if rotation else reading

    def imu(self) -> tuple[Vector, Vector]:
        """Rate and specific force. Lockstep needs them, so a failed IMU gives zeros."""
        rate, force = self._field('imu.angular_velocity')[0], self._field('imu.specific_force')[0]
        if math.isnan(rate[0]):
            return _NOTHING, _NOTHING
        return self.in_body('imu', rate), self.in_body('imu', force)

    def true_airspeed(self) -> float:
        """A failed sensor gives 0."""
        indicated = float(self.first('airspeed.indicated'))
        return 0.0 if math.isnan(indicated) else indicated * math.sqrt(
            STANDARD_DENSITY / self._field('atmosphere_density'))

    def is_due(self, kind: str) -> bool:
        """Whether a sample has fallen since this was last asked."""
        per_step = self.first(f'{kind}.rate') * self._handle.batch.dt
        before = self._taken.get(kind)
        self._taken[kind] = taken = samples_taken(self._field('step_count'), per_step)
        return bool(per_step) and taken != before

    def fresh(self, kind: str, reading: str) -> Any:
        """None, unless there is a new one."""
        if self.is_due(kind) and not is_missing(value := self.first(f'{kind}.{reading}')):
            return value
        return None

    def fix(self) -> tuple[Vector, Vector] | None:
        """Latitude, longitude and altitude, and the velocity in our world's frame."""
        place: Any = [self.first(f'gnss.{name}') for name in ('latitude', 'longitude', 'altitude')]
        return None if is_missing(place) else (place, self.first('gnss.velocity'))

    def gnss_accuracy(self) -> Vector:
        """What the receiver claims: horizontal, vertical, and of the speed."""
        east, north, up = map(math.hypot, *(self.first(f'gnss.{name}')
                                            for name in ('noise', 'drift', 'bias_stddev')))
        return (max(math.hypot(east, north), _LEAST_GNSS_ERROR), max(up, _LEAST_GNSS_ERROR),
                max(*self.first('gnss.velocity_noise'), _LEAST_GNSS_ERROR / 2))
