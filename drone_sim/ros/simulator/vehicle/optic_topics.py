"""One camera or lidar on its topics. It casts no ray while nobody subscribes."""

import array
import math
from typing import Any

import numpy as np
from rclpy.qos import QoSProfile
from sensor_msgs import msg

from drone_sim.messages.optics import Fields, OpticSource
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.conversion import to_stamp

_LARGE = QoSProfile(depth=5)
_FIXED_ARRAYS = ('k', 'r', 'p')


def _message(kind: str, fields: Fields) -> Any:
    message = getattr(msg, kind)()
    for name, value in fields.items():
        if isinstance(value, list):
            value = [msg.PointField(**each) for each in value]
        elif isinstance(value, np.ndarray) and name not in _FIXED_ARRAYS:
            numbers, value = value, array.array(value.dtype.char)  # which rclpy takes unchecked
            value.frombytes(numbers.data.cast('B'))
        setattr(message, name, value)
    return message


class OpticTopics:
    def __init__(self, endpoints: Endpoints, source: OpticSource) -> None:
        self.source, self._frame = source, endpoints.entry.frame_prefix + source.optic.frame
        self._publishers = {
            word: endpoints.publisher(getattr(msg, kind), source.topic(word), _LARGE)
            for word, kind in source.types.items()}
        self.next_step: float = math.inf
        # Of the latest sample, with those of its messages that have been made.
        self._stamp_ns, self._is_current, self._messages = 0, False, dict[str, Any]()
        source.prepare()

    def configure(self, step: int) -> None:
        per_step = self.source.samples_per_step
        self.next_step = next_sample_step(step, per_step) if per_step else math.inf

    def publish(self, step: int, stamp_ns: int, in_any_case: bool) -> None:
        self._is_current = step >= self.next_step or (in_any_case and self.next_step < math.inf)
        if self._is_current:
            self.configure(step)
            self._stamp_ns, self._messages = stamp_ns, {}
            self.repeat()

    def repeat(self) -> None:
        """For one who has only just subscribed, it is cast now if time has not moved on."""
        wanted = [word for word, each in self._publishers.items() if each.get_subscription_count()]
        missing = [word for word in wanted if word not in self._messages]
        if missing and self._is_current and self.next_step < math.inf:
            for word, fields in self.source.sample(missing).items():
                message = self._messages[word] = _message(self.source.types[word], fields)
                message.header.stamp = to_stamp(self._stamp_ns)
                message.header.frame_id = self._frame
        for word in wanted:
            if word in self._messages:
                self._publishers[word].publish(self._messages[word])
