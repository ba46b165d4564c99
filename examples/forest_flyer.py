"""Fly through a forest to a goal, on a level lidar. controller_node follows its velocities.

    ros2 launch drone_sim sim.launch.py vehicle:=examples/camera_quad.urdf.xacro world:=forest \\
        controller:=true
    python examples/forest_flyer.py --ros-args -p goal:=[22.0,5.0,2.0]
"""

import contextlib

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import LaserScan

SPEED, ROOM, LOOK_AHEAD = 1.5, 0.55, 3.0  # in m/s; and in m, to each side and ahead
TURNS = np.radians(np.arange(-120, 121, 3))  # away from the goal


class ForestFlyer(Node):
    def __init__(self) -> None:
        super().__init__('forest_flyer')
        self.goal = np.array(self.declare_parameter('goal', [22.0, 5.0, 2.0]).value)
        self.pose, self.turn = None, 0.0
        self.commands = self.create_publisher(TwistStamped, 'cmd_vel_stamped', 10)
        self.create_subscription(Odometry, 'odom', self.on_odometry, 1)
        self.create_subscription(LaserScan, 'lidar/ring/scan', self.on_scan, 1)

    def on_odometry(self, odometry: Odometry) -> None:
        self.pose = odometry.pose.pose

    def on_scan(self, scan: LaserScan) -> None:
        if not self.pose:
            return
        position, q = self.pose.position, self.pose.orientation
        offset = self.goal - (position.x, position.y, position.z)
        ranges = np.array(scan.ranges)
        bearings = 2 * np.arctan2(q.z, q.w) + scan.angle_min + scan.angle_increment * np.arange(
            len(ranges))
        is_hit = np.isfinite(ranges)

        # How far it could fly in each direction before a trunk comes too near.
        headings = np.arctan2(offset[1], offset[0]) + TURNS
        angles = bearings[is_hit] - headings[:, None]
        ahead, aside = ranges[is_hit] * np.cos(angles), ranges[is_hit] * np.sin(angles)
        free = np.where((ahead > 0) & (abs(aside) < ROOM), ahead, np.inf).min(
            axis=1, initial=LOOK_AHEAD)
        best = (free - 0.8 * abs(TURNS) - 0.4 * abs(TURNS - self.turn)).argmax()
        self.turn = TURNS[best]

        # It climbs first, since until then the lidar sees the ground whenever it leans.
        speed = min(SPEED * free[best] / LOOK_AHEAD, np.hypot(*offset[:2]))
        speed *= abs(offset[2]) < 0.5
        command = TwistStamped()
        command.header.frame_id = 'odom'
        command.twist.linear.x = float(speed * np.cos(headings[best]))
        command.twist.linear.y = float(speed * np.sin(headings[best]))
        command.twist.linear.z = float(np.clip(1.5 * offset[2], -1, 1))
        self.commands.publish(command)


if __name__ == '__main__':
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(ForestFlyer())
