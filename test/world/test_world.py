import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from drone_sim import InputError
from drone_sim.world import forest, gates, load_world, make_world, rooms
from support import CASES, ROOT, need
from support.worlds import CUBE, save_stl


def world(folder, *obstacles):
    (folder / 'w.yaml').write_text('\n  - '.join(['obstacles:', *obstacles]))
    return load_world(folder / 'w.yaml')


def test_a_urdf_is_expanded_turned_moved_and_painted(tmp_path):
    (gate,) = world(tmp_path, f'{{urdf: {ROOT}/config/worlds/gate.urdf.xacro, color: [1, 0, 0], '
                    'xacro_args: {width: 2, height: 3}, position: [5, 0, 0], '
                    'attitude: [0, 0, 1.570796327]}').obstacles
    assert gate.collisions[0].pose.position == pytest.approx([4, 0, 1.5], abs=1e-8)
    assert [shape.color for shape in gate.visuals] == [(1, 0, 0, 1)] * 3


@pytest.mark.parametrize(('obstacle', 'message'), [
    ('{cube: [1, 1, 1]}', 'unknown name "cube"'),
    ('{position: [1, 1, 1]}', 'needs one of box, cylinder, sphere, urdf'),
    ('{box: [1, 0, 1]}', 'must be more than 0'),
    ('{sphere: 1}', r'write the sphere as \{radius: 0.5\}'),
    ('{cylinder: {radius: 1}}', 'length is missing'),
    ('{box: [1, 1, 1], color: [255, 0, 0]}', 'from 0 to 1'),
    ('{urdf: none.urdf}', 'no such file'),
    ('{urdf: ghost.urdf}', 'has no <collision>'),
    ('{urdf: lost.urdf}', 'gone.stl was not found'),
    ('{mesh: gone.stl}', 'gone.stl was not found'),
    ('{terrain: {heights: [[1, 2], [3]], size: [1, 1]}}', 'needs a list of 2'),
    ('{terrain: {heights: [[1, 2]], size: [1, 1]}}', 'at least 2 by 2'),
    ('{forest: {trees: 5000}}', 'has room for'),
    ('{forest: {tres: 5}}', 'Did you mean "trees"'),
    ('{gates: {count: 0.5}}', 'a whole number'),
    ('{box: [1, 1, 1], repeat: true}', 'only goes with path'),
    ('{box: [1, 1, 1], path: [{time: 2}, {time: 1}]}', 'later than the one before'),
    ('{box: [1, 1, 1], path: [{time: 2, yaw: 1}], repeat: true}', 'end where it began'),
    ('{box: [1, 1, 1], path: [{time: 1e-9, yaw: 1}]}', 'past the limit'),
])
def test_a_mistake_is_named_with_its_line(tmp_path, obstacle, message):
    for name, part in (('ghost', ''), ('lost', '<collision><geometry><mesh filename="gone.stl"/>'
                                               '</geometry></collision>')):
        (tmp_path / f'{name}.urdf').write_text(
            f'<robot name="a"><link name="a">{part}</link></robot>')
    with pytest.raises(InputError, match=f'w.yaml: line 3: .*{message}'):
        world(tmp_path, '{box: [1, 1, 1]}', obstacle)


def tops(world):
    return [(*shape.pose.position[:2], shape.pose.position[2] + shape.size[2] / 2)
            for shape in world.collisions]


@pytest.mark.parametrize(('name', 'expected'), [
    ('plinth', [(2, 0, 1)]), ('box_and_include', [(2, 0, 1), (0, 3, 1)]),
    ('gate', [(4, 1.5, 2), (4, -1.5, 2)])])
def test_sdf_scenery_stands_where_gazebo_puts_it(name, expected, caplog):
    assert tops(load_world(CASES / 'files' / 'worlds' / f'{name}.yaml')) == expected
    assert caplog.text == ''


@pytest.mark.parametrize(('name', 'expected'), [
    ('two_boxes.sdf', [(2, 0, 1), (-2, 0, 2)]), ('box_and_include.sdf', [(2, 0, 1), (0, 3, 1)])])
def test_a_gazebo_world_is_a_world_and_an_obstacle_too(name, expected, tmp_path, caplog):
    path = CASES / 'files' / 'worlds' / name
    assert tops(load_world(path)) == tops(world(tmp_path, f'{{urdf: {path}}}')) == expected
    assert caplog.text == ''


