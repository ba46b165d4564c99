"""Between ROS messages and plain numbers."""

import importlib
import math
import re
import time
from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.node import Node

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.messages.fields import put_fields, put_stamp
from drone_sim.physics.sensors.messages import Fields
from drone_sim.quantity import MODERATE

_WARNING_PERIOD_S = 5.0


def message_class(type_name: str) -> Any:
    """From a name such as sensor_msgs/Imu."""
    words = type_name.split('/')
    try:
        return getattr(importlib.import_module(f'{words[0]}.msg'), words[-1])
    except (ImportError, AttributeError, ValueError):
        raise InputError(f'ROS has no message type "{type_name}"; name one as in sensor_msgs/Range'
                         ', and build and source its package.') from None


def new_item(message: Any, field: str) -> Any:
    """An empty item for one of a message's lists of messages."""
    found = re.search(r'\w+/\w+', message.get_fields_and_field_types()[field])
    return message_class(found[0])() if found else None


def to_message(kind: Any, fields: Fields, stamp_ns: int = 0) -> Any:
    message = kind()
    put_fields(message, fields, new_item)
    put_stamp(message, stamp_ns)
    return message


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


def is_world_frame(name: str, world_frame: str) -> bool:
    """To a simulator, as to simulation_interfaces, "world" can only mean its own."""
    return name.lstrip('/') in ('', 'world', world_frame)


def require_world_frame(header: Any, world_frame: str) -> None:
    if not is_world_frame(header.frame_id, world_frame):
        raise InputError(f'its frame is "{header.frame_id[:80]}"; give it in "{world_frame}", or '
                         'set the parameter world_frame.')


class Complaints:
    """Warnings about input, each kind at most once in a while."""

    def __init__(self, node: Node) -> None:
        self._logger = node.get_logger()
        self._quiet_until: dict[str, float] = {}

    def warn(self, kind: str, text: str, period: float = _WARNING_PERIOD_S) -> None:
        if (now := time.monotonic()) >= self._quiet_until.get(kind, 0):
            self._quiet_until[kind] = now + period
            self._logger.warning(text)

    def guard(self, topic: str, callback: Callable[[Any], None]) -> Callable[[Any], None]:
        """Wrap a callback, so that a message which it refuses is dropped with a warning."""
        def guarded(message: Any) -> None:
            try:
                callback(message)
            except InputError as error:
                self.warn(topic, f'A message on {topic} was dropped: {error}')

        return guarded
