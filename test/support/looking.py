"""Cameras that are put where a test wants them."""

import numpy as np

from drone_sim import Simulation
from drone_sim.vehicle.pose import Pose, quaternion_from_rpy, rotation_from_quaternion
from support import need, quad

DOWN = (0, np.pi / 2, 0)  # with +x at the top of the image


def camera(attributes='horizontal_fov="1.2"', size=(64, 48), name='front', reach=30):
    return (f'<camera name="{name}" link="body" rate="20" width="{size[0]}" height="{size[1]}" '
            f'max_range="{reach}" {attributes}/>')


def looking(world, positions, attitudes=(0, 0, 0), sensors=None, velocity=(0, 0, 0),
            rate=(0, 0, 0), **options):
    """A weightless vehicle at each position."""
    sim = Simulation(quad(sensors or camera()), len(np.atleast_2d(positions)), world=world,
                     **options)
    sim['gravity'] = 0
    sim.reset(positions, quaternion_from_rpy(np.array(attitudes, float)), velocity, rate)
    return sim


def poses_of(sim):
    return [Pose(rotation_from_quaternion(orientation), position)
            for position, orientation in zip(sim.state.position, sim.state.orientation,
                                             strict=True)]


def points_seen(sim, index=0):
    """In the world, for each pixel of the first camera."""
    optic = sim.vehicle.optics[0]
    rays = np.broadcast_arrays(*optic.directions(*np.indices((optic.rows, optic.columns))))
    depth = np.nan_to_num(sim.image()[index], posinf=np.nan)
    return poses_of(sim)[index].apply(np.stack(rays, axis=-1) * depth[..., None])


def save_image(path, pixels):
    need('PIL.Image').fromarray(np.asarray(pixels, np.uint8)).save(path)
    return str(path)
