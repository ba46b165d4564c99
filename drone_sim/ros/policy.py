"""Flying a trained policy over ROS, on the observations of its task."""

import time
from typing import Any

import numpy as np
import rclpy
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import Image, JointState, LaserScan, PointCloud2
from std_msgs.msg import Float64MultiArray, Header

from drone_sim.errors import InputError, warn
from drone_sim.kernel.vectors import rotate
from drone_sim.messages.optics import ENCODINGS, stamp_age_ns, topic_of
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.rl.deployment import Deployment, Policy
from drone_sim.rl.tasks import Hover, TaskSource
from drone_sim.ros.transport.conversion import get_quaternion, get_vector, to_nanoseconds
from drone_sim.ros.transport.inbox import RELIABLE, STREAM, Inbox
from drone_sim.simulation.imaging.clouds import POINT
from drone_sim.simulation.imaging.renderer import OUTPUTS
from drone_sim.vehicle.parts.optics import Optic

__all__ = ['fly_policy']

_KEPT, _PATIENCE_S = 20, 5.0


def fly_policy(policy: Policy, task: TaskSource = Hover, *, namespace: str = '', seed: int = 0,
               **options: Any) -> float:
    """Fly one episode from where the vehicle is, and return its length in seconds.

    `policy` takes one environment's observation, and gives its action. The options are those of
    the environment in which it was trained, and `seed` draws the episode's goal.
    """
    deployment = Deployment(policy, task, seed, **options)
    context = rclpy.Context()
    rclpy.init(context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    try:
        return _PolicyNode(Node('policy', namespace=namespace, context=context), deployment).fly()
    finally:
        rclpy.try_shutdown(context=context)


def _ranges_of_returns(cloud: PointCloud2, optic: Optic) -> Any:
    ranges = np.full((optic.rows, optic.columns), np.inf, np.float32)
    if not cloud.width:
        return ranges
    if tuple(field.name for field in cloud.fields) != POINT.names:
        raise InputError(f"{topic_of(optic, 'points')} lacks the simulator's fields; send "
                         f"{', '.join(POINT.names or ())}.")
    returns = np.frombuffer(cloud.data, POINT)
    rows = returns['ring'] if optic.rows > 1 else 0 * returns['ring']  # as for a pattern
    if rows.max() >= optic.rows or returns['column'].max() >= optic.columns:
        raise InputError(f'{optic.prefix} sends more rays than the task has; give both the same '
                         'vehicle.')
    ranges[rows, returns['column']] = np.linalg.norm([returns[axis] for axis in 'xyz'], axis=0)
    return ranges


def _pixels(message: Any, optic: Optic, kind: str) -> Any:
    if isinstance(message, LaserScan):
        values = np.array([message.ranges], np.float32)
    elif optic.is_scanning:
        values = _ranges_of_returns(message, optic)
    elif isinstance(message, PointCloud2):  # It doesn't tell too near from too far.
        points = np.frombuffer(message.data, np.float32).reshape(message.height, message.width, -1)
        values = np.nan_to_num(np.linalg.norm(points[..., :3], axis=2), nan=np.inf)
    elif message.encoding != ENCODINGS[kind]:
        raise InputError(f'{topic_of(optic, kind)} is {message.encoding}; send {ENCODINGS[kind]}.')
    else:
        values = np.frombuffer(message.data, OUTPUTS[kind][0]).reshape(
            message.height, message.width, *OUTPUTS[kind][1])
    if values.shape[:2] != (optic.rows, optic.columns):
        raise InputError(f'{optic.prefix} sends {values.shape[1]} by {values.shape[0]}, and the '
                         f'task has {optic.columns} by {optic.rows}; give both the same vehicle.')
    return values


class _PolicyNode:
    def __init__(self, node: Node, deployment: Deployment) -> None:
        self._deployment, self._inbox = deployment, Inbox(node)
        # By topic: the latest messages, and how much older than a state one may be, in ns.
        self._received: dict[str, list[Any]] = {}
        self._ages: dict[str, float] = {}
        self._lags: dict[str, int] = {}  # from a sample's stamp to its end
        self._joints = [rotor.joint for rotor in deployment.vehicle.rotors]
        self._topics = {}
        for optic, kind in deployment.images:
            word, message = kind, Image
            if optic.kind == 'lidar':
                is_scan = optic.is_planar and not optic.is_scanning
                word, message = ('scan', LaserScan) if is_scan else ('points', PointCloud2)
            topic = self._listen(message, topic_of(optic, word), 1e9 / optic.constants['rate'])
            self._topics[optic, kind] = topic
            self._lags[topic] = stamp_age_ns(optic, optic.constants)
        # Only the first has stamps.
        if all(self._joints):
            self._speeds = self._listen(JointState, 'joint_states', 1)
        else:
            self._speeds = self._listen(Float64MultiArray, 'rpm', 0)
        self._listen(Odometry, 'odom', 1)
        if deployment.commands_rates:
            self._topic = node.create_publisher(Float64MultiArray, 'cmd_rates', RELIABLE)
        else:
            self._topic = node.create_publisher(JointState, 'joint_commands', RELIABLE)

    def _listen(self, kind: Any, topic: str, age_ns: float) -> str:
        def keep(message: Any) -> None:
            self._received[topic] = [*self._received[topic][-_KEPT:], message]

        self._received[topic], self._ages[topic] = [], age_ns
        self._inbox.subscribe(kind, topic, keep, STREAM if kind is Float64MultiArray else RELIABLE)
        return topic

    def _as_of(self, topic: str, stamp_ns: int) -> Any:
        """The sample that goes with a state, or None if it has yet to come."""
        stamp_ns -= self._lags.get(topic, 0)
        if stamp_ns < 0 and topic.endswith('/points'):  # The first scan is still being taken.
            return PointCloud2()
        stamp_ns = max(stamp_ns, 0)
        for message in reversed(self._received[topic]):
            if not self._ages[topic] or (
                    0 <= stamp_ns - to_nanoseconds(message.header.stamp) < self._ages[topic]):
                return message
        return None

    def fly(self) -> float:
        deployment, command, actions = self._deployment, list[float](), 0
        due_ns, warn_at = 0.0, time.monotonic() + _PATIENCE_S
        while not deployment.is_over:
            self._inbox.deliver(0.1)
            missing = ['odom']
            for state in reversed(self._received['odom']):
                stamp_ns = to_nanoseconds(state.header.stamp)
                if stamp_ns >= due_ns - 1000:
                    samples = {topic: self._as_of(topic, stamp_ns) for topic in self._received}
                    missing = [topic for topic in samples if samples[topic] is None]
                    if missing:
                        continue
                    command, actions = self._act(samples), actions + 1
                    period_ns = 1e9 * deployment.period
                    due_ns = (due_ns if stamp_ns < due_ns + period_ns and actions > 1
                              else stamp_ns) + period_ns
                self._send(command, state.header)  # Lockstep needs an answer to every state.
                self._received['odom'], warn_at = [], time.monotonic() + _PATIENCE_S
                break
            if time.monotonic() > warn_at:
                warn(f'The policy waits for {", ".join(missing)}; does the simulator run, and has '
                     'its vehicle those sensors, at no lower a rate than in the task?')
                warn_at += 6 * _PATIENCE_S
        return (actions - 1) * deployment.period

    def _act(self, samples: dict[str, Any]) -> list[float]:
        pose, twist = samples['odom'].pose.pose, samples['odom'].twist.twist
        speeds = samples[self._speeds]
        orientation = get_quaternion(pose.orientation)
        if isinstance(speeds, JointState):
            by_name = dict(zip(speeds.name, speeds.velocity, strict=False))
            rpm = [by_name[joint] / RADPS_PER_RPM for joint in self._joints if joint in by_name]
        else:
            rpm = list(speeds.data)
        if len(rpm) != len(self._joints):
            raise InputError(f"{self._speeds} doesn't have the task's rotors; give the simulator "
                             'and the policy the same vehicle.')
        return self._deployment.act(
            (get_vector(pose.position), rotate(orientation, get_vector(twist.linear)), orientation,
             get_vector(twist.angular)), rpm,
            {key: _pixels(samples[topic], *key) for key, topic in self._topics.items()})

    def _send(self, command: list[float], header: Header) -> None:
        if self._deployment.commands_rates:
            self._topic.publish(Float64MultiArray(data=command))
        else:
            speeds = [rpm * RADPS_PER_RPM for rpm in command]
            self._topic.publish(JointState(header=header, velocity=speeds))
