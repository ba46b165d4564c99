"""Rigid transforms, as URDF writes them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from drone_sim.kernel.lanes import Quaternion, Real, Vector
from drone_sim.quantity import Array


@dataclass(frozen=True, eq=False)
class Pose:
    """Takes points from a child frame to its parent: parent = rotation @ child + position."""

    rotation: Array = field(default_factory=lambda: np.eye(3))
    position: Array = field(default_factory=lambda: np.zeros(3))

    def __matmul__(self, child: 'Pose') -> 'Pose':
        return Pose(self.rotation @ child.rotation, self.apply(child.position))

    def apply(self, points: Array) -> Array:
        return points @ self.rotation.T + self.position

    @property
    def inverse(self) -> 'Pose':
        return Pose(self.rotation.T, -self.position @ self.rotation)

    @property
    def quaternion(self) -> Array:
        """The rotation as xyzw, with w not negative."""
        r, trace = self.rotation, np.trace(self.rotation)
        axis = np.array([r[2, 1] - r[1, 2], r[0, 2] - r[2, 0], r[1, 0] - r[0, 1]])
        # This is 4·q·qᵀ, and its largest row is the best-conditioned multiple of q.
        outer = np.block([[r + r.T + (1 - trace) * np.eye(3), axis[:, None]], [axis, 1 + trace]])
        row = outer[outer.diagonal().argmax()]
        return np.asarray(row / math.copysign(np.linalg.norm(row), row[3]))


def on_rows(function: Callable[..., Any], *arrays: Array) -> Array:
    """Apply one of the kernel's vector functions to arrays with a row per vehicle."""
    return np.stack(function(*(array.T for array in arrays)), axis=-1)


def is_rotation(matrix: Array) -> bool:
    """To the few digits that a file may give."""
    return np.allclose(matrix @ matrix.T, np.eye(3), atol=1e-3) and bool(np.linalg.det(matrix) > 0)


def rotation_from_rpy(rpy: Array) -> Array:
    """Roll about x, then pitch about y, then yaw about z, all fixed axes."""
    (sr, sp, sy), (cr, cp, cy) = map(math.sin, rpy), map(math.cos, rpy)
    return np.array([
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ])


def rotation_about(unit_axis: Array, angle: float) -> Array:
    return rotation_from_quaternion(np.append(np.sin(angle / 2) * unit_axis, np.cos(angle / 2)))


def rotation_along(direction: Array) -> Array:
    """One that takes z to this direction."""
    x, y, z = direction
    return rotation_from_rpy(np.array([0, math.atan2(math.hypot(x, y), z), math.atan2(y, x)]))


def quaternion_from_rpy(rpy: Array) -> Array:
    """From (..., 3) to (..., 4) xyzw."""
    halves = np.moveaxis(rpy, -1, 0) / 2
    (sr, sp, sy), (cr, cp, cy) = np.sin(halves), np.cos(halves)
    return np.stack([sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy,
                     cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy], axis=-1)


def rotation_from_quaternion(quaternion: Array) -> Array:
    return rotation_from_rpy(rpy_from_quaternion(quaternion))


def _half_angles(q: Quaternion) -> Quaternion:
    """As complex numbers, a + bi and c + di have the angles (yaw + roll)/2 and (yaw - roll)/2."""
    x, y, z, w = q
    # That stays accurate up to a pitch of 90°, where one is zero but for the tiny term.
    return w - y + 1e-150, z + x, w + y + 1e-150, z - x


def heading(q: Quaternion) -> tuple[Real, Real]:
    """The y and the x of a vector whose angle is the yaw."""
    a, b, c, d = _half_angles(q)
    return b * c + a * d, a * c - b * d


def euler_angles(q: Any, atan2: Callable[..., Real], hypot: Callable[..., Real]) -> Vector:
    """Roll, pitch and yaw from x, y, z and w, which may be anything that has arithmetic."""
    a, b, c, d = _half_angles(q)
    return (atan2(b * c - a * d, a * c + b * d),
            atan2(hypot(c, d), hypot(a, b)) * 2.0 - math.pi / 2, atan2(*heading(q)))


def rpy_from_quaternion(quaternions: Array) -> Array:
    """From (..., 4) xyzw to (..., 3)."""
    return np.stack(euler_angles(np.moveaxis(quaternions, -1, 0), np.arctan2, np.hypot), axis=-1)
