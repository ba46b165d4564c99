"""A battery's voltage and current, from a log of any kind that has them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError, read_limited
from drone_sim.logs.ardupilot.dataflash import read_dataflash
from drone_sim.logs.bag.messages import read_messages, stamp_seconds
from drone_sim.logs.betaflight.blackbox import read_blackbox
from drone_sim.logs.betaflight.reader import MAX_BYTES
from drone_sim.logs.csv.columns import Columns
from drone_sim.logs.csv.reader import read_measurements
from drone_sim.logs.formats import format_of
from drone_sim.logs.px4.ulog import Topics
from drone_sim.logs.recording import signal
from drone_sim.logs.units import UNITS, Hints, ask_for_unit
from drone_sim.quantity import Array

_SHORTEST_S = 20.0  # Without a unit of time, a log is taken to last from this to 1000 times it.
_MOST_VOLTS, _MOST_AMPERES = 900.0, 2000.0
_FEWEST_ROWS = 20

# Rows of the time, the voltage and the current: one array for each time that a battery was used.
_Reader = Callable[[Path, Hints, list[str]], list[Array]]


@dataclass(frozen=True, eq=False)
class Discharge:
    source: str
    times: Array  # in s, from 0
    volts: Array
    amperes: Array  # drawn


def read_discharges(path: Path, hints: Hints, notes: list[str]) -> list[Discharge]:
    if (kind := format_of(path)) not in _READERS:
        raise InputError(f'{path}: no current is read from a log of the format "{kind}"; save the '
                         'time, the voltage and the current as CSV.')
    remarks: list[str] = []
    runs = _READERS[kind](path, hints, remarks)
    if not runs:
        raise InputError(f"{path}: it has no battery's voltage and current; set up a battery "
                         'monitor with a current sensor, and log again.')
    discharges = []
    for number, rows in enumerate(runs, 1):
        source = f'{path}, run {number}' if len(runs) > 1 else str(path)
        # A monitor reads no voltage until it has started.
        is_whole = np.isfinite(rows).all(axis=1) & (rows[:, 1] > 0)
        if not is_whole.all():
            notes.append(f'{source}: {(~is_whole).sum()} of its rows lack a number, and are left '
                         'out.')
        if len(rows) < _FEWEST_ROWS <= max(map(len, runs)):
            notes.append(f'{source}: it has only {len(rows)} rows, and is left out.')
            continue
        found = signal(source, 'the battery', rows[is_whole, 0], rows[is_whole, 1:])
        volts, amperes = found.values.T
        # ROS counts charging as positive.
        discharges.append(Discharge(source, found.times - found.times[0], volts,
                                    -amperes if amperes.mean() < 0 else amperes))
    notes += [f'{path}: {remark}' for remark in remarks]
    return discharges


def _of_csv(path: Path, hints: Hints, _: list[str]) -> list[Array]:
    columns = Columns(read_measurements(path), hints, ['time', 'voltage', 'current'])
    (times, per_time), *electric = map(columns.read, ('time', 'voltage', 'current'))
    for group, (values, factor), most in zip(('voltage', 'current'), electric,
                                             (_MOST_VOLTS, _MOST_AMPERES), strict=True):
        if np.nanmedian(abs(values)) * (factor or 1) > most:
            unit, small = UNITS[group]
            raise columns.error(f'the {group} is too high to be in {unit}; add --unit '
                                f'{group}={small}.')
    rows = np.hstack([times, *(values * (factor or 1) for values, factor in electric)])
    # Where time goes back by more than a few rows, another flight begins.
    timed = np.flatnonzero(np.isfinite(rows[:, 0]))
    steps = np.diff(rows[timed, 0])
    runs = np.split(rows, timed[1:][steps < -5 * np.median(np.r_[abs(steps), 0])])
    longest = max(np.nanmax(run[:, 0]) - np.nanmin(run[:, 0]) for run in runs)
    per_time = per_time or next((factor for factor in UNITS['time'].values()
                                 if 1 <= factor * longest / _SHORTEST_S < 1000), None)
    if per_time is None:
        raise ask_for_unit(columns.place, 'time', 'the unit of time cannot be told')
    return [run * (per_time, 1, 1) for run in runs]


def _of_bag(path: Path, hints: Hints, _: list[str]) -> list[Array]:
    messages = read_messages(path, hints.namespace,
                             {'battery_state': 'sensor_msgs/msg/BatteryState'})['battery_state']
    rows = [(stamp_seconds(message), message.voltage, message.current) for _, message in messages]
    return [np.array(rows)] if rows else []


def _of_px4(path: Path, *_: object) -> list[Array]:
    topics = Topics(path, ['battery_status'])
    if not topics['battery_status']:
        return []
    found = topics.read('the battery', 'battery_status', ('voltage_v', 'current_a'))
    return [np.column_stack([found.times, found.values])]


def _of_ardupilot(path: Path, _: Hints, notes: list[str]) -> list[Array]:
    battery = read_dataflash(path, ['BAT'], notes)[0].get('BAT', {})
    if not {'TimeUS', 'Volt', 'Curr'} <= battery.keys():
        return []
    rows = np.column_stack([battery['TimeUS'] / 1e6, battery['Volt'], battery['Curr']])
    number = battery.get('Inst', battery.get('Instance', np.zeros(len(rows))))
    return [rows[number == number.min()]]


def _of_betaflight(path: Path, *_: object) -> list[Array]:
    """Since its version 4, both are in hundredths."""
    names = ('vbatLatest', 'amperageLatest')
    logs = read_blackbox(str(path), read_limited(path, MAX_BYTES, 'log a shorter flight.'),
                         re.compile('|'.join(names)))
    return [np.column_stack([log.seconds, *(log.columns[name] / 100 for name in names)])
            for log in logs if {*names} <= log.columns.keys()]


_READERS: dict[str, _Reader] = {'csv': _of_csv, 'bag': _of_bag, 'px4': _of_px4,
                                'ardupilot': _of_ardupilot, 'betaflight': _of_betaflight}
