"""A short controller to copy. It flies to a point and holds it.

    simulator_node --ros-args -p lockstep:=true
    python examples/my_controller.py
"""

import contextlib

import numpy as np
import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import JointState

from drone_sim import load_vehicle

GRAVITY = np.array([0, 0, 9.80665])


def to_body(quaternion: np.ndarray, vector_world: np.ndarray) -> np.ndarray:
    axis, w = quaternion[:3], quaternion[3]
    return vector_world + 2 * np.cross(axis, np.cross(axis, vector_world) - w * vector_world)


class MyController(Node):
    def __init__(self) -> None:
        super().__init__('my_controller')
        self.vehicle = load_vehicle(self.declare_parameter('vehicle', 'f450').value)
        self.goal = np.array(self.declare_parameter('goal', [1.0, 0.5, 1.0]).value)
        # From thrust and torque to squared rpm.
        self.mixer = np.linalg.pinv(self.vehicle.allocation[2:])
        self.commands = self.create_publisher(JointState, 'joint_commands', 10)
        self.create_subscription(Odometry, 'odom', self.on_odometry, 10)

    def on_odometry(self, odometry: Odometry) -> None:
        pose, twist = odometry.pose.pose, odometry.twist.twist
        position, velocity_body, rate_body = (
            np.array([v.x, v.y, v.z]) for v in (pose.position, twist.linear, twist.angular))
        q = np.array([getattr(pose.orientation, part) for part in 'xyzw'])

        wanted_body = to_body(q, 4 * np.clip(self.goal - position, -1, 1) + GRAVITY)
        wanted_body -= 3.6 * velocity_body
        attitude_error = np.cross([0, 0, 1], wanted_body / np.linalg.norm(wanted_body))
        attitude_error[2] = 0.2 * to_body(q, np.array([1.0, 0, 0]))[1]  # Face east.
        torque = self.vehicle.inertia @ (150 * attitude_error - 22 * rate_body)
        rpm = np.sqrt(np.maximum(self.mixer @ [self.vehicle.mass * wanted_body[2], *torque], 0))

        # In lockstep, the state's own stamp is what lets time go on. A controller with memory,
        # such as an integrator, should send its last answer again when a stamp repeats.
        command = JointState(velocity=(rpm.clip(0, self.vehicle.max_rpm) * np.pi / 30).tolist())
        command.header.stamp = odometry.header.stamp
        self.commands.publish(command)


if __name__ == '__main__':
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(MyController())
