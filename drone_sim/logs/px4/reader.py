"""A flight in a PX4 ULog."""

from pathlib import Path

import numpy as np

from drone_sim.logs.formats import LogFormat
from drone_sim.logs.px4.outputs import read_rotors, servo_pulses
from drone_sim.logs.px4.ulog import Topics
from drone_sim.logs.recording import Recording, Signal, if_usable
from drone_sim.logs.repair.mounting import from_center_of_mass
from drone_sim.logs.repair.without_position import where_position_is_valid
from drone_sim.logs.servos import servos_of_pulses
from drone_sim.logs.units import Hints
from drone_sim.vehicle import Vehicle

_POSE = ('vehicle_local_position', 'vehicle_attitude')
_TOPICS = [*_POSE, 'vehicle_angular_velocity', 'sensor_combined', 'esc_status', 'actuator_motors',
           'actuator_outputs', 'actuator_servos']
_VALID_POSITION = {'xy_valid': 1, 'z_valid': 1, 'v_xy_valid': 1, 'v_z_valid': 1,
                   'dead_reckoning': 0}


def read_ulog(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    log, notes = Topics(path, _TOPICS), list[str]()
    is_valid = log.flag('vehicle_local_position', _VALID_POSITION)
    if is_valid and not is_valid.values.any():  # Its numbers may then be NaN.
        position = velocity = Signal(is_valid.times, np.zeros((len(is_valid.times), 3)))
    else:
        position = log.read('position', 'vehicle_local_position', 'xyz')
        velocity = log.read('velocity', 'vehicle_local_position', ['vx', 'vy', 'vz'])
    orientation = log.read('orientation', 'vehicle_attitude',
                           [f'q[{index}]' for index in (1, 2, 3, 0)])
    rotors = read_rotors(log, vehicle, hints, notes)
    force = if_usable(lambda: _force(log, notes), 'accelerometer is', notes) if (
        log['sensor_combined']) else None
    rate = _rate(log, notes)
    servos = servos_of_pulses(vehicle, servo_pulses(log, notes), notes) if vehicle.servos else {}
    recording = Recording(log.place, position, orientation, velocity, rate, *rotors, notes,
                          _resets(log), force, servos=servos)
    recording = from_center_of_mass(recording.from_ned(), vehicle, [
        log.parameters.get(f'EKF2_IMU_POS_{axis}', 0) for axis in 'XYZ'])
    return where_position_is_valid(recording, is_valid)


def _parts(field: str) -> list[str]:
    return [f'{field}[{axis}]' for axis in range(3)]


def _force(log: Topics, notes: list[str]) -> Signal:
    force = log.read('the accelerometer', 'sensor_combined', _parts('accelerometer_m_s2'))
    return force.where(log.flag('sensor_combined', {'accelerometer_clipping': 0}),
                       'its accelerometer is at its limit', notes)


def _rate(log: Topics, notes: list[str]) -> Signal | None:
    if log['vehicle_angular_velocity']:
        rate = log.read('angular_velocity', 'vehicle_angular_velocity', _parts('xyz'))
        rate = rate.before_filter(log.parameters.get('IMU_GYRO_CUTOFF', 0))
    elif log['sensor_combined']:
        rate = log.read('angular_velocity', 'sensor_combined', _parts('gyro_rad'))
    else:
        return None
    return rate.where(log.flag('sensor_combined', {'gyro_clipping': 0}),
                      'its gyro is at its limit', notes)


def _resets(log: Topics) -> tuple[float, ...]:
    return tuple(sorted({
        stamp / 1e6 for data in map(log.__getitem__, _POSE)
        for field, counts in data.items() if field.endswith('reset_counter')
        and not field.startswith('dist_bottom')
        for stamp in data['timestamp'][1:][counts[1:] != counts[:-1]].tolist()}))


FORMAT = LogFormat(read_ulog, rb'ULog\x01', ('.ulg',))
