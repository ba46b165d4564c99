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
from drone_sim.physics.sensors.messages import Fields
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import Pose

WORLD_FRAME = messages.WORLD_FRAME


def odometry_numbers(report: Any) -> list[float]:
    """The pose, and the twist in the body frame."""
    orientation = report[ORIENTATION]
    return [*report[POSITION], *orientation, *rotate_back(orientation, report[VELOCITY]),
            *report[ANGULAR_VELOCITY]]


def pose_numbers(pose: Pose) -> list[float]:
    return [*pose.position.tolist(), *pose.quaternion.tolist()]


def pose_fields(numbers: Sequence[float]) -> Fields:
    return {'position': numbers[:3], 'orientation': numbers[3:7]}


def twist_fields(numbers: Sequence[float]) -> Fields:
    return {'linear': numbers[:3], 'angular': numbers[3:]}


def odometry_fields(world_frame: str, body_frame: str, numbers: Sequence[float]) -> Fields:
    return {'header': {'frame_id': world_frame}, 'child_frame_id': body_frame,
            'pose': {'pose': pose_fields(numbers)}, 'twist': {'twist': twist_fields(numbers[7:])}}


class Joints:
    """The angles and speeds of the rotors' joints, then the servos', and zero for the rest."""

    def __init__(self, vehicle: Vehicle, time: float = 0.0) -> None:
        rotor_on = {rotor.joint: n for n, rotor in enumerate(vehicle.rotors) if rotor.joint}
        servo_joints = [servo.joint for servo in vehicle.servos]
        self.names = [*rotor_on, *servo_joints, *vehicle.locked_joints]
        self._rotors, self._locked = list(rotor_on.values()), [0.0] * len(vehicle.locked_joints)
        self.angles = self.speeds = [0.0] * len(self.names)
        self._time = time

    def fields(self, numbers: Sequence[float]) -> Fields:
        """From the angles, followed by the speeds."""
        count = len(self.names)
        return {'name': self.names, 'position': numbers[:count], 'velocity': numbers[count:]}

    def advance(self, time: float, rpm: Sequence[float], handle: VehicleHandle) -> None:
        lapse, self._time = time - self._time, time
        speeds = [rpm[index] * RADPS_PER_RPM for index in self._rotors]
        angles = [(angle + speed * lapse) % math.tau
                  for angle, speed in zip(self.angles, speeds, strict=False)]
        if handle.vehicle.servos:
            angles += handle.latest('servo.angle')
            speeds += handle.latest('servo.rate')
        self.angles, self.speeds = angles + self._locked, speeds + self._locked
