"""A flight in ArduPilot's DataFlash log."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.ardupilot import motors as ardupilot_motors
from drone_sim.logs.ardupilot.dataflash import Columns, read_dataflash
from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import Recording, Signal, held_signal, if_usable, signal
from drone_sim.logs.repair.mounting import from_center_of_mass
from drone_sim.logs.repair.without_position import where_position_is_valid
from drone_sim.logs.rotors import Rotors, commanded_rpm, rotor_order
from drone_sim.logs.servos import servos_of_pulses
from drone_sim.logs.units import OF_FULL_SPEED, Hints
from drone_sim.quantity import Array, Mask
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy, rotation_from_rpy

_OUTPUT_MESSAGES = ('RCOU', 'RCO2', 'RCO3')
_MESSAGES = ('XKF1', 'XKF4', 'NKF1', 'NKF4', 'ANG', 'ATT', 'IMU', 'RATE', 'ESC', 'EV',
             *_OUTPUT_MESSAGES)
# Bits of the estimator's solution status.
_NEEDED = 1 | 2 | 4 | 32  # the attitude, both parts of the velocity, and the height
_POSITIONS = 8 | 16  # a relative one, and an absolute one
_FAULTS = 128 | 16384 | 262144  # a position that is only held, a GPS glitch, and dead reckoning
_RESET_EVENTS = (60, 62)  # of the altitude and of the yaw
_BITS = 'set bits 0, 7, 10 and 18 of LOG_BITMASK'


@dataclass(frozen=True)
class _Log:
    place: str
    messages: Mapping[str, Columns]
    parameters: Mapping[str, float]

    def rows(self, name: str, message: str, fields: Sequence[str], instance: int = 0) -> Signal:
        """Of several sensors, ESCs or cores of the estimator, those of one."""
        columns = self.messages.get(message, {})
        if not {'TimeUS', *fields} <= {*columns}:
            raise InputError(f"{self.place}: this is ArduPilot's DataFlash log, but it has no "
                             f'{message} messages with {name}; {_BITS}, and log a flight with '
                             'version 4 or later.')
        chosen = _of_instance(columns, instance)
        return signal(self.place, name, columns['TimeUS'][chosen] / 1e6,
                      np.column_stack([columns[field][chosen] for field in fields]))

    def flag(self, message: str, field: str, is_valid: Callable[[Array], Mask],
             instance: int = 0) -> Signal | None:
        columns = self.messages.get(message, {})
        if not {'TimeUS', field} <= {*columns}:
            return None
        chosen = _of_instance(columns, instance)
        return held_signal(columns['TimeUS'][chosen] / 1e6, is_valid(columns[field][chosen]))

    def pulses(self, name: str, outputs: Sequence[int]) -> Signal:
        """The outputs past the 14th are in messages of their own."""
        signals = []
        for output in outputs:
            field = f'C{output + 1}'
            message = next((message for message in _OUTPUT_MESSAGES
                            if field in self.messages.get(message, {})), 'RCOU')
            signals.append(self.rows(name, message, [field]))
        times = signals[0].times
        return Signal(times, np.hstack([pulse.at(times, hold=True) for pulse in signals]))


def _of_instance(columns: Columns, instance: int) -> Mask | slice:
    key = next((key for key in ('I', 'C', 'Instance') if key in columns), None)
    return columns[key] == instance if key else slice(None)


def read_ardupilot_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    messages, parameters = read_dataflash(path, _MESSAGES, damage := list[str]())
    log = _Log(str(path), messages, ardupilot_motors.with_copter_names(parameters))
    try:
        return _recording(log, vehicle, hints, [*damage])
    except InputError as error:  # The damage may be why something is missing.
        raise InputError(' '.join([str(error), *damage])) from None


def _recording(log: _Log, vehicle: Vehicle, hints: Hints, notes: list[str]) -> Recording:
    uses_ekf2 = 'NKF1' in log.messages and (
        'XKF1' not in log.messages or log.parameters.get('AHRS_EKF_TYPE') == 2)
    estimator = 'NKF' if uses_ekf2 else 'XKF'
    core, resets = _primary_core(log, f'{estimator}4')
    position = log.rows('the position', f'{estimator}1', ['PN', 'PE', 'PD'], core)
    velocity = log.rows('the velocity', f'{estimator}1', ['VN', 'VE', 'VD'], core)
    # Since 4.6, ATT is slow and ANG is fast.
    fastest = max(('ATT', 'ANG'), key=lambda name: len(log.messages.get(name, {}).get('Yaw', ())))
    angles = log.rows('the attitude', fastest, ['Roll', 'Pitch', 'Yaw'])
    orientation = signal(log.place, 'orientation', angles.times,
                         quaternion_from_rpy(np.radians(angles.values)))
    rate = _imu(log, 'Gyr', 'INS_GYRO_FILTER', 'GH', 'gyro', notes)
    force = _imu(log, 'Acc', 'INS_ACCEL_FILTER', 'AH', 'accelerometer', notes)
    if max(rate.period, orientation.period) > 0.015:
        notes.append(f'The gyro is logged at {1 / rate.period:.0f} Hz and the attitude at '
                     f'{1 / orientation.period:.0f} Hz; for the inertia, {_BITS}.')
    lifting, pushing = ardupilot_motors.outputs(log.place, log.parameters, vehicle)
    rotors = _rotors(log, vehicle, lifting, pushing, hints, notes)
    pulses = _servo_pulses(log, vehicle, lifting + pushing) if vehicle.servos else {}
    servos = servos_of_pulses(vehicle, pulses, notes)
    recording = Recording(log.place, position, orientation, velocity, rate, *rotors, notes,
                          tuple(resets.tolist()), force, servos=servos)
    recording = from_center_of_mass(recording.from_ned(), vehicle, [
        log.parameters.get(f'INS_POS1_{axis}', 0) for axis in 'XYZ'])
    return where_position_is_valid(recording, log.flag(f'{estimator}4', 'SS', _is_solved, core))


def _is_solved(status: Array) -> Mask:
    bits = np.nan_to_num(status).clip(0, 2**32).astype(np.int64)
    return (bits & _NEEDED == _NEEDED) & (bits & _POSITIONS != 0) & (bits & _FAULTS == 0)


def _servo_pulses(log: _Log, vehicle: Vehicle, motors: list[int]) -> dict[int, Signal]:
    """By channel from 1. A servo may also be on one with no function, which a mission moves."""
    outputs = {*ardupilot_motors.servo_outputs(log.parameters, motors),
               *(servo.channel - 1 for servo in vehicle.servos if servo.channel)}
    found = {}
    for output in outputs - {*motors}:
        pulses = if_usable(functools.partial(log.pulses, 'a servo', [output]), 'servo is', [])
        if pulses and (is_sent := pulses.values[:, 0] > 0).sum() > 1:
            found[output + 1] = Signal(pulses.times[is_sent], pulses.values[is_sent])
    return found


def _primary_core(log: _Log, message: str) -> tuple[int, Array]:
    """Return the core that flew the longest, and the times at which the estimate jumped."""
    core, resets = 0, [np.empty(0)]
    if {'TimeUS', 'PI'} <= {*(status := log.messages.get(message, {}))}:
        cores, counts = np.unique(status['PI'], return_counts=True)
        core = max(int(cores[counts.argmax()]), 0)
        resets.append(status['TimeUS'][1:][np.diff(status['PI']) != 0])
    if {'TimeUS', 'Id'} <= {*(events := log.messages.get('EV', {}))}:
        resets.append(events['TimeUS'][np.isin(events['Id'], _RESET_EVENTS)])
    return core, np.unique(np.concatenate(resets)) / 1e6


def _imu(log: _Log, prefix: str, cutoff: str, health: str, name: str, notes: list[str]) -> Signal:
    """The attitude has the board's trim taken out, and the IMU's readings have not."""
    readings = log.rows('the IMU', 'IMU', [prefix + axis for axis in 'XYZ'])
    trim = rotation_from_rpy(np.array([log.parameters.get(f'AHRS_TRIM_{axis}', 0)
                                       for axis in 'XYZ']))
    is_healthy = log.flag('IMU', health, lambda flag: flag > 0)
    trimmed = Signal(readings.times, readings.values @ trim.T)
    return trimmed.before_filter(log.parameters.get(cutoff, 0)).where(
        is_healthy, f'it marks its {name} as unhealthy', notes)


def _rotors(
    log: _Log, vehicle: Vehicle, lifting: list[int], pushing: list[int], hints: Hints,
    notes: list[str],
) -> Rotors:
    outputs, factor = lifting + pushing, hints.factor('rotors') or 1.0
    escs = [] if factor == OF_FULL_SPEED else _escs(log, outputs)
    has_outputs = 'RCOU' in log.messages or not escs
    throttles = torques = None
    if lifting and has_outputs:
        throttles, torques = _lifting_throttles(log, lifting, bool(escs), notes)
    if pushing and has_outputs:
        forward = ardupilot_motors.plane_throttles(
            log.parameters, log.pulses("the motors' outputs", pushing), pushing)
        throttles = Signal(throttles.times, np.hstack(
            [throttles.values, forward.at(throttles.times, hold=True)])) if throttles else forward
    order = _order(vehicle, torques, bool(pushing), notes)
    throttles = throttles and throttles.parts(order)
    if throttles and not escs:
        # A plane's output has no curve in the firmware.
        expo = np.where(np.array(order) < len(lifting), ardupilot_motors.esc_expo(log.parameters),
                        1)
        return Rotors(
            commanded_rpm(log.place, throttles, vehicle, notes, expo),
            [f'RCOU.C{outputs[motor] + 1}' for motor in order], is_commanded=True,
            are_all_logged=throttles.period * log.parameters.get('SCHED_LOOP_RATE', 400) < 1.5)
    field = 'RawRPM' if 'RawRPM' in log.messages['ESC'] else 'RPM'  # The other is smoothed.
    speeds = [log.rows(f'the speed of ESC {escs[motor]}', 'ESC', [field], escs[motor])
              for motor in order]
    times = speeds[0].times
    rpm = np.hstack([speed.with_gaps(times) for speed in speeds])
    return Rotors(signal(log.place, 'the rotor speed', times, factor * abs(rpm)),
                  [f'ESC[{escs[motor]}].{field}' for motor in order], commands=throttles)


def _lifting_throttles(
    log: _Log, outputs: list[int], has_speeds: bool, notes: list[str],
) -> tuple[Signal, Array | None]:
    """Return them with each motor's torque, if the log shows that."""
    logged = ardupilot_motors.throttles(log.parameters, log.pulses("the motors' outputs", outputs))
    if 'RATE' not in log.messages:
        return logged, None
    demands = log.rows("the controller's outputs", 'RATE', ['ROut', 'POut', 'YOut', 'AOut'])
    mixed, torques = ardupilot_motors.through_mixer(log.parameters, logged, demands)
    if has_speeds or mixed is logged:
        return mixed, torques
    return ardupilot_motors.without_saturation(log.parameters, logged, mixed, notes), torques


