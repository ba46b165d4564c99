"""The colour and the label of what a ray has met."""

import math

from drone_sim.kernel.lanes import Tile, Vector, maximum
from drone_sim.kernel.vectors import (
    absolute,
    add_scaled,
    cross,
    dot,
    multiply,
    norm,
    scale,
    subtract,
)
from drone_sim.physics.geometry import tables
from drone_sim.physics.geometry.rays import NOTHING
from drone_sim.physics.geometry.tables import (
    Scene,
    along,
    axes_at,
    combined,
    frame_at,
    scene_of,
    vector_at,
)
from drone_sim.physics.sensors.ray_tiles import GROUND, VEHICLES
from drone_sim.world.world import GROUND_LABEL, NO_LABEL

_SUN, _SKY, _GRASS, _LIGHTER = (0.36, 0.48, 0.8), (0.62, 0.76, 0.92), (0.5, 0.55, 0.48), 1.12


def scene_in(patch: Tile, is_crowd: bool) -> Scene:
    if is_crowd:
        return patch.crowd_shapes, patch.crowd_nodes, patch.crowd_triangles, patch.crowd_paths
    return scene_of(patch)


def _normal(scene: Scene, row: int, triangle: int, time: float, point: Vector) -> Vector:
    (center, axes), kind = frame_at(scene, row, time), scene[0][row, tables.KIND]
    if kind >= tables.MESH:
        _, a, b = axes_at(scene[2], triangle, 0)
        return combined(axes, cross(a, b))
    local = along(axes, subtract(point, center))
    x, y, z = absolute(multiply(vector_at(scene[0], row, tables.INVERSE_HALF), local))
    if kind == tables.SPHERE:
        return combined(axes, local)
    if kind == tables.CYLINDER:
        return axes[2] if z * z > x * x + y * y else combined(axes, (local[0], local[1], 0.0))
    return axes[0] if x > maximum(y, z) else axes[1] if y > z else axes[2]


def color_of(patch: Tile, bundle: Tile, lane: int, origin: Vector, time: float) -> Vector:
    """Lit by a fixed sun, with no shadows. The ground has squares of 1 m."""
    code = int(bundle.shape[lane])
    if code == NOTHING:
        return _SKY
    heading = bundle.heading[lane]
    point = add_scaled(origin, bundle.distance[lane], heading)
    if code == GROUND:
        is_light = (math.floor(point[0]) + math.floor(point[1])) & 1
        return scale(_LIGHTER if is_light else 1.0, _GRASS)
    scene, row = scene_in(patch, code >= VEHICLES), code % VEHICLES
    normal = _normal(scene, row, int(bundle.triangle[lane]), time, point)
    facing = dot(normal, _SUN) / maximum(norm(normal), 1e-300)
    return scale(0.68 + 0.32 * (facing if dot(normal, heading) < 0.0 else -facing),
                 vector_at(scene[0], row, tables.COLOR))


def label_of(patch: Tile, bundle: Tile, lane: int) -> int:
    code = int(bundle.shape[lane])
    if code < 0:
        return GROUND_LABEL if code == GROUND else NO_LABEL
    return int(scene_in(patch, code >= VEHICLES)[0][code % VEHICLES, tables.LABEL])
