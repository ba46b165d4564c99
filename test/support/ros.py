"""A real ROS 2 node in the test's process, which talks to nodes in other processes."""

import contextlib
import posixpath
import time

import numpy as np
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters, GetParameterTypes, SetParametersAtomically
from rclpy.node import NodeNameNonExistentError
from rclpy.parameter import Parameter, parameter_value_to_python
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from drone_sim.ros.sandbox import node_command
from drone_sim.ros.testing.session import PATIENCE_S, Session

LOCKSTEP = {'lockstep': True, 'real_time_factor': 0}
ALOFT = {'initial_position': [0, 0, 50]}


def xyz(message):
    return np.array([message.x, message.y, message.z])


def xyzw(message):
    return np.array([*xyz(message), message.w])


def seconds(message):
    stamp = message.header.stamp if hasattr(message, 'header') else message.clock
    return stamp.sec + stamp.nanosec / 1e9


def position(odometry):
    return xyz(odometry.pose.pose.position)


def numbers(odometry):
    pose, twist = odometry.pose.pose, odometry.twist.twist
    return [*xyz(pose.position), *xyzw(pose.orientation), *xyz(twist.linear), *xyz(twist.angular)]


class Probe(Session):
    def __init__(self, folder):
        super().__init__(folder)
        self._clients = {}

    def start(self, name, parameters=(), namespace='', **options):
        return self.run(node_command(name, dict(parameters), namespace), **options)

    @contextlib.contextmanager
    def sacrifice(self, name='', command=None):
        """Start a process that will be killed, which is then no failure."""
        process = self.start(name) if name else self.run(command)
        yield process
        self._processes.remove(process)
        process.kill()

    def simulate(self, parameters=(), topic='odom', **options):
        """Start the simulator, and return the growing list of its states."""
        states = self.listen(Odometry, topic)
        self.simulator = self.start('simulator_node', parameters, **options)
        self.until(lambda: states)
        return states

    def idle(self, duration):
        end = time.monotonic() + duration
        self.until(lambda: time.monotonic() > end)

    def until_logged(self, text):
        self.until(lambda: text in self.log)

    def publisher(self, kind, topic, qos=1000):
        publisher = self.node.create_publisher(kind, topic, qos)
        self.until(publisher.get_subscription_count)
        others = self.until(lambda: [
            other for other in self.node.get_subscriptions_info_by_topic(publisher.topic_name)
            if 'UNKNOWN' not in other.node_name])
        for other in others:
            self._until_known_to(other.node_name, other.node_namespace)
        return publisher

    def _until_known_to(self, node, namespace):
        """It learns of a match later, and until then drops a best-effort message, or an answer.

        Endpoints are announced in order, so it knows once it has answered a client made since.
        """
        name = posixpath.join(namespace, node, 'get_parameter_types')
        client, answers = self.node.create_client(GetParameterTypes, name), []
        self.until(client.service_is_ready)
        while not any(answer.done() for answer in answers):
            assert len(answers) < 10 * PATIENCE_S, self.log
            answers.append(client.call_async(GetParameterTypes.Request(names=[])))
            self._executor.spin_until_future_complete(answers[-1], 0.1)
        self.node.destroy_client(client)

    def _servers_of(self, service):
        servers = []
        for node in self.node.get_node_names_and_namespaces():
            with contextlib.suppress(NodeNameNonExistentError):  # It has just ended.
                if service in dict(self.node.get_service_names_and_types_by_node(*node)):
                    servers.append(node)
        return servers

    def call(self, name, kind=Trigger, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
            self.until(self._clients[name].service_is_ready)
            servers = self.until(lambda: self._servers_of(posixpath.join('/', name)))
            self._until_known_to(*servers[0])
        future = self._clients[name].call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def time_after(self, service):
        """Call reset or step, and return the stamp that it reports."""
        return float(self.call(service).message.split()[-1].rstrip('.'))

    def pause(self, paused=True):
        assert self.call('pause', SetBool, data=paused).success

    def set(self, values, node='simulator_node'):
        return self.call(f'{node}/set_parameters_atomically', SetParametersAtomically, parameters=[
            Parameter(name, value=value).to_parameter_msg()
            for name, value in values.items()]).result

    def get(self, name, node='simulator_node'):
        return parameter_value_to_python(
            self.call(f'{node}/get_parameters', GetParameters, names=[name]).values[0])

    def newer(self, states, than, by=1e-6):
        """Wait for a state that is at least `by` seconds after another."""
        self.until(lambda: seconds(states[-1]) >= seconds(than) + by - 1e-9)
        return states[-1]

    def after(self, states, action):
        """Do something that brings a new state, and return that."""
        before = states[-1]
        action()
        return self.newer(states, before)

    def answer(self, publisher, states, radps):
        """Send a stamped command until lockstep has taken it."""
        before, again_at = states[-1], 0
        command = JointState(header=before.header, velocity=[float(speed) for speed in radps])

        def is_taken():
            nonlocal again_at
            if time.monotonic() > again_at:
                again_at = time.monotonic() + 0.5
                publisher.publish(command)
            return seconds(states[-1]) > seconds(before)

        self.until(is_taken)
        return states[-1]
