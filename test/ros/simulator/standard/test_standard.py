"""The services of simulation_interfaces."""

import math
import os
import sys

import pytest
from action_msgs.msg import GoalStatus
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from rcl_interfaces.srv import ListParameters
from rclpy.action import ActionClient
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Imu, JointState
from simulation_interfaces import msg
from simulation_interfaces.action import SimulateSteps
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from drone_sim.ros.sandbox import node_command
from drone_sim.ros.transport.inbox import LATCHED
from support import ROOT, G, quad_text
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds, xyz
from support.standard import ask, code, spawn, state_of

OK, NOT_FOUND, FAILED, UNSUPPORTED = 1, 2, 4, 0
STOPPED, PLAYING, PAUSED, QUITTING = range(4)
QUARTER_TURN = Quaternion(z=0.5**0.5, w=0.5**0.5)
XACRO = quad_text().replace('<mass value="1.0"', '<mass value="${1 + 1}"').replace(
    '<robot', '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"')


def set_state(probe, state):
    return code(probe, 'set_simulation_state', state=msg.SimulationState(state=state))


def names(probe, **filters):
    return ask(probe, 'get_entities', filters=msg.EntityFilters(**filters)).entities


def test_pausing_stepping_resetting_and_quitting(probe):
    states = probe.simulate({**ALOFT, 'start_paused': True, 'drag.quadratic.z': 0})
    features = ask(probe, 'get_simulator_features').features
    assert {0, 1, 9, 10, 11, 20, 21, 22, 23, 24, 25, 26, 31, 32, 33} <= {*features.features}
    assert ask(probe, 'get_simulation_state').state.state == PAUSED
    assert code(probe, 'step_simulation') == code(probe, 'step_simulation', steps=500) == OK
    state = state_of(probe, 'f450')
    assert seconds(state) == pytest.approx(0.501) and state.header.frame_id == 'odom'
    assert [state.pose.position.z, state.twist.linear.z, state.acceleration.linear.z] == (
        pytest.approx([50 - G * 0.501**2 / 2, -G * 0.501, -G]))
    probe.until(lambda: seconds(states[-1]) == seconds(state))

    client, feedback = ActionClient(probe.node, SimulateSteps, 'simulate_steps'), []
    probe.until(client.server_is_ready)
    probe.idle(0.3)

    def send(steps):
        sent = client.send_goal_async(SimulateSteps.Goal(steps=steps),
                                      lambda sent: feedback.append(sent.feedback))
        probe.until(sent.done)
        return sent.result()

    def outcome(goal):
        probe.until((result := goal.get_result_async()).done)
        return result.result().status, result.result().result.result.result

    assert outcome(send(9)) == (GoalStatus.STATUS_SUCCEEDED, OK)
    assert seconds(state_of(probe, 'f450')) == pytest.approx(0.51)
    endless = send(2**63)
    probe.until(lambda: feedback and feedback[-1].completed_steps > 9)
    assert feedback[-1].completed_steps + feedback[-1].remaining_steps == 2**63
    assert code(probe, 'step_simulation') == msg.Result.RESULT_INCORRECT_STATE
    endless.cancel_goal_async()
    assert outcome(endless) == (GoalStatus.STATUS_CANCELED, FAILED)
    ended_at = seconds(state_of(probe, 'f450'))
    probe.until(lambda: seconds(states[-1]) == ended_at)

    assert [set_state(probe, wanted) for wanted in (PAUSED, 4, PLAYING)] == [101, 103, OK]
    assert code(probe, 'step_simulation') == FAILED
    assert outcome(send(1)) == (GoalStatus.STATUS_ABORTED, FAILED)
    assert set_state(probe, PAUSED) == OK and spawn(probe, 'b', uri='f450').result.result == OK
    before = state_of(probe, 'f450')
    assert [code(probe, 'reset_simulation', scope=scope) for scope in (8, 1)] == [UNSUPPORTED, OK]
    assert (seconds(now := state_of(probe, 'f450')), now.pose) == (0, before.pose)
    assert code(probe, 'reset_simulation', scope=2) == OK and names(probe) == ['f450', 'b']
    assert state_of(probe, 'f450').pose.position.z == 50
    assert code(probe, 'delete_entity', entity='f450') == OK
    assert [set_state(probe, wanted) for wanted in (STOPPED, STOPPED, PAUSED)] == [OK, 101, 103]
    assert names(probe) == ['f450'] and seconds(state_of(probe, 'f450')) == 0
    assert spawn(probe, 'b', uri='f450').result.result == set_state(probe, STOPPED) == OK
    assert names(probe) == ['f450'] and set_state(probe, PLAYING) == OK

    wild = msg.EntityState(pose=Pose(position=Point(z=50.0)))
    wild.twist.angular = Vector3(x=1e5, y=3e5, z=9e5)
    assert code(probe, 'set_entity_state', entity='f450', state=wild) == OK
    probe.until_logged('"f450" diverged')
    assert set_state(probe, PAUSED) == code(probe, 'reset_simulation') == OK
    assert ask(probe, 'get_simulation_state').state.state == PAUSED
    assert set_state(probe, QUITTING) == OK and probe.simulator.wait(30) == 0


