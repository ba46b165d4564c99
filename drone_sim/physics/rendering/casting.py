"""Whole images and scans. One cast gives all the kinds that are wanted."""

import math
from collections.abc import Callable

from drone_sim.kernel.elementary import clamp
from drone_sim.kernel.lanes import Lane, Real, Vector, maximum, minimum, where
from drone_sim.kernel.noise import uniform
from drone_sim.kernel.pixels import Whole, highest_lane, in_packs, to_whole
from drone_sim.kernel.single import normals_of
from drone_sim.kernel.vectors import add, dot, norm, scale, subtract
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering import ray_tables, records
from drone_sim.physics.rendering.looks import LUMA
from drone_sim.physics.rendering.ray_tables import Rays, bundle_count
from drone_sim.physics.rendering.records import (
    DISTANCE,
    RAYS,
    READING,
    SHAPE,
    TOTAL,
    UNIFORMS,
    Images,
    Stage,
    Workspace,
    set_rows,
    vectors_at,
)
from drone_sim.physics.rendering.shading import color_of, intensity_of, shade
from drone_sim.physics.rendering.surfaces import put_surfaces
from drone_sim.physics.rendering.tracing import Sight, trace
from drone_sim.physics.sensors import views
from drone_sim.physics.sensors.views import pose_before
from drone_sim.quantity import Array
from drone_sim.world.world import GROUND_LABEL, NO_LABEL

_MOST_BLUR_PAIRS = 15  # of casts, before and after that at the middle of the exposure
_BLUR_STEP_PX = 1.5
_OF_DEPTH, _OF_COLOR = 0, 2  # the first of the sensor's channels of noise


def _draw(view: Array, bundle: Table, pixels: Table, first: int, pairs: int) -> None:
    """The noise of a bundle's pixels, as pairs of uniform numbers."""
    step, channel = view[views.STEP], int(view[views.CHANNEL]) + first
    for lane in range(len(pixels)):
        key = view[views.KEY] - int(pixels[lane])
        for row in range(0, 2 * pairs, 2):
            bundle[UNIFORMS + row, lane] = 1.0 - uniform(key, step, channel + row)
            bundle[UNIFORMS + row + 1, lane] = uniform(key, step, channel + row + 1)


def _normals(bundle: Table, pair: int, i: Lane) -> tuple[Real, Real]:
    return normals_of(bundle[UNIFORMS + 2 * pair, i], bundle[UNIFORMS + 2 * pair + 1, i])


def _reading(view: Array, bundle: Table, i: Lane) -> Real:
    distance = bundle[DISTANCE, i] + view[views.BIAS]
    if view[views.NOISE] > 0.0:
        distance += view[views.NOISE] * _normals(bundle, 0, i)[0]
    return where((bundle[SHAPE, i] == NOTHING) | (distance > view[views.MAX_RANGE]), math.inf,
                 where(distance < view[views.MIN_RANGE], -math.inf, distance))


def _label(stage: Stage, code: int) -> int:
    if code >= 0:
        return int(stage.shapes[code, tables.LABEL])
    if code <= records.VEHICLES:
        return int(stage.crowd_shapes[records.VEHICLES - code, tables.LABEL])
    return GROUND_LABEL if code == records.GROUND else NO_LABEL


def _put_geometry(stage: Stage, view: Array, bundle: Table, pixels: Table, images: Images,
                  first: int) -> None:
    if len(images.depth):
        if view[views.NOISE] > 0.0:
            _draw(view, bundle, pixels, _OF_DEPTH, 1)
        for i in in_packs(RAYS):
            bundle[READING, i] = _reading(view, bundle, i)
        for lane in range(RAYS):
            images.depth[first + int(pixels[lane])] = bundle[READING, lane]
    if len(images.intensity):
        for i in in_packs(RAYS):
            bundle[READING, i] = intensity_of(bundle, i)
        for lane in range(RAYS):
            images.intensity[first + int(pixels[lane])] = bundle[READING, lane]
    if len(images.label):
        for lane in range(RAYS):
            images.label[first + int(pixels[lane])] = _label(stage, int(bundle[SHAPE, lane]))


def _bytes(view: Array, color: Vector, bundle: Table, i: Lane) -> Whole:
    """Red, green, blue and grey, from the lowest byte up."""
    parts = (*color, dot(color, LUMA))
    if view[views.PIXEL_NOISE] > 0.0:
        noises = (*_normals(bundle, 0, i), *_normals(bundle, 1, i))
        size = 255.0 * view[views.PIXEL_NOISE]
        parts = (*add(color, scale(size, noises[:3])), parts[3] + size * noises[3])
    bits = 0
    for part in range(4):
        byte = to_whole(clamp(parts[part], 0.0, 255.0) + 0.5) & 255
        bits |= (byte ^ 128) - 128 << 24 if part == 3 else byte << 8 * part  # The top has a sign.
    return bits


