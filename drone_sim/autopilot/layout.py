"""What kind of aircraft a description is, and which of its servos tilt rotors or steer wheels."""

import enum
import math
from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.polar import polar_of
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle

ALIGNED = math.cos(math.radians(45))  # the least part of a rotor's axis along a direction


class Kind(enum.Enum):
    MULTIROTOR = 'multirotor'
    AEROPLANE = 'aeroplane'
    QUADPLANE = 'quadplane'  # It has rotors that only lift, and others that only push.
    TILT_ROTOR = 'tilt-rotor'
    TAILSITTER = 'tailsitter'


@dataclass(frozen=True, eq=False)
class Tilt:
    """A servo that tilts rotors: forward for the cruise, or to and fro for yaw, or both."""

    servo: int
    rotors: tuple[int, ...]  # among the vehicle's
    lean: Array  # how their axis changes with the servo's angle, at 0, in the body frame
    cruise_angle: float  # 0 if it only steers
    yaw_torque: float  # over the servo's angle, in a hover; 0 if it doesn't steer


@dataclass(frozen=True)
class Steering:
    """A servo that turns an aeroplane's wheel."""

    servo: int
    curvature: float  # of its path to the left, in 1/m, over the servo's angle
    is_surface: bool  # whether it also moves one, such as the rudder


def kind_of(vehicle: Vehicle) -> Kind:
    """A multirotor with fins is still a multirotor."""
    if not vehicle.wings:
        return Kind.MULTIROTOR
    if vehicle.is_aeroplane:
        return Kind.AEROPLANE
    if vehicle.servos and polar_of(vehicle) and flight_controls(vehicle).cruise_angles.any():
        return Kind.TILT_ROTOR
    forward = vehicle.wings.body_from_nose[:, 0]
    if not any(rotor.axis @ forward > ALIGNED for rotor in vehicle.rotors):
        return Kind.MULTIROTOR
    return Kind.TAILSITTER if forward[2] == 1 else Kind.QUADPLANE


def tilts_of(vehicle: Vehicle, kind: Kind) -> tuple[Tilt, ...]:
    """Those that a firmware has to move. It leaves the others to the user."""
    if kind is Kind.TILT_ROTOR:
        cruise_angles = flight_controls(vehicle).cruise_angles
    elif vehicle.servos and vehicle.rotors and vehicle.needs_steering:
        cruise_angles = np.zeros(len(vehicle.servos))
    else:
        return ()
    yaw_torques = vehicle.tilt_effects[:, 5] @ vehicle.hover_rpm**2 * abs(vehicle.steering)
    tilts = []
    for servo, (angle, torque) in enumerate(zip(cruise_angles, yaw_torques, strict=True)):
        if angle or (torque and vehicle.needs_steering):
            forces = vehicle.tilt_effects[servo, :3]
            rotors = np.flatnonzero(forces.any(axis=0)).tolist()
            lean = forces[:, rotors[0]] / vehicle.rotors[rotors[0]].kf_per_rpm2
            tilts.append(Tilt(servo, tuple(rotors), lean, float(angle), float(torque)))
    return tuple(tilts)


def steering_of(vehicle: Vehicle, kind: Kind) -> Steering | None:
    """The first that turns a wheel ahead of the others, or behind them."""
    if kind is not Kind.AEROPLANE:
        return None
    forward, _, up = vehicle.wings.body_from_nose.T
    steered, fixed = [], []
    for wheel in vehicle.wheels:
        hinges = [hinge for hinge in vehicle.linkage.above(wheel.link)
                  if abs(hinge.multiplier) and abs(hinge.axis @ up) > ALIGNED]
        if wheel.type == 'wheel' and hinges:
            steered.append((wheel.position @ forward, hinges[0]))
        elif wheel.type == 'wheel':
            fixed.append(wheel.position @ forward)
    for place, hinge in steered if fixed else ():
        wheelbase = place - np.mean(fixed)
        if abs(wheelbase) > 1e-3:
            return Steering(hinge.servo, float(hinge.multiplier * (hinge.axis @ up) / wheelbase),
                            bool(flight_controls(vehicle).mix[hinge.servo].any()))
    return None
