"""What every reader of meshes gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from drone_sim.quantity import Array, Indices


class Indexed(NamedTuple):
    values: Array
    indices: Indices  # (triangles, 3 corners)


@dataclass(frozen=True, eq=False)
class Part:
    """Triangles of one material, placed once. All but the transform is as the file has it."""

    points: Indexed
    transform: Array = field(default_factory=lambda: np.eye(4))
    material: str = ''  # what the file knows it by
    coordinates: Mapping[int, Indexed] = field(default_factory=dict)  # by the number of the set
    normals: Indexed | None = None
    colors: Indexed | None = None

    def __len__(self) -> int:
        return len(self.points.indices)

    def at_corners(self, indexed: Indexed) -> Array:
        """A mirrored triangle would face inwards unless its corners were reversed."""
        is_mirrored = np.linalg.det(self.transform[:3, :3]) < 0
        indices = indexed.indices[:, ::-1] if is_mirrored else indexed.indices
        return np.asarray(indexed.values, float)[indices]

    def triangles(self) -> Array:
        placed = self.points.values @ self.transform[:3, :3].T + self.transform[:3, 3]
        return self.at_corners(Indexed(placed, self.points.indices))
