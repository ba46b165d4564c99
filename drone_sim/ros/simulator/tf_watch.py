"""Noticing that another node gives a parent to a frame that the simulator places.

Listening to /tf all the time would cost as much as the physics. So it listens for a moment now and
then, and only while another node publishes there.
"""

import collections
import time
from collections.abc import Sequence

from rclpy.serialization import deserialize_message
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage

from drone_sim.errors import warn
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.transport.inbox import ALL_LATCHED, STREAM

_LISTENING_S, _PERIOD_S = 1.5, 10.0
_MOST_READ = 200  # messages of others, each time that it listens


class TfWatch:
    def __init__(self, node: BaseNode) -> None:
        self._node, self._topic = node, node.resolve_topic_name('/tf')
        self._frames: set[str] = set()
        self._static_parents: dict[str, str] = {}
        self._sent = collections.Counter[bytes]()  # while it listens, and not yet heard again
        self._static_sent = b''
        self._subscription: Subscription | None = None
        self._publishers, self._begun_at, self._read = 1, 0.0, 0
        node.inbox.subscribe(TFMessage, '/tf_static', self._on_static, ALL_LATCHED, raw=True)

    @property
    def has_others(self) -> bool:
        return self._publishers > 1

    def set_frames(self, frames: Sequence[str]) -> None:
        self._frames = set(frames)
        self._check(self._static_parents, '/tf_static')

    def note_sent(self, serialized: bytes) -> None:
        if self._subscription:
            self._sent[_content(serialized)] += 1

    def note_static_sent(self, serialized: bytes) -> None:
        self._static_sent = _content(serialized)

    def update(self) -> None:
        """Call it about once a second."""
        before, self._publishers = self._publishers, self._node.count_publishers(self._topic)
        age = time.monotonic() - self._begun_at
        if self._subscription and age > _LISTENING_S:
            self._node.inbox.unsubscribe(self._subscription)
            self._subscription = None
            self._sent.clear()
        is_due = self._publishers > before or age > _PERIOD_S
        if self._frames and self.has_others and is_due:
            self._begun_at, self._read = time.monotonic(), 0
            self._subscription = self._subscription or self._node.inbox.subscribe(
                TFMessage, '/tf', self._on_moving, STREAM, raw=True)

    def _on_moving(self, serialized: bytes) -> None:
        if self._sent[content := _content(serialized)]:
            self._sent[content] -= 1
        elif self._read < _MOST_READ:
            self._read += 1
            self._check(_parents(serialized), '/tf')

    def _on_static(self, serialized: bytes) -> None:
        if _content(serialized) != self._static_sent:  # A fleet's own is slow to read.
            self._static_parents |= _parents(serialized)
            self._check(self._static_parents, '/tf_static')

    def _check(self, parents: dict[str, str], topic: str) -> None:
        if shared := sorted(self._frames & parents.keys()):
            publishers = self._node.get_publishers_info_by_topic(
                self._node.resolve_topic_name(topic))
            names = [f'{info.node_namespace.rstrip("/")}/{info.node_name}' for info in publishers]
            if (own := self._node.get_fully_qualified_name()) in names:
                names.remove(own)
            warn(f'Something else publishes the transform from "{parents[shared[0]][:80]}" to '
                 f'"{shared[0]}", so that frame leaps between it and the true pose. If that is '
                 'your estimator, set publish_tf to false; if it is another simulator, give each '
                 f'its own frame_prefix. The others on {topic} are: {", ".join(sorted(names))}.')


def _content(serialized: bytes) -> bytes:
    """A middleware may pad a message, and say so in its first four bytes."""
    return serialized[4:].rstrip(b'\0')


def _parents(serialized: bytes) -> dict[str, str]:
    return {transform.child_frame_id.lstrip('/'): transform.header.frame_id
            for transform in deserialize_message(serialized, TFMessage).transforms}
