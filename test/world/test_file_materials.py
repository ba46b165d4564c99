"""The materials that URDF and SDF files state."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from drone_sim.vehicle.appearance.dressing import material_of, may_have_holes
from drone_sim.vehicle.appearance.materials import Material
from drone_sim.vehicle.appearance.patterns import Pattern
from drone_sim.vehicle.geometry.shapes import GREY, shapes_of
from drone_sim.vehicle.loader import load_vehicle, vehicle_from_text
from drone_sim.world import make_world
from drone_sim.world.world import USUAL_GROUND
from support import quad
from support.gazebo_worlds import GROUND, box, gazebo_world, model, part
from support.textured_files import (
    BLUE,
    DAE_INSTANCE,
    GREEN,
    MIDDLES,
    QUARTERS,
    RED,
    YELLOW,
    colors_at,
    save_dae,
    save_image,
    save_quarters,
)

ALBEDO = '<pbr><metal><albedo_map>a.png</albedo_map></metal></pbr>'
PLANE = '<plane><normal>0 0 1</normal><size>4 2</size></plane>'
ON_PLANE = [(x, y, 0.001) for y in (0.9, -0.9) for x in (-1.9, 1.9)]
DAE = '<mesh><uri>a.dae</uri></mesh>'
INERTIAL = ('<inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'
            '</inertial>')
URDF_BOX = '<box size="2 2 2"/>'
ON_FRONT = [(1, -0.5, 0.6), (1, 0.5, 0.6), (1, -0.5, -0.6), (1, 0.5, -0.6)]


@pytest.fixture(autouse=True)
def image(tmp_path, monkeypatch):
    monkeypatch.delenv('GAZEBO_RESOURCE_PATH', raising=False)
    monkeypatch.setattr('drone_sim.vehicle.xml.packages._INSTALLED_CLASSIC', str(tmp_path / 'no'))
    return save_quarters(tmp_path / 'a.png')


def visual(folder, geometry, material):
    more = f'<material>{material}</material>'
    shape, = gazebo_world(folder, GROUND, model('m', geometry, tag='visual', more=more)).visuals
    return shape


def scripted(folder, script, geometry=PLANE):
    """With its texture in another folder, as models have it."""
    save_quarters(folder / 'maps' / 'b.png', [255, 100, 255, 255])
    (folder / 'scripts').mkdir()
    (folder / 'scripts' / 'a.material').write_text(script)
    return visual(folder, geometry, '<script><uri>scripts</uri><uri>maps</uri><name>My/Paint'
                                    '</name></script>')


def one_pass(settings='', unit=''):
    return ('material My/Paint\n{\n technique\n {\n  pass\n  {\n' + settings
            + '\n   texture_unit\n   {\n    texture b.png // leaves\n' + unit + '\n}}}}')


def urdf(folder, material, geometry=URDF_BOX, more=''):
    (folder / 'a.urdf').write_text(
        f'<robot name="r"><link name="l">{INERTIAL}<visual><geometry>{geometry}</geometry>'
        f'{material}</visual><collision><geometry>{URDF_BOX}</geometry></collision></link>'
        f'{more}</robot>')
    return folder / 'a.urdf'


# The places are those of the quarters on the meshes that gz-common makes.
@pytest.mark.parametrize(('geometry', 'points'), [
    (PLANE, ON_PLANE),
    (PLANE.replace('0 0 1', '1 0 0'), [(z, y, -x) for x, y, z in ON_PLANE]),
    (box('2 2 2'), ON_FRONT),
    (box('2 2 2'), [(0.5, 0.6, 1), (0.5, -0.6, 1), (-0.5, 0.6, 1), (-0.5, -0.6, 1)]),
    ('<cylinder/>', [(1, 0.1, -0.3), (-1, 0.1, -0.3), (1, 0.1, 0.3), (-1, 0.1, 0.3)]),
    ('<sphere/>', [(0.8, 0.6, 0.1), (-0.8, 0.6, 0.1), (0.8, -0.6, 0.1), (-0.8, -0.6, 0.1)])])
def test_a_texture_lies_on_a_solid_as_in_gazebo(tmp_path, caplog, geometry, points):
    assert colors_at(visual(tmp_path, geometry, ALBEDO), points) == QUARTERS
    assert caplog.text == ''


def test_a_vehicles_plane_has_its_texture_after_a_reload(tmp_path):
    drawn = part('visual', PLANE, f'<material>{ALBEDO}</material>')
    inertia = '<inertia><ixx>1</ixx><iyy>1</iyy><izz>1</izz></inertia>'
    (tmp_path / 'a.sdf').write_text(
        '<sdf version="1.9"><model name="m"><link name="l">'
        f'<inertial><mass>1</mass>{inertia}</inertial>{drawn}</link></model></sdf>')
    vehicle = vehicle_from_text(load_vehicle(tmp_path / 'a.sdf').urdf, 'robot_description')
    assert colors_at(*shapes_of(vehicle, 'visual'), ON_PLANE) == QUARTERS


def test_a_diffuse_colour_tints_the_specular_workflows_texture(tmp_path):
    material = '<diffuse>0.2 1 1 1</diffuse>' + ALBEDO.replace('metal', 'specular')
    assert colors_at(visual(tmp_path, PLANE, material), ON_PLANE[:1]) == [(51, 0, 0)]


def test_an_albedo_maps_alpha_cuts_holes(tmp_path, image):
    save_quarters(image, [0, 255, 255, 255])
    assert colors_at(visual(tmp_path, PLANE, ALBEDO), ON_PLANE[:2]) == [None, GREEN]


@pytest.mark.parametrize('material', [
    f'<lighting>false</lighting>{ALBEDO}', f'<emissive>1 1 1 1</emissive>{ALBEDO}',
    ALBEDO.replace('albedo', 'emissive')])
def test_a_visual_may_be_unlit(tmp_path, material):
    shape = visual(tmp_path, PLANE, material)
    assert colors_at(shape, ON_PLANE) == QUARTERS and not material_of(shape).is_lit


@pytest.mark.parametrize('uri', ['b.png', 'model://absent/b.png'])
def test_a_missing_texture_is_named_and_the_colour_stays(tmp_path, caplog, uri):
    shape = visual(tmp_path, PLANE, '<diffuse>0 0 1 1</diffuse>' + ALBEDO.replace('a.png', uri))
    warning, = caplog.messages
    assert f'{uri}: ' in warning and colors_at(shape, ON_PLANE[:1]) == [BLUE]


def test_a_normal_map_is_named(tmp_path, caplog):
    visual(tmp_path, PLANE, ALBEDO.replace('albedo', 'normal'))
    assert '<normal_map> in <metal>' in caplog.text


@pytest.mark.parametrize(('material', 'colors'), [
    ('', QUARTERS), ('<ambient>0 0 1 1</ambient><lighting>0</lighting>', QUARTERS),
    ('<diffuse>0 0 1 1</diffuse>', [BLUE] * 4),
    ('<script><name>Gazebo/Red</name></script>', [RED] * 4)])
def test_a_visuals_colour_replaces_a_meshs_materials(tmp_path, material, colors):
    save_dae(tmp_path)
    assert colors_at(visual(tmp_path, DAE, material), MIDDLES) == colors


def test_a_submesh_keeps_its_material(tmp_path):
    save_dae(tmp_path, nodes=f'<node id="a" name="Pad">{DAE_INSTANCE.format("blue")}</node>'
                             f'<node id="b" name="Sign">{DAE_INSTANCE.format("paint")}</node>')
    sign = DAE.replace('</uri>', '</uri><submesh><name>Sign</name><center>1</center></submesh>')
    assert colors_at(visual(tmp_path, sign, ''), np.subtract(MIDDLES, (0.5, 0.5, 0))) == QUARTERS


@pytest.mark.parametrize('line_end', ['\n', '\r\n', '\r'])
def test_a_script_gives_its_texture(tmp_path, caplog, line_end):
    shape = scripted(tmp_path, one_pass().replace('\n', line_end))
    assert colors_at(shape, ON_PLANE) == QUARTERS
    assert material_of(shape).is_lit and not may_have_holes(shape) and caplog.text == ''


@pytest.mark.parametrize(('settings', 'color'), [
    ('alpha_rejection greater 128', None), ('alpha_rejection greater_equal 100', GREEN),
    ('alpha_rejection greater 100', None), ('scene_blend alpha_blend', None)])
def test_a_script_says_which_alpha_is_a_hole(tmp_path, settings, color):
    assert colors_at(scripted(tmp_path, one_pass(settings)), ON_PLANE[:2]) == [RED, color]


def test_a_script_may_turn_lighting_off(tmp_path):
    assert not material_of(scripted(tmp_path, one_pass('lighting off'))).is_lit


@pytest.mark.parametrize(('geometry', 'size'), [(PLANE, (1, 1)), (box('0.1 8 3'), (2, 1.5))])
def test_a_scripts_scale_repeats_the_texture_on_a_solid(tmp_path, geometry, size):
    assert scripted(tmp_path, one_pass(unit='scale .25 0.5'), geometry).material.size == size


def test_a_scripts_scale_repeats_the_texture_on_a_mesh(tmp_path):
    save_dae(tmp_path)
    shape = scripted(tmp_path, one_pass(unit='scale 0.5 1'), DAE)
    assert colors_at(shape, [(x, 0.9, 0) for x in (0.1, 0.4, 0.6, 0.9)]) == [GREEN, RED] * 2


def test_a_script_inherits_and_changes_another(tmp_path):
    base = one_pass('diffuse 0 0 0').replace('My/Paint', 'Base').replace('b.png', '$image')
    shape = scripted(tmp_path, f'import * from "x.material"\n/* {{ */ abstract {base}\n'
                     'material My/Paint: Base {\nset $image "b.png"\n'
                     'technique { pass { diffuse 0.2 1 1 } } }')
    assert colors_at(shape, ON_PLANE[:2]) == [(51, 0, 0), GREEN]


def test_a_script_that_inherits_itself_is_read(tmp_path):
    shape = scripted(tmp_path, one_pass().replace('My/Paint', 'My/Paint : My/Paint'))
    assert colors_at(shape, ON_PLANE) == QUARTERS


def test_a_material_in_no_script_is_named(tmp_path, caplog):
    assert scripted(tmp_path, 'material Other {}').color == GREY
    assert 'own: My/Paint. Check' in caplog.text


def test_gazebos_own_script_is_used_if_it_is_on_disk(tmp_path, monkeypatch):
    materials = tmp_path / 'gazebo' / 'media' / 'materials'
    save_quarters(materials / 'textures' / 'b.png')
    (materials / 'scripts').mkdir()
    (materials / 'scripts' / 'gazebo.material').write_text(
        one_pass().replace('My/Paint', 'Gazebo/Wood'))
    monkeypatch.setenv('GAZEBO_RESOURCE_PATH', str(tmp_path / 'gazebo'))
    shape = visual(tmp_path, PLANE, '<script><name>Gazebo/Wood</name></script>')
    assert colors_at(shape, ON_PLANE) == QUARTERS


def test_without_it_a_pattern_stands_in(tmp_path, caplog):
    shape = visual(tmp_path, PLANE, '<script><name>Gazebo/Wood</name></script>')
    assert shape.material.texture == Pattern('wood') and 'these: Gazebo/Wood' in caplog.text


def test_a_height_map_has_its_lowest_texture(tmp_path, caplog):
    save_image(tmp_path / 'heights.png', np.zeros((3, 3), np.uint8))
    layers = ''.join(f'<texture><diffuse>{name}</diffuse><size>4</size></texture>'
                     for name in ('a.png', 'snow.png'))
    shape = visual(tmp_path, f'<heightmap><uri>heights.png</uri><size>12 12 1</size>{layers}'
                             '<blend/></heightmap>', '')
    assert colors_at(shape, np.add(ON_PLANE, (4, 0, 0))) == QUARTERS
    warning, = caplog.messages
    assert 'every texture of a height map but the lowest' in warning


def ground(folder, material, pose='0 0 0 0 0 0'):
    drawn = part('visual', PLANE, f'<material>{material}</material>')
    return gazebo_world(folder, model('ground', PLANE, pose).replace('</link>', f'{drawn}</link>'))


def test_the_ground_has_its_planes_texture(tmp_path, image):
    world = ground(tmp_path, ALBEDO, '1 0.25 0 0 0 0')
    material = world.ground_material
    assert (material.texture.name, material.size) == (str(image), (4, 2))
    assert material.offset == (0.75, 0.125) and world.visuals == []


def test_a_turned_ground_plane_keeps_its_heading(tmp_path):
    shape, = ground(tmp_path, ALBEDO, '0 0 0 0 0 3.14159').visuals
    assert colors_at(shape, ON_PLANE) == [YELLOW, BLUE, GREEN, RED]


def test_the_ground_has_its_planes_colour_if_that_states_one(tmp_path):
    grey = ground(tmp_path, '<diffuse>.8 .8 .8</diffuse>').ground_material
    assert grey == Material((0.8, 0.8, 0.8, 1))
    assert ground(tmp_path, '').ground_material == USUAL_GROUND


def test_a_camera_sees_a_plane_with_the_top_of_its_texture_towards_y(tmp_path, image):
    save_image(image, np.reshape(QUARTERS, (2, 2, 3)).repeat(8, 0).repeat(8, 1).astype(np.uint8))
    pad = model('pad', PLANE, tag='visual', more=f'<material>{ALBEDO}<lighting>0</lighting>'
                                                 '</material>')
    down = ('<camera name="down" link="body" rpy="0 1.5707963 1.5707963" rate="30" width="40" '
            'height="20" horizontal_fov="1.5707963" max_range="30"/>')
    sim = Simulation(quad(down), world=gazebo_world(tmp_path, GROUND, pad))
    sim.reset(position=(0, 0, 2))
    assert_allclose(sim.image('down', 'color')[0, 5::10, 10::20].reshape(4, 3), QUARTERS, atol=2)


@pytest.mark.parametrize('address', ['a.png', 'package://mine/a.png'])
def test_a_urdfs_named_material_has_a_texture(tmp_path, address):
    (tmp_path / 'package.xml').write_text('<package><name>mine</name></package>')
    path = urdf(tmp_path, '<material name="m"/>',
                more=f'<material name="m"><texture filename="{address}"/></material>')
    for shapes in (make_world([{'urdf': str(path)}]).visuals,
                   shapes_of(load_vehicle(path), 'visual')):
        assert colors_at(*shapes, ON_FRONT) == QUARTERS


def test_a_meshs_materials_win_over_a_urdfs_colour(tmp_path):
    save_dae(tmp_path)
    path = urdf(tmp_path, '<material name="m"><color rgba="0 0 1 1"/></material>',
                '<mesh filename="a.dae"/>')
    assert colors_at(*shapes_of(load_vehicle(path), 'visual'), MIDDLES) == QUARTERS


@pytest.mark.parametrize('stated', [
    '<material>Gazebo/Red</material>', '<material value="Gazebo/Red"/>',
    '<visual><material><diffuse>1 0 0 1</diffuse></material></visual>'])
def test_a_gazebo_block_gives_a_links_material(tmp_path, stated):
    path = urdf(tmp_path, '<material name="m"><color rgba="0 0 1 1"/></material>',
                more=f'<gazebo reference="l">{stated}</gazebo>')
    vehicle = load_vehicle(path)
    assert colors_at(*shapes_of(vehicle, 'visual'), ON_FRONT[:1]) == [RED]
    assert not any('material' in warning or '<visual>' in warning for warning in vehicle.warnings)


@pytest.mark.parametrize('address', ['', 'missing.png'])
def test_a_named_colour_stays_beside_a_texture_that_is_no_use(tmp_path, address):
    path = urdf(tmp_path, f'<material name="m"><texture filename="{address}"/></material>',
                more='<material name="m"><color rgba="0 0 1 1"/></material>')
    assert colors_at(*shapes_of(load_vehicle(path), 'visual'), ON_FRONT[:1]) == [BLUE]


@pytest.mark.parametrize(('stated', 'is_lit'), [
    ('<script><name>Not/Found</name></script>', True), ('<lighting>false</lighting>', False),
    ('<pbr><metal><roughness>1</roughness></metal></pbr>', True),
    (ALBEDO.replace('a.png', 'missing.png'), True)])
def test_a_gazebo_block_with_no_colour_leaves_the_urdfs(tmp_path, stated, is_lit):
    block = f'<gazebo reference="l"><visual><material>{stated}</material></visual></gazebo>'
    path = urdf(tmp_path, '<material name="m"><color rgba="0 0 1 1"/></material>', more=block)
    shape, = shapes_of(load_vehicle(path), 'visual')
    assert material_of(shape) == Material((0, 0, 1, 1), is_lit=is_lit)
