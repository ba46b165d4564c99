"""What the surface is like where a ray has met it."""

import math
from typing import Any

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    Vector,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.pixels import (
    Whole,
    from_single_bits,
    highest_lane,
    in_packs,
    lowest_bit,
    row_of,
    to_whole,
)
from drone_sim.kernel.single import angle_of
from drone_sim.kernel.vectors import UP, absolute, add, add_scaled, choose, dot, scale, subtract
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import Axes, Table, along, combined, frame_at, vector_at
from drone_sim.physics.rendering import looks, records
from drone_sim.physics.rendering.records import (
    RAYS,
    SHAPE,
    Stage,
    Workspace,
    look_of,
    scene_in,
    set_rows_where,
    vectors_at,
)
from drone_sim.physics.rendering.texturing import Spot, spot_on
from drone_sim.physics.rendering.tracing import Sight, point_of
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance import mapping
from drone_sim.vehicle.geometry.shapes import SHEET_M

# Its normal towards the ray, the same as smoothed for shading, its tint, the spot on its texture,
# the texels in a metre, and how brightly it gives back a lidar's light.
Surface = tuple[Vector, Vector, Vector, Spot, Real, Real]


def _plain(look: Array, normal: Vector) -> Surface:
    return (normal, normal, (look[looks.TINT], look[looks.TINT + 1], look[looks.TINT + 2]),
            (int(look[looks.PLACE]), int(look[looks.FORMAT]), 0.0, 0.0), 1.0,
            look[looks.BRIGHTNESS])


def _mapped(look: Array, normal: Vector, place: mapping.Place) -> Surface:
    (u, v), (across, down) = mapping.coordinates_at(
        place, (look[looks.SIZE], look[looks.SIZE + 1]),
        (look[looks.OFFSET], look[looks.OFFSET + 1]))
    _, _, tint, spot, _, brightness = _plain(look, normal)
    density = maximum(across * look[looks.WIDTH], down * look[looks.HEIGHT])
    return normal, normal, tint, (spot[0], spot[1], u, v), density, brightness


def _within_repeat(x: float, size: float) -> float:
    return x - size * math.floor(x / size) if size > 0.0 else x


def _against(heading: Vector, normal: Vector) -> Vector:
    return scale(where(dot(normal, heading) > 0.0, -1.0, 1.0), normal)


def _on_solid(look: Array, kind: int, half: Vector, axes: Axes, point: Vector,
              heading: Vector) -> Surface:
    """The point and the heading are in its frame."""
    (x, y, z), size, radius = point, scale(2.0, half), half[0]
    gaps = absolute(subtract(half, absolute(point)))
    is_level = gaps[2] <= abs(radius * radius - x * x - y * y) * (0.5 / radius)
    if kind == tables.BOX:
        # The edge of a sheet goes on as its face.
        gaps = (where(half[0] <= SHEET_M, -1.0, gaps[0]), where(half[1] <= SHEET_M, -1.0, gaps[1]),
                where(half[2] <= SHEET_M, -1.0, gaps[2]))
        is_level, is_x = gaps[2] <= minimum(gaps[0], gaps[1]), gaps[0] <= gaps[1]
        normal = choose(is_level, UP, (where(is_x, 1.0, 0.0), where(is_x, 0.0, 1.0), 0.0))
    elif kind == tables.CYLINDER:
        normal = choose(is_level, UP, scale(1.0 / radius, (x, y, 0.0)))
    else:
        normal = scale(1.0 / radius, point)
    normal = _against(heading, normal)
    if not look[looks.PLACE]:
        return _plain(look, combined(axes, normal))
    if kind == tables.BOX:
        place = mapping.on_box(point, normal, size)
    elif kind == tables.SPHERE:
        place = mapping.on_sphere(angle_of(y, x), angle_of(z, sqrt(x * x + y * y)), size)
    else:
        place = mapping.on_cylinder(angle_of(y, x), z, size)
        if any_lane(is_level):
            place = _chosen(is_level, mapping.on_box(point, normal, size), place)
    return _mapped(look, combined(axes, normal), place)


def _unpacked(bits: Whole) -> Vector:
    bits = to_whole(bits)
    return float(bits & 1023), float((bits >> 10) & 1023), float((bits >> 20) & 1023)


def _interpolated(skin: Table, column: int, first: Real, second: Real) -> Vector:
    return add_scaled(add_scaled(scale(1.0 - first - second, _unpacked(skin[column])),
                                 first, _unpacked(skin[column + 1])),
                      second, _unpacked(skin[column + 2]))


def _unit(a: Vector) -> Vector:
    return scale(1.0 / sqrt(maximum(dot(a, a), 1e-36)), a)


