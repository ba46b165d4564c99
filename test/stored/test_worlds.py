"""Stored worlds keep opening, with the values that they state."""

import math

import numpy as np
from numpy.testing import assert_allclose

from drone_sim.world import load_world, make_world
from support import ADDITIONS, STORED, need


def bounds(obstacle):
    corners = np.vstack([shape.pose.apply(shape.triangles().reshape(-1, 3))
                         for shape in obstacle.collisions])
    return [corners.min(axis=0), corners.max(axis=0)]


def test_a_world_of_plain_shapes():
    obstacles = load_world(STORED / 'world.yaml').obstacles
    assert [obstacle.collisions[0].size for obstacle in obstacles] == [
        (1, 2, 0.5), (0.2, 0.2, 2), (1, 1, 1), (0.3, 0.3, 0.08)]


def test_a_world_with_terrain_meshes_paths_and_generators():
    need('trimesh'), need('PIL')
    world = load_world(ADDITIONS / 'world' / 'world.yaml')
    assert (world.ground_height, world['dip'].label) == (-0.5, 40)
    assert_allclose([bounds(world[name]) for name in ('dip', 'hill', 'stl')], [
        [(-8, -1, -0.5), (-4, 1, 2)], [(-3, 8, 0), (3, 12, 3)], [(0, -5, 0), (2, -1, 6)]])
    assert_allclose(world['hill'].collisions[0].heights, [[0, 0.75, 0], [1.5, 3, 2.25]])
    assert_allclose(world['deck'].pose_at(25).apply(np.eye(3))[0],
                    (10 + math.cos(0.5), math.sin(0.5), 0.5))
    assert_allclose(world['post'].collisions[0].pose.position, (0, 3, 1))
    # A seed has to give the world that it gave.
    assert len(world.obstacles) == 5 + 3 + 10 + 2
    assert_allclose([world[name].pose.position for name in (
        'wood/tree 3', 'flat/crate 2', 'flat/ceiling', 'course/gate 2')], [
        (-3.992, -3.447, 2.478), (31.2, 5.2, 0.188), (30, 2, 2.575), (7.887, -0.945, 1.546)],
        atol=1e-3)


def test_a_world_of_gazebos_and_a_mesh_in_centimetres():
    need('trimesh'), need('PIL'), need('collada')
    world = load_world(ADDITIONS / 'world' / 'world.sdf')
    assert world.ground_height == -0.25 and len(world.obstacles) == 3
    assert_allclose(world['mast'].collisions[0].pose.position, (5, 4, 1))
    assert world['ramp'].visuals[0].color == (1, 0.5, 0, 1)
    wedge, = make_world([{'mesh': str(ADDITIONS / 'world' / 'wedge.dae')}]).obstacles
    assert_allclose([bounds(solid) for solid in (world['hill'], world['ramp'], wedge)], [
        [(-3, 8, 0), (3, 12, 3)], [(0, -5, 0), (2, -3, 3)], [(0, 0, 0), (1, 2, 3)]])
