"""A motor's time constants, from commands and speeds over time."""

from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.logs.flights import Flights
from drone_sim.logs.repair.faults import runs
from drone_sim.physics.models.rotor.motors import lagged
from drone_sim.quantity import Array

MAX_LAG_ROWS, _ROWS_IN_FLIGHT = 50_000, 6000
# Between rows further apart, a motor has settled, and any lag would only bend the cubic.
_LONGEST_PERIOD_S, _LONGEST_LAG_S = 0.25, 3.0


@dataclass(frozen=True, eq=False)
class Lag:
    constants: Array  # up and down, in s
    stddevs: Array
    times: Array
    rpm: Array
    modelled: Array


def lag_in_flight(flights: Flights) -> tuple[Array, Array]:
    """The rotors' median lag up and down, with its uncertainty, from the longest run of flight."""
    assert flights.commands is not None
    start, stop = max(runs(flights.usable), key=lambda run: run[1] - run[0])
    rows = np.arange(start, stop)[max(stop - start - _ROWS_IN_FLIGHT, 0) // 2:][:_ROWS_IN_FLIGHT]
    times = rows.astype(float) * flights.period
    lags = [fit_lag(times, commands, rpm) for commands, rpm in zip(
        flights.commands[rows].T[:4], flights.rpm[rows].T[:4], strict=True)]
    constants = np.array([lag.constants for lag in lags])
    return np.median(constants, axis=0), np.fmax(constants.std(axis=0), lags[0].stddevs)


def fit_lag(times: Array, commands: Array, rpm: Array) -> Lag:
    """The commands may have any unit: the steady speed is fitted as a cubic in them."""
    is_whole = np.isfinite(times + commands + rpm)
    times, first = np.unique(times[is_whole], return_index=True)
    times, first = times[:MAX_LAG_ROWS], first[:MAX_LAG_ROWS]
    commands, rpm = commands[is_whole][first], rpm[is_whole][first]
    if len(times) < 20 or not np.ptp(commands) or not np.ptp(rpm):
        raise InputError('the command must step up and down, over many rows.')
    gaps, period = np.diff(times), float(np.median(np.diff(times)))
    powers = np.vander((commands - commands.min()) / np.ptp(commands),
                       min(4, len(np.unique(commands))))
    # At the lowest command a motor may be off, which no smooth curve would reach.
    is_lowest = commands == commands.min()
    powers *= ~is_lowest[:, None] if np.median(rpm[is_lowest]) < 0.02 * rpm.max() else 1

    def modelled(x: Array) -> Array:
        speeds, (up, down) = [float(rpm[0])], np.exp(-gaps / np.exp(x[:2, None])).tolist()
        for target, rising, falling in zip((powers @ x[2:] * rpm.max()).tolist(), up, down,
                                           strict=False):
            speeds.append(lagged(speeds[-1], target, rising if target > speeds[-1] else falling))
        return np.array(speeds)

    steady = np.linalg.lstsq(powers, rpm / rpm.max(), rcond=None)[0]
    result = import_extra('scipy.optimize', 'fit').least_squares(
        lambda x: (modelled(x) - rpm) / rpm.max(), np.append([np.log(3 * period)] * 2, steady),
        bounds=([np.log(period / 20)] * 2 + [-np.inf] * len(steady),
                [np.log(np.ptp(times))] * 2 + [np.inf] * len(steady)), max_nfev=50)
    # Neighbouring errors are alike, so there are fewer independent ones than rows.
    errors = result.fun
    likeness = np.clip(errors[1:] @ errors[:-1] / (errors @ errors + 1e-300), 0, 0.99)
    variance = errors @ errors / len(errors) * (1 + likeness) / (1 - likeness)
    information = result.jac.T @ result.jac / (variance + 1e-24) + 1e-6 * np.eye(len(result.x))
    shares = np.sqrt(abs(np.diag(np.linalg.pinv(information, 0))[:2]))
    constants, is_known = np.exp(result.x[:2]), shares < 0.3
    is_known &= (constants > period / 2) & (constants < _LONGEST_LAG_S)
    is_known &= period <= _LONGEST_PERIOD_S
    if not is_known.any():
        raise InputError(f'rows {period:.2g} s apart do not show it; log steps of the command at '
                         '100 Hz or more.')
    # A direction that was never stepped takes the other's.
    order = np.where(is_known, [0, 1], [1, 0])
    return Lag(constants[order], np.where(is_known, constants * shares, np.nan), times, rpm,
               modelled(result.x))
