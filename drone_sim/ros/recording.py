"""Recording what the node publishes, in an MCAP file that is complete after every write."""

import atexit
import contextlib
import errno
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy
from rclpy.serialization import serialize_message

from drone_sim.errors import InputError, import_extra, warn

_FLUSH_S, _CHUNK_BYTES = 0.5, 1 << 22
_LEFT_OUT = 'path'  # It would repeat the odometry hundreds of times.
# As rosbag2 writes it, so that a player gives these to those who subscribe later too.
_LATCHED = ('- {history: 1, depth: 1, reliability: 1, durability: 1, liveliness: 1, '
            + ''.join(f'{name}: {{sec: 9223372036, nsec: 854775807}}, '
                      for name in ('deadline', 'lifespan', 'liveliness_lease_duration'))
            + 'avoid_ros_namespace_conventions: false}')


class _CrashSafeFile:
    """Each flush adds a footer, which the next writes over. So a kill leaves a valid file."""

    def __init__(self, path: Path, footer: bytes) -> None:
        self._file, self._footer = path.open('xb', buffering=0), footer
        self._waiting, self._size = bytearray(), 0

    def write(self, data: Any) -> int:
        self._waiting += data
        return len(data)

    def tell(self) -> int:
        return self._size + len(self._waiting)

    def flush(self, is_last: bool = False) -> None:
        waiting, self._waiting, number = self._waiting, bytearray(), self._file.fileno()
        data = waiting if is_last else waiting + self._footer
        try:
            if os.pwrite(number, data, self._size) < len(data):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            os.pwrite(number, self._footer, self._size)
            self._file.truncate(self._size + len(self._footer))
            raise
        self._size += len(waiting)


class Recording:
    """Messages are logged at the simulated time, which here runs on through every reset."""

    def __init__(self, path: Path) -> None:
        self._path, self._channels = path, dict[str, int]()
        self._schemas: dict[str, int] = {}
        writer, records, stream = (import_extra(f'mcap.{name}', 'bag')
                                   for name in ('writer', 'records', 'data_stream'))
        types = import_extra('rosbags.typesys', 'bag')
        self._types = types.get_typestore(
            types.Stores.ROS2_HUMBLE if os.getenv('ROS_DISTRO') == 'humble'
            else types.Stores.ROS2_JAZZY)
        records.DataEnd(0).write(footer := stream.RecordBuilder())
        records.Footer(0, 0, 0).write(footer)
        if path.suffix != '.mcap':
            raise InputError(f'The parameter record is "{path}"; give a name that ends in .mcap.')
        try:
            self._file = _CrashSafeFile(path, footer.end() + writer.MCAP0_MAGIC)
        except OSError as error:
            raise InputError(f'The parameter record is "{path}": {error.strerror}; choose another '
                             'name.') from None
        self._writer = writer.Writer(self._file, _CHUNK_BYTES)
        self._writer.start('ros2', 'drone_sim')
        self.stamp_ns: Callable[[], int] = lambda: 0
        self._is_muted = False
        self._is_open, self._offset_ns, self._latest_ns, self._flush_at = True, 0, 0, 0.0
        self.flush()
        atexit.register(self.close)

    def add(self, topic: str, kind: Any, data: bytes, is_latched: bool) -> None:
        if self._is_muted or not self._is_open:
            return
        if topic not in self._channels:
            name = f'{kind.__module__.partition(".")[0]}/msg/{kind.__name__}'
            if name not in self._schemas:
                self._schemas[name] = self._writer.register_schema(
                    name, 'ros2msg', self._types.generate_msgdef(name, ros_version=2)[0].encode())
            self._channels[topic] = self._writer.register_channel(
                topic, 'cdr', self._schemas[name],
                {'offered_qos_profiles': _LATCHED * is_latched})
        self._offset_ns = max(self._offset_ns, self._latest_ns - self.stamp_ns())
        self._latest_ns = self.stamp_ns() + self._offset_ns
        self._writer.add_message(self._channels[topic], self._latest_ns, data, self._latest_ns)

    def flush(self) -> None:
        """Write what has gathered, unless that was done a moment ago."""
        if time.monotonic() >= self._flush_at:
            self._flush_at = time.monotonic() + _FLUSH_S
            self._write(self._writer.flush)

    def close(self) -> None:
        """Add the index, with which a reader can seek."""
        self._write(self._writer.flush)
        self._writer.finish()
        self._write(lambda: self._file.flush(is_last=True))
        self._is_open = False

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

    def _write(self, flush: Callable[[], None]) -> None:
        try:
            if self._is_open:
                flush()
        except OSError as error:
            self._is_open = False
            warn(f'{self._path}: {error.strerror}; the recording ends here.')


class _Tapped:
    """Stands for a publisher. The recording counts as one of its subscribers."""

    def __init__(self, publisher: Any, recording: Recording) -> None:
        self._handle, self._recording = publisher.handle, recording
        self.handle = self
        self._about = publisher.topic_name, publisher.msg_type
        self._is_latched = publisher.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL

    def get_subscription_count(self) -> int:
        return 1 + self._handle.get_subscription_count()

    def publish(self, message: Any) -> None:
        self.publish_raw(message if isinstance(message, bytes) else serialize_message(message))

    def publish_raw(self, data: bytes) -> None:
        self._recording.add(*self._about, data, self._is_latched)
        self._handle.publish_raw(data)
