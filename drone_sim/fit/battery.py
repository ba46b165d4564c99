"""A battery's capacity, resistance and voltage curve, from logs of its voltage and current."""

from collections.abc import Iterator, Sequence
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
_GOOD_V = 0.05
_LEAST_DROP, _OVERCHARGED = 0.012, 1.06  # of the full voltage
_NEARLY_FULL = 0.85


@dataclass(frozen=True, eq=False)
class Points:
    """A discharge, thinned out."""

    used_ah: Array
    volts: Array
    amperes: Array
    first_volts: float
    is_at_rest: bool  # at first


@dataclass(frozen=True, eq=False)
class BatteryFit:
    cells: int
    capacity_ah: float
    resistance: float
    table: Array  # rows of the charge, and a cell's voltage
    first_charges: Array  # by discharge
    points: list[Points]

    def volts(self, first_charge: float, points: Points) -> Array:
        charge = first_charge - points.used_ah / self.capacity_ah
        return np.asarray(self.cells * np.interp(charge, *self.table.T)
                          - self.resistance * points.amperes)

    def unloaded(self, points: Points) -> Array:
        """A cell's measured voltage, without the sag."""
        return (points.volts + self.resistance * points.amperes) / self.cells

    @property
    def errors(self) -> Array:
        """The RMS of each discharge, in volts for each cell."""
        return np.array([np.sqrt(np.mean((self.volts(charge, points) - points.volts)**2))
                         for charge, points in zip(self.first_charges, self.points, strict=True)
                         ]) / self.cells

    @property
    def error(self) -> float:
        return float(np.median(self.errors))


def thinned(discharge: Discharge) -> Points:
    amperes, steps = discharge.amperes, np.diff(discharge.times, prepend=0)
    used = np.cumsum(steps * (amperes + np.r_[amperes[0], amperes[:-1]])) / 7200
    # One sample that is far off must not count.
    smooth = import_extra('scipy.ndimage', 'fit').median_filter(discharge.volts, 3, mode='mirror')
    used_ah, volts, means = (
        np.array([part.mean() for part in np.array_split(values, min(len(values), _MOST_POINTS))])
        for values in (used, smooth, amperes))
    return Points(used_ah, volts, means, float(np.median(discharge.volts[:5])),
                  bool(np.median(amperes[:5]) < 0.2 * amperes.mean()))


def fit_battery(discharges: Sequence[Discharge], chemistry: str, cells: int | None,
                capacity_ah: float | None) -> BatteryFit:
    """The cells and the capacity are found, unless they are given."""
    usual, points = np.array(CHEMISTRIES[chemistry]), [thinned(each) for each in discharges]
    highest = np.array([each.volts.max() for each in points])
    most_ah = max(each.used_ah.max() for each in points)
    if not any(np.ptp(each.amperes) and np.ptp(each.volts) > _LEAST_DROP * each.volts.max()
               for each in points):
        raise InputError(f'{discharges[0].source}: the battery is hardly used; log a whole '
                         'flight, with a current sensor.')
    if capacity_ah and not 0.9 * most_ah < capacity_ah < 100 * most_ah:
        raise InputError(f'--capacity is {capacity_ah:g} A·h, and {most_ah:.3g} were drawn; give '
                         'it in A·h, and check the unit of the current.')
    # A sensor that reads high looks like one cell more, so the best of both counts.
    fewest = int(np.ceil(highest.max() / (_OVERCHARGED * usual[-1])))
    counts = [count for count in ([cells] if cells else [fewest, fewest + 1])
              if (abs(highest / (count * usual[-1]) - 0.93) < _OVERCHARGED - 0.93).all()]
    if not counts:
        odd = discharges[int(highest.argmax() if cells else highest.argmin())]
        raise InputError(f'{odd.source}: it begins at {odd.volts[:5].max():.3g} V, which does not '
                         f'suit {cells or fewest} cells of up to {usual[-1]:g} V; use logs of one '
                         'kind of battery, and check --cells and --chemistry.')
    return min((_fit(points, count, usual, most_ah, capacity_ah) for count in counts),
               key=lambda fit: fit.cells * fit.error)


def _fit(points: list[Points], cells: int, usual: Array, most_ah: float,
         capacity_ah: float | None) -> BatteryFit:
    rises, capacity, resistance, firsts = _solve(points, cells, usual, most_ah, capacity_ah)
    # Full is how the packs were charged, as the logs' own sensor reads it.
    charged = firsts[firsts > _NEARLY_FULL]
    full = float(np.median(charged)) if len(charged) else 1.0
    volts = np.maximum.accumulate(usual + rises)
    charges = np.array([*(charge for charge in CHARGES if charge < full - 0.005), full])
    table = np.column_stack([charges / full, np.interp(charges, CHARGES, volts)])
    return BatteryFit(cells, capacity * full, resistance, table, firsts / full, points)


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
    doubts = np.array([_CHARGE_AT_REST if each.is_at_rest else 1 for each in points])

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
    high = np.r_[np.full(knots, 0.5), 1.1, 2, np.ones(len(points))]
    least_squares = import_extra('scipy.optimize', 'fit').least_squares
    # The corners of the curve leave false minima.
    starts = (np.r_[np.zeros(knots), depth, 0.15, by_voltage.clip(0, 0.99)]
              for depth in (0.2, 0.5, 0.8, 0.97))
    best = min((least_squares(residuals, start, bounds=(low, high), x_scale=0.1, ftol=1e-5,
                              max_nfev=40) for start in starts), key=lambda found: found.cost)
    rises, capacity, sag, firsts = split(best.x)
    return rises, float(capacity), float(sag * cells / typical), firsts


def doubts_about(fit: BatteryFit, chemistry: str, is_capacity_given: bool) -> Iterator[str]:
    usual = CHEMISTRIES[chemistry]
    unloaded = [fit.unloaded(each) for each in fit.points]
    if (poor := int((fit.errors > _GOOD_V).sum())):
        which = f'{poor} of the flights' if len(fit.points) > 1 else 'the flight'
        yield (f'The fit misses {which} by over {1000 * _GOOD_V:.0f} mV a cell. A pack that is '
               'worn or was swapped does that; if none is, check --cells and --chemistry.')
    highest = max(each.max() for each in unloaded)
    if highest > usual[-1] + _GOOD_V:
        yield (f'A cell reaches {highest:.2f} V, which is high for {chemistry}; check '
               '--chemistry, and the voltage sensor.')
    begins_full = any(first > _NEARLY_FULL and each.is_at_rest
                      for first, each in zip(fit.first_charges, fit.points, strict=True))
    if not begins_full:
        yield ('No log begins at rest on a full pack, so the capacity and the resistance are '
               'rough; begin to log before the take-off.')
    # Just after a landing, the voltage has not come back yet.
    lowest = min(volts[each.amperes >= 0.8 * each.amperes.mean()].min()
                 for volts, each in zip(unloaded, fit.points, strict=True))
    if not is_capacity_given and lowest > usual[2] - _GOOD_V:
        yield ('No log reaches the knee near empty, so the capacity is rough; give --capacity, '
               'with what the charger puts into a flat battery.')
