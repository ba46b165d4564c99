"""The fixture `simulator` comes with drone_sim."""

import sys

import numpy as np
from my_drone import description, seconds, vector
from nav_msgs.msg import Odometry


def test_it_reaches_its_goal_in_wind_on_its_own_estimate(simulator):
    estimates = simulator.listen(Odometry, 'estimate')
    simulator.start({'vehicle': description(), 'publish_tf': False, 'publish_rate': 100,
                     'wind.y': 2.0})
    simulator.run([sys.executable, '-m', 'my_drone.estimator'])
    simulator.run([sys.executable, '-m', 'my_drone.controller',
                   '--ros-args', '-p', 'goal:=[1.0, -1.0, 2.0]'])

    # An estimate from 6 s on, and the truth at the same time.
    simulator.until(lambda: estimates and seconds(estimates[-1]) >= 6)
    estimate = estimates[-1]
    truth = vector(simulator.fly_until(seconds(estimate)).pose.pose.position)

    assert np.linalg.norm(truth - [1, -1, 2]) < 0.05
    assert np.linalg.norm(truth - vector(estimate.pose.pose.position)) < 0.02
