"""A camera that follows one vehicle from outside, and shows it and its target in its world."""

import functools
import threading

import numpy as np
from numpy.typing import NDArray

from drone_sim.kernel import native
from drone_sim.kernel.tiles import Tiles
from drone_sim.physics.geometry.scene_tables import Meshes, Trees, scene_tables
from drone_sim.physics.geometry.tables import SCENE_TABLES
from drone_sim.physics.sensors import casting, optics
from drone_sim.physics.sensors.ray_tiles import ray_tiles
from drone_sim.quantity import Array
from drone_sim.simulation.batch import Batch
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.geometry.drawing import radius_of
from drone_sim.vehicle.geometry.shapes import Shape, shapes_of
from drone_sim.vehicle.parts.contact import collision_shapes, seen_shapes
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, Optic
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion, rotation_from_rpy
from drone_sim.world import Obstacle, World

_ROWS, _COLUMNS, _VIEW_RAD, _RANGE_M = 360, 480, (0.47, -0.47), 1000.0
_WORLD_FROM_CAMERA = rotation_from_rpy(np.array([0, 0.35, 0.6]))  # It looks along its x.
_TARGET_COLOR = (0.1, 0.75, 0.25, 1.0)


def picture(batch: Batch, index: int, target: Array) -> NDArray[np.uint8]:
    """In red, green and blue. It is black for a vehicle that has diverged."""
    position, orientation = batch.state.position[index], batch.state.orientation[index]
    if not (abs(np.hstack([position, orientation, target])) < 1e9).all():
        return np.zeros((_ROWS, _COLUMNS, 3), np.uint8)
    # Far enough back to show the target, unless the vehicle would become a dot or be hidden.
    size = radius_of(batch.vehicle)
    to_wall, _ = _cast(batch, index, Pose(-_WORLD_FROM_CAMERA, position), [], 1, 1)
    back = float(np.clip(3.5 * np.linalg.norm(target - position), 5 * size, 25 * size))
    back = min(back, 0.95 * to_wall.item())
    body = Pose(rotation_from_quaternion(orientation), position)
    shapes = [shape.moved(body) for shape in _appearance(batch.vehicle)[0]]
    shapes.append(Shape('sphere', (0.03 * back,) * 3, Pose(position=target), _TARGET_COLOR))
    camera = Pose(_WORLD_FROM_CAMERA, position - back * _WORLD_FROM_CAMERA[:, 0])
    return _cast(batch, index, camera, shapes, _ROWS, _COLUMNS)[1].reshape(_ROWS, _COLUMNS, 3)


@functools.lru_cache(8)
def _appearance(vehicle: Vehicle) -> tuple[list[Shape], Trees]:
    shapes = seen_shapes(vehicle.source, shapes_of(vehicle, 'visual'), collision_shapes(vehicle))
    return shapes, Meshes(shapes, {}).trees


@functools.lru_cache(8)
def _rays(rows: int, columns: int, thread: int) -> Tiles:
    """Casting works in them, so threads cannot share them."""
    return ray_tiles(Optic('camera', '', '', Pose(), rows, columns, _VIEW_RAD, (0, 0), {}, ()))


def _cast(batch: Batch, index: int, camera: Pose, shapes: list[Shape], rows: int,
          columns: int) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """The depths and colours of its world, with the shapes where a sensor has other vehicles."""
    rays = _rays(rows, columns, threading.get_ident())
    for name, table in batch.engine.surroundings.visible.by_name.items():
        rays.set_table(name, table)
    added = scene_tables([World('', (Obstacle('', (), ()),))], lambda _: shapes,
                         _appearance(batch.vehicle)[1]).by_name
    for name in SCENE_TABLES:
        rays.set_table(f'crowd_{name}', added[name])
    view = np.zeros((1, optics.VIEW_COLUMNS))
    view[0, :optics.GROUND] = *camera.position, *camera.rotation.T.flat
    view[0, optics.GROUND] = batch.tiles.value('ground_height', index)
    view[0, optics.LAYOUT] = batch.tiles.value('world_layout', index)
    view[0, optics.TIME] = batch.tiles.value('world_steps', index) * batch.dt
    view[0, optics.MAX_RANGE] = _RANGE_M
    depths = np.empty((1, rows * columns), np.float32)
    colors, no_labels = np.empty((1, 3 * depths.size), np.uint8), np.empty((0, 1), np.uint16)
    root = int(added['layouts'][0, 0])
    arguments = native.for_kernel(rays), view, root, 0, ALL_VISIBLE, depths, no_labels, colors
    native.entry_point(casting.cast, *arguments)(*arguments)
    return depths, colors
