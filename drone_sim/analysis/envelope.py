"""The speeds at which a vehicle flies on its wings, its trim at each, and the air's damping."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from drone_sim.analysis.flight_controls import flight_controls
from drone_sim.analysis.newton import Trims
from drone_sim.analysis.polar import polar_of
from drone_sim.analysis.wing_trim import TRIALS, solve_wing_trim
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import rotation_from_rpy

# Rotors that do an elevator's work have little to spare for a turn.
_BANK_RAD, _BANK_WITHOUT_ELEVATOR_RAD = math.radians(45), math.radians(30)
_SLOWEST, _CRUISE, _FASTEST = 1.25, 1.6, 2.2  # times the stall speed
_CASES = 41
_SLOPES, _LEVEL = np.linspace(-0.4, 0.4, _CASES), _CASES // 2  # rates of climb over the airspeed
_NUDGE = 0.01


@dataclass(frozen=True, eq=False)
class SteadyFlight:
    speed: float
    climb_rate: float
    pitch: float  # of the nose, above the horizon
    push: float  # the mean share of their full thrust, of the rotors that push
    servo_angles: Array


@dataclass(frozen=True, eq=False)
class Envelope:
    """In standard air. The first three flights are level."""

    slowest: SteadyFlight
    cruise: SteadyFlight
    fastest: SteadyFlight
    climb: SteadyFlight  # the steepest, at the cruise speed
    stall_speed: float  # or that at which its controls run out, if it is higher
    sink_rate: float  # in a glide at the cruise speed
    bank: float  # the steepest in a turn
    damping: Array  # of roll, pitch and yaw in the cruise, in 1/s

    @property
    def turn_radius(self) -> float:
        return self.cruise.speed**2 / (STANDARD_GRAVITY * math.tan(self.bank))

    @property
    def most_push(self) -> float:
        """Some have far more thrust than any steady flight takes."""
        return max(self.climb.push, self.fastest.push)

    @property
    def steepest_sink_rate(self) -> float:
        """In a dive that an autopilot may ask for."""
        return max(0.25 * self.cruise.speed, 1.5 * self.sink_rate)


@functools.lru_cache(16)
def envelope_of(vehicle: Vehicle) -> Envelope | None:
    """None if nothing holds it level on its wings, with a margin over the stall."""
    polar = polar_of(vehicle)
    if not polar:
        return None
    tunnel = WindTunnel(vehicle, (TRIALS, _CASES))

    def trimmed(speeds: Array, slopes: Array) -> Trims:
        paths = np.column_stack([np.sqrt(1 - slopes**2), 0 * slopes, slopes])
        return solve_wing_trim(tunnel.accelerations, speeds[:, None] * paths, vehicle,
                               np.tile(vehicle.max_rpm, (_CASES, 1)))

    # The elevator may run out before the wing stalls.
    speeds = polar.stall_speed * np.geomspace(1, 5, _CASES)
    first_steady = int(trimmed(speeds, np.zeros(_CASES)).is_steady.argmax())
    stall_speed = float(speeds[max(first_steady - 1, 0)])
    sloping = trimmed(np.full(_CASES, _CRUISE * stall_speed), _SLOPES)
    if not sloping.is_steady[_LEVEL]:
        return None
    level = trimmed(stall_speed * np.linspace(_SLOWEST, _FASTEST, _CASES), np.zeros(_CASES))
    slowest, fastest = np.flatnonzero(level.is_steady)[[0, -1]]
    cruise = _flight(vehicle, sloping, _LEVEL)
    airspeed_body = cruise.speed * rotation_from_rpy(sloping.attitude[_LEVEL])[0]
    has_elevator = flight_controls(vehicle).mix[:, 1].any()
    return Envelope(
        _flight(vehicle, level, slowest), cruise, _flight(vehicle, level, fastest),
        _flight(vehicle, sloping, np.flatnonzero(sloping.is_steady)[-1]), stall_speed,
        cruise.speed / polar.glide_ratio,
        _BANK_RAD if has_elevator else _BANK_WITHOUT_ELEVATOR_RAD,
        _damping(vehicle, airspeed_body, cruise.servo_angles))


def _flight(vehicle: Vehicle, trims: Trims, case: int) -> SteadyFlight:
    nose_world = rotation_from_rpy(trims.attitude[case]) @ vehicle.wings.body_from_nose[:, 0]
    shares = (trims.rpm[case] / vehicle.max_rpm)[flight_controls(vehicle).pushes]**2
    velocity = trims.velocity[case]
    return SteadyFlight(float(np.linalg.norm(velocity)), float(velocity[2]),
                        math.asin(nose_world[2]), float(shares.mean()), trims.servo_angles[case])


def _damping(vehicle: Vehicle, airspeed_body: Array, servo_angles: Array) -> Array:
    nose, speed = vehicle.wings.body_from_nose, np.linalg.norm(airspeed_body)
    inertia = (nose.T @ vehicle.inertia @ nose).diagonal()
    # As it is; rolling; pitching; yawing; and at more angle of attack.
    cases = _NUDGE * np.eye(5)[:, 1:]
    loads = WindTunnel(vehicle, (5,)).loads(airspeed_body - speed * cases[:, 3:] * nose[:, 2],
                                            servo_angles, cases[:, :3] @ nose.T)
    force, torque = ((load[1:] - load[0]) @ nose / _NUDGE for load in loads)
    damping = -torque.diagonal() / inertia
    # A steady pitch rate also takes the angle of attack that bends the path as fast.
    damping[1] += torque[3, 1] / inertia[1] * vehicle.mass * speed / force[3, 2]
    return np.asarray(np.maximum(damping, 0))
