"""The peer: plain rclpy with no physics. It is the timer, the ping or the echo.

The ping sends odometry when it gets a command, and the echo sends a command when it gets odometry.
"""

import contextlib
import sys

import rclpy
from nav_msgs.msg import Odometry
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import JointState


def main(role: str) -> None:
    rclpy.init(args=[])
    node = rclpy.create_node(role)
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
