"""All that a cast needs to know of a sensor and its vehicle, as a row of numbers: a view."""

import math
from collections.abc import Sequence

from drone_sim.kernel.lanes import WIDTH, Tile, Vector, floor
from drone_sim.kernel.vectors import (
    add_scaled,
    add_scaled_quaternion,
    normalized,
    rotate,
    rotate_back,
    subtract,
)
from drone_sim.physics.geometry.tables import Axes, set_columns, vector_at
from drone_sim.physics.models.contact.impulses import turned
from drone_sim.physics.sensors.optics import KNOT_SIZE, KNOTS, pose_of, times_of
from drone_sim.physics.sensors.sampling import samples_taken, sensor_velocity_world
from drone_sim.quantity import Array, Indices

# All that a shadow map depends on: the layout, the sensor's visibility mask, the way to the sun,
# how far that leans along x and y for each metre up, and the middle of the map's region.
LAYOUT, MASK, SUN, LEAN, REGION = 0, 1, 2, 5, 7
# The rest of the light. SHADOW_MAP is 0 for no shadows.
SHADOW_MAP, SUNSHINE, AMBIENT, FOG = range(9, 13)
# The ground's height, the world's time, the vehicle's number in the crowd, and the crowd's tree.
GROUND, TIME, VIEWER, CROWD_ROOT = range(13, 17)
# The sensor. SCAN counts its samples. KEY, STEP and CHANNEL give its noise.
(MIN_RANGE, MAX_RANGE, NOISE, BIAS, SWEEP_TIME, EXPOSURE_TIME, SCAN, EXPOSURE, PIXEL_NOISE,
 KEY, STEP, CHANNEL) = range(17, 29)
# Its pose now, and then its trail, as knots of rising age.
POSES, POSITION = 29, 30
COLUMNS = POSES + (KNOTS + 1) * KNOT_SIZE

_REGION_M = 1024.0


def describe_world(tile: Tile, lane: int, mask: int, viewer: int, crowd_root: int, views: Array,
                   view: int) -> None:
    set_columns(views, view, LAYOUT, (tile.world_layout[lane], mask, 0.0, 0.0, 0.0))
    set_columns(views, view, GROUND, (tile.ground_height[lane], tile.world_steps[lane] * tile.dt,
                                      viewer, crowd_root))


def _region(place: float) -> float:
    return _REGION_M * floor(place / _REGION_M + 0.5)


def describe_light(tile: Tile, lane: int, views: Array, view: int) -> None:
    """The view has its pose already."""
    azimuth, elevation = tile.sun_azimuth[lane], tile.sun_elevation[lane]
    level, rise = math.cos(elevation), math.sin(elevation)
    sun = level * math.cos(azimuth), level * math.sin(azimuth), rise
    lean_x, lean_y = sun[0] / max(rise, 0.01), sun[1] / max(rise, 0.01)
    x, y, z = vector_at(views, view, POSITION)
    set_columns(views, view, SUN, (
        *sun, lean_x, lean_y, _region(x - z * lean_x), _region(y - z * lean_y),
        tile.sun_shadows[lane], tile.sun_intensity[lane] if elevation > 0.0 else 0.0,
        tile.light_ambient[lane], tile.fog_density[lane]))


def _describe_trail(tile: Tile, sensor: Tile, lane: int, duration: float, views: Array,
                    view: int) -> None:
    """Before its first knot, the vehicle is taken to have moved as it does now."""
    age, (position, q) = 0.0, pose_of(tile, sensor, lane)
    newest, knot = int(sensor.knot_count[lane]) - 1, 0
    velocity = sensor_velocity_world(tile, sensor, lane)
    rate = rotate_back(sensor.body_from_sensor[lane], tile.rate_body[lane])
    while True:
        set_columns(views, view, POSES + knot * KNOT_SIZE, (age, *position, *q))
        knot += 1
        if age >= duration or knot > KNOTS:
            return
        age_before = age
        while age == age_before and newest >= max(int(sensor.knot_count[lane]) - KNOTS, 0):
            first, trail = newest % KNOTS * KNOT_SIZE, sensor.trail
            knot_age = (tile.step_count[lane] - trail[first, lane]) * tile.dt
            if knot_age > age + duration:  # It was laid before the sensor's times were changed.
                break
            age, newest = knot_age, newest - 1
            position = trail[first + 1, lane], trail[first + 2, lane], trail[first + 3, lane]
            q = (trail[first + 4, lane], trail[first + 5, lane], trail[first + 6, lane],
                 trail[first + 7, lane])
        if age == age_before:
            lapse = duration / (KNOTS - 1)
            age, position = age + lapse, add_scaled(position, -lapse, velocity)
            q = turned(q, rate, -lapse)


def aim(tiles: Sequence[Tile], chosen: Indices, index: int, channel: int, mask: int,
        first_owner: int, crowd_root: int, with_light: bool, views: Array) -> bool:
    """Return whether the sensor of any of them takes time."""
    takes_time = False
    for view in range(len(chosen)):
        tile, lane = tiles[chosen[view] // WIDTH], chosen[view] % WIDTH
        sensor, key, step = tile.optics[index], tile.random_key[lane], tile.step_count[lane]
        (sweep, exposure_time), exposure, pixel_noise = times_of(tile, sensor, lane), 1.0, 0.0
        if sensor.camera[lane] >= 0.0:
            camera = tile.cameras[int(sensor.camera[lane])]
            exposure, pixel_noise = camera.exposure[lane], camera.pixel_noise[lane]
        describe_world(tile, lane, mask, first_owner + chosen[view], crowd_root, views, view)
        set_columns(views, view, MIN_RANGE, (
            sensor.min_range[lane], sensor.max_range[lane], sensor.noise[lane], sensor.bias[lane],
            sweep, exposure_time, samples_taken(step, min(sensor.rate[lane] * tile.dt, 1.0)),
            exposure, pixel_noise, key, step, channel))
        _describe_trail(tile, sensor, lane, sweep + exposure_time, views, view)
        if with_light:
            describe_light(tile, lane, views, view)
        takes_time |= sweep + exposure_time > 0.0
    return takes_time


def pose_before(view: Array, age: float) -> tuple[Vector, Axes]:
    """The sensor's origin and axes, this long ago."""
    age, first = min(age, view[SWEEP_TIME] + view[EXPOSURE_TIME]), POSES
    while view[first] < age and first < COLUMNS - KNOT_SIZE:
        first += KNOT_SIZE
    older = view[first:]
    position, q = (older[1], older[2], older[3]), (older[4], older[5], older[6], older[7])
    if first > POSES:
        newer = view[first - KNOT_SIZE:]
        share = (older[0] - age) / (older[0] - newer[0])
        position = add_scaled(position, share, subtract((newer[1], newer[2], newer[3]), position))
        is_opposite = q[0] * newer[4] + q[1] * newer[5] + q[2] * newer[6] + q[3] * newer[7] < 0.0
        q = normalized(add_scaled_quaternion(add_scaled_quaternion(q, -share, q),
                                             -share if is_opposite else share,
                                             (newer[4], newer[5], newer[6], newer[7])))
    return position, (rotate(q, (1.0, 0.0, 0.0)), rotate(q, (0.0, 1.0, 0.0)),
                      rotate(q, (0.0, 0.0, 1.0)))
