"""A flight in a CSV file."""

import functools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.files.table import Table, read_table
from drone_sim.logs.crazyflie.reader import if_position_is_estimated
from drone_sim.logs.csv.columns import PARTS, Column, Columns
from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import (
    LoggedServo,
    Recording,
    Signal,
    held_signal,
    if_usable,
    signal,
)
from drone_sim.logs.repair import conventions
from drone_sim.logs.repair.mounting import at_body_origin
from drone_sim.logs.units import OF_FULL_SPEED, UNITS, Hints, ask_for_unit, in_rpm
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

MAX_CSV_BYTES = 200_000_000


def read_measurements(path: Path) -> Table:
    return read_table(path, MAX_CSV_BYTES).without_cut_row()


def read_csv_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    table = replace(read_measurements(path), may_diverge=True)
    columns = Columns(table, hints, ['time', *PARTS, 'rotors', 'servos'])
    place, times, notes = columns.place, read_times(columns), list[str]()
    is_mounted = any(table.names[column.index].startswith('imu.')
                     for column in columns.of('specific_force'))

    def read(group: str) -> tuple[Signal, float | None]:
        values, factor = columns.read(group)
        return signal(place, group, times, values), factor

    def accelerometer(rate: Signal | None = None) -> Signal:
        """In m/s² if its unit is stated. The simulator's own IMU has the description's mount."""
        readings, factor = read('specific_force')
        readings = Signal(readings.times, (factor or 1) * readings.values)
        return at_body_origin(readings, rate, vehicle) if is_mounted else readings

    if not columns.of('position') and any(name.startswith('gyroADC') for name in table.names):
        raise InputError(f'{columns.missing("position.x")} If it is from Betaflight, name the '
                         'Blackbox file itself, which needs no position.')
    raw_position, length = read('position')  # first, since no option makes up for it
    rotors = _rotor_columns(columns, len(vehicle.rotors))
    speeds, rpm_factor = columns.values(rotors)
    if rpm_factor is None:
        raise ask_for_unit(place, 'rotors', f'{columns.names(rotors[:1])} has no unit of speed')
    rpm = signal(place, 'the rotor speed', times, in_rpm(place, speeds, rpm_factor, vehicle))
    felt = if_usable(accelerometer, 'accelerometer is', notes) if (
        columns.of('specific_force')) else None
    length, orientation, frame = conventions.pose_conventions(
        place, raw_position, length, _orientations(columns, times),
        hints.frame or ('enu' if columns.is_z_up else None), felt)
    position = Signal(raw_position.times, length * raw_position.values)
    conventions.check_signs(place, position, orientation, rpm, frame)
    velocity = conventions.velocity_in_world(
        place, *read('velocity'), position, orientation) if columns.of('velocity') else None
    rate = conventions.rate_in_body(
        place, *read('angular_velocity'), orientation) if columns.of('angular_velocity') else None
    force = felt and if_usable(lambda: conventions.force_in_body(
        place, accelerometer(rate), columns.read('specific_force')[1] and 1, position,
        orientation, frame), 'accelerometer is', notes)
    is_commanded = rotors[0].is_command or rpm_factor == OF_FULL_SPEED
    recording = Recording(
        place, position, orientation, velocity, rate, rpm,
        [columns.names([column]) for column in rotors], is_commanded, notes=notes,
        specific_force=force,
        imu_position=vehicle.sensors_of('imu')[0].body_from_sensor.position * is_mounted,
        commands=None if is_commanded else _commands(columns, times, len(rotors), notes),
        servos=_servos(columns, times, vehicle, notes),
        mass=if_usable(lambda: _mass(columns, times, vehicle), 'mass is', notes))

    def load() -> Signal:
        positions, unit = read('slung_load.position')
        return Signal(positions.times, (unit or length) * positions.values)

    if vehicle.slung_mass and columns.of('slung_load.position'):
        recording = replace(recording, load=if_usable(load, 'slung load is', notes))
    notes.extend(_unused_rows(columns, times, recording))
    if columns.is_crazyflie:
        recording = if_position_is_estimated(recording)
    if frame == 'ned':
        notes.append('It is north-east-down, and was converted.')
    return recording.from_ned() if frame == 'ned' else recording


def _commands(columns: Columns, times: Array, count: int, notes: list[str]) -> Signal | None:
    """Those beside measured speeds, whose unit does not matter."""
    found = [column for column in columns.of('rotors') if column.part and column.is_command]
    if len(found) != count or len({int(column.part) for column in found}) != count:
        return None
    found.sort(key=lambda column: int(column.part))

    def read() -> Signal:
        values = np.column_stack([columns.table.numbers(column.index) for column in found])
        return signal(columns.place, 'the command', times, values)

    return if_usable(read, 'commands are', notes)


