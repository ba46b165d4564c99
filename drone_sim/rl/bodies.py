"""Which masses, centres of mass and inertias a real body can have."""

from collections.abc import Mapping

import numpy as np

from drone_sim.quantity import XYZ, Array, Mask
from drone_sim.vehicle.mass import (
    INERTIA_ENTRIES,
    MassProperties,
    adjugate,
    inertia_entries,
    inertia_matrix,
    point_mass,
)

_CENTER = tuple(f'center_of_mass.{axis}' for axis in XYZ)
_INERTIA = tuple(f'inertia.{entry}' for entry in INERTIA_ENTRIES)
_PAYLOAD_POSITION = tuple(f'payload.position.{axis}' for axis in XYZ)
BODY = ('mass', *_CENTER, *_INERTIA)  # with the payload
PAYLOAD = ('payload.mass', *_PAYLOAD_POSITION)
_ROUNDING = 1e-9

Values = Mapping[str, Array]  # of BODY and PAYLOAD, with a row for each vehicle


def excess_of(values: Values) -> float:
    """By what share of their sum the first one's largest moment is above the other two."""
    least, middle, most = np.linalg.eigvalsh(_bare_inertia(values)[0])
    return max(float((most - middle - least) / (least + middle + most)), 0.0)


def are_possible(values: Values, excess: float = 0.0) -> Mask:
    """Without the payload, each must have mass, and no moment above the sum of the others."""
    with np.errstate(all='ignore'):
        inertia = _bare_inertia(values)
        total = np.trace(inertia, axis1=1, axis2=2)[:, None, None] * np.eye(3)
        return np.asarray((values['mass'] > values['payload.mass'])
                          & _is_positive(inertia - _ROUNDING * total)
                          & _is_positive((1 + excess + _ROUNDING) * total - 2 * inertia))


def _bare_inertia(values: Values) -> Array:
    center, entries, position = (np.column_stack([values[name] for name in names])
                                 for names in (_CENTER, _INERTIA, _PAYLOAD_POSITION))
    whole = MassProperties(values['mass'], center, inertia_matrix(entries))
    return (whole + point_mass(-values['payload.mass'], position)).inertia


def _is_positive(matrices: Array) -> Mask:
    """About every axis. Minors are far quicker than eigenvalues."""
    entries = tuple(inertia_entries(matrices).T)
    minors, determinant = adjugate(entries)
    return np.asarray((entries[0] > 0) & (minors[2] > 0) & (determinant > 0))
