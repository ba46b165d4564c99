"""Recording what the node publishes."""

import atexit
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.serialization import serialize_message

from drone_sim.errors import InputError, warn
from drone_sim.logs.bag.mcap_file import McapFile
from drone_sim.logs.bag.types import MessageTypes
from drone_sim.physics.sensors.messages import Message

_LEFT_OUT = 'path'  # It would repeat the odometry hundreds of times.


class Recorder:
    """With no file's name, it does nothing.

    Messages are logged at the simulated time, which here runs on through every reset.
    """

    def __init__(self, name: str) -> None:
        self.stamp_ns: Callable[[], int] = lambda: 0
        self.is_muted = False  # while messages are only repeated
        self._offset_ns = self._latest_ns = 0
        self._file: McapFile | None = None
        if not name:
            return
        self._path = path = Path(name).expanduser()
        self._types = MessageTypes(is_humble=os.getenv('ROS_DISTRO') == 'humble')
        if path.suffix != '.mcap':
            raise InputError(f'The parameter record is "{path}"; give a name that ends in .mcap.')
        try:
            self._file = McapFile(path, self._types.store)
        except OSError as error:
            raise InputError(f'The parameter record is "{path}": {error.strerror}; choose another '
                             'name.') from None
        atexit.register(self._write, self._file.close)

    def declare(self, message: Message) -> None:
        if self._file:
            self._types.declare(message)

    def add(self, topic: str, type_name: str, data: bytes, is_latched: bool) -> None:
        if self.is_muted or not (self._file and self._file.is_open):
            return
        self._offset_ns = max(self._offset_ns, self._latest_ns - self.stamp_ns())
        self._latest_ns = self.stamp_ns() + self._offset_ns
        self._file.add(topic, type_name, self._latest_ns, data, is_latched)

    def flush(self) -> None:
        if self._file:
            self._write(self._file.flush_if_due)

    def tap(self, publisher: Any) -> Any:
        """Return what to use in its place."""
        if self._file and publisher.topic_name.rpartition('/')[2] != _LEFT_OUT:
            return _Tapped(publisher, self)
        return publisher

    def _write(self, write: Callable[[], object]) -> None:
        try:
            write()
        except OSError as error:
            warn(f'{self._path}: {error.strerror}; the recording ends here.')


class _Tapped:
    """Stands for a publisher. The recording counts as one of its subscribers."""

    def __init__(self, publisher: Any, recorder: Recorder) -> None:
        self._handle, self._recorder = publisher.handle, recorder
        self.handle = self
        kind = publisher.msg_type
        package = kind.__module__.partition('.')[0]
        self._about = publisher.topic_name, f'{package}/msg/{kind.__name__}'
        self._is_latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL

    def get_subscription_count(self) -> int:
        return 1 + self._handle.get_subscription_count()

    def publish(self, message: Any) -> None:
        self.publish_raw(message if isinstance(message, bytes) else serialize_message(message))

    def publish_raw(self, data: bytes) -> None:
        self._recorder.add(*self._about, data, self._is_latched)
        self._handle.publish_raw(data)
