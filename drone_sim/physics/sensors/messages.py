"""How a sensor declares its ROS messages, and those of the built-in sensors. It needs no ROS."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

WORLD_FRAME = 'odom'  # In a sensor's header, the node puts its own world_frame for this.

# From the last word of one of a sensor's properties to its value: a float, or a list of
# components. `orientation` gives the quaternion from the sensor's frame to the world.
Read = Callable[[str], Any]
# A message's fields by name. One that is a message itself is a dict too; a vector or a quaternion
# may be the list of its components. A field that is left out stays empty.
Fields = Mapping[str, Any]


@dataclass(frozen=True)
class Message:
    """One topic of a sensor. Its header gets the sample's time and the sensor's frame."""

    type_name: str  # such as sensor_msgs/Range
    # The fields of one sample, the same ones each time; or None if it gives no message.
    sample: Callable[[Read], Fields | None]
    # The fields that only change with the sensor's writable properties.
    constants: Callable[[Read], Fields] = lambda _: {}
    suffix: str = ''  # what follows the sensor's name in the topic, such as /velocity
    definition: str = ''  # the text of its .msg file, for a bag, unless the type comes with ROS
    # Whether it is sent at all, from the sensor's writable properties.
    applies: Callable[[Read], bool] = lambda _: True


# Constants of sensor_msgs.
_STATUS_NO_FIX, _STATUS_FIX, _SERVICE_GPS, _COVARIANCE_TYPE_DIAGONAL_KNOWN = -1, 0, 1, 2
_INFRARED = 1
_NOT_MEASURED = [-1.0, *[0.0] * 8]  # as a covariance, by REP 145

_IMU_ERRORS = tuple(f'{part}_{error}' for part in ('gyro', 'accel')
                    for error in ('total_noise', 'bias', 'bias_stddev', 'drift', 'random_walk',
                                  'vibration'))


def is_missing(reading: float | list[float]) -> bool:
    """As that of a failed sensor is."""
    return math.isnan(reading[0] if isinstance(reading, list) else reading)


def _covariance(*deviations: list[float]) -> list[float]:
    """Of the sum of independent errors, row by row."""
    x, y, z = (sum(error[axis] * error[axis] for error in deviations) for axis in range(3))
    return [x, 0.0, 0.0, 0.0, y, 0.0, 0.0, 0.0, z]


def _reading_as(field: str, word: str) -> Callable[[Read], Fields | None]:
    def sample(read: Read) -> Fields | None:
        reading = read(word)
        return None if is_missing(reading) else {field: reading}

    return sample


def _gives_orientation(read: Read) -> bool:
    """The truth would hand an estimator the answer, so only an ideal IMU gives it."""
    return any(read('orientation_noise')) or not any(any(read(word)) for word in _IMU_ERRORS)


def _imu(read: Read) -> Fields | None:
    rate = read('angular_velocity')
    if is_missing(rate):
        return None
    return {'angular_velocity': rate, 'linear_acceleration': read('specific_force')}


def _imu_with_orientation(read: Read) -> Fields | None:
    fields = _imu(read)
    return fields and {'orientation': read('orientation'), **fields}


def _imu_constants(read: Read, orientation_covariance: list[float]) -> Fields:
    return {'orientation': (0.0, 0.0, 0.0, 1.0), 'orientation_covariance': orientation_covariance,
            'angular_velocity_covariance': _covariance(read('gyro_total_noise')),
            'linear_acceleration_covariance': _covariance(read('accel_total_noise'))}


def _captured_pose(read: Read) -> Fields | None:
    pose = read('pose')
    return None if is_missing(pose) else {'pose': {'position': pose[:3], 'orientation': pose[3:]}}


def _in_world(_: Read) -> Fields:
    return {'header': {'frame_id': WORLD_FRAME}}


def _gnss_fix(read: Read) -> Fields:
    altitude = read('altitude')
    status = _STATUS_NO_FIX if is_missing(altitude) else _STATUS_FIX
    return {'latitude': read('latitude'), 'longitude': read('longitude'), 'altitude': altitude,
            'status': {'status': status, 'service': _SERVICE_GPS}}


def _gnss_constants(read: Read) -> Fields:
    return {'position_covariance': _covariance(read('noise'), read('drift')),
            'position_covariance_type': _COVARIANCE_TYPE_DIAGONAL_KNOWN}


def _gnss_velocity(read: Read) -> Fields | None:
    velocity = read('velocity')
    return None if is_missing(velocity) else {'twist': {'linear': velocity}}


def _range_constants(read: Read) -> Fields:
    return {'radiation_type': _INFRARED, 'min_range': read('min_range'),
            'max_range': read('max_range'), 'variance': read('noise')**2}


def _indicated_airspeed(read: Read) -> Fields | None:
    if is_missing(read('pressure')):
        return None
    return {'twist': {'linear': {'x': read('indicated')}}}


def _flow(read: Read) -> Fields | None:
    """The message has no room for the quality, so a flow that means nothing is not sent."""
    return {'vector': [*read('flow'), 0.0]} if read('quality') > 0 else None


_PRESSURE = Message('sensor_msgs/FluidPressure', _reading_as('fluid_pressure', 'pressure'),
                    lambda read: {'variance': read('noise')**2})

IMU_MESSAGES = (
    Message('sensor_msgs/Imu', _imu_with_orientation,
            lambda read: _imu_constants(read, _covariance(read('orientation_noise'))),
            applies=_gives_orientation),
    Message('sensor_msgs/Imu', _imu, lambda read: _imu_constants(read, _NOT_MEASURED),
            applies=lambda read: not _gives_orientation(read)))
MAGNETOMETER_MESSAGES = (
    Message('sensor_msgs/MagneticField', _reading_as('magnetic_field', 'field'),
            lambda read: {'magnetic_field_covariance': _covariance(read('total_noise'))}),)
BAROMETER_MESSAGES = (
    replace(_PRESSURE, constants=lambda read: {'variance': read('total_noise')**2}),)
GNSS_MESSAGES = (
    Message('sensor_msgs/NavSatFix', _gnss_fix, _gnss_constants),
    Message('geometry_msgs/TwistStamped', _gnss_velocity, _in_world, suffix='/velocity'))
RANGE_FINDER_MESSAGES = (
    Message('sensor_msgs/Range', _reading_as('range', 'range'), _range_constants),)
AIRSPEED_MESSAGES = (
    _PRESSURE, Message('geometry_msgs/TwistStamped', _indicated_airspeed, suffix='/velocity'))
MOTION_CAPTURE_MESSAGES = (Message('geometry_msgs/PoseStamped', _captured_pose, _in_world),)
OPTICAL_FLOW_MESSAGES = (
    Message('geometry_msgs/Vector3Stamped', _flow),
    Message('geometry_msgs/Vector3Stamped', _reading_as('vector', 'angular_velocity'),
            suffix='/angular_velocity'),
    Message('std_msgs/Float64', _reading_as('data', 'quality'), suffix='/quality'))
