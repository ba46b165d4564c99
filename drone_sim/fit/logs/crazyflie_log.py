"""A flight in a log of the Crazyflie's micro-SD deck."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.fit.logs.recording import Recording, Rotors, Signal, signal
from drone_sim.fit.logs.rotor_order import rotor_order
from drone_sim.fit.logs.throttles import commanded_rpm
from drone_sim.fit.logs.units import OF_FULL_SPEED, UNITS, Hints
from drone_sim.fit.logs.usd import read_usd
from drone_sim.fit.logs.without_position import recording_of_imu
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

_DEGREE, _ANGLES = UNITS['attitude']['deg'], ('roll', 'pitch', 'yaw')
_FULL = 65535  # as a command; as a speed, it means that the ESC did not answer
# M1 to M4 go clockwise from the front right, and M1 spins counter-clockwise.
_TORQUES = np.array([(-1, -1, -1), (-1, 1, 1), (1, 1, -1), (1, -1, 1)], float)
_SPEEDS, _COMMANDS = ('rpm.m@', 'motor.m@_rpm'), ('motor.m@', 'pwm.m@_pwm')


class _Variables:
    def __init__(self, path: Path, notes: list[str]) -> None:
        self.place, self._events = str(path), read_usd(path, notes)

    def logged_names(self, patterns: Iterable[str], parts: Iterable[str]) -> list[str]:
        """The names by the first of the patterns that was logged, with a part for its @."""
        options = ([pattern.replace('@', part) for part in parts] for pattern in patterns)
        return next((names for names in options if self._logged(names)[1].any()), [])

    def read(self, what: str, names: Sequence[str], factor: float | Array = 1) -> Signal:
        times, values = self._logged(names)
        return signal(self.place, what, times, factor * values)

    def vector(self, what: str, factors: dict[str, float]) -> Signal | None:
        return next((self.read(what, names, factor) for pattern, factor in factors.items()
                     if (names := self.logged_names([pattern], 'xyz'))), None)

    def lack(self, what: str, remedy: str) -> InputError:
        return InputError(f"{self.place}: this is a log of the Crazyflie's micro-SD deck, but it "
                          f"has no {what}; add {remedy} to the card's config.txt, and log a "
                          'flight.')

    def _logged(self, names: Sequence[str]) -> tuple[Array, Array]:
        """From the event that has them all, and came most often."""
        return max(((times, np.column_stack([variables[name] for name in names]))
                    for times, variables in self._events if {*names} <= {*variables}),
                   key=lambda each: len(each[0]), default=(np.empty(0), np.empty((0, 0))))


def read_crazyflie_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    log = _Variables(path, notes := list[str]())
    position = log.vector('position', {'stateEstimate.@': 1, 'stateEstimateZ.@': 1e-3})
    rate = log.vector('angular_velocity', {'gyro.@': _DEGREE})
    force = log.vector('the accelerometer', {'acc.@': STANDARD_GRAVITY})
    if position:
        velocity = log.vector('velocity', {'stateEstimate.v@': 1, 'stateEstimateZ.v@': 1e-3})
        return Recording.of(log.place, position, _orientation(log), velocity, rate, force,
                            _rotors(log, vehicle, hints, notes), notes)
    if not rate:
        raise log.lack('position', 'stateEstimate.x, .y and .z')
    return recording_of_imu(log.place, rate, force, _rotors(log, vehicle, hints, notes), notes)


def _orientation(log: _Variables) -> Signal:
    if names := log.logged_names(['stateEstimate.q@'], 'xyzw'):
        return log.read('orientation', names)
    if not (names := log.logged_names(['stateEstimate.@', 'stabilizer.@'], _ANGLES)):
        raise log.lack('attitude', 'stateEstimate.qx, .qy, .qz and .qw')
    angles = log.read('the attitude', names, _DEGREE * np.array([1, -1, 1]))  # Its pitch is up.
    return signal(log.place, 'orientation', angles.times, quaternion_from_rpy(angles.values))


def _rotors(log: _Variables, vehicle: Vehicle, hints: Hints, notes: list[str]) -> Rotors:
    if len(vehicle.rotors) != len(_TORQUES):
        raise InputError(f'{log.place}: it has 4 motors, and the vehicle has '
                         f'{len(vehicle.rotors)} rotors; describe the vehicle that flew.')
    factor = hints.factor('rotors') or 1.0
    motors = [str(motor + 1) for motor in rotor_order(_TORQUES, vehicle, notes)]
    names = log.logged_names(_COMMANDS, motors)
    throttles = log.read('the command', names, 1 / _FULL) if names else None
    if factor != OF_FULL_SPEED and (measured := log.logged_names(_SPEEDS, motors)):
        speeds = log.read('the rotor speed', measured)
        rpm = np.where(speeds.values == _FULL, np.nan, factor * speeds.values)
        return Rotors(signal(log.place, 'the rotor speed', speeds.times, rpm), measured,
                      commands=throttles)
    if not throttles:
        raise log.lack('rotor speeds', 'rpm.m1, motor.m1_rpm or motor.m1, and so on up to m4,')
    return Rotors(commanded_rpm(log.place, throttles, vehicle, notes), names, is_commanded=True)