def _put_colors(work: Workspace, view: Array, bundle: Table, pixels: Table, weight: float,
                images: Images, first: int) -> None:
    if view[views.PIXEL_NOISE] > 0.0:
        _draw(view, bundle, pixels, _OF_COLOR, 2)
    for i in in_packs(RAYS):
        work.pixels[i] = _bytes(view, scale(weight, vectors_at(bundle, TOTAL, i)), bundle, i)
    if len(images.color):
        for lane in range(RAYS):
            bits, pixel = int(work.pixels[lane]), images.color[first + int(pixels[lane])]
            pixel[0], pixel[1], pixel[2] = bits & 255, (bits >> 8) & 255, (bits >> 16) & 255
    if len(images.grey):
        for lane in range(RAYS):
            images.grey[first + int(pixels[lane])] = (int(work.pixels[lane]) >> 24) & 255


def _age(view: Array, patch: Array) -> float:
    """How long ago the middle of the patch was in the middle of its exposure."""
    return (0.5 * view[views.EXPOSURE_TIME]
            + (1.0 - patch[ray_tables.SHARE]) * view[views.SWEEP_TIME])


def _sight(view: Array, patch: Array, delay: float, is_swept: bool) -> Sight:
    if not is_swept:
        return *pose_before(view, 0.0), view[views.TIME], ()
    age = _age(view, patch) - delay
    half = 0.5 * view[views.SWEEP_TIME] * patch[ray_tables.SHARE_SPAN]
    return (*pose_before(view, age), maximum(view[views.TIME] - age, 0.0),
            _motion(view, age + half, age - half))


def _motion(view: Array, age: float, later_age: float) -> tuple[Vector, tables.Axes]:
    (start, before), (end, after) = pose_before(view, age), pose_before(view, later_age)
    return subtract(end, start), (subtract(after[0], before[0]), subtract(after[1], before[1]),
                                  subtract(after[2], before[2]))


def _blur_pairs(stage: Stage, work: Workspace, rays: Rays, patch: int, view: Array) -> int:
    """Enough that nothing in the patch moves far from one cast to the next."""
    trace(stage, work, rays, patch, view, _sight(view, rays.patches[patch], 0.0, True))
    nearest = math.inf
    for index in range(bundle_count(rays)):
        for i in in_packs(RAYS):
            nearest = minimum(nearest, work.bundles[index, DISTANCE, i])
    age, duration = _age(view, rays.patches[patch]), view[views.EXPOSURE_TIME]
    shift, turn = _motion(view, age + 0.5 * duration, age - 0.5 * duration)
    travel = norm(shift)
    if len(stage.layouts):
        travel += duration * stage.layouts[int(view[views.LAYOUT]), tables.TOP_SPEED]
    angle = travel / max(-highest_lane(-nearest), 1e-3) + max(norm(turn[0]), norm(turn[1]))
    casts = angle / (_BLUR_STEP_PX * rays.bounds[patch, ray_tables.PITCH, 0])
    return int(0.5 * casts + 0.5) if casts < 2 * _MOST_BLUR_PAIRS else _MOST_BLUR_PAIRS


def _cast_patch(stage: Stage, work: Workspace, rays: Rays, patch: int, view: Array, images: Images,
                first: int, pairs: int, needs: tuple[bool, bool, bool]) -> None:
    count, pitches = bundle_count(rays), rays.bounds[patch, ray_tables.PITCH]
    is_swept, is_shaded, wants_color = needs
    for number in range(2 * pairs + 1):
        # The first is at the middle, and the others on either side by turns.
        steps = (number + 1) // 2 * (1 if number & 1 else -1)
        sight = _sight(view, rays.patches[patch],
                       view[views.EXPOSURE_TIME] * steps / (2 * pairs + 1), is_swept)
        trace(stage, work, rays, patch, view, sight)
        if is_shaded:
            met = put_surfaces(stage, work, view, sight, count)
            if wants_color:
                shade(stage, work, view, sight, pitches, met)
        for index in range(count):
            bundle, pixels = work.bundles[index], rays.pixels[patch * count + index]
            if number == 0:
                _put_geometry(stage, view, bundle, pixels, images, first)
            if not wants_color:
                continue
            for i in in_packs(RAYS):
                color = color_of(view, bundle, i)
                set_rows(bundle, TOTAL, i,
                         add(color, vectors_at(bundle, TOTAL, i)) if number else color)
            if number == 2 * pairs:
                _put_colors(work, view, bundle, pixels, view[views.EXPOSURE] / (number + 1),
                            images, first)


def caster(is_swept: bool, is_shaded: bool) -> Callable[..., None]:
    """Swept, it casts each ray from where the sensor was at that ray's time.

    Unless it is shaded, it gives only depths and labels, and is far quicker to compile.
    """
    def cast(stage: Stage, work: Workspace, rays: Rays, scan_count: int, view_rows: Array,
             images: Images, ray_count: int) -> None:
        patch_count = len(rays.patches) // scan_count
        wants_color = is_shaded and len(images.color) + len(images.grey) > 0
        for number in range(len(view_rows)):
            view = view_rows[number]
            first, pairs = int(view[views.SCAN]) % scan_count * patch_count, 0
            if is_swept and wants_color and view[views.EXPOSURE_TIME] > 0.0:
                # The same for all patches, since what is near in one sweeps over others.
                for patch in range(first, first + patch_count):
                    pairs = max(pairs, _blur_pairs(stage, work, rays, patch, view))
            for patch in range(first, first + patch_count):
                _cast_patch(stage, work, rays, patch, view, images, number * ray_count, pairs,
                            (is_swept, is_shaded, wants_color))

    return cast
