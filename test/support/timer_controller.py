"""A controller as one is written for Gazebo: on a timer, with memory, and with no stamps."""

import signal
import sys

import rclpy
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray


class HoldHeight(Node):
    def __init__(self, rate, ticks_to_skip):
        super().__init__('hold_height')
        self.state, self.integral, self.ticks_to_skip = None, 0.0, ticks_to_skip
        self.commands = self.create_publisher(Float64MultiArray, 'cmd_rpm', 10)
        self.create_subscription(Odometry, 'odom', self.keep, 10)
        self.create_timer(1 / rate, self.control)

    def keep(self, state):
        self.state = state

    def control(self):
        self.ticks_to_skip -= 1
        if self.state is None or self.ticks_to_skip >= 0:
            return
        error = 1 - self.state.pose.pose.position.z
        self.integral += error
        rpm = 4899 + 1500 * error + 2 * self.integral - 1100 * self.state.twist.twist.linear.z
        self.commands.publish(Float64MultiArray(data=[rpm] * 4))


if __name__ == '__main__':
    signals = []
    signal.signal(signal.SIGINT, lambda number, _: signals.append(number))
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = HoldHeight(float(sys.argv[1]), int(sys.argv[2]))
    rclpy.get_global_executor().add_node(node)
    while not signals:
        rclpy.get_global_executor().spin_once(0.1)
    node.destroy_node()
