import signal

import numpy as np
import pytest
from geometry_msgs.msg import PoseStamped, Transform, Twist, TwistStamped
from numpy.testing import assert_allclose
from trajectory_msgs.msg import MultiDOFJointTrajectory, MultiDOFJointTrajectoryPoint

from support.ros import ALOFT, numbers, position, seconds, xyz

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


@pytest.mark.parametrize('vehicle', ['f450', 'crazyflie'])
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
    assert min(each.twist.twist.linear.z for each in states if position(each)[2] < 0.1) > -0.45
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
    times = np.clip([seconds(each) - start for each in states], 0, 4)
    assert_allclose([position(each)[0] for each in states], 1 - np.cos(np.pi * times / 2),
                    atol=0.04)


def test_it_holds_where_it_starts_and_alike_after_a_reset_or_its_own_restart(probe):
    states = fly(probe, {'initial_position': [3, 4, 5], 'initial_velocity': [2, 0, 0]})
    probe.newer(states, states[0], 0.6)
    reset_at = float(probe.call('reset').message.split()[-1].rstrip('.'))
    probe.until(lambda: seconds(states[-1]) > reset_at + 0.6)
    by_time = {round(seconds(each), 3): numbers(each) for each in states}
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
    assert max(np.linalg.norm(position(each) - (0, 0, 50)) for each in states) < 0.5
    assert probe.get('rotor.2.command_rpm') == 0


def test_a_reset_in_place_is_noticed_and_a_paused_start_can_be_given_orders(probe):
    states = probe.simulate({**BRISK, 'start_paused': True})
    probe.start('controller_node')
    probe.until_logged('Ready to fly')
    assert probe.call('takeoff').success
    probe.after(states, lambda: probe.call('reset'))
    probe.pause(False)
    assert position(probe.newer(states, states[-1], 1))[2] < 0.021
