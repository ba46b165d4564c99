"""One vehicle's sensors and battery, each on its topic at its own rate."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sensor_msgs.msg
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node

from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.fleet_file import Listed
from drone_sim.ros.inbox import RELIABLE
from drone_sim.simulation.fleet import Member
from drone_sim.simulation.messages import SensorMessage, put_transform, sensors_that_are_on


@dataclass
class _Stream:
    sensor: SensorMessage
    publisher: Any
    message: Any
    samples_per_step: float
    next_step: int


class SensorTopics:
    def __init__(self, node: Node, listed: Listed, member: Member) -> None:
        self._node, self._listed, self._member = node, listed, member
        self._publishers: dict[str, Any] = {}
        self._streams: list[_Stream] = []
        self.next_step: float = math.inf

    def configure(self, step: int) -> None:
        """Take up the sensors' properties, at this step since the reset."""
        listed, read, self._streams = self._listed, self._member.read, []
        for sensor, per_step in sensors_that_are_on(read, self._member.simulation.dt):
            message = getattr(sensor_msgs.msg, sensor.type_name)()
            message.header.frame_id = listed.frame_prefix + sensor.frame(listed.vehicle)
            sensor.describe(message, read)
            if sensor.topic not in self._publishers:
                self._publishers[sensor.topic] = self._node.create_publisher(
                    type(message), listed.topic(sensor.topic), RELIABLE)
            self._streams.append(_Stream(sensor, self._publishers[sensor.topic], message, per_step,
                                         next_sample_step(step, per_step)))
        self._find_next_step()

    def publish(self, step: int, stamp: Any, everything: bool) -> None:
        """Publish the samples of this step, or else the latest of every sensor."""
        for stream in self._streams:
            if everything or step >= stream.next_step:
                stream.next_step = next_sample_step(step, stream.samples_per_step)
                if stream.publisher.get_subscription_count():
                    stream.message.header.stamp = stamp
                    stream.sensor.fill(stream.message, self._member.read)
                    stream.publisher.publish(stream.message)
        self._find_next_step()

    def static_transforms(self) -> Iterator[TransformStamped]:
        """The frames of sensors that are offset from their links."""
        for stream in self._streams:
            mount = self._listed.vehicle.mount(stream.sensor.topic)
            if not mount.is_link_frame:
                message = TransformStamped(child_frame_id=stream.message.header.frame_id)
                message.header.frame_id, pose = self._listed.body_frame, mount.body_from_sensor
                put_transform(message, pose.position.tolist(), pose.quaternion.tolist())
                yield message

    def _find_next_step(self) -> None:
        self.next_step = min([stream.next_step for stream in self._streams], default=math.inf)
