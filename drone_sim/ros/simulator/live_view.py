"""The live view beside the simulator's node. Goals and speeds go out on the usual topics."""

from collections.abc import Callable, Mapping, Sequence

from geometry_msgs.msg import PoseStamped
from rclpy.publisher import Publisher

from drone_sim.display.live.host import Host
from drone_sim.display.live.view import LiveView
from drone_sim.errors import InputError
from drone_sim.physics.models.motion.report import ORIENTATION
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.simulator.run_control import RunControl
from drone_sim.ros.transport.conversion import to_message
from drone_sim.ros.transport.inbox import RELIABLE
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.engines.engine import Engine


class NodeHost(Host):
    def __init__(self, node: BaseNode, engine: Engine, control: RunControl,
                 step: Callable[[], object]) -> None:
        super().__init__(engine, self._handles)
        self._node, self._control, self._step, self.reset = node, control, step, control.reset
        self._goal_topics: dict[str, Publisher] = {}
        self.view: LiveView | None = None
        self.configure()

    def configure(self) -> None:
        """Follow the parameter `view`, which may change while the node runs."""
        parameters = self._node.parameters
        if parameters['view'] and not self.view:
            self.commander = parameters['autopilot']
            self.view = LiveView(self, parameters['view_port'])
            self._node.get_logger().info(f'The live view is at {self.view.url}')
        elif self.view and not parameters['view']:
            self.view.close()
            self.view = None

    def _handles(self) -> list[VehicleHandle]:
        """A publisher needs a moment to be found, so each is made before the first click."""
        entities = {entity.name: entity for entity in self._control.entities}
        for gone in self._goal_topics.keys() - entities.keys():
            self._node.destroy_publisher(self._goal_topics.pop(gone))
        for name in entities.keys() - self._goal_topics.keys():
            self._goal_topics[name] = self._node.create_publisher(
                PoseStamped, entities[name].entry.topic('goal_pose'), RELIABLE)
        return [entity.handle for entity in entities.values()]

    @property
    def is_paused(self) -> bool:
        return self._control.is_paused

    def pause(self, is_paused: bool) -> None:
        self._control.pause(is_paused)

    def step(self) -> None:
        self._step()

    def set_wind(self, values: Mapping[str, float]) -> None:
        self._control.entities.update_surroundings(values)

    def send_goal(self, handle: VehicleHandle, position: Sequence[float]) -> None:
        topic = self._goal_topics[handle.name]
        if handle.is_controlled:
            super().send_goal(handle, position)
        elif not topic.get_subscription_count():
            raise InputError('Nothing listens on goal_pose; start controller_node.')
        pose = {'position': position, 'orientation': handle.report()[ORIENTATION]}
        header = {'frame_id': self._node.parameters['world_frame']}
        topic.publish(to_message(PoseStamped, {'header': header, 'pose': pose}))

    def command(self, handle: VehicleHandle, rpm: Sequence[float]) -> None:
        if entity := self._control.entities.get(handle.name):
            entity.commands.take_rpm(rpm)

    def flown_by(self, handle: VehicleHandle) -> str:
        if handle.is_controlled or self.commander:
            return super().flown_by(handle)
        return 'whatever publishes its commands'
