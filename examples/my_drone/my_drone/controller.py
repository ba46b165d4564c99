"""It flies to a goal on the estimate alone. The mass and the rotors come from the description."""

import math

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import JointState

from drone_sim import load_vehicle
from my_drone import GRAVITY, description, rotation, spin, vector

POSITION_GAIN, VELOCITY_GAIN, ATTITUDE_GAIN, RATE_GAIN = 4.0, 3.6, 100.0, 18.0


class Controller(Node):
    def __init__(self) -> None:
        super().__init__('controller')
        self.vehicle = load_vehicle(description())
        self.squared_rpm_from_wrench = np.linalg.pinv(self.vehicle.allocation[2:])
        self.goal = np.array(self.declare_parameter('goal', [1.0, 0.0, 1.0]).value)
        self.commands = self.create_publisher(JointState, 'joint_commands', 10)
        self.create_subscription(PoseStamped, 'goal_pose', self.on_goal, 10)
        self.create_subscription(Odometry, 'estimate', self.on_estimate, 10)

    def on_goal(self, message: PoseStamped) -> None:
        x, y, z = vector(message.pose.position)
        self.goal = np.array([x, y, z or self.goal[2]])  # rviz sends a z of 0.

    def on_estimate(self, estimate: Odometry) -> None:
        attitude, twist = rotation(estimate.pose.pose.orientation), estimate.twist.twist
        error = np.clip(self.goal - vector(estimate.pose.pose.position), -1, 1)
        velocity = attitude.apply(vector(twist.linear))
        acceleration = POSITION_GAIN * error - VELOCITY_GAIN * velocity + GRAVITY

        east, north, up = acceleration
        wanted = Rotation.from_euler('xy', [math.atan2(-north, math.hypot(east, up)),
                                            math.atan2(east, up)])
        turn = (attitude.inv() * wanted).as_rotvec()
        torque = self.vehicle.inertia @ (ATTITUDE_GAIN * turn - RATE_GAIN * vector(twist.angular))
        thrust = self.vehicle.mass * attitude.inv().apply(acceleration)[2]
        squared_rpm = self.squared_rpm_from_wrench @ [thrust, *torque]
        rpm = np.sqrt(squared_rpm.clip(0, self.vehicle.max_rpm**2))

        # The estimate has the IMU's stamp, and in lockstep that is what lets time go on.
        command = JointState(velocity=(rpm * math.pi / 30).tolist())
        command.header.stamp = estimate.header.stamp
        self.commands.publish(command)


def main() -> None:
    spin(Controller)


if __name__ == '__main__':
    main()
