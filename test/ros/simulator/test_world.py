import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped, Vector3
from sensor_msgs.msg import Range
from simulation_interfaces import msg, srv
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from drone_sim.ros.transport.inbox import LATCHED
from support import need
from support.ros import position, xyz

need('pybullet')


def test_a_fleet_lands_on_an_obstacle_and_on_each_other_and_rviz_gets_the_markers(probe, tmp_path):
    (tmp_path / 'fleet.yaml').write_text(
        'vehicles:\n- {name: big, vehicle: f450, initial_position: [2, 0, 0.6]}\n'
        '- {name: small, vehicle: crazyflie, initial_position: [2, 0, 0.7]}')
    states = probe.simulate({
        'fleet': str(tmp_path / 'fleet.yaml'), 'engine': 'pybullet', 'world': 'yard',
        'big.range_finder.rate': 50, 'big.range_finder.max_range': 5}, 'small/odom')
    ranges = probe.listen(Range, 'big/range_finder')
    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    probe.until(lambda: arrays and ranges)
    assert position(probe.newer(states, states[-1], 1.5)) == pytest.approx(
        [2, 0, 0.5 + 0.04 + 0.0125], abs=0.01)
    assert ranges[-1].range == pytest.approx(0.02, abs=1e-3)

    shown = {marker.ns: marker for marker in arrays[0].markers if marker.action == Marker.ADD}
    assert {name: marker.type for name, marker in shown.items()} == {
        'platform': Marker.CUBE, 'wall': Marker.CUBE, 'pole': Marker.CYLINDER,
        'ball': Marker.SPHERE, 'gate': Marker.CUBE}
    assert np.array([xyz(shown['pole'].scale), xyz(shown['pole'].pose.position)]).tolist() == [
        [0.16, 0.16, 2.5], [1, 1.8, 1.25]]


def test_obstacles_are_spawned_moved_and_deleted_and_one_that_moves_has_a_frame(probe):
    def ask(service, **fields):
        return probe.call(service, getattr(srv, service.title().replace('_', '')), **fields)

    def spawn(name, text, z):
        return ask('spawn_entity', name=name, resource_string=text, initial_pose=PoseStamped(
            pose=Pose(position=Point(z=z)))).result

    def settles_at(z):
        probe.until(lambda: abs(position(states[-1])[2] - z) < 1e-3)

    states = probe.simulate({'world': 'yard', 'real_time_factor': 4})
    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    frames = probe.listen(TFMessage, '/tf')
    assert spawn('lift', '{box: [2, 2, 0.2], path: [{time: 2, position: [0, 0, 1]}]}',
                 0.1).result == 1
    settles_at(1.22)
    probe.until(lambda: [  # This topic may lag behind the odometry.
        frame for message in frames[-2:] for frame in message.transforms if frame.child_frame_id
        == 'obstacles/lift' and frame.transform.translation.z == pytest.approx(1.1, abs=1e-3)])
    assert (arrays[-1].markers[-1].header.frame_id, arrays[-1].markers[-1].frame_locked) == (
        'obstacles/lift', True)
    assert ask('get_entity_state', entity='lift').state.pose.position.z == pytest.approx(1.1, 1e-3)

    assert spawn('crate', '<sdf version="1.9"><model name="a"><static>true</static><link name="l">'
                 '<collision name="c"><geometry><box><size>1 1 0.4</size></box></geometry>'
                 '</collision></link></model></sdf>', 0.2).result == 1
    assert 'already' in spawn('wall', '{box: [1, 1, 1]}', 0.0).error_message
    assert 'unknown name "urdf"' in spawn('a', '{urdf: a.xacro}', 0.0).error_message
    assert ask('delete_entity', entity='lift').result.result == 1
    settles_at(0.42)
    ask('set_entity_state', entity='crate',
        state=msg.EntityState(pose=Pose(position=Point(y=9.0))))
    settles_at(0.02)
    ask('delete_entity', entity='wall')
    still = msg.EntityFilters(categories=[msg.EntityCategory(category=5)])
    assert ask('get_entities', filters=still).entities == [
        'platform', 'pole', 'ball', 'gate', 'crate']
    ask('reset_simulation')
    assert ask('get_entities', filters=still).entities == [
        'platform', 'wall', 'pole', 'ball', 'gate']


def test_a_picture_is_spawned_shown_and_found_but_stops_nothing(probe):
    states = probe.simulate({'real_time_factor': 4})
    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    spawned = probe.call('spawn_entity', srv.SpawnEntity, name='pad',
                         resource_string='{picture: [2, 2], texture: concrete}',
                         initial_pose=PoseStamped(pose=Pose(position=Point(z=0.02))))
    assert spawned.result.result == 1
    probe.until(lambda: arrays and arrays[-1].markers[-1].ns == 'pad')
    near = msg.EntityFilters(bounds=msg.Bounds(
        type=msg.Bounds.TYPE_SPHERE, points=[Vector3(x=0.9), Vector3(x=0.1)]))
    assert probe.call('get_entities', srv.GetEntities, filters=near).entities == ['pad']
    assert position(probe.newer(states, states[-1], 0.5))[2] == pytest.approx(0.02, abs=1e-3)


def test_rviz_takes_a_meshs_own_materials_unless_it_has_a_colour(probe, tmp_path):
    (tmp_path / 'a.obj').write_text('mtllib a.mtl\nusemtl red\nv 5 0 0\nv 6 0 0\nv 5 1 0\nf 1 2 3')
    (tmp_path / 'a.mtl').write_text('newmtl red\nKd 1 0 0\n')
    (tmp_path / 'w.yaml').write_text('obstacles: [{mesh: a.obj}, {mesh: a.obj, color: [0, 0, 1]}]')
    probe.simulate({'world': str(tmp_path / 'w.yaml')})
    arrays = probe.listen(MarkerArray, 'obstacles', LATCHED)
    probe.until(lambda: arrays)
    assert [(marker.mesh_use_embedded_materials, marker.color.a)
            for marker in arrays[0].markers[1:]] == [(True, 0), (False, 1)]
