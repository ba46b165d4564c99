"""The constants of cameras and lidars, and the trail of poses behind those that take time.

No step casts their rays.
"""

import math

from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Quaternion, Tile, Vector
from drone_sim.kernel.vectors import quaternion_product
from drone_sim.physics.model import Model, Part, Phase, Write, WriteRule
from drone_sim.physics.sensors.sampling import sensor_position_world
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.parts.optics import CAMERA_CONSTANTS, OPTIC_CONSTANTS, Optic

# A trail is a ring of knots. Each has its step or its age, a position and a quaternion.
KNOTS, KNOT_SIZE = 16, 8


def pose_of(tile: Tile, sensor: Tile, lane: int) -> tuple[Vector, Quaternion]:
    return (sensor_position_world(tile, sensor, lane),
            quaternion_product(tile.orientation[lane], sensor.body_from_sensor[lane]))


def times_of(tile: Tile, sensor: Tile, lane: int) -> tuple[float, float]:
    """From its first ray to its last, and that for which each is exposed."""
    if sensor.camera[lane] >= 0.0:
        camera = tile.cameras[int(sensor.camera[lane])]
        return camera.readout_time[lane], camera.exposure_time[lane]
    is_scanning = sensor.is_scanning[lane] > 0.0 and sensor.rate[lane] > 0.0
    return 1.0 / sensor.rate[lane] if is_scanning else 0.0, 0.0


def _lay_trails(tile: Tile, _: int) -> None:
    for sensor in tile.optics:
        for lane in range(tile.count):
            sweep, exposure = times_of(tile, sensor, lane)
            count, step = int(sensor.knot_count[lane]), tile.step_count[lane]
            newest = sensor.trail[(count - 1) % KNOTS * KNOT_SIZE, lane] if count else -math.inf
            if 0.0 < sweep + exposure <= (step - newest) * tile.dt * (KNOTS - 1):
                position, orientation = pose_of(tile, sensor, lane)
                knot = (step, *position, *orientation)
                for part in range(KNOT_SIZE):
                    sensor.trail[count % KNOTS * KNOT_SIZE + part, lane] = knot[part]
                sensor.knot_count[lane] = count + 1


def _cameras_of(vehicle: Vehicle) -> list[Optic]:
    return [optic for optic in vehicle.optics if optic.kind == 'camera']


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    optics, cameras = vehicle.optics, _cameras_of(vehicle)
    return {'optic.position': [optic.body_from_sensor.position for optic in optics],
            'optic.body_from_sensor': [optic.body_from_sensor.quaternion for optic in optics],
            'optic.camera': [cameras.index(optic) if optic in cameras else -1 for optic in optics],
            'optic.is_scanning': [optic.is_scanning for optic in optics],
            **{constant.field: [optic.constants[constant.attribute] for optic in owners]
               for constants, owners in ((OPTIC_CONSTANTS, optics), (CAMERA_CONSTANTS, cameras))
               for constant in constants}}


def _check_ranges(write: Write) -> None:
    if (write.tiles.read('optic.max_range') <= write.tiles.read('optic.min_range')).any():
        raise InputError("A camera's or lidar's max_range must be above its min_range; raise it.")


OPTICS = Model(
    parts=(Part('optic', 'optics', lambda vehicle: [(optic.prefix,) for optic in vehicle.optics]),
           Part('camera', 'cameras',
                lambda vehicle: [(camera.prefix,) for camera in _cameras_of(vehicle)])),
    quantities=(*OPTIC_CONSTANTS, *CAMERA_CONSTANTS),
    constants={'optic.position': 3, 'optic.body_from_sensor': 4, 'optic.camera': 1,
               'optic.is_scanning': 1},
    describe=_describe, rules=(WriteRule(('optic.min_range', 'optic.max_range'), _check_ranges),))
TRAILS = Model(
    _lay_trails, (Phase.AFTER, Phase.START),
    switches=('optic.is_scanning', 'camera.readout_time', 'camera.exposure_time'),
    state={'optic.knot_count': 1, 'optic.trail': KNOTS * KNOT_SIZE}, starts=True)