def model(name, geometry, more='<static>1</static>'):
    return (f'<model name="{name}">{more}<link name="l"><collision name="c"><geometry>{geometry}'
            '</geometry></collision></link></model>')


def gazebo(folder, text):
    (folder / 'a.world').write_text(f'<sdf version="1.7"><world name="w">{text}</world></sdf>')
    return load_world(folder / 'a.world')


def test_a_gazebo_world_gives_its_ground_and_its_saved_poses_and_names_all_else(tmp_path, caplog):
    box = '<box><size>1 1 1</size></box>'
    loaded = gazebo(tmp_path, ''.join([
        '<include><uri>model://sun</uri></include><include><uri>model://cafe</uri></include>',
        '<actor name="a"/><gravity>0 0 -1.6</gravity>',
        '<frame name="up"><pose>0 0 5 0 0 0</pose></frame>',
        model('floor', '<plane/>', '<static>1</static><pose>0 0 -2 0 0 0</pose>'),
        model('wall', '<plane><normal>-1 0 0</normal></plane>'),
        model('high', box, '<static>1</static><pose relative_to="up">1 0 0 0 0 0</pose>'),
        model('crate', box, '<pose>9 9 9 0 0 0</pose>'),
        model('drone', box, '<plugin filename="gz-sim-multicopter-motor-model-system" name="m"/>'),
        '<state><model name="crate"><pose>3 0 0.5 0 0 0</pose></model></state>']))
    assert [obstacle.name for obstacle in loaded.obstacles] == ['wall', 'high', 'crate']
    assert loaded.ground_height == -2 and tops(loaded)[1:] == [(1, 0, 5.5), (3, 0, 1)]
    assert loaded.collisions[0].pose.position == pytest.approx([0.5, 0, 0])
    assert loaded.properties == pytest.approx({
        'gravity': 1.6, 'sun.azimuth': -0.1974, 'sun.elevation': 1.0553, 'sun.shadows': 1}, 1e-4)
    for said in ('model://cafe', '<actor>', 'left out: drone', 'the same: crate'):
        assert said in caplog.text
    assert 'sun' not in caplog.text


def test_a_height_map_has_north_at_the_top_as_in_gazebo(tmp_path):
    need('PIL.Image').fromarray(np.array([[0, 0, 40000], [0, 0, 0], [10000, 0, 0]], np.uint16)
                                ).save(tmp_path / 'hills.png')
    for loaded in (
            gazebo(tmp_path, model('hills', '<heightmap><uri>hills.png</uri><size>20 10 8</size>'
                                            '<pos>0 0 -3</pos></heightmap>')),
            world(tmp_path, '{terrain: {heights: hills.png, size: [20, 10, 8]}, '
                            'position: [0, 0, -3]}')):
        (shape,) = loaded.collisions
        corners = {*map(tuple, shape.pose.apply(shape.triangles().reshape(-1, 3)).tolist())}
        assert {corner for corner in corners if corner[2] > -3} == {(10, 5, 5), (-10, -5, -1)}
        assert loaded.ground_height == -3


def test_a_broken_or_huge_mesh_or_height_map_is_refused_by_name(tmp_path):
    save_stl(tmp_path / 'nan.stl', CUBE * np.nan)
    (tmp_path / 'junk.obj').write_text('junk')
    (tmp_path / 'junk.png').write_text('junk')
    with (tmp_path / 'huge.stl').open('wb') as file:
        file.truncate(10**9)
    need('PIL.Image').new('1', (9000, 9000)).save(tmp_path / 'huge.png')
    for name, message in (('nan.stl', 'not finite'), ('junk.obj', ''), ('huge.stl', '105 MB'),
                          ('junk.png', 'cannot be read'), ('huge.png', 'limit of 2,100,000')):
        entry = f'{{terrain: {{heights: {name}, size: [1, 1, 1]}}}}' if 'png' in name else (
            f'{{mesh: {name}}}')
        with pytest.raises(InputError, match=f'line 2: .*{name}.*{message}'):
            world(tmp_path, entry)
    with pytest.raises(InputError, match=r'a\.world: link "rock::l": .*junk\.obj'):
        gazebo(tmp_path, model('rock', '<mesh><uri>junk.obj</uri></mesh>'))


