"""A Gazebo world's includes, where they are found, and its saved state."""

import pytest

from drone_sim import InputError
from drone_sim.vehicle.xml.packages import resolve_uri
from drone_sim.world import load_world
from support.gazebo_worlds import GROUND, box, gazebo_world, model, part, save_model, world_file
from support.worlds import CUBE, save_stl

FUEL = 'https://fuel.gazebosim.org/1.0/Someone/models/Tall Post'
CACHED = 'fuel.gazebosim.org/someone/models/tall post'


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv('HOME', str(tmp_path / 'home'))
    return tmp_path / 'home'


def include(uri, more=''):
    return f'<include><uri>{uri}</uri>{more}</include>'


def mesh(uri):
    return f'<mesh><uri>{uri}</uri></mesh>'


def places(world):
    return {obstacle.name: [shape.pose.position.tolist() for shape in obstacle.collisions]
            for obstacle in world.obstacles}


@pytest.mark.parametrize(('uri', 'folder'), [
    ('model://post', '.gazebo/models/post'), (FUEL, f'.gz/fuel/{CACHED}/2'),
    (FUEL.replace(' ', '%20'), f'.ignition/fuel/{CACHED}/1'),
    (FUEL.replace('gazebosim', 'ignitionrobotics'), f'.gz/fuel/{CACHED}/1'),
    (FUEL, f'elsewhere/{CACHED}/1')])
def test_a_model_is_found_in_gazebos_caches(tmp_path, home, monkeypatch, caplog, uri, folder):
    monkeypatch.setenv('GZ_FUEL_CACHE_PATH', str(home / 'elsewhere'))
    save_model(home / folder, model('post', box()))
    assert list(places(gazebo_world(tmp_path, include(uri)))) == ['post']
    assert caplog.text == ''


@pytest.mark.parametrize(('asked', 'found'), [('', 'v10'), ('/tip', 'v10'), ('/2', 'v2')])
def test_a_fuel_address_means_its_version_or_else_the_newest(tmp_path, home, asked, found):
    for version in (2, 10):
        save_model(home / f'.gz/fuel/{CACHED}/{version}', model(f'v{version}', box()))
    assert list(places(gazebo_world(tmp_path, include(FUEL + asked)))) == [found]


@pytest.mark.parametrize('folder', ['models/Tall Post', 'models/renamed',
                                    f'home/.gz/fuel/{CACHED}/3'])
def test_a_meshs_fuel_address_is_found_in_its_models_folder(tmp_path, folder):
    save_model(tmp_path / folder, model('post', mesh(f'{FUEL}/3/files/post.stl')))
    path = save_stl(tmp_path / folder / 'post.stl', CUBE)
    assert gazebo_world(tmp_path, include(folder)).collisions[0].mesh == f'file://{path}'


def test_a_mesh_of_another_fuel_model_is_not_taken_from_this_one(tmp_path, caplog):
    save_model(tmp_path / 'hut', model('hut', mesh(f'{FUEL}/3/files/mesh.stl')), 'Hut')
    save_stl(tmp_path / 'hut' / 'mesh.stl', CUBE)
    assert not gazebo_world(tmp_path, include('hut')).collisions and 'not found' in caplog.text


@pytest.mark.parametrize('uri', ['file://media/block.stl', 'media/block.stl',
                                 'package://media/block.stl'])
@pytest.mark.parametrize('variable', ['GAZEBO_RESOURCE_PATH', 'GZ_SIM_RESOURCE_PATH'])
def test_a_mesh_is_found_on_the_resource_path(tmp_path, monkeypatch, uri, variable):
    (tmp_path / 'resources' / 'media').mkdir(parents=True)
    path = save_stl(tmp_path / 'resources' / 'media' / 'block.stl', CUBE)
    monkeypatch.setenv(variable, str(tmp_path / 'resources'))
    assert gazebo_world(tmp_path, model('block', mesh(uri))).collisions[0].mesh == f'file://{path}'


def test_missing_includes_at_any_depth_are_named_in_one_warning(tmp_path, caplog):
    save_model(tmp_path / 'cart', model('cart', box()).replace(
        '</model>', include('model://wheel') + '</model>'))
    world = gazebo_world(tmp_path, include('model://cart'), include('model://horse'))
    assert list(places(world)) == ['cart']
    assert len(caplog.records) == 1 and 'model://wheel, model://horse' in caplog.text


