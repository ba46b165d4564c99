import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from nav_msgs.msg import Odometry
from tf2_msgs.msg import TFMessage

from drone_sim import InputError
from drone_sim.ros.launch_plan import ARGUMENTS, plan
from drone_sim.ros.settings import described_vehicle
from drone_sim.vehicle.packages import in_workspace
from support import ROOT, quad_text
from support.ros import position

needs_launch = pytest.mark.skipif(
    not (shutil.which('ros2') and in_workspace('drone_sim')),
    reason='ros2 launch needs a ROS distribution, and this package built and sourced')


def planned(**arguments):
    return plan({name: default for name, (default, _) in ARGUMENTS.items()} | arguments)


def rviz_of(programs):
    return yaml.safe_load(Path(programs[-1].arguments[1]).read_text())['Visualization Manager']


def test_by_default_three_programs_share_one_description_and_simulated_time():
    simulator, publisher, rviz = planned(namespace='/a', xacro_args='mass:=2')
    assert [each.executable for each in (simulator, publisher, rviz)] == [
        'simulator_node', 'robot_state_publisher', 'rviz2']
    assert publisher.parameters['use_sim_time'] and rviz.parameters['use_sim_time']
    for each in (simulator, publisher):
        assert (each.namespace, each.parameters['frame_prefix']) == ('a', 'a/')
    description = publisher.parameters['robot_description']
    assert description == described_vehicle(simulator.parameters).urdf
    assert '<mass value="1.78"' in description and '<link name="base_link"' in description
    displays = {each['Name']: each for each in rviz_of([rviz])['Displays']}
    assert set(displays) == {'Grid', 'TF', 'Model', 'Path', 'Obstacles'}
    assert displays['Model']['TF Prefix'] == 'a'
    assert len(planned(rviz='false', robot_state_publisher='False')) == 1


def test_a_fleet_gets_programs_and_displays_for_each_vehicle():
    programs = planned(fleet='fleet.yaml', controller='true', lockstep='true')
    assert programs[0].parameters == {'fleet': 'fleet.yaml', 'lockstep': True}
    assert [each.namespace for each in programs if each.executable == 'controller_node'] == [
        'quad', 'hexa', 'tiny']
    assert [(each['Description Topic']['Value'], each['TF Prefix'])
            for each in rviz_of(programs)['Displays'] if 'TF Prefix' in each][-1] == (
        'tiny/robot_description', 'cf')


def test_the_params_file_counts_unless_an_argument_overrides_it(tmp_path):
    path = tmp_path / 'p.yaml'
    path.write_text((ROOT / 'config' / 'simulator.yaml').read_text()
                    .replace('f450', 'crazyflie').replace('lockstep: false', 'lockstep: true'))
    simulator, publisher, _ = planned(params_file=str(path))
    assert simulator.parameters['lockstep'] and simulator.files == [str(path)]
    assert 'name="crazyflie"' in publisher.parameters['robot_description']
    assert 'name="f450"' in planned(params_file=str(path), vehicle='f450')[1].parameters[
        'robot_description']


def test_ros2_control_gets_the_topics_and_joints_of_the_vehicle():
    simulator, _, manager, spawner = planned(ros2_control='true', vehicle='f450_hexa', rviz='0',
                                             namespace='a')
    entry = ElementTree.fromstring(simulator.parameters['robot_description']).find('ros2_control')
    assert {each.get('name'): each.text for each in entry.findall('hardware/param')} == {
        'joint_commands_topic': '/a/joint_commands', 'joint_states_topic': '/a/joint_states',
        'trigger_joint_command_threshold': '-1'}
    config = yaml.safe_load(Path(manager.files[0]).read_text())
    assert config[f'/**/{spawner.arguments[0]}']['ros__parameters']['joints'] == [
        each.get('name') for each in entry.findall('joint')] == [
        f'rotor_{n}_joint' for n in range(6)]


@pytest.mark.parametrize(('arguments', 'said'), [
    ({'vehicle': 'f45'}, 'Did you mean'), ({'rviz': 'maybe'}, 'true or false'),
    ({'ros2_control': 'true', 'lockstep': 'true'}, 'leave out'),
    ({'real_time_factor': '-1'}, '0 or more'), ({'params_file': 'gone.yaml'}, 'check the path'),
])
def test_bad_arguments_are_named(arguments, said):
    with pytest.raises(InputError, match=said):
        planned(**arguments)


def launch(probe, *arguments):
    probe.run(['ros2', 'launch', '--noninteractive', str(ROOT / 'launch' / 'sim.launch.py'),
               'rviz:=false', *arguments])


@needs_launch
def test_a_description_that_looks_like_yaml_launches(probe, tmp_path):
    (tmp_path / 'quad.urdf').write_text(quad_text(rest='<!-- a: b\n- c: {d -->'))
    states = probe.listen(Odometry, 'odom')
    launch(probe, f'vehicle:={tmp_path / "quad.urdf"}')
    assert probe.until(lambda: states)[0].child_frame_id == 'body'


@needs_launch
def test_a_launched_fleet_flies_in_lockstep_with_separate_frames(probe):
    transforms, states = probe.listen(TFMessage, '/tf'), probe.listen(Odometry, 'hexa/odom')
    launch(probe, 'fleet:=fleet.yaml', 'controller:=true', 'lockstep:=true')
    probe.until(lambda: probe.call('hexa/takeoff').success)
    probe.until(lambda: states and position(states[-1])[2] > 0.9)
    assert {'quad/rotor_3', 'hexa/rotor_5', 'cf/rotor_0', 'cf/base_link'} < {
        each.child_frame_id for message in transforms for each in message.transforms}
