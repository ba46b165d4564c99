"""Which way each ray of a lidar points, and when in the scan it is taken."""

import math
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import Array, Indices


@dataclass(frozen=True, eq=False)
class Grid:
    """Rows of rays, with a laser for each row."""

    azimuths: Array  # of the columns, rising
    elevations: Array  # of the rows, rising
    spin: str = ''  # 'ccw' or 'cw', as seen from above; without one, all are taken at once

    @property
    def scan_count(self) -> int:
        return 1

    def angles(self, rows: Indices, columns: Indices) -> tuple[Array, Array]:
        return self.azimuths[columns], self.elevations[rows]

    def shares(self, columns: Indices) -> Array:
        if not self.spin:
            return np.zeros(())
        start = self.azimuths[0 if self.spin == 'ccw' else -1]
        return np.minimum(abs(self.azimuths[columns] - start) / math.tau, 1)

    def rings(self, rows: Indices, columns: Indices) -> Indices:
        return rows


@dataclass(frozen=True, eq=False)
class Pattern:
    """A table of rays, of which each scan takes the next few. After its end comes its start."""

    azimuths: Array
    elevations: Array
    lasers: Indices
    rays_per_scan: int

    @property
    def scan_count(self) -> int:
        return math.ceil(len(self.azimuths) / self.rays_per_scan)

    def angles(self, rows: Indices, columns: Indices) -> tuple[Array, Array]:
        return self.azimuths.take(columns, mode='wrap'), self.elevations.take(columns, mode='wrap')

    def shares(self, columns: Indices) -> Array:
        return columns % self.rays_per_scan / self.rays_per_scan

    def rings(self, rows: Indices, columns: Indices) -> Indices:
        return self.lasers.take(columns, mode='wrap')
