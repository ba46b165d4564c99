import copy
import runpy
import signal
import sys

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Transform, Twist, TwistStamped
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from std_msgs.msg import Float64MultiArray
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from drone_sim.messages.frames import tf_fields
from drone_sim.ros.sandbox import node_command, running
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import LATCHED
from support import ROOT, need, scaled
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds, xyz, xyzw

# Paced, so that the test's own messages arrive within a known simulated time.
BRISK = {'lockstep': True, 'real_time_factor': 3, 'publish_rate': 100}


def fly(probe, simulator=(), controller=()):
    states = probe.simulate({**BRISK, **dict(simulator)})
    probe.controller = probe.start('controller_node', controller)
    probe.newer(states, states[0], 0.1)
    return states


def settle(probe, states, at, tolerance=0.02):
    probe.until(lambda: np.linalg.norm(position(states[-1]) - at) < tolerance
                and np.linalg.norm(xyz(states[-1].twist.twist.linear)) < 0.02)


@pytest.mark.parametrize('vehicle', ['f450', 'crazyflie', 'tricopter'])
def test_it_takes_off_follows_rviz_and_lands(probe, vehicle):
    states = fly(probe, {'vehicle': vehicle, 'initial_position': [2, 1, 0]})
    ground = position(states[0])[2]
    assert_allclose(position(probe.newer(states, states[-1], 0.5)), (2, 1, ground))
    assert not probe.call('land').success
    assert probe.call('takeoff').success
    settle(probe, states, (2, 1, ground + 1), 0.005)
    assert not probe.call('takeoff').success

    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x = 'odom', -1.0
    goal.pose.orientation.z = goal.pose.orientation.w = 0.5**0.5
    probe.publisher(PoseStamped, 'goal_pose').publish(goal)
    settle(probe, states, (-1, 0, ground + 1), 0.008)
    assert states[-1].pose.pose.orientation.z == pytest.approx(0.5**0.5, abs=0.01)

    assert probe.call('land').success
    settle(probe, states, (-1, 0, ground), 0.01)
    assert min(state.twist.twist.linear.z for state in states if position(state)[2] < 0.1) > -0.45
    probe.newer(states, states[-1], 1)
    assert probe.get('rotor.0.command_rpm') == 0


@pytest.mark.parametrize(('kind', 'topic', 'frame', 'direction'), [
    (Twist, 'cmd_vel', '', (0, 1, 0)), (TwistStamped, 'cmd_vel', 'base_link', (0, 1, 0)),
    (TwistStamped, 'cmd_vel_stamped', 'odom', (1, 0, 0)),
])
def test_cmd_vel_flies_it_and_silence_stops_it(probe, kind, topic, frame, direction):
    states = fly(probe, {**ALOFT, 'initial_attitude': [0, 0, np.pi / 2]}, {'cmd_vel_timeout': 3})
    message = twist = Twist()
    twist.linear.x = 1.0
    if kind is TwistStamped:
        message = TwistStamped(twist=twist)
        message.header.frame_id = frame
    probe.publisher(kind, topic).publish(message)
    settle(probe, states, (0, 0, 50) + 3 * np.array(direction), 0.05)


def test_it_follows_a_trajectory_at_its_stamp(probe):
    states = fly(probe, ALOFT)
    publisher = probe.publisher(MultiDOFJointTrajectory, 'command_trajectory')
    message = MultiDOFJointTrajectory()
    publisher.publish(message)
    probe.until_logged('one transform each')
    start = message.header.stamp.sec = int(seconds(states[-1])) + 3
    for tenth in range(41):
        point = MultiDOFJointTrajectoryPoint(transforms=[Transform()])
        place, offset = point.transforms[0].translation, point.time_from_start
        place.x, place.z = float(1 - np.cos(np.pi * tenth / 20)), 50.0
        offset.sec, offset.nanosec = tenth // 10, tenth % 10 * 10**8
        message.points.append(point)
    publisher.publish(message)
    probe.until(lambda: seconds(states[-1]) > start + 5)
    times = np.clip([seconds(state) - start for state in states], 0, 4)
    assert_allclose([position(state)[0] for state in states], 1 - np.cos(np.pi * times / 2),
                    atol=0.04)


