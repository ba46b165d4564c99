import pytest
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage

from drone_sim import Airspace, InputError, load_vehicle
from drone_sim.ros.configuration.fleet_file import read_fleet
from support import RADPS, quad_text
from support.ros import LOCKSTEP, position, seconds

STACKED = """vehicles:
- {name: upper, vehicle: crazyflie, initial_position: [0, 0, 12], initial_rpm: 14000}
- {name: lower, vehicle: crazyflie_plus, initial_position: [0, 0, 1e1], initial_rpm: 14000}
"""


def test_a_fleet_has_its_own_names_on_one_clock(probe):
    transforms, hexa = probe.listen(TFMessage, '/tf'), probe.listen(Odometry, 'hexa/odom')
    probe.simulate({'fleet': 'fleet.yaml', 'wind.x': 2, 'tiny.wind.x': 1}, 'tiny/odom')
    probe.until(lambda: transforms and hexa)
    assert [frame.child_frame_id for frame in transforms[-1].transforms] == [
        'quad/base_link', 'hexa/base_link', 'cf/base_link']
    headers = {(seconds(frame), frame.header.frame_id) for frame in transforms[-1].transforms}
    assert len(headers) == 1
    assert_allclose(position(hexa[-1]), (0, 1.2, 0.02), atol=1e-4)
    assert [probe.get(name) for name in ('hexa.mass', 'hexa.wind.x', 'tiny.wind.x')] == (
        pytest.approx([1.4, 2, 1]))
    assert probe.set({'wind.x': 5}).successful
    assert probe.get('tiny.wind.x') == 5


def test_a_vehicle_may_have_the_name_of_one_of_the_nodes_parameters(probe, tmp_path):
    (tmp_path / 'two.yaml').write_text(STACKED.replace('upper', 'view').replace('lower', 'seed'))
    probe.simulate({'fleet': str(tmp_path / 'two.yaml'), 'seed': 4, 'seed.mass': 0.03,
                    'view': False, 'start_paused': True}, 'view/odom')
    assert probe.set({'view.mass': 0.04, 'seed': 5}).successful
    assert [probe.get(name) for name in ('seed', 'seed.mass', 'view', 'view.mass')] == [
        5, 0.03, False, 0.04]


def test_lockstep_waits_for_all_and_they_share_the_air(probe, tmp_path):
    (tmp_path / 'two.yaml').write_text(STACKED)
    states = probe.simulate({**LOCKSTEP, 'fleet': str(tmp_path / 'two.yaml')}, 'lower/odom')
    upper, lower = (probe.publisher(JointState, f'{name}/joint_commands')
                    for name in ('upper', 'lower'))
    upper.publish(JointState(velocity=[14000 * RADPS] * 4))
    probe.idle(0.5)
    assert seconds(states[-1]) == 0
    state = probe.answer(lower, states, [14000 * RADPS] * 4)

    pair = Airspace()
    above, below = (pair.add(name, load_vehicle(name), position=(0, 0, z), rpm=14000)
                    for name, z in (('crazyflie', 12), ('crazyflie_plus', 10)))
    pair.step(4)
    assert state.twist.twist.linear.z == pytest.approx(below['velocity.z'][0], rel=1e-6)
    assert below['velocity.z'] < 1.5 * above['velocity.z'] < 0


def test_vehicle_files_are_relative_to_the_fleet_file(tmp_path):
    (tmp_path / 'my quad.urdf').write_text(quad_text(mass=2))
    (tmp_path / 'f.yaml').write_bytes(
        b'\xef\xbb\xbfvehicles:\r\n  - name: no\r\n    vehicle: my quad.urdf\r\n')
    (listed,) = read_fleet(str(tmp_path / 'f.yaml'))
    assert (listed.name, listed.vehicle.mass, listed.body_frame) == ('no', 2, 'no/body')


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('lower', 'upper', 'line 3: there are two vehicles named "upper"'),
    ('lower', 'low-er', 'line 3: .* not a ROS name'),
    ('lower', 'wind', 'line 3: .* is taken'),
    ('initial_rpm', 'inital_rpm', 'line 2: .* Did you mean "initial_rpm"'),
    ('0, 0, 12', '0, 12', 'line 2: .* 3 numbers'),
    ('14000', 'fast', 'line 2: .* give a number'),
    ('crazyflie_plus', 'crazyfly', 'line 3: .* Did you mean "crazyflie"'),
    ('{name', "{frame_prefix: '', name", 'line 3: .* its own frame_prefix'),
    ('vehicles:', 'version: 2\nvehicles:', 'line 1: version'),
    ('- {name: lower', '\t- {name: lower', 'line 3: this is not valid YAML'),
    (STACKED, '', 'the file is empty'),
])
def test_a_mistake_in_the_file_is_named(tmp_path, old, new, said):
    (tmp_path / 'f.yaml').write_text(STACKED.replace(old, new))
    with pytest.raises(InputError, match=f'f.yaml: {said}'):
        read_fleet(str(tmp_path / 'f.yaml'))


def test_a_second_simulator_on_the_same_frames_gets_a_warning_and_one_on_others_none(probe):
    for namespace, prefix in (('a', ''), ('b', 'b/'), ('c', '')):
        probe.simulate({'frame_prefix': prefix, 'publish_clock': False, 'publish_rate': 10},
                       f'{namespace}/odom', namespace=namespace)
    for others in ('/a/simulator_node, /b/simulator_node', '/b/simulator_node, /c/simulator_node'):
        probe.until_logged(f'The others on /tf are: {others}')
    assert 'transform from "odom" to "base_link"' in probe.log
    assert '[WARN]' not in ''.join(line for line in probe.log.splitlines() if '[b.' in line)


def test_in_a_large_fleet_the_first_message_on_an_idle_topic_gets_through(probe, tmp_path):
    (tmp_path / 'f.yaml').write_text('vehicles:\n' + ''.join(
        f'- {{name: v{n}, vehicle: crazyflie, initial_position: [{n}, 0, 0]}}\n'
        for n in range(14)))
    states = probe.simulate({'fleet': str(tmp_path / 'f.yaml'), 'publish_rate': 100}, 'v13/odom')
    probe.publisher(Float64MultiArray, 'v13/cmd_rpm').publish(Float64MultiArray(data=[2e4] * 4))
    probe.until(lambda: position(states[-1])[2] > 0.1)
