"""One camera or lidar on its topics. It casts no ray while nobody subscribes."""

from typing import Any

from rclpy.qos import QoSProfile

from drone_sim.messages.optics import OpticSource
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.conversion import message_class, to_message

_LARGE = QoSProfile(depth=5)


class OpticTopics:
    def __init__(self, endpoints: Endpoints, source: OpticSource) -> None:
        self._source, self._frame_prefix = source, endpoints.entry.frame_prefix
        self._classes = {word: message_class(name) for word, name in source.types.items()}
        self._publishers = {word: endpoints.publisher(kind, source.topic(word), _LARGE)
                            for word, kind in self._classes.items()}
        # Of the latest sample, with those of its messages that have been made.
        self._stamp_ns: int | None = None
        self._messages: dict[str, Any] = {}
        source.prepare()

    def publish(self, stamp_ns: int) -> None:
        self._stamp_ns, self._messages = stamp_ns, {}
        self.repeat(stamp_ns)

    def repeat(self, now_ns: int) -> None:
        """For one who has only just subscribed, it is cast now if time has not moved on."""
        wanted = [word for word, publisher in self._publishers.items()
                  if publisher.get_subscription_count()]
        missing = [word for word in wanted if word not in self._messages]
        if missing and now_ns == self._stamp_ns:
            for word, fields in self._source.sample(missing, self._frame_prefix).items():
                self._messages[word] = to_message(self._classes[word], fields, now_ns)
        for word in wanted:
            if word in self._messages:
                self._publishers[word].publish(self._messages[word])
