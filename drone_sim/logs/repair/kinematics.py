"""Derivatives of logged motion, on arrays with a row per sample of an even grid."""

import numpy as np

from drone_sim.errors import import_extra
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.quantity import Array
from drone_sim.vehicle.pose import on_rows


def smoothed(values: Array, period: float, width_s: float) -> Array:
    return import_extra('scipy.ndimage', 'fit').gaussian_filter1d(
        values, width_s / period, axis=0, mode='nearest')


def derivative(values: Array, period: float) -> Array:
    return np.gradient(values, period, axis=0)


def unit_rows(quaternions: Array) -> Array:
    return quaternions / np.maximum(np.linalg.norm(quaternions, axis=-1, keepdims=True), 1e-9)


def rotation_between(first: Array, second: Array) -> Array:
    """The quaternion first⁻¹·second."""
    x, y, z, w = np.moveaxis(first, -1, 0)
    return np.stack(quaternion_product((-x, -y, -z, w), tuple(np.moveaxis(second, -1, 0))),
                    axis=-1)


def body_rate(orientation: Array, period: float) -> Array:
    return 2 * rotation_between(orientation, derivative(orientation, period))[:, :3]


def lever_arm_acceleration(rate: Array, angular_acceleration: Array, offset: Array) -> Array:
    """What the body's rotation adds to the acceleration of a point at this offset."""
    return np.cross(angular_acceleration, offset) + np.cross(rate, np.cross(rate, offset))


def integrated_attitude(times: Array, rates: Array) -> Array:
    """From level, at any times."""
    halves = np.diff(times, prepend=times[0])[:, None] * (rates + np.roll(rates, 1, axis=0)) / 4
    angles = np.linalg.norm(halves, axis=1, keepdims=True)
    attitudes = np.hstack([halves * np.sinc(angles / np.pi), np.cos(angles)])
    # A running product, in passes that each double the span.
    for span in 2**np.arange(len(times).bit_length()):
        attitudes[span:] = on_rows(quaternion_product, attitudes[:-span], attitudes[span:])
    return attitudes
