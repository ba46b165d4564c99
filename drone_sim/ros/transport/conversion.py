"""Between ROS messages and plain numbers."""

import math
import time
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.node import Node

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.messages.motion import WORLD_FRAME
from drone_sim.quantity import MODERATE
from drone_sim.ros.configuration.settings import WORLD_FRAMES

_WARNING_PERIOD_S = 5.0


def to_stamp(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // 10**9, nanosec=nanoseconds % 10**9)


def to_nanoseconds(stamp: Any) -> int:
    return int(stamp.sec * 10**9 + stamp.nanosec)


def get_vector(message: Any) -> Vector:
    x, y, z = message.x, message.y, message.z
    if not abs(x) + abs(y) + abs(z) < MODERATE.high:
        raise InputError('it holds NaN or a huge number; send finite values.')
    return x, y, z


def get_quaternion(message: Any) -> Quaternion:
    x, y, z, w = message.x, message.y, message.z, message.w
    length = math.hypot(x, y, z, w)
    if not 1e-6 < length < 1e6:
        raise InputError('its orientation is no quaternion; set w to 1 for level.')
    return x / length, y / length, z / length, w / length


def require_world_frame(header: Any, own: str = WORLD_FRAME) -> None:
    if header.frame_id.lstrip('/') not in (own, *WORLD_FRAMES):
        raise InputError(f'its frame is "{header.frame_id[:80]}"; give it in "{own}".')


class Complaints:
    """Warnings about input, each kind at most once in a while."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self._quiet_until: dict[str, float] = {}

    def warn(self, kind: str, text: str, period: float = _WARNING_PERIOD_S) -> None:
        if (now := time.monotonic()) >= self._quiet_until.get(kind, 0):
            self._quiet_until[kind] = now + period
            self._logger.warning(text)

    def guard(self, topic: str, callback: Any) -> Any:
        """Wrap a callback, so that a message which it refuses is dropped with a warning."""
        def guarded(message: Any) -> None:
            try:
                callback(message)
            except InputError as error:
                self.warn(topic, f'A message on {topic} was dropped: {error}')

        return guarded
