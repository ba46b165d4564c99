"""Seeded damage to worlds, meshes and height maps. Only our own errors may come out."""

import itertools
import os

import numpy as np
import pytest

from drone_sim.display.meshes import meshes_of
from drone_sim.vehicle.geometry.mesh_solid import mesh_solid
from drone_sim.world import load_world, make_world
from support import need, quad
from support.damage import damaged, damaged_bytes, survives_in_place

pytestmark = pytest.mark.filterwarnings('error::RuntimeWarning')


def drawn(world):
    assert all(np.isfinite(mesh.vertices).all() for mesh in meshes_of(world.visuals, 1000))


def test_a_world_of_plain_shapes(stored):
    survives_in_place(stored / 'world.yaml', load_world, 60)


@pytest.mark.parametrize(('name', 'world'), [
    ('world.yaml', 'world.yaml'), ('world.sdf', 'world.sdf'), ('post/model.sdf', 'world.sdf'),
    ('post/model.config', 'world.sdf')])
def test_worlds_and_what_they_include(additions, name, world):
    need('trimesh'), need('PIL')
    survives_in_place(additions / 'world' / name,
                      lambda _: drawn(load_world(additions / 'world' / world)), 15, damaged, 1500)


def as_obstacle(path):
    drawn(make_world([{'mesh': str(path)}]))


def as_hull(path):
    quad(link=f'<collision><geometry><mesh filename="file://{path}"/></geometry></collision>')
    mesh_solid(path, (1, 1, 1), False, [])


@pytest.mark.parametrize('use', [as_obstacle, as_hull])
@pytest.mark.parametrize(('name', 'damage'), [
    ('wedge.stl', damaged_bytes), ('wedge.obj', damaged), ('wedge.dae', damaged)])
def test_meshes(additions, name, damage, use):
    def read(path):
        os.utime(path, (0, next(seconds)))  # A mesh is not read again while its time is the same.
        use(path)

    need('trimesh'), need('collada')
    seconds = itertools.count()
    survives_in_place(additions / 'world' / name, read, 10, damage, 750)


def test_a_height_map(additions):
    need('PIL')
    survives_in_place(additions / 'world' / 'hill.png', lambda path: drawn(make_world([
        {'terrain': {'heights': str(path), 'size': [1, 1, 1]}}])), 20, damaged_bytes, 1500)
