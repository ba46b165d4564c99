"""The peer: plain rclpy with no physics. It is the timer, the fleet, the ping or the echo.

The ping sends odometry when it gets a command, and the echo sends a command when it gets odometry.
"""

import contextlib
import itertools
import sys
import time

import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray


def fleet(node: Node, count: int, factor: int) -> None:
    """It sends those who listen four unchanging messages for each vehicle, stamped at 100 Hz."""
    state = Odometry()
    topics = [(node.create_publisher(type(message), f'v{number}/{name}', 100), message)
              for number in range(count) for name, message in (
                  ('odom', state), ('imu', Imu()), ('joint_states', JointState()),
                  ('rpm', Float64MultiArray()))]
    due = time.monotonic()
    for tick in itertools.count():
        if factor:
            due = max(due + 0.01 / factor, time.monotonic() - 0.05)
            time.sleep(max(due - time.monotonic(), 0))
        state.header.stamp.sec, state.header.stamp.nanosec = divmod(tick * 10**7, 10**9)
        for topic, message in topics:
            if topic.get_subscription_count():
                topic.publish(message)


def main(role: str) -> None:
    rclpy.init(args=[])
    node = rclpy.create_node(role.split()[0])
    if role.startswith('fleet'):
        with contextlib.suppress(KeyboardInterrupt):
            fleet(node, *map(int, role.split()[1:]))
        return
    if role == 'echo':
        commands, command = node.create_publisher(JointState, 'joint_commands', 10), JointState()
        command.velocity = [513.04] * 4

        def answer(state: Odometry) -> None:
            command.header.stamp = state.header.stamp
            commands.publish(command)

        node.create_subscription(Odometry, 'odom', answer, 10)
    else:
        states, state, sent = node.create_publisher(Odometry, 'odom', 10), Odometry(), [0]

        def send(_: object = None) -> None:
            sent[0] += 4_000_000
            state.header.stamp.sec, state.header.stamp.nanosec = divmod(sent[0], 10**9)
            states.publish(state)

        def on_command(command: JointState) -> None:
            if command.header.stamp == state.header.stamp:
                send()

        if role == 'timer':
            node.create_timer(0.004, send)
        else:
            node.create_subscription(JointState, 'joint_commands', on_command, 10)
            node.create_timer(0.5, lambda: states.publish(state))
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == '__main__':
    main(sys.argv[1])
