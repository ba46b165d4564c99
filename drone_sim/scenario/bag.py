"""A rosbag2 in MCAP, with the simulator node's topics. It needs no ROS."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra, warn
from drone_sim.interrupts import interrupts_held
from drone_sim.messages.bag_folder import BagFolder
from drone_sim.messages.motion import (
    LOAD_FRAME,
    WORLD_FRAME,
    Joints,
    load_pose,
    odometry_numbers,
    put_odometry,
    put_transform,
)
from drone_sim.messages.optics import OpticSource
from drone_sim.messages.sensors import sensors_that_are_on, static_frames
from drone_sim.physics.models.motion.report import ORIENTATION, POSITION, REPORT_ROWS
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.scenario.definition import Scenario
from drone_sim.scenario.director import Director
from drone_sim.simulation import VehicleHandle

_LARGE_MB_PER_S = 50


class Bag:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._joints = scenario, Joints(scenario.vehicle)
        import_extra('mcap', 'bag')  # before a firmware is started for nothing
        self._interfaces, types = (import_extra(f'rosbags.{name}', 'bag')
                                   for name in ('interfaces', 'typesys'))
        self._types = types.get_typestore(types.Stores.ROS2_JAZZY)
        self._due: dict[str, int] = {}
        self.next_step = self._stamp_ns = 0

    @contextlib.contextmanager
    def open(self, path: Path, director: Director) -> Iterator['Bag']:
        if path.exists():
            raise InputError(f'{path} holds other files; choose another folder for the output.')
        self._handle = VehicleHandle('', self._scenario.vehicle, 0, director.batch, 0)
        self._optics = [OpticSource(self._handle, index)
                        for index in range(len(self._scenario.vehicle.optics))]
        director.use_imu(self._scenario.output_rate)
        self._folder = BagFolder(path, self._types)
        try:
            with interrupts_held():
                self._write_latched()
            yield self
        finally:
            with interrupts_held():
                self._folder.close()

    def record(self, director: Director) -> None:
        with interrupts_held():  # Half a message would spoil all that are written with it.
            self._write_due(director)
            self._folder.flush_if_due()

    def _write_due(self, director: Director) -> None:
        step, scenario = director.step, self._scenario
        self._stamp_ns = round(step * 1e9 / scenario.rate)
        report = self._handle.report()
        if step >= self._due.get('odom', 0) or director.is_over:
            self._due['odom'] = next_sample_step(step, scenario.output_rate / scenario.rate)
            self._write_state(report, step / scenario.rate)
        due = {'odom': self._due['odom']}
        for source in sensors_that_are_on(self._handle):
            due[source.topic] = next_sample_step(step, source.samples_per_step)
            if step >= self._due.get(source.topic, 0) and not source.is_silent:
                message = self._new(source.type_name.replace('/', '/msg/'), source.sensor.frame)
                source.describe(message, source.read)
                source.fill(message, source.read)
                self._write(source.topic, message)
        for optic in self._optics:
            if optic.samples_per_step:
                due[optic.optic.prefix] = next_sample_step(step, optic.samples_per_step)
                if step >= self._due.get(optic.optic.prefix, 0):
                    self._write_optic(optic)
        self._due, self.next_step = due, min(due.values())

    def _write_optic(self, source: OpticSource) -> None:
        optic, size = source.optic, 0
        for word, fields in source.sample(source.types).items():
            if 'fields' in fields:
                fields['fields'] = [self._new('sensor_msgs/msg/PointField', **each)
                                    for each in fields['fields']]
            self._write(source.topic(word), self._new(f'sensor_msgs/msg/{source.types[word]}',
                                                      optic.frame, **fields))
            size += len(fields.get('data', ()))
        megabytes = size * source.samples_per_step * self._scenario.rate / 1e6
        if megabytes > _LARGE_MB_PER_S and optic.prefix not in self._due:
            warn(f'{optic.prefix} adds up to {megabytes:.0f} MB to the bag for each second of '
                 f'flight; to leave it out, set {optic.prefix}.rate to 0.')

    def _write_state(self, report: Any, time: float) -> None:
        body_frame = self._scenario.vehicle.body_frame
        odometry = self._new('nav_msgs/msg/Odometry', WORLD_FRAME, child_frame_id=body_frame)
        put_odometry(odometry, odometry_numbers(report))
        self._write('odom', odometry)
        transforms = [self._transform(WORLD_FRAME, body_frame, report[POSITION],
                                      report[ORIENTATION])]
        if self._scenario.vehicle.slung_mass:
            pose = load_pose(self._handle)
            transforms.append(self._transform(WORLD_FRAME, LOAD_FRAME, pose[:3], pose[3:]))
        self._write('tf', self._new('tf2_msgs/msg/TFMessage', transforms=transforms))
        self._joints.advance(time, rpm := report[REPORT_ROWS:], self._handle)
        self._write('joint_states', self._new(
            'sensor_msgs/msg/JointState', name=self._joints.names,
            position=np.array(self._joints.angles), velocity=np.array(self._joints.speeds)))
        self._write('rpm', self._new('std_msgs/msg/Float64MultiArray', data=np.array(rpm)))

    def _write_latched(self) -> None:
        urdf = self._scenario.vehicle.urdf
        self._write('robot_description', self._new('std_msgs/msg/String', data=urdf),
                    is_latched=True)
        if static := [self._transform(parent, frame, pose.position, pose.quaternion)
                      for frame, (parent, pose) in static_frames(self._handle).items()]:
            self._write('tf_static', self._new('tf2_msgs/msg/TFMessage', transforms=static),
                        is_latched=True)

    def _transform(self, parent: str, child: str, position: Any, orientation: Any) -> Any:
        message = self._new('geometry_msgs/msg/TransformStamped', parent, child_frame_id=child)
        put_transform(message, position, orientation)
        return message

    def _new(self, kind: str, frame: str = '', **given: Any) -> Any:
        """rosbags has no defaults, so the other fields are filled with zeros here."""
        if kind == 'std_msgs/msg/Header':
            return self._types.types[kind](self._types.types['builtin_interfaces/msg/Time'](
                *divmod(self._stamp_ns, 10**9)), frame)
        nodes = self._interfaces.Nodetype
        for name, (node, detail) in self._types.fielddefs[kind][1]:
            if name in given:
                continue
            if node == nodes.NAME:
                given[name] = self._new(detail, frame)
            elif node == nodes.BASE:
                given[name] = '' if detail[0] == 'string' else 0
            else:
                (inner, item), length = detail
                given[name] = np.zeros(length, item[0]) if inner == nodes.BASE else []
        return self._types.types[kind](**given)

    def _write(self, topic: str, message: Any, is_latched: bool = False) -> None:
        self._folder.add(f'/{topic}', self._stamp_ns, message, is_latched)
