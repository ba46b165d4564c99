"""Vehicles with cameras, and what their CameraInfo says."""

import numpy as np

from drone_sim.messages.camera_info import camera_info
from drone_sim.vehicle.loader import vehicle_from_text
from support import quad_text


def camera(attributes, name='eye', link='body'):
    return f'<camera name="{name}" link="{link}" rate="20" max_range="30" {attributes}/>'


def described(folder, settings, rest=''):
    """A quadrotor, as if its description were in this folder."""
    return vehicle_from_text(quad_text(settings, rest=rest), str(folder / 'quad.urdf'))


def matrices(optic):
    """K, D, R and P."""
    info = camera_info(optic)
    return info['k'].reshape(3, 3), info['d'], info['r'].reshape(3, 3), info['p'].reshape(3, 4)


def optical_rays(optic, step=1):
    """Pixels as columns and rows, and their rays in the optical frame."""
    rows, columns = np.mgrid[:optic.rows:step, :optic.columns:step].reshape(2, -1)
    ahead, left, up = np.broadcast_arrays(*optic.directions(rows, columns))
    return np.column_stack([columns, rows]), np.column_stack([-left, -up, ahead])
