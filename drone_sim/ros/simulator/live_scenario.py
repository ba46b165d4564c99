"""A scenario's events and expectations, run on the node's vehicle beside an outside controller."""

import atexit
import math
from dataclasses import replace

import numpy as np
from geometry_msgs.msg import PoseStamped

from drone_sim.errors import InputError
from drone_sim.quantity import Array
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import RELIABLE
from drone_sim.scenario import Result, Scenario
from drone_sim.scenario.staging import director_of, set_up
from drone_sim.simulation import VehicleHandle


class LiveScenario:
    """It steps in place of the Airspace. Its setpoint goes out as goal_pose, to any controller."""

    def __init__(self, node: BaseNode, scenario: Scenario, handle: VehicleHandle) -> None:
        if scenario.neighbours:
            raise InputError(f'{scenario.source}: the node flies no neighbours; use a fleet.')
        self._scenario, self._handle = replace(scenario, controller=None), handle
        logger, self._header = node.get_logger(), {'frame_id': node.parameters['world_frame']}
        self._director = director_of(self._scenario, handle.batch, 1,
                                     lambda mark: logger.info(str(mark)))
        atexit.register(self._director.close)
        self._values = {name: np.array([value]) for name, value in scenario.values.items()}
        self._before: dict[str, Array] | None = None
        self._goal_topic = None
        written = (*self._director.written_names, *self._values)
        if any(name.startswith('setpoint.') for name in written):
            self._goal_topic = node.create_publisher(PoseStamped, 'goal_pose', RELIABLE)
        self._sent: object = None

    @property
    def result(self) -> Result | None:
        return self._director.result(0) if self._director.is_over else None

    def restart(self, seed: int) -> None:
        batch = self._handle.batch
        if self._before is None:
            self._before = {name: batch[name] for name in self._director.written_names}
        batch.update(self._before)
        batch.reset(seed=seed)
        self._director.begin(self._values, set_up(self._scenario, batch, self._values))
        self._sent = None

    def step(self, steps: int) -> None:
        self._director.advance(self._director.step + steps)

    def publish_goal(self, stamp_ns: int) -> None:
        """Whenever it changes, and ten times a second for a controller that starts late."""
        if self._goal_topic is None:
            return
        (x, y, z), yaw = map(self._handle.latest, ('setpoint.position', 'setpoint.yaw'))
        now = (x, y, z, yaw, stamp_ns // 10**8)
        if now != self._sent:
            self._sent = now
            # To controller_node, exactly zero would mean "keep the height".
            pose = {'position': (x, y, z or 1e-9),
                    'orientation': (0, 0, math.sin(yaw / 2), math.cos(yaw / 2))}
            self._goal_topic.publish(
                to_message(PoseStamped, {'header': self._header, 'pose': pose}, stamp_ns))
