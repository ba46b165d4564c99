"""What the surface is like where a ray has met it."""

import math
from typing import Any

from drone_sim.kernel.lanes import Lane, Real, Vector, any_lane, maximum, minimum, sqrt, where
from drone_sim.kernel.pixels import Whole, from_single_bits, highest_lane, to_whole
from drone_sim.kernel.single import angle_of
from drone_sim.kernel.vectors import UP, absolute, add, add_scaled, choose, dot, scale, subtract
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import Axes, Table, along, combined, frame_at, vector_at
from drone_sim.physics.rendering import looks, records
from drone_sim.physics.rendering.records import Stage, look_of, scene_in, vectors_at
from drone_sim.physics.rendering.texturing import Spot, spot_on
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array
from drone_sim.vehicle.appearance import mapping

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


def _on_ground(look: Array, origin: Vector, point: Vector) -> Surface:
    x = _within_repeat(origin[0], look[looks.SIZE]) + point[0]
    y = _within_repeat(origin[1], look[looks.SIZE + 1]) + point[1]
    return _mapped(look, UP, ((x, -y), (1.0, 1.0)))


def _against(heading: Vector, normal: Vector) -> Vector:
    return scale(where(dot(normal, heading) > 0.0, -1.0, 1.0), normal)


def _on_solid(look: Array, kind: int, half: Vector, axes: Axes, point: Vector,
              heading: Vector) -> Surface:
    """The point and the heading are in its frame."""
    (x, y, z), size, radius = point, scale(2.0, half), half[0]
    gaps = absolute(subtract(half, absolute(point)))
    is_level = gaps[2] <= abs(radius * radius - x * x - y * y) * (0.5 / radius)
    if kind == tables.BOX:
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


def _interpolated(skins: Table, row: Whole, column: int, first: Real, second: Real) -> Vector:
    return add_scaled(add_scaled(scale(1.0 - first - second, _unpacked(skins[row, column])),
                                 first, _unpacked(skins[row, column + 1])),
                      second, _unpacked(skins[row, column + 2]))


def _unit(a: Vector) -> Vector:
    return scale(1.0 / sqrt(maximum(dot(a, a), 1e-36)), a)


def _on_mesh(look: Array, skins: Table, axes: Axes, bundle: Table, i: Lane,
             is_here: Any) -> Surface:
    normal = scale(-1.0, combined(axes, _unit(vectors_at(bundle, records.NORMAL, i))))
    flags = int(look[looks.FLAGS])
    if not flags:
        return _plain(look, normal)
    row = where(is_here, to_whole(bundle[records.TRIANGLE, i]) + int(look[looks.SKIN]), 0)
    first, second = bundle[records.SHARES, i], bundle[records.SHARES + 1, i]
    smoothed = normal
    if flags & looks.HAS_NORMALS:
        stated = subtract(_interpolated(skins, row, looks.NORMALS, first, second),
                          scale(looks.NORMAL_UNIT, (1.0, 1.0, 1.0)))
        stated = _against(scale(-1.0, normal), combined(axes, stated))
        smoothed = _unit(add(stated, normal))  # The true one counts only where a file has zeros.
    if flags & looks.HAS_COLORS:
        tint = _interpolated(skins, row, looks.COLORS, first, second)
    else:
        tint = _unpacked(skins[row, looks.COLORS])
    return (normal, smoothed, scale(1.0 / looks.COLOR_UNIT, tint),
            spot_on(skins, row, first, second), from_single_bits(skins[row, looks.DENSITY]),
            look[looks.BRIGHTNESS])


def _chosen_parts(condition: Any, a: tuple[Real, ...], b: tuple[Real, ...]) -> Any:
    parts: tuple[Real, ...] = ()
    for part in range(len(a)):
        parts += (where(condition, a[part], b[part]),)
    return parts


def _chosen(condition: Any, a: mapping.Place, b: mapping.Place) -> mapping.Place:
    return _chosen_parts(condition, a[0], b[0]), _chosen_parts(condition, a[1], b[1])


def surface_at(stage: Stage, view: Array, time: float, origin: Vector, point: Vector,
               bundle: Table, i: Lane) -> Surface:
    """The point is measured from the origin. The shapes of the lanes are taken one at a time."""
    codes, heading = bundle[records.SHAPE, i], vectors_at(bundle, records.HEADING, i)
    ground = stage.looks[len(stage.looks) - 1 - int(view[views.LAYOUT])]
    normal, smoothed, tint, spot, density, brightness = _on_ground(ground, origin, point)
    spot = spot[0] + to_whole(0.0 * codes), spot[1] + to_whole(0.0 * codes), spot[2], spot[3]
    codes = where((codes == NOTHING) | (codes == records.GROUND), -math.inf, codes)
    while any_lane(codes > -math.inf):
        code = highest_lane(codes)
        is_here, scene = codes == code, scene_in(stage, code < 0.0)
        shapes, row = scene[0], int(records.VEHICLES - code if code < 0.0 else code)
        (center, axes), kind = frame_at(scene, row, time), int(shapes[row, tables.KIND])
        look = look_of(stage, shapes, row)
        if kind >= tables.MESH:
            found = _on_mesh(look, stage.skins, axes, bundle, i, is_here)
        else:
            found = _on_solid(look, kind, vector_at(shapes, row, tables.HALF), axes,
                              along(axes, add(subtract(origin, center), point)),
                              along(axes, heading))
        normal, smoothed = choose(is_here, found[0], normal), choose(is_here, found[1], smoothed)
        tint, spot = choose(is_here, found[2], tint), _chosen_parts(is_here, found[3], spot)
        density, brightness = _chosen_parts(is_here, found[4:], (density, brightness))
        codes = where(is_here, -math.inf, codes)
    return normal, smoothed, tint, spot, density, brightness
