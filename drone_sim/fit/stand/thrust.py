"""A rotor's constants, from a thrust stand's table."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.fit.lag import MAX_LAG_ROWS, Lag, fit_lag
from drone_sim.logs.csv.columns import Column, Columns
from drone_sim.logs.csv.reader import read_measurements, read_times
from drone_sim.logs.units import OF_FULL_SPEED, Hints, ask_for_unit
from drone_sim.quantity import Array

_GOOD_R2 = 0.97


@dataclass(frozen=True, eq=False)
class SquareLaw:
    """value = constant·rpm², for each rotor."""

    constant: float
    stddev: float
    r_squared: float
    rpm: Array
    values: Array


@dataclass(frozen=True, eq=False)
class StandFit:
    rotors: int
    thrust: SquareLaw
    torque: SquareLaw | None
    lag: Lag | None
    warnings: list[str]


def fit_stand(path: Path, hints: Hints, rotors: int | None) -> StandFit:
    """`rotors` is how many pushed together; by default, one for each column of speeds."""
    columns = Columns(read_measurements(path), hints,
                      ['time', 'thrust', 'torque', 'command', 'rotors'])
    chosen, warnings = _speed_columns(columns), list[str]()
    speeds, factor = columns.values(chosen)
    if factor is None or factor == OF_FULL_SPEED:
        raise ask_for_unit(str(path), 'rotors',
                           f'{columns.names(chosen[:1])} has no unit of speed')
    rpm = _checked_speeds(columns, chosen, abs(speeds) * factor, warnings)
    rotors = rotors or len(chosen)
    laws = {}
    for group in ('thrust', 'torque'):
        if group == 'torque' and not columns.of(group):
            if unread := [name for name in columns.table.names if 'torque' in name.lower()]:
                warnings.append(f'There is no km, since "{unread[0][:60]}" was not recognised; '
                                'name it with --column torque=NAME.')
            continue
        values, factor = columns.read(group)
        name = columns.names(columns.of(group))
        if np.nanmin(values) == np.nanmax(values):
            flaw = (f'the column {name} is {np.nanmax(values):g} in every row; check that the '
                    'scale is connected and read, and measure again.')
            if group == 'thrust':
                raise columns.error(flaw)
            warnings.append(f'There is no km: {flaw}')
        elif group == 'torque' and rotors > 1:
            warnings.append('There is no km, since the torques of several rotors may cancel; '
                            'measure one alone.')
        elif factor is None:
            raise ask_for_unit(str(path), group, f'{name} has no unit')
        else:
            laws[group] = _square_law(columns, group, rpm, values[:, 0] * factor / rotors,
                                      warnings)
    commands = columns.of('command') or [column for column in columns.of('rotors')
                                         if column.is_command]
    lag = None
    if commands and columns.of('time'):
        try:
            lag = fit_lag(read_times(columns), columns.table.numbers(commands[0].index), rpm)
        except InputError as error:
            warnings.append(f'There is no time constant: {error}')
    if lag and len(lag.times) == MAX_LAG_ROWS:
        warnings.append(f'The time constants are from the first {MAX_LAG_ROWS:,} rows alone.')
    return StandFit(rotors, laws['thrust'], laws.get('torque'), lag, warnings)


def _speed_columns(columns: Columns) -> list[Column]:
    measured = [column for column in columns.of('rotors') if not column.is_command]
    if not measured:
        raise columns.missing('rotor.0')
    if len(measured) > 1 and not all(column.part for column in measured):
        # A stand may have an optical and an electrical tachometer, and use only one.
        measured = [column for column in measured if np.nan_to_num(
            columns.table.numbers(column.index)).any()] or measured[:1]
    if len({column.part for column in measured}) < len(measured) or (
            len(measured) > 1 and not all(column.part for column in measured)):
        raise columns.error(f'each of {columns.names(measured)} could be the speed; choose with '
                            '--column rotor.0=NAME.')
    return measured


def _checked_speeds(
    columns: Columns, chosen: list[Column], rpm: Array, warnings: list[str],
) -> Array:
    """Return the root mean square of each row, which is NaN where a sensor has dropped out."""
    if 0 < np.nanmax(rpm) < 200:
        raise columns.error(f'the highest speed is {np.nanmax(rpm):g} rpm; check its unit, and '
                            'give that as in --unit rotors=krpm.')
    lost = (rpm == 0) & (rpm.max(axis=1, keepdims=True) > 0)
    for column, share in zip(chosen, lost.mean(axis=0), strict=True):
        if share > 0.3:
            raise columns.error(f'{columns.names([column])} is 0 in {share:.0%} of the rows, '
                                'while other rotors turn; mend its sensor, or name only the '
                                'rotors that ran, as in --column rotor.0=NAME.')
    if lost.any():
        warnings.append(f'{lost.any(axis=1).sum()} rows, in which one speed is 0 and another is '
                        'not, are left out.')
    return np.where(lost.any(axis=1), np.nan, np.sqrt((rpm**2).mean(axis=1)))


def _square_law(
    columns: Columns, name: str, rpm: Array, values: Array, warnings: list[str],
) -> SquareLaw:
    runs = (rpm > 0) & (rpm < 1e9) & (abs(values) < 1e9)
    # A speed of 0 beside more than the least of the running values is the sensor's fault.
    sign = np.sign((values[runs] - values[runs].mean()) @ rpm[runs]) if runs.any() else 0
    with np.errstate(invalid='ignore'):
        is_unmeasured = (rpm == 0) & (sign * values > (sign * values[runs]).min(initial=np.inf)
                                      + 0.05 * abs(values[runs]).max(initial=0))
    at_rest = values[(rpm == 0) & np.isfinite(values) & ~is_unmeasured]
    if len(at_rest) and abs(tare := np.median(at_rest)) > 0.003 * np.nanmax(abs(values)):
        values = values - tare
        warnings.append(f'The {name} is {tare:.3g} in SI units while the rotor stands, and that '
                        'was subtracted.')
    for rows, what in ((~runs & (rpm != 0), f'The speed or the {name} is missing in {{}} rows'),
                       (is_unmeasured, f'The speed is 0 in {{}} rows that have a {name}')):
        if rows.any():
            warnings.append(f'{what.format(rows.sum())}, which are left out; the first is line '
                            f'{columns.table.lines[rows.argmax()]}.')
    rpm, values = rpm[runs], values[runs]
    if len(np.unique(rpm)) < 3 or not np.ptp(values):
        raise columns.error(f'there are fewer than three different speeds with a {name}; measure '
                            'over a range of speeds, and check the speed sensor.')
    values = values * np.copysign(1, values @ rpm**2)  # A stand may push or pull.
    kept = np.ones(len(rpm), bool)
    for _ in range(3):
        squares = np.where(kept, rpm**2, 0)
        constant = float(squares @ values / (squares @ squares))
        misfit = values - constant * rpm**2
        limit = max(10 * np.median(abs(misfit)), 0.1 * constant * rpm.max()**2)
        kept = abs(misfit) <= limit
    if not kept.all():
        lines = np.array(columns.table.lines)[runs][~kept]
        warnings.append(f'The {name} is far off in {len(lines)} rows, which are left out; the '
                        f'first is line {lines[0]}.')
    rpm, values, misfit = rpm[kept], values[kept], misfit[kept]
    r_squared = 1 - float(misfit @ misfit) / (float(((values - values.mean())**2).sum()) or np.nan)
    # Scatter grows with the speed, which this form of the error allows for.
    stddev = float(np.linalg.norm(rpm**2 * misfit) / (rpm**4).sum()) * (1 + 1 / len(rpm))
    offset = np.linalg.lstsq(np.column_stack([(rpm / rpm.max())**2, np.ones(len(rpm))]), values,
                             rcond=None)[0][1]
    if not r_squared > _GOOD_R2:
        warnings.append(f'The {name} does not follow speed squared (R² is {r_squared:.2f}), so do '
                        'not trust this constant. Is that column a command, such as PWM, and no '
                        'measured speed? Was the scale zeroed?')
    elif abs(offset) > 0.03 * abs(values).max():
        warnings.append(f'The {name} would be {offset / abs(values).max():.0%} of its highest at '
                        'no speed; was the scale zeroed?')
    return SquareLaw(constant, stddev, r_squared, rpm, values)
