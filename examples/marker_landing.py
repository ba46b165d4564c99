"""Search for a marker with a downward camera, and land on it. controller_node does the flying.

    ros2 launch drone_sim sim.launch.py vehicle:=examples/marker_quad.urdf.xacro \\
        world:=examples/marker_world.yaml controller:=true
    python examples/marker_landing.py --ros-args -p marker_id:=7

It needs OpenCV 4.7 or later: drone-sim setup markers
"""

import contextlib
from collections import deque

import cv2
import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, Image
from std_srvs.srv import Trigger

SPEED = 1.5  # in m/s
SEARCH_HEIGHT, SEARCH_SPACING = 4.0, 3.0  # in m: above the ground, and between a spiral's turns
LANDING_HEIGHT, LANDING_MISS = 1.0, 0.03  # in m from the marker
# The corners of the marker's black square, which is 0.5 m wide, in OpenCV's order.
CORNERS = 0.25 * np.array([[-1, 1, 0], [1, 1, 0], [1, -1, 0], [-1, -1, 0]])
# The camera sits at the body's origin, and the top of its image is ahead.
BODY_FROM_OPTICAL = np.array([[0, -1, 0], [-1, 0, 0], [0, 0, -1]])


def seconds(message: Image | Odometry) -> float:
    return message.header.stamp.sec + 1e-9 * message.header.stamp.nanosec


def position_of(odometry: Odometry) -> np.ndarray:
    position = odometry.pose.pose.position
    return np.array([position.x, position.y, position.z])


def in_world(odometry: Odometry, point_body: np.ndarray) -> np.ndarray:
    q = odometry.pose.pose.orientation
    axis = np.array([q.x, q.y, q.z])
    turned = point_body + 2 * np.cross(axis, np.cross(axis, point_body) + q.w * point_body)
    return position_of(odometry) + turned


class MarkerLanding(Node):
    def __init__(self) -> None:
        super().__init__('marker_landing')
        self.marker_id = self.declare_parameter('marker_id', 7).value
        self.detector = cv2.aruco.ArucoDetector(
            cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_APRILTAG_36h11))
        self.info, self.marker, self.search_angle, self.is_landing = None, None, 0.0, False
        self.track = deque(maxlen=500)
        self.commands = self.create_publisher(TwistStamped, 'cmd_vel_stamped', 10)
        self.land = self.create_client(Trigger, 'land')
        self.create_subscription(Odometry, 'odom', self.on_odometry, 1)
        self.create_subscription(CameraInfo, 'camera/down/camera_info', self.on_info, 1)
        self.create_subscription(Image, 'camera/down/grey', self.on_image, 1)

    def on_odometry(self, odometry: Odometry) -> None:
        self.track.append(odometry)

    def on_info(self, info: CameraInfo) -> None:
        self.info = info

    def on_image(self, image: Image) -> None:
        if not self.info or not self.track or self.is_landing:
            return
        self.look_for_marker(image)
        position = position_of(self.track[-1])
        if self.marker is None:
            self.fly_at(self.search_point(position) - position)
            return
        offset = self.marker + np.array([0, 0, LANDING_HEIGHT]) - position
        miss = np.hypot(*offset[:2])
        if miss < LANDING_MISS and abs(offset[2]) < 0.1 and self.land.service_is_ready():
            self.get_logger().info(f'Landing on the marker at {self.marker.round(2)}.')
            self.land.call_async(Trigger.Request())
            self.is_landing = True
            return
        offset[2] = min(offset[2] + 2 * miss, 0.5)  # It stays high enough to keep it in view.
        self.fly_at(offset)

    def look_for_marker(self, image: Image) -> None:
        pixels = np.frombuffer(image.data, np.uint8).reshape(image.height, image.width)
        corners, ids, _ = self.detector.detectMarkers(pixels)
        if ids is None or self.marker_id not in ids:
            return
        _, _, marker_optical = cv2.solvePnP(
            CORNERS, corners[ids.ravel().tolist().index(self.marker_id)],
            self.info.k.reshape(3, 3), np.array(self.info.d), flags=cv2.SOLVEPNP_IPPE_SQUARE)
        # The vehicle has moved on since the image was taken.
        then = min(self.track, key=lambda odometry: abs(seconds(odometry) - seconds(image)))
        self.marker = in_world(then, BODY_FROM_OPTICAL @ marker_optical.ravel())

    def search_point(self, position: np.ndarray) -> np.ndarray:
        """It runs ahead of the vehicle, along a spiral around the origin."""
        while True:
            radius = SEARCH_SPACING * self.search_angle / (2 * np.pi)
            point = np.array([radius * np.cos(self.search_angle),
                              radius * np.sin(self.search_angle), SEARCH_HEIGHT])
            if np.linalg.norm(point - position) > 1.5:
                return point
            self.search_angle += 0.05

    def fly_at(self, offset: np.ndarray) -> None:
        command = TwistStamped()
        command.header.frame_id = 'odom'
        linear = command.twist.linear
        linear.x, linear.y, linear.z = (SPEED * offset / max(np.linalg.norm(offset), 1)).tolist()
        self.commands.publish(command)


if __name__ == '__main__':
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(MarkerLanding())
