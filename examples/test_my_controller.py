"""A test to copy: it flies a controller in lockstep, as fast as the machine allows."""

import math
import os
import sys
import time
from pathlib import Path

import pytest

from drone_sim.ros.sandbox import node_command, private_domain, running

rclpy = pytest.importorskip('rclpy', reason='ROS 2 is neither sourced nor installed')


@pytest.fixture
def node(monkeypatch):
    """A node in a domain of its own, which the processes that the test starts inherit."""
    with private_domain() as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        rclpy.init(args=[])
        yield rclpy.create_node(f'test_{os.getpid()}')
        rclpy.shutdown()


def test_it_reaches_the_goal_in_wind(node):
    from nav_msgs.msg import Odometry
    states = []
    node.create_subscription(Odometry, 'odom', states.append, 100)
    simulator = node_command('simulator_node',
                             {'lockstep': True, 'real_time_factor': 0, 'wind.y': 2.0})
    controller = [sys.executable, str(Path(__file__).with_name('my_controller.py')),
                  '--ros-args', '-p', 'goal:=[1.0, -1.0, 2.0]']

    with running(simulator), running(controller):
        deadline = time.monotonic() + 120
        while not states or states[-1].header.stamp.sec < 6:
            assert time.monotonic() < deadline, 'the flight stalled'
            rclpy.spin_once(node, timeout_sec=0.1)

    end = states[-1].pose.pose.position
    assert math.dist((end.x, end.y, end.z), (1, -1, 2)) < 0.02
