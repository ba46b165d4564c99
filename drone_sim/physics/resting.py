"""The statics of a vehicle that stands on its contact points."""

import numpy as np

from drone_sim.physics.kernel.vectors import rotate_back
from drone_sim.physics.tiles import Tiles
from drone_sim.quantity import Array, Indices
from drone_sim.vehicle.pose import on_rows

_LARGEST_TURN_RAD = 0.05
_AT_ONCE = 1024  # vehicles; all of a large batch would take more memory than the batch itself


def sink_in(arms: Array, radii: Array, up: Array, sag: Array) -> tuple[Array, Array]:
    """Return the height of the centre of mass, and each point's depth, when they carry it.

    `arms` (..., points, 3) start at the centre of mass, and `up` (..., 3) is in the body frame.
    `sag` is weight over stiffness, which is what the depths must add up to.
    """
    drop = radii - (arms * up[..., None, :]).sum(axis=-1)
    deepest = np.cumsum(-np.sort(-drop, axis=-1), axis=-1)
    height = ((deepest - sag[..., None]) / np.arange(1, drop.shape[-1] + 1)).max(axis=-1)
    return height, np.maximum(drop - height[..., None], 0)


def stand(tiles: Tiles, chosen: Indices, z: Array, orientation: Array) -> Array:
    """Return the heights, no lower than where the ground carries it, and load the ground."""
    z, points = z.copy(), tiles.tables['outline']
    for first in range(0, len(chosen), _AT_ONCE):
        some = slice(first, first + _AT_ONCE)
        center, mass, gravity, stiffness, ground = (tiles.read(name, chosen[some]) for name in (
            'center_of_mass', 'mass', 'gravity', 'contact_stiffness', 'ground_height'))
        up = on_rows(rotate_back, orientation[some], np.array([0.0, 0.0, 1.0]))
        height, depth = sink_in(points[:, :3] - center[:, None], points[:, 3], up,
                                mass * gravity / stiffness)
        standing = z[some] <= ground + height + 1e-12
        tiles.write('on_ground', standing, chosen[some])
        tiles.write('point.impulse', (stiffness[:, None] * tiles.dt * depth)[..., None]
                    * up[:, None], chosen[some])
        z[some] = np.where(standing, ground + height, z[some])
    return z


def resting_orientation(arms: Array, radii: Array, sag: float) -> Array:
    """The quaternion in which a vehicle, set down level, comes to rest: its least energy."""
    def energy(up: Array) -> tuple[float, Array]:
        height, depth = sink_in(arms, radii, up, np.array(sag))
        return float(height + depth @ depth / (2 * sag)), depth

    up, size = np.array([0.0, 0.0, 1.0]), np.abs(arms).max()
    for _ in range(300):
        level, depth = energy(up)
        across = np.eye(3) - np.outer(up, up)
        slope = -across @ (depth @ arms) / sag
        if np.linalg.norm(slope) <= 1e-9 * size or not depth.any():
            break
        spread = (arms[depth > 0] - arms[depth > 0].mean(axis=0)) @ across
        # Newton's step, damped so that a vehicle which topples does so a little at a time.
        damping = np.linalg.norm(slope) / _LARGEST_TURN_RAD
        curvature = spread.T @ spread / sag + damping * np.eye(3)
        turn = -np.linalg.lstsq(curvature, slope, rcond=None)[0]
        for halvings in range(30):
            tried = up + turn / 2**halvings
            tried /= np.linalg.norm(tried)
            if energy(tried)[0] < level:
                up = tried
                break
        else:
            break
    quaternion = np.array([up[1], -up[0], 0, 1 + up[2]]) + 0.0
    length = np.linalg.norm(quaternion)
    return quaternion / length if length > 1e-6 else np.array([1.0, 0, 0, 0])
