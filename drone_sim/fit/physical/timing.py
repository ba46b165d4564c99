"""Each log's delay, and the motors' lag. Neither depends on the size of the torque."""

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.fit.lag import lag_in_flight
from drone_sim.fit.physical.findings import Findings
from drone_sim.fit.physical.frequency_fit import LEAST_EXPLAINED, FrequencyFit
from drone_sim.quantity import Array

_LAGS_S = (0.002, 1.0)
_NUDGE = 0.1  # in the logarithm of a lag


def find_timing(found: Findings, spectra: FrequencyFit) -> None:
    flights = found.balance.flights
    spectra.align()
    if found.unknowns.named('time_constant').any():
        if flights.is_commanded:
            _lag_from_turning(found, spectra)
        elif flights.commands is not None:
            _lag_from_speeds(found)


def _lag_from_speeds(found: Findings) -> None:
    try:
        lags, stddevs = lag_in_flight(found.balance.flights)
    except InputError as error:
        found.notes.append(f'There is no time constant: {error}')
        return
    found.record('time_constant', float(lags.mean()), float(stddevs.mean()))
    for way, lag, stddev in zip(('up', 'down'), lags, stddevs, strict=True):
        found.record(f'time_constant_{way}', lag, stddev)
    found.apply()


def _lag_from_turning(found: Findings, spectra: FrequencyFit) -> None:
    indices = np.flatnonzero(found.unknowns.named('time_constant'))
    lags = [found.unknowns.all[index] for index in indices]

    def follow() -> None:
        found.apply()
        found.balance.follow_speeds()
        spectra.align()

    def unexplained(logarithms: Array) -> Array:
        """By piece of flight."""
        found.x[indices] = [unknown.x_of(lag)
                            for unknown, lag in zip(lags, np.exp(logarithms), strict=True)]
        follow()
        return spectra.unexplained(spectra.inertia()).mean(axis=0)

    start = np.log(np.clip([unknown.stated or unknown.scale for unknown in lags], _LAGS_S[0], 0.3))
    best = import_extra('scipy.optimize', 'fit').minimize(
        lambda trial: unexplained(trial).sum(), start, method='Nelder-Mead',
        bounds=[np.log(_LAGS_S)] * len(lags), options={
            'xatol': 0.004, 'fatol': 1, 'maxfev': 40 * len(lags),
            'initial_simplex': start + 0.4 * np.eye(len(lags) + 1, len(lags), -1)}).x
    here, shares = unexplained(best), []
    for step in _NUDGE * np.eye(len(lags)):
        # The scatter of the pieces' slopes, over the curvature of their sum.
        above, below = unexplained(best + step), unexplained(best - step)
        bend = (above + below - 2 * here).sum()
        is_shown = bend > 0 and here.sum() < 1 - LEAST_EXPLAINED
        shares.append(_NUDGE / 2 * np.std(above - below) * len(here)**0.5 / bend if is_shown
                      else np.inf)
    for unknown, lag, share in zip(lags, np.exp(best), shares, strict=True):
        found.record(unknown.name, lag, share * lag)
    follow()