def test_it_holds_where_it_starts_and_alike_after_a_reset_or_its_own_restart(probe):
    states = fly(probe, {'initial_position': [3, 4, 5], 'initial_velocity': [2, 0, 0]})
    probe.newer(states, states[0], 0.6)
    reset_at = probe.time_after('reset')
    probe.until(lambda: seconds(states[-1]) > reset_at + 0.6)
    by_time = {round(seconds(state), 3): numbers(state) for state in states}
    assert by_time[round(reset_at + 0.5, 3)] == by_time[0.5]

    settle(probe, states, (3, 4, 5), 0.005)
    probe.controller.send_signal(signal.SIGINT)
    probe.controller.wait()
    stopped = states[-1]
    probe.start('controller_node')
    assert_allclose(position(probe.newer(states, stopped, 3)), (3, 4, 5), atol=0.01)


def test_told_of_a_failed_rotor_the_hexacopter_stays(probe):
    states = fly(probe, {**ALOFT, 'vehicle': 'f450_hexa'})
    probe.pause()
    assert probe.set({'rotor.2.efficiency': 0}).successful
    assert probe.set({'rotor.2.known_loss': 1}, 'controller_node').successful
    probe.pause(False)
    probe.newer(states, states[-1], 10)
    assert max(np.linalg.norm(position(state) - (0, 0, 50)) for state in states) < 0.5
    assert probe.get('rotor.2.command_rpm') == 0


def test_a_reset_in_place_is_noticed_and_a_paused_start_can_be_given_orders(probe):
    states = probe.simulate({**BRISK, 'start_paused': True})
    probe.start('controller_node')
    probe.until_logged('Ready to fly')
    assert probe.call('takeoff').success
    probe.after(states, lambda: probe.call('reset'))
    probe.pause(False)
    assert position(probe.newer(states, states[-1], 1))[2] < 0.021


def test_a_first_point_that_is_too_soon_is_flown_to_at_the_same_height(probe):
    states = fly(probe, {'initial_position': [0, 0, 1]})
    settle(probe, states, (0, 0, 1))
    message, first = MultiDOFJointTrajectory(), len(states)
    for sec, nanosec in ((0, 10**8), (5, 0)):
        message.points.append(point := MultiDOFJointTrajectoryPoint(transforms=[Transform()]))
        point.time_from_start.sec, point.time_from_start.nanosec = sec, nanosec
        point.transforms[0].translation.x = point.transforms[0].translation.z = 1.0
    probe.publisher(MultiDOFJointTrajectory, 'command_trajectory').publish(message)
    settle(probe, states, (1, 0, 1))
    track = np.array([position(state) for state in states[first:]])
    assert track[:, 0].max() < 1.05 and abs(track[:, 2] - 1).max() < 0.1


@pytest.mark.parametrize(('topic', 'command', 'read'), [
    ('cmd_attitude', [0.2, -0.1, 1, 11], lambda state: Rotation.from_quat(
        xyzw(state.pose.pose.orientation)).as_euler('xyz')),
    ('cmd_rates', [0.05, -0.1, 1, 11], lambda state: xyz(state.twist.twist.angular))])
def test_it_passes_on_attitude_and_rates_and_holds_once_they_stop(probe, topic, command, read):
    states = fly(probe, ALOFT, {'cmd_vel_timeout': 3})
    speeds, publisher = probe.listen(Float64MultiArray, 'rpm'), probe.publisher(
        Float64MultiArray, topic)
    publisher.publish(Float64MultiArray(data=[0.0] * 3))
    probe.until_logged('four finite numbers')
    publisher.publish(Float64MultiArray(data=list(map(float, command))))
    probe.until(lambda: np.allclose(read(states[-1]), command[:3], 0, 0.01))
    assert 1.02144e-7 * np.square(speeds[-1].data).sum() == pytest.approx(11, 0.01)
    probe.newer(states, states[-1], 3)
    probe.until(lambda: abs(np.array(numbers(states[-1])[7:])).max() < 0.01)
    assert position(states[-1])[2] > 20


