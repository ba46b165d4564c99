"""Recording what the node publishes."""

import atexit
import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.serialization import serialize_message

from drone_sim.errors import InputError, import_extra, warn
from drone_sim.messages.mcap_file import McapFile

_LEFT_OUT = 'path'  # It would repeat the odometry hundreds of times.


class Recording:
    """Messages are logged at the simulated time, which here runs on through every reset."""

    def __init__(self, path: Path) -> None:
        types = import_extra('rosbags.typesys', 'bag')
        typestore = types.get_typestore(
            types.Stores.ROS2_HUMBLE if os.getenv('ROS_DISTRO') == 'humble'
            else types.Stores.ROS2_JAZZY)
        if path.suffix != '.mcap':
            raise InputError(f'The parameter record is "{path}"; give a name that ends in .mcap.')
        try:
            self._path, self._file = path, McapFile(path, typestore)
        except OSError as error:
            raise InputError(f'The parameter record is "{path}": {error.strerror}; choose another '
                             'name.') from None
        self.stamp_ns: Callable[[], int] = lambda: 0
        self._is_muted, self._offset_ns, self._latest_ns = False, 0, 0
        atexit.register(self.close)

    def add(self, topic: str, type_name: str, data: bytes, is_latched: bool) -> None:
        if self._is_muted or not self._file.is_open:
            return
        self._offset_ns = max(self._offset_ns, self._latest_ns - self.stamp_ns())
        self._latest_ns = self.stamp_ns() + self._offset_ns
        self._file.add(topic, type_name, self._latest_ns, data, is_latched)

    def flush(self) -> None:
        self._write(self._file.flush_if_due)

    def close(self) -> None:
        self._write(self._file.close)

    @contextlib.contextmanager
    def muted(self) -> Iterator[None]:
        """While messages are only repeated."""
        self._is_muted = True
        try:
            yield
        finally:
            self._is_muted = False

    def tap(self, publisher: Any) -> Any:
        is_left_out = publisher.topic_name.rpartition('/')[2] == _LEFT_OUT
        return publisher if is_left_out else _Tapped(publisher, self)

    def _write(self, write: Callable[[], object]) -> None:
        try:
            write()
        except OSError as error:
            warn(f'{self._path}: {error.strerror}; the recording ends here.')


class _Tapped:
    """Stands for a publisher. The recording counts as one of its subscribers."""

    def __init__(self, publisher: Any, recording: Recording) -> None:
        self._handle, self._recording = publisher.handle, recording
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
        self._recording.add(*self._about, data, self._is_latched)
        self._handle.publish_raw(data)