def test_a_missing_collision_mesh_is_named_and_the_rest_loads(tmp_path, caplog):
    world = gazebo_world(tmp_path, model('oak', mesh('model://oak/oak.dae')), model('hut', box()))
    assert list(places(world)) == ['hut']
    assert 'nothing touches them: model://oak/oak.dae' in caplog.text


def test_a_model_is_included_more_than_a_thousand_times(tmp_path):
    save_model(tmp_path / 'post', model('post', box()))
    world = gazebo_world(tmp_path, *(
        include('model://post', f'<name>p{x}</name><pose>{x} 0 1 0 0 0</pose>')
        for x in range(1001)))
    assert places(world) == {f'p{x}': [[x, 0, 1]] for x in range(1001)}


def test_includes_that_multiply_are_refused(tmp_path):
    for level in range(8):
        save_model(tmp_path / f'm{level}',
                   f'<model name="m">{include(f"model://m{level + 1}") * 10}</model>')
    with pytest.raises(InputError, match='more includes than the limit of 5000'):
        gazebo_world(tmp_path, include('model://m0'))


def test_models_of_one_name_are_numbered(tmp_path):
    save_model(tmp_path / 'crate', model('crate', box(), '9 0 0 0 0 0'))
    world = gazebo_world(tmp_path, model('crate', box(), '3 0 0 0 0 0'),
                         model('crate', box(), '6 0 0 0 0 0'), include('model://crate'))
    assert places(world) == {'crate': [[3, 0, 0]], 'crate (2)': [[6, 0, 0]],
                             'crate (3)': [[9, 0, 0]]}


@pytest.mark.parametrize(('text', 'moves'), [
    (f'<model name="a">{model("b", box())}</model>', False),
    (f'<model name="a"><static>1</static>{model("b", box(), static=False)}</model>', False),
    (model('a', box(), static=False).replace('</model>', (
        '<joint name="j" type="fixed"><parent>world</parent><child>link</child></joint></model>')),
     False),
    (f'<model name="a">{model("b", box(), static=False)}</model>', True)])
def test_only_what_would_move_in_gazebo_is_called_not_static(tmp_path, caplog, text, moves):
    gazebo_world(tmp_path, text)
    assert ('not static' in caplog.text) == moves


def test_the_state_deletes_and_inserts_models(tmp_path, caplog):
    save_model(tmp_path / 'folder', model('included', box()))
    world = gazebo_world(
        tmp_path, model('gone', box()), model('kept', box(), '6 0 0 0 0 0'), model('new', box()),
        include('model://folder'),
        '<state world_name="w"><deletions><name>gone</name><name>new</name><name>included</name>'
        f'</deletions><insertions>{model("new", box(), "9 0 0 0 0 0")}</insertions></state>')
    assert places(world) == {'kept': [[6, 0, 0]], 'new': [[9, 0, 0]]}
    assert caplog.text == ''


def test_the_states_poses_of_models_and_links_are_in_the_world(tmp_path, caplog):
    links = ''.join(f'<link name="{name}"><pose>2 0 0 0 0 0</pose>{part("collision", box())}'
                    '</link>' for name in ('frame', 'leaf'))
    world = gazebo_world(
        tmp_path, f'<model name="door"><static>1</static>{links}{model("bell", box())}</model>',
        '<state><sim_time>3 0</sim_time><model name="door"><pose>10 0 0 0 0 0</pose>'
        '<link name="leaf"><pose>0 5 0.5 0 0 0</pose><velocity>0 0 0 0 0 0</velocity></link>'
        '<model name="bell"><pose>1 1 1 0 0 0</pose></model></model></state>')
    assert places(world) == {'door': [[12, 0, 0], [0, 5, 0.5], [1, 1, 1]]}
    assert caplog.text == ''


@pytest.mark.parametrize(('geometry', 'size'), [
    (box('1 2 3'), (2, 6, 12)), ('<sphere><radius>1</radius></sphere>', (8, 8, 8)),
    ('<cylinder><radius>1</radius><length>2</length></cylinder>', (6, 6, 8))])
def test_the_states_scale_sizes_the_shapes(tmp_path, caplog, geometry, size):
    world = load_world(world_file(tmp_path, GROUND, model('a', geometry),
                                  '<state><model name="a"><scale>2 3 4</scale></model></state>'))
    assert world.collisions[0].size == size and caplog.text == ''


def test_a_path_from_the_top_of_a_repository_is_found(tmp_path):
    mesh = tmp_path / 'models' / 'shelf' / 'a.dae'
    mesh.parent.mkdir(parents=True)
    mesh.touch()
    assert resolve_uri('file://models/shelf/a.dae', mesh.parent / 'model.sdf') == mesh
