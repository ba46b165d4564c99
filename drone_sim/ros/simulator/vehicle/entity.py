"""One simulated vehicle as ROS sees it: all of its topics and parameters."""

from collections.abc import Callable
from dataclasses import replace

from geometry_msgs.msg import PoseWithCovarianceStamped, WrenchStamped
from nav_msgs.msg import Odometry

from drone_sim.autopilot.link import Link
from drone_sim.kernel.lanes import Quaternion, Vector
from drone_sim.kernel.vectors import ZERO, rotate
from drone_sim.ros.configuration.parameters import PropertyGroup
from drone_sim.ros.configuration.settings import INITIAL, SURROUNDINGS, initial_settings
from drone_sim.ros.simulator.vehicle.commands import Commands
from drone_sim.ros.simulator.vehicle.endpoints import Endpoints
from drone_sim.ros.simulator.vehicle.joystick import Joystick
from drone_sim.ros.simulator.vehicle.sensor_topics import SensorTopics
from drone_sim.ros.simulator.vehicle.state_topics import StateTopics
from drone_sim.ros.transport.conversion import get_quaternion, get_vector, require_world_frame
from drone_sim.ros.transport.inbox import RELIABLE, STREAM
from drone_sim.simulation import VehicleHandle
from drone_sim.simulation.cautions import check_height
from drone_sim.simulation.start import Start, restart


class Entity:
    def __init__(self, endpoints: Endpoints, handle: VehicleHandle, on_moved: Callable[[], None],
                 is_listed: bool) -> None:
        self.entry = entry = endpoints.entry
        self._parameters = parameters = endpoints.node.parameters
        self.name, self.handle, self._endpoints = handle.name, handle, endpoints
        self.close, self.on_close, self._on_moved = endpoints.close, endpoints.callback, on_moved
        self.commands = Commands(endpoints, handle)
        self.state = StateTopics(endpoints, handle)
        self.sensors = SensorTopics(endpoints, handle)
        endpoints.subscribe(Odometry, 'set_state', self._on_state, RELIABLE)
        endpoints.subscribe(PoseWithCovarianceStamped, 'initialpose', self._on_pose, RELIABLE)
        endpoints.subscribe(WrenchStamped, 'external_wrench', self._on_wrench, STREAM)

        settings = [replace(setting, name=entry.parameter(setting.name),
                            default=entry.initial.get(setting.name, setting.default))
                    for setting in initial_settings(len(entry.vehicle.rotors))]
        # Without a name before them, the surroundings belong to all the vehicles.
        properties = {name: described for name, described in handle.properties.items()
                      if entry.name or name.split('.')[0] not in SURROUNDINGS}
        group = PropertyGroup(entry.parameter(''), properties,
                              lambda name: float(handle[name][0]), handle.update)
        self.on_close(parameters.remove, [setting.name for setting in settings] + group.names)
        # What was given at the start is not for a spawned vehicle that has taken over the name.
        parameters.add_settings(settings, use_given=is_listed)
        parameters.add_properties(group, use_given=is_listed)

    @property
    def start(self) -> Start:
        return Start(**{name: self._parameters[self.entry.parameter(f'initial_{name}')]
                        for name in INITIAL})

    @property
    def is_delivered(self) -> bool:
        return self._endpoints.is_delivered

    def attach_link(self, link: Link) -> None:
        link.on_restart, self.commands.autopilot = self._return_to_start, link.NAME
        if link.HAS_STICKS:
            Joystick(self._endpoints, self.handle)

    def _return_to_start(self) -> None:
        """By itself, while time and the other vehicles carry on."""
        restart(self.handle, self.start, self._parameters['seed'], self.handle.step_count)
        self.state.note_jump()

    def move(self, position: Vector, orientation: Quaternion, velocity_world: Vector,
             rate_body: Vector) -> None:
        check_height(position[2], self.handle['ground.height'])
        self.handle.move(position, orientation, velocity_world, rate_body)
        self.state.note_jump()
        self._on_moved()

    def _on_state(self, message: Odometry) -> None:
        twist = message.twist.twist
        self._move_to(message, get_vector(twist.linear), get_vector(twist.angular))

    def _on_pose(self, message: PoseWithCovarianceStamped) -> None:
        self._move_to(message, ZERO, ZERO)

    def _move_to(self, message: Odometry | PoseWithCovarianceStamped, velocity_body: Vector,
                 rate_body: Vector) -> None:
        require_world_frame(message.header, self._endpoints.world_frame)
        orientation = get_quaternion(message.pose.pose.orientation)
        self.move(get_vector(message.pose.pose.position), orientation,
                  rotate(orientation, velocity_body), rate_body)

    def _on_wrench(self, message: WrenchStamped) -> None:
        entry = self.entry
        in_body = message.header.frame_id in (entry.body_frame, entry.vehicle.body_frame)
        if not in_body:
            require_world_frame(message.header, self._endpoints.world_frame)
        self.handle.push([*get_vector(message.wrench.force), *get_vector(message.wrench.torque)],
                         in_body)