def _order(
    vehicle: Vehicle, torques: Array | None, has_pushers: bool, notes: list[str],
) -> list[int]:
    """The motor of each rotor, where those that push are counted after those that lift."""
    pushing = ardupilot_motors.pushing_rotors(vehicle) if has_pushers else []
    lifting = [index for index in range(len(vehicle.rotors)) if index not in pushing]
    copter = replace(vehicle, rotors=tuple(vehicle.rotors[index] for index in lifting))
    motors = [*(rotor_order(torques, copter, notes) if lifting else []),
              *range(len(lifting), len(vehicle.rotors))]
    return [motor for _, motor in sorted(zip(lifting + pushing, motors, strict=True))]


def _escs(log: _Log, outputs: list[int]) -> list[int]:
    """The instance of each motor's ESC, or none unless all report a speed."""
    if not {'Instance', 'RPM'} <= {*(columns := log.messages.get('ESC', {}))}:
        return []
    turning = np.unique(columns['Instance'][abs(columns['RPM']) > 0]).astype(int).tolist()
    if len(turning) == len(outputs):  # On CAN, their numbers may have an offset.
        return [turning[sorted(outputs).index(output)] for output in outputs]
    return outputs if {*outputs} <= {*turning} else []


FORMAT = LogFormat(read_ardupilot_log, rb'\xa3\x95\x80')
