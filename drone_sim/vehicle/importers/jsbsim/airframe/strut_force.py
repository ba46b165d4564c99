"""The spring and the dampers that a <strut_force> stands for."""

import functools

import numpy as np

from drone_sim.quantity import Array
from drone_sim.vehicle.importers.jsbsim.reading.part import Part
from drone_sim.vehicle.importers.jsbsim.reading.tables import read_table
from drone_sim.vehicle.importers.jsbsim.reading.units import FOOT, POUND_FORCE
from drone_sim.vehicle.importers.jsbsim.translating.formulas import canonical

_JOINS = {'function': np.add, 'sum': np.add, 'difference': np.subtract, 'product': np.multiply,
          'quotient': np.divide, 'pow': np.power, 'min': np.minimum, 'max': np.maximum,
          'lt': np.less, 'le': np.less_equal, 'gt': np.greater, 'ge': np.greater_equal}
_COMPRESSIONS_M = np.geomspace(1e-5, 3, 400)
_RATE_MPS = 0.2


def fitted_spring(function: Part, unit: str, load: float) -> tuple[dict[str, float], bool] | None:
    """The constants that match it under this load, and whether they do so elsewhere too.

    None if it depends on more than the compression of the contact `unit`, or carries no such load.
    """
    def force(compression: Array | float, rate: Array | float) -> Array:
        compression, rate = np.broadcast_arrays(compression, rate)
        known = {canonical(f'{unit}/compression-ft'): compression / FOOT,
                 canonical(f'{unit}/compression-velocity-fps'): rate / FOOT}
        return np.broadcast_to(-POUND_FORCE * _value(function, known), rate.shape)

    with np.errstate(all='ignore'):
        carries = force(_COMPRESSIONS_M, 0) >= load
        if not carries.any():
            return None
        sag = _COMPRESSIONS_M[np.argmax(carries)]
        constants = {'stiffness': float(force(sag, 0) / sag)}
        for name, sign in (('damping', 1), ('rebound_damping', -1)):
            rates = sign * _RATE_MPS * np.array([1, 2])
            slow, fast = (force(sag, rates) - force(sag, 0)) / rates
            constants[name] = max(float(2 * slow - fast), 0.0)
            constants[f'quadratic_{name}'] = max(float(fast - slow) / _RATE_MPS, 0.0)
        compression, rate = np.meshgrid(sag * np.array([0.3, 1, 3]), [-2, -0.05, 0.05, 2])
        damping = np.where(
            rate > 0, constants['damping'] + constants['quadratic_damping'] * rate,
            constants['rebound_damping'] - constants['quadratic_rebound_damping'] * rate)
        is_exact = np.allclose(force(compression, rate),
                               constants['stiffness'] * compression + damping * rate, rtol=1e-3)
    return (constants, is_exact) if np.isfinite([*constants.values()]).all() else None


def _value(part: Part, known: dict[str, Array]) -> Array:
    """NaN for what is not known."""
    tag = part.xml.tag
    if tag in ('value', 'v'):
        return np.array(part.as_number())
    if tag in ('property', 'p', 'independentVar'):
        value = known.get(canonical(part.content.removeprefix('-')), np.array(np.nan))
        return -value if part.content.startswith('-') else value
    if tag in ('table', 't') and len((table := read_table(part)).breakpoints) == 1:
        argument = _value(part.required('independentVar'), known)
        return np.asarray(np.interp(argument, table.breakpoints[0], table.values))
    operands = [_value(child, known) for child in part.all()]
    if tag in _JOINS and operands:
        # A comparison would hide a NaN.
        return np.asarray(functools.reduce(_JOINS[tag], operands) + 0 * sum(operands))
    if tag == 'ifthen' and len(operands) == 3:
        return np.asarray(np.where(operands[0], *operands[1:]) + 0 * operands[0])
    return abs(operands[0]) if tag == 'abs' and operands else np.array(np.nan)
