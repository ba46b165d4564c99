"""Inertia, damping and delays, from the torque and the turning in bands of frequency.

Below a few hertz, the rotors mostly balance moments of the air that no model has in full. Above,
they mostly accelerate the body, so that is where the inertia is read. The torque is regressed on
the acceleration, and not the other way: then what the model lacks can't pass for inertia.
"""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from drone_sim.errors import import_extra
from drone_sim.fit.physical.balance import LONGEST_DELAY_S, Balance
from drone_sim.quantity import Array, Mask

INERTIA_BAND_HZ, _DAMPING_BAND_HZ, _YAW_BAND_HZ = (3.0, 12.0), (0.4, 3.0), (1.5, 8.0)
# Of the torque in the band: with less explained than this, it is noise that is being compared.
LEAST_EXPLAINED = 0.25
_ROUNDING = 1e-7

Spectra = NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Regression:
    """Of one axis. The arrays are (pieces, frequencies)."""

    change: float
    stddev: float
    left: Spectra  # what remains of the torque
    weights: Array


class _Band:
    """Takes series over a balance to their spectra within a band, piece by piece."""

    def __init__(self, balance: Balance, band_hz: tuple[float, float]) -> None:
        self._spans, period = balance.spans, balance.flights.period
        # Between the samples of a slow log there is nothing to compare.
        top = min(band_hz[1], 0.3 / max(balance.flights.coarsest_period, period))
        lengths = [span.stop - span.start for span in self._spans]
        self._size = max(lengths)
        frequencies = np.fft.rfftfreq(self._size, period)
        self._kept = (min(band_hz[0], top / 4) <= frequencies) & (frequencies <= top)
        self.radps = 2 * np.pi * frequencies[self._kept]
        tukey = import_extra('scipy.signal.windows', 'fit').tukey
        self._tapers = [tukey(length, min(1, 1 / (length * period)))[:, None]
                        for length in lengths]

    def __call__(self, series: Array) -> Spectra:
        """From (samples, columns) to (pieces, frequencies, columns)."""
        padded = np.zeros((len(self._spans), self._size, series.shape[1]))
        for row, span, taper in zip(padded, self._spans, self._tapers, strict=True):
            row[:len(taper)] = taper * (series[span] - (taper * series[span]).sum(0) / taper.sum())
        return np.fft.rfft(padded, axis=1)[:, self._kept]


class FrequencyFit:
    def __init__(self, balance: Balance) -> None:
        self._balance = balance
        self._quick = _Band(balance, INERTIA_BAND_HZ)
        self._slow = _Band(balance, _DAMPING_BAND_HZ)
        self._middle = _Band(balance, _YAW_BAND_HZ)
        self._acceleration = self._quick(balance.angular_acceleration)
        self._rate = self._slow(balance.rate)
        self._quick_air = self._quick(_moments_of_air(balance.airspeed, 1))
        self._slow_air = self._slow(_moments_of_air(balance.airspeed, 3))

    def inertia(self) -> list[Regression]:
        """Of roll and pitch."""
        return self._by_axis(self._quick, self._quick_air, self._acceleration[..., :2])

    def damping(self) -> list[Regression]:
        return self._by_axis(self._slow, self._slow_air, self._rate)

    def _by_axis(self, band: _Band, air: Spectra, wanted: Spectra) -> list[Regression]:
        force, residual = self._balance.loads()
        # An error in the centre of mass gives a torque that follows the thrust.
        others, torque = np.dstack([air, band(force[:, 2:])]), band(residual)
        return [_regress(torque[..., axis], wanted[..., axis], others)
                for axis in range(wanted.shape[2])]

    def yawing(self, effects: Array) -> list[Regression]:
        """Each column of `effects` is how much residual yaw torque one constant removes."""
        torque, columns = self._middle(self._balance.loads()[1])[..., 2], self._middle(effects)
        air = self._middle(_moments_of_air(self._balance.airspeed, 1))
        found = [_regress(torque, columns[..., index],
                          np.dstack([np.delete(columns, index, axis=2), air]))
                 for index in range(effects.shape[1])]
        taken = self._balance.inertia[2, 2] * self._middle(self._balance.angular_acceleration)
        left, whole = (_power(found[0].weights * spectra)
                       for spectra in (found[0].left, taken[..., 2]))
        return found if left < (1 - LEAST_EXPLAINED) * whole else [
            replace(regression, stddev=np.inf) for regression in found]

    def unexplained(self, regressions: list[Regression]) -> Array:
        """By axis and piece: the share of the model's torque that the inertia doesn't take up."""
        shares = []
        for axis, regression in enumerate(regressions):
            moment = self._balance.inertia[axis, axis] + regression.change
            given = regression.weights * (moment * self._acceleration[..., axis] + regression.left)
            left = regression.weights * regression.left if moment > 0 else given
            shares.append(_power(left, 1) / (_power(given) + 1e-300))
        return np.array(shares)

    def align(self) -> None:
        """Shift each log's rotor speeds to where their torque best matches the turning."""
        for _ in range(3):
            changes, is_clear = self._delays()
            self._balance.has_delay |= is_clear
            if abs(changes).max() < 2e-5:
                break
            self._balance.delays += changes
            self._balance.follow_speeds()

    def _delays(self) -> tuple[Array, Mask]:
        """For each log: how much later the motion is than the model's torque, and if it shows."""
        residual = self._balance.loads()[1]
        moments = self._balance.inertia.diagonal()[:2]
        taken = self._acceleration[..., :2]
        given = self._quick(residual[:, :2]) + moments * taken
        trials = np.linspace(-1, 1, 1001) * LONGEST_DELAY_S
        phase_shifts = np.exp(-1j * np.outer(trials, self._quick.radps))
        delays, is_clear = np.zeros((2, len(self._balance.delays)))
        for log in np.unique(self._balance.logs):
            a, b = given[self._balance.logs == log], taken[self._balance.logs == log]
            cross_spectrum = (a * b.conj() / moments).sum(axis=(0, 2))
            correlation = (phase_shifts @ cross_spectrum).real / np.sqrt(
                _power(a / moments) * _power(b) + 1e-300)
            best = int(correlation.argmax())
            is_clear[log] = correlation[best]**2 > LEAST_EXPLAINED and 0 < best < len(trials) - 1
            delays[log] = trials[best] * is_clear[log]
        return delays, is_clear > 0


