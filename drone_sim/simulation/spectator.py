"""A camera that follows one vehicle from outside, and shows it and its target in its world."""

import functools

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel import native as compiler
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.geometry.scene_tables import Trees, scene_tables
from drone_sim.physics.geometry.tables import SCENE_TABLES
from drone_sim.physics.sensors import casting, optics
from drone_sim.physics.sensors.ray_tiles import ray_tiles
from drone_sim.quantity import Array
from drone_sim.simulation.simulation import Simulation
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.geometry.shapes import Shape, shapes_of
from drone_sim.vehicle.parts.contact import collision_shapes, seen_shapes
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, Optic
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy
from drone_sim.world import Obstacle, World

_ROWS, _COLUMNS, _HALF_VIEW_RAD, _RANGE_M = 360, 480, 0.47, 1000.0
_WORLD_FROM_CAMERA = rotation_from_rpy(np.array([0, 0.35, 0.6]))  # It looks along its x.
_TARGET_COLOR = (0.1, 0.75, 0.25, 1.0)
_NO_DEPTHS, _NO_COLORS = np.zeros((0, 1), np.float32), np.zeros((0, 1), np.uint8)


def _camera(rows: int, columns: int) -> Tiles:
    view = (_HALF_VIEW_RAD, -_HALF_VIEW_RAD)
    return ray_tiles(Optic('camera', '', '', Pose(), rows, columns, view, (0.0, 0.0), {}, ()))


class Spectator:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._trees: Trees = {}  # of the vehicle's meshes

    def __reduce__(self) -> tuple[object, ...]:
        return Spectator, (self._simulation,)

    @functools.cached_property
    def _cameras(self) -> tuple[Tiles, Tiles]:
        """The picture's rays, and a single one."""
        return _camera(_ROWS, _COLUMNS), _camera(1, 1)

    @functools.cached_property
    def _shapes(self) -> list[Shape]:
        vehicle = self._simulation.vehicle
        return seen_shapes(vehicle.source, shapes_of(vehicle, 'visual'), collision_shapes(vehicle))

    def picture(self, index: int, target: Array) -> NDArray[np.uint8]:
        """In red, green and blue. It is black for a vehicle that has diverged."""
        state, (rays, one_ray) = self._simulation.state, self._cameras
        position, size = state.position[index], radius_of(self._simulation.vehicle)
        colors = np.zeros((_ROWS, _COLUMNS, 3), np.uint8)
        if not (abs(np.array([*position, *state.orientation[index], *target])) < 1e9).all():
            return colors
        # Far enough back to show the target, unless the vehicle would become a dot.
        back = float(np.clip(3.5 * np.linalg.norm(target - position), 5 * size, 25 * size))
        # And in front of any wall that stands between.
        to_wall = np.zeros((1, 1), np.float32)
        self._cast(one_ray, index, Pose(-_WORLD_FROM_CAMERA, position), -1, to_wall, _NO_COLORS)
        back = min(back, 0.95 * to_wall.item())

        body = Pose(rotation_from_quaternion(state.orientation[index]), position)
        ball = Shape('sphere', (0.03 * back,) * 3, Pose(position=target), _TARGET_COLOR)
        root = self._show(rays, (ball, *(shape.moved(body) for shape in self._shapes)))
        camera = Pose(_WORLD_FROM_CAMERA, position - back * _WORLD_FROM_CAMERA[:, 0])
        self._cast(rays, index, camera, root, _NO_DEPTHS, colors.reshape(1, -1))
        return colors

    def _show(self, rays: Tiles, shapes: tuple[Shape, ...]) -> int:
        """Put them where a sensor has the other vehicles, and return the root of their tree."""
        scene = scene_tables([World('', (Obstacle('', (), shapes),))],
                             lambda obstacle: obstacle.visuals, self._trees)
        self._trees = scene.trees
        for name in SCENE_TABLES:
            rays.set_table(f'crowd_{name}', scene.by_name[name])
        return int(scene.by_name['layouts'][0, 0])

    def _cast(self, rays: Tiles, index: int, camera: Pose, root: int,
              depths: NDArray[np.float32], colors: NDArray[np.uint8]) -> None:
        batch, view = self._simulation.batch, np.zeros((1, optics.VIEW_COLUMNS))
        for name, table in batch.engine.surroundings.visible.by_name.items():
            rays.set_table(name, table)
        view[0, :optics.GROUND] = *camera.position, *camera.rotation.T.flat
        view[0, optics.GROUND] = batch.tiles.value('ground_height', index)
        view[0, optics.LAYOUT] = batch.tiles.value('world_layout', index)
        view[0, optics.TIME] = batch.tiles.value('world_steps', index) * batch.dt
        view[0, optics.MAX_RANGE] = _RANGE_M
        labels = np.zeros((0, 1), np.uint16)
        arguments = compiler.for_kernel(rays), view, root, 0, ALL_VISIBLE, depths, labels, colors
        compiler.entry_point(casting.cast, *arguments)(*arguments)