def places(loaded):
    return np.array([shape.pose.position for shape in loaded.collisions])


@pytest.mark.parametrize('generate', [forest, rooms, gates])
def test_a_generator_follows_its_seed_and_is_shipped_by_name(generate):
    assert places(generate(0)).tolist() == places(load_world(generate.__name__)).tolist()
    assert places(generate(1)).tolist() != places(generate(0)).tolist()
    named = make_world([{'name': 'all', generate.__name__: {'seed': 1}, 'position': [0, 0, 2]}])
    assert places(named) == pytest.approx(np.add(places(generate(1)), (0, 0, 2)))
    assert named.without('all').obstacles == ()


@given(st.integers(0, 2**32), st.integers(1, 300), st.floats(0, 1.2))
def test_trees_keep_their_gap_and_the_clearing(seed, count, gap):
    trees = forest(seed, count, gap=gap).collisions
    centers, radii = (np.array([tree.pose.position[:2] for tree in trees]),
                      np.array([tree.size[0] / 2 for tree in trees]))
    gaps = np.linalg.norm(centers - centers[:, None], axis=2) - radii - radii[:, None]
    assert len(trees) == count and (gaps + 99 * np.eye(count)).min() >= gap - 1e-9
    assert (np.hypot(*centers.T) - radii).min() >= 2 and abs(centers).max() < 20


@given(st.integers(0, 2**32), st.integers(1, 5), st.integers(1, 5))
def test_doors_lead_to_every_room(seed, columns, rows):
    doors = {tuple((wall.pose.position[:2] / 2.5).round()) for wall in
             rooms(seed, (columns, rows)).obstacles if len(wall.collisions) == 3}
    reached = [(0, 0)]
    for x, y in reached:
        reached += [room for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))
                    if (2 * x + dx, 2 * y + dy) in doors
                    and (room := (x + dx, y + dy)) not in reached]
    assert sorted(reached) == list(itertools.product(range(columns), range(rows)))


@given(st.integers(0, 2**32))
def test_each_gate_faces_the_way_from_the_last(seed):
    for before, gate in itertools.pairwise(gates(seed, 20).obstacles):
        assert math.dist(before.pose.position[:2], gate.pose.position[:2]) == pytest.approx(5)
        assert gate.pose.inverse.apply(before.pose.position)[0] < -4.5


def test_an_attitude_in_degrees_gets_a_warning(tmp_path, caplog):
    world(tmp_path, '{box: [1, 1, 1], attitude: [0, 0, 45]}')
    assert 'line 2: 45 looks like degrees' in caplog.text


def test_a_gazebo_model_keeps_its_pose_and_the_stock_ground_is_where_it_is_put(tmp_path, caplog):
    def visual(geometry, more=''):
        return (f'<visual name="v{len(geometry + more)}">{more}<geometry>{geometry}</geometry>'
                '</visual>')

    box = '<box><size>1 1 4</size></box>'
    loaded = gazebo(tmp_path, (
        '<include><uri>model://ground_plane</uri><pose>0 0 0.25 0 0 0</pose></include>'
        + model('post', box, '<static>1</static><pose>3 0 0 0 0 0</pose>').replace(
            '<collision', '<pose>0 1 0.5 0 0 0</pose>' + visual('<mesh><uri>gone.dae</uri></mesh>')
            + visual(box, '<transparency>1</transparency>') + visual(
                '<sphere><radius>0.1</radius></sphere>',
                '<material><ambient>1 0 0 1</ambient></material>') + '<collision')))
    assert loaded.ground_height == 0.25 and loaded['post'].pose.position.tolist() == [3, 0, 0]
    sign, stand_in = loaded['post'].visuals
    assert sign.color == (1, 0, 0, 1) and stand_in is loaded.collisions[0]
    assert 'gone.dae' in caplog.text


def test_names_are_made_to_differ(tmp_path):
    assert [obstacle.name for obstacle in world(tmp_path, *['{name: a, box: [1, 1, 1]}'] * 2,
                                                *['{gates: {count: 1}}'] * 2).obstacles] == [
        'a', 'a (2)', 'gate 1', 'gate 1 (4)']
