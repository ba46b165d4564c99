"""A battery's voltage against its charge, and the efficiency of what it drives."""

from xml.etree import ElementTree

import numpy as np

from drone_sim.kernel.lanes import Real, where
from drone_sim.quantity import POSITIVE, Array, Range, frozen
from drone_sim.vehicle.schema import Stated
from drone_sim.vehicle.xml.curve import read_curve
from drone_sim.vehicle.xml.element import Element

CURVE_ATTRIBUTES = ('chemistry', 'cells', 'voltage_table')
MAX_CELLS, _MOST_CELL_VOLTS = 200, 5.0
STRAIGHT = frozen([(0, 0), (1, 1)])

# A cell's voltage in flight at each of these charges, without the drop over its resistance. Above
# its knee, lipo's is fitted to YujiaoHu/AMOVFLY-Dataset. The others are from usual figures.
CHARGES = (0, 0.03, 0.08, 0.2, 0.4, 0.6, 0.8, 0.97, 1)
CHEMISTRIES = {'lipo': (3.0, 3.45, 3.65, 3.68, 3.72, 3.77, 3.88, 4.03, 4.2),
               'lihv': (3.0, 3.45, 3.66, 3.70, 3.75, 3.84, 4.0, 4.18, 4.35),
               'li_ion': (2.7, 3.0, 3.25, 3.47, 3.65, 3.83, 4.02, 4.13, 4.2)}

# From the flight times of four drones and the power of two. A KV brings the motor's own losses.
_EFFICIENCY, _EFFICIENCY_WITH_KV = 0.6, 0.8


def usual_efficiency(capacity_ah: Real, kv: Real) -> Real:
    """With no battery, the power is that at the shafts."""
    return where(capacity_ah > 0.0, where(kv > 0.0, _EFFICIENCY_WITH_KV, _EFFICIENCY), 1.0)


def read_voltage_curve(stated: Stated) -> Array:
    """Rows of the charge, and of the share of the way from voltage_empty to voltage_full.

    It adds those two to `stated`, where they are left to the curve.
    """
    given = [stated[name] for name in CURVE_ATTRIBUTES if name in stated]
    if not given:
        if stated and not {'voltage_full', 'voltage_empty'} & stated.keys():
            raise next(iter(stated.values())).error(
                'its voltage is missing; add cells, as cells="4" for a 4S lithium polymer pack.')
        return STRAIGHT
    charges, volts = _table(stated) if 'voltage_table' in stated else _chemistry(stated)
    for name, usual in (('voltage_empty', volts[0]), ('voltage_full', volts[-1])):
        xml = ElementTree.Element('battery', {name: f'{usual:.12g}'})
        stated.setdefault(name, Element(xml, given[0].place))
    empty, full = (stated[name].number(name, POSITIVE)
                   for name in ('voltage_empty', 'voltage_full'))
    if not (0.9 * volts[0] < empty < min(full, volts[-1]) and volts[0] < full < 1.05 * volts[-1]):
        raise given[0].error(
            f'its curve runs from {volts[0]:.4g} to {volts[-1]:.4g} V, which does not suit '
            f'{empty:g} V when empty and {full:g} V when full; check the cells, or leave '
            'voltage_empty and voltage_full to the curve.')
    # Voltages that are stated cut the curve off. They don't stretch it.
    low, high = np.interp((empty, full), volts, charges)
    low *= not np.isclose(empty, volts[0])  # It may begin level.
    inner = (charges > low + 1e-9) & (charges < high - 1e-9)
    return frozen(np.column_stack([(np.r_[low, charges[inner], high] - low) / (high - low),
                                   (np.r_[empty, volts[inner], full] - empty) / (full - empty)]))


def _cells(stated: Stated) -> float:
    return stated['cells'].number('cells', Range(1, MAX_CELLS, whole=True))


def _chemistry(stated: Stated) -> tuple[Array, Array]:
    name = stated['chemistry'].text('chemistry') if 'chemistry' in stated else 'lipo'
    cell = CHEMISTRIES.get(name.lower().replace('-', '_'))
    if cell is None:
        raise stated['chemistry'].error(
            f'chemistry is "{name[:80]}"; use one of {", ".join(CHEMISTRIES)}, or give a '
            'voltage_table.')
    if 'cells' in stated:
        cells = _cells(stated)
    elif 'voltage_full' in stated:
        cells = max(round(stated['voltage_full'].number('voltage_full', POSITIVE) / cell[-1]), 1)
    else:
        raise stated['chemistry'].error('cells is missing; add it, as cells="4" for a 4S pack.')
    return np.array(CHARGES, float), cells * np.array(cell)


def _table(stated: Stated) -> tuple[Array, Array]:
    element = stated['voltage_table']
    if 'chemistry' in stated:
        raise element.error('chemistry and voltage_table both give the voltage; keep one.')
    charges, volts = read_curve(element, 'voltage_table', 'charge', 'a charge and a voltage').T
    if charges[0] != 0 or charges[-1] != 1:
        raise element.error(f'the charges of voltage_table run from {charges[0]:g} to '
                            f'{charges[-1]:g}; begin at 0, which is empty, and end at 1.')
    if volts[0] <= 0 or (np.diff(volts) < 0).any() or volts[0] == volts[-1]:
        raise element.error('the voltages of voltage_table must be above 0, and rise with the '
                            'charge; each row is a charge and then its voltage.')
    if 'cells' in stated and volts[-1] > _MOST_CELL_VOLTS:
        raise element.error(f"with cells, voltage_table is one cell's, and it reaches "
                            f'{volts[-1]:g} V; leave out cells, or divide by them.')
    return charges, volts * (_cells(stated) if 'cells' in stated else 1)
