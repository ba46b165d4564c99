"""Where a vehicle can start: the floor under a point, and whether a vehicle is free there."""

import math
from collections.abc import Sequence

from drone_sim.kernel.lanes import WIDTH, Tile, Vector, large_kernel
from drone_sim.kernel.vectors import UP, ZERO, add_scaled, cross, norm, subtract
from drone_sim.physics.geometry import bodies, contacts
from drone_sim.physics.geometry.bodies import piece_of
from drone_sim.physics.geometry.distances import clearance
from drone_sim.physics.geometry.rays import NOTHING, cast_ray, hit_mesh, start_in
from drone_sim.physics.geometry.tables import (
    IS_FILLED,
    KIND,
    MESH,
    ROOT,
    TERRAIN,
    along,
    axes_at,
    combined,
    frame_at,
    scene_of,
    set_columns,
)
from drone_sim.physics.models.contact.wheel_obstacles import is_on_sunken_wheel
from drone_sim.quantity import Array, Indices, Mask

_DOWN = (0.0, 0.0, -1.0)
_SIDEWAYS = ((1.0, 0.0, 0.0), (-1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, -1.0, 0.0))
_DIAGONALS = ((0.6, 0.8, 0.0), (0.8, -0.6, 0.0))
_CRAWL_SPACE_M = 0.3  # Nothing takes off under a lower ceiling.
_ROOM_M = 2.0  # A lower hollow in a mesh is taken to be solid, such as a floor.
_LEVEL, _WALL = 0.9999, 0.2  # the upward part of a face's normal
_PAST_M = 1e-4


@large_kernel
def _look(tile: Tile, lane: int, time: float, origin: Vector, direction: Vector,
          ) -> tuple[float, int, float]:
    """The distance, the shape, and the upward part of the normal of a mesh's face, or else 0."""
    distance, shape = cast_ray(tile, lane, time, origin, direction, math.inf)
    if shape == NOTHING or tile.shapes[shape, KIND] < MESH:
        return distance, shape, 0.0
    center, axes = frame_at(scene_of(tile), shape, time)
    row = hit_mesh(tile.nodes, tile.triangles, tile.stack, 0, int(tile.shapes[shape, ROOT]),
                   start_in((origin,), center, axes), along(axes, direction), math.inf)[1]
    _, edge, other_edge = axes_at(tile.triangles, int(row), 0)
    normal = combined(axes, cross(edge, other_edge))
    return distance, shape, normal[2] / norm(normal)


def _has_wall(tile: Tile, lane: int, time: float, point: Vector) -> bool:
    for direction in _SIDEWAYS:
        _, shape, upward = _look(tile, lane, time, point, direction)
        if shape != NOTHING and abs(upward) < _WALL:
            return True
    return False


def _is_in_block(tile: Tile, lane: int, time: float, point: Vector) -> bool:
    """Whether it is in a shape, much nearer its top than its underside, as it is in no room."""
    headroom, above, top = _look(tile, lane, time, point, UP)
    depth, below, bottom = _look(tile, lane, time, point, _DOWN)
    is_inside = below == above and (top > 0.0 > bottom or tile.shapes[above, KIND] < MESH)
    return is_inside and depth > headroom + _CRAWL_SPACE_M


def _surface_under(tile: Tile, lane: int, time: float, point: Vector) -> float:
    """The vehicle lies across a gap that is narrower than it, such as one between two slabs."""
    depth, aside = _look(tile, lane, time, point, _DOWN)[0], 0.5 * tile.hull_reach[lane]
    for direction in _DIAGONALS:
        one = _look(tile, lane, time, add_scaled(point, aside, direction), _DOWN)[0]
        other = _look(tile, lane, time, add_scaled(point, -aside, direction), _DOWN)[0]
        if max(one, other) < depth - _CRAWL_SPACE_M:
            depth = max(one, other)
    return point[2] - depth


def _floor(tile: Tile, lane: int, time: float, x: float, y: float) -> float:
    """Worlds are built around z = 0, so the search begins there, and not in the deepest pit."""
    ground = tile.ground_height[lane]
    point = x, y, max(ground, 0.0) + _PAST_M
    while True:
        headroom, shape, upward = _look(tile, lane, time, point, UP)
        if shape == NOTHING:
            break
        is_covered = (headroom < _CRAWL_SPACE_M or tile.shapes[shape, KIND] == TERRAIN
                      or _is_in_block(tile, lane, time, point))
        # From below, only a floor or a hill faces up; or the roof of a room with thin walls.
        if upward > 0.0 and not is_covered:
            is_covered = headroom < _ROOM_M or (
                upward < _LEVEL and not _has_wall(tile, lane, time, point))
        if not is_covered:
            break
        point = add_scaled(point, headroom + _PAST_M, UP)
    return max(_surface_under(tile, lane, time, point), ground)


def find_floors(tiles: Sequence[Tile], chosen: Indices, time: float, places: Array, heights: Array,
                ) -> None:
    """The height of what each of these vehicles would stand on, at its x and y."""
    for number in range(len(chosen)):
        heights[number] = _floor(tiles[chosen[number] // WIDTH], chosen[number] % WIDTH, time,
                                 places[number, 0], places[number, 1])


def _straddles(tile: Tile, lane: int, time: float, center: Vector) -> bool:
    """Whether a surface parts it from one of its pieces, such as a skid, and touches neither."""
    for piece in range(len(tile.pieces)):
        if _look(tile, lane, time, center, subtract(piece_of(tile, 0, piece)[1], center))[0] < 1.0:
            return True
    return False


def _is_buried(tile: Tile, lane: int, time: float, center: Vector) -> bool:
    """Whether it is under terrain, or in a mesh that is filled or leaves it no room to fly."""
    headroom, shape, upward = _look(tile, lane, time, center, UP)
    if upward > 0.0 and tile.shapes[shape, IS_FILLED] > 0.0:
        return True
    if upward > 0.0 and headroom < 2.0 * tile.hull_reach[lane]:
        depth = min(_look(tile, lane, time, center, _DOWN)[0],
                    center[2] - tile.ground_height[lane])
        if headroom + depth < 2.0 * tile.hull_reach[lane]:
            return True
    point = center
    while shape != NOTHING and tile.shapes[shape, KIND] != TERRAIN:
        point = add_scaled(point, headroom + _PAST_M, UP)
        headroom, shape, _ = _look(tile, lane, time, point, UP)
    return shape != NOTHING


def find_overlaps(tiles: Sequence[Tile], chosen: Indices, rises: Array, found: Mask) -> None:
    """Whether each of these vehicles, if raised so far, is caught in an obstacle."""
    for number in range(len(chosen)):
        tile, lane = tiles[chosen[number] // WIDTH], chosen[number] % WIDTH
        center = add_scaled(tile.position_world[lane], rises[number], UP)
        bodies.load_body(tile, lane, tile.bodies, 0, center, tile.orientation[lane])
        set_columns(tile.bodies, 0, bodies.VELOCITY, (*ZERO, *ZERO))  # and the rate
        time = tile.bodies[0, bodies.TIME]
        is_near = clearance(tile, lane, time, center, _PAST_M) <= 0.0
        is_caught = is_near and (contacts.overlaps(tile, contacts.meet_world(tile, 0, 0, 0.0), 0)
                                 or _straddles(tile, lane, time, center)
                                 or is_on_sunken_wheel(tile, lane, time, center))
        found[number] = is_caught or _is_buried(tile, lane, time, center)
