import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from nav_msgs.msg import Odometry
from tf2_msgs.msg import TFMessage

from drone_sim import InputError
from drone_sim.ros.configuration.settings import SIMULATOR, described_vehicle, initial_settings
from drone_sim.ros.launch.arguments import ARGUMENTS
from drone_sim.ros.launch.plan import plan
from drone_sim.ros.sandbox import node_command
from drone_sim.vehicle.xml.packages import in_workspace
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
    assert [program.executable for program in (simulator, publisher, rviz)] == [
        'simulator_node', 'robot_state_publisher', 'rviz2']
    assert publisher.parameters['use_sim_time'] and rviz.parameters['use_sim_time']
    for program in (simulator, publisher):
        assert (program.namespace, program.parameters['frame_prefix']) == ('a', 'a/')
    description = publisher.parameters['robot_description']
    assert description == described_vehicle(simulator.parameters).urdf
    assert '<mass value="1.78"' in description and '<link name="base_link"' in description
    displays = {display['Name']: display for display in rviz_of([rviz])['Displays']}
    assert set(displays) == {'Grid', 'TF', 'Model', 'Path', 'Obstacles'}
    assert displays['Model']['TF Prefix'] == 'a'
    assert len(planned(rviz='false', robot_state_publisher='False')) == 1


def test_a_fleet_gets_programs_and_displays_for_each_vehicle():
    programs = planned(fleet='fleet.yaml', controller='true', lockstep='true')
    assert programs[0].parameters == {'fleet': 'fleet.yaml', 'lockstep': True}
    assert [node.namespace for node in programs if node.executable == 'controller_node'] == [
        'quad', 'hexa', 'tiny']
    assert [(shown['Description Topic']['Value'], shown['TF Prefix'])
            for shown in rviz_of(programs)['Displays'] if 'TF Prefix' in shown][-1] == (
        'tiny/robot_description', 'cf')


def test_the_params_file_counts_unless_an_argument_overrides_it(tmp_path):
    path = tmp_path / 'p.yaml'
    path.write_text((ROOT / 'config' / 'simulator.yaml').read_text()
                    .replace('f450', 'crazyflie').replace('lockstep: false', 'lockstep: true'))
    simulator, publisher, _ = planned(params_file=str(path))
    assert simulator.parameters['lockstep'] and simulator.parameters['publish_rate'] == 250
    assert 'name="crazyflie"' in publisher.parameters['robot_description']
    assert 'name="f450"' in planned(params_file=str(path), vehicle='f450')[1].parameters[
        'robot_description']


SECTIONS = """/**: {ros__parameters: {seed: 3, vehicle: f450_hexa}}
/a/simulator_node: {ros__parameters: {vehicle: crazyflie, lockstep: true}}
/b/simulator_node: {ros__parameters: {vehicle: f450_octo}}
a: {planner: {ros__parameters: {vehicle: rover, world: moon}}}"""


@pytest.mark.parametrize(('arguments', 'name', 'mass'), [
    ({}, 'crazyflie', 0.027), ({'vehicle': 'x500', 'lockstep': 'false'}, 'x500', 2.0643)])
def test_all_nodes_get_the_vehicle_that_ros_gives_the_simulator(
        probe, tmp_path, arguments, name, mass):
    (tmp_path / 'p.yaml').write_text(SECTIONS)
    simulator, publisher, _ = planned(params_file=str(tmp_path / 'p.yaml'), namespace='a',
                                      **arguments)
    assert f'name="{name}"' in publisher.parameters['robot_description']
    assert 'world' not in simulator.parameters
    # As launch_ros passes them.
    (tmp_path / 'launch.yaml').write_text(
        yaml.safe_dump({'/**': {'ros__parameters': simulator.parameters}}))
    probe.run([*node_command('simulator_node', {}, 'a'), '--params-file',
               tmp_path / 'launch.yaml'])
    assert [probe.get(name, 'a/simulator_node') for name in ('mass', 'seed', 'lockstep')] == (
        pytest.approx([mass, 3, not arguments], 1e-4))


def test_a_params_file_that_is_for_no_simulator_gets_a_warning(tmp_path, caplog):
    (tmp_path / 'p.yaml').write_text('planner: {ros__parameters: {vehicle: rover}}')
    assert planned(params_file=str(tmp_path / 'p.yaml'))[0].parameters['vehicle'] == 'f450'
    assert 'no section is for /simulator_node' in caplog.text


def test_every_parameter_is_an_argument(caplog):
    assert {setting.name for setting in (*SIMULATOR, *initial_settings(1))} < {*ARGUMENTS}
    simulator = planned(seed='7', initial_position='[1, 0, 2.5]', publish_tf='False', mass='2',
                        intial_rpm='1', use_joystick='true',
                        **{'wind.x': '-1e-1', 'rotor.9.kv': '1', 'planner.horizon': '3'})[0]
    assert simulator.parameters == {
        'vehicle': 'f450', 'frame_prefix': '', 'seed': 7, 'initial_position': '[1, 0, 2.5]',
        'publish_tf': False, 'mass': 2, 'wind.x': -0.1, 'rotor.9.kv': 1}
    assert caplog.messages == [
        'sim.launch.py has no argument "intial_rpm". Did you mean "initial_rpm"?']


def own_parameters(program):
    return {name: value for name, value in program.parameters.items()
            if name not in ('use_sim_time', 'robot_description', 'vehicle', 'frame_prefix')}


