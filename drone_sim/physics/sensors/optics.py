"""The constants of cameras and lidars, and where they look from. No step casts their rays."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import WIDTH, Tile
from drone_sim.kernel.vectors import point_position, quaternion_product, rotate, subtract
from drone_sim.physics.geometry.bodies import in_lane, layout_of, quaternion_in_lane
from drone_sim.physics.geometry.tables import set_vector
from drone_sim.physics.model import Model, Part, Write, WriteRule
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
        sensor, q = tile.optics[index], quaternion_in_lane(tile.orientation, lane)
        set_vector(views, view, ORIGIN, point_position(
            in_lane(tile.position_world, lane), q,
            subtract(in_lane(sensor.position, lane), in_lane(tile.center_of_mass, lane))))
        q = quaternion_product(q, quaternion_in_lane(sensor.body_from_sensor, lane))
        set_vector(views, view, VIEW_AXES, rotate(q, (1.0, 0.0, 0.0)))
        set_vector(views, view, VIEW_AXES + 3, rotate(q, (0.0, 1.0, 0.0)))
        set_vector(views, view, VIEW_AXES + 6, rotate(q, (0.0, 0.0, 1.0)))
        numbers = (tile.ground_height[lane], float(layout_of(tile, lane)),
                   tile.world_steps[lane] * tile.dt, sensor.min_range[lane],
                   sensor.max_range[lane], sensor.noise[lane], sensor.bias[lane],
                   tile.random_key[lane], tile.step_count[lane], float(first_owner + chosen[view]))
        for part in range(VIEW_COLUMNS - GROUND):
            views[view, GROUND + part] = numbers[part]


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
