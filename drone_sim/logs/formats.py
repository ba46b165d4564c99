"""Finding logs, and the format of each among those that installed packages offer."""

import contextlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeGuard

from drone_sim.errors import InputError, start_of, warn
from drone_sim.logs.bag.messages import is_bag, is_bag_folder
from drone_sim.logs.recording import Recording
from drone_sim.logs.units import Hints
from drone_sim.plugins import Plugins
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.xml.remarks import listing

_LOG_LIKE_SUFFIXES = ('.bin', '.bfl', '.bbl', '.bag', '.log', '.txt', '.xlsx')
_NOT_READ = (
    (rb'FMT, *128,', "ArduPilot's DataFlash log as text", 'use the .bin that it was made from'),
    (rb'#ROSBAG V', 'a ROS 1 bag', 'convert it with rosbags-convert'),
    (rb'PK\x03\x04', 'a spreadsheet or an archive', 'save its table as CSV'))


@dataclass(frozen=True)
class LogFormat:
    """A kind of flight log: how to read one, and how to recognise it."""

    read: Callable[[Path, Vehicle, Hints], Recording]
    signature: bytes = b''  # a regular expression for the start of a file's first 4,096 bytes
    suffixes: tuple[str, ...] = ()  # in lower case; they decide where no signature matches
    has_columns: bool = False  # whether --column, --unit and --frame apply to it

    def __post_init__(self) -> None:
        """A mistake must stop this format from loading, and not the search among the others."""
        re.match(self.signature, b'')
        if not all(re.fullmatch(r'\.[^A-Z.]+', suffix) for suffix in self.suffixes):
            raise InputError(f"Its suffixes are {self.suffixes!r}; write them as ('.log',).")


def _is_format(plugin: object) -> TypeGuard[LogFormat]:
    return isinstance(plugin, LogFormat)


LOG_FORMATS = Plugins('drone_sim.log_formats', 'log format', 'a LogFormat', _is_format)


def logs_at(path: Path) -> list[Path]:
    """A folder that is no bag stands for the logs in it."""
    if not os.path.isdir(path) or is_bag_folder(path):
        return [path]
    # Copies from a memory card come with hidden files that are named like the logs.
    entries = sorted(entry for entry in path.iterdir() if not entry.name.startswith('.'))
    exported = {entry.stem for entry in entries if 'csv' in _by_suffix(entry)}
    found = [entry for entry in entries
             if _by_suffix(entry) or (entry.stem not in exported and _has_signature(entry))]
    # A run's folder has one flight as a table and as a bag.
    found = found or [entry for entry in entries if is_bag_folder(entry)]
    if not found:
        for path_in_folder in filter(Path.is_file, entries):
            start_of(path_in_folder)  # It may be a log that can't be opened.
        raise InputError(f'{path}: the folder holds no CSV file, bag or log of a firmware; name '
                         'the logs.')
    unread = [entry.name for entry in entries
              if entry.suffix.lower() in _LOG_LIKE_SUFFIXES and entry not in found]
    if unread:
        warn(f'{path}: these are not read: {listing(unread)}. Name any that is a log by itself.')
    return found


def read_log(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    log_format = LOG_FORMATS.load(format_of(path))
    recording = log_format.read(path, vehicle, hints)
    names_columns = hints.columns or hints.frame or {*hints.units} - {'rotors'}
    if names_columns and not log_format.has_columns:
        recording.notes.append('Its format fixes the columns, units and frame, so --column, '
                               '--unit and --frame do not apply to it.')
    return recording


def format_of(path: Path) -> str:
    # Reading from a pipe would use it up.
    start = start_of(path) if os.path.isfile(path) or not os.path.exists(path) else b''
    if is_bag(path):
        return 'bag'
    name, *others = _by_signature(start) or _by_suffix(path) or ['csv']
    if others:
        warn(f'{path}: it is read as the log format "{name}", but also fits {listing(others)}; '
             'if that is wrong, uninstall the package that offers one of them.')
    if name == 'csv':
        for signature, what, remedy in _NOT_READ:
            if re.match(signature, start):
                raise InputError(f'{path}: this is {what}, which is not read; {remedy}.')
    return name


def _by_signature(start: bytes) -> list[str]:
    return [name for name, log_format in LOG_FORMATS.usable.items()
            if log_format.signature and re.match(log_format.signature, start)]


def _by_suffix(path: Path) -> list[str]:
    return [name for name, log_format in LOG_FORMATS.usable.items()
            if path.suffix.lower() in log_format.suffixes]


def _has_signature(path: Path) -> bool:
    with contextlib.suppress(InputError):
        return os.path.isfile(path) and bool(_by_signature(start_of(path)))
    return False
