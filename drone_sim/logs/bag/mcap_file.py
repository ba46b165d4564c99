"""An MCAP file of ROS messages that is complete after every write, so a kill loses only the last
moment."""

import errno
import os
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drone_sim.errors import import_extra

_FLUSH_S, _CHUNK_BYTES = 0.5, 1 << 22
# As rosbag2 writes it, so that a player gives these to those who subscribe later too.
_LATCHED = ('- {history: 1, depth: 1, reliability: 1, durability: 1, liveliness: 1, '
            + ''.join(f'{name}: {{sec: 9223372036, nsec: 854775807}}, '
                      for name in ('deadline', 'lifespan', 'liveliness_lease_duration'))
            + 'avoid_ros_namespace_conventions: false}')


class _FileWithFooter:
    """Each flush adds a footer, which the next writes over."""

    def __init__(self, path: Path, footer: bytes) -> None:
        self._file, self._footer = path.open('xb', buffering=0), footer
        self._waiting, self._size = bytearray(), 0

    def write(self, data: bytes) -> int:
        self._waiting += data
        return len(data)

    def tell(self) -> int:
        return self._size + len(self._waiting)

    @property
    def is_open(self) -> bool:
        return not self._file.closed

    def flush(self) -> None:
        self._append(self._footer)

    def close(self) -> None:
        """What is waiting has the last footer."""
        self._append(b'')
        self._file.close()

    def _append(self, footer: bytes) -> None:
        waiting, self._waiting, number = self._waiting, bytearray(), self._file.fileno()
        try:
            if os.pwrite(number, waiting + footer, self._size) < len(waiting) + len(footer):
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        except OSError:
            with self._file:
                os.pwrite(number, self._footer, self._size)
                self._file.truncate(self._size + len(self._footer))
            raise
        self._size += len(waiting)


@dataclass
class Channel:
    number: int
    type_name: str
    qos: str
    count: int = 0


class McapFile:
    """A write that fails raises OSError, and ends the file where it was last complete."""

    def __init__(self, path: Path, typestore: Any) -> None:
        writer, records, stream = (import_extra(f'mcap.{name}', 'bag')
                                   for name in ('writer', 'records', 'data_stream'))
        footer = stream.RecordBuilder()
        records.DataEnd(0).write(footer)
        records.Footer(0, 0, 0).write(footer)
        self._file = _FileWithFooter(path, footer.end() + writer.MCAP0_MAGIC)
        self._typestore, self._flush_at = typestore, 0.0
        self._schemas: dict[str, int] = {}
        self.channels: dict[str, Channel] = {}  # by topic
        self._writer = writer.Writer(self._file, _CHUNK_BYTES)
        self._writer.start('ros2', 'drone_sim')
        self._writer.flush()

    @property
    def is_open(self) -> bool:
        return self._file.is_open

    def add(self, topic: str, type_name: str, stamp_ns: int, data: bytes,
            is_latched: bool) -> None:
        if topic not in self.channels:
            qos = _LATCHED if is_latched else ''
            number = self._writer.register_channel(topic, 'cdr', self._schema(type_name),
                                                   {'offered_qos_profiles': qos})
            self.channels[topic] = Channel(number, type_name, qos)
        channel = self.channels[topic]
        channel.count += 1
        self._writer.add_message(channel.number, stamp_ns, data, stamp_ns)

    def flush_if_due(self) -> bool:
        """Write what has gathered, unless that was done a moment ago. Return whether it did."""
        if not self.is_open or time.monotonic() < self._flush_at:
            return False
        self._flush_at = time.monotonic() + _FLUSH_S
        self._writer.flush()
        return True

    def close(self, metadata: Mapping[str, Mapping[str, str]] | None = None) -> None:
        """Add the index, with which a reader can seek."""
        if not self.is_open:
            return
        self._writer.flush()  # The messages are kept, even if the disk is too full for the index.
        for name, entries in (metadata or {}).items():
            self._writer.add_metadata(name, entries)
        self._writer.finish()
        self._file.close()

    def _schema(self, type_name: str) -> int:
        if type_name not in self._schemas:
            definition, _ = self._typestore.generate_msgdef(type_name, ros_version=2)
            self._schemas[type_name] = self._writer.register_schema(type_name, 'ros2msg',
                                                                    definition.encode())
        return self._schemas[type_name]
