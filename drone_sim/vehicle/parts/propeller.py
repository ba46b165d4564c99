"""A propeller's coefficients: estimated from its pitch, or read from tables.

The formulas also take arrays, and the symbols of an export.
"""

import math

import numpy as np

from drone_sim.kernel.lanes import Real, exact_exp
from drone_sim.quantity import STANDARD_DENSITY, Array, frozen
from drone_sim.vehicle.xml.curve import read_curve
from drone_sim.vehicle.xml.element import Element

TABLES = ('ct_table', 'cp_table')


def kf_from(diameter: Real, ct: Real) -> Real:
    """With n in rev/s, T = ct·ρ·n²·D⁴."""
    return ct * STANDARD_DENSITY * _fourth_power(diameter) / 60**2


def km_from(diameter: Real, cp: Real) -> Real:
    """Q = cp·ρ·n²·D⁵/2π"""
    return cp * STANDARD_DENSITY * (_fourth_power(diameter) * diameter / math.tau) / 60**2


def per_rpm2(coefficient: str, diameter: Real, value: Real = 1.0) -> Real:
    return (km_from if coefficient == 'cp' else kf_from)(diameter, value)


def static_coefficients(pitch_ratio: Real, blades: Real) -> tuple[Real, Real]:
    """ct and cp: the trends of UIUC's small propellers, against pitch over diameter."""
    saturating = 1 - 2 / (exact_exp(4 * pitch_ratio) + 1)  # tanh(2·ratio)
    return (0.13 * saturating * np.power(blades / 2, 0.7),
            (0.014 + 0.09 * pitch_ratio * pitch_ratio) * np.power(blades / 2, 0.8))


def usual_spin_inertia(diameter: Real) -> Real:
    """Of a propeller and its motor. From 2 to 15 inches, it is right within half."""
    return 0.015 * _fourth_power(diameter)


def _fourth_power(x: Real) -> Real:
    return (x * x) * (x * x)


def read_tables(element: Element) -> tuple[Array, dict[str, float]]:
    """Return rows of J with ct and cp over their static values; and those values.

    Without a table of cp, the torque doesn't change with J.
    """
    tables = {name[:2]: read_curve(element, name, 'J', 'the advance ratio J and the coefficient')
              for name in TABLES if name in element}
    if 'ct' not in tables:
        raise element.error('cp_table needs a ct_table beside it; add that.')
    ratios = np.unique(np.concatenate([table[:, 0] for table in tables.values()]))
    rows, static = np.column_stack([ratios, np.ones((len(ratios), 2))]), {}
    for column, (name, table) in enumerate(tables.items(), 1):
        static[name] = float(np.interp(0, *table.T))
        if static[name] < 1e-9:
            raise element.error(f'{name}_table gives {static[name]:g} at J = 0, where it must be '
                                'positive; each row is J and then the coefficient.')
        rows[:, column] = np.interp(ratios, *table.T) / static[name]
    return frozen(rows), static
