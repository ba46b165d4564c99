"""Rigid transforms, as URDF writes them."""

import math
from dataclasses import dataclass, field

import numpy as np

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


def rotation_from_rpy(rpy: Array) -> Array:
    """Roll about x, then pitch about y, then yaw about z, all fixed axes."""
    (sr, sp, sy), (cr, cp, cy) = map(math.sin, rpy), map(math.cos, rpy)
    return np.array([
        [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr],
        [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr],
        [-sp, cp * sr, cp * cr],
    ])
