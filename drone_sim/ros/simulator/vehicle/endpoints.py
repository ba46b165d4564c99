"""The publishers and subscriptions of one vehicle, which end together."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.exceptions import NameValidationException
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription

from drone_sim.errors import TopicError
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.fleet_file import FleetEntry
from drone_sim.ros.simulator.recorder import Recorder
from drone_sim.ros.transport.conversion import Complaints
from drone_sim.ros.transport.inbox import RELIABLE, Filter
from drone_sim.ros.transport.resending import Resending


class Endpoints(contextlib.ExitStack):
    """Closing it ends them, and whatever else of the vehicle's was put on it."""

    def __init__(self, node: BaseNode, entry: FleetEntry, recorder: Recorder) -> None:
        super().__init__()
        self.node, self.entry, self.recorder = node, entry, recorder
        self.complaints, self.world_frame = Complaints(node), node.parameters['world_frame']
        # The node's own group would keep a reference for each of them for ever.
        self._group = ReentrantCallbackGroup()
        self._publishers: list[Publisher] = []

    @property
    def is_delivered(self) -> bool:
        """Whether the reliable subscribers have acknowledged all that was published."""
        return all(publisher.wait_for_all_acked(Duration()) for publisher in self._publishers)

    def publisher(self, kind: Any, name: str, qos: QoSProfile = RELIABLE) -> Any:
        """It has `publish`, `publish_raw` and `get_subscription_count`."""
        with self._naming(name) as topic:
            publisher = self.node.create_publisher(kind, topic, qos, callback_group=self._group)
        self.callback(self.node.destroy_publisher, publisher)
        self._publishers.append(publisher)
        # rclpy's wrapper costs as much as a small message.
        return self.recorder.tap(publisher).handle

    def subscribe(self, kind: Any, name: str, callback: Callable[[Any], None], qos: QoSProfile,
                  accept: Filter | None = None, raw: bool = False) -> Subscription:
        with self._naming(name) as topic:
            subscription = self.node.inbox.subscribe(
                kind, topic, self.complaints.guard(topic, callback), qos, accept, raw=raw,
                callback_group=self._group)
        self.callback(self.node.inbox.unsubscribe, subscription)
        return subscription

    def subscribe_without_loss(self, kind: Any, name: str, callback: Callable[[Any], None],
                               raw: bool) -> Subscription:
        subscribe = functools.partial(self.subscribe, kind, name, callback, raw=raw)
        return Resending(self.node, subscribe).best_effort

    @contextlib.contextmanager
    def _naming(self, name: str) -> Iterator[str]:
        try:
            yield self.entry.topic(name)
        except (NameValidationException, RuntimeError, ValueError) as error:
            reason = str(error).splitlines()[0].split(', at ')[0]
            raise TopicError(f'ROS refuses the topic "{name}": {reason}. Choose another '
                             'namespace, or a shorter one.') from None
