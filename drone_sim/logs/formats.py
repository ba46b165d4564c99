"""Finding logs, and the reader of each."""

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path

from drone_sim.errors import InputError, start_of, warn
from drone_sim.logs.ardupilot.reader import read_ardupilot_log
from drone_sim.logs.bag.messages import SUFFIXES
from drone_sim.logs.bag.reader import read_bag
from drone_sim.logs.betaflight import blackbox
from drone_sim.logs.betaflight.reader import read_betaflight_log
from drone_sim.logs.crazyflie.reader import read_crazyflie_log
from drone_sim.logs.csv.reader import read_csv_log
from drone_sim.logs.px4.reader import read_ulog
from drone_sim.logs.recording import Recording
from drone_sim.logs.units import Hints
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import listing

_Reader = Callable[[Path, Vehicle, Hints], Recording]

_TABLES, _BAGS = ('.csv', '.tsv'), SUFFIXES
_DOUBTFUL = ('.bin', '.bfl', '.bbl', '.bag', '.log', '.txt', '.xlsx')
# By a file's first bytes. Blackbox's need not be the very first in a copy of the flash.
_READERS: dict[bytes, _Reader] = {
    rb'ULog\x01': read_ulog, rb'\xa3\x95\x80': read_ardupilot_log,
    rb'\xbc[\x01\x02]\x00': read_crazyflie_log,
    rb'(?s:.*[^ -~])?' + blackbox.SIGNATURE: read_betaflight_log}
_NOT_READ = (
    (rb'FMT, *128,', "ArduPilot's DataFlash log as text", 'use the .bin that it was made from'),
    (rb'#ROSBAG V', 'a ROS 1 bag', 'convert it with rosbags-convert'),
    (rb'PK\x03\x04', 'a spreadsheet or an archive', 'save its table as CSV'))


def logs_at(path: Path) -> list[Path]:
    """A folder that is no bag stands for the logs in it."""
    if not os.path.isdir(path) or _is_bag_folder(path):
        return [path]
    # Copies from a memory card come with hidden files that are named like the logs.
    entries = sorted(each for each in path.iterdir() if not each.name.startswith('.'))
    exported = {each.stem for each in entries if each.suffix.lower() in _TABLES}
    found = [each for each in entries if each.suffix.lower() in (*_TABLES, *_BAGS, '.ulg')
             or (each.stem not in exported and _has_reader(each))]
    # A run's folder has one flight as a table and as a bag.
    found = found or [each for each in entries if _is_bag_folder(each)]
    if not found:
        for path_in_folder in filter(Path.is_file, entries):
            start_of(path_in_folder)  # It may be a log that can't be opened.
        raise InputError(f'{path}: the folder holds no CSV file, bag or log of a firmware; name '
                         'the logs.')
    if unread := [each.name for each in entries
                  if each.suffix.lower() in _DOUBTFUL and each not in found]:
        warn(f'{path}: these are not read: {listing(unread)}. Name any that is a log by itself.')
    return found


def read_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    # Reading from a pipe would use it up.
    start = start_of(path) if os.path.isfile(path) or not os.path.exists(path) else b''
    suffix = path.suffix.lower()
    if is_bag(path):
        reader: _Reader | None = read_bag
    else:
        reader = _reader_of(start) or (read_ulog if suffix == '.ulg' else None)
    if reader is None:
        for signature, name, remedy in _NOT_READ:
            if re.match(signature, start):
                raise InputError(f'{path}: this is {name}, which is not read; {remedy}.')
        return read_csv_log(path, vehicle, hints)
    recording = reader(path, vehicle, hints)
    if hints.columns or hints.frame or {*hints.units} - {'rotors'}:
        recording.notes.append('Its format fixes the columns, units and frame, so --column, '
                               '--unit and --frame do not apply to it.')
    return recording


def is_bag(path: Path) -> bool:
    return os.path.isdir(path) or (os.path.exists(path) and (
        path.suffix.lower() in _BAGS or path.name == 'metadata.yaml'))


def _is_bag_folder(path: Path) -> bool:
    return os.path.exists(path / 'metadata.yaml')


def _has_reader(path: Path) -> bool:
    with contextlib.suppress(InputError):
        return os.path.isfile(path) and _reader_of(start_of(path)) is not None
    return False


def _reader_of(start: bytes) -> _Reader | None:
    return next((reader for signature, reader in _READERS.items() if re.match(signature, start)),
                None)
