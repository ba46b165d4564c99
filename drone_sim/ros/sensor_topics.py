"""One vehicle's sensors and battery, as their standard messages."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from sensor_msgs.msg import (
    BatteryState,
    FluidPressure,
    Imu,
    MagneticField,
    NavSatFix,
    NavSatStatus,
    Range,
)

from drone_sim.physics.kernel.vectors import quaternion_product
from drone_sim.physics.models.report import ORIENTATION
from drone_sim.physics.sensors.sampling import next_sample_step
from drone_sim.ros.fleet_file import Listed
from drone_sim.ros.inbox import RELIABLE
from drone_sim.ros.messages import put_quaternion, put_vector
from drone_sim.simulation.fleet import Member

Read = Callable[[str], Any]

_BATTERY_RATE_HZ = 10.0


def _covariance(noise: list[float]) -> list[float]:
    return list(np.diag(np.square(noise)).ravel().tolist())


def _new_imu(read: Read) -> Imu:
    return Imu(angular_velocity_covariance=_covariance(read('imu_gyro_noise')),
               linear_acceleration_covariance=_covariance(read('imu_accel_noise')))


def _fill_imu(message: Any, read: Read) -> None:
    put_vector(message.linear_acceleration, read('imu_specific_force'))
    put_vector(message.angular_velocity, read('imu_angular_velocity'))
    put_quaternion(message.orientation,
                   quaternion_product(read('report')[ORIENTATION], read('imu_turn')))


def _new_magnetometer(read: Read) -> MagneticField:
    return MagneticField(magnetic_field_covariance=_covariance(read('magnetometer_noise')))


def _fill_magnetometer(message: Any, read: Read) -> None:
    put_vector(message.magnetic_field, read('magnetometer_field'))


def _new_barometer(read: Read) -> FluidPressure:
    return FluidPressure(variance=read('barometer_noise')**2)


def _fill_barometer(message: Any, read: Read) -> None:
    message.fluid_pressure = read('barometer_pressure')


def _new_gnss(read: Read) -> NavSatFix:
    return NavSatFix(
        status=NavSatStatus(status=NavSatStatus.STATUS_FIX, service=NavSatStatus.SERVICE_GPS),
        position_covariance=_covariance(read('gnss_noise')),
        position_covariance_type=NavSatFix.COVARIANCE_TYPE_DIAGONAL_KNOWN)


def _fill_gnss(message: Any, read: Read) -> None:
    message.latitude, message.longitude = read('gnss_latitude'), read('gnss_longitude')
    message.altitude = read('gnss_altitude')


def _new_range_finder(read: Read) -> Range:
    message = Range(radiation_type=Range.INFRARED, min_range=read('range_finder_min_range'),
                    max_range=read('range_finder_max_range'))
    if hasattr(message, 'variance'):  # Humble's has none.
        message.variance = read('range_finder_noise')**2
    return message


def _fill_range_finder(message: Any, read: Read) -> None:
    message.range = read('range_finder_range')


def _new_battery(read: Read) -> BatteryState:
    return BatteryState(
        capacity=read('battery_capacity_ah'), design_capacity=read('battery_capacity_ah'),
        temperature=math.nan, present=True,
        power_supply_status=BatteryState.POWER_SUPPLY_STATUS_DISCHARGING)


def _fill_battery(message: Any, read: Read) -> None:
    message.voltage, message.percentage = read('battery_voltage'), read('battery_charge')
    message.current = -read('battery_current')  # The message counts charging as positive.
    message.charge = message.percentage * message.capacity


# By topic, which for a sensor is its kind.
_KINDS: dict[str, tuple[Callable[[Read], Any], Callable[[Any, Read], None]]] = {
    'imu': (_new_imu, _fill_imu),
    'magnetometer': (_new_magnetometer, _fill_magnetometer),
    'barometer': (_new_barometer, _fill_barometer),
    'gnss': (_new_gnss, _fill_gnss),
    'range_finder': (_new_range_finder, _fill_range_finder),
    'battery_state': (_new_battery, _fill_battery),
}


@dataclass
class _Stream:
    publisher: Any
    message: Any
    fill: Callable[[Any, Read], None]
    samples_per_step: float
    next_step: int


class SensorTopics:
    def __init__(self, node: Node, listed: Listed, member: Member) -> None:
        self._node, self._listed, self._member = node, listed, member
        self._publishers: dict[str, Any] = {}
        self._streams: dict[str, _Stream] = {}
        self.next_step: float = math.inf

    def configure(self, step: int) -> None:
        """Take up the sensors' properties, at this step since the reset."""
        read, self._streams = self._member.read, {}
        for kind, (new, fill) in _KINDS.items():
            rate = (_BATTERY_RATE_HZ * (read('battery_capacity_ah') > 0) if kind == 'battery_state'
                    else read(f'{kind}_rate'))
            if rate > 0:
                message = new(read)
                message.header.frame_id = self._frame(kind)
                if kind not in self._publishers:
                    self._publishers[kind] = self._node.create_publisher(
                        type(message), self._listed.topic(kind), RELIABLE)
                per_step = min(rate * self._member.simulation.dt, 1)
                self._streams[kind] = _Stream(self._publishers[kind], message, fill, per_step,
                                              next_sample_step(step, per_step))
        self._find_next_step()

    def publish(self, step: int, stamp: Any, everything: bool) -> None:
        """Publish the samples of this step, or else the latest of every sensor."""
        for stream in self._streams.values():
            if everything or step >= stream.next_step:
                stream.next_step = next_sample_step(step, stream.samples_per_step)
                if stream.publisher.get_subscription_count():
                    stream.message.header.stamp = stamp
                    stream.fill(stream.message, self._member.read)
                    stream.publisher.publish(stream.message)
        self._find_next_step()

    def static_transforms(self) -> Iterator[TransformStamped]:
        """The frames of sensors that are offset from their links."""
        for kind in self._streams:
            mount = self._listed.vehicle.mount(kind)
            if not mount.is_link_frame:
                message = TransformStamped(child_frame_id=self._frame(kind))
                message.header.frame_id = self._listed.body_frame
                put_vector(message.transform.translation, mount.body_from_sensor.position.tolist())
                put_quaternion(message.transform.rotation,
                               mount.body_from_sensor.quaternion.tolist())
                yield message

    def _frame(self, kind: str) -> str:
        mount = self._listed.vehicle.mount(kind)
        return self._listed.frame_prefix + mount.link + ('' if mount.is_link_frame else f'_{kind}')

    def _find_next_step(self) -> None:
        self.next_step = min([stream.next_step for stream in self._streams.values()],
                             default=math.inf)
