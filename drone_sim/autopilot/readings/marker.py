"""Finding a marker in the image of a downward camera, as a companion computer would."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from drone_sim.autopilot.readings.device import Device
from drone_sim.errors import import_extra
from drone_sim.kernel.lanes import Vector
from drone_sim.physics.frames import swap_flu_frd
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance.markers import FAMILIES, Marker
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion
from drone_sim.world.world import Obstacle, World

_SMALLEST_PX = 6  # No detector reads a narrower marker.
_THRESHOLD_WINDOW_PX = 13
_CORNERS = np.array([[-0.5, 0.5, 0], [0.5, 0.5, 0], [0.5, -0.5, 0], [-0.5, -0.5, 0]])


class Sheet(NamedTuple):
    obstacle: Obstacle
    center: Array  # in the world, at time 0
    marker: Marker
    side: float  # of its black square


@functools.lru_cache(1)
def sheets_in(world: World | None) -> list[Sheet]:
    """The markers that face upward."""
    sheets = []
    for obstacle in world.obstacles if world else ():
        for shape in obstacle.visuals:
            marker = shape.material.texture if shape.material else None
            if isinstance(marker, Marker):
                normal = shape.pose.rotation[:, int(np.argmin(shape.size))]
                if abs(normal[2]) > math.sqrt(0.5):
                    sheets.append(Sheet(obstacle, shape.pose.position, marker,
                                        max(shape.size) * marker.share))
    return sheets


@functools.cache
def _detector(family: str) -> Callable[[Any], Any]:
    aruco = import_extra('cv2.aruco', 'markers')
    dictionary = aruco.getPredefinedDictionary(getattr(aruco, FAMILIES[family]))
    is_new = hasattr(aruco, 'ArucoDetector')  # since OpenCV 4.7
    settings = aruco.DetectorParameters() if is_new else aruco.DetectorParameters_create()
    # By default it tries three sizes, which takes three times as long.
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = _THRESHOLD_WINDOW_PX
    if is_new:
        return aruco.ArucoDetector(dictionary, settings).detectMarkers
    return functools.partial(aruco.detectMarkers, dictionary=dictionary, parameters=settings)


class MarkerCamera(Device):
    @functools.cached_property
    def _widest_rad(self) -> float:
        """From its axis to a corner of the image."""
        optic = self.optic
        ahead, left, up = optic.directions(np.array([[0], [optic.rows - 1]]),
                                           np.array([0, optic.columns - 1]))
        return float(np.nan_to_num(np.arctan2(np.hypot(left, up), ahead), nan=math.pi).max())

    def target(self) -> Vector | None:
        """Of the markers that it reads, the nearest: forward, right and down from the vehicle."""
        sheets = self._candidates()
        if not sheets:  # An image takes long, so none is made in vain.
            return None
        image = self.handle.image(self.optic.name, 'grey')[0]
        found = []
        for family in sorted({sheet.marker.family for sheet in sheets}):
            sides = {sheet.marker.number: sheet.side for sheet in sheets
                     if sheet.marker.family == family}
            squares, numbers, _ = _detector(family)(image)
            for index, square in enumerate(squares):
                if side := sides.get(int(numbers.flat[index])):
                    found.append(self._locate(square.reshape(4, 2).astype(float), side))
        return min(filter(None, found), key=lambda place: math.hypot(*place), default=None)

    def wanted_sheets(self) -> list[Sheet]:
        wanted = self.handle.latest('landing_target.id')
        return [sheet for sheet in sheets_in(self.handle.batch.engine.world)
                if wanted in (-1, sheet.marker.number)]

    def _candidates(self) -> list[Sheet]:
        """Those that may be in sight. What is seen of them is up to the image."""
        handle, lens, state = self.handle, self.optic.lens, self.handle.state
        assert lens
        camera = Pose(rotation_from_quaternion(state.orientation[0]),
                      state.position[0]) @ self.optic.body_from_sensor
        candidates = []
        for sheet in self.wanted_sheets():
            center = sheet.obstacle.displacement_at(handle.path_time).apply(sheet.center)
            ahead, left, up = (center - camera.position) @ camera.rotation
            if (math.atan2(math.hypot(left, up), ahead) < self._widest_rad
                    and sheet.side * lens.fx > _SMALLEST_PX * ahead):
                candidates.append(sheet)
        return candidates

    def _locate(self, corners_px: Array, side: float) -> Vector | None:
        cv2, lens = import_extra('cv2', 'markers'), self.optic.lens
        assert lens
        ahead, left, up = lens.rays(corners_px[:, 1], corners_px[:, 0])
        if not np.all(ahead > 0):
            return None
        ideal = np.column_stack([-left / ahead, -up / ahead])
        right, down, depth = cv2.solvePnP(side * _CORNERS, ideal, np.eye(3), None,
                                          flags=cv2.SOLVEPNP_IPPE_SQUARE)[2].ravel()
        if not depth > 0:
            return None
        place = self.nose_from_sensor.apply(np.array([depth, -right, -down]))
        return swap_flu_frd(tuple(place.tolist()))