def test_a_goal_in_a_frame_that_tf_lacks_is_refused(probe):
    states = fly(probe, ALOFT)
    goal = PoseStamped()
    goal.header.frame_id, goal.pose.position.x = 'map', 1.0
    probe.publisher(PoseStamped, 'goal_pose').publish(goal)
    probe.until_logged('its frame is "map", which TF does not connect to "odom"')
    assert max(abs(position(state)[0]) for state in states) < 0.01


def test_requests_in_another_frame_are_looked_up_in_tf(probe):
    """odom lies at (1, 2, -3) in map and faces north there, by way of a third frame."""
    states = fly(probe, ALOFT)
    north = Rotation.from_euler('z', np.pi / 2).as_quat()
    static = probe.node.create_publisher(TFMessage, '/tf_static', LATCHED)
    static.publish(to_message(TFMessage, tf_fields([('map', 'site')], [1, 0, -3, *north])))
    moving = probe.node.create_publisher(TFMessage, '/tf', 10)
    probe.node.create_timer(0.05, lambda: moving.publish(
        to_message(TFMessage, tf_fields([('site', 'odom')], [2, 0, 0, 0, 0, 0, 1]))))
    in_map = {'frame_id': 'map'}

    probe.publisher(PoseStamped, 'goal_pose').publish(to_message(PoseStamped, {
        'header': in_map, 'pose': {'position': (0, 3, 48)}}))
    settle(probe, states, (1, 1, 51))
    probe.until(lambda: np.allclose(xyzw(states[-1].pose.pose.orientation),
                                    north * (1, 1, -1, 1), atol=0.01))

    probe.publisher(MultiDOFJointTrajectory, 'command_trajectory').publish(to_message(
        MultiDOFJointTrajectory, {'header': in_map, 'points': [
            {'transforms': [{'translation': (1, 3, 48)}], 'time_from_start': {'sec': 2}}]}))
    settle(probe, states, (1, 0, 51))

    assert probe.set({'cmd_vel_timeout': 0}, 'controller_node').successful
    probe.publisher(TwistStamped, 'cmd_vel_stamped').publish(to_message(
        TwistStamped, {'header': in_map, 'twist': {'linear': (0, 1, 0)}}))
    probe.until(lambda: position(states[-1])[0] > 2)
    assert_allclose(position(states[-1])[1:], (0, 51), atol=0.05)


def test_odometry_without_stamps_and_a_thrust_in_the_wrong_unit_are_pointed_out(probe):
    probe.start('controller_node', {'vehicle': 'f450'})
    publisher, state = probe.publisher(Odometry, 'odom'), Odometry()

    def is_said():
        state.pose.pose.position.x += 0.001
        publisher.publish(state)
        return 'its stamp does not' in probe.log

    probe.until(is_said)
    probe.publisher(Float64MultiArray, 'cmd_rates').publish(
        Float64MultiArray(data=[0.0, 0.0, 0.0, 1500.0]))
    probe.until_logged('the rotors give 16.7 N at most')


def test_told_of_a_failed_rotor_the_quadrotor_spins_in_place(probe):
    states = fly(probe, {**ALOFT, 'vehicle': 'crazyflie', 'xacro_args': 'time_constant:=0',
                         'publish_rate': 250})
    probe.pause()
    assert probe.set({'rotor.2.efficiency': 0}).successful
    assert probe.set({'rotor.2.known_loss': 1}, 'controller_node').successful
    probe.pause(False)
    probe.newer(states, states[-1], 6)
    assert max(np.linalg.norm(position(state) - (0, 0, 50)) for state in states) < 0.3
    assert abs(states[-1].twist.twist.angular.z) > 20