def _servos(
    columns: Columns, times: Array, vehicle: Vehicle, notes: list[str],
) -> dict[int, LoggedServo]:
    """Measured angles where there are any, and else commands."""
    found = {}
    numbers = {int(column.part) for column in columns.of('servos')}
    # Our own names count from 0. Other people's may count from 1.
    first = int(numbers == {*range(1, len(vehicle.servos) + 1)} and not any(
        columns.table.names[column.index].startswith('servo.') for column in columns.of('servos')))
    for column in sorted(columns.of('servos'), key=lambda column: not column.is_command):
        index = int(column.part) - first
        if index < len(vehicle.servos) and (angle := if_usable(
                functools.partial(_servo_angle, columns, column, times), 'servo is', notes)):
            found[index] = LoggedServo(angle, column.is_command)
    return found


def _servo_angle(columns: Columns, column: Column, times: Array) -> Signal:
    place, name = columns.place, columns.names([column])
    values, factor = columns.values([column])
    if factor is None:
        raise ask_for_unit(place, 'servos', f'{name} has no unit of angle')
    held = held_signal(times, factor * values[:, 0]) if column.is_command else None
    return held or signal(place, name, times, factor * values)


def _mass(columns: Columns, times: Array, vehicle: Vehicle) -> Signal | None:
    """From a column with the name of one of our properties, whose unit is then known."""
    table = columns.table
    bare = vehicle.mass - float(vehicle.constants.get('payload.mass', 0))
    for name, rest in (('payload.mass', bare), ('mass', 0)):
        if columns.has_our_names and name in table.names:
            masses = rest + table.numbers(table.names.index(name))
            return held_signal(times, np.where(masses > 0, masses, np.nan))
    return None


def _unused_rows(columns: Columns, times: Array, recording: Recording) -> Iterator[str]:
    """A row may hold only some of the signals, as logs of several rates do."""
    first = np.zeros(len(times), bool)
    first[np.unique(times, return_index=True)[1]] = True
    has_pose = np.isin(times, recording.position.times) & np.isin(times,
                                                                  recording.orientation.times)
    for rows, what in (
        (np.isnan(times), 'have no time, and are left out'),
        (~first & np.isfinite(times), 'repeat a time, where the first value of each column holds'),
        (first & np.isfinite(times) & ~(has_pose & np.isin(times, recording.rpm.times)),
         'lack a usable position, attitude or rotor speed, and count as gaps'),
    ):
        if rows.any():
            yield (f'{rows.sum()} rows, from line {columns.table.lines[rows.argmax()]} on, '
                   f'{what}.')


def read_times(columns: Columns) -> Array:
    """In seconds from the first."""
    values, factor = columns.read('time')
    rows = np.flatnonzero(np.isfinite(values[:, 0]))
    times = values[:, 0] - values[rows, 0].min()
    times *= factor or conventions.time_factor(columns.place, times)
    steps = np.diff(times[rows])
    if (steps > 0).any() and (steps < -0.5).any():
        index = np.argmax(steps < -0.5)
        raise columns.error(f'line {columns.table.lines[rows[index + 1]]}: time goes back by '
                            f'{-steps[index]:.3g} s; give each run a file of its own.')
    return times


def _orientations(columns: Columns, times: Array) -> list[Signal]:
    """One for each way in which the columns could be read."""
    if columns.of('orientation') or not columns.of('attitude'):
        return [signal(columns.place, 'orientation', times, columns.read('orientation')[0])]
    angles, known = columns.read('attitude')
    return [signal(columns.place, 'orientation', times, quaternion_from_rpy(factor * angles))
            for factor in ([known] if known else UNITS['attitude'].values())
            if known or factor < 1 or np.nanmax(abs(angles[:, :2])) < 3.2]


def _rotor_columns(columns: Columns, count: int) -> list[Column]:
    """Measured speeds if there are any, and else commands."""
    numbered = [column for column in columns.of('rotors') if column.part]
    chosen = [column for column in numbered if not column.is_command] or numbered
    if not chosen:
        raise columns.missing('rotor.0')
    if len(chosen) != count or len({int(column.part) for column in chosen}) != count:
        raise columns.error(f'the vehicle has {count} rotors, and the log has '
                            f'{columns.names(chosen)}; name one column for each, as in --column '
                            'rotor.0=NAME.')
    return sorted(chosen, key=lambda column: int(column.part))


FORMAT = LogFormat(read_csv_log, suffixes=('.csv', '.tsv'), has_columns=True)
