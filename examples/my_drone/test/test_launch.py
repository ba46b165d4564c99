"""The launch file itself, under launch_testing."""

import contextlib
import os
import time
import unittest
from pathlib import Path

import pytest
import rclpy
from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_testing import post_shutdown_test
from launch_testing.actions import ReadyToTest
from launch_testing.asserts import assertExitCodes
from nav_msgs.msg import Odometry

from drone_sim.ros.sandbox import private_domain

RESERVATION = contextlib.ExitStack()


@pytest.mark.launch_test
def generate_test_description():
    os.environ.update(RESERVATION.enter_context(private_domain()))
    flight = Path(get_package_share_directory('my_drone'), 'launch', 'flight.launch.py')
    return LaunchDescription([
        IncludeLaunchDescription(PythonLaunchDescriptionSource(str(flight)),
                                 launch_arguments=[('rviz', 'false'), ('real_time_factor', '0')]),
        ReadyToTest()])


class TestFlight(unittest.TestCase):
    def test_it_takes_off(self):
        rclpy.init(args=[])
        self.addCleanup(rclpy.shutdown)
        node, states = rclpy.create_node('test'), []
        node.create_subscription(Odometry, 'odom', states.append, 10)
        deadline = time.monotonic() + 120
        while not states or states[-1].header.stamp.sec < 4:
            self.assertLess(time.monotonic(), deadline, 'the flight stalled')
            rclpy.spin_once(node, timeout_sec=0.1)
        self.assertAlmostEqual(states[-1].pose.pose.position.z, 1, delta=0.05)


@post_shutdown_test()
class TestShutdown(unittest.TestCase):
    def test_the_simulator_ends_cleanly(self, proc_info):
        RESERVATION.close()
        assertExitCodes(proc_info, process='simulator_node')
