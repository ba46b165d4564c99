"""Optical flow and motion capture, in the frames of a flight controller."""

import functools
import math
from typing import NamedTuple

from drone_sim.autopilot.readings.device import Device
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import quaternion_product, rotate, subtract
from drone_sim.physics.frames import swap_enu_ned, swap_flu_frd, swap_orientation
from drone_sim.vehicle.pose import euler_angles

# With less, estimators trust it too far.
_LEAST_POSITION_ERROR_M, _LEAST_ANGLE_ERROR_RAD = 0.01, 0.01
_HUGE = 1e9  # A message's floats hold its square.


def _bounded(vector: Vector) -> Vector:
    x, y, z = (min(max(part, -_HUGE), _HUGE) for part in vector)
    return x, y, z


class Flow(NamedTuple):
    """In rad/s, about the forward, right and down axes."""

    x: float
    y: float
    angular_velocity: Vector
    quality: int  # of 255


class FlowSensor(Device):
    @functools.cached_property
    def _turn(self) -> Quaternion:
        return tuple(self.nose_from_sensor.quaternion.tolist())

    def read(self) -> Flow | None:
        """A failed one gives None."""
        x, y = self['flow']
        if math.isnan(x):
            return None
        forward, right, _ = swap_flu_frd(rotate(self._turn, _bounded((x, y, 0.0))))
        rate = swap_flu_frd(rotate(self._turn, _bounded(self['angular_velocity'])))
        return Flow(forward, right, rate, round(255 * self['quality']))


class MotionCapture(Device):
    @functools.cached_property
    def _sensor_from_nose(self) -> Quaternion:
        return tuple(self.nose_from_sensor.inverse.quaternion.tolist())

    @property
    def errors(self) -> tuple[float, float]:
        """The standard deviations that it claims, of the position and of the attitude."""
        return (max(*_bounded(self['noise']), _LEAST_POSITION_ERROR_M),
                max(*_bounded(self['orientation_noise']), _LEAST_ANGLE_ERROR_RAD))

    def read(self) -> tuple[Vector, Vector] | None:
        """The centre of mass to the north, east and down; and roll, pitch and heading."""
        pose = self['pose']
        if math.isnan(pose[0]):
            return None
        orientation = quaternion_product(pose[3:], self._sensor_from_nose)
        arm = rotate(orientation, swap_flu_frd(self.position_frd))
        return (swap_enu_ned(subtract(_bounded(pose[:3]), arm)),
                euler_angles(swap_orientation(orientation), math.atan2, math.hypot))
