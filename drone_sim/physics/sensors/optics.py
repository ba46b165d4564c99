"""The constants of cameras and lidars, and where they look from. No step casts their rays."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH, Tile
from drone_sim.kernel.vectors import quaternion_product, rotate
from drone_sim.physics.geometry.tables import set_columns
from drone_sim.physics.model import Model, Part, Write, WriteRule
from drone_sim.physics.sensors.sampling import sensor_position_world
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import OPTIC_CONSTANTS

# views: a row for each vehicle that looks.
ORIGIN, VIEW_AXES = 0, 3
GROUND, LAYOUT, TIME, MIN_RANGE, MAX_RANGE, NOISE, BIAS, KEY, STEP, VIEWER = range(12, 22)
VIEW_COLUMNS = 22


def aim(tiles: Sequence[Tile], chosen: Indices, index: int, first_owner: int,
        views: Array) -> None:
    for view in range(len(chosen)):
        tile, lane = tiles[chosen[view] // WIDTH], chosen[view] % WIDTH
        sensor = tile.optics[index]
        q = quaternion_product(tile.orientation[lane], sensor.body_from_sensor[lane])
        set_columns(views, view, ORIGIN, (
            *sensor_position_world(tile, sensor, lane), *rotate(q, (1.0, 0.0, 0.0)),
            *rotate(q, (0.0, 1.0, 0.0)), *rotate(q, (0.0, 0.0, 1.0)), tile.ground_height[lane],
            tile.world_layout[lane], tile.world_steps[lane] * tile.dt, sensor.min_range[lane],
            sensor.max_range[lane], sensor.noise[lane], sensor.bias[lane], tile.random_key[lane],
            tile.step_count[lane], first_owner + chosen[view]))


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    optics = vehicle.optics
    return {'optic.position': [optic.body_from_sensor.position for optic in optics],
            'optic.body_from_sensor': [optic.body_from_sensor.quaternion for optic in optics],
            **{constant.field: [optic.constants[constant.attribute] for optic in optics]
               for constant in OPTIC_CONSTANTS}}


def _check_ranges(write: Write) -> None:
    if (write.tiles.read('optic.max_range') <= write.tiles.read('optic.min_range')).any():
        raise InputError("A camera's or lidar's max_range must be above its min_range; raise it.")


OPTICS = Model(
    parts=(Part('optic', 'optics',
                lambda vehicle: [(optic.prefix,) for optic in vehicle.optics]),),
    quantities=OPTIC_CONSTANTS, constants={'optic.position': 3, 'optic.body_from_sensor': 4},
    describe=_describe, rules=(WriteRule(('optic.min_range', 'optic.max_range'), _check_ranges),))
