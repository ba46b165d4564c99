"""A battery's capacity, resistance and voltage curve, from logs of its voltage and current."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.logs.discharges import Discharge
from drone_sim.quantity import Array
from drone_sim.vehicle.parts.battery import CHARGES, CHEMISTRIES

_MOST_POINTS = 150  # of each discharge; they are means
_NOISE_V = 0.02  # of a cell. Larger errors count for less.
_ALIKE_POINTS = 10  # so many neighbours share one error
_CURVE_V = 0.04  # how far a pack's curve usually is from its chemistry's
_CHARGE_AT_REST = 0.005  # how well the voltage tells it
_LEAST_DROP_V = 0.05
_NEARLY_FULL = 0.85
_SEEN_KNEE, _SEEN_ENOUGH = 0.08, 0.6  # of the charge that is left, and of that which was used


@dataclass(frozen=True, eq=False)
class Points:
    """A discharge, thinned out."""

    used_ah: Array
    volts: Array
    amperes: Array
    first_volts: float
    first_amperes: float


@dataclass(frozen=True, eq=False)
class BatteryFit:
    cells: int
    capacity_ah: float
    resistance: float
    table: Array  # rows of the charge, and a cell's voltage
    first_charges: Array  # by discharge
    points: list[Points]
    warnings: list[str]

    def volts(self, first_charge: float, points: Points) -> Array:
        charge = first_charge - points.used_ah / self.capacity_ah
        return np.asarray(self.cells * np.interp(charge, *self.table.T)
                          - self.resistance * points.amperes)

    @property
    def error(self) -> float:
        """The RMS, in volts for each cell."""
        errors = [self.volts(charge, points) - points.volts
                  for charge, points in zip(self.first_charges, self.points, strict=True)]
        return float(np.sqrt(np.mean(np.concatenate(errors)**2))) / self.cells


def thinned(discharge: Discharge) -> Points:
    amperes, steps = discharge.amperes, np.diff(discharge.times, prepend=0)
    used = np.cumsum(steps * (amperes + np.r_[amperes[0], amperes[:-1]])) / 7200
    used_ah, volts, means = (
        np.array([part.mean() for part in np.array_split(values, min(len(values), _MOST_POINTS))])
        for values in (used, discharge.volts, amperes))
    return Points(used_ah, volts, means, float(np.median(discharge.volts[:5])),
                  float(np.median(amperes[:5])))


def fit_battery(discharges: Sequence[Discharge], chemistry: str, cells: int | None,
                capacity_ah: float | None) -> BatteryFit:
    """The cells and the capacity are found, unless they are given."""
    usual, points = np.array(CHEMISTRIES[chemistry]), [thinned(each) for each in discharges]
    cells = _count_cells(discharges, points, usual[-1], cells)
    most_ah = max(each.used_ah.max() for each in points)
    if most_ah <= 0 or max(np.ptp(each.volts) for each in points) < _LEAST_DROP_V * cells:
        raise InputError(f'{discharges[0].source}: the battery is hardly used; log a whole '
                         'flight, with a current sensor.')
    if capacity_ah and capacity_ah < most_ah:
        raise InputError(f'--capacity is {capacity_ah:g} A·h, but {most_ah:.3g} were drawn; check '
                         'it, and the unit of the current.')
    rises, capacity, resistance, firsts = _solve(points, cells, usual, most_ah, capacity_ah)

    # Full is how the packs were charged, as the logs' own sensor reads it.
    charged = firsts[firsts > _NEARLY_FULL]
    full = float(np.median(charged)) if len(charged) else 1.0
    volts = np.maximum.accumulate(usual + rises)
    charges = np.array([*(charge for charge in CHARGES if charge < full - 0.005), full])
    table = np.column_stack([charges / full, np.interp(charges, CHARGES, volts)])
    warnings = _warnings(points, firsts, capacity, capacity_ah is None, resistance / cells)
    return BatteryFit(cells, capacity * full, resistance, table, firsts / full, points, warnings)


def _count_cells(discharges: Sequence[Discharge], points: Sequence[Points], full: float,
                 given: int | None) -> int:
    """The fewest that the highest voltage allows."""
    highest = [float(each.volts.max()) for each in points]
    cells = given or int(np.ceil(max(highest) / (1.02 * full)))
    for discharge, volts in zip(discharges, highest, strict=True):
        if not 0.8 * full < volts / cells < 1.05 * full:
            raise InputError(f'{discharge.source}: it reaches {volts:.3g} V, which does not suit '
                             f'{cells} cells of up to {full:g} V; use logs of one kind of '
                             'battery, and check --cells and --chemistry.')
    return cells


def _solve(points: Sequence[Points], cells: int, usual: Array, most_ah: float,
           capacity_ah: float | None) -> tuple[Array, float, float, Array]:
    """What the curve adds to the usual one, the capacity, the resistance and the first charges."""
    used, volts, amperes = (np.concatenate([getattr(each, name) for each in points])
                            for name in ('used_ah', 'volts', 'amperes'))
    run = np.repeat(np.arange(len(points)), [len(each.volts) for each in points])
    typical, knots = np.abs(amperes).mean(), len(usual)
    # Many packs say no more about the shape than a few do, since each has its own.
    weight = 1 / np.sqrt(_ALIKE_POINTS * max(len(points) / 4, 1))

    # A log that begins at rest tells its charge by its voltage.
    by_voltage = np.interp([each.first_volts / cells for each in points], usual, CHARGES)
    doubts = np.array([_CHARGE_AT_REST if each.first_amperes < 0.2 * typical else 1
                       for each in points])

    def split(x: Array) -> tuple[Array, float, float, Array]:
        return x[:knots], capacity_ah or most_ah / x[knots], x[knots + 1], x[knots + 2:]

    def residuals(x: Array) -> Array:
        """After the errors comes what is usual: a sag of 0.15 V, and a flight on 70%."""
        rises, capacity, sag, firsts = split(x)
        errors = (np.interp(firsts[run] - used / capacity, CHARGES, usual + rises)
                  - sag * amperes / typical - volts / cells)
        return np.r_[weight * np.arcsinh(errors / _NOISE_V), rises / _CURVE_V,
                     np.diff(rises) / _CURVE_V, (sag - 0.15) / 0.3, (x[knots] - 0.7) / 0.15,
                     (firsts - by_voltage) / doubts]

    low = np.r_[np.full(knots, -0.5), 0.01, 0, np.zeros(len(points))]
    high = np.r_[np.full(knots, 0.5), 1, 2, np.ones(len(points))]
    least_squares = import_extra('scipy.optimize', 'fit').least_squares
    # The corners of the curve leave false minima.
    starts = (np.r_[np.zeros(knots), depth, 0.15, by_voltage.clip(0, 0.99)]
              for depth in (0.2, 0.5, 0.8, 0.97))
    best = min((least_squares(residuals, start, bounds=(low, high), x_scale=0.1, ftol=1e-5,
                              max_nfev=40) for start in starts), key=lambda found: found.cost)
    rises, capacity, sag, firsts = split(best.x)
    return rises, float(capacity), float(sag * cells / typical), firsts


def _warnings(points: Sequence[Points], firsts: Array, capacity: float, is_fitted: bool,
              per_cell: float) -> list[str]:
    depths = np.array([each.used_ah.max() for each in points]) / capacity
    warnings = []
    if is_fitted and (firsts - depths).min() > _SEEN_KNEE:
        how = 'rough' if depths.max() > _SEEN_ENOUGH else 'a guess'
        warnings.append(f'No log reaches the knee near empty, so the capacity is {how}; give '
                        '--capacity, with what the charger puts into a flat battery.')
    if max(np.ptp(each.amperes) for each in points) * per_cell < _NOISE_V:
        warnings.append('The current hardly changes, so the resistance is a guess; begin to log '
                        'before the take-off.')
    return warnings
