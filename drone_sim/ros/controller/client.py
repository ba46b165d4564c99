"""A node that gives orders to controller_node and watches the vehicle."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from trajectory_msgs.msg import MultiDOFJointTrajectory

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Vector
from drone_sim.quantity import Array
from drone_sim.ros.transport.conversion import get_vector, to_message, to_nanoseconds
from drone_sim.ros.transport.inbox import RELIABLE, Inbox


class Client:
    def __init__(self, node: Node, on_state: Callable[[float, Vector], None]) -> None:
        self._node, self.inbox = node, Inbox(node)
        self.jumped_at = 0.0  # the stamp of the latest reset
        self.inbox.subscribe(Header, 'state_jump', self._note_jump, RELIABLE)
        self.inbox.subscribe(Odometry, 'odom', lambda message: on_state(
            to_nanoseconds(message.header.stamp) / 1e9, get_vector(message.pose.pose.position)),
            RELIABLE)
        self._trajectory_topic = node.create_publisher(
            MultiDOFJointTrajectory, 'command_trajectory', RELIABLE)
        self._velocity_topic = node.create_publisher(Twist, 'cmd_vel', RELIABLE)
        self._services = {name: node.create_client(Trigger, name) for name in ('takeoff', 'land')}

    @property
    def is_connected(self) -> bool:
        return self._trajectory_topic.get_subscription_count() > 0 and all(
            service.service_is_ready() for service in self._services.values())

    def call(self, name: str) -> str:
        """Call takeoff or land, and return the answer."""
        self._services[name].wait_for_service(timeout_sec=5)
        future = self._services[name].call_async(Trigger.Request())
        rclpy.spin_until_future_complete(self._node, future, timeout_sec=5)
        answer: Any = future.result() if future.done() else None
        return answer.message if answer else f'{name} got no answer; is controller_node running?'

    def fly_at(self, velocity: Sequence[float], yaw_rate: float) -> None:
        fields = {'linear': velocity, 'angular': {'z': yaw_rate}}
        self._velocity_topic.publish(to_message(Twist, fields))

    def follow(self, start: float, offsets: Array, positions: Array) -> None:
        points = []
        for offset, position in zip(offsets.tolist(), positions.tolist(), strict=True):
            sec, nanosec = divmod(int(offset * 1e9), 10**9)
            points.append({'transforms': [{'translation': position}],
                           'time_from_start': {'sec': sec, 'nanosec': nanosec}})
        self._trajectory_topic.publish(
            to_message(MultiDOFJointTrajectory, {'points': points}, round(start * 1e9)))

    def _note_jump(self, message: Header) -> None:
        self.jumped_at = to_nanoseconds(message.stamp) / 1e9


@contextlib.contextmanager
def connect(namespace: str, on_state: Callable[[float, Vector], None]) -> Iterator[Client]:
    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    try:
        try:
            node = Node(f'drone_sim_{time.time_ns() % 10**6}', namespace=namespace)
        except rclpy.exceptions.NameValidationException as error:
            raise InputError(str(error)) from None
        yield Client(node, on_state)
    finally:
        rclpy.try_shutdown()
