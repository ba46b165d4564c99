"""The colours of a patch's surfaces, and how strongly a lidar's light comes back from them.

Each stage goes over all the bundles before the next begins. A short loop lets the processor work
on several bundles at once, while it waits for texels.
"""

from drone_sim.kernel.lanes import (
    Lane,
    Real,
    any_lane,
    large_kernel,
    maximum,
    minimum,
    sqrt,
    where,
)
from drone_sim.kernel.pixels import in_packs, lowest_bit, single_bits
from drone_sim.kernel.single import decay, rough_log2
from drone_sim.kernel.vectors import add_scaled, choose, dot, multiply, scale, subtract
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import Table
from drone_sim.physics.rendering import looks, records
from drone_sim.physics.rendering.records import (
    COLOR,
    DISTANCE,
    HEADING,
    NORMAL,
    RAYS,
    SHAPE,
    SPOT,
    Stage,
    Workspace,
    set_rows,
    vectors_at,
)
from drone_sim.physics.rendering.shadows import sunlight
from drone_sim.physics.rendering.texturing import color_at
from drone_sim.physics.rendering.tracing import Sight, point_of
from drone_sim.physics.sensors import views
from drone_sim.quantity import Array

_SKY, _FOG = (158.0, 194.0, 235.0), (199.0, 204.0, 209.0)
_AWAY = 8 / 17  # The share of the ambient light that is lost by facing away from the sun.
# A pixel covers a long patch of a slanting surface. Its length to this power sets the mip-map:
# 1 would blur, and ½ would shimmer.
_SLANT = 0.75
_SHADOW_BLUR = 0.005  # in rad: no camera sees a shadow's edge sharper than this
_WHITE_RETURN = 100.0


@large_kernel
def _put_textures(texels: Table, work: Workspace, pitches: Table, bits: int) -> None:
    while bits:
        index, bits = lowest_bit(bits), bits & (bits - 1)
        bundle = work.bundles[index]
        for i in in_packs(RAYS):
            spot = (single_bits(bundle[SPOT, i]), single_bits(bundle[SPOT + 1, i]),
                    bundle[SPOT + 2, i], bundle[SPOT + 3, i])
            color = (255.0, 255.0, 255.0)
            if any_lane(spot[0] > 0):
                heading = vectors_at(bundle, HEADING, i)
                slant = (rough_log2(dot(vectors_at(bundle, NORMAL, i), heading)**2)
                         - rough_log2(dot(heading, heading)))
                span = bundle[DISTANCE, i] * pitches[index] * bundle[records.DENSITY, i]
                color = color_at(texels, spot,
                                 rough_log2(span) - 0.5 * _SLANT * maximum(slant, -12.0))
            set_rows(bundle, COLOR, i, multiply(color, vectors_at(bundle, COLOR, i)))


@large_kernel
def _put_light(stage: Stage, work: Workspace, view: Array, sight: Sight, pitches: Table,
               bits: int) -> None:
    while bits:
        index, bits = lowest_bit(bits), bits & (bits - 1)
        bundle = work.bundles[index]
        for i in in_packs(RAYS):
            is_lit = (single_bits(bundle[SPOT + 1, i]) & looks.IS_UNLIT) == 0
            facing = bundle[records.FACING, i]
            direct = view[views.SUNSHINE] * maximum(facing, 0.0)
            is_sunny = is_lit & (direct > 0.0) & (bundle[SHAPE, i] != NOTHING)
            if view[views.SHADOW_MAP] and any_lane(is_sunny):
                direct *= sunlight(stage, work, view, sight[2], sight[0],
                                   point_of(sight, bundle, i), vectors_at(bundle, NORMAL, i),
                                   bundle[DISTANCE, i] * max(pitches[index], _SHADOW_BLUR),
                                   is_sunny)
            light = view[views.AMBIENT] * (1.0 + _AWAY * minimum(facing, 0.0)) + direct
            set_rows(bundle, COLOR, i,
                     scale(where(is_lit, light, 1.0), vectors_at(bundle, COLOR, i)))


def shade(stage: Stage, work: Workspace, view: Array, sight: Sight, pitches: Table,
          bits: int) -> None:
    """The surfaces of the bundles that have these bits. White is then 255."""
    _put_textures(stage.texels, work, pitches, bits)
    _put_light(stage, work, view, sight, pitches, bits)


def color_of(view: Array, bundle: Table, i: Lane) -> tuple[Real, Real, Real]:
    """As it reaches the camera."""
    daylight = min(view[views.AMBIENT] + view[views.SUNSHINE], 1.0)
    color = choose(bundle[SHAPE, i] == NOTHING, scale(daylight, _SKY),
                   vectors_at(bundle, COLOR, i))
    if view[views.FOG] > 0.0:
        heading, fog = vectors_at(bundle, HEADING, i), scale(daylight, _FOG)
        length = bundle[DISTANCE, i] * sqrt(dot(heading, heading))
        color = add_scaled(fog, decay(view[views.FOG] * length), subtract(color, fog))
    return color


def intensity_of(bundle: Table, i: Lane) -> Real:
    squareness = abs(dot(vectors_at(bundle, NORMAL, i), vectors_at(bundle, HEADING, i)))
    return where(bundle[SHAPE, i] == NOTHING, 0.0,
                 _WHITE_RETURN * bundle[records.BRIGHTNESS, i] * minimum(squareness, 1.0))
