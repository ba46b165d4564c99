"""All that a cast needs to know of a sensor and its vehicle, as a row of numbers: a view."""

import math
from collections.abc import Sequence

from drone_sim.kernel.lanes import WIDTH, Tile, Vector
from drone_sim.kernel.vectors import (
    add_scaled,
    add_scaled_quaternion,
    normalized,
    rotate,
    rotate_back,
    subtract,
)
from drone_sim.physics.geometry.tables import Axes, set_columns
from drone_sim.physics.models.contact.impulses import turned
from drone_sim.physics.sensors.optics import KNOT_SIZE, KNOTS, pose_of, times_of
from drone_sim.physics.sensors.sampling import samples_taken, sensor_velocity_world
from drone_sim.quantity import Array, Indices

# The world and its light. SUN is the way to it. SHADOW_MAP is 0 for no shadows.
LAYOUT, SUN, SHADOW_MAP, SUNSHINE, AMBIENT, FOG, GROUND, TIME = 0, 1, 4, 5, 6, 7, 8, 9
# The sensor. KEY, STEP and CHANNEL give its noise. SCAN counts its samples.
(MIN_RANGE, MAX_RANGE, NOISE, BIAS, SWEEP_TIME, EXPOSURE_TIME, SCAN, EXPOSURE, PIXEL_NOISE,
 KEY, STEP, CHANNEL) = range(10, 22)
# Its vehicle's number in the crowd, the root of the crowd's tree, and its visibility mask.
VIEWER, CROWD_ROOT, MASK = 22, 23, 24
# Its pose now, and then its trail, as knots of rising age.
POSES, POSITION = 25, 26
COLUMNS = POSES + (KNOTS + 1) * KNOT_SIZE


def describe_world(tile: Tile, lane: int, views: Array, view: int) -> None:
    azimuth, elevation = tile.sun_azimuth[lane], tile.sun_elevation[lane]
    set_columns(views, view, LAYOUT, (
        tile.world_layout[lane], math.cos(elevation) * math.cos(azimuth),
        math.cos(elevation) * math.sin(azimuth), math.sin(elevation), tile.sun_shadows[lane],
        tile.sun_intensity[lane] if elevation > 0.0 else 0.0, tile.light_ambient[lane],
        tile.fog_density[lane], tile.ground_height[lane], tile.world_steps[lane] * tile.dt))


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
            age, newest = (tile.step_count[lane] - trail[first, lane]) * tile.dt, newest - 1
            position = trail[first + 1, lane], trail[first + 2, lane], trail[first + 3, lane]
            q = (trail[first + 4, lane], trail[first + 5, lane], trail[first + 6, lane],
                 trail[first + 7, lane])
        if age == age_before:
            lapse = duration / (KNOTS - 1)
            age, position = age + lapse, add_scaled(position, -lapse, velocity)
            q = turned(q, rate, -lapse)


def aim(tiles: Sequence[Tile], chosen: Indices, index: int, channel: int, mask: int,
        first_owner: int, crowd_root: int, views: Array) -> bool:
    """Return whether the sensor of any of them takes time."""
    takes_time = False
    for view in range(len(chosen)):
        tile, lane = tiles[chosen[view] // WIDTH], chosen[view] % WIDTH
        sensor, key, step = tile.optics[index], tile.random_key[lane], tile.step_count[lane]
        (sweep, exposure_time), exposure, pixel_noise = times_of(tile, sensor, lane), 1.0, 0.0
        if sensor.camera[lane] >= 0.0:
            camera = tile.cameras[int(sensor.camera[lane])]
            exposure, pixel_noise = camera.exposure[lane], camera.pixel_noise[lane]
        describe_world(tile, lane, views, view)
        set_columns(views, view, MIN_RANGE, (
            sensor.min_range[lane], sensor.max_range[lane], sensor.noise[lane], sensor.bias[lane],
            sweep, exposure_time, samples_taken(step, min(sensor.rate[lane] * tile.dt, 1.0)),
            exposure, pixel_noise, key, step, channel, first_owner + chosen[view], crowd_root,
            mask))
        _describe_trail(tile, sensor, lane, sweep + exposure_time, views, view)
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