def _on_mesh(look: Array, skins: Table, axes: Axes, bundle: Table, i: Lane,
             is_here: Any) -> Surface:
    normal = _against(vectors_at(bundle, records.HEADING, i),
                      combined(axes, _unit(vectors_at(bundle, records.NORMAL, i))))
    flags = int(look[looks.FLAGS])
    if not flags:
        return _plain(look, normal)
    row = to_whole(bundle[records.TRIANGLE, i]) + int(look[looks.SKIN])
    skin = row_of(skins, where(is_here, row, 0))
    first, second = bundle[records.SHARES, i], bundle[records.SHARES + 1, i]
    smoothed = normal
    if flags & looks.HAS_NORMALS:
        stated = subtract(_interpolated(skin, looks.NORMALS, first, second),
                          scale(looks.NORMAL_UNIT, (1.0, 1.0, 1.0)))
        stated = _against(scale(-1.0, normal), combined(axes, stated))
        smoothed = _unit(add(stated, normal))  # The true one counts only where a file has zeros.
    if flags & looks.HAS_COLORS:
        tint = _interpolated(skin, looks.COLORS, first, second)
    else:
        tint = _unpacked(skin[looks.COLORS])
    return (normal, smoothed, scale(1.0 / looks.COLOR_UNIT, tint),
            spot_on(skin, first, second), from_single_bits(skin[looks.DENSITY]),
            look[looks.BRIGHTNESS])


def _chosen(condition: Any, a: mapping.Place, b: mapping.Place) -> mapping.Place:
    return ((where(condition, a[0][0], b[0][0]), where(condition, a[0][1], b[0][1])),
            (where(condition, a[1][0], b[1][0]), where(condition, a[1][1], b[1][1])))


def _rows(view: Array, surface: Surface) -> tuple[Real, ...]:
    """As a bundle holds it, from NORMAL on."""
    normal, smoothed, tint, (place, form, u, v), density, brightness = surface
    facing = dot(smoothed, (view[views.SUN], view[views.SUN + 1], view[views.SUN + 2]))
    return (*normal, facing, *tint, from_single_bits(place), from_single_bits(form), u, v, density,
            brightness)


def _put_shape(stage: Stage, work: Workspace, view: Array, sight: Sight, bits: int,
               code: int) -> None:
    scene, row = scene_in(stage, code < 0), records.VEHICLES - code if code < 0 else code
    (center, axes), kind = frame_at(scene, row, sight[2]), int(scene[0][row, tables.KIND])
    look, half = look_of(stage, scene[0], row), vector_at(scene[0], row, tables.HALF)
    origin = along(axes, subtract(sight[0], center))
    while bits:
        bundle, bits = work.bundles[lowest_bit(bits)], bits & (bits - 1)
        for i in in_packs(RAYS):
            is_here = bundle[SHAPE, i] == code
            if kind >= tables.MESH:
                surface = _on_mesh(look, stage.skins, axes, bundle, i, is_here)
            else:
                surface = _on_solid(look, kind, half, axes,
                                    add(origin, along(axes, point_of(sight, bundle, i))),
                                    along(axes, vectors_at(bundle, records.HEADING, i)))
            set_rows_where(is_here, bundle, records.NORMAL, i, _rows(view, surface))


def _next_shape(work: Workspace, count: int, above: float) -> float:
    """The highest code below this one."""
    highest = -math.inf
    for index in range(count):
        for i in in_packs(RAYS):
            codes = work.bundles[index, SHAPE, i]
            highest = maximum(highest, where(codes < above, codes, -math.inf))
    return highest_lane(highest)


def _bundles_with(work: Workspace, count: int, code: float) -> int:
    bits = 0
    for index in range(count):
        for i in in_packs(RAYS):
            bits |= any_lane(work.bundles[index, SHAPE, i] == code) << index
    return bits


@large_kernel
def put_surfaces(stage: Stage, work: Workspace, view: Array, sight: Sight, count: int) -> int:
    """Of a patch that has been traced. Return a bit for each bundle that has met anything.

    In those, a ray that has met nothing gets the ground's, so that all lanes can be shaded.
    """
    met, code = 0, _next_shape(work, count, math.inf)
    while code > -math.inf:
        if code != NOTHING:
            bits = _bundles_with(work, count, code)
            if code != records.GROUND:
                _put_shape(stage, work, view, sight, bits, int(code))
            met |= bits
        code = _next_shape(work, count, code)
    ground, bits = stage.looks[len(stage.looks) - 1 - int(view[views.LAYOUT])], met
    x, y, _ = sight[0]
    corner = _within_repeat(x, ground[looks.SIZE]), _within_repeat(y, ground[looks.SIZE + 1])
    while bits:
        bundle, bits = work.bundles[lowest_bit(bits)], bits & (bits - 1)
        for i in in_packs(RAYS):
            is_here = (bundle[SHAPE, i] == NOTHING) | (bundle[SHAPE, i] == records.GROUND)
            if any_lane(is_here):
                x, y, _ = point_of(sight, bundle, i)
                surface = _mapped(ground, UP, ((corner[0] + x, -corner[1] - y), (1.0, 1.0)))
                set_rows_where(is_here, bundle, records.NORMAL, i, _rows(view, surface))
    return met