def test_a_spawned_vehicle_gets_all_that_one_has_and_leaves_nothing(probe, tmp_path):
    clock, transforms = probe.listen(Clock, '/clock'), probe.listen(TFMessage, '/tf')
    static = probe.listen(TFMessage, '/tf_static', LATCHED)
    probe.start('simulator_node', {'vehicle': 'none', 'wind.x': 2, 'publish_rate': 50})
    probe.until(lambda: clock)

    def footprint():
        return (sorted(probe.call('simulator_node/list_parameters', ListParameters).result.names),
                *(getattr(probe.node, f'get_{role}_names_and_types_by_node')('simulator_node', '/')
                  for role in ('publisher', 'subscriber')))

    assert names(probe) == []
    probe.idle(0.5)
    empty = footprint()
    (path := tmp_path / 'my quad.urdf').write_text(quad_text(
        '<imu link="body" rate="50"/><imu name="tip" link="body" xyz="1 0 0" rate="25"/>', mass=2))
    states, tips = probe.listen(Odometry, 'a/odom'), probe.listen(Imu, 'team/one/imu/tip')
    assert spawn(probe, 'a', (1.0, 2.0, 0.0), 'world', QUARTER_TURN, uri='f450').entity_name == 'a'
    assert spawn(probe, 'b', (3.0, 0.0, 0.0), 'a', uri=f'file://{path}',
                 entity_namespace='/team/one').entity_name == 'b'
    assert spawn(probe, '', (0.0, 0.0, 9.0), resource_string=quad_text()).entity_name == 'quad'
    assert spawn(probe, 'a', uri='f450', allow_renaming=True).entity_name == 'a_1'
    probe.until(lambda: states and tips and static and len(transforms[-1].transforms) == 4)
    assert_allclose(position(states[-1]), (1, 2, 0.02), atol=1e-3)
    assert_allclose(xyz(state_of(probe, 'b').pose.position)[:2], (1, 5), atol=1e-3)
    assert tips[-1].header.frame_id == 'b/body_imu_tip'
    assert [stamped.child_frame_id for stamped in static[-1].transforms
            if stamped.header.frame_id == 'b/body'] == ['b/body_imu_tip']
    assert (probe.get('b.mass'), probe.get('quad.wind.x')) == (2, 2)
    assert probe.set({'wind.x': 3, 'b.imu.tip.rate': 10}).successful and probe.get('a.wind.x') == 3

    assert names(probe, filter='^a(_[[:digit:]])?$') == ['a', 'a_1']
    assert names(probe, bounds=msg.Bounds(type=3, points=[Vector3(x=1.0, y=6.0), Vector3(x=1.0)])
                 ) == ['b']
    assert names(probe, categories=[msg.EntityCategory(category=2)]) == []
    assert len(ask(probe, 'get_entities_states').states) == 4
    for name in names(probe):
        assert code(probe, 'delete_entity', entity=name) == OK
    probe.until(lambda: footprint() == empty and not static[-1].transforms)


