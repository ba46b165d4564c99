"""The statics of a vehicle that stands on its contact points and its wheels."""

import functools
import math

import numpy as np

from drone_sim.kernel.lanes import Quaternion, Real, Tile, Vector
from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.kernel.vectors import UP, dot, rotate_back, scale, subtract
from drone_sim.physics.models.contact.struts import RETRACTED, is_down, leverage
from drone_sim.quantity import STANDARD_GRAVITY, Array, Indices, Mask, frozen

_LARGEST_TURN_RAD = 0.05
_AT_ONCE = 1024  # vehicles; all of a large batch would take more memory than the batch itself
_REMEMBERED = 8  # So few different vehicles are solved one by one, and only once.


def sink_in(arms: Array, radii: Array, up: Array, sag: Array, shares: Array,
            ) -> tuple[Array, Array]:
    """Return the height of the centre of mass, and each point's depth, when they carry it.

    `arms` (..., points, 3) start at the centre of mass, and `up` (..., 3) is in the body frame.
    `sag` is weight over stiffness, and each point has its share of that stiffness. So the depths,
    times the shares, must add up to it.
    """
    drop = radii - (arms * up[..., None, :]).sum(axis=-1)
    order = np.argsort(-drop, axis=-1)
    deepest = np.cumsum(np.take_along_axis(shares * drop, order, -1), axis=-1)
    carrying = np.cumsum(np.take_along_axis(shares, order, -1), axis=-1)
    height = ((deepest - sag[..., None]) / np.maximum(carrying, 1e-100)).max(axis=-1)
    return height, np.maximum(drop - height[..., None], 0)


def stand(tile: Tile, lane: int, z: float, orientation: Quaternion, drops: Array) -> float:
    """Return the height, no lower than where the ground carries it, and load the ground.

    It is `sink_in` for one vehicle, as kernel code. `drops` is for a number for each point.
    """
    up, stiffness = rotate_back(orientation, UP), tile.contact_stiffness[lane]
    for index in range(tile.point_count):
        drop, rank = _drop(tile, lane, index, up), index
        while rank > 0 and drops[rank - 1] < drop:
            drops[rank] = drops[rank - 1]
            rank -= 1
        drops[rank] = drop
    sag, deepest, height = tile.mass[lane] * tile.gravity[lane] / stiffness, 0.0, -math.inf
    for rank in range(tile.point_count):
        deepest += drops[rank]
        height = max(height, (deepest - sag) / (rank + 1))
    if tile.wheel_count:
        height = _height_on_wheels(tile, lane, up, height, drops)
    for index in range(tile.point_count):
        depth = max(_drop(tile, lane, index, up) - height, 0.0)
        tile.points[index].impulse[lane] = scale(stiffness * tile.dt * depth, up)
    carried_at = tile.ground_height[lane] + height
    is_standing = z <= carried_at + 1e-12
    tile.on_ground[lane] = 1.0 if is_standing else 0.0
    for index in range(tile.wheel_count):
        wheel = tile.wheels[index]
        drop, ratio = _wheel_drop(tile, wheel, lane, up)
        wheel.compression[lane] = ratio * max(drop - height, 0.0) if is_standing else 0.0
        wheel.load[lane] = ratio * wheel.stiffness[lane] * wheel.compression[lane]
        wheel.impulse[lane] = tile.dt * wheel.load[lane], 0.0, 0.0
        tile.wheels_touch[lane] = tile.on_ground[lane]
    return carried_at if is_standing else z


def _height_on_wheels(tile: Tile, lane: int, up: Vector, height: float, drops: Array) -> float:
    """Newton's method, from the height without them. Each pass frees a spring, or is the last."""
    for _ in range(tile.point_count + tile.wheel_count):
        stiffness, excess = 0.0, -tile.mass[lane] * tile.gravity[lane]
        for rank in range(tile.point_count):
            if drops[rank] > height:
                stiffness += tile.contact_stiffness[lane]
                excess += tile.contact_stiffness[lane] * (drops[rank] - height)
        for index in range(tile.wheel_count):
            drop, ratio = _wheel_drop(tile, tile.wheels[index], lane, up)
            if drop > height:
                spring = ratio * ratio * tile.wheels[index].stiffness[lane]
                stiffness, excess = stiffness + spring, excess + spring * (drop - height)
        if excess <= 1e-15 * stiffness:
            break
        height += excess / stiffness
    return height


def _wheel_drop(tile: Tile, wheel: Tile, lane: int, up: Vector) -> tuple[Real, Real]:
    """How far it reaches below the centre of mass with its servos at zero, and its leverage."""
    rest = wheel.rest[lane]
    drop = wheel.radius[lane] - dot(subtract(rest[0:3], tile.center_of_mass[lane]), up)
    return drop if is_down(wheel, lane) else -math.inf, leverage(wheel, lane, rest[6:9], up)


def _drop(tile: Tile, lane: int, index: int, up: Vector) -> Real:
    """How far a point reaches below the centre of mass."""
    point = tile.outline[index]
    return point[3] - dot(subtract((point[0], point[1], point[2]), tile.center_of_mass[lane]), up)


