"""A test to copy: it flies a controller in lockstep, as fast as the machine allows.

The fixture `simulator` comes with drone_sim.
"""

import math
import sys
from pathlib import Path

import pytest

pytest.importorskip('rclpy', reason='ROS 2 is neither sourced nor installed')


def test_it_reaches_the_goal_in_wind(simulator):
    simulator.start({'wind.y': 2.0})
    simulator.run([sys.executable, Path(__file__).with_name('my_controller.py'),
                   '--ros-args', '-p', 'goal:=[1.0, -1.0, 2.0]'])
    end = simulator.fly_until(6).pose.pose.position
    assert math.dist((end.x, end.y, end.z), (1, -1, 2)) < 0.02
