"""One vehicle's state, as messages. They are reused, and only filled for those who listen."""

import collections
import math
from typing import Any

from geometry_msgs.msg import PoseStamped, TransformStamped, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header, String

from drone_sim.physics.kernel.vectors import rotate
from drone_sim.physics.models.report import ANGULAR_VELOCITY, ORIENTATION, POSITION, VELOCITY
from drone_sim.ros.fleet_file import Listed
from drone_sim.ros.inbox import LATCHED, RELIABLE
from drone_sim.simulation.fleet import Member
from drone_sim.simulation.messages import (
    WORLD_FRAME,
    Joints,
    put_odometry,
    put_quaternion,
    put_transform,
    put_vector,
)

_PATH_POINTS, _PATH_SPACING_M, _PATH_PERIOD_S = 600, 0.02, 0.05


class StateTopics:
    def __init__(self, node: Node, listed: Listed, member: Member) -> None:
        def publisher(kind: Any, name: str, qos: Any = RELIABLE) -> Any:
            return node.create_publisher(kind, listed.topic(name), qos)

        self._member, vehicle = member, listed.vehicle
        publisher(String, 'robot_description', LATCHED).publish(String(data=vehicle.urdf))
        self._odometry_topic, self._odometry = publisher(Odometry, 'odom'), Odometry()
        self._twist_topic, self._twist = publisher(TwistStamped, 'world_twist'), TwistStamped()
        self._joints_topic, self._joints = publisher(JointState, 'joint_states'), JointState()
        self._rpm_topic, self._rpm = publisher(Float64MultiArray, 'rpm'), Float64MultiArray()
        self._path_topic = publisher(Path, 'path')
        self._jump_topic = publisher(Header, 'state_jump')
        self._transform = TransformStamped()
        for message in (self._odometry, self._transform, self._twist):
            message.header.frame_id = WORLD_FRAME
        self._odometry.child_frame_id = self._transform.child_frame_id = listed.body_frame

        self._path: collections.deque[PoseStamped] = collections.deque(maxlen=_PATH_POINTS)
        self._path_shown: object = None
        self.forget()

    def forget(self) -> None:
        """Begin again after a reset."""
        self._turning = Joints(self._member.simulation.vehicle)
        self._joints.name = self._turning.names
        self.note_jump()

    def note_jump(self) -> None:
        """The next state was set, and not flown to."""
        self._has_jumped = True
        self._path.clear()
        self._marked_at, self._mark = -math.inf, [math.inf] * 3

    def publish(self, stamp: Any, report: Any) -> None:
        """Publish all but the odometry, which is only made ready."""
        if self._has_jumped:
            self._has_jumped = False
            self._jump_topic.publish(Header(stamp=stamp, frame_id=WORLD_FRAME))
        position, orientation = report[POSITION], report[ORIENTATION]
        odometry, rpm = self._odometry, self._member.read('rotor.rpm')
        odometry.header.stamp = stamp
        put_odometry(odometry, report)
        if self._twist_topic.get_subscription_count():
            self._twist.header.stamp = stamp
            put_vector(self._twist.twist.linear, report[VELOCITY])
            put_vector(self._twist.twist.angular, rotate(orientation, report[ANGULAR_VELOCITY]))
            self._twist_topic.publish(self._twist)
        if self._rpm_topic.get_subscription_count():
            self._rpm.data = rpm
            self._rpm_topic.publish(self._rpm)
        self._publish_joints(stamp, rpm)
        self._extend_path(stamp, position, orientation)

    @property
    def listeners(self) -> int:
        return int(self._odometry_topic.get_subscription_count())

    def publish_odometry(self) -> None:
        self._odometry_topic.publish(self._odometry)

    def transform(self, stamp: Any, report: list[float]) -> TransformStamped:
        self._transform.header.stamp = stamp
        put_transform(self._transform, report[POSITION], report[ORIENTATION])
        return self._transform

    def publish_path(self) -> None:
        """It is long, so it only goes out when it, or who listens, has changed."""
        listeners = self._path_topic.get_subscription_count()
        if listeners and self._path_shown != (listeners, self._marked_at, self._mark):
            self._path_topic.publish(Path(header=self._odometry.header, poses=list(self._path)))
        self._path_shown = (listeners, self._marked_at, self._mark)

    def _publish_joints(self, stamp: Any, rpm: list[float]) -> None:
        self._turning.turn(self._member.simulation.time, rpm)
        if self._joints_topic.get_subscription_count():
            joints = self._joints
            joints.header.stamp = stamp
            joints.position, joints.velocity = self._turning.angles, self._turning.speeds
            self._joints_topic.publish(joints)

    def _extend_path(self, stamp: Any, position: list[float], orientation: list[float]) -> None:
        time = self._member.simulation.time
        if time >= self._marked_at + _PATH_PERIOD_S and (
                math.dist(position, self._mark) > _PATH_SPACING_M):
            self._marked_at, self._mark = time, position
            point = self._path.popleft() if len(self._path) == _PATH_POINTS else PoseStamped()
            point.header.stamp, point.header.frame_id = stamp, WORLD_FRAME
            put_vector(point.pose.position, position)
            put_quaternion(point.pose.orientation, orientation)
            self._path.append(point)