@pytest.mark.parametrize('text', [
    'controller_node: {ros__parameters: {takeoff_height: 2.5}}\n'
    'simulator_node: {ros__parameters: {wind.x: 1.5}}',
    '/**: {ros__parameters: {takeoff_height: 2.5, wind: {x: 1.5}}}'])
@pytest.mark.parametrize('namespace', ['', 'a'])
def test_each_node_gets_its_own_from_the_params_file(tmp_path, caplog, text, namespace):
    (tmp_path / 'p.yaml').write_text(text)
    simulator, _, controller = planned(params_file=str(tmp_path / 'p.yaml'), controller='true',
                                       rviz='false', namespace=namespace, state_delay='0.02')
    assert own_parameters(simulator) == {'wind.x': 1.5} and not caplog.messages
    assert own_parameters(controller) == {'takeoff_height': 2.5, 'state_delay': 0.02}


def test_in_a_fleet_a_gain_reaches_every_controller_or_the_one_that_is_named():
    simulator, quad, hexa, _ = planned(
        fleet='fleet.yaml', controller='true', rviz='false', robot_state_publisher='false',
        **{'control.max_speed': '1', 'hexa.control.max_speed': '2'})
    assert [own_parameters(node) for node in (quad, hexa)] == [
        {'control.max_speed': 1}, {'control.max_speed': 2}]
    assert 'control.max_speed' not in simulator.parameters


def test_a_teams_shared_section_may_hold_other_nodes_names_but_no_misspelt_one(tmp_path, caplog):
    (tmp_path / 'p.yaml').write_text(
        '/**: {ros__parameters: {my_gain: 2.0, publish_rat: 5, use_sim_time: true}}\n'
        'simulator_node: {ros__parameters: {takeoff_height: 2.0}}')
    simulator = planned(params_file=str(tmp_path / 'p.yaml'), **{'wnd.x': '3'})[0]
    assert own_parameters(simulator) == {'publish_rat': 5, 'takeoff_height': 2}
    assert 'none like them: my_gain.' in caplog.text and 'Did you mean "wind.x"' in caplog.text


@pytest.mark.parametrize('name', ['simulator', 'controller'])
def test_a_fleet_starts_with_either_shipped_params_file(probe, name):
    simulator = planned(fleet='fleet.yaml', controller='true',
                        params_file=str(ROOT / 'config' / f'{name}.yaml'))[0]
    assert probe.simulate(simulator.parameters, 'hexa/odom')[0].child_frame_id == 'hexa/base_link'


def test_a_mistake_in_the_params_file_is_named_with_its_line(tmp_path):
    (tmp_path / 'p.yaml').write_text('/**:\n  ros__parameters:\n    seed: -1\n')
    with pytest.raises(InputError, match=r'p.yaml: line 3: The parameter seed'):
        planned(params_file=str(tmp_path / 'p.yaml'))


def test_beside_an_estimate_rviz_shows_the_truth_in_the_worlds_frame():
    shown = rviz_of(planned(publish_tf='false', world_frame='map'))
    assert shown['Global Options']['Fixed Frame'] == 'map'
    assert [display['Topic']['Value'] for display in shown['Displays']
            if display['Name'] == 'True pose'] == ['odom']


def test_ros2_control_on_humble_is_refused_with_the_reason(monkeypatch):
    monkeypatch.setenv('ROS_DISTRO', 'humble')
    with pytest.raises(InputError, match='needs Jazzy or later'):
        planned(ros2_control='true')


def test_ros2_control_gets_the_topics_and_joints_of_the_vehicle():
    simulator, _, manager, spawner = planned(ros2_control='true', vehicle='f450_hexa', rviz='0',
                                             namespace='a')
    entry = ElementTree.fromstring(simulator.parameters['robot_description']).find('ros2_control')
    assert {param.get('name'): param.text for param in entry.findall('hardware/param')} == {
        'joint_commands_topic': '/a/joint_commands', 'joint_states_topic': '/a/joint_states',
        'trigger_joint_command_threshold': '-1'}
    config = yaml.safe_load(Path(manager.files[0]).read_text())
    assert config[f'/**/{spawner.arguments[0]}']['ros__parameters']['joints'] == [
        joint.get('name') for joint in entry.findall('joint')] == [
        f'rotor_{n}_joint' for n in range(6)]


def test_ros2_control_gets_a_controller_of_positions_for_servos():
    simulator, _, manager, spawner = planned(ros2_control='true', vehicle='tricopter', rviz='0')
    entry = ElementTree.fromstring(simulator.parameters['robot_description']).find('ros2_control')
    assert entry.find('joint[@name="tail_joint"]/command_interface').get('name') == 'position'
    assert yaml.safe_load(Path(manager.files[0]).read_text())[f'/**/{spawner.arguments[1]}'] == {
        'ros__parameters': {'interface_name': 'position', 'joints': ['tail_joint']}}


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
        frame.child_frame_id for message in transforms for frame in message.transforms}


@needs_launch
@pytest.mark.parametrize(('expected', 'status'), [('< 100', 0), ('> 100', 1)])
def test_launch_exits_as_the_scenario_ends(domain, tmp_path, expected, status):
    (tmp_path / 'a.yaml').write_text(
        f'vehicle: f450\nduration: 0.2\nexpect: [at_end: position.z {expected}]')
    result = subprocess.run(
        ['ros2', 'launch', '--noninteractive', ROOT / 'launch' / 'sim.launch.py', 'rviz:=false',
         f'scenario:={tmp_path / "a.yaml"}', 'sed:=1'], timeout=120, capture_output=True)
    assert result.returncode == status and b'Did you mean "seed"' in result.stdout
