"""The colour of what a ray has met, and how strongly a lidar's light comes back from it."""

from drone_sim.kernel.lanes import Lane, Real, Vector, any_lane, maximum, minimum, sqrt, where
from drone_sim.kernel.single import decay, rough_log2
from drone_sim.kernel.vectors import add, add_scaled, choose, dot, multiply, scale, subtract
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering import looks, records
from drone_sim.physics.rendering.records import Stage, Workspace, vectors_at
from drone_sim.physics.rendering.shadows import sunlight
from drone_sim.physics.rendering.surfaces import surface_at
from drone_sim.physics.rendering.texturing import color_at
from drone_sim.physics.rendering.tracing import Sight
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array

_SKY, _FOG = (158.0, 194.0, 235.0), (199.0, 204.0, 209.0)
_AWAY = 8 / 17  # The share of the ambient light that is lost by facing away from the sun.
# A pixel covers a long patch of a slanting surface. Its length to this power sets the mip-map:
# 1 would blur, and ½ would shimmer.
_SLANT = 0.75
_WHITE_RETURN = 100.0


def _point(sight: Sight, bundle: Table, i: Lane) -> Vector:
    point = scale(bundle[records.DISTANCE, i], vectors_at(bundle, records.HEADING, i))
    return add(point, vectors_at(bundle, records.SHIFT, i)) if sight[3] else point


def _lit(stage: Stage, work: Workspace, view: Array, sight: Sight, pitch: float, bundle: Table,
         i: Lane) -> Vector:
    origin, _, time, _ = sight
    point, heading = _point(sight, bundle, i), vectors_at(bundle, records.HEADING, i)
    normal, smoothed, tint, spot, density, _ = surface_at(stage, view, time, origin, point,
                                                          bundle, i)
    pixel_size = rough_log2(bundle[records.DISTANCE, i] * pitch)
    color = (255.0, 255.0, 255.0)
    if any_lane(spot[0] > 0):
        slant = rough_log2(dot(normal, heading)**2) - rough_log2(dot(heading, heading))
        color = color_at(stage.texels, spot,
                         pixel_size + rough_log2(density) - 0.5 * _SLANT * maximum(slant, -12.0))
    is_lit = (spot[1] & looks.IS_UNLIT) == 0
    facing = dot(smoothed, (view[views.SUN], view[views.SUN + 1], view[views.SUN + 2]))
    direct = view[views.SUNSHINE] * maximum(facing, 0.0)
    is_sunny = is_lit & (direct > 0.0) & (bundle[records.SHAPE, i] != NOTHING)
    if view[views.SHADOW_MAP] and any_lane(is_sunny):
        direct *= sunlight(stage, work, view, time, origin, point, normal, pixel_size, is_sunny)
    light = view[views.AMBIENT] * (1.0 + _AWAY * minimum(facing, 0.0)) + direct
    return scale(where(is_lit, light, 1.0), multiply(tint, color))


def color_of(stage: Stage, work: Workspace, view: Array, sight: Sight, pitch: float, bundle: Table,
             i: Lane) -> Vector:
    """White is 255."""
    daylight = view[views.AMBIENT] + view[views.SUNSHINE]
    color, is_met = scale(daylight, _SKY), bundle[records.SHAPE, i] != NOTHING
    if any_lane(is_met):
        color = choose(is_met, _lit(stage, work, view, sight, pitch, bundle, i), color)
    if view[views.FOG] > 0.0:
        heading, fog = vectors_at(bundle, records.HEADING, i), scale(daylight, _FOG)
        length = bundle[records.DISTANCE, i] * sqrt(dot(heading, heading))
        color = add_scaled(fog, decay(view[views.FOG] * length), subtract(color, fog))
    return color


def intensity_of(stage: Stage, view: Array, sight: Sight, bundle: Table, i: Lane) -> Real:
    surface = surface_at(stage, view, sight[2], sight[0], _point(sight, bundle, i), bundle, i)
    squareness = abs(dot(surface[0], vectors_at(bundle, records.HEADING, i)))
    return where(bundle[records.SHAPE, i] == NOTHING, 0.0,
                 _WHITE_RETURN * surface[5] * minimum(squareness, 1.0))
