"""The flight controller's node. It answers each odometry message with a stamped command."""

import collections
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger
from trajectory_msgs.msg import MultiDOFJointTrajectory

from drone_sim.control.guidance import Guidance, Motion, heading
from drone_sim.control.trajectory import MAX_POINTS
from drone_sim.errors import InputError
from drone_sim.physics.kernel.vectors import rotate
from drone_sim.quantity import RADPS_PER_RPM
from drone_sim.ros.inbox import LATCHED, RELIABLE, STREAM, Inbox
from drone_sim.ros.messages import (
    Complaints,
    get_quaternion,
    get_vector,
    require_world_frame,
    to_nanoseconds,
)
from drone_sim.ros.parameters import Owner, Parameters, create_node
from drone_sim.ros.settings import CONTROLLER, DESCRIPTION, described_vehicle
from drone_sim.simulation.autopilot import USUAL_PERIOD_S, Autopilot
from drone_sim.vehicle import Vehicle

_CHORES_S = 0.2
# A trajectory stamped further from now than this was stamped by another clock.
_OTHER_CLOCK_S = 1e6


class ControllerNode:
    exit_status = None  # It never ends by itself.

    def __init__(self) -> None:
        self._node = node = create_node('controller_node')
        self._parameters = parameters = Parameters(node)
        parameters.add_settings(CONTROLLER)
        self._inbox, self._complaints = Inbox(node), Complaints(node)
        self._vehicle = vehicle = self._find_vehicle()
        self._autopilot = autopilot = Autopilot(vehicle)
        parameters.add_properties([Owner('', autopilot.properties, autopilot.read,
                                         autopilot.update)])
        parameters.listen(lambda _: None)
        self._inbox.before_parameter_request = parameters.refresh

        self._guidance: Guidance | None = None
        self._stamp_ns: int | None = None
        self._jump_ns: int | None = None  # of a jump whose state has yet to come
        self._begun_ns = -1
        self._periods: collections.deque[float] = collections.deque(maxlen=9)
        self._command = JointState()
        self._command_topic = node.create_publisher(JointState, 'joint_commands', RELIABLE)
        # In this order, so that a request which follows a reset is not wiped out by it.
        self._subscribe(Header, 'state_jump', self._on_jump, RELIABLE)
        self._subscribe(Odometry, 'odom', self._on_odometry, STREAM)
        self._cmd_vel = self._subscribe(Twist, 'cmd_vel', self._on_twist, STREAM)
        self._subscribe(TwistStamped, 'cmd_vel_stamped', self._on_twist, STREAM)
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
        return described_vehicle(values)

    def _subscribe(self, kind: Any, topic: str, callback: Callable[[Any], None], qos: Any) -> Any:
        return self._inbox.subscribe(kind, topic, self._complaints.guard(topic, callback), qos)

    def _serve(self, name: str, done: str, action: Callable[[Guidance], None]) -> None:
        def answer(_: Any) -> tuple[bool, str]:
            try:
                action(self._require_guidance())
            except InputError as error:
                return False, str(error)
            return True, done

        self._inbox.serve(Trigger, name, answer)

    def _require_guidance(self) -> Guidance:
        if self._guidance is None:
            raise InputError('No odometry has come yet; start the simulator in this namespace.')
        return self._guidance

    def _match_cmd_vel(self) -> None:
        """A node can hold one type on a topic, so it takes the one that is being published."""
        offered = {each.topic_type.rpartition('/')[2]
                   for each in self._node.get_publishers_info_by_topic(self._cmd_vel.topic_name)}
        for kind in (Twist, TwistStamped):
            if offered == {kind.__name__} and kind is not self._cmd_vel.msg_type:
                self._inbox.unsubscribe(self._cmd_vel)
                self._cmd_vel = self._subscribe(kind, 'cmd_vel', self._on_twist, STREAM)

    def _on_jump(self, message: Any) -> None:
        if to_nanoseconds(message.stamp) > self._begun_ns:
            self._jump_ns = to_nanoseconds(message.stamp)

    def _begin_again(self, motion: Motion) -> None:
        if self._guidance is None:
            self._node.get_logger().info(
                f'Ready to fly {self._vehicle.name}: call takeoff, or send a goal_pose.')
        self._guidance, self._jump_ns = Guidance(motion), None
        self._begun_ns = round(motion.time * 1e9)
        self._autopilot.forget()

    def _motion(self, odometry: Any) -> Motion:
        pose, twist = odometry.pose.pose, odometry.twist.twist
        position, orientation = get_vector(pose.position), get_quaternion(pose.orientation)
        return Motion(to_nanoseconds(odometry.header.stamp) / 1e9, position, orientation,
                      rotate(orientation, get_vector(twist.linear)), get_vector(twist.angular),
                      self._autopilot.clearance(position, orientation))

    def _on_odometry(self, message: Any) -> None:
        stamp_ns = to_nanoseconds(message.header.stamp)
        # A repeated state gets the same answer, so a flight doesn't depend on the repeats.
        if stamp_ns != self._stamp_ns:
            motion, period = self._motion(message), (stamp_ns - (self._stamp_ns or 0)) / 1e9
            has_jumped = self._jump_ns is not None and stamp_ns >= self._jump_ns
            if self._guidance is None or has_jumped or not self._guidance.follows(motion):
                self._begin_again(motion)
                period = USUAL_PERIOD_S
            else:
                self._periods.append(period)
                self._autopilot.tune(statistics.median_low(self._periods))
            setpoint = self._require_guidance().setpoint(motion)
            rpm = self._autopilot.command(motion, setpoint, period)
            self._stamp_ns, self._command.header.stamp = stamp_ns, message.header.stamp
            self._command.velocity = [speed * RADPS_PER_RPM for speed in rpm]
        self._command_topic.publish(self._command)

    def _on_twist(self, message: Any) -> None:
        is_stamped = isinstance(message, TwistStamped)
        twist = message.twist if is_stamped else message
        frame = message.header.frame_id if is_stamped else ''
        in_world = bool(frame) and not frame.endswith(self._vehicle.body_frame)
        if in_world:
            require_world_frame(message.header)
        self._require_guidance().fly_at(get_vector(twist.linear), get_vector(twist.angular)[2],
                                        in_world, self._parameters['cmd_vel_timeout'])

    def _on_goal(self, message: Any) -> None:
        require_world_frame(message.header)
        self._require_guidance().go_to(
            get_vector(message.pose.position), heading(get_quaternion(message.pose.orientation)),
            self._parameters['takeoff_height'])

    def _on_trajectory(self, message: Any) -> None:
        require_world_frame(message.header)
        guidance, points = self._require_guidance(), message.points
        if not 1 <= len(points) <= MAX_POINTS or any(len(each.transforms) != 1 for each in points):
            raise InputError(f'it needs from 1 to {MAX_POINTS} points, with one transform each.')
        knots = np.full((len(points), 3, 4), np.nan)
        for knot, point in zip(knots, points, strict=True):
            pose = point.transforms[0]
            knot[0] = *get_vector(pose.translation), heading(get_quaternion(pose.rotation))
            for order, twists in ((1, point.velocities), (2, point.accelerations)):
                if twists:
                    knot[order] = *get_vector(twists[0].linear), get_vector(twists[0].angular)[2]
        start = to_nanoseconds(message.header.stamp) / 1e9
        if abs(start - (self._stamp_ns or 0) / 1e9) > _OTHER_CLOCK_S and start:
            start = 0
            self._complaints.warn('clock', 'A trajectory is stamped by another clock, so it '
                                  'starts now; leave the stamp at zero, or set use_sim_time.', 60)
        guidance.follow(start or None,
                        [to_nanoseconds(each.time_from_start) / 1e9 for each in points], knots)
