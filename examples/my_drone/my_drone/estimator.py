"""A complementary filter: the IMU moves the estimate on, and motion capture pulls it back.

It takes the IMU to be close to base_link and along its axes, and the start to be at the origin.
"""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from my_drone import GRAVITY, rotation, seconds, spin, vector

# The share of a pose's error that corrects each part. The velocity's is per second.
POSITION_GAIN, VELOCITY_GAIN, ATTITUDE_GAIN = 0.15, 0.8, 0.02


def fill(message: Any, values: np.ndarray) -> None:
    for axis, value in zip('xyzw', values.tolist(), strict=False):
        setattr(message, axis, value)


class Estimator(Node):
    def __init__(self) -> None:
        super().__init__('estimator')
        self.position, self.velocity = np.zeros(3), np.zeros(3)
        self.attitude = Rotation.identity()
        self.time: float | None = None
        self.poses: dict[float, PoseStamped] = {}  # by time, until they are used
        self.estimates = self.create_publisher(Odometry, 'estimate', 10)
        self.transforms = self.create_publisher(TFMessage, '/tf', 10)
        self.create_subscription(PoseStamped, 'motion_capture', self.on_pose, 10)
        self.create_subscription(Imu, 'imu', self.on_imu, 10)

    def on_pose(self, message: PoseStamped) -> None:
        self.poses[seconds(message)] = message

    def on_imu(self, imu: Imu) -> None:
        # While lockstep waits, it repeats its samples. A repeat gets the same estimate again.
        if self.time is not None and seconds(imu) > self.time:
            # A pose with this sample's stamp may still be on its way, so it waits for the next.
            for time in [time for time in self.poses if time < seconds(imu)]:
                self.correct(self.poses.pop(time))
            self.predict(imu, seconds(imu) - self.time)
        self.time = seconds(imu)
        self.publish(imu)

    def correct(self, measured: PoseStamped) -> None:
        error = vector(measured.pose.position) - self.position
        self.position += POSITION_GAIN * error
        self.velocity += VELOCITY_GAIN * error
        turn = self.attitude.inv() * rotation(measured.pose.orientation)
        self.attitude *= Rotation.from_rotvec(ATTITUDE_GAIN * turn.as_rotvec())

    def predict(self, imu: Imu, period: float) -> None:
        self.attitude *= Rotation.from_rotvec(vector(imu.angular_velocity) * period)
        self.velocity += (self.attitude.apply(vector(imu.linear_acceleration)) - GRAVITY) * period
        self.position += self.velocity * period

    def publish(self, imu: Imu) -> None:
        header = Header(stamp=imu.header.stamp, frame_id='odom')
        estimate = Odometry(header=header, child_frame_id='base_link')
        fill(estimate.pose.pose.position, self.position)
        fill(estimate.pose.pose.orientation, self.attitude.as_quat())
        fill(estimate.twist.twist.linear, self.attitude.inv().apply(self.velocity))
        estimate.twist.twist.angular = imu.angular_velocity
        self.estimates.publish(estimate)

        stamped = TransformStamped(header=header, child_frame_id='base_link')
        fill(stamped.transform.translation, self.position)
        stamped.transform.rotation = estimate.pose.pose.orientation
        self.transforms.publish(TFMessage(transforms=[stamped]))


def main() -> None:
    spin(Estimator)


if __name__ == '__main__':
    main()
