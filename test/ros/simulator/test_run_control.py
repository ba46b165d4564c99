import os
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped, WrenchStamped
from nav_msgs.msg import Odometry
from numpy.testing import assert_allclose
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64MultiArray

from support import G, quad_text
from support.ros import ALOFT, LOCKSTEP, numbers, position, seconds, xyz

WEIGHTLESS = {**LOCKSTEP, **ALOFT, 'robot_description': quad_text(), 'gravity': 0}


def values(report):
    return {pair.key: float(pair.value) for pair in report.status[0].values}


def test_pause_and_step(probe):
    states = probe.simulate({'use_sim_time': True})
    assert not probe.call('step').success
    probe.pause()
    probe.idle(0.3)
    held = states[-1]
    probe.idle(0.3)
    assert states[-1] is held
    assert seconds(probe.after(states, lambda: probe.call('step'))) == pytest.approx(
        seconds(held) + 0.004)
    probe.pause(False)
    probe.newer(states, held, 0.2)


def test_a_reset_restores_motors_and_commands_and_the_clock_runs_on(probe):
    clocks, speeds = probe.listen(Clock, '/clock'), probe.listen(Float64MultiArray, 'rpm')
    states = probe.simulate()
    resting = numbers(states[0])
    probe.publisher(Float64MultiArray, 'cmd_rpm').publish(Float64MultiArray(data=[6e3] * 4))
    probe.until(lambda: position(states[-1])[2] > 0.5)
    assert probe.call('reset').success
    probe.until(lambda: position(states[-1])[2] < 0.1)
    assert_allclose(numbers(probe.newer(states, states[-1], 0.3)), resting, atol=1e-9)
    assert list(speeds[-1].data) == [0] * 4
    assert_allclose(np.diff([seconds(clock) for clock in clocks]), 0.004)


def test_pose_and_twist_can_be_set(probe):
    states = probe.simulate(WEIGHTLESS)
    wanted = Odometry()
    pose, twist = wanted.pose.pose, wanted.twist.twist
    pose.position.x, pose.position.z, pose.orientation.z, pose.orientation.w = 1.0, 2.0, 0.6, 0.8
    twist.linear.x, twist.angular.y = 3.0, 0.5
    set_state = probe.publisher(Odometry, 'set_state')
    got = probe.after(states, lambda: set_state.publish(wanted))
    assert seconds(got) == 0.004
    assert_allclose(numbers(got), numbers(wanted), atol=1e-12)

    from_rviz = PoseWithCovarianceStamped()
    from_rviz.header.frame_id, from_rviz.pose.pose.position.y = 'odom', -4.0
    initial_pose = probe.publisher(PoseWithCovarianceStamped, 'initialpose')
    got = probe.after(states, lambda: initial_pose.publish(from_rviz))
    assert_allclose(numbers(got), [0, -4, 0, 0, 0, 0, 1, *[0] * 6], atol=1e-12)

    from_rviz.header.frame_id, pose.position.x = 'camera', np.nan
    initial_pose.publish(from_rviz)
    set_state.publish(wanted)
    probe.until(lambda: 'its frame is "camera"' in probe.log and 'holds NaN' in probe.log)
    assert seconds(states[-1]) == 0.008


@pytest.mark.parametrize(('frame', 'force', 'torque'), [('odom', (0, -2, 0), (0, -0.5, 0)),
                                                        ('body', (2, 0, 0), (1, 0, 0))])
def test_a_wrench_acts_in_its_frame_until_a_reset(probe, frame, force, torque):
    states = probe.simulate({**WEIGHTLESS, 'initial_attitude': [0, 0, np.pi / 2]})
    message = WrenchStamped()
    message.header.frame_id, message.wrench.force.x, message.wrench.torque.x = frame, 2.0, 0.01
    probe.publisher(WrenchStamped, 'external_wrench').publish(message)
    probe.idle(0.3)
    twist = probe.after(states, lambda: probe.call('step')).twist.twist
    assert_allclose([xyz(twist.linear), xyz(twist.angular)], 0.004 * np.array([force, torque]),
                    atol=1e-6)
    probe.after(states, lambda: probe.call('reset'))
    assert not xyz(probe.after(states, lambda: probe.call('step')).twist.twist.linear).any()


def test_the_real_time_factor_changes_live_and_is_reported(probe):
    reports = probe.listen(DiagnosticArray, '/diagnostics')
    states = probe.simulate({'real_time_factor': 0.1})
    probe.until(lambda: reports and 0.05 < values(reports[-1])['real_time_factor'] < 0.11)
    assert values(reports[-1])['command_age'] == np.inf
    probe.publisher(Float64MultiArray, 'cmd_rpm').publish(Float64MultiArray(data=[3e3] * 4))
    sent = states[-1]
    assert probe.set({'real_time_factor': 0.5}).successful
    probe.until(lambda: 0.3 < values(reports[-1])['real_time_factor'] < 0.55)
    age = seconds(reports[-1]) - seconds(sent)
    assert values(reports[-1])['command_age'] == pytest.approx(age, abs=0.1)


def test_another_clock_is_warned_of(probe):
    probe.simulate()
    probe.node.create_publisher(Clock, '/clock', 1)
    probe.until_logged('Something else publishes /clock')


def test_divergence_is_reported_and_never_published(probe):
    reports = probe.listen(DiagnosticArray, '/diagnostics')
    states = probe.simulate({'initial_position': [0, 0, 5000]})
    probe.newer(states, states[0], 0.1)
    assert probe.set({'drag.quadratic.z': 1e9}).successful
    probe.until(lambda: reports and reports[-1].status[0].message == 'diverged')
    assert 'smaller step' in probe.log and not probe.call('step').success
    assert np.isfinite([numbers(state) for state in states]).all()
    assert probe.set({'drag.quadratic.z': 0}).successful
    after = probe.after(states, lambda: probe.call('reset'))
    assert probe.newer(states, after, 0.1).twist.twist.linear.z < -0.09 * G


def test_uncompiled_it_runs_and_names_the_remedy_when_slow(probe):
    states = probe.simulate({'real_time_factor': 100},
                            env={**os.environ, 'DRONE_SIM_UNCOMPILED': '1'})
    probe.until_logged('real_time_factor is 100. The physics runs uncompiled')
    assert position(states[-1])[2] == pytest.approx(0.02, abs=1e-4)


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_both_nodes_with_status_zero(probe, number):
    probe.simulate(LOCKSTEP)
    controller = probe.start('controller_node')
    probe.until_logged('Ready to fly f450')
    for process in (probe.simulator, controller):
        process.send_signal(number)
        assert process.wait(30) == 0
