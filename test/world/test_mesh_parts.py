"""Submeshes, and meshes with colours."""

import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from support import need, quad
from support.gazebo_worlds import GROUND, bounds, gazebo_world, model
from support.textured_files import save_obj
from support.worlds import BOX, CAMERA, CUBE

_COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="108">{}
</float_array><technique_common><accessor source="#a" count="36" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source><vertices id="v"><input semantic="POSITION" source="#p"/>
</vertices><triangles count="12"><input semantic="VERTEX" source="#v" offset="0"/><p>{}</p>
</triangles></mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
<node id="n1" name="Trunk"><instance_geometry url="#g"/></node>
<node id="n2" name="Crown"><translate>0 0 5</translate><node id="n3"><instance_geometry url="#g"/>
</node></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def save_tree(path):
    """Two cubes of side 2: a Trunk at the origin, and a Crown 5 above it."""
    trimesh = need('trimesh')
    if path.suffix == '.dae':
        path.write_text(_COLLADA.format(' '.join(map(str, CUBE.ravel())),
                                        ' '.join(map(str, range(36)))))
        return
    scene = trimesh.Scene()
    for name, z in (('Trunk', 0), ('Crown', 5)):
        cube = trimesh.creation.box((2, 2, 2)).apply_translation((0, 0, z))
        scene.add_geometry(cube, node_name=name, geom_name=name)
    scene.export(path)


def submesh(file, name, center='false'):
    return (f'<mesh><uri>{file}</uri><scale>1 1 2</scale><submesh><name>{name}</name>'
            f'<center>{center}</center></submesh></mesh>')


@pytest.mark.parametrize('file', ['tree.dae', 'tree.obj', 'tree.glb', 'tree.gltf'])
@pytest.mark.parametrize(('name', 'center', 'heights'), [
    ('Trunk', 'false', [-2, 2]), ('Crown', 'false', [8, 12]), ('Crown', 'true', [-2, 2]),
    ('__default__', 'false', [-2, 12])])
def test_a_submesh_is_that_part_alone(tmp_path, caplog, file, name, center, heights):
    save_tree(tmp_path / file)
    world = gazebo_world(tmp_path, GROUND, model('tree', submesh(file, name, center)))
    assert_allclose(bounds(world.collisions[0])[:, 2], heights)
    assert 'submesh' not in caplog.text


def test_a_wrong_name_gives_the_whole_file_and_a_warning(tmp_path, caplog):
    save_tree(tmp_path / 'tree.obj')
    world = gazebo_world(tmp_path, GROUND, model('tree', submesh('tree.obj', 'Roots')))
    assert_allclose(bounds(world.collisions[0])[:, 2], [-2, 12])
    assert 'no submesh "Roots"' in caplog.text


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
def test_a_vehicle_falls_through_the_rest_of_the_file(tmp_path, engine):
    if engine == 'pybullet':
        need('pybullet')
    save_tree(tmp_path / 'tree.obj')
    world = gazebo_world(tmp_path, GROUND, model('tree', submesh('tree.obj', 'Trunk')))
    sim = Simulation(quad(link=BOX), world=world, engine=engine)
    sim.reset(position=(0, 0, 12.1))
    sim.step(steps=2000)
    assert sim['position.z'][0] == pytest.approx(2.05, abs=5e-3)


def test_a_camera_sees_the_colour_of_another_vehicles_mesh(tmp_path):
    need('trimesh')
    wall = 'v 0 -1 -1\nv 0 1 -1\nv 0 0 1\nusemtl my paint\nf 1 2 3\n'
    path = save_obj(tmp_path, 'Kd 1 0 0', wall)
    shell = f'<visual><geometry><mesh filename="file://{path}"/></geometry></visual>'
    sim = Simulation(quad(CAMERA.format(''), link=BOX + shell), count=2, shared_air=True)
    sim.reset(position=[(0, 0, 5), (3, 0, 5)])
    red, green, blue = sim.image('front', 'color')[0, 24, 32]
    assert red > 100 and green == blue == 0
