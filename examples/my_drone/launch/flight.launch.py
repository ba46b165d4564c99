"""The simulator with this package's drone, estimator and controller.

Arguments such as rviz:=false or wind.x:=3 reach sim.launch.py, unless they are fixed below. The
nodes here expect no namespace.
"""

from pathlib import Path

from ament_index_python import get_package_share_directory
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from my_drone import description


def generate_launch_description() -> LaunchDescription:
    simulator = Path(get_package_share_directory('drone_sim'), 'launch', 'sim.launch.py')
    return LaunchDescription([
        IncludeLaunchDescription(PythonLaunchDescriptionSource(str(simulator)), launch_arguments=[
            ('vehicle', description()),
            ('publish_tf', 'false'),  # The estimator publishes odom -> base_link.
            ('lockstep', 'true'),
            ('publish_rate', '100'),  # as the IMU's, whose stamp the commands carry
        ]),
        *(Node(package='my_drone', executable=name, parameters=[{'use_sim_time': True}],
               output='screen') for name in ('estimator', 'controller')),
    ])
