"""Ways of writing a world that libsdformat accepts."""

import math

import pytest

from drone_sim import InputError
from support.gazebo_worlds import GROUND, box, gazebo_world, model, save_model
from support.worlds import CUBE, save_stl

CRATE = model('crate', box(), '1 2 3 0 0 0')
# As Gazebo Classic saves a collision in which nothing was set.
SAVED_SURFACE = (
    '<max_contacts>10</max_contacts><surface><contact><ode/></contact><bounce/><friction>'
    '<torsional><coefficient>1</coefficient><patch_radius>0</patch_radius><surface_radius>0'
    '</surface_radius><use_patch_radius>1</use_patch_radius><ode><slip>0</slip></ode></torsional>'
    '<ode/></friction></surface>')


@pytest.mark.parametrize('text', [
    CRATE.replace('<pose>', '<pose relative_to="world">'),
    CRATE.replace('<pose>', '<pose frame="world">'),
    '<frame name="f" attached_to="world"><pose>1 2 0 0 0 0</pose></frame>'
    + CRATE.replace('<pose>1 2', '<pose relative_to="f">0 0'),
    model('crate', box(), '1, 2, 3, 0, 0, 0'),
    CRATE.replace('</link>', '<visual name="nothing"/></link>'),
    CRATE.replace('</link>', '<visual name="v"><geometry><box/></geometry><material><diffuse> '
                             '</diffuse></material></visual></link>'),
    model('crate', box(), '1 2 3 0 0 0', SAVED_SURFACE)
    + '<audio><device>default</device></audio>',
    model('crate', box(), '1 2 3 0 0 0', '<surface><friction><ode><mu>inf</mu><mu2>1e100</mu2>'
                                         '</ode></friction></surface>'),
    model('crate', box(), '1 2 3 0 0 0', static=False)
    + '<joint name="j" type="fixed"><parent>world</parent><child>crate</child></joint>'])
def test_it_is_the_same_crate_without_a_warning(tmp_path, caplog, text):
    (crate,) = gazebo_world(tmp_path, GROUND, text).collisions
    assert crate.pose.position.tolist() == [1, 2, 3] and caplog.text == ''


@pytest.mark.parametrize(('text', 'said'), [
    (CRATE.replace('</pose>', '</pose><pose>9 9 9 0 0 0</pose>'), '<pose> in <model>'),
    (f'{CRATE}</world><world name="other">{model("barrel", box())}', '<world> in <sdf>')])
def test_of_two_the_first_counts_and_the_second_is_named(tmp_path, caplog, text, said):
    (crate,) = gazebo_world(tmp_path, GROUND, text).collisions
    assert crate.pose.position.tolist() == [1, 2, 3] and said in caplog.text


def test_a_decimal_comma_is_refused(tmp_path):
    with pytest.raises(InputError, match='decimal point'):
        gazebo_world(tmp_path, model('crate', box(), '1,5 2 3 0 0 0'))


def test_a_model_may_include_the_stock_ground_and_sun(tmp_path, caplog):
    save_model(tmp_path / 'field', f'<model name="field"><static>1</static>{GROUND}'
                                   '<include><uri>model://sun</uri></include></model>')
    world = gazebo_world(tmp_path, '<include><uri>model://field</uri><pose>0 0 2 0 0 0</pose>'
                                   '</include>')
    assert world.ground_height == 2 and caplog.text == ''


def test_a_ground_plane_on_disk_counts_over_the_stock_one(tmp_path):
    save_model(tmp_path / 'ground_plane', model('ground_plane', '<plane/>', '0 0 -1 0 0 0'))
    assert gazebo_world(tmp_path, GROUND).ground_height == -1


def test_a_plane_that_is_a_wall_does_not_lower_the_ground(tmp_path):
    wall = model('wall', '<plane/>', f'-3 0 0 0 {math.pi / 2} 0')
    assert gazebo_world(tmp_path, wall, CRATE).ground_height == 0


@pytest.mark.parametrize(('saved', 'scale'), [('1 1 1', 3), ('2 2 2', 2)])
def test_a_saved_scale_takes_the_place_of_a_meshs_own(tmp_path, saved, scale):
    save_stl(tmp_path / 'cube.stl', CUBE)
    mesh = '<mesh><uri>cube.stl</uri><scale>3 3 3</scale></mesh>'
    world = gazebo_world(tmp_path, model('a', mesh),
                         f'<state><model name="a"><scale>{saved}</scale></model></state>')
    assert world.collisions[0].size == (scale,) * 3


@pytest.mark.parametrize('uri', ['gone.stl', 'model://hut/gone.stl'])
def test_a_missing_collision_mesh_is_refused(tmp_path, uri):
    (tmp_path / 'hut').mkdir()
    with pytest.raises(InputError, match=r'gone\.stl was not found'):
        gazebo_world(tmp_path, GROUND, model('a', f'<mesh><uri>{uri}</uri></mesh>'))


def test_a_mesh_of_a_model_that_is_not_on_disk_is_left_out_like_its_include(tmp_path, caplog):
    tree = model('a', '<mesh><uri>model://no_such_tree/tree.dae</uri></mesh>')
    assert len(gazebo_world(tmp_path, GROUND, CRATE, tree).collisions) == 1
    assert 'nothing touches them: model://no_such_tree/tree.dae' in caplog.text
