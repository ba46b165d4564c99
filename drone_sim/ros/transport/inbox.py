"""Delivering messages and requests without an executor, which costs more than the physics.

This and action_server.py hold the only uses of rclpy's private interface.
"""

import time
from collections.abc import Callable
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.service import Service
from rclpy.subscription import Subscription

# A best-effort subscription matches both kinds of publisher, as does a reliable publisher.
STREAM = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
COUNTED_STREAM = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
RELIABLE = QoSProfile(depth=100)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)  # as tf2 reads

# Each service adds to the cost of a wait. While none is in use, they are looked at this often.
_SERVICE_PERIOD_S, _IN_USE_S = 0.005, 0.5
# So does each topic. A fleet has hundreds, of which few are in use.
_MANY_TOPICS, _IDLE_TOPIC_PERIOD_S = 100, 0.05

Reply = Callable[..., None]  # It takes the fields of a response.
Filter = Callable[[int], bool]  # Whether to hand over a message that was sent at this time, in ns.


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._subscriptions: dict[int, Subscription] = {}
        self._filters: dict[int, Filter | None] = {}
        self._services: dict[int, Service] = {}
        self._offered: dict[int, Callable[[Any, Reply], None]] = {}
        self._handles: list[Any] = []
        self._in_use: dict[int, Any] = {}  # the handles of topics that have had a message
        self._actions: list[Any] = []
        self._wait_set: Any = None
        self._services_due_at = self._in_use_until = self._idle_topics_due_at = 0.0

    def subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None],
                  qos: QoSProfile | int, accept: Filter | None = None,
                  **options: object) -> Subscription:
        subscription = self._node.create_subscription(kind, topic, callback, qos, **options)
        self._subscriptions[subscription.handle.pointer] = subscription
        self._filters[subscription.handle.pointer] = accept
        self._wait_set = None
        return subscription

    def unsubscribe(self, subscription: Subscription) -> None:
        del self._subscriptions[subscription.handle.pointer]
        del self._filters[subscription.handle.pointer]
        self._in_use.pop(subscription.handle.pointer, None)
        self._wait_set, self._handles = None, []
        self._node.destroy_subscription(subscription)

    def serve(self, kind: Any, name: str, action: Callable[[Any], tuple[bool, str]]) -> None:
        """Offer a service whose response is a success and a message."""
        def answer(request: Any, reply: Reply) -> None:
            success, message = action(request)
            reply(success=success, message=message)

        self.offer(kind, name, answer)

    def offer(self, kind: Any, name: str, answer: Callable[[Any, Reply], None]) -> None:
        """Offer any service. `answer` may keep the reply, and call it later."""
        self._offered[self._node.create_service(kind, name, answer).handle.pointer] = answer
        self._wait_set = None

    def watch(self, action_server: Any) -> None:
        self._actions.append(action_server)
        self._wait_set = None

    def deliver(self, timeout: float, in_order: bool = True) -> None:
        """Wait up to `timeout` seconds for anything to arrive, and hand over all that has.

        Topics come in the order in which they were subscribed to, and services after them.
        Without `in_order`, the first message of a topic may come after later ones of others.
        """
        now = time.monotonic()
        is_idle = self._in_use_until < now
        if (is_idle and not in_order and timeout <= 0 and now < self._idle_topics_due_at
                and len(self._subscriptions) > _MANY_TOPICS):
            if self._in_use:
                self._wait(0, with_services=False, with_idle_topics=False)
            return
        self._idle_topics_due_at = now + _IDLE_TOPIC_PERIOD_S
        if is_idle and now < self._services_due_at:
            self._wait(min(timeout, self._services_due_at - now), with_services=False)
        else:
            self._services_due_at = now + _SERVICE_PERIOD_S
            self._wait(timeout, with_services=True)

    def _wait(self, timeout: float, with_services: bool, with_idle_topics: bool = True) -> None:
        wait_set = self._wait_set = self._wait_set or self._new_wait_set()
        wait_set.clear_entities()
        add = wait_set.add_subscription
        for handle in self._handles if with_idle_topics else self._in_use.values():
            add(handle)
        if with_services:
            for service in self._services.values():
                wait_set.add_service(service.handle)
            for action in self._actions:
                action.add_to_wait_set(wait_set)
        wait_set.wait(max(int(timeout * 1e9), 0))
        if ready := set(wait_set.get_ready_entities('subscription')):
            for pointer in [pointer for pointer in self._subscriptions if pointer in ready]:
                subscription = self._subscriptions[pointer]
                self._in_use[pointer] = subscription.handle
                self.take(subscription, self._filters[pointer])
        if with_services:
            actions = [action for action in self._actions if action.is_ready(wait_set)]
            for pointer in wait_set.get_ready_entities('service'):
                self._in_use_until = time.monotonic() + _IN_USE_S
                if pointer in self._services:
                    self._answer(self._services[pointer])
            for action in actions:
                action.take_requests()

    def _new_wait_set(self) -> Any:
        self._services = {service.handle.pointer: service for service in self._node.services}
        self._handles = [subscription.handle for subscription in self._subscriptions.values()]
        of_actions = [action.get_num_entities() for action in self._actions]
        guards = sum(counts.num_guard_conditions for counts in of_actions)
        timers = sum(counts.num_timers for counts in of_actions)
        services = len(self._services) + sum(counts.num_services for counts in of_actions)
        return rclpy_implementation.WaitSet(len(self._subscriptions), guards, timers, 0, services,
                                            0, self._node.context.handle)

    @staticmethod
    def take(subscription: Subscription, accept: Filter | None = None) -> None:
        """Hand over the messages that wait on one topic."""
        # No more than the queue holds, or a flood would keep the simulation waiting.
        take, kind, raw = subscription.handle.take_message, subscription.msg_type, subscription.raw
        for _ in range(subscription.qos_profile.depth):
            if (taken := take(kind, raw)) is None:
                return
            message, info = taken
            if accept is None or accept(info['source_timestamp']):
                subscription.callback(message)

    def _answer(self, service: Service) -> None:
        request, header = service.handle.service_take_request(service.srv_type.Request)
        if header is None:
            return
        kind = service.srv_type
        if answer := self._offered.get(service.handle.pointer):
            answer(request,
                   lambda **fields: service.send_response(kind.Response(**fields), header))
            return
        service.send_response(service.callback(request, kind.Response()), header)
