"""A vehicle's pose, twist and joints."""

import math
from collections.abc import Sequence
from typing import Any

from drone_sim.kernel.vectors import rotate_back
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    VELOCITY,
)
from drone_sim.physics.sensors import messages
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle import Vehicle

WORLD_FRAME, LOAD_FRAME = messages.WORLD_FRAME, 'slung_load'


def put_stamp(message: Any, nanoseconds: int) -> None:
    message.sec, message.nanosec = divmod(nanoseconds, 10**9)


def put_vector(message: Any, values: Sequence[float]) -> None:
    message.x, message.y, message.z = values


def put_quaternion(message: Any, values: Sequence[float]) -> None:
    message.x, message.y, message.z, message.w = values


def odometry_numbers(report: Any) -> list[float]:
    """The pose, and the twist in the body frame."""
    orientation = report[ORIENTATION]
    return [*report[POSITION], *orientation, *rotate_back(orientation, report[VELOCITY]),
            *report[ANGULAR_VELOCITY]]


def put_pose(message: Any, position: Sequence[float], orientation: Sequence[float]) -> None:
    put_vector(message.position, position)
    put_quaternion(message.orientation, orientation)


def put_twist(message: Any, numbers: Sequence[float]) -> None:
    put_vector(message.twist.linear, numbers[:3])
    put_vector(message.twist.angular, numbers[3:])


def put_odometry(message: Any, numbers: Sequence[float]) -> None:
    put_pose(message.pose.pose, numbers[:3], numbers[3:7])
    put_twist(message.twist, numbers[7:])


def put_transform(message: Any, position: Sequence[float], orientation: Sequence[float]) -> None:
    put_vector(message.transform.translation, position)
    put_quaternion(message.transform.rotation, orientation)


def load_pose(handle: VehicleHandle) -> list[float]:
    """A slung load is a point, so its frame has the world's axes."""
    return [*handle.latest('slung_load.position'), 0.0, 0.0, 0.0, 1.0]


class Joints:
    """The angles and speeds of the rotors' joints, then the servos', and zero for the rest."""

    def __init__(self, vehicle: Vehicle, time: float = 0.0) -> None:
        rotor_on = {rotor.joint: n for n, rotor in enumerate(vehicle.rotors) if rotor.joint}
        servo_joints = [servo.joint for servo in vehicle.servos]
        self.names = [*rotor_on, *servo_joints, *vehicle.locked_joints]
        self._rotors, self._locked = list(rotor_on.values()), [0.0] * len(vehicle.locked_joints)
        self.angles = self.speeds = [0.0] * len(self.names)
        self._time = time

    def advance(self, time: float, rpm: Sequence[float], handle: VehicleHandle) -> None:
        lapse, self._time = time - self._time, time
        speeds = [rpm[index] * RADPS_PER_RPM for index in self._rotors]
        angles = [(angle + speed * lapse) % math.tau
                  for angle, speed in zip(self.angles, speeds, strict=False)]
        if handle.vehicle.servos:
            angles += handle.latest('servo.angle')
            speeds += handle.latest('servo.rate')
        self.angles, self.speeds = angles + self._locked, speeds + self._locked
