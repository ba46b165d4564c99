"""Shapes and mesh files of Gazebo's worlds."""

import base64
import json
import math
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError, Simulation
from drone_sim.world import make_world
from support import CASES, need, quad
from support.gazebo_worlds import GROUND, bounds, box, gazebo_world, model
from support.worlds import BOX, CUBE, save_stl

DOWN = ('<camera name="down" link="body" rpy="0 1.5707963 0" rate="30" width="1" height="1" '
        'horizontal_fov="0.1" max_range="30"/>')


def polyline(points, height=3):
    stated = ''.join(f'<point>{x} {y}</point>' for x, y in points)
    return f'<polyline>{stated}<height>{height}</height></polyline>'


def volume(shape):
    """It is right only for a closed surface that faces outward."""
    return np.linalg.det(shape.triangles()).sum() / 6


def save_gltf(path, is_embedded):
    """A cube of side 2, which its node moves up by 5 along y."""
    data = CUBE.astype('<f4').tobytes()
    path.with_suffix('.bin').write_bytes(data)
    uri = path.with_suffix('.bin').name
    if is_embedded:
        uri = 'data:application/octet-stream;base64,' + base64.b64encode(data).decode()
    path.write_text(json.dumps({
        'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}],
        'nodes': [{'mesh': 0, 'translation': [0, 5, 0]}],
        'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],
        'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 36, 'type': 'VEC3'}],
        'bufferViews': [{'buffer': 0, 'byteLength': len(data)}],
        'buffers': [{'uri': uri, 'byteLength': len(data)}]}))


@pytest.mark.parametrize(('kind', 'sizes'), [
    ('box', [(1, 1, 1)]), ('sphere', [(2, 2, 2)]), ('cylinder', [(2, 2, 1)]),
    ('capsule', [(1, 1, 1)] * 3)])
def test_an_empty_shape_has_sdfs_default_size(tmp_path, kind, sizes):
    world = gazebo_world(tmp_path, model('a', f'<{kind}/>'))
    assert [shape.size for shape in world.collisions] == sizes


@pytest.mark.parametrize(('geometry', 'expected', 'top'), [
    ('<cone><radius>2</radius><length>3</length></cone>', 4 * math.pi, (2, 2, 1.5)),
    ('<ellipsoid><radii>1 2 3</radii></ellipsoid>', 8 * math.pi, (1, 2, 3))])
def test_a_cone_and_an_ellipsoid_have_their_volumes(tmp_path, geometry, expected, top):
    shape, = gazebo_world(tmp_path, model('a', geometry)).collisions
    assert volume(shape) == pytest.approx(expected, rel=0.005)
    assert_allclose(bounds(shape), [np.negative(top), top])


@pytest.mark.parametrize('seed', range(5))
def test_a_polyline_with_a_hole_has_the_volume_of_its_area(tmp_path, seed):
    need('shapely')
    random = np.random.default_rng(seed)
    angles = np.linspace(0, math.tau, 12, endpoint=False)[::(-1)**seed]
    x, y = random.uniform(2, 9, 12) * (np.cos(angles), np.sin(angles))
    area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
    shape, = gazebo_world(tmp_path, model('a', polyline(zip(x, y, strict=True)) + polyline(
        [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]))).collisions
    assert volume(shape) == pytest.approx(3 * (area - 1))


def test_a_polyline_without_area_is_refused_by_its_link(tmp_path):
    need('shapely')
    with pytest.raises(InputError, match=r'a\.sdf: link "a::link".*enclose no area'):
        gazebo_world(tmp_path, model('a', polyline([(0, 0), (1, 1), (2, 2)])))


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_a_vehicle_lands_on_a_polyline(tmp_path, engine):
    need('shapely')
    need('pybullet')
    square = polyline([(2, -1), (4, -1), (4, 1), (2, 1)])
    world = gazebo_world(tmp_path, GROUND, model('a', square))
    sim = Simulation(quad(link=BOX), world=world, engine=engine)
    sim.reset(position=(3, 0, 3.1))
    sim.step(steps=400)
    assert sim['position.z'][0] == pytest.approx(3.05, abs=3e-3)


@pytest.mark.parametrize('is_embedded', [True, False])
def test_gltf_keeps_its_axes_as_in_gazebo(tmp_path, is_embedded):
    need('trimesh')
    save_gltf(tmp_path / 'cube.gltf', is_embedded)
    shape, = gazebo_world(tmp_path, model('a', '<mesh><uri>cube.gltf</uri></mesh>')).collisions
    assert_allclose(bounds(shape), [(-1, 4, -1), (1, 6, 1)])


def test_gltf_is_read_anew_when_its_buffer_has_changed(tmp_path):
    need('trimesh')
    save_gltf(path := tmp_path / 'cube.gltf', is_embedded=False)
    make_world([{'mesh': str(path)}])
    (tmp_path / 'cube.bin').write_bytes((2 * CUBE).astype('<f4').tobytes())
    assert volume(make_world([{'mesh': str(path)}]).collisions[0]) == pytest.approx(64)


def test_a_binary_gltf_is_read():
    need('trimesh')
    shape, = make_world([{'mesh': str(CASES / 'files' / 'worlds' / 'block.glb')}]).collisions
    assert_allclose(bounds(shape)[:, 0], (-0.5, 0.5))


def test_a_meshs_materials_are_not_read_with_its_triangles(caplog):
    need('collada')
    path = str(CASES / 'files' / 'worlds' / 'bumpy.dae')
    make_world([{'mesh': path}, {'mesh': path}])
    assert caplog.text == ''


def test_a_drawn_plane_is_a_patch_with_its_colour_and_label(tmp_path):
    world = gazebo_world(tmp_path, GROUND, model(
        'pad', '<plane><size>2 0.5</size></plane>', tag='visual',
        more='<material><diffuse>1 0 0 1</diffuse></material>'))
    sim = Simulation(quad(DOWN), count=2, world=world)
    sim.reset(position=[(0.9, 0, 1), (0, 0.3, 1)])
    assert sim.image('down', 'label').ravel().tolist() == [world['pad'].label, 1]
    red, green, blue = sim.image('down', 'color')[0, 0, 0]
    assert red > 150 and green == blue == 0


def test_the_grounds_own_visual_is_no_obstacle(tmp_path):
    ground = model('ground', '<plane/>').replace(
        '</link>', '<visual name="v"><geometry><plane/></geometry></visual></link>')
    world = gazebo_world(tmp_path, ground, model('a', box()))
    assert [obstacle.name for obstacle in world.obstacles] == ['a']


def test_a_collision_mesh_without_the_extra_is_refused_with_its_command(tmp_path, monkeypatch):
    path = save_stl(tmp_path / 'body.stl', CUBE)
    monkeypatch.setitem(sys.modules, 'trimesh', None)
    with pytest.raises(InputError, match=r'link "body".*To install it, run: .*mesh'):
        quad(link=f'<collision><geometry><mesh filename="{path}"/></geometry></collision>')
