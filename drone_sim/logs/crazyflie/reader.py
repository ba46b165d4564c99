"""A flight in a log of the Crazyflie's micro-SD deck."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.crazyflie.usd import read_usd
from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import Recording, Signal, held_signal, signal
from drone_sim.logs.repair.without_position import (
    recording_of_imu,
    where_position_is_valid,
    without_position,
)
from drone_sim.logs.rotors import Rotors, commanded_rpm, rotor_order
from drone_sim.logs.units import OF_FULL_SPEED, UNITS, Hints
from drone_sim.quantity import STANDARD_GRAVITY, Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

_DEGREE, _ANGLES = UNITS['attitude']['deg'], ('roll', 'pitch', 'yaw')
_FULL = 65535  # as a command; as a speed, it means that the ESC did not answer
# M1 to M4 go clockwise from the front right, and M1 spins counter-clockwise.
_TORQUES = np.array([(-1, -1, -1), (-1, 1, 1), (1, 1, -1), (1, -1, 1)], float)
_SPEEDS, _COMMANDS = ('rpm.m@', 'motor.m@_rpm'), ('motor.m@', 'pwm.m@_pwm')
# The variance of its velocity, in (m/s)². That of the position is large with a flow deck too.
_VARIANCES, _MOST_VARIANCE = ('kalman.varPX', 'kalman.varPY', 'kalman.varPZ'), 0.25
_TUMBLED_OR_CRASHED = 1 << 5 | 1 << 7  # in supervisor.info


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

    def flag(self, name: str, is_valid: Callable[[Array], Mask]) -> Signal | None:
        times, values = self._logged([name])
        return held_signal(times, is_valid(values.ravel()))

    def lack(self, what: str, remedy: str) -> InputError:
        return InputError(f"{self.place}: this is a log of the Crazyflie's micro-SD deck, but it "
                          f"has no {what}; add {remedy} to the card's config.txt, and log a "
                          'flight.')

    def _logged(self, names: Sequence[str]) -> tuple[Array, Array]:
        """From the event that has them all, and came most often."""
        return max(((times, np.column_stack([variables[name] for name in names]))
                    for times, variables in self._events if {*names} <= {*variables}),
                   key=lambda event: len(event[0]), default=(np.empty(0), np.empty((0, 0))))


def read_crazyflie_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    log = _Variables(path, notes := list[str]())
    position = log.vector('position', {'stateEstimate.@': 1, 'stateEstimateZ.@': 1e-3})
    rate = log.vector('angular_velocity', {'gyro.@': _DEGREE})
    force = log.vector('the accelerometer', {'acc.@': STANDARD_GRAVITY})
    if not position and not rate:
        raise log.lack('position', 'stateEstimate.x, .y and .z')
    rotors = _rotors(log, vehicle, hints, notes)
    flaw = 'its supervisor marks it as tumbled or crashed'
    rotors = Rotors(rotors.rpm.where(_is_upright(log), flaw, notes), *rotors[1:])
    if not position:
        assert rate
        return recording_of_imu(log.place, rate, force, rotors, notes)
    velocity = log.vector('velocity', {'stateEstimate.v@': 1, 'stateEstimateZ.v@': 1e-3})
    recording = if_position_is_estimated(Recording(
        log.place, position, _orientation(log), velocity, rate, *rotors, notes,
        specific_force=force))
    return where_position_is_valid(recording, _is_certain(log)) if (
        recording.has_position) else recording


def if_position_is_estimated(recording: Recording) -> Recording:
    """Without a positioning deck, the Crazyflie only estimates the height."""
    if recording.position.values[:, :2].any():
        return recording
    return without_position(recording, 'Its x and y stay at 0, as without a positioning deck')


def _is_upright(log: _Variables) -> Signal | None:
    return (log.flag('supervisor.info', lambda bits: np.nan_to_num(bits).clip(0, 65535).astype(int)
                     & _TUMBLED_OR_CRASHED == 0)
            or log.flag('sys.isTumbled', np.logical_not))


def _is_certain(log: _Variables) -> Signal | None:
    flags = [log.flag(name, lambda variance: variance < _MOST_VARIANCE) for name in _VARIANCES]
    logged = [flag for flag in flags if flag]
    if not logged:
        return None
    times = logged[0].times
    return Signal(times, np.prod([flag.at(times, hold=True) for flag in logged], axis=0))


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


FORMAT = LogFormat(read_crazyflie_log, rb'\xbc[\x01\x02]\x00')
