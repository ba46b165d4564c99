"""Thrust and torque from tables against the advance ratio J, which hold their end values."""

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Tile, lanes, where
from drone_sim.kernel.vectors import ZERO, scale
from drone_sim.physics.curves import curves_at
from drone_sim.physics.model import FORCES, Model, Write, WriteRule
from drone_sim.physics.models.air.wind import airspeed_body
from drone_sim.physics.models.rotor.propeller import AIRFLOW_STATE, apply_added, rpm_through_air
from drone_sim.physics.models.rotor.thrust import hub_airspeed
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.rotor import PITCH_OR_TABLE
from drone_sim.vehicle.xml.curve import corners_of

_COLUMNS = 3  # of a corner of the curves: its J, and the bends of the thrust and the torque


def propeller_table(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        tile.propeller_airspeed[i] = airspeed_body(tile, i)
    for rotor in tile.rotors:
        if rotor.table_end[0] == 0.0:
            for i in lanes(tile):
                rotor.added_force[i], rotor.added_torque[i] = ZERO, 0.0
            continue
        for i in lanes(tile):
            rpm = rpm_through_air(tile, rotor, i, rotor.table_spin[i] * rotor.spin_sign[i])
            axial = hub_airspeed(tile, rotor, i, tile.propeller_airspeed[i])[0]
            per_minute = rpm * rotor.diameter[i]
            ratio = 60.0 * axial / where(abs(per_minute) > 1e-9, per_minute, 1e-9)
            tile.propeller_advance[i] = ratio, rpm
        for i in lanes(tile):
            ratio, rpm = tile.propeller_advance[i]
            ct, cp = curves_at(tile.propeller_table, int(rotor.table_start[0]),
                               int(rotor.table_end[0]), rotor.table_first[i], ratio, 2)
            square, static = rpm * abs(rpm), rotor.rpm[i] * abs(rotor.rpm[i])
            rotor.added_force[i] = scale(ct * square - static, rotor.force_per_rpm2[i])
            rotor.added_torque[i] = rotor.efficiency[i] * rotor.km_per_rpm2[i] * (
                cp * square - static)
    apply_added(tile, phase, True)


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    corners, (spans, first) = np.zeros((0, _COLUMNS)), np.zeros((2, len(vehicle.rotors), 2))
    for index, rotor in enumerate(vehicle.rotors):
        if (table := rotor.table) is not None:
            spans[index], first[index] = (len(corners), len(corners) + len(table)), table[0, 1:]
            corners = np.vstack([corners, corners_of(table)])
    return {'propeller_table': corners, 'rotor.table_first': first,
            'rotor.table_spin': [float(rotor.body_spin) for rotor in vehicle.rotors],
            'rotor.table_start': spans[:, 0], 'rotor.table_end': spans[:, 1]}


def _refuse_conflicts(write: Write) -> None:
    has_table = write.tiles.read('rotor.table_end') > 0
    if write.tiles.read('rotor.pitch')[has_table].any():
        raise InputError(f"A rotor's {PITCH_OR_TABLE}")
    if not write.tiles.read('rotor.diameter')[has_table].all():
        raise InputError("A rotor's ct_table needs the diameter; keep that above 0.")


PROPELLER_TABLE = Model(
    propeller_table, FORCES, needs=('propeller_table',), state=AIRFLOW_STATE,
    scratch={'propeller_advance': 2}, tables={'propeller_table': _COLUMNS},
    constants={'rotor.table_start': 1, 'rotor.table_end': 1, 'rotor.table_first': 2,
               'rotor.table_spin': 1},
    describe=_describe, rules=(WriteRule(('rotor.pitch', 'rotor.diameter'), _refuse_conflicts),))
