"""Telling from a table's headers what its columns hold, and in which units."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.errors import InputError, suggest
from drone_sim.files.table import Table
from drone_sim.logs.units import UNITS, Hints, ask_for_unit, unit_factor
from drone_sim.quantity import XYZ, Array

PARTS = {'position': XYZ, 'velocity': XYZ, 'angular_velocity': XYZ, 'orientation': (*XYZ, 'w'),
         'attitude': ('roll', 'pitch', 'yaw'), 'specific_force': XYZ,
         'slung_load.position': XYZ}

# Names are in lower case, with underscores between their words. Each @ stands for the part.
_USUAL = {
    'time': r't|time|timeus|timestamp|time_stamp|stamp|elapsed|elapsed_time|sim_time|time_elapsed',
    'position': r'(p|pos|position|(.*_)?pose_position)?_?@|@_(pos|position)',
    'velocity': r'(v|vel|velocity|linear_velocity|(.*_)?twist_linear)_?@|@_(vel|velocity|dot)',
    'angular_velocity': r'(w|omega|gyro?|g|rate|ang_vel|angular_velocity|angular_rate|'
                        r'(.*_)?twist_angular)_?@|@_gyro',
    'orientation': r'(q|quat|quaternion|(.*_)?orientation)_?@',
    'attitude': r'((attitude|att|euler|stabilizer)_)?@',
    'specific_force': r'((.*_)?imu_)?(a|acc|accel|accelerometer|(linear_)?acceleration|'
                      r'specific_force)_?@|@_?(acc|accel)',
    'slung_load.position': r'(slung_)?load_((p|pos|position)_?)?@',
    'thrust': r'(total_)?(thrust|force|weight|lift|load)',
    'torque': r'torque|moment',
    'voltage': r'((bat|batt|battery|pack)_)?(v|u|volts?|voltage)|v_?batt?(latest)?',
    'current': r'((bat|batt|battery|pack)_)?(i|amps?|amperes|amperage(latest)?|curr|current)|'
               r'i_?batt?',
    'command': r'(esc_signal|esc|pwm|throttle|command|cmd|signal|duty)',
}
_OTHER_SPELLINGS = {'p': 'wx', 'q': 'wy', 'r': 'wz', 'roll_rate': 'wx', 'pitch_rate': 'wy',
                    'yaw_rate': 'wz', 'phi': 'roll', 'theta': 'pitch', 'psi': 'yaw'}
_ROTOR_WORDS = {'m', 'motor', 'rotor', 'prop', 'esc', 'omega', 'w', 'n', 'speed', 'optical',
                'electrical', 'rotation', 'measured'}
_COMMAND_WORDS = {'cmd', 'command', 'setpoint', 'pwm', 'throttle', 'u', 'control'}
_NO_UNITS = ('', 'world', 'body', 'local', 'enu', 'ned', 'flu', 'frd')  # as in "vx (body)"
_ROTOR_ROLE = re.compile(r'(rotor)\.(\d\d?)(\.rpm|\.command_rpm|\.command)?')
_SERVO_ROLE = re.compile(r'(servo)\.(\d\d?)(\.angle|\.command)?')
_SERVO_NAME = re.compile(r'servo_(\d\d?)(?:_angle|_(command|cmd))?')
_STAND_CHANNEL = re.compile(r'Powertrain (\d) - (.+)', re.IGNORECASE)
_LONGEST_NAME = 200
# This package's own names and the Crazyflie's fix the units, and the frames.
_OURS = re.compile(r'((slung_load\.)?position|velocity|angular_velocity|attitude|'
                   r'(imu\.)?specific_force|servo\.\d+)\.\w+')
_CRAZYFLIE = 'stateestimate_'
_CRAZYFLIE_FACTORS = {('position', 'stateestimate'): 1.0, ('velocity', 'stateestimate'): 1.0,
                      ('angular_velocity', 'gyro'): UNITS['angular_velocity']['deg/s'],
                      ('specific_force', 'acc'): UNITS['specific_force']['g']}


class MissingColumnError(InputError):
    """A table has no column for something that its reader needs."""


@dataclass(frozen=True)
class Column:
    index: int
    group: str  # one of UNITS, or command
    part: str  # for rotors and servos, the number
    factor: float | None
    is_command: bool = False

    def replaces(self, other: 'Column') -> bool:
        """One that is named by hand replaces those that were recognised in its role."""
        return self.index == other.index or (
            self.group == other.group and (self.group == 'rotors' or self.part == other.part))


class Columns:
    def __init__(self, table: Table, hints: Hints, groups: Collection[str]) -> None:
        self.table, self.place, self._hints = table, str(table.path), hints
        self.is_crazyflie = any(_plain(name).startswith(_CRAZYFLIE) for name in table.names)
        self.has_our_names = not self.is_crazyflie and {'position.z', 'time'} <= {*table.names}
        self.is_z_up = self.is_crazyflie or self.has_our_names
        given = list(self._given(groups))
        if len({column.index for column in given}) < len(given):
            raise self.error('--column gives one column two roles; name one for each.')
        found = [column for index, name in enumerate(table.names)
                 if (column := _recognise(index, name, groups, self.is_crazyflie))]
        self._columns = given + [column for column in found
                                 if not any(other.replaces(column) for other in given)]
        for place, column in enumerate(self._columns if self.has_our_names else ()):
            if column.group == 'time' or _OURS.fullmatch(table.names[column.index]):
                self._columns[place] = replace(column, factor=column.factor or 1.0)

    def of(self, group: str) -> list[Column]:
        return [column for column in self._columns if column.group == group]

    def read(self, group: str) -> tuple[Array, float | None]:
        """Return the group's columns, in the order of its parts, and their factor, if known."""
        chosen = []
        for part in PARTS.get(group, ('',)):
            role = f'{group}.{part}'.rstrip('.')
            options = [column for column in self.of(group) if column.part == part]
            if len(options) > 1:
                raise self.error(f'both {self.names(options[:2], " and ")} could be {role}; '
                                 f'choose with --column {role}=NAME.')
            if not options:
                raise self.missing(role)
            chosen += options
        return self.values(chosen)

    def values(self, chosen: list[Column]) -> tuple[Array, float | None]:
        group, numbers = chosen[0].group, [self.table.numbers(column.index) for column in chosen]
        for column, values in zip(chosen, numbers, strict=True):
            if np.isnan(values).all():
                raise self.error(
                    f'the column {self.names([column])} is empty; log it, or remove it.')
        factors = [self._hints.factor(group) or column.factor for column in chosen]
        known = next(filter(None, factors), None)
        for column, factor in zip(chosen, factors, strict=True):
            stated = _plain(_split_unit(self.table.names[column.index])[1])
            if factor is None and (known or (stated not in _NO_UNITS and group != 'orientation')):
                raise ask_for_unit(self.place, group,
                                   f'{self.names([column])} has no unit that is known')
        if not known:
            return np.column_stack(numbers), None
        return np.column_stack(numbers) * (np.array(factors) / known), known

    def names(self, chosen: list[Column], between: str = ', ') -> str:
        return between.join(f'"{self.table.names[column.index][:60]}"' for column in chosen)

    def missing(self, role: str) -> InputError:
        return MissingColumnError(
            f'{self.place}: no column was recognised as {role}; name one with --column '
            f'{role}=NAME. The columns are: {", ".join(self.table.names)[:600]}.')

    def error(self, problem: str) -> InputError:
        return InputError(f'{self.place}: {problem}')

    def _given(self, groups: Collection[str]) -> Iterator[Column]:
        roles = [f'{group}.{part}'.rstrip('.') for group in groups
                 if group not in ('rotors', 'servos') for part in PARTS.get(group, ('',))]
        headers = [name.lower() for name in self.table.names]
        for role, name in self._hints.columns.items():
            numbered = _ROTOR_ROLE.fullmatch(role) or _SERVO_ROLE.fullmatch(role)
            if not numbered and role not in roles:
                raise InputError(f'--column names "{role}". ' + suggest(role, [
                    *roles, 'rotor.0', 'rotor.0.command', 'servo.0', 'servo.0.command']))
            bare = [_split_unit(header)[0] for header in headers]
            matches = [index for spellings in (headers, bare) for index, header
                       in enumerate(spellings) if header == name.strip().lower()]
            if not matches:
                raise self.error(f'there is no column "{name}". {suggest(name, self.table.names)}')
            if numbered:
                group, part = f'{numbered[1]}s', numbered[2]
            else:
                group, part = role.rsplit('.', 1) if '.' in role else (role, '')
            factor = 1.0 if role.endswith('rpm') else _unit_of(group, headers[matches[0]])[1]
            yield Column(matches[0], group, part, factor, 'command' in role)


