"""Delivering messages and requests without an executor, which costs more than the physics.

This is the only use of rclpy's private interface.
"""

from collections.abc import Callable
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

# A best-effort subscription matches both kinds of publisher, as does a reliable publisher.
STREAM = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
COUNTED_STREAM = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=100)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: dict[int, Any] = {}
        self._services: dict[int, Any] = {}
        self._wait_set: Any = None
        # Called before a service about parameters is answered.
        self.before_parameter_request: Callable[[], None] = lambda: None

    def subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> Any:
        subscription = self._node.create_subscription(kind, topic, callback, qos)
        self._subscriptions[subscription.handle.pointer] = subscription
        self._wait_set = None
        return subscription

    def unsubscribe(self, subscription: Any) -> None:
        del self._subscriptions[subscription.handle.pointer]
        self._wait_set = None
        self._node.destroy_subscription(subscription)

    def serve(self, kind: Any, name: str, action: Callable[[Any], tuple[bool, str]]) -> None:
        """Offer a service whose response is a success and a message."""
        def answer(request: Any, response: Any) -> Any:
            response.success, response.message = action(request)
            return response

        self._node.create_service(kind, name, answer)
        self._wait_set = None

    def deliver(self, timeout: float) -> None:
        """Wait up to `timeout` seconds for anything to arrive, and hand over all that has.

        Topics come in the order in which they were subscribed to, and services after them.
        """
        if self._wait_set is None:
            self._services = {service.handle.pointer: service for service in self._node.services}
            self._wait_set = rclpy_implementation.WaitSet(
                len(self._subscriptions), 0, 0, 0, len(self._services), 0,
                self._node.context.handle)
        wait_set = self._wait_set
        wait_set.clear_entities()
        for subscription in self._subscriptions.values():
            wait_set.add_subscription(subscription.handle)
        for service in self._services.values():
            wait_set.add_service(service.handle)
        wait_set.wait(max(int(timeout * 1e9), 0))
        if ready := set(wait_set.get_ready_entities('subscription')):
            for pointer in [pointer for pointer in self._subscriptions if pointer in ready]:
                self._take_messages(self._subscriptions[pointer])
        for pointer in wait_set.get_ready_entities('service'):
            self._answer(self._services[pointer])

    @staticmethod
    def _take_messages(subscription: Any) -> None:
        # No more than the queue holds, or a flood would keep the simulation waiting.
        for _ in range(subscription.qos_profile.depth):
            taken = subscription.handle.take_message(subscription.msg_type, False)
            if taken is None:
                return
            subscription.callback(taken[0])

    def _answer(self, service: Any) -> None:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is not None:
            if service.srv_type.__name__ == 'GetParameters':
                self.before_parameter_request()
            service.send_response(service.callback(request, service.srv_type.Response()), header)
