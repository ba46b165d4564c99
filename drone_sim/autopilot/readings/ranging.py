"""Range finders, and a lidar's scan as the distance to the nearest thing in each direction."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from drone_sim.autopilot.readings.device import Device
from drone_sim.quantity import Array
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion

# MAV_SENSOR_ORIENTATION. From 0 to 7 they are level, in eighths of a turn to the right.
UP, DOWN = 24, 25
_DIRECTIONS = {UP: (0.0, 0.0, 1.0), DOWN: (0.0, 0.0, -1.0), **{
    eighth: (math.cos(eighth * math.pi / 4), -math.sin(eighth * math.pi / 4), 0.0)
    for eighth in range(8)}}
MOST_MISALIGNMENT_DEG = 10

SECTORS, SECTOR_DEG = 72, 5
UNSEEN_CM = 65535
_FURTHEST_CM = 65000
_LEVEL_RAD = math.radians(5)  # Steeper rays would mostly meet the ground.
_GROUND_MARGIN_M = 0.3


def centimetres(metres: float) -> int:
    """As far as MAVLink's 16 bits hold them."""
    return round(min(100 * metres, _FURTHEST_CM))


def orientation_of(nose_from_sensor: Pose) -> int | None:
    """MAVLink's number for the way in which a sensor looks, if there is one."""
    for number, direction in _DIRECTIONS.items():
        if nose_from_sensor.rotation[:, 0] @ direction > math.cos(
                math.radians(MOST_MISALIGNMENT_DEG)):
            return number
    return None


class RangeFinder(Device):
    """Or a lidar with one ray, which is how Gazebo's models have one."""

    @functools.cached_property
    def orientation(self) -> int | None:
        return orientation_of(self.nose_from_sensor)

    @property
    def delay_ms(self) -> float:
        return 0.0 if self.kind == 'optic' else super().delay_ms

    def distance(self) -> float:
        """Infinite outside its limits, and NaN if it has failed or is off."""
        if not self['rate']:
            return math.nan
        if self.kind == 'optic':
            return float(self.handle.ranges(self.optic.name).item())
        return float(self['range'])


class Lidar(Device):
    @functools.cached_property
    def seen_sectors(self) -> NDArray[np.intp]:
        """Those into which it has a level ray."""
        optic = self.optic
        rows, columns = np.indices((optic.rows, optic.columns * optic.scan_count))
        rays = np.stack(optic.directions(rows, columns), -1).reshape(-1, 3)
        return np.unique(_sectors_of(self._level(rays)))

    def distances_cm(self) -> list[int]:
        """As OBSTACLE_DISTANCE has them: clockwise from the nose, and past the limit if free."""
        scan = self.handle.batch.imaging.scan(self.optic, self.handle.chosen, ('depth',))[1]
        points = self._level(np.column_stack([scan[axis].ravel() for axis in 'xyz']))
        points += self.nose_from_sensor.position
        points = points[self._are_off_the_ground(points)]
        furthest = centimetres(self['max_range'])
        distances = np.full(SECTORS, float(UNSEEN_CM))
        distances[self.seen_sectors] = furthest + 1
        hits = np.clip(100 * np.hypot(points[:, 0], points[:, 1]),
                       max(centimetres(self['min_range']), 1), furthest)
        np.minimum.at(distances, _sectors_of(points), hits)
        return list(distances.round().astype(int).tolist())

    def _are_off_the_ground(self, points: Array) -> NDArray[np.bool_]:
        """A tilted vehicle's rays meet the surface that is below it, which is no obstacle."""
        handle, state = self.handle, self.handle.state
        up_body = rotation_from_quaternion(state.orientation[0])[2]
        up_nose = self.nose_from_sensor.rotation @ self.optic.body_from_sensor.rotation.T @ up_body
        height = handle.height_over_surface
        return np.asarray(height + points @ up_nose > min(_GROUND_MARGIN_M, height / 2))

    def _level(self, vectors: Array) -> Array:
        """Of those in its own frame, the level ones, in the nose's axes. NaN is not level."""
        turned = vectors @ self.nose_from_sensor.rotation.T
        run = np.hypot(turned[:, 0], turned[:, 1])
        return np.asarray(turned[abs(turned[:, 2]) <= math.tan(_LEVEL_RAD) * run])


def _sectors_of(vectors: Array) -> NDArray[np.intp]:
    bearings = np.degrees(np.arctan2(-vectors[:, 1], vectors[:, 0]))
    return np.asarray(np.floor(bearings / SECTOR_DEG + 0.5), np.intp) % SECTORS
