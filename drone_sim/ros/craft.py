"""One simulated vehicle as ROS sees it: all of its topics and parameters."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseWithCovarianceStamped, WrenchStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node

from drone_sim.physics.kernel.lanes import Vector
from drone_sim.physics.kernel.vectors import ZERO, rotate
from drone_sim.ros.commands import Commands
from drone_sim.ros.fleet_file import Listed
from drone_sim.ros.inbox import RELIABLE, STREAM, Inbox
from drone_sim.ros.messages import Complaints, get_quaternion, get_vector, require_world_frame
from drone_sim.ros.parameters import Owner, Parameters
from drone_sim.ros.sensor_topics import SensorTopics
from drone_sim.ros.settings import INITIAL, Setting, initial_settings
from drone_sim.ros.state_topics import StateTopics
from drone_sim.simulation.fleet import Member, Start


class Craft:
    def __init__(
        self, node: Node, inbox: Inbox, complaints: Complaints, listed: Listed, member: Member, *,
        lockstep: bool, on_moved: Callable[[], None],
    ) -> None:
        self.listed, self.member, self._on_moved = listed, member, on_moved
        self.commands = Commands(listed, member, inbox, complaints, lockstep)
        self.state = StateTopics(node, listed, member)
        self.sensors = SensorTopics(node, listed, member)
        for kind, name, callback, qos in (
            (Odometry, 'set_state', self._on_state, RELIABLE),
            (PoseWithCovarianceStamped, 'initialpose', self._on_pose, RELIABLE),
            (WrenchStamped, 'external_wrench', self._on_wrench, STREAM),
        ):
            topic = listed.topic(name)
            inbox.subscribe(kind, topic, complaints.guard(topic, callback), qos)

    def settings(self) -> Iterator[Setting]:
        for setting in initial_settings(len(self.listed.vehicle.rotors)):
            yield replace(setting, name=self.listed.parameter(setting.name),
                          default=self.listed.initial.get(setting.name, setting.default))

    def owner(self) -> Owner:
        simulation = self.member.simulation
        return Owner(self.listed.parameter(''), simulation.properties,
                     lambda name: float(simulation[name][0]), simulation.update)

    def start(self, parameters: Parameters) -> Start:
        return Start(**{name: parameters[self.listed.parameter(f'initial_{name}')]
                        for name in INITIAL})

    def _on_state(self, message: Any) -> None:
        twist = message.twist.twist
        self._move(message, get_vector(twist.linear), get_vector(twist.angular))

    def _on_pose(self, message: Any) -> None:
        self._move(message, ZERO, ZERO)

    def _move(self, message: Any, velocity_body: Vector, rate_body: Vector) -> None:
        require_world_frame(message.header)
        orientation = get_quaternion(message.pose.pose.orientation)
        self.member.move(np.array(get_vector(message.pose.pose.position)), np.array(orientation),
                         np.array(rotate(orientation, velocity_body)), np.array(rate_body))
        self.state.note_jump()
        self._on_moved()

    def _on_wrench(self, message: Any) -> None:
        listed = self.listed
        in_body = message.header.frame_id in (listed.body_frame, listed.vehicle.body_frame)
        if not in_body:
            require_world_frame(message.header)
        self.member.push([*get_vector(message.wrench.force), *get_vector(message.wrench.torque)],
                         in_body)
