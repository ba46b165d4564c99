"""The parameter files of Mission Planner, MAVProxy and QGroundControl."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from drone_sim.errors import InputError, warn
from drone_sim.files.table import read_text

_MAX_BYTES, MAX_PARAMETERS = 1_000_000, 5000
_AUTOPILOT = '1'  # its component, among a vehicle's cameras and gimbals
_COMMENT = re.compile(r'#.*|@\w+.*|^NOTE:.*')
_SEPARATOR = re.compile(r'[\s,;="]+')
_FORMS = ('write NAME,VALUE with a decimal point, as Mission Planner does, or save the file from '
          'QGroundControl.')

Check = Callable[[str, str], tuple[str, str]]  # as Link.checked_parameter


def read_parameter_files(paths: Iterable[Path], check: Check) -> dict[str, str]:
    """Later ones override earlier ones, as if they were loaded in turn."""
    values: dict[str, str] = {}
    for path in paths:
        values |= _read(path, check)
    return values


def _read(path: Path, check: Check) -> dict[str, str]:
    values: dict[str, str] = {}
    text = read_text(path, _MAX_BYTES, 'is it the right one?')
    for number, line in enumerate(text.splitlines(), 1):
        words = [word for word in _SEPARATOR.split(_COMMENT.sub('', line)) if word]
        if len(words) == 5 and words[0].isdigit() and words[1].isdigit():
            words = words[2:4] if words[1] == _AUTOPILOT else []
        if not words:
            continue
        if len(words) != 2:
            raise InputError(f'{path}: line {number}: "{line.strip():.80}" is not a parameter '
                             f'and its value; {_FORMS}')
        try:
            name, value = check(*words)
        except InputError as error:
            raise InputError(f'{path}: line {number}: {error}') from None
        if values.get(name, value) != value:
            warn(f'{path}: line {number}: {name} has another value further up, and this one '
                 'holds; remove one of them.')
        values[name] = value
        if len(values) > MAX_PARAMETERS:
            raise InputError(f'{path}: the file is past the limit of {MAX_PARAMETERS} parameters; '
                             'is it the right one?')
    if not values:
        raise InputError(f'{path}: the file has no parameters; {_FORMS}')
    return values
