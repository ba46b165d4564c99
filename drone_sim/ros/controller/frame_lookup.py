"""Requests that come in another frame than the odometry's. The wheels have no tf2."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import TransformStamped
from tf2_msgs.msg import TFMessage

from drone_sim.errors import InputError
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.transport.conversion import get_quaternion, get_vector
from drone_sim.ros.transport.inbox import ALL_LATCHED, COUNTED_STREAM
from drone_sim.vehicle.pose import Pose, rotation_from_quaternion

_PATIENCE_S = 3.0  # The first request has to wait until the subscriptions have connected.
_OLDEST_S = 10.0  # of a transform that moves, in simulated time, as in tf2


@dataclass(frozen=True)
class _Request:
    topic: str
    frame: str
    carry_out: Callable[[Pose], None]
    deadline: float


class FrameLookup:
    """It reads TF only once a request needs it, and goes by the latest transforms."""

    def __init__(self, node: BaseNode, own_frame: str) -> None:
        self._node = node
        self.own_frame, self.time = own_frame, 0.0  # of the odometry
        # By child frame: its transform, and the time until which it holds.
        self._latest: dict[str, tuple[TransformStamped, float]] = {}
        self._is_listening = False
        self._waiting: _Request | None = None

    def request(self, topic: str, frame: str, carry_out: Callable[[Pose], None]) -> None:
        """`carry_out` gets the pose of `frame` in the odometry's, now or once TF has it."""
        frame = frame.lstrip('/')
        if frame in ('', self.own_frame):
            self.cancel()
            carry_out(Pose())
            return
        if not self._is_listening:
            self._listen()
        deadline = time.monotonic() + _PATIENCE_S
        if self._waiting and self._waiting.frame == frame:  # A stream is refused in time too.
            deadline = self._waiting.deadline
        self._waiting = _Request(topic, frame, carry_out, deadline)
        self.update()

    def cancel(self, only_topic: str = '') -> None:
        """A request that waits must not overtake a later one."""
        if self._waiting and only_topic in ('', self._waiting.topic):
            self._waiting = None

    def update(self) -> None:
        if request := self._waiting:
            self._node.complaints.guard(request.topic, self._try)(request)

    def _try(self, request: _Request) -> None:
        self._waiting = None
        own, other = self._ancestors(self.own_frame), self._ancestors(request.frame)
        if shared := [frame for frame in own if frame in other]:
            request.carry_out(own[shared[0]].inverse @ other[shared[0]])
        elif time.monotonic() < request.deadline:
            self._waiting = request
        else:
            raise InputError(f'its frame is "{request.frame[:80]}", which TF does not connect to '
                             f'"{self.own_frame}"; publish that transform, or give it in '
                             f'"{self.own_frame}".')

    def _ancestors(self, frame: str) -> dict[str, Pose]:
        """The frame's pose in itself, and in each frame above it."""
        pose = Pose()
        poses = {frame: pose}
        while frame in self._latest:
            stamped, holds_until = self._latest[frame]
            frame = stamped.header.frame_id.lstrip('/')
            if frame in poses or self.time > holds_until:
                break
            turn = np.array(get_quaternion(stamped.transform.rotation))
            pose = poses[frame] = Pose(rotation_from_quaternion(turn),
                                       np.array(get_vector(stamped.transform.translation))) @ pose
        return poses

    def _listen(self) -> None:
        self._is_listening, inbox = True, self._node.inbox
        inbox.subscribe(TFMessage, '/tf', lambda message: self._note(message, _OLDEST_S),
                        COUNTED_STREAM)
        inbox.subscribe(TFMessage, '/tf_static', lambda message: self._note(message, np.inf),
                        ALL_LATCHED)

    def _note(self, message: TFMessage, lifetime: float) -> None:
        for stamped in message.transforms:
            self._latest[stamped.child_frame_id.lstrip('/')] = stamped, self.time + lifetime