def _power(spectra: Spectra, axis: int | tuple[int, ...] | None = None) -> Array:
    return (abs(spectra)**2).sum(axis=axis)


def _moments_of_air(airspeed: Array, degree: int) -> Array:
    """Curves of the airspeed, of which a moment that the model lacks can be made up."""
    size = np.sqrt((airspeed**2).sum(axis=1, keepdims=True))
    bent = airspeed / np.sqrt(np.mean(size**2) + size**2 + 1e-12)
    return np.column_stack([airspeed, airspeed * size, *(
        bent[:, list(axes)].prod(axis=1) for power in range(1, degree + 1)
        for axes in itertools.combinations_with_replacement(range(3), power))])


def _regress(torque: Spectra, wanted: Spectra, others: Spectra) -> Regression:
    """Pieces that fit far worse than the rest count for less."""
    columns, weights = np.dstack([wanted, others]), np.ones((len(torque), 1))
    sizes = np.sqrt(_power(columns, (0, 1)))
    columns = columns * (sizes > _ROUNDING) / (sizes + 1e-300)
    for _ in range(3):
        weighted = columns * weights[..., None]
        inverse = np.linalg.pinv(np.einsum('pfi,pfj->ij', weighted.conj(), weighted,
                                           optimize=True).real, 1e-9)
        solution = inverse @ np.einsum('pfi,pf->i', weighted.conj(), weights * torque).real
        left = torque - columns @ solution
        misfit, used = _power(left, 1), weights
        weights = 1 / np.sqrt(np.maximum(misfit / (2 * np.median(misfit) + 1e-300), 1))[:, None]
    scores = np.einsum('pfi,pf->pi', weighted.conj(), used * left).real @ inverse[0]
    # From the scatter between the pieces; or, if they are too few to show it, from their noise.
    variance = max(scores @ scores, inverse[0, 0] * np.mean(abs(used * left)**2))
    # The share of the degrees of freedom that the columns leave. Each frequency has two, of which
    # the tapers take some.
    freedom = 1 - np.count_nonzero(sizes > _ROUNDING) / max(1.2 * torque.size, 1)
    if sizes[0] <= _ROUNDING or freedom < 0.4:
        return Regression(0.0, np.inf, left, used)
    return Regression(float(solution[0] / sizes[0]), float(np.sqrt(variance) / freedom / sizes[0]),
                      left, used)
