"""The publishers and subscriptions of one vehicle, which end together."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.exceptions import NameValidationException
from rclpy.node import Node
from rclpy.qos import QoSProfile

from drone_sim.errors import TopicError
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.transport.conversion import Complaints
from drone_sim.ros.transport.inbox import RELIABLE, Inbox


class Endpoints:
    def __init__(self, node: Node, inbox: Inbox, entry: FleetEntry, recorder: Recorder) -> None:
        self._node, self._inbox, self.entry, self.recorder = node, inbox, entry, recorder
        self.complaints = Complaints(node)
        # The node's own group would keep a reference for each of them for ever.
        self._group = ReentrantCallbackGroup()
        self._publishers: list[Any] = []
        self._subscriptions: list[Any] = []

    def publisher(self, kind: Any, name: str, qos: QoSProfile = RELIABLE) -> Any:
        """It has `publish`, `publish_raw` and `get_subscription_count`."""
        with self._naming(name) as topic:
            self._publishers.append(
                self._node.create_publisher(kind, topic, qos, callback_group=self._group))
        # rclpy's wrapper costs as much as a small message.
        return self.recorder.tap(self._publishers[-1]).handle

    def subscribe(self, kind: Any, name: str, callback: Callable[[Any], None], qos: QoSProfile,
                  raw: bool = False) -> None:
        with self._naming(name) as topic:
            self._subscriptions.append(self._inbox.subscribe(
                kind, topic, self.complaints.guard(topic, callback), qos, raw=raw,
                callback_group=self._group))

    @contextlib.contextmanager
    def _naming(self, name: str) -> Iterator[str]:
        try:
            yield self.entry.topic(name)
        except (NameValidationException, RuntimeError, ValueError) as error:
            reason = str(error).splitlines()[0].split(', at ')[0]
            raise TopicError(f'ROS refuses the topic "{name}": {reason}. Choose another '
                             'namespace, or a shorter one.') from None

    def close(self) -> None:
        while self._subscriptions:
            self._inbox.unsubscribe(self._subscriptions.pop())
        while self._publishers:
            self._node.destroy_publisher(self._publishers.pop())
