"""The inertia, the damping and the constants of yaw, each from its band of frequency."""

import numpy as np

from drone_sim.fit.physical.findings import Findings
from drone_sim.fit.physical.frequency_fit import LEAST_EXPLAINED, FrequencyFit
from drone_sim.quantity import XYZ, Array

_PASSES = 3  # Inertia, damping and delay each shift the others a little.
# Of izz over ixx + iyy. No body is above 1, and a multirotor is flat.
_FLATNESS = (0.6, 0.99)
_YAW_UNCERTAINTY = 0.1


def find_inertia(found: Findings, spectra: FrequencyFit) -> None:
    balance, stated = found.balance, found.balance.inertia.diagonal()
    # Yawing only shows km over izz, so where both are free, izz follows the other two.
    zz_follows = 'km' in found.index or not balance.flights.has_position
    of_yaw: list[str] = [name for name in ('km', 'spin_inertia') if name in found.index]
    if not zz_follows and 'inertia.zz' in found.index:
        of_yaw.append('inertia.zz')
    for _ in range(_PASSES):
        regressions = spectra.inertia()
        is_shown = spectra.unexplained(regressions).sum(axis=1) < 1 - LEAST_EXPLAINED
        for axis, regression in enumerate(regressions):
            moment = balance.inertia[axis, axis] + regression.change
            found.record(f'inertia.{2 * XYZ[axis]}', moment,
                         regression.stddev if is_shown[axis] else np.inf)
        found.apply()
        if zz_follows:
            zz = _yaw_inertia(stated, *balance.inertia.diagonal()[:2])
            found.record('inertia.zz', zz, _YAW_UNCERTAINTY * zz if zz != stated[2] else np.inf)
            found.apply()
        if of_yaw:
            _find_yaw(found, spectra, of_yaw)
        # Where noise is all there is, it would pull a stated damping to zero.
        for letter, regression, shows in zip(XYZ, spectra.damping(), [*is_shown, is_shown.any()],
                                       strict=True):
            name = f'drag.angular.{letter}'
            found.record(name, max(balance.model[name][0] + regression.change, 0),
                         regression.stddev if shows else np.inf)
        found.apply()
        spectra.align()


def _yaw_inertia(stated: Array, xx: float, yy: float) -> float:
    """As stated, if that still suits. Or else in the stated proportion, if that was sound."""
    growth, flatness = (xx + yy) / stated[:2].sum(), stated[2] / stated[:2].sum()
    scales = abs(np.log(growth)) > 0.15 and _FLATNESS[0] < flatness < 1.01
    if growth == 1 or (not scales and _FLATNESS[0] < stated[2] / (xx + yy) < 1):
        return float(stated[2])
    return float(np.clip(stated[2] * (growth if scales else 1),
                         max(_FLATNESS[0] * (xx + yy), abs(xx - yy)), _FLATNESS[1] * (xx + yy)))


def _find_yaw(found: Findings, spectra: FrequencyFit, names: list[str]) -> None:
    balance, here = found.balance, found.balance.loads()[1][:, 2]
    values, effects = [], []
    for name in names:
        index, nudged = found.index[name], found.x.copy()
        nudged[index] += 0.01
        value, other = (found.unknowns.all[index].value(x[index]) for x in (found.x, nudged))
        balance.set_constants(found.unknowns.properties(nudged))
        values.append(value)
        effects.append((here - balance.loads()[1][:, 2]) / (other - value))
    found.apply()
    for name, value, regression in zip(names, values, spectra.yawing(np.transpose(effects)),
                                 strict=True):
        changed, stddev = value + regression.change, regression.stddev
        found.record(name, max(changed, 0), stddev if changed > 3 * stddev else np.inf)
    found.apply()
