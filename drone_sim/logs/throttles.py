"""Rotor speeds for a log that has only what the ESCs were told."""

import numpy as np

from drone_sim.errors import InputError
from drone_sim.logs.recording import Signal
from drone_sim.physics.models.rotor.esc import rpm_of_throttle
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle


def commanded_rpm(
    place: str, throttles: Signal, vehicle: Vehicle, notes: list[str], expo: float | Array = 1,
) -> Signal:
    """`expo` is the curve of all ESCs or of each, for a description that states none."""
    if not np.isfinite(vehicle.max_rpm).all():
        raise InputError(f'{place}: it has commands but no measured rotor speeds, so it needs the '
                         'speed at full throttle; give each rotor its max_rpm, or log the speeds.')
    expos = np.broadcast_to(vehicle.constants.get('esc.expo', expo), len(vehicle.rotors)).tolist()
    shown = ' and '.join(f'{value:.2g}' for value in dict.fromkeys(expos))
    notes.append('No measured rotor speeds are used. They follow from its commands, by max_rpm '
                 f'and an esc.expo of {shown}, so kf is only as right as those are.')
    return Signal(throttles.times, np.column_stack([
        rpm_of_throttle(*motor) for motor in zip(throttles.values.clip(0, 1).T, expos,
                                                 vehicle.max_rpm, strict=True)]))
