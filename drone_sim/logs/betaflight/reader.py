"""Flights in Betaflight's Blackbox log."""

import re
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited
from drone_sim.logs.betaflight.blackbox import SIGNATURE, Log, read_blackbox
from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import Recording, Signal, signal
from drone_sim.logs.repair.without_position import recording_of_imu
from drone_sim.logs.rotors import Rotors, commanded_rpm, mixer_of, rotor_order
from drone_sim.logs.units import OF_FULL_SPEED, Hints
from drone_sim.physics.models.rotor.esc import throttle_of_pwm
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle

MAX_BYTES = 64_000_000
_FIELDS = re.compile(r'(gyroADC|gyroUnfilt|accSmooth|motor|eRPM|axis[PDF])\[\d\]')
_PAUSE_S = 1  # put between a file's logs, so that they stay apart
_AS_GOOD_AS_ALL_S = 0.0015  # Held or sampled, commands this close give the same lag.
_DSHOT, _PWM = (48, 2047), (1000, 2000)  # no throttle, and full
# Its default mixer: rear right, front right, rear left, front left. They may spin either way.
_QUAD_X = np.array([(-1, 1, 0), (-1, -1, 0), (1, 1, 0), (1, -1, 0)], float)


def read_betaflight_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    place, notes, factor = str(path), list[str](), hints.factor('rotors') or 1.0
    logs = list(read_blackbox(place, read_limited(
        path, MAX_BYTES, 'log a shorter flight, or at a lower blackbox_sample_rate.'), _FIELDS))
    logs = _usable(place, logs, 'gyro', lambda log: _gyro(log).size, notes,
                   'log a flight with blackbox_disable_gyro off')
    is_commanded = factor == OF_FULL_SPEED or not any(_field(log, 'eRPM').any() for log in logs)
    source = 'motor' if is_commanded else 'eRPM'
    logs = _usable(place, logs, f'{source} values of {len(vehicle.rotors)} motors',
                   lambda log: _field(log, source).shape[1] == len(vehicle.rotors), notes,
                   'check the vehicle, and that blackbox_disable_motors is off')
    if skipped := sum(log.skipped_bytes for log in logs):
        notes.append(f'{skipped:,} of its bytes are damaged, and the frames around them are left '
                     'out.')
    times = _end_to_end(logs)

    def joined(name: str, read: Callable[[Log], Array]) -> Signal | None:
        parts = [read(log) for log in logs]
        return signal(place, name, times, np.concatenate(parts)) if all(
            part.size and part.shape[1] == parts[0].shape[1] for part in parts) else None

    order = rotor_order(_torques(max(logs, key=lambda log: len(log.columns['time'])),
                                 len(vehicle.rotors)), vehicle, notes)
    rate, rpm = joined('the gyro', _gyro), None if is_commanded else joined('eRPM', _rpm)
    throttles = joined('the command', _throttles)
    throttles = throttles.parts(order) if throttles and (
        throttles.values.shape[1] == len(order)) else None
    names = [f'{source}[{motor}]' for motor in order]
    if rpm:
        rotors = Rotors(Signal(rpm.times, factor * rpm.parts(order).values), names,
                        commands=throttles)
    else:
        assert throttles
        rotors = Rotors(commanded_rpm(place, throttles, vehicle, notes), names, is_commanded=True,
                        are_all_logged=throttles.period < _AS_GOOD_AS_ALL_S)
    assert rate
    return recording_of_imu(place, rate, joined('the accelerometer', _force), rotors, notes)


def _usable(
    place: str, logs: list[Log], what: str, has: Callable[[Log], object], notes: list[str],
    remedy: str,
) -> list[Log]:
    if not (kept := [log for log in logs if has(log)]):
        raise InputError(f"{place}: this is Betaflight's Blackbox log, but it has no frames with "
                         f'{what}; {remedy}.')
    if len(kept) < len(logs):
        notes.append(f'{len(logs) - len(kept)} of its logs have no frames with {what}, and are '
                     'left out.')
    return kept


def _end_to_end(logs: list[Log]) -> Array:
    times = [log.seconds for log in logs]
    starts = np.cumsum([0, *(part.max() + _PAUSE_S for part in times)])
    return np.concatenate([start + part for start, part in zip(starts, times, strict=False)])


def _field(log: Log, name: str) -> Array:
    """(frames, parts), with no parts if it was not logged."""
    parts = [values for key, values in log.columns.items() if key.startswith(f'{name}[')]
    return np.column_stack(parts) if parts else np.empty((0, 0))


def _gyro(log: Log) -> Array:
    """Its axes are ours. The filtered one is late by a few milliseconds."""
    counts = max(_field(log, 'gyroUnfilt'), _field(log, 'gyroADC'), key=np.size)
    bits = re.fullmatch(r'0x([0-9a-fA-F]{8})', log.header.get('gyro_scale', ''))
    scale = struct.unpack('>f', bytes.fromhex(bits[1]))[0] if bits else 1
    return np.radians(counts[:, :3 * (counts.shape[1] == 3)] * scale
                      / (10 if log.number('blackbox_high_resolution', 0) else 1))


def _force(log: Log) -> Array:
    counts = _field(log, 'accSmooth')
    is_there = counts.shape[1] == 3 and counts.any() and log.number('acc_1G', 0) > 1
    return counts * STANDARD_GRAVITY / log.number('acc_1G', 0) if is_there else np.empty((0, 0))


def _rpm(log: Log) -> Array:
    """It logs hundreds of electrical turns per minute, and each pair of poles gives one turn."""
    return 100 * _field(log, 'eRPM') / max(log.number('motor_poles', 14) / 2, 1)


def _throttles(log: Log) -> Array:
    is_dshot = log.number('motorOutput', _PWM[0]) < 900
    return throttle_of_pwm(_field(log, 'motor'), *(_DSHOT if is_dshot else _PWM))


def _torques(log: Log, count: int) -> Array | None:
    """The header does not name the mixer, but the motors' answer to the PID terms shows it."""
    motors = _field(log, 'motor')
    if motors.shape[1] == count and _field(log, 'axisP').shape[1] == 3:
        demands = np.column_stack([sum(log.columns.get(f'axis{term}[{axis}]', 0) for term in 'PDF')
                                   for axis in range(3)])
        mixer, explained = mixer_of(demands, motors - motors.mean(axis=1, keepdims=True))
        if explained > 0.5:
            return mixer.T
    return _QUAD_X if count == len(_QUAD_X) else None


# In a copy of the flash, a log need not begin at the very start.
FORMAT = LogFormat(read_betaflight_log, rb'(?s:.*[^ -~])?' + SIGNATURE)