def fly_on_estimate(probe, states, tolerance):
    """Take off, fly to a goal, and land."""
    probe.until_logged('Ready to fly')
    assert position(probe.newer(states, states[-1], 1))[2] < 0.021
    assert probe.call('takeoff').success
    probe.until(lambda: position(states[-1])[2] > 0.7)
    goal = PoseStamped()
    goal.pose.position.x, goal.pose.position.z = 2.0, 2.0
    probe.publisher(PoseStamped, 'goal_pose').publish(goal)
    yield
    probe.newer(states, states[-1], 8)
    assert max(np.linalg.norm(position(state) - (2, 0, 2)) for state in states[-100:]) < tolerance
    assert probe.call('land').success
    probe.until(lambda: probe.get('rotor.0.command_rpm') == 0 and position(states[-1])[2] < 0.021)
    assert abs(xyzw(states[-1].pose.pose.orientation)[:2]).max() < 0.01


def test_it_flies_on_odometry_that_is_noisy_late_and_corrected(probe):
    states = probe.simulate(BRISK)
    probe.run([*node_command('controller_node', {}), '-r', 'odom:=estimate'])
    estimates, random = probe.publisher(Odometry, 'estimate'), np.random.default_rng(0)
    recent, error = {}, np.array([0, 0.2, 0])

    def relay(state):
        recent[tick := round(100 * seconds(state))] = state
        late = copy.deepcopy(recent.get(tick - 5, state))
        late.header.stamp, place = state.header.stamp, late.pose.pose.position
        place.x, place.y, place.z = (position(late) + error + random.normal(0, 0.02, 3)).tolist()
        estimates.publish(late)

    probe.node.create_subscription(Odometry, 'odom', relay, 10)
    for _ in fly_on_estimate(probe, states, 0.06):
        probe.newer(states, states[-1], 0.5)
        error[1] = 0


def test_the_example_estimator_closes_the_loop_in_lockstep(probe):
    states = probe.simulate({**LOCKSTEP, 'initial_attitude': [0, 0, 2],
                             'vehicle': str(ROOT / 'examples' / 'sensor_quad.urdf.xacro')})
    estimates = probe.listen(Odometry, 'estimate')
    probe.run([sys.executable, str(ROOT / 'examples' / 'my_estimator.py')])
    probe.run([*node_command('controller_node', {}), '-r', 'odom:=estimate'])
    list(fly_on_estimate(probe, states, 0.25))
    truth = {seconds(state): position(state) for state in states}
    errors = [position(estimate) - truth[seconds(estimate)] for estimate in estimates
              if seconds(estimate) in truth]
    # It is an estimate, and a better one than the receiver's own.
    assert 0.005 < np.sqrt(np.mean(np.square(errors).sum(axis=1))) < 0.1


def test_a_reset_is_noticed_whenever_it_comes(probe):
    states = fly(probe, {**LOCKSTEP, **ALOFT, 'initial_velocity': [1, 0, 0]})
    resets = []
    for _ in range(40):
        resets.append(probe.time_after('reset'))
        probe.until(lambda: seconds(states[-1]) > resets[-1] + 0.05)
    by_time = {round(seconds(state), 3): tuple(numbers(state)) for state in states}
    assert len({by_time[round(stamp + 0.05, 3)] for stamp in resets}) == 1


def test_the_mpc_example_follows_its_figure_of_eight(probe):
    need('casadi')
    example = ROOT / 'examples' / 'mpc_node.py'
    states = probe.simulate({'lockstep': True, 'real_time_factor': 0, 'publish_rate': 50.0})
    with running([sys.executable, str(example)]):
        probe.until(lambda: states and seconds(states[-1]) >= scaled(4, 16))
    wanted = runpy.run_path(example)['figure_of_eight'](np.array([*map(seconds, states)])).T
    errors = np.linalg.norm([*map(position, states)] - wanted, axis=1)[-100:]
    assert errors.max() < 0.05 and np.ptp(wanted[-100:, 0]) > 1
