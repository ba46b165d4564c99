"""A vehicle's sensors and its battery."""

import itertools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from drone_sim.kernel.vectors import quaternion_product
from drone_sim.messages.motion import WORLD_FRAME, put_quaternion, put_vector
from drone_sim.quantity import Array
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle.parts.sensors import Sensor, default_sensor
from drone_sim.vehicle.pose import Pose

_BATTERY_RATE_HZ = 10.0

Read = Callable[[str], Any]  # from the last word of one sensor's field to its value
Fill = Callable[[Any, Read], None]


def is_missing(reading: float | list[float]) -> bool:
    """As that of a failed sensor is."""
    return math.isnan(reading[0] if isinstance(reading, list) else reading)


def _covariance(noise: list[float]) -> Array:
    return np.diag(np.square(noise)).ravel()


def _describe_imu(message: Any, read: Read) -> None:
    message.angular_velocity_covariance = _covariance(read('gyro_noise'))
    message.linear_acceleration_covariance = _covariance(read('accel_noise'))


def imu_numbers(read: Read) -> list[float]:
    return [*quaternion_product(read('orientation'), read('body_from_sensor')),
            *read('angular_velocity'), *read('specific_force')]


def put_imu(message: Any, numbers: list[float]) -> None:
    put_quaternion(message.orientation, numbers[:4])
    put_vector(message.angular_velocity, numbers[4:7])
    put_vector(message.linear_acceleration, numbers[7:])


def _fill_imu(message: Any, read: Read) -> None:
    put_imu(message, imu_numbers(read))


def _describe_magnetometer(message: Any, read: Read) -> None:
    message.magnetic_field_covariance = _covariance(read('noise'))


def _fill_magnetometer(message: Any, read: Read) -> None:
    put_vector(message.magnetic_field, read('field'))


def _describe_pressure(message: Any, read: Read) -> None:
    message.variance = read('noise')**2


def _fill_pressure(message: Any, read: Read) -> None:
    message.fluid_pressure = read('pressure')


def _fill_airspeed(message: Any, read: Read) -> None:
    message.twist.linear.x = read('indicated')


def _describe_gnss(message: Any, read: Read) -> None:
    message.status.service = message.status.SERVICE_GPS
    message.position_covariance = _covariance(read('noise')) + _covariance(read('drift'))
    message.position_covariance_type = message.COVARIANCE_TYPE_DIAGONAL_KNOWN


def _fill_gnss(message: Any, read: Read) -> None:
    message.latitude, message.longitude = read('latitude'), read('longitude')
    message.altitude, status = read('altitude'), message.status
    status.status = status.STATUS_NO_FIX if math.isnan(message.altitude) else status.STATUS_FIX


def _describe_gnss_velocity(message: Any, _: Read) -> None:
    message.header.frame_id = WORLD_FRAME


def _fill_gnss_velocity(message: Any, read: Read) -> None:
    put_vector(message.twist.linear, read('velocity'))


def _describe_range_finder(message: Any, read: Read) -> None:
    message.radiation_type = message.INFRARED
    message.min_range = read('min_range')
    message.max_range = read('max_range')
    if hasattr(message, 'variance'):  # Humble's has none.
        message.variance = read('noise')**2


def _fill_range_finder(message: Any, read: Read) -> None:
    message.range = read('range')


def _describe_battery(message: Any, read: Read) -> None:
    message.capacity = message.design_capacity = read('capacity_ah')
    message.temperature, message.present = math.nan, True
    message.power_supply_status = message.POWER_SUPPLY_STATUS_DISCHARGING


def _fill_battery(message: Any, read: Read) -> None:
    message.voltage, message.percentage = read('voltage'), read('charge')
    message.current = -read('current')  # The message counts charging as positive.
    message.charge = message.percentage * message.capacity


# By kind, and by what follows the sensor's name in the topic: the type, what only changes with the
# properties, each sample, and the reading without which there is no message.
_MESSAGES: dict[str, dict[str, tuple[str, Fill, Fill, str]]] = {
    'imu': {'': ('sensor_msgs/Imu', _describe_imu, _fill_imu, 'angular_velocity')},
    'magnetometer': {
        '': ('sensor_msgs/MagneticField', _describe_magnetometer, _fill_magnetometer, 'field')},
    'barometer': {
        '': ('sensor_msgs/FluidPressure', _describe_pressure, _fill_pressure, 'pressure')},
    'gnss': {'': ('sensor_msgs/NavSatFix', _describe_gnss, _fill_gnss, ''),
             '/velocity': ('geometry_msgs/TwistStamped', _describe_gnss_velocity,
                           _fill_gnss_velocity, 'velocity')},
    'range_finder': {
        '': ('sensor_msgs/Range', _describe_range_finder, _fill_range_finder, 'range')},
    'airspeed': {
        '': ('sensor_msgs/FluidPressure', _describe_pressure, _fill_pressure, 'pressure'),
        '/velocity': ('geometry_msgs/TwistStamped', lambda *_: None, _fill_airspeed, 'pressure')},
}


@dataclass(frozen=True)
class SensorSource:
    """What fills the messages of one topic."""

    topic: str
    sensor: Sensor
    samples_per_step: float
    read: Read
    type_name: str
    describe: Fill
    fill: Fill
    reading: str = ''

    @property
    def is_silent(self) -> bool:
        return bool(self.reading) and is_missing(self.read(self.reading))


def _reader(handle: VehicleHandle, kind: str, index: int) -> Read:
    return lambda name: (handle.field(name) if name == 'orientation'
                         else handle.field(f'{kind}.{name}')[index])


def sensors_that_are_on(handle: VehicleHandle) -> Iterator[SensorSource]:
    dt = handle.batch.dt
    for kind, messages in _MESSAGES.items():
        for index, rate in enumerate(handle.field(f'{kind}.rate')):
            if rate > 0:
                sensor = handle.vehicle.sensors_of(kind)[index]
                for prefix, suffix in itertools.product(sensor.prefixes, messages):
                    yield SensorSource(prefix.replace('.', '/') + suffix, sensor,
                                       min(rate * dt, 1), _reader(handle, kind, index),
                                       *messages[suffix])
    if handle.field('battery_capacity_ah') > 0:
        yield SensorSource('battery_state', default_sensor('battery', handle.vehicle.body_frame),
                           min(_BATTERY_RATE_HZ * dt, 1),
                           lambda name: handle.field(f'battery_{name}'),
                           'sensor_msgs/BatteryState', _describe_battery, _fill_battery)


def static_frames(handle: VehicleHandle) -> dict[str, tuple[str, Pose]]:
    """The parent and the pose of each frame that a sensor has besides its link's, by its name."""
    vehicle = handle.vehicle
    mounts = {each.sensor.frame: (each.sensor.link, each.sensor.body_from_sensor)
              for each in sensors_that_are_on(handle) if not each.sensor.is_link_frame}
    mounts |= {each.frame: (each.link, each.body_from_frame) for each in vehicle.optics}
    return {frame: vehicle.linkage.mount(link, vehicle.body_frame, pose)
            for frame, (link, pose) in mounts.items()}
