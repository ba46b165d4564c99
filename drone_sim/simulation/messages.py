"""Filling ROS's standard messages from a vehicle. They may be rclpy's, or another library's."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.physics.kernel.vectors import quaternion_product, rotate_back
from drone_sim.physics.models.report import ANGULAR_VELOCITY, ORIENTATION, POSITION, VELOCITY
from drone_sim.quantity import RADPS_PER_RPM, Array
from drone_sim.vehicle import Vehicle

WORLD_FRAME = 'odom'
_BATTERY_RATE_HZ = 10.0

Read = Callable[[str], Any]  # from a tile's field to its value


def put_vector(message: Any, values: Sequence[float]) -> None:
    message.x, message.y, message.z = values


def put_quaternion(message: Any, values: Sequence[float]) -> None:
    message.x, message.y, message.z, message.w = values


def put_odometry(message: Any, report: Any) -> None:
    put_vector(message.pose.pose.position, report[POSITION])
    put_quaternion(message.pose.pose.orientation, report[ORIENTATION])
    put_vector(message.twist.twist.linear, rotate_back(report[ORIENTATION], report[VELOCITY]))
    put_vector(message.twist.twist.angular, report[ANGULAR_VELOCITY])


def put_transform(message: Any, position: Sequence[float], orientation: Sequence[float]) -> None:
    put_vector(message.transform.translation, position)
    put_quaternion(message.transform.rotation, orientation)


class Joints:
    """The angles and speeds of the rotors' joints, and zero for every other movable joint."""

    def __init__(self, vehicle: Vehicle) -> None:
        rotor_on = {rotor.joint: n for n, rotor in enumerate(vehicle.rotors) if rotor.joint}
        self.names = [*rotor_on, *vehicle.locked_joints]
        self._rotors, self._locked = list(rotor_on.values()), [0.0] * len(vehicle.locked_joints)
        self.angles = self.speeds = [0.0] * len(self.names)
        self._time = 0.0

    def turn(self, time: float, rpm: Sequence[float]) -> None:
        self.speeds = [rpm[index] * RADPS_PER_RPM for index in self._rotors] + self._locked
        self.angles = [(angle + speed * (time - self._time)) % math.tau
                       for angle, speed in zip(self.angles, self.speeds, strict=True)]
        self._time = time


def _covariance(noise: list[float]) -> Array:
    return np.diag(np.square(noise)).ravel()


def _describe_imu(message: Any, read: Read) -> None:
    message.angular_velocity_covariance = _covariance(read('imu_gyro_noise'))
    message.linear_acceleration_covariance = _covariance(read('imu_accel_noise'))


def _fill_imu(message: Any, read: Read) -> None:
    put_vector(message.linear_acceleration, read('imu_specific_force'))
    put_vector(message.angular_velocity, read('imu_angular_velocity'))
    put_quaternion(message.orientation,
                   quaternion_product(read('report')[ORIENTATION], read('imu_turn')))


def _describe_magnetometer(message: Any, read: Read) -> None:
    message.magnetic_field_covariance = _covariance(read('magnetometer_noise'))


def _fill_magnetometer(message: Any, read: Read) -> None:
    put_vector(message.magnetic_field, read('magnetometer_field'))


def _describe_barometer(message: Any, read: Read) -> None:
    message.variance = read('barometer_noise')**2


def _fill_barometer(message: Any, read: Read) -> None:
    message.fluid_pressure = read('barometer_pressure')


def _describe_gnss(message: Any, read: Read) -> None:
    message.status.status, message.status.service = (message.status.STATUS_FIX,
                                                     message.status.SERVICE_GPS)
    message.position_covariance = _covariance(read('gnss_noise'))
    message.position_covariance_type = message.COVARIANCE_TYPE_DIAGONAL_KNOWN


def _fill_gnss(message: Any, read: Read) -> None:
    message.latitude, message.longitude = read('gnss_latitude'), read('gnss_longitude')
    message.altitude = read('gnss_altitude')


def _describe_range_finder(message: Any, read: Read) -> None:
    message.radiation_type = message.INFRARED
    message.min_range = read('range_finder_min_range')
    message.max_range = read('range_finder_max_range')
    if hasattr(message, 'variance'):  # Humble's has none.
        message.variance = read('range_finder_noise')**2


def _fill_range_finder(message: Any, read: Read) -> None:
    message.range = read('range_finder_range')


def _describe_battery(message: Any, read: Read) -> None:
    message.capacity = message.design_capacity = read('battery_capacity_ah')
    message.temperature, message.present = math.nan, True
    message.power_supply_status = message.POWER_SUPPLY_STATUS_DISCHARGING


def _fill_battery(message: Any, read: Read) -> None:
    message.voltage, message.percentage = read('battery_voltage'), read('battery_charge')
    message.current = -read('battery_current')  # The message counts charging as positive.
    message.charge = message.percentage * message.capacity


@dataclass(frozen=True)
class SensorMessage:
    topic: str  # which for a sensor is its kind
    type_name: str  # in sensor_msgs
    describe: Callable[[Any, Read], None]  # sets what only changes with the properties
    fill: Callable[[Any, Read], None]

    def frame(self, vehicle: Vehicle) -> str:
        mount = vehicle.mount(self.topic)
        return mount.link + ('' if mount.is_link_frame else f'_{self.topic}')


_SENSORS = (
    SensorMessage('imu', 'Imu', _describe_imu, _fill_imu),
    SensorMessage('magnetometer', 'MagneticField', _describe_magnetometer, _fill_magnetometer),
    SensorMessage('barometer', 'FluidPressure', _describe_barometer, _fill_barometer),
    SensorMessage('gnss', 'NavSatFix', _describe_gnss, _fill_gnss),
    SensorMessage('range_finder', 'Range', _describe_range_finder, _fill_range_finder),
    SensorMessage('battery_state', 'BatteryState', _describe_battery, _fill_battery),
)


def sensors_that_are_on(read: Read, dt: float) -> Iterator[tuple[SensorMessage, float]]:
    """Each with its samples per step."""
    for sensor in _SENSORS:
        rate = (_BATTERY_RATE_HZ * (read('battery_capacity_ah') > 0)
                if sensor.topic == 'battery_state' else read(f'{sensor.topic}_rate'))
        if rate > 0:
            yield sensor, min(rate * dt, 1)
