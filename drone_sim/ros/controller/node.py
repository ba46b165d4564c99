"""The flight controller's node. It answers each odometry message with a stamped command."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, Header, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import MultiDOFJointTrajectory

from drone_sim.angles import degrees_remark
from drone_sim.control.guidance import Guidance, heading
from drone_sim.control.pilot import Pilot
from drone_sim.control.trajectory import MAX_POINTS
from drone_sim.errors import InputError
from drone_sim.kernel.vectors import quaternion_product, rotate
from drone_sim.messages.motion import WORLD_FRAME
from drone_sim.quantity import MODERATE, RADPS_PER_RPM, STANDARD_GRAVITY
from drone_sim.ros.base_node import BaseNode
from drone_sim.ros.configuration.parameters import PropertyGroup
from drone_sim.ros.configuration.settings import CONTROLLER, DESCRIPTION, described_vehicle
from drone_sim.ros.controller.frame_lookup import FrameLookup
from drone_sim.ros.transport.conversion import get_quaternion, get_vector, to_nanoseconds
from drone_sim.ros.transport.inbox import LATCHED, RELIABLE, STREAM
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.pose import Pose

_CHORES_S = 0.2
# A trajectory stamped further from now than this was stamped by another clock.
_OTHER_CLOCK_S = 1e6
_MOST_UNSTAMPED = 20  # A paused simulator may be moved by hand a few times.


class ControllerNode:
    exit_status = None  # It never ends by itself.

    def __init__(self) -> None:
        self._node = node = BaseNode('controller_node')
        self._parameters = parameters = node.parameters
        parameters.add_settings(CONTROLLER)
        self._inbox, self._complaints = node.inbox, node.complaints
        parameters.refresh(None)
        self._vehicle = vehicle = self._find_vehicle()
        self._pilot = Pilot(vehicle)
        self._most_thrust = vehicle.thrust_to_weight * vehicle.mass * STANDARD_GRAVITY
        controller = self._pilot.controller
        parameters.add_properties(PropertyGroup('', controller.properties, controller.read,
                                                controller.update))
        parameters.listen(lambda _: None)
        parameters.refresh(None)

        self._frames = FrameLookup(node, WORLD_FRAME)
        self._stamp_ns: int | None = None
        self._position, self._moves_unstamped = None, 0
        self._jump_ns: int | None = None  # of a jump whose state has yet to come
        self._clock_restarts = False
        self._command = JointState()
        self._steers = bool(vehicle.steering.any())
        self._command_topic = node.create_publisher(JointState, 'joint_commands', RELIABLE)
        # In this order, so that a request which follows a reset is not wiped out by it.
        self._jumps = self._subscribe(Header, 'state_jump', self._on_jump, RELIABLE)
        self._subscribe(Odometry, 'odom', self._on_odometry, STREAM)
        self._cmd_vel = self._subscribe(Twist, 'cmd_vel', self._on_twist, STREAM)
        self._subscribe(TwistStamped, 'cmd_vel_stamped', self._on_twist, STREAM)
        self._subscribe(Float64MultiArray, 'cmd_attitude', self._on_attitude, STREAM)
        self._subscribe(Float64MultiArray, 'cmd_rates', self._on_rates, STREAM)
        self._subscribe(PoseStamped, 'goal_pose', self._on_goal, RELIABLE)
        self._subscribe(MultiDOFJointTrajectory, 'command_trajectory', self._on_trajectory,
                        RELIABLE)
        self._serve('takeoff', 'Taking off.',
                    lambda guidance: guidance.take_off(parameters['takeoff_height']))
        self._serve('land', 'Landing.', Guidance.land)
        self._chores_at = 0.0

    def spin_once(self) -> None:
        if time.monotonic() >= self._chores_at:
            self._chores_at = time.monotonic() + _CHORES_S
            self._match_cmd_vel()
        self._inbox.deliver(_CHORES_S)
        self._frames.update()

    def _find_vehicle(self) -> Vehicle:
        values = {setting.name: self._parameters[setting.name] for setting in DESCRIPTION}
        if not (values['vehicle'] or values['robot_description']):
            topic = self._inbox.subscribe(
                String, 'robot_description',
                lambda message: values.update(robot_description=message.data), LATCHED)
            patient_until = time.monotonic() + 20
            while not values['robot_description']:
                self._inbox.deliver(_CHORES_S)
                if time.monotonic() > patient_until:
                    self._complaints.warn('description', f'Waiting for {topic.topic_name}; start '
                                          'the simulator, or set the parameter vehicle.', 20)
            self._inbox.unsubscribe(topic)
            return described_vehicle(values, self._parameters['allow_xacro'])
        return described_vehicle(values)

    def _subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> Any:
        return self._inbox.subscribe(kind, topic, self._complaints.guard(topic, callback), qos)

    def _serve(self, name: str, done: str, action: Callable[[Guidance], None]) -> None:
        def answer(_: object) -> tuple[bool, str]:
            try:
                action(self._pilot.guidance)
            except InputError as error:
                return False, str(error)
            self._frames.cancel()
            return True, done

        self._inbox.serve(Trigger, name, answer)

    def _match_cmd_vel(self) -> None:
        """A node can hold one type on a topic, so it takes the one that is being published."""
        publishers = self._node.get_publishers_info_by_topic(self._cmd_vel.topic_name)
        offered = {publisher.topic_type.rpartition('/')[2] for publisher in publishers}
        for kind in (Twist, TwistStamped):
            if offered == {kind.__name__} and kind is not self._cmd_vel.msg_type:
                self._inbox.unsubscribe(self._cmd_vel)
                self._cmd_vel = self._subscribe(kind, 'cmd_vel', self._on_twist, STREAM)

    def _on_jump(self, message: Header) -> None:
        # Only a clock that starts over gives a jump at zero. Its state may be older than the last.
        self._clock_restarts = to_nanoseconds(message.stamp) == 0
        if to_nanoseconds(message.stamp) / 1e9 > self._pilot.begun_at:
            self._jump_ns = to_nanoseconds(message.stamp)

    def _on_odometry(self, message: Odometry) -> None:
        # A jump and its state may both have come while the state before was being answered.
        self._inbox.take(self._jumps)
        stamp_ns = to_nanoseconds(message.header.stamp)
        restarts = self._clock_restarts and (stamp_ns == 0 or stamp_ns < (self._stamp_ns or 0))
        # A repeated state gets the same answer, so a flight doesn't depend on the repeats.
        if stamp_ns != self._stamp_ns or restarts:
            pose, twist, pilot = message.pose.pose, message.twist.twist, self._pilot
            orientation = get_quaternion(pose.orientation)
            pilot.stated_delay = self._parameters['state_delay']
            was_reset = restarts or (self._jump_ns is not None and stamp_ns >= self._jump_ns)
            rpm = pilot.command(
                stamp_ns / 1e9, get_vector(pose.position), orientation,
                rotate(orientation, get_vector(twist.linear)), get_vector(twist.angular),
                was_reset)
            if rpm is None:
                return
            if self._stamp_ns is None:
                self._node.get_logger().info(
                    f'Ready to fly {self._vehicle.name}: call takeoff, or send a goal_pose.')
            if was_reset:
                self._jump_ns, self._clock_restarts = None, False
                self._frames.cancel()
            self._frames.own_frame = message.header.frame_id.lstrip('/') or WORLD_FRAME
            self._frames.time = stamp_ns / 1e9
            self._stamp_ns, self._command.header.stamp = stamp_ns, message.header.stamp
            self._command.velocity = [speed * RADPS_PER_RPM for speed in rpm]
            if self._steers:
                self._command.position = pilot.controller.servo_commands()
            self._position, self._moves_unstamped = pose.position, 0
        elif message.pose.pose.position != self._position:
            self._position = message.pose.pose.position
            self._moves_unstamped += 1
            if self._moves_unstamped > _MOST_UNSTAMPED:
                self._complaints.warn('stamp', 'The odometry changes and its stamp does not, so '
                                      'it is ignored; stamp each message with its time.')
        self._command_topic.publish(self._command)

    def _on_attitude(self, message: Float64MultiArray) -> None:
        command = self._four_numbers(message, 'roll, pitch and yaw in rad')
        if remark := degrees_remark(command[:3]):
            self._complaints.warn('degrees', f'cmd_attitude: {remark}')
        self._frames.cancel()
        self._pilot.guidance.hold_attitude(command, self._parameters['cmd_vel_timeout'])

    def _on_rates(self, message: Float64MultiArray) -> None:
        command = self._four_numbers(message, 'the body rate in rad/s')
        self._frames.cancel()
        self._pilot.guidance.hold_rates(command, self._parameters['cmd_vel_timeout'])

    def _four_numbers(self, message: Float64MultiArray, first_three: str) -> list[float]:
        if len(message.data) != 4 or not all(map(MODERATE.holds_number, message.data)):
            raise InputError(f'it needs four finite numbers: {first_three}, and the thrust in N.')
        if (thrust := message.data[3]) > 1.5 * self._most_thrust:
            self._complaints.warn('thrust', f'A thrust of {thrust:g} is asked for, and the rotors '
                                  f'give {self._most_thrust:.3g} N at most; give it in N.')
        return list(message.data)

    def _on_twist(self, message: Twist | TwistStamped) -> None:
        is_stamped = isinstance(message, TwistStamped)
        twist = message.twist if is_stamped else message
        frame = message.header.frame_id if is_stamped else ''
        in_world = bool(frame) and not frame.endswith(self._vehicle.body_frame)
        linear, angular = get_vector(twist.linear), get_vector(twist.angular)

        def fly(own_from_given: Pose) -> None:
            (x, y, z), rate = ((own_from_given.rotation @ part).tolist()
                               for part in (linear, angular))
            self._pilot.guidance.fly_at((x, y, z), rate[2], in_world,
                                        self._parameters['cmd_vel_timeout'])

        if any(linear) or any(angular):
            self._frames.request('cmd_vel', frame if in_world else '', fly)
        else:  # A joystick at rest must not cancel a goal that waits for its frame.
            self._frames.cancel(only_topic='cmd_vel')
            fly(Pose())

    def _on_goal(self, message: PoseStamped) -> None:
        position = get_vector(message.pose.position)
        orientation = get_quaternion(message.pose.orientation)

        def go(own_from_given: Pose) -> None:
            x, y, z = own_from_given.apply(np.array(position)).tolist()
            # Exactly 0 means "keep the height", in whichever frame it was given.
            z = (z or 1e-9) if position[2] else 0.0
            turn: Any = tuple(own_from_given.quaternion.tolist())
            self._pilot.guidance.go_to((x, y, z), heading(quaternion_product(turn, orientation)),
                                       self._parameters['takeoff_height'])

        self._frames.request('goal_pose', message.header.frame_id, go)

    def _on_trajectory(self, message: MultiDOFJointTrajectory) -> None:
        self._frames.request('command_trajectory', message.header.frame_id,
                             lambda own_from_given: self._follow(message, own_from_given))

    def _follow(self, message: MultiDOFJointTrajectory, own_from_given: Pose) -> None:
        guidance, points = self._pilot.guidance, message.points
        have_one_pose = all(len(point.transforms) == 1 for point in points)
        if not (1 <= len(points) <= MAX_POINTS and have_one_pose):
            raise InputError(f'it needs from 1 to {MAX_POINTS} points, with one transform each.')
        knots = np.full((len(points), 3, 4), np.nan)
        turn: Any = tuple(own_from_given.quaternion.tolist())
        for knot, point in zip(knots, points, strict=True):
            pose = point.transforms[0]
            orientation = quaternion_product(turn, get_quaternion(pose.rotation))
            knot[0] = *get_vector(pose.translation), heading(orientation)
            for order, twists in ((1, point.velocities), (2, point.accelerations)):
                if twists:
                    yaw_rate = rotate(turn, get_vector(twists[0].angular))[2]
                    knot[order] = *get_vector(twists[0].linear), yaw_rate
        knots[..., :3] = knots[..., :3] @ own_from_given.rotation.T
        knots[:, 0, :3] += own_from_given.position
        start = to_nanoseconds(message.header.stamp) / 1e9
        if abs(start - (self._stamp_ns or 0) / 1e9) > _OTHER_CLOCK_S and start:
            start = 0
            self._complaints.warn('clock', 'A trajectory is stamped by another clock, so it '
                                  'starts now; leave the stamp at zero, or set use_sim_time.', 60)
        offsets = [to_nanoseconds(point.time_from_start) / 1e9 for point in points]
        guidance.follow(start or None, offsets, knots)
