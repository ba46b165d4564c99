"""What each servo and rotor does in flight on the wings, as the models themselves show it."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY, Array, Mask
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import rotation_about

_FORWARD = 0.7  # the forward part of the axis of a rotor that pushes
# A surface serves an axis if it has this share of the strongest one's effect there.
_SERVES = 0.6
_USUAL_LIFT_COEFFICIENT, _NUDGE_RAD = 0.6, 0.02


@dataclass(frozen=True, eq=False)
class FlightControls:
    """Its three axes are roll, pitch and yaw: about forward, left and up."""

    cruise_angles: Array  # of the servos: 0, but for those that tilt rotors forward
    pushes: Mask  # for each rotor, at those angles
    mix: Array  # (servos, 3): +1 or -1, the way in which each turns it about an axis; or 0
    rotor_mix: Array  # (rotors, 3): the same for rotors that push, about axes with no surface
    torques: Array  # (servos, 3): over the servo's angle and the airspeed squared


def usual_airspeed(vehicle: Vehicle) -> float:
    """One at which the wings might carry it."""
    area = sum(surface.area for surface in vehicle.wings.surfaces)
    return math.sqrt(2 * vehicle.mass * STANDARD_GRAVITY / (
        STANDARD_DENSITY * area * _USUAL_LIFT_COEFFICIENT))


def servo_limits(vehicle: Vehicle) -> Array:
    """(2, servos): the lowest angles, and the highest."""
    return np.reshape([(servo.lower, servo.upper) for servo in vehicle.servos], (-1, 2)).T


@functools.lru_cache(16)
def flight_controls(vehicle: Vehicle) -> FlightControls:
    nose, count, speed = vehicle.wings.body_from_nose, len(vehicle.servos), usual_airspeed(vehicle)
    angles, pushes = _tilted_forward(vehicle)
    nudges = _NUDGE_RAD * np.eye(count + 1, count)  # with a spare row, as it may have no servo
    tunnel = WindTunnel(vehicle, (2, count + 1))
    _, (ahead, behind) = tunnel.loads(speed * nose[:, 0], [angles + nudges, angles - nudges])
    torques = (ahead - behind)[:count] @ nose / (2 * _NUDGE_RAD * speed**2)

    lower, upper = servo_limits(vehicle)  # A flap or a brake only goes one way.
    sizes = abs(torques) * ((angles == 0) & (lower < 0) & (upper > 0))[:, None]
    sizes[:, 0] *= sizes[:, 0] > sizes[:, 2]  # A rudder also rolls, and an aileron yaws.
    sizes[:, 2] *= sizes[:, 2] > abs(torques[:, 0])
    least = np.maximum(_SERVES * sizes.max(axis=0, initial=0), 0.02 * sizes.max(initial=0))
    mix = np.sign(torques) * (sizes > least)

    turning = vehicle.allocation[3:].T @ nose
    signs = np.sign(turning) * (abs(turning) > 0.01 * abs(turning).max(initial=0))
    signs *= _points_forward(vehicle)[:, None]
    is_opposed = (signs > 0).any(axis=0) & (signs < 0).any(axis=0)
    return FlightControls(angles, pushes, mix, signs * (is_opposed & ~mix.any(axis=0)), torques)


@functools.lru_cache(16)
def washed_torques(vehicle: Vehicle) -> Array:
    """(servos, 3): in the body frame and over the servo's angle, in the wash of a hover."""
    count = len(vehicle.servos)
    nudges = _NUDGE_RAD * np.eye(count + 1, count)
    *nudged, still = WindTunnel(vehicle, (count + 1,)).accelerations(
        (0, 0, 0, 1), 0, vehicle.hover_rpm, nudges)[:, 3:]
    return np.asarray((np.reshape(nudged, (-1, 3)) - still) @ vehicle.inertia / _NUDGE_RAD)


def _points_forward(vehicle: Vehicle) -> Mask:
    forward = vehicle.wings.body_from_nose[:, 0]
    return np.array([rotor.axis @ forward > _FORWARD for rotor in vehicle.rotors], bool)


def _tilted_forward(vehicle: Vehicle) -> tuple[Array, Mask]:
    forward, angles = vehicle.wings.body_from_nose[:, 0], np.zeros(len(vehicle.servos))
    pushes = _points_forward(vehicle)
    for index in np.flatnonzero(~pushes):
        axis = vehicle.rotors[index].axis
        for hinge in vehicle.linkage.above(vehicle.rotors[index].link)[:1]:
            servo = vehicle.servos[hinge.servo]
            cosine = axis @ forward - (hinge.axis @ axis) * (hinge.axis @ forward)
            best = math.atan2(np.cross(hinge.axis, axis) @ forward, cosine)
            angle = np.clip(best / (hinge.multiplier or math.inf), servo.lower, servo.upper)
            if rotation_about(hinge.axis, hinge.multiplier * angle) @ axis @ forward > _FORWARD:
                angles[hinge.servo], pushes[index] = angle, True
    return angles, pushes
