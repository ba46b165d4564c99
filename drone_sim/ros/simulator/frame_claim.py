"""Noticing another simulator that publishes the same TF frames.

Listening to /tf would cost as much as the physics. So each simulator latches its frames on a
hidden topic, where every other finds them.
"""

import contextlib
import json
import uuid
from collections.abc import Sequence
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from drone_sim.errors import warn
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.transport.inbox import LATCHED

_TOPIC = '/_drone_sim_frames'


class FrameClaim:
    def __init__(self, node: BaseNode) -> None:
        self._claim: dict[str, Any] = {
            'id': uuid.uuid4().hex, 'node': node.get_fully_qualified_name(),
            'topic': node.resolve_topic_name('/tf'), 'frames': []}
        node.inbox.subscribe(String, _TOPIC, self._on_claim,
                             QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL))
        self._topic = node.create_publisher(String, _TOPIC, LATCHED)

    def set_frames(self, frames: Sequence[str]) -> None:
        self._claim['frames'] = list(frames)
        self._topic.publish(String(data=json.dumps(self._claim)))

    def _on_claim(self, message: String) -> None:
        ours = self._claim
        with contextlib.suppress(ValueError, LookupError, TypeError):
            other = json.loads(message.data)
            if other['id'] == ours['id'] or other['topic'] != ours['topic']:
                return
            if shared := [frame for frame in ours['frames'] if frame in other['frames']]:
                warn(f'Another simulator, {other["node"]}, publishes the TF frame "{shared[0]}" '
                     'too, so that frame leaps between the two; stop one, or give each its own '
                     'frame_prefix.')
