"""A flight in a rosbag2, with the simulator node's topics."""

import posixpath
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, start_of, suggest
from drone_sim.fit.logs.conventions import force_in_body
from drone_sim.fit.logs.mounting import at_body_origin
from drone_sim.fit.logs.recording import (
    LoggedServo,
    Recording,
    Signal,
    held_signal,
    if_usable,
    signal,
)
from drone_sim.fit.logs.units import Hints
from drone_sim.messages.motion import LOAD_FRAME
from drone_sim.physics.kernel.vectors import rotate
from drone_sim.quantity import RADPS_PER_RPM, Array
from drone_sim.vehicle import Vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from drone_sim.vehicle.pose import on_rows

SUFFIXES = ('.mcap', '.db3')
# Measured speeds come before commands, and stamped messages before bare ones.
_SPEED_TOPICS = ('joint_states', 'rpm', 'joint_commands', 'cmd_rpm')
_MEASURED = _SPEED_TOPICS[:2]
# With the type that each must have, if only one will do.
_FLIGHT_TOPICS = {**dict.fromkeys(('odom', *_SPEED_TOPICS), ''), 'imu': 'sensor_msgs/msg/Imu'}
_LOAD_TOPICS = {'/tf': 'tf2_msgs/msg/TFMessage'}


def read_bag(path: Path, vehicle: Vehicle, hints: Hints) -> Recording:
    topics = _FLIGHT_TOPICS | _LOAD_TOPICS if vehicle.slung_mass else _FLIGHT_TOPICS
    place, messages = str(path), _read_messages(path, hints.namespace, topics)
    if not messages['odom']:
        raise InputError(f'{place}: its odometry cannot be read; run ros2 bag reindex on it.')
    arrivals, odometry = zip(*messages['odom'], strict=True)
    times = np.array([_seconds(each) for each in odometry])
    motion = np.array([[getattr(part, axis) for part, axes in (
        (each.pose.pose.position, 'xyz'), (each.pose.pose.orientation, 'xyzw'),
        (each.twist.twist.linear, 'xyz'), (each.twist.twist.angular, 'xyz')) for axis in axes]
        for each in odometry])

    def times_of(topic: str) -> Array:
        # A message without a stamp belongs to the state that was recorded nearest to it.
        stamps = np.array([
            _seconds(each) if hasattr(each, 'header') else np.nan for _, each in messages[topic]])
        nearest = np.interp([arrival for arrival, _ in messages[topic]], arrivals,
                            np.arange(len(times))).round().astype(int)
        return np.where(np.isnan(stamps), times[nearest], stamps)

    def timed(name: str, topic: str, values: Array) -> Signal:
        return signal(place, name, times_of(topic), values)

    servos = {}
    for topic in ('joint_commands', 'joint_states') if vehicle.servos else ():
        angles = np.array([_angles(each, vehicle) for _, each in messages[topic]])
        for index, column in enumerate(angles.T):
            angle = held_signal(times_of(topic), column)
            if angle and (topic == 'joint_commands' or len(angle.times) > 1):
                servos[index] = LoggedServo(angle, is_commanded=topic == 'joint_commands')

    speeds = {topic: values for topic in _SPEED_TOPICS if np.isfinite(values := np.array(
        [_rpm(each, vehicle, topic in _MEASURED) for _, each in messages[topic]])).any()}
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
        are_all_logged=True, servos=servos,
        load=_load(place, [each for _, each in messages['tf']], odometry[0]))
    if topic in _MEASURED and (commanded := [each for each in others if each not in _MEASURED]):
        # A command may be sent once and then hold, which is no fault.
        recording = replace(recording, commands=if_usable(
            lambda: timed('the command', commanded[0], speeds[commanded[0]]), 'commands are', []))
    if not messages['imu']:
        return recording
    readings = np.array([[getattr(each.linear_acceleration, axis) for axis in 'xyz']
                         for _, each in messages['imu']])

    def force() -> Signal:
        # A reading is the mean over the period that ends at its stamp.
        stamped = timed('imu', 'imu', readings)
        centred = Signal(stamped.times - stamped.period / 2, stamped.values)
        return force_in_body(place, at_body_origin(centred, recording.angular_velocity, vehicle),
                             1, recording.position, recording.orientation, 'enu')

    return replace(recording, specific_force=if_usable(force, 'accelerometer is', recording.notes))


def _angles(message: Any, vehicle: Vehicle) -> list[float]:
    """Of the servos: by their joints' names, or else in their order. NaN is none."""
    joints, positions = [servo.joint for servo in vehicle.servos], getattr(message, 'position', ())
    names = getattr(message, 'name', None) or (joints if len(positions) == len(joints) else [])
    by_name = dict(zip(names, positions, strict=False))
    return [by_name.get(joint, np.nan) for joint in joints]


