"""A lidar's ranges as points."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.quantity import Array
from drone_sim.vehicle.parts.optics import Optic

# With the names and the types that Velodyne's driver gives them, and the ray's column besides.
POINT = np.dtype([*((name, '<f4') for name in ('x', 'y', 'z', 'intensity')), ('ring', '<u2'),
                  ('column', '<u2'), ('time', '<f4')])


class Clouds:
    def __init__(self, lidar: Optic) -> None:
        scans, rows, columns = np.indices((lidar.scan_count, lidar.rows, lidar.columns))
        self._rays = np.empty(scans.shape, POINT)  # each at a range of 1, in a period of 1
        self._rays['column'], columns = columns, columns + scans * lidar.columns
        self._rays['x'], self._rays['y'], self._rays['z'] = lidar.directions(rows, columns)
        self._rays['ring'] = lidar.rings(rows, columns)
        self._rays['time'] = lidar.shares(rows, columns)

    def points(self, ranges: NDArray[np.float32], intensities: ArrayLike, scans: Array,
               periods: Array) -> NDArray[np.void]:
        """Each argument has a row for each vehicle."""
        points = self._rays.take(scans.astype(np.intp) % len(self._rays), axis=0)
        is_valid = np.isfinite(ranges)
        ranges = np.where(is_valid, ranges, np.float32('nan'))
        for axis in 'xyz':
            points[axis] *= ranges
        points['intensity'] = is_valid * intensities
        points['time'] *= periods.astype(np.float32)[:, None, None]
        return points
