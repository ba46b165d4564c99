"""A subscription that matches any publisher, and loses nothing from a reliable one.

Only a best-effort subscription matches both kinds, and only a reliable one is sent a lost message
again. So a reliable one is added beside the first, once a reliable publisher has been heard.
"""

import collections
from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from drone_sim.ros.transport.inbox import COUNTED_STREAM, RELIABLE, Filter


class Resending:
    """Each message gets through once, and is known by the time at which it was sent."""

    def __init__(self, node: Node,
                 subscribe: Callable[[QoSProfile, Filter], Subscription]) -> None:
        self._node, self._subscribe = node, subscribe
        self._latest_ns = 0
        self._came_reliably: collections.deque[int] = collections.deque(maxlen=RELIABLE.depth)
        self._knows_publishers = False
        self.best_effort = subscribe(COUNTED_STREAM, self._accept_best_effort)

    def _accept_best_effort(self, sent_ns: int) -> bool:
        if not self._knows_publishers:
            self._look_at_publishers()
        if sent_ns in self._came_reliably:
            return False
        self._latest_ns = sent_ns
        return True

    def _accept_reliable(self, sent_ns: int) -> bool:
        if sent_ns <= self._latest_ns:
            return False
        self._latest_ns = sent_ns
        self._came_reliably.append(sent_ns)
        return True

    def _look_at_publishers(self) -> None:
        publishers = self._node.get_publishers_info_by_topic(self.best_effort.topic_name)
        self._knows_publishers = bool(publishers)
        if any(publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
               for publisher in publishers):
            self._subscribe(RELIABLE, self._accept_reliable)
