"""One vehicle's flight as a rosbag2 in MCAP, with the simulator node's topics. It needs no ROS."""

from pathlib import Path

from drone_sim.errors import warn
from drone_sim.logs.bag.folder import BagFolder
from drone_sim.logs.bag.types import MessageTypes
from drone_sim.messages import motion
from drone_sim.messages.due import SensorSchedule
from drone_sim.messages.fields import put_fields, put_stamp
from drone_sim.messages.frames import VehicleFrames, tf_fields
from drone_sim.messages.optics import OpticSource
from drone_sim.messages.sensors import SensorSource, declared_messages
from drone_sim.physics.models.motion.report import REPORT_ROWS
from drone_sim.physics.sensors.messages import Fields
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.simulation import VehicleHandle

_LARGE_MB_PER_S = 50


class BagWriter:
    """The rates are in Hz. `write_due` has to be called at `next_step`, and at the end."""

    def __init__(self, path: Path, types: MessageTypes, handle: VehicleHandle,
                 physics_rate: float, state_rate: float) -> None:
        self._types, self._handle, self._rate = types, handle, physics_rate
        self._states_per_step = state_rate / physics_rate
        for message in declared_messages(handle):
            types.declare(message)
        self._joints, self._sensors = motion.Joints(handle.vehicle), SensorSchedule(handle)
        self._frames = VehicleFrames(handle)
        self._optics_seen: set[str] = set()
        self._revision: object = None
        self.next_step = self._next_state = self._stamp_ns = 0
        self._folder = BagFolder(path, types.store)
        self.close = self._folder.close

    def write_latched(self) -> None:
        description = {'data': self._handle.vehicle.urdf}
        self._write('robot_description', 'std_msgs/String', description, is_latched=True)
        static = self._frames.static()
        if static['transforms']:
            self._write('tf_static', 'tf2_msgs/TFMessage', static, is_latched=True)

    def write_due(self, step: int, is_last: bool) -> None:
        self._stamp_ns = round(step * 1e9 / self._rate)
        report = self._handle.report()
        if step >= self._next_state or is_last:
            self._next_state = next_sample_step(step, self._states_per_step)
            self._write_state(report, step / self._rate)
        if self._revision is not self._handle.batch.revision:
            self._revision = self._handle.batch.revision
            self._sensors.take_up_properties(step)
        for source in self._sensors.take_due(step):
            if isinstance(source, OpticSource):
                self._write_optic(source)
            else:
                self._write_sensor(source)
        self.next_step = int(min(self._next_state, self._sensors.next_step))
        self._folder.flush_if_due()

    def _write_sensor(self, source: SensorSource) -> None:
        sample = source.declared.sample(source.read)
        if sample is not None:
            message = self._types.new(source.declared.type_name)
            source.put(message, source.constants(message), self._types.new_item)
            source.put(message, sample, self._types.new_item)
            self._add(source.name, message)

    def _write_optic(self, source: OpticSource) -> None:
        stamp_ns = source.stamp_ns(self._stamp_ns)
        if stamp_ns is None:
            return
        size, age_ns = 0, self._stamp_ns - stamp_ns
        for word, fields in source.sample(source.types).items():
            self._write(source.topic(word), source.types[word], fields, age_ns=age_ns)
            size += len(fields.get('data', ()))
        megabytes = size * source.samples_per_step * self._rate / 1e6
        if megabytes > _LARGE_MB_PER_S and source.name not in self._optics_seen:
            warn(f'{source.name} adds up to {megabytes:.0f} MB to the bag for each second of '
                 f'flight; to leave it out, set {source.name}.rate to 0.')
        self._optics_seen.add(source.name)

    def _write_state(self, report: list[float], time: float) -> None:
        vehicle, joints, rpm = self._handle.vehicle, self._joints, report[REPORT_ROWS:]
        self._write('odom', 'nav_msgs/Odometry', motion.odometry_fields(
            motion.WORLD_FRAME, vehicle.body_frame, motion.odometry_numbers(report)))
        self._write('tf', 'tf2_msgs/TFMessage',
                    tf_fields(self._frames.edges, self._frames.poses(report)))
        joints.advance(time, rpm, self._handle)
        self._write('joint_states', 'sensor_msgs/JointState',
                    joints.fields(joints.angles + joints.speeds))
        self._write('rpm', 'std_msgs/Float64MultiArray', {'data': rpm})

    def _write(self, topic: str, type_name: str, fields: Fields, is_latched: bool = False,
               age_ns: int = 0) -> None:
        message = self._types.new(type_name)
        put_fields(message, fields, self._types.new_item)
        self._add(topic, message, is_latched, age_ns)

    def _add(self, topic: str, message: object, is_latched: bool = False, age_ns: int = 0) -> None:
        put_stamp(message, self._stamp_ns - age_ns)
        self._folder.add(f'/{topic}', self._stamp_ns, message, is_latched)
