"""Fly a policy from train_among_obstacles.py over ROS.

    ros2 launch drone_sim sim.launch.py vehicle:=examples/camera_quad.urdf.xacro world:=forest \\
        controller:=true
    ros2 service call /takeoff std_srvs/srv/Trigger
    python examples/fly_policy.py Avoid    # or Race, with world:=gates

A saved policy can run code when it is loaded, so load only your own.
"""

import sys

from stable_baselines3 import PPO
from train_among_obstacles import OPTIONS

from drone_sim.ros.policy import fly_policy

task = sys.argv[1] if sys.argv[1:] else 'Race'
model = PPO.load(task, device='cpu')
seconds = fly_policy(lambda observation: model.predict(observation, deterministic=True)[0], task,
                     world='gates' if task == 'Race' else 'forest', **OPTIONS)
print(f'The episode ended after {seconds:.1f} s.')
