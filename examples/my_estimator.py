"""An estimator to copy: a Kalman filter on the IMU, the GNSS receiver and the magnetometer.

    simulator_node --ros-args -p vehicle:=examples/sensor_quad.urdf.xacro -p lockstep:=true
    python examples/my_estimator.py
    controller_node --ros-args -r odom:=estimate

It takes the sensors to be at the body frame's origin and along its axes, and the start to be at
rest. Its state of errors is position, velocity, attitude, and the two biases of the IMU.
"""

import contextlib
from typing import Any

import numpy as np
import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, MagneticField, NavSatFix
from std_msgs.msg import Header

GRAVITY = np.array([0, 0, 9.80665])
EQUATOR_RADIUS_M, ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3
POSITION, VELOCITY, ATTITUDE, GYRO_BIAS, ACCEL_BIAS = (slice(n, n + 3) for n in range(0, 15, 3))
# Standard deviations: at the start, and their growth in a second.
FIRST = np.repeat([1, 0.01, 0.03, 0.005, 0.05], 3)
GROWTH = np.repeat([0, 0.01, 0.001, 1e-5, 1e-4], 3)


def vector(message: Any) -> np.ndarray:
    return np.array([message.x, message.y, message.z])


def seconds(stamp: Any) -> float:
    return stamp.sec + stamp.nanosec / 1e9


def skew(values: np.ndarray) -> np.ndarray:
    return np.cross(np.eye(3), values)


class MyEstimator(Node):
    def __init__(self) -> None:
        super().__init__('my_estimator')
        self.home = self.declare_parameter('home', [47.4, 8.5, 0.0]).value  # deg, deg, m
        self.earth_field = np.array(self.declare_parameter('earth_field',
                                                           [0.0, 2.1e-5, -4.3e-5]).value)
        self.estimates = self.create_publisher(Odometry, 'estimate', 10)
        self.create_subscription(Header, 'state_jump', self.on_jump, 10)
        self.create_subscription(NavSatFix, 'gnss', self.on_gnss, 10)
        self.create_subscription(MagneticField, 'magnetometer', self.on_field, 10)
        self.create_subscription(Imu, 'imu', self.on_imu, 10)
        self.on_jump(Header())

    def on_jump(self, header: Header) -> None:
        """The vehicle was reset, so all that was measured before is void."""
        self.state, self.covariance = np.zeros(15), np.diag(FIRST**2)
        self.attitude: Rotation | None = None
        self.field: np.ndarray | None = None
        self.has_fix = False
        self.times = dict.fromkeys(('imu', 'gnss', 'field'), seconds(header.stamp) - 1e-6)

    def elapsed(self, sensor: str, message: Any) -> float:
        """In lockstep, samples are repeated while time stands still. For those, this is 0."""
        since = max(seconds(message.header.stamp) - self.times[sensor], 0)
        self.times[sensor] += since
        return since if since > 1e-7 else 0

    def on_gnss(self, fix: NavSatFix) -> None:
        if self.elapsed('gnss', fix):
            latitude = np.radians(self.home[0])
            flatness = 1 - ECCENTRICITY_SQUARED * np.sin(latitude)**2
            radius = EQUATOR_RADIUS_M / np.sqrt(flatness)
            place = np.array([
                np.radians(fix.longitude - self.home[1]) * radius * np.cos(latitude),
                np.radians(fix.latitude - self.home[0]) * radius * (1 - ECCENTRICITY_SQUARED)
                / flatness, fix.altitude - self.home[2]])
            if not self.has_fix:
                self.state[POSITION], self.has_fix = place, True
            self.correct(POSITION, np.eye(3), place - self.state[POSITION],
                         fix.position_covariance)

    def on_field(self, message: MagneticField) -> None:
        if self.elapsed('field', message):
            self.field = vector(message.magnetic_field)
            if self.attitude is not None:
                expected = self.attitude.inv().apply(self.earth_field)
                self.correct(ATTITUDE, skew(expected), self.field - expected,
                             message.magnetic_field_covariance)

    def on_imu(self, imu: Imu) -> None:
        if self.field is None or not self.has_fix:
            return
        force = vector(imu.linear_acceleration) - self.state[ACCEL_BIAS]
        rate = vector(imu.angular_velocity) - self.state[GYRO_BIAS]
        period = self.elapsed('imu', imu)
        if self.attitude is None:
            self.attitude = Rotation.align_vectors(
                [GRAVITY / 10, self.earth_field * 2e4], [force / 10, self.field * 2e4])[0]
        elif period:
            self.predict(force, rate, period)

        # In lockstep, the controller's answer has to carry this sample's stamp.
        estimate = Odometry(header=Header(stamp=imu.header.stamp, frame_id='odom'),
                            child_frame_id=imu.header.frame_id)
        pose, twist = estimate.pose.pose, estimate.twist.twist
        for message, values in ((pose.position, self.state[POSITION]), (twist.angular, rate),
                                (twist.linear, self.attitude.inv().apply(self.state[VELOCITY])),
                                (pose.orientation, self.attitude.as_quat())):
            for axis, value in zip('xyzw', values.tolist(), strict=False):
                setattr(message, axis, value)
        estimate.pose.covariance[[0, 7, 14]] = self.covariance.diagonal()[POSITION]
        self.estimates.publish(estimate)

    def predict(self, force: np.ndarray, rate: np.ndarray, period: float) -> None:
        half_turn = Rotation.from_rotvec(rate * period / 2)
        midway = self.attitude * half_turn
        self.attitude, world_from_body = midway * half_turn, midway.as_matrix()
        change = (world_from_body @ force - GRAVITY) * period
        self.state[POSITION] += (self.state[VELOCITY] + change / 2) * period
        self.state[VELOCITY] += change

        slopes = np.zeros((15, 15))
        slopes[POSITION, VELOCITY], slopes[ATTITUDE, GYRO_BIAS] = np.eye(3), -np.eye(3)
        slopes[VELOCITY, ATTITUDE] = -world_from_body @ skew(force)
        slopes[VELOCITY, ACCEL_BIAS], slopes[ATTITUDE, ATTITUDE] = -world_from_body, -skew(rate)
        step = np.eye(15) + slopes * period
        self.covariance = step @ self.covariance @ step.T + np.diag(GROWTH**2) * period

    def correct(self, part: slice, slope: np.ndarray, surprise: np.ndarray, noise: Any) -> None:
        spread = self.covariance[:, part] @ slope.T
        gain = spread @ np.linalg.pinv(slope @ spread[part] + np.reshape(noise, (3, 3)))
        self.state += gain @ surprise
        self.covariance -= gain @ spread.T
        self.covariance = (self.covariance + self.covariance.T) / 2
        if self.attitude is not None:
            self.attitude = self.attitude * Rotation.from_rotvec(self.state[ATTITUDE])
        self.state[ATTITUDE] = 0


if __name__ == '__main__':
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(MyEstimator())