def test_a_set_state_is_in_the_frame_of_its_header(probe):
    states = probe.simulate({'start_paused': True})
    state = msg.EntityState(pose=Pose(position=Point(z=5.0), orientation=QUARTER_TURN))
    state.twist.linear.x, state.twist.angular.x = 1.0, 2.0
    assert code(probe, 'set_entity_state', entity='f450', state=state) == OK
    probe.until(lambda: position(states[-1])[2] > 4)
    assert_allclose(numbers(states[-1])[7:], (0, -1, 0, 0, -2, 0), atol=1e-12)
    twist = state_of(probe, 'f450').twist
    assert_allclose([*xyz(twist.linear), *xyz(twist.angular)], (1, 0, 0, 2, 0, 0), atol=1e-12)


def test_a_refusal_has_its_code_and_changes_nothing(probe, tmp_path):
    probe.simulate({'start_paused': True})
    assert spawn(probe, 'a' * 40, uri='f450', entity_namespace='a').result.result == OK
    before = ask(probe, 'get_entities_states')
    os.mkfifo(tmp_path / 'pipe')
    (tmp_path / 'a.usd').write_text('#usda 1.0')
    (tmp_path / 'a.xacro').write_text(XACRO)
    (tmp_path / 'model').mkdir()
    (tmp_path / 'model' / 'model.config').write_text(
        '<model xmlns:xacro="http://www.ros.org/wiki/xacro"><sdf>${1 / 0}</sdf></model>')
    long_names = {'entity_namespace': '/'.join(['a' * 60] * 3), 'resource_string': quad_text(
        f'<imu name="{"s" * 61}" link="body" rate="1"/>')}
    including = (f'<sdf version="1.9"><model name="a"><include><uri>{tmp_path}/a.xacro</uri>'
                 '</include></model></sdf>')
    for name, fields, expected, said in (
        ('f450', {'uri': 'f450'}, 101, 'allow_renaming'),
        ('1 b', {'uri': 'f450'}, 102, 'ROS name'),
        ('wind', {'uri': 'f450'}, 102, 'taken'), ('rotor', {'uri': 'f450'}, 102, 'taken'),
        ('b', {'uri': f'{tmp_path}/a.usd'}, 103, 'USD'), ('b', {}, 104, 'uri'),
        ('b', {'resource_string': XACRO}, 103, 'allow_xacro'),
        ('b', {'uri': f'{tmp_path}/a.xacro'}, 103, 'allow_xacro'),
        ('b', {'uri': f'{tmp_path}/model'}, 103, 'allow_xacro'),
        ('b', long_names, 105, 'shorter'),
        ('b', {'uri': 'f450', 'entity_namespace': '/'.join(['a' * 60] * 5)}, 105, 'shorter'),
        ('b', {'uri': 'f450', 'entity_namespace': 'a/imu'}, 105, 'its own namespace'),
        ('b', {'resource_string': including}, 103, 'allow_xacro'),
        ('b', {'uri': 'f450', 'entity_namespace': 'a b'}, 105, 'ROS name'),
        ('b', {'uri': 'f450', 'entity_namespace': 'a'}, 105, 'its own namespace'),
        ('b', {'resource_string': '<robot'}, 106, 'not valid XML'),
        ('b', {'resource_string': quad_text().replace('ccw', 'left')}, 106, 'spin is "left"'),
        ('b', {'uri': 'f450', 'at': (math.nan, 0.0, 0.0)}, 109, 'NaN'),
        ('b', {'uri': 'f450', 'frame': 'moon'}, 109, 'moon'),
        ('b', {'uri': 'f45'}, NOT_FOUND, 'Did you mean "f450"'),
        ('b', {'uri': f'{tmp_path}/pipe'}, NOT_FOUND, 'not a file'),
    ):
        result = spawn(probe, name, **fields).result
        assert result.result == expected and said in result.error_message, (name, fields, result)
    for service in ('delete_entity', 'get_entity_state', 'set_entity_state'):
        assert code(probe, service, entity='b') == NOT_FOUND
    assert code(probe, 'set_entity_state', entity='f450',
                state=msg.EntityState(pose=Pose(orientation=Quaternion(w=0.0)))) == 101
    assert [code(probe, 'get_entities', filters=msg.EntityFilters(**given)) for given in (
        {'filter': '('}, {'filter': '(a*)*b'}, {'bounds': msg.Bounds(type=1)},
        {'tags': msg.TagsFilter(tags=['a'])})] == [FAILED, FAILED, UNSUPPORTED, UNSUPPORTED]
    assert ask(probe, 'get_entities_states') == before

    (tmp_path / 'families').mkdir()
    (tmp_path / 'families' / 'airsim.xacro').write_text('<robot>${1 / 0}</robot>')
    (tmp_path / 'link.xacro').symlink_to(ROOT / 'urdf' / 'f450_hexa.urdf.xacro')
    assert spawn(probe, 'hexa', uri=f'{tmp_path}/link.xacro').result.result == OK
    plain = msg.Resource(resource_string=XACRO.replace('${1 + 1}', '2'))
    both = ask(probe, 'spawn_entities',
               spawn_requests=[msg.SpawnEntity(name='c', entity_resource=plain)] * 2)
    assert [answer.result.result for answer in (both, *both.results)] == [150, OK, 101]


