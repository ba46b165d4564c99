"""A flight in a rosbag2, with the simulator node's topics."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from drone_sim.errors import InputError
from drone_sim.kernel.vectors import rotate
from drone_sim.logs.bag.messages import SUFFIXES, Message, read_messages, stamp_seconds
from drone_sim.logs.formats import LogFormat
from drone_sim.logs.recording import (
    LoggedServo,
    Recording,
    Signal,
    held_signal,
    if_usable,
    signal,
)
from drone_sim.logs.repair.conventions import force_in_body
from drone_sim.logs.repair.mounting import at_body_origin
from drone_sim.logs.units import Hints
from drone_sim.messages.frames import LOAD_FRAME
from drone_sim.quantity import RADPS_PER_RPM, Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import on_rows

# Measured speeds come before commands, and stamped messages before bare ones.
_SPEED_TOPICS = ('joint_states', 'rpm', 'joint_commands', 'cmd_rpm')
_MEASURED = _SPEED_TOPICS[:2]
_FLIGHT_TOPICS = {**dict.fromkeys(('odom', *_SPEED_TOPICS), ''), 'imu': 'sensor_msgs/msg/Imu'}
_LOAD_TOPICS = {'/tf': 'tf2_msgs/msg/TFMessage'}


def read_bag(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    topics = _FLIGHT_TOPICS | _LOAD_TOPICS if vehicle.slung_mass else _FLIGHT_TOPICS
    place, messages = str(path), read_messages(path, hints.namespace, topics)
    if not messages['odom']:
        raise InputError(f'{place}: its odometry cannot be read; run ros2 bag reindex on it.')
    arrivals, odometry = zip(*messages['odom'], strict=True)
    times = np.array([stamp_seconds(message) for message in odometry])
    motion = np.array([_motion(message) for message in odometry])

    def times_of(topic: str) -> Array:
        # A message without a stamp belongs to the state that was recorded nearest to it.
        stamps = np.array([stamp_seconds(message) if hasattr(message, 'header') else np.nan
                           for _, message in messages[topic]])
        nearest = np.interp([arrival for arrival, _ in messages[topic]], arrivals,
                            np.arange(len(times))).round().astype(int)
        return np.where(np.isnan(stamps), times[nearest], stamps)

    def timed(name: str, topic: str, values: Array) -> Signal:
        return signal(place, name, times_of(topic), values)

    servos = {}
    for topic in ('joint_commands', 'joint_states') if vehicle.servos else ():
        angles = np.array([_angles(message, vehicle) for _, message in messages[topic]])
        for index, column in enumerate(angles.T):
            angle = held_signal(times_of(topic), column)
            if angle and (topic == 'joint_commands' or len(angle.times) > 1):
                servos[index] = LoggedServo(angle, is_commanded=topic == 'joint_commands')

    speeds = {}
    for topic in _SPEED_TOPICS:
        rpm = np.array([_rpm(message, vehicle, topic in _MEASURED)
                        for _, message in messages[topic]])
        if np.isfinite(rpm).any():
            speeds[topic] = rpm
    if not speeds:
        raise InputError(f'{place}: none of {", ".join(_SPEED_TOPICS)} holds '
                         f'{len(vehicle.rotors)} rotor speeds; record one, and check the vehicle.')
    topic, *others = speeds
    if (factor := hints.factor('rotors') or 0) > 0:  # in place of the topic's own unit
        speeds[topic] *= factor if topic.endswith('rpm') else factor * RADPS_PER_RPM
    recording = Recording(
        place, signal(place, 'position', times, motion[:, :3]),
        signal(place, 'orientation', times, motion[:, 3:7]),
        signal(place, 'velocity', times, on_rows(rotate, motion[:, 3:7], motion[:, 7:10])),
        signal(place, 'angular_velocity', times, motion[:, 10:]),
        timed('the rotor speed', topic, speeds[topic]),
        [f'{topic}[{index}]' for index in range(len(vehicle.rotors))], topic not in _MEASURED,
        are_all_logged=True, servos=servos)
    if transforms := _of_load([message for _, message in messages['tf']], odometry[0]):
        recording = replace(recording, load=if_usable(
            lambda: _translations(place, transforms), 'slung load is', recording.notes))
    if topic in _MEASURED and (commanded := [name for name in others if name not in _MEASURED]):
        # A command may be sent once and then hold, which is no fault.
        recording = replace(recording, commands=if_usable(
            lambda: timed('the command', commanded[0], speeds[commanded[0]]), 'commands are', []))
    if not messages['imu']:
        return recording
    readings = np.array([_xyz(message.linear_acceleration) for _, message in messages['imu']])

    def force() -> Signal:
        # A reading is the mean over the period that ends at its stamp.
        stamped = timed('imu', 'imu', readings)
        centred = Signal(stamped.times - stamped.period / 2, stamped.values)
        return force_in_body(place, at_body_origin(centred, recording.angular_velocity, vehicle),
                             1, recording.position, recording.orientation, 'enu')

    return replace(recording, specific_force=if_usable(force, 'accelerometer is', recording.notes),
                   imu_position=vehicle.sensors_of('imu')[0].body_from_sensor.position)


def _xyz(vector: Message) -> list[float]:
    return [vector.x, vector.y, vector.z]


def _motion(odometry: Message) -> list[float]:
    pose, twist = odometry.pose.pose, odometry.twist.twist
    return [*_xyz(pose.position), *_xyz(pose.orientation), pose.orientation.w,
            *_xyz(twist.linear), *_xyz(twist.angular)]


def _angles(message: Message, vehicle: Vehicle) -> list[float]:
    """Of the servos: by their joints' names, or else in their order. NaN is none."""
    joints, positions = [servo.joint for servo in vehicle.servos], getattr(message, 'position', ())
    names = getattr(message, 'name', None) or (joints if len(positions) == len(joints) else [])
    by_name = dict(zip(names, positions, strict=False))
    return [by_name.get(joint, np.nan) for joint in joints]


