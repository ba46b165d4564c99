"""Vehicles, meshes and worlds for the tests of obstacles and of rays."""

import itertools

import numpy as np

from drone_sim import Simulation
from drone_sim.world import make_world
from support import need, quad

BOX = '<collision><geometry><box size="0.4 0.4 0.1"/></geometry></collision>'
BEAM = '<range_finder link="body" rate="100" max_range="10"/>'
CAMERA = ('<camera name="front" link="body" rate="30" width="64" height="48" '
          'horizontal_fov="1.2" max_range="30" {}/>')
LIDAR = ('<lidar name="top" link="body" rate="10" columns="90" horizontal="-3.1 3.05" rows="7" '
         'vertical="-0.9 0.6" max_range="30" {}/>')
CUBE = np.array(list(itertools.product((-1, 1), repeat=3)), float)[[
    (0, 1, 3), (0, 3, 2), (4, 6, 7), (4, 7, 5), (0, 4, 5), (0, 5, 1), (2, 3, 7), (2, 7, 6),
    (0, 2, 6), (0, 6, 4), (1, 5, 7), (1, 7, 3)], :]


def save_stl(path, triangles):
    need('trimesh')
    rows = np.zeros(len(triangles), [('n', '<f4', 3), ('corners', '<f4', (3, 3)), ('', '<u2')])
    rows['corners'] = triangles
    path.write_bytes(bytes(80) + len(rows).to_bytes(4, 'little') + rows.tobytes())
    return str(path)


def among(*obstacles, vehicle=None, **options):
    if options.get('engine') == 'pybullet':
        need('pybullet')
    return Simulation(vehicle or quad(BEAM, link=BOX), world=make_world(obstacles), **options)


def seeing(camera='', lidar='', **options):
    return quad(CAMERA.format(camera) + LIDAR.format(lidar), link=BOX, **options)


def random_solids(random, count, spread=5.0):
    sizes = random.uniform(0.2, 1.5, (count, 3)).tolist()
    return [{**[{'box': size}, {'cylinder': {'radius': size[0] / 2, 'length': 2 * size[1]}},
                {'sphere': {'radius': size[0] / 2}}][number % 3],
             'position': random.uniform((-spread, -spread, 0), (spread, spread, spread)),
             'attitude': random.uniform(-3, 3, 3)} for number, size in enumerate(sizes)]


def energy(sim):
    """For vehicles whose centre of mass is their origin."""
    state, mass = sim.state, sim['mass']
    spin = (state.angular_velocity @ sim.vehicle.inertia * state.angular_velocity).sum(axis=1)
    speed = (state.velocity**2).sum(axis=1)
    return mass * (sim['gravity'] * state.position[:, 2] + speed / 2) + spin / 2