def resting_orientations(tiles: Tiles, chosen: Chosen) -> Array:
    """The quaternion in which each vehicle, set down level, comes to rest."""
    names = ('center_of_mass', 'mass', 'contact_stiffness')
    points, has_wheels = tiles.tables['outline'], tiles.part_counts['wheel'] > 0
    is_alone = tiles.count == 1 if chosen is None else len(chosen) == 1
    if not has_wheels and (is_alone or not any(map(tiles.is_separate, names))):
        index = int(chosen[0]) if is_alone and chosen is not None else 0
        center, mass, stiffness = [tiles.value(name, index) for name in names]
        return _resting_alone(points.tobytes(), *center, mass * STANDARD_GRAVITY / stiffness)
    center, mass, stiffness = (tiles.read(name, chosen) for name in names)
    columns = [center, mass * STANDARD_GRAVITY / stiffness]
    if has_wheels:
        hubs, radii = (tiles.read(f'wheel.{name}', tiles.everyone[:1])[0]
                       for name in ('rest', 'radius'))
        points = np.vstack([points, np.column_stack([hubs[:, :3], radii])])
        columns.append(tiles.read('wheel.stiffness', chosen) / stiffness[:, None]
                       * (tiles.read('wheel.retracted', chosen) < RETRACTED))
    rows, indices = _distinct(np.column_stack(columns))
    if len(rows) <= _REMEMBERED:
        found = [_resting_alone(points.tobytes(), *row) for row in rows.tolist()]
    else:
        found = [_least_energy(points, rows[first:first + _AT_ONCE])
                 for first in range(0, len(rows), _AT_ONCE)]
    return np.concatenate(found)[indices]


def _distinct(rows: Array) -> tuple[Array, Indices]:
    """The different rows, and where each row is among them. np.unique takes ten times as long."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    is_first = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    index = np.empty(len(rows), np.intp)
    index[order] = np.cumsum(is_first) - 1
    return ordered[is_first], index


@functools.lru_cache(64)
def _resting_alone(points: bytes, *row: float) -> Array:
    return frozen(_least_energy(np.frombuffer(points).reshape(-1, 4), np.array([row])))


def _least_energy(points: Array, rows: Array) -> Array:
    """Each row holds a centre of mass, and the weight over the stiffness.

    Any further columns are for the last points, which are wheels: their shares of that stiffness.
    """
    arms, sag = points[:, :3] - rows[:, None, :3], rows[:, 3]
    shares = np.hstack([np.ones((len(rows), len(points) + 4 - rows.shape[1])), rows[:, 4:]])

    def energy(some: Indices, up: Array) -> tuple[Array, Array]:
        height, depth = sink_in(arms[some], points[:, 3], up, sag[some], shares[some])
        return height + (shares[some] * depth * depth).sum(axis=1) / (2 * sag[some]), depth

    ups, moving = np.tile([0.0, 0.0, 1.0], (len(rows), 1)), np.arange(len(rows))
    for _ in range(300):
        level, depth = energy(moving, ups[moving])
        turns, is_moving = _newton_turns(arms[moving], depth, ups[moving], sag[moving],
                                         shares[moving])
        moving, level, turns = moving[is_moving], level[is_moving], turns[is_moving]
        is_stuck = np.ones(len(moving), bool)
        for halvings in range(30):
            if not len(left := np.flatnonzero(is_stuck)):
                break
            tried = ups[moving[left]] + turns[left] / 2**halvings
            tried /= np.linalg.norm(tried, axis=1, keepdims=True)
            is_lower = energy(moving[left], tried)[0] < level[left]
            ups[moving[left[is_lower]]], is_stuck[left[is_lower]] = tried[is_lower], False
        if not len(moving := moving[~is_stuck]):
            break
    x, y, z = ups.T
    quaternions = np.column_stack([y, -x, np.zeros(len(rows)), 1 + z]) + 0.0
    lengths = np.linalg.norm(quaternions, axis=1, keepdims=True)
    return np.where(lengths > 1e-6, quaternions / np.maximum(lengths, 1e-6), [1.0, 0, 0, 0])


def _newton_turns(arms: Array, depth: Array, up: Array, sag: Array, shares: Array,
                  ) -> tuple[Array, Mask]:
    """Return the changes of `up` that lower the energy, and which vehicles need one."""
    springs = (shares * (depth > 0))[..., None]
    across = arms - (arms * up[:, None]).sum(axis=-1, keepdims=True) * up[:, None]
    slope = -((shares * depth)[..., None] * across).sum(axis=1) / sag[:, None]
    steepness = np.linalg.norm(slope, axis=1)
    middle = (across * springs).sum(axis=1) / np.maximum(springs.sum(axis=1), 1e-100)
    spread = (across - middle[:, None]) * np.sqrt(springs)
    # It is damped, so that a vehicle which topples does so a little at a time.
    curvature = ((spread[..., None] * spread[..., None, :]).sum(axis=1) / sag[:, None, None]
                 + (steepness / _LARGEST_TURN_RAD)[:, None, None] * np.eye(3))
    return (-(np.linalg.pinv(curvature) * slope[:, None]).sum(axis=-1),
            steepness > 1e-9 * np.abs(arms).max(axis=(1, 2)))
