"""What the node puts on /tf and /tf_static."""

import functools

from geometry_msgs.msg import TransformStamped
from rclpy.serialization import serialize_message
from tf2_msgs.msg import TFMessage

from drone_sim.messages.frames import VehicleFrames, tf_fields
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.entities import Entities
from drone_sim.ros.simulator.tf_watch import TfWatch
from drone_sim.ros.simulator.vehicle.entity import Entity
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import LATCHED, RELIABLE
from drone_sim.ros.transport.packing import Packed, pack_stamp


class Transforms:
    def __init__(self, node: BaseNode, entities: Entities) -> None:
        self._node, self._entities, tap = node, entities, entities.recorder.tap
        self._topic = tap(node.create_publisher(TFMessage, '/tf', RELIABLE))
        self._static_topic = tap(node.create_publisher(TFMessage, '/tf_static', LATCHED))
        self._watch = TfWatch(node)
        self._frames: dict[Entity, VehicleFrames] = {}
        self._static: dict[Entity, list[TransformStamped]] = {}
        self._static_sent: list[TransformStamped] = []
        self._packed: Packed | None = None  # of all the vehicles

    def take_up_sensors(self) -> None:
        """A sensor that comes on may bring a frame. `refresh` has to follow."""
        self._static = {}

    def refresh(self) -> None:
        """After a change to the vehicles. The others' frames are kept, for a quick spawn."""
        self._frames = {entity: self._frames.get(entity) or self._frames_of(entity)
                        for entity in self._entities}
        self._static = {entity: self._static.get(entity)
                        or to_message(TFMessage, frames.static()).transforms
                        for entity, frames in self._frames.items()}
        self._packed = None
        static = [stamped for of_one in self._static.values() for stamped in of_one]
        if static != self._static_sent:
            self._static_sent = static
            serialized = serialize_message(TFMessage(transforms=static))
            self._watch.note_static_sent(serialized)
            self._static_topic.publish(serialized)
        if self._node.parameters['publish_tf']:
            self._watch.set_frames([entity.entry.body_frame for entity in self._entities])

    def look_around(self) -> None:
        """Leave the links to a robot_state_publisher while there is one."""
        self._watch.update()
        outdated = [entity for entity, frames in self._frames.items()
                    if frames.has_links == self._has_state_publisher(entity)]
        for entity in outdated:
            del self._frames[entity], self._static[entity]
        if outdated:
            self.refresh()

    def publish(self, entities: list[Entity], reports: list[list[float]], stamp_ns: int) -> None:
        if not self._topic.get_subscription_count():
            return
        numbers: list[float] = []
        for entity, report in zip(entities, reports, strict=True):
            numbers += self._frames[entity].poses(report)
        if numbers:
            if len(entities) == len(self._frames):
                packed = self._packed = self._packed or self._pack(entities)
            else:
                packed = self._pack(entities)
            self._send(packed.pack(pack_stamp(stamp_ns), numbers))
        if self._entities.obstacles.frames:
            self._send(self._entities.obstacles.transforms(stamp_ns))

    def _send(self, serialized: bytes) -> None:
        self._watch.note_sent(serialized)
        self._topic.publish(serialized)

    def _pack(self, entities: list[Entity]) -> Packed:
        edges = [edge for entity in entities for edge in self._frames[entity].edges]
        return Packed(TFMessage, functools.partial(tf_fields, edges), 7 * len(edges))

    def _frames_of(self, entity: Entity) -> VehicleFrames:
        return VehicleFrames(entity.handle, entity.entry.frame_prefix, self._entities.world_frame,
                             has_pose=self._node.parameters['publish_tf'],
                             has_links=not self._has_state_publisher(entity))

    def _has_state_publisher(self, entity: Entity) -> bool:
        """Whatever it is named, it publishes the description too."""
        return self._watch.has_others and self._node.count_publishers(
            self._node.resolve_topic_name(entity.entry.topic('robot_description'))) > 1
