"""Putting vehicles in a given state."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.physics.kernel.lanes import WIDTH
from drone_sim.physics.kernel.vectors import rotate, rotate_back
from drone_sim.physics.tiles import Chosen, Tiles
from drone_sim.quantity import Array
from drone_sim.simulation.resting import sink_in
from drone_sim.vehicle.pose import on_rows, rpy_from_quaternion


def offset_motion(orientation: Array, rate: Array, offset: Array) -> tuple[Array, Array]:
    """What a point `offset` further along the body adds to the world position and velocity."""
    return (on_rows(rotate, orientation, offset),
            on_rows(rotate, orientation, np.cross(rate, offset)))


def place(
    tiles: Tiles, chosen: Chosen, position: Array, velocity: Array, orientation: Array,
    rate: Array,
) -> None:
    """Set the motion of the body frame's origin. One that is in the ground is raised onto it."""
    further, faster = offset_motion(orientation, rate, tiles.read('center_of_mass', chosen))
    position, velocity = position + further, velocity + faster
    indices = np.arange(tiles.count) if chosen is None else chosen
    tiles.write('on_ground', 0, chosen)
    low = position[:, 2] <= (tiles.read('ground_height', chosen)
                             + tiles.read('contact_reach', chosen))
    if low.any():
        position[low, 2] = _stand(tiles, indices[low], position[low, 2], orientation[low])
    for name, value in (('position_world', position), ('velocity_world', velocity),
                        ('orientation', orientation), ('rate_body', rate),
                        ('start_velocity', velocity), ('start_rate', rate)):
        tiles.write(name, value, chosen)


def lift_onto_ground(tiles: Tiles, chosen: NDArray[np.intp]) -> None:
    """After the ground has risen under these vehicles, which would otherwise be thrown."""
    position = tiles.read('position_world', chosen)
    position[:, 2] = _stand(tiles, chosen, position[:, 2], tiles.read('orientation', chosen))
    tiles.write('position_world', position, chosen)


def aim_at_pose(tiles: Tiles, chosen: Chosen) -> None:
    """Put the controller's setpoint where the vehicles are."""
    orientation, center = tiles.read('orientation', chosen), tiles.read('center_of_mass', chosen)
    origin = tiles.read('position_world', chosen) - on_rows(rotate, orientation, center)
    tiles.write('setpoint_position', origin, chosen)
    tiles.write('setpoint_yaw', rpy_from_quaternion(orientation)[:, 2], chosen)


def _stand(tiles: Tiles, chosen: Any, z: Array, orientation: Array) -> Array:
    """Return the heights, no lower than where the ground carries it, and load the ground."""
    center, mass, gravity, stiffness, ground = (tiles.read(name, chosen) for name in (
        'center_of_mass', 'mass', 'gravity', 'contact_stiffness', 'ground_height'))
    up = on_rows(rotate_back, orientation, np.array([0.0, 0.0, 1.0]))
    points = tiles.vehicle.contact_points
    height, depth = sink_in(points[:, :3] - center[:, None], points[:, 3], up,
                            mass * gravity / stiffness)
    standing = z <= ground + height + 1e-12
    tiles.write('on_ground', standing, chosen)
    # Only where it changes, since memory that is never written costs nothing.
    impulses, (tile, lane) = tiles.view('point.impulse'), np.divmod(chosen, WIDTH)
    for point in np.flatnonzero(depth.any(axis=0) | tiles.read('point.impulse',
                                                               chosen).any((0, 2))):
        impulses[tile, lane, point] = (stiffness * tiles.dt * depth[:, point])[:, None] * up
    tiles.written.add('point.impulse')
    return np.where(standing, ground + height, z)
