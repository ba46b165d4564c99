"""A camera that follows one vehicle from outside, and shows it and its target in its world."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel.lanes import WIDTH
from drone_sim.kernel.uncompiled import PythonTiles
from drone_sim.physics.geometry import tables
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array
from drone_sim.simulation.batch import Batch
from drone_sim.simulation.imaging.crowd import Crowd, appearance_of
from drone_sim.simulation.imaging.renderer import Renderer
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.geometry.shapes import Shape
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, Optic, pinhole_camera
from drone_sim.vehicle.pose import Pose, rotation_from_rpy

_CAMERA, _PROBE = pinhole_camera(360, 480, 0.94), pinhole_camera(1, 1, 0.94)
_RANGE_M, _NO_VEHICLE = 1000.0, -2
_AHEAD = Pose(rotation_from_rpy(np.array([0, 0.35, 0.6])))  # It looks along its x.
_BACK = Pose(_AHEAD.rotation * (-1, -1, 1))
_TARGET = Shape('sphere', (1.0, 1.0, 1.0), color=(0.1, 0.75, 0.25, 1.0))


class Spectator:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._renderer = batch, Renderer(1)
        self._crowd = Crowd([appearance_of(batch.vehicle), [_TARGET]])

    def picture(self, index: int, target: Array) -> NDArray[np.uint8]:
        """In red, green and blue. It is black for a vehicle that has diverged."""
        state, size = self._batch.state, radius_of(self._batch.vehicle)
        position, orientation = state.position[index], state.orientation[index]
        if not (abs(np.hstack([position, orientation, target])) < 1e9).all():
            return np.zeros((_CAMERA.rows, _CAMERA.columns, 3), np.uint8)
        # Far enough back to show the target, unless the vehicle would become a dot or be hidden.
        back = float(np.clip(3.5 * np.linalg.norm(target - position), 5 * size, 25 * size))
        back = min(back, 0.95 * self._cast(index, _PROBE, position, _BACK, -1, 'depth').item())
        radius = 0.015 * back
        self._crowd.in_body[1][0, tables.HALF:tables.ROOT] = np.repeat([radius, 1 / radius], 3)
        self._crowd.place([(position[None], orientation[None]),
                           (np.array([target], float), Pose().quaternion[None])])
        return self._cast(index, _CAMERA, position - back * _AHEAD.rotation[:, 0], _AHEAD,
                          self._crowd.root, 'color')

    def _cast(self, index: int, camera: Optic, position: Array, turn: Pose, crowd_root: int,
              kind: str) -> NDArray[Any]:
        view, lane = np.zeros((1, views.COLUMNS)), index % WIDTH
        tile = PythonTiles(self._batch.tiles)[index // WIDTH]
        views.describe_world(tile, lane, ALL_VISIBLE, _NO_VEHICLE, crowd_root, view, 0)
        view[0, [views.MAX_RANGE, views.EXPOSURE]] = _RANGE_M, 1
        view[0, views.POSITION:][:7] = *position, *turn.quaternion
        views.describe_light(tile, lane, view, 0)
        return self._renderer.render(self._batch.engine.surroundings, self._crowd, camera, view,
                                     [kind], False)[kind][0]