def _load(place: str, messages: list[Any], odometry: Any) -> Signal | None:
    """In a fleet, a load's frame has the prefix of its vehicle's."""
    by_prefix = defaultdict(list)
    for transform in (transform for message in messages for transform in message.transforms):
        if (transform.child_frame_id.endswith(LOAD_FRAME)
                and transform.header.frame_id == odometry.header.frame_id):
            by_prefix[transform.child_frame_id.removesuffix(LOAD_FRAME)].append(transform)
    prefixes = list(filter(odometry.child_frame_id.startswith, by_prefix))
    if not prefixes:
        return None
    transforms = by_prefix[max(prefixes, key=len)]
    return signal(place, "the load's position", np.array([*map(_seconds, transforms)]), np.array(
        [[getattr(each.transform.translation, axis) for axis in 'xyz'] for each in transforms]))


def described_in(path: Path, namespace: str | None) -> Vehicle | None:
    """A bag may come from anyone, so its description is not given to xacro."""
    texts = _read_messages(path, namespace, {'robot_description': 'std_msgs/msg/String'})
    return next((vehicle_from_text(each.data, f'{path}: robot_description', may_run_xacro=False)
                 for _, each in texts['robot_description']), None)


def _read_messages(
    path: Path, namespace: str | None, topics: dict[str, str],
) -> dict[str, list[tuple[float, Any]]]:
    """By topic, each with the time at which it was recorded."""
    rosbag2, types = (import_extra(f'rosbags.{name}', 'fit') for name in ('rosbag2', 'typesys'))
    store, messages = types.get_typestore(types.Stores.ROS2_JAZZY), defaultdict(list)
    folder = path.parent if path.name == 'metadata.yaml' else path
    try:
        with rosbag2.Reader(folder) as reader:
            chosen = _namespace(path, [each.topic for each in reader.connections if each.msgcount
                                       and each.msgtype == 'nav_msgs/msg/Odometry'], namespace)
            wanted = [each for name, kind in topics.items() for each in reader.connections
                      if each.topic == posixpath.join(chosen, name) and kind in ('', each.msgtype)]
            for connection, arrival, data in reader.messages(wanted) if wanted else ():
                messages[posixpath.basename(connection.topic)].append(
                    (float(arrival - reader.start_time),
                     _deserialized(store, data, connection.msgtype)))
    except InputError:
        raise
    except Exception:  # A damaged bag fails in many ways.
        _refuse_missing_files(folder)
        raise InputError(f'{path}: this is no rosbag2 that can be read. If its recording was cut '
                         'short, run ros2 bag reindex on its folder, or mcap recover on its file; '
                         'or else copy it again.') from None
    return messages


def _refuse_missing_files(bag: Path) -> None:
    """Of a bag's folder, or of its one file."""
    files = [path for path in bag.glob('*') if {*path.suffixes} & {*SUFFIXES}]
    if bag.is_dir() and not files:
        raise InputError(f'{bag}: the bag has no .mcap or .db3 file; copy all of its folder.')
    for path in files or [bag]:
        start_of(path)


def _deserialized(store: Any, data: bytes, kind: str) -> Any:
    """rclpy's serialize_message leaves spare bytes at the end, which deserialize_cdr refuses."""
    definition = store.get_msgdef(kind)
    read = definition.deserialize_cdr_le if data[1] else definition.deserialize_cdr_be
    return read(data[4:], 0, definition.cls, store)[0]


def _namespace(path: Path, topics: list[str], asked: str | None) -> str:
    found = sorted({posixpath.dirname(topic) for topic in topics if topic.endswith('/odom')})
    if not found:
        raise InputError(f'{path}: there is no odometry on a topic named odom; record that.')
    if asked is None and len(found) > 1:
        raise InputError(f'{path}: it holds several vehicles; add --namespace with one of '
                         f'{", ".join(found)}.')
    if (chosen := found[0] if asked is None else f'/{asked.strip("/")}') not in found:
        raise InputError(f'{path}: there is no odom in {chosen}. {suggest(chosen, found)}')
    return chosen


def _seconds(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec / 1e9)


def _rpm(message: Any, vehicle: Vehicle, is_measured: bool) -> Array:
    rpm = np.array(message.data if hasattr(message, 'data') else message.velocity / RADPS_PER_RPM)
    if is_measured:
        rpm = abs(rpm)  # Gazebo gives the spin as a sign.
    if names := getattr(message, 'name', None):
        by_name = dict(zip(names, rpm, strict=False))
        return np.array([by_name.get(rotor.joint, np.nan) for rotor in vehicle.rotors])
    return rpm if len(rpm) == len(vehicle.rotors) else np.full(len(vehicle.rotors), np.nan)
