"""Warnings about a flight that can go on, but hardly as it was meant."""

import re
from collections.abc import Iterable

import numpy as np

from drone_sim.angles import warn_of_degrees
from drone_sim.errors import warn
from drone_sim.quantity import RADPS_PER_RPM, XYZ, Array
from drone_sim.simulation.batch import Batch

_ANGLE = re.compile(r'(attitude(\.\w+)?|setpoint\.(roll|pitch|yaw))$')
# Of the rotors' own speed. Past it, the air that they meet is far from what the model has.
_FASTEST_SPIN = 0.25


def check_angles(name: str, values: Iterable[float], place: str = '') -> None:
    """Nothing, unless `name` is that of an angle."""
    if _ANGLE.search(name):
        warn_of_degrees(f'{place}: {name}' if place else name, values)


def check_sensor_rates(batch: Batch) -> None:
    for kind in batch.models.sensors:
        rates = batch.tiles.read(f'{kind}.rate').max(axis=0)
        for index in np.flatnonzero(rates * batch.dt > 1 + 1e-9):
            warn(f'{batch.vehicle.sensors_of(kind)[index].prefixes[0]}.rate is {rates[index]:g} '
                 f'Hz, and a sensor samples at most once a step, which is {1 / batch.dt:g} Hz; '
                 'lower it, or use a shorter step.')


def check_height(z: Array | float, ground: Array) -> None:
    """A z of exactly 0 is the usual way to ask for a start on the ground."""
    if ((z < ground - 1e-6) & (z != 0)).any():
        warn('The start is below the ground, so the vehicle is raised onto it; z is up, and '
             'ground.height moves the ground.')


def check_spin(batch: Batch) -> bool:
    """Return whether there was a warning."""
    if any(rotor.feels_airflow for rotor in batch.vehicle.rotors):
        return False
    rates = abs(batch.state.angular_velocity)
    limit = _FASTEST_SPIN * batch.vehicle.hover_rpm.max(initial=0) * RADPS_PER_RPM or np.inf
    for index, axis in enumerate(XYZ):
        is_fast = (rates[:, index] > limit) & (rates[:, index] < 1e9)
        if is_fast.any() and not batch[f'drag.angular.{axis}'][is_fast].all():
            warn(f"The body spins at more than {limit:.0f} rad/s, a quarter of its rotors' speed, "
                 'and nothing damps that spin, as air would; set drag.angular, or give '
                 'the rotors their pitch.')
            return True
    return False