def test_in_lockstep_a_visitor_changes_no_bit_and_time_can_start_over(probe):
    states = probe.simulate({**LOCKSTEP, **ALOFT, 'wind.turbulence': 1, 'allow_xacro': True,
                             'publish_rate': 50})
    commands = probe.publisher(JointState, 'joint_commands')

    def fly():
        return [numbers(probe.answer(commands, states, [500, 510, 520, 530])) for _ in range(3)]

    alone = fly() + fly()
    assert code(probe, 'reset_simulation') == OK
    probe.until(lambda: seconds(states[-1]) == 0)
    flown, visitors = fly(), probe.listen(Odometry, 'b/odom')
    assert spawn(probe, 'b', (9.0, 0.0, 0.0), resource_string=XACRO).result.result == OK
    probe.until(lambda: visitors)
    assert seconds(visitors[-1]) == seconds(states[-1]) and probe.get('b.mass') == 2
    assert probe.set({'b.control.mode': 1}).successful
    assert flown + fly() == alone

    probe.start('controller_node')
    probe.newer(states, states[-1], 0.5)
    count = len(states)
    assert code(probe, 'reset_simulation') == OK
    first = probe.until(lambda: [state for state in states[count:] if seconds(state) == 0])[0]
    probe.newer(states, first, 2)
    assert position(states[-1])[2] == pytest.approx(50, abs=0.5) and 'went back' not in probe.log


def test_the_controller_runs_no_xacro_from_its_topic(probe):
    probe.node.create_publisher(String, 'robot_description', LATCHED).publish(String(data=XACRO))
    with probe.sacrifice('controller_node') as controller:
        assert controller.wait(60) == 2 and 'allow_xacro' in probe.log


def test_the_node_runs_without_the_package(probe):
    _, _, program, *rest = node_command('simulator_node', {})
    states = probe.listen(Odometry, 'odom')
    probe.run([sys.executable, '-c',
               f"import sys; sys.modules['simulation_interfaces'] = None; {program}", *rest])
    probe.until(lambda: states)
    assert probe.call('reset').success and 'simulation_interfaces was not found' in probe.log
