"""A firmware's motors as the description's rotors: which is which, and their speeds."""

from typing import NamedTuple

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.logs.recording import Signal
from drone_sim.physics.models.rotor.esc import rpm_of_throttle
from drone_sim.quantity import Array
from drone_sim.vehicle import Vehicle

_MOST_MISFIT = 0.45  # of the largest torque; a hexacopter's X is 0.5 from its plus


class Rotors(NamedTuple):
    """The fields of a `Recording` that are about them, in its order."""

    rpm: Signal
    names: list[str]
    is_commanded: bool = False
    are_all_logged: bool = False
    commands: Signal | None = None


def _scaled(torques: Array) -> Array:
    torques = torques - torques.mean(axis=0)
    return torques / np.maximum(abs(torques).max(axis=0), 1e-300)


def rotor_order(torques: Array | None, vehicle: Vehicle, notes: list[str]) -> list[int]:
    """Return the motor, from 0, of each rotor.

    `torques` is (motors, 3): how the firmware takes each to turn the body about our axes, in any
    unit for each axis. The last column is zero if the spins are not known.
    """
    as_numbered = list(range(len(vehicle.rotors)))
    if torques is None:
        notes.append('It does not show where its motors are, so motor 1 is taken as rotor 0, and '
                     'so on.')
        return as_numbered
    ours, theirs = _scaled(vehicle.allocation[3:].T), _scaled(torques)
    distance = np.linalg.norm(ours[:, None, :2] - theirs[:, :2], axis=2)
    is_opposed = np.outer(ours[:, 2], theirs[:, 2]) < -0.1
    # The spin tells a coaxial pair apart, and failing that the numbers do.
    order = import_extra('scipy.optimize', 'fit').linear_sum_assignment(
        distance + 0.3 * is_opposed - 0.01 * np.eye(len(ours)))[1].tolist()
    if distance[as_numbered, order].max() > _MOST_MISFIT:
        notes.append("Its motors are not laid out as the description's rotors are, so motor 1 is "
                     'taken as rotor 0, and so on; check the description.')
        return as_numbered
    if order != as_numbered:
        notes.append("By their places, the description's rotors are its motors "
                     f'{", ".join(str(motor + 1) for motor in order)}.')
    if len(opposed := np.flatnonzero(is_opposed[as_numbered, order])):
        notes.append(f'Rotors {", ".join(map(str, opposed))} spin the other way in its firmware '
                     'than in the description, which spoils the yaw; check their spins.')
    return order


def mixer_of(demands: Array, outputs: Array) -> tuple[Array, float]:
    """Return the matrix from a controller's demands to its outputs, and the share of a typical
    change of the outputs that it explains. Changes leave out offsets and slow drift."""
    causes, effects = np.diff(demands, axis=0), np.diff(outputs, axis=0)
    causes, effects = causes[moves := effects.any(axis=1)], effects[moves]
    if len(causes) < 20 or np.linalg.matrix_rank(causes) < causes.shape[1]:
        return np.zeros((demands.shape[1], outputs.shape[1])), 0.0
    errors = sizes = np.linalg.norm(effects, axis=1)
    for _ in range(10):  # Where the outputs saturate, the errors are large, and count for less.
        weights = 1 / np.hypot(errors, np.median(errors) + 1e-12)[:, None]
        mixer = np.linalg.lstsq(weights * causes, weights * effects, rcond=None)[0]
        errors = np.linalg.norm(effects - causes @ mixer, axis=1)
    return mixer, float(1 - np.median(errors / sizes))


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