def _plain(name: str) -> str:
    return '_'.join(re.findall(r'[a-zµμ]+|\d+', name.lower()))


def _split_unit(name: str) -> tuple[str, str]:
    found = len(name) <= _LONGEST_NAME and re.fullmatch(
        r'(.+?)\s*(?:[\[(]([^\d\])][^\])]*|1/min)[\])]|(?:,| in| /) (\S+))', name)
    return (found[1], found[2] or found[3]) if found else (name, '')


def _unit_of(group: str, name: str) -> tuple[str, float | None]:
    """Return the plain name without its unit, and the factor of that."""
    bare, unit = _split_unit(name)
    words = _plain(bare).split('_')
    if unit or group not in UNITS:
        return '_'.join(words), unit_factor(group, unit) if group in UNITS else None
    for count in (3, 2, 1):
        if len(words) > count and (factor := unit_factor(group, ''.join(words[-count:]))):
            return '_'.join(words[:-count]), factor
    return '_'.join(words), None


def _recognise(
    index: int, name: str, groups: Collection[str], is_crazyflie: bool,
) -> Column | None:
    # As in "Powertrain 1 - force Fz (thrust) (N)", which Tyto's stands write.
    if channel := _STAND_CHANNEL.fullmatch(name):
        number, what = channel.groups()
        what = re.sub(r'^\w+ [FM][zZ] \((thrust|torque)\)', r'\1', what)
        name = what.replace('speed', f'speed {number}').replace('ESC throttle', 'throttle')
    for group in groups:
        plain, factor = _unit_of(group, name[:_LONGEST_NAME])
        if group == 'rotors':
            words = [word for word in plain.split('_') if not word.isdigit()]
            numbers = re.findall(r'\d+', plain)
            is_speed = [len(number) < 3 for number in numbers] == [True] or (
                not numbers and (factor or {'rpm', 'speed', 'omega'} & {*words}))
            if is_speed and words and {*words} <= {*_ROTOR_WORDS, *_COMMAND_WORDS, 'rpm'}:
                is_rpm = 'rpm' in words and not _split_unit(name)[1]
                return Column(index, group, numbers[0] if numbers else '',
                              factor or is_rpm or None,
                              bool(_COMMAND_WORDS & {*words}))
            continue
        if group == 'servos':
            if servo := _SERVO_NAME.fullmatch(plain):
                return Column(index, group, servo[1], factor, bool(servo[2]))
            continue
        if group == 'specific_force' and plain.startswith(_CRAZYFLIE):
            continue  # That is the acceleration in the world, without gravity.
        if is_crazyflie and not _split_unit(name)[1]:
            factor = factor or _CRAZYFLIE_FACTORS.get((group, plain.partition('_')[0]))
        plain = plain.removeprefix(_CRAZYFLIE)
        plain = re.sub('_(body|world)$', '', _OTHER_SPELLINGS.get(plain, plain))
        for part in PARTS.get(group, ('',)):
            if re.fullmatch(_USUAL[group].replace('@', part), plain):
                return Column(index, group, part, factor)
    return None