def _of_load(messages: list[Message], odometry: Message) -> list[Message]:
    """In a fleet, a load's frame has the prefix of its vehicle's."""
    by_prefix = defaultdict(list)
    for transform in (transform for message in messages for transform in message.transforms):
        if (transform.child_frame_id.endswith(LOAD_FRAME)
                and transform.header.frame_id == odometry.header.frame_id):
            by_prefix[transform.child_frame_id.removesuffix(LOAD_FRAME)].append(transform)
    prefixes = list(filter(odometry.child_frame_id.startswith, by_prefix))
    return by_prefix[max(prefixes, key=len)] if prefixes else []


def _translations(place: str, transforms: list[Message]) -> Signal:
    times = np.array([stamp_seconds(stamped) for stamped in transforms])
    positions = np.array([_xyz(stamped.transform.translation) for stamped in transforms])
    return signal(place, "the load's position", times, positions)


def described_in(path: Path, namespace: str | None) -> Vehicle | None:
    """A bag may come from anyone, so its description is not given to xacro."""
    texts = read_messages(path, namespace, {'robot_description': 'std_msgs/msg/String'})
    return next((vehicle_from_text(message.data, f'{path}: robot_description', may_run_xacro=False)
                 for _, message in texts['robot_description']), None)


def _rpm(message: Message, vehicle: Vehicle, is_measured: bool) -> Array:
    rpm = np.array(message.data if hasattr(message, 'data') else message.velocity / RADPS_PER_RPM)
    if is_measured:
        rpm = abs(rpm)  # Gazebo gives the spin as a sign.
    if names := getattr(message, 'name', None):
        by_name = dict(zip(names, rpm, strict=False))
        return np.array([by_name.get(rotor.joint, np.nan) for rotor in vehicle.rotors])
    return rpm if len(rpm) == len(vehicle.rotors) else np.full(len(vehicle.rotors), np.nan)


FORMAT = LogFormat(read_bag, suffixes=SUFFIXES)
