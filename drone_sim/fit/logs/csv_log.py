"""A flight in a CSV file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drone_sim.files.table import Table, read_table
from drone_sim.fit.logs import conventions
from drone_sim.fit.logs.columns import PARTS, Column, Columns
from drone_sim.fit.logs.recording import Recording, Signal, signal
from drone_sim.fit.logs.units import OF_FULL_SPEED, UNITS, Hints, ask_for_unit, in_rpm
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import quaternion_from_rpy

MAX_CSV_BYTES = 200_000_000


def read_measurements(path: Path) -> Table:
    return read_table(path, MAX_CSV_BYTES).without_cut_row()


def read_csv_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    columns = Columns(read_measurements(path), hints, ['time', *PARTS, 'rotors'])
    place, times = str(path), read_times(columns)

    def read(group: str) -> tuple[Signal, float | None]:
        values, factor = columns.read(group)
        return signal(place, group, times, values), factor

    raw_position, length = read('position')  # first, since no option makes up for it
    rotors = _rotor_columns(columns, len(vehicle.rotors))
    speeds, rpm_factor = columns.values(rotors)
    if rpm_factor is None:
        raise ask_for_unit(place, 'rotors', f'{columns.names(rotors[:1])} has no unit of speed')
    rpm = signal(place, 'the rotor speed', times, in_rpm(place, speeds, rpm_factor, vehicle))
    length, orientation, frame = conventions.pose_conventions(
        place, raw_position, length, _orientations(columns, times),
        hints.frame or ('enu' if columns.is_z_up else None))
    position = Signal(raw_position.times, length * raw_position.values)
    conventions.check_signs(place, position, orientation, rpm, frame)
    recording = Recording(
        place, position, orientation,
        conventions.velocity_in_world(place, *read('velocity'), position, orientation)
        if columns.of('velocity') else None,
        conventions.rate_in_body(place, *read('angular_velocity'), orientation)
        if columns.of('angular_velocity') else None,
        rpm, [columns.names([each]) for each in rotors],
        rotors[0].is_command or rpm_factor == OF_FULL_SPEED)
    recording.notes.extend(_unused_rows(columns, times, recording))
    if frame == 'ned':
        recording.notes.append('It is north-east-down, and was converted.')
    return recording.from_ned() if frame == 'ned' else recording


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
         'lack a usable position, attitude or rotor speed, which is taken from those around'),
    ):
        if rows.any():
            yield (f'{rows.sum()} rows, from line {columns.table.lines[rows.argmax()]} on, '
                   f'{what}.')


def read_times(columns: Columns) -> Array:
    """In seconds from the first."""
    values, factor = columns.read('time')
    rows = np.flatnonzero(np.isfinite(values[:, 0]))
    times = values[:, 0] - values[rows, 0].min()
    times *= factor or conventions.time_factor(str(columns.table.path), times)
    steps = np.diff(times[rows])
    if (steps > 0).any() and (steps < -0.5).any():
        index = np.argmax(steps < -0.5)
        raise columns.error(f'line {columns.table.lines[rows[index + 1]]}: time goes back by '
                            f'{-steps[index]:.3g} s; give each run a file of its own.')
    return times


def _orientations(columns: Columns, times: Array) -> list[Signal]:
    """One for each way in which the columns could be read."""
    place = str(columns.table.path)
    if columns.of('orientation') or not columns.of('attitude'):
        return [signal(place, 'orientation', times, columns.read('orientation')[0])]
    angles, known = columns.read('attitude')
    return [signal(place, 'orientation', times, quaternion_from_rpy(factor * angles))
            for factor in ([known] if known else UNITS['attitude'].values())
            if known or factor < 1 or np.nanmax(abs(angles[:, :2])) < 3.2]


def _rotor_columns(columns: Columns, count: int) -> list[Column]:
    """Measured speeds if there are any, and else commands."""
    numbered = [each for each in columns.of('rotors') if each.part]
    chosen = [each for each in numbered if not each.is_command] or numbered
    if not chosen:
        raise columns.missing('rotor.0')
    if len(chosen) != count or len({int(each.part) for each in chosen}) != count:
        raise columns.error(f'the vehicle has {count} rotors, and the log has '
                            f'{columns.names(chosen)}; name one column for each, as in --column '
                            'rotor.0=NAME.')
    return sorted(chosen, key=lambda each: int(each.part))
