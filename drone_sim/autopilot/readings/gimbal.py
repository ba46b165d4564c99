"""A gimbal: the servos that carry a camera, as the roll, pitch and yaw that a firmware knows."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.autopilot.airframe import Airframe
from drone_sim.autopilot.wiring import HALF_RANGE_US, MIDDLE_PULSE_US
from drone_sim.quantity import Array
from drone_sim.vehicle.parts.optics import Optic

AXES = ('ROLL', 'PITCH', 'YAW')
_FRD_FROM_FLU = np.diag([1.0, -1.0, -1.0])
_ALIGNED = math.cos(math.radians(3))


@dataclass(frozen=True)
class Axis:
    """The firmware's angle is `rest` plus `gearing` times that of the servo."""

    servo: int
    channel: int
    gearing: float
    rest: float
    limits_deg: tuple[int, int]  # of the firmware's angle

    def pulse_table(self, low_deg: float, high_deg: float) -> Array:
        """For a firmware that spreads these angles evenly over the pulses."""
        return np.array([MIDDLE_PULSE_US + HALF_RANGE_US * np.array([-1, 1]),
                         (np.radians([low_deg, high_deg]) - self.rest) / self.gearing])


Gimbal = Mapping[str, Axis]  # by the names in AXES


def carried_camera(airframe: Airframe) -> Optic | None:
    """The first that servos move which move no rotor."""
    vehicle = airframe.vehicle
    tilting = {hinge.servo for rotor in vehicle.rotors
               for hinge in vehicle.linkage.above(rotor.link or '')}
    for optic in vehicle.optics:
        servos = {hinge.servo for hinge in vehicle.linkage.above(optic.link)}
        if optic.kind == 'camera' and servos and not servos & tilting:
            return optic
    return None


def gimbal_of(airframe: Airframe, camera: Optic) -> Gimbal | None:
    """None unless each joint turns about another of the nose's axes.

    At rest, the camera has to be level with the wings and look ahead, but for its pitch.
    """
    vehicle, frd_from_body = airframe.vehicle, _FRD_FROM_FLU @ airframe.body_from_nose.T
    ahead, left, _ = (frd_from_body @ camera.body_from_sensor.rotation).T
    if -left[1] < _ALIGNED:
        return None
    gimbal = {}
    for hinge in vehicle.linkage.above(camera.link):
        direction = frd_from_body @ hinge.axis
        index = int(abs(direction).argmax())
        if abs(direction[index]) < _ALIGNED or AXES[index] in gimbal or not hinge.multiplier:
            return None
        servo, gearing = vehicle.servos[hinge.servo], hinge.multiplier * np.sign(direction[index])
        rest = math.atan2(-ahead[2], ahead[0]) if AXES[index] == 'PITCH' else 0.0
        ends = np.degrees(rest + gearing * np.array([servo.lower, servo.upper])).clip(-180, 180)
        low, high = sorted(np.trunc(ends.round(1)).astype(int).tolist())
        if low == high:
            return None
        gimbal[AXES[index]] = Axis(hinge.servo, airframe.wiring.servos[hinge.servo],
                                   float(gearing), rest, (low, high))
    return gimbal if len({axis.servo for axis in gimbal.values()}) == len(gimbal) else None
