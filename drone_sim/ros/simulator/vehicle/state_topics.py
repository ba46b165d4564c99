"""One vehicle's state, as messages. They are only filled for those who listen."""

import collections
import math
from functools import partial
from typing import Any

from geometry_msgs.msg import PoseStamped, TwistStamped
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header, String

from drone_sim.kernel.vectors import rotate
from drone_sim.messages import motion
from drone_sim.messages.fields import put_fields, put_stamp
from drone_sim.messages.motion import Joints, odometry_numbers
from drone_sim.physics.models.motion.report import (
    ANGULAR_VELOCITY,
    ORIENTATION,
    POSITION,
    REPORT_ROWS,
    VELOCITY,
)
from drone_sim.physics.sensors.messages import Fields
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.conversion import new_item, to_stamp
from drone_sim.ros.transport.inbox import LATCHED
from drone_sim.ros.transport.packing import Packed, pack_stamp
from drone_sim.simulation import VehicleHandle

_PATH_POINTS, _PATH_SPACING_M, _PATH_PERIOD_S = 600, 0.02, 0.05


def _world_twist(frame: str, numbers: list[float]) -> Fields:
    return {'header': {'frame_id': frame}, 'twist': motion.twist_fields(numbers)}


class StateTopics:
    def __init__(self, endpoints: Endpoints, handle: VehicleHandle) -> None:
        self._handle, self._frame = handle, endpoints.world_frame
        publisher, self._vehicle = endpoints.publisher, endpoints.entry.vehicle
        publisher(String, 'robot_description', LATCHED).publish(String(data=self._vehicle.urdf))
        # Topics are discovered in order, so whoever hears the odometry can hear of a jump.
        self._jump_topic = publisher(Header, 'state_jump')
        self._odometry_topic = publisher(Odometry, 'odom')
        self._twist_topic = publisher(TwistStamped, 'world_twist')
        self._joints_topic = publisher(JointState, 'joint_states')
        self._rpm_topic = publisher(Float64MultiArray, 'rpm')
        self._path_topic = publisher(Path, 'path')

        self._path: collections.deque[PoseStamped] = collections.deque(maxlen=_PATH_POINTS)
        self._path_shown: object = None
        self.forget(0.0)
        joints, body_frame = self._joint_motion, endpoints.entry.body_frame
        self._odometry = Packed(
            Odometry, partial(motion.odometry_fields, self._frame, body_frame), 13)
        self._twist = Packed(TwistStamped, partial(_world_twist, self._frame), 6)
        self._joints = Packed(JointState, joints.fields, 2 * len(joints.names))
        self._rpm = Packed(Float64MultiArray, lambda rpm: {'data': rpm}, len(self._vehicle.rotors))
        self._stamp_ns, self._latest_odometry = 0, b''

    def forget(self, time: float) -> None:
        """Begin again after a reset."""
        self._joint_motion = Joints(self._vehicle, time)
        self.note_jump()

    def note_jump(self) -> None:
        """The next state was set, and not flown to."""
        self._has_jumped = True
        self._path.clear()
        self._marked_at, self._mark = -math.inf, [math.inf] * 3

    def publish(self, stamp_ns: int, stamp: bytes, time: float, report: Any) -> None:
        """Publish all but the odometry, which is only made ready. `stamp` is the packed one."""
        if self._has_jumped:
            self._has_jumped = False
            self._jump_topic.publish(Header(stamp=to_stamp(stamp_ns), frame_id=self._frame))
        self._stamp_ns, rpm, joint_motion = stamp_ns, report[REPORT_ROWS:], self._joint_motion
        self._latest_odometry = self._odometry.pack(stamp, odometry_numbers(report))
        if self._twist_topic.get_subscription_count():
            self._twist_topic.publish_raw(self._twist.pack(stamp, [
                *report[VELOCITY], *rotate(report[ORIENTATION], report[ANGULAR_VELOCITY])]))
        if self._rpm_topic.get_subscription_count():
            self._rpm_topic.publish_raw(self._rpm.pack(stamp, rpm))
        joint_motion.advance(time, rpm, self._handle)
        self.publish_joints()
        if time >= self._marked_at + _PATH_PERIOD_S:
            self._extend_path(time, report[POSITION], report[ORIENTATION])

    @property
    def listeners(self) -> int:
        return int(self._odometry_topic.get_subscription_count())

    def publish_joints(self) -> None:
        if self._latest_odometry and self._joints_topic.get_subscription_count():
            self._joints_topic.publish_raw(self._joints.pack(
                pack_stamp(self._stamp_ns), self._joint_motion.angles + self._joint_motion.speeds))

    def publish_odometry(self) -> None:
        if self._latest_odometry:
            self._odometry_topic.publish_raw(self._latest_odometry)

    def publish_path(self) -> None:
        """It is long, so it only goes out when it, or who listens, has changed."""
        listeners = self._path_topic.get_subscription_count()
        if listeners and self._path_shown != (listeners, self._marked_at, self._mark):
            header = Header(stamp=to_stamp(self._stamp_ns), frame_id=self._frame)
            self._path_topic.publish(Path(header=header, poses=list(self._path)))
        self._path_shown = (listeners, self._marked_at, self._mark)

    def _extend_path(self, time: float, position: list[float], orientation: list[float]) -> None:
        if math.dist(position, self._mark) > _PATH_SPACING_M:
            self._marked_at, self._mark = time, position
            point = self._path.popleft() if len(self._path) == _PATH_POINTS else PoseStamped()
            pose = {'position': position, 'orientation': orientation}
            put_fields(point, {'header': {'frame_id': self._frame}, 'pose': pose}, new_item)
            put_stamp(point, self._stamp_ns)
            self._path.append(point)
