"""One vehicle's sensors, cameras, lidars and battery, each on its topics at its own rate."""

from collections.abc import Iterable
from typing import Any

from rclpy.qos import QoSProfile

from drone_sim.messages.due import SensorSchedule
from drone_sim.messages.fields import put_stamp
from drone_sim.messages.optics import OpticSource
from drone_sim.messages.sensors import SensorSource, declared_messages
from drone_sim.physics.sensors.messages import Fields
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.transport.conversion import message_class, new_item, to_message
from drone_sim.ros.transport.packing import Packed, pack_stamp
from drone_sim.simulation import VehicleHandle

_LARGE = QoSProfile(depth=5)


class _SensorTopic:
    def __init__(self, endpoints: Endpoints, source: SensorSource) -> None:
        self._class = message_class(source.declared.type_name)
        self._frames = endpoints.entry.frame_prefix, endpoints.world_frame
        self._publisher = endpoints.publisher(self._class, source.name)
        self._stamp_ns: int | None = None  # of its latest sample
        self.configure(source)
        # A mistake in a sensor's declaration shows now, and not once someone subscribes.
        source.put(self._class(), source.declared.sample(source.read) or {}, new_item)

    def configure(self, source: SensorSource) -> None:
        self._source, self._message = source, self._class()
        source.put(self._message, source.constants(self._message, *self._frames), new_item)

    def publish(self, stamp_ns: int) -> None:
        self._stamp_ns = stamp_ns
        self.repeat(stamp_ns)

    def repeat(self, _: int) -> None:
        if self._stamp_ns is not None and self._publisher.get_subscription_count():
            fields = self._source.declared.sample(self._source.read)
            if fields is not None:
                self._send(fields, self._stamp_ns)

    def _send(self, fields: Fields, stamp_ns: int) -> None:
        put_stamp(self._message, stamp_ns)
        self._source.put(self._message, fields, new_item)
        self._publisher.publish(self._message)


class _ImuTopic(_SensorTopic):
    """Packing only pays at an IMU's rates."""

    def configure(self, source: SensorSource) -> None:
        self._source = source
        constants = source.constants(self._class, *self._frames)
        self._no_orientation = list(constants['orientation'])
        self._packed = Packed(self._class, lambda numbers: {
            **constants, 'orientation': numbers[:4], 'angular_velocity': numbers[4:7],
            'linear_acceleration': numbers[7:]}, 10)

    def _send(self, fields: Fields, stamp_ns: int) -> None:
        numbers = (fields.get('orientation', self._no_orientation) + fields['angular_velocity']
                   + fields['linear_acceleration'])
        self._publisher.publish_raw(self._packed.pack(pack_stamp(stamp_ns), numbers))


class _OpticTopics:
    """One camera's or lidar's. It casts no ray while nobody subscribes."""

    def __init__(self, endpoints: Endpoints, source: OpticSource) -> None:
        self._source, self._frame_prefix = source, endpoints.entry.frame_prefix
        self._classes = {word: message_class(name) for word, name in source.types.items()}
        self._publishers = {word: endpoints.publisher(kind, source.topic(word), _LARGE)
                            for word, kind in self._classes.items()}
        # Of the latest sample, with those of its messages that have been made.
        self._stamp_ns: int | None = None
        self._messages: dict[str, Any] = {}

    def publish(self, stamp_ns: int) -> None:
        """Only the CameraInfo. `publish_large` has to follow."""
        self._stamp_ns, self._messages = stamp_ns, {}
        self._send(self._publishers.keys() & {'camera_info'}, stamp_ns)

    def publish_large(self, stamp_ns: int) -> None:
        self._send([word for word in self._publishers if word != 'camera_info'], stamp_ns)

    def repeat(self, now_ns: int) -> None:
        """For one who has only just subscribed, it is cast now if time has not moved on."""
        self._send(self._publishers, now_ns)

    def _send(self, words: Iterable[str], now_ns: int) -> None:
        wanted = [word for word in words if self._publishers[word].get_subscription_count()]
        missing = [word for word in wanted if word not in self._messages]
        if missing and now_ns == self._stamp_ns:
            stamp_ns = self._source.stamp_ns(now_ns)
            if stamp_ns is None:
                return
            for word, fields in self._source.sample(missing, self._frame_prefix).items():
                self._messages[word] = to_message(self._classes[word], fields, stamp_ns)
        for word in wanted:
            if word in self._messages:
                self._publishers[word].publish(self._messages[word])


class SensorTopics:
    def __init__(self, endpoints: Endpoints, handle: VehicleHandle) -> None:
        self._endpoints, self._handle = endpoints, handle
        for message in declared_messages(handle):  # now, since a sensor may come on in flight
            message_class(message.type_name)
            endpoints.recorder.declare(message)
        self.schedule = SensorSchedule(handle)
        self._topics: dict[str, _SensorTopic | _OpticTopics] = {
            source.name: _OpticTopics(endpoints, source) for source in self.schedule.optics}
        if self._topics:  # Compile now, so that the first subscriber doesn't stall the flight.
            handle.batch.imaging.prepare()
        self._stamp_ns = 0  # of the latest call of `publish`

    def configure(self, step: int) -> None:
        """Take up the sensors' properties, at this step since the reset."""
        self.schedule.take_up_properties(step)
        self.schedule.take_due(step)  # The next samples follow this step.
        for source in self.schedule.sources:
            if isinstance(source, SensorSource):
                self._configure_sensor(source)

    def publish(self, step: int, stamp_ns: int, everything: bool) -> None:
        """Publish the samples of this step, or else the latest of every sensor."""
        self._stamp_ns, due = stamp_ns, self.schedule.take_due(step)
        topics = [self._topics[source.name]
                  for source in (self.schedule.sources if everything else due)]
        for topic in topics:
            topic.publish(stamp_ns)
        # Last, since an image fills Fast DDS's buffer, and a small message after it may be lost.
        for topic in topics:
            if isinstance(topic, _OpticTopics):
                topic.publish_large(stamp_ns)

    def repeat(self) -> None:
        """Publish each sensor's latest sample again, with its own stamp."""
        for source in self.schedule.sources:
            self._topics[source.name].repeat(self._stamp_ns)

    def _configure_sensor(self, source: SensorSource) -> None:
        if isinstance(topic := self._topics.get(source.name), _SensorTopic):
            topic.configure(source)
        else:
            self._handle.report()  # for the trial of its first sample
            kind = _ImuTopic if source.sensor.kind == 'imu' else _SensorTopic
            self._topics[source.name] = kind(self._endpoints, source)
