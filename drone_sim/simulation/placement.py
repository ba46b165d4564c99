"""Putting vehicles in a given state."""

import numpy as np

from drone_sim.kernel.tiles import Chosen, Tiles
from drone_sim.kernel.vectors import point_position, point_velocity
from drone_sim.physics.models.contact.resting import stand
from drone_sim.quantity import Array
from drone_sim.vehicle.pose import on_rows, rpy_from_quaternion


def place(
    tiles: Tiles, chosen: Chosen, position: Array, velocity: Array, orientation: Array,
    rate: Array,
) -> None:
    """Set the motion of the body frame's origin. One that is in the ground is raised onto it."""
    center = tiles.read('center_of_mass', chosen)
    position = on_rows(point_position, position, orientation, center)
    velocity = on_rows(point_velocity, velocity, orientation, rate, center)
    indices = np.arange(tiles.count) if chosen is None else chosen
    tiles.write('on_ground', 0, chosen)
    tiles.clear(('clearance', 'crowd_status', 'slung_load_is_placed'), chosen)
    low = position[:, 2] <= (tiles.read('ground_height', chosen)
                             + tiles.read('contact_reach', chosen))
    if low.any():
        position[low, 2] = stand(tiles, indices[low], position[low, 2], orientation[low])
    for name, value in (('position_world', position), ('velocity_world', velocity),
                        ('orientation', orientation), ('rate_body', rate),
                        ('start_velocity', velocity), ('start_rate', rate)):
        tiles.write(name, value, chosen)


def raise_by(tiles: Tiles, chosen: Chosen, rises: Array) -> None:
    """Move them up. A load comes along, or its cable would pull the vehicle back."""
    if rises.any():
        risen = np.flatnonzero(rises) if chosen is None else chosen[rises != 0]
        position = tiles.read('position_world', risen)
        position[:, 2] += rises[rises != 0]
        tiles.write('position_world', position, risen)
        tiles.write('on_ground', 0, risen)
        tiles.clear(('clearance', 'slung_load_is_placed'), risen)


def aim_at_pose(tiles: Tiles, chosen: Chosen) -> None:
    """Put the controller's setpoint where the vehicles are."""
    orientation = tiles.read('orientation', chosen)
    tiles.write('setpoint_position', on_rows(
        point_position, tiles.read('position_world', chosen), orientation,
        -tiles.read('center_of_mass', chosen)), chosen)
    tiles.write('setpoint_yaw', rpy_from_quaternion(orientation)[:, 2], chosen)
