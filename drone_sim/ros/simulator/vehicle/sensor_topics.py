"""One vehicle's sensors and battery, each on its topic at its own rate."""

import importlib
import math
from dataclasses import dataclass
from typing import Any

from geometry_msgs.msg import TransformStamped

from drone_sim.messages.motion import put_transform
from drone_sim.messages.optics import OpticSource
from drone_sim.messages.sensors import (
    SensorSource,
    imu_numbers,
    put_imu,
    sensors_that_are_on,
    static_frames,
)
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.simulator.vehicle.optic_topics import OpticTopics
from drone_sim.ros.transport.conversion import to_stamp
from drone_sim.ros.transport.packing import Packed, pack_stamp
from drone_sim.simulation import VehicleHandle
from drone_sim.vehicle.pose import Pose


@dataclass
class _Stream:
    source: SensorSource
    publisher: Any
    message: Any
    next_step: int
    stamp_ns: int | None  # of its latest sample


class SensorTopics:
    def __init__(self, endpoints: Endpoints, handle: VehicleHandle) -> None:
        self._endpoints, self._handle = endpoints, handle
        self._publishers: dict[str, Any] = {}
        self._streams: list[_Stream] = []
        self._optics = [OpticTopics(endpoints, OpticSource(handle, index))
                        for index in range(len(handle.vehicle.optics))]
        self.next_step: float = math.inf
        # The frames of sensors that are offset from their links.
        self.static_transforms: list[TransformStamped] = []

    def configure(self, step: int) -> None:
        """Take up the sensors' properties, at this step since the reset."""
        stamps = {stream.source.topic: stream.stamp_ns for stream in self._streams}
        self._streams = []
        for source in sensors_that_are_on(self._handle):
            package, name = source.type_name.split('/')
            message = getattr(importlib.import_module(f'{package}.msg'), name)()
            message.header.frame_id = self._endpoints.entry.frame_prefix + source.sensor.frame
            source.describe(message, source.read)
            if source.topic not in self._publishers:
                self._publishers[source.topic] = self._endpoints.publisher(type(message),
                                                                           source.topic)
            if source.sensor.kind == 'imu':  # Packing only pays at an IMU's rates.
                message = Packed(message, put_imu, 10)
            self._streams.append(_Stream(source, self._publishers[source.topic], message,
                                         next_sample_step(step, source.samples_per_step),
                                         stamps.get(source.topic)))
        self.static_transforms = [self._transform(parent, frame, pose) for frame, (parent, pose)
                                  in static_frames(self._handle).items()]
        for optic in self._optics:
            optic.configure(step)
        self._find_next_step()

    def publish(self, step: int, stamp_ns: int, everything: bool) -> None:
        """Publish the samples of this step, or else the latest of every sensor."""
        for stream in self._streams:
            if everything or step >= stream.next_step:
                stream.next_step = next_sample_step(step, stream.source.samples_per_step)
                stream.stamp_ns = stamp_ns
                self._send(stream, stamp_ns)
        for optic in self._optics:
            optic.publish(step, stamp_ns, everything)
        self._find_next_step()

    def repeat(self) -> None:
        """Publish each sensor's latest sample again, with its own stamp."""
        for stream in self._streams:
            if stream.stamp_ns is not None:
                self._send(stream, stream.stamp_ns)
        for optic in self._optics:
            optic.repeat()

    def _send(self, stream: _Stream, stamp_ns: int) -> None:
        if not stream.publisher.get_subscription_count() or stream.source.is_silent:
            return
        message, read = stream.message, stream.source.read
        if isinstance(message, Packed):
            stream.publisher.publish_raw(message.pack(pack_stamp(stamp_ns), imu_numbers(read)))
        else:
            message.header.stamp = to_stamp(stamp_ns)
            stream.source.fill(message, read)
            stream.publisher.publish(message)

    def _transform(self, parent: str, frame: str, pose: Pose) -> TransformStamped:
        prefix = self._endpoints.entry.frame_prefix
        message = TransformStamped(child_frame_id=prefix + frame)
        message.header.frame_id = prefix + parent
        put_transform(message, pose.position.tolist(), pose.quaternion.tolist())
        return message

    def _find_next_step(self) -> None:
        self.next_step = min([stream.next_step for stream in self._streams]
                             + [optic.next_step for optic in self._optics], default=math.inf)
