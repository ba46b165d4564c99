"""A motor that is given by its KV: the top speed and the lag that voltage and load leave it."""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Tile,
    lanes,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.physics.model import Model, Phase, Write, WriteRule
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.vehicle.parts.motor import STALLS, motor_line, stalls, stiffness
from drone_sim.vehicle.parts.rotor import NEEDS_BATTERY


def _load_per_rpm2(tile: Tile, rotor: Tile, i: Lane) -> Real:
    return tile.density_ratio[i] * rotor.efficiency[i] * rotor.km_per_rpm2[i]


def _airflow_load(rotor: Tile, i: Lane) -> Real:
    return where(rotor.rpm[i] < 0.0, -rotor.airflow_torque[i], rotor.airflow_torque[i])


def motor_watts(tile: Tile, rotor: Tile, i: Lane, rpm: Real) -> Real:
    """At this size of speed; without a KV, the shaft's power. No motor charges the battery."""
    torque = _load_per_rpm2(tile, rotor, i) * rpm * rpm + _airflow_load(rotor, i)
    torque = where(rpm > 0.0, maximum(torque + rotor.friction[i], 0.0), 0.0)
    amperes = torque * rotor.kv[i] * RADPS_PER_RPM
    return torque * rpm * RADPS_PER_RPM + rotor.resistance[i] * amperes * amperes


def dc_motor(tile: Tile, _: int) -> None:
    for rotor in tile.rotors:
        for i in lanes(tile):
            volts = (1.0 - tile.battery_sag[i]) * tile.battery_voltage_full[i]
            stall = maximum(volts * rotor.torque_per_volt[i] - rotor.friction[i]
                            - _airflow_load(rotor, i), 0.0)
            # Where the motor's torque, stall - slope·n, meets the load km·n².
            km, slope = _load_per_rpm2(tile, rotor, i), rotor.torque_per_rpm[i]
            top = 2.0 * stall / (slope + sqrt(slope * slope + 4.0 * km * stall))
            rotor.top_rpm[i] = where(rotor.limit_follows[i] > 0.0, top,
                                     minimum(top, rotor.max_rpm[i]))
        for i in lanes(tile):
            x = rotor.half_step_per_inertia[i] * stiffness(
                rotor.torque_per_rpm[i], _load_per_rpm2(tile, rotor, i), abs(rotor.rpm[i]),
                minimum(abs(rotor.command_rpm[i]), rotor.top_rpm[i]))
            # Like exp(-x), it is between 0 and 1 for any step, and it is much quicker.
            rotor.motor_decay[i] = 1.0 / (1.0 + x * (1.0 + x * (0.5 + x * (1 / 6))))


def _derive(tile: Tile) -> None:
    for i in lanes(tile):
        for rotor in tile.rotors:
            is_on = rotor.kv[i] > 0.0
            rotor.torque_per_volt[i], rotor.friction[i], rotor.torque_per_rpm[i] = motor_line(
                where(is_on, rotor.kv[i], 1.0), where(is_on, rotor.resistance[i], 1.0),
                where(is_on, rotor.idle_current[i], 0.0))
            rotor.half_step_per_inertia[i] = 0.5 * tile.dt / maximum(rotor.spin_inertia[i], 1e-30)


def _require_battery(write: Write) -> None:
    kv = write.tiles.read('rotor.kv')
    if not write.tiles.read('battery_capacity_ah')[kv.any(axis=1)].all():
        raise InputError(f"A rotor's {NEEDS_BATTERY}")
    volts = write.tiles.read('battery_voltage_full')[:, None]
    if np.any(stalls(write.tiles.read('rotor.resistance') * (kv > 0),
                     write.tiles.read('rotor.idle_current'), volts)):
        raise InputError(f'At battery.voltage_full {STALLS}')


DC_MOTOR = Model(
    dc_motor, (Phase.BEFORE,), switches=('rotor.kv',),
    outputs={'rotor.top_rpm': 1}, scratch={'rotor.motor_decay': 1},
    constants={'rotor.torque_per_volt': 1, 'rotor.friction': 1, 'rotor.torque_per_rpm': 1,
               'rotor.half_step_per_inertia': 1},
    derive=_derive,
    rules=(WriteRule(('rotor.kv', 'rotor.resistance', 'rotor.idle_current', 'battery_capacity_ah',
                      'battery_voltage_full'), _require_battery),))
