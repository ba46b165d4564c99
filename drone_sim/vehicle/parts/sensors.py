"""The sensors that a description can mount, and their constants."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from drone_sim.quantity import FINITE, FRACTION, NOT_NEGATIVE, POSITIVE, XYZ, Quantity, Range
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

SENSORS = ('imu', 'magnetometer', 'barometer', 'gnss', 'range_finder', 'airspeed',
           'motion_capture', 'optical_flow')
# Such a name can be part of a topic, a frame and a property.
ROS_NAME = re.compile('[A-Za-z](_?[A-Za-z0-9]){0,60}')
ROS_NAME_REMEDY = 'use up to 60 letters, digits and single underscores, and begin with a letter.'

# Those that a description doesn't state.
_PROPERTIES = ('specific_force', 'angular_velocity', 'field', 'pressure', 'latitude', 'longitude',
               'altitude', 'velocity', 'range', 'failed', 'frozen', 'jump', 'gyro_jump',
               'accel_jump')


@dataclass(frozen=True, eq=False)
class Sensor:
    kind: str
    link: str
    body_from_sensor: Pose
    is_link_frame: bool  # or else the sensor is offset from its link, and needs its own frame
    name: str = ''
    is_first: bool = True  # of its kind

    @property
    def prefixes(self) -> tuple[str, ...]:
        """What its properties begin with. The kind alone means the first."""
        if not self.name:
            return (self.kind,)
        named = f'{self.kind}.{self.name}'
        return (self.kind, named) if self.is_first else (named,)

    @property
    def frame(self) -> str:
        return self.link if self.is_link_frame else (
            f'{self.link}_{self.prefixes[0].replace(".", "_")}')


def read_name(element: Element, taken: Collection[str] = ()) -> str:
    if 'name' not in element:
        return ''
    name = element.text('name')
    if not ROS_NAME.fullmatch(name):
        raise element.error(f'the name "{name[:80]}" is not a ROS name; {ROS_NAME_REMEDY}')
    if name in _PROPERTIES or name in taken:
        raise element.error(f'the name "{name}" is taken by a property; choose another.')
    return name


def read_sensor(element: Element, tree: Tree, is_first: bool) -> Sensor:
    sensor = Sensor(element.xml.tag, element.text('link'), element.link_pose(tree.body_from_link),
                    'xyz' not in element and 'rpy' not in element, read_name(element), is_first)
    return sensor if 'rpy' in element else _aimed(sensor)


def default_sensor(kind: str, body_frame: str) -> Sensor:
    return _aimed(Sensor(kind, body_frame, Pose(), is_link_frame=True))


def _aimed(sensor: Sensor) -> Sensor:
    """ROS has a range finder look along its x. On a link whose x isn't downward, it is turned."""
    if sensor.kind != 'range_finder' or sensor.body_from_sensor.rotation[2, 0] <= -0.5:
        return sensor
    downward = Pose(rotation_from_rpy(np.array([0, math.pi / 2, 0])))
    return replace(sensor, body_from_sensor=sensor.body_from_sensor @ downward,
                   is_link_frame=False)


def timing_constants(kind: str) -> tuple[Quantity, Quantity]:
    """Those that every sensor has."""
    return (Quantity(f'{kind}.rate', 'Hz', 'Samples per second, at most one per step; 0 is off',
                     NOT_NEGATIVE, required=True),
            Quantity(f'{kind}.delay', 's', 'Age of a sample when it arrives', NOT_NEGATIVE))


def error_constants(
    prefix: str, unit: str, components: tuple[str, ...] = (),
) -> Iterator[Quantity]:
    """A sensor's noise, bias and bias_stddev. Their names begin with `prefix`, such as 'uwb.'."""
    for name, meaning, valid in (
        ('noise', 'Standard deviation of the white noise in each sample', NOT_NEGATIVE),
        ('bias', 'Constant error', FINITE),
        ('bias_stddev', 'Standard deviation of a further constant error, drawn from the seed',
         NOT_NEGATIVE),
    ):
        yield Quantity(prefix + name, unit, meaning, valid, components)


def _drift(prefix: str, unit: str) -> Quantity:
    return Quantity(f'{prefix}drift', unit, 'Standard deviation of an error that wanders slowly',
                    NOT_NEGATIVE, XYZ)


def _densities(prefix: str, unit: str, components: tuple[str, ...] = XYZ) -> Iterator[Quantity]:
    yield Quantity(f'{prefix}noise_density', f'{unit}/√Hz', 'More white noise; in each sample, '
                   'this times √rate', NOT_NEGATIVE, components)
    yield Quantity(f'{prefix}random_walk', f'{unit}/√s', 'An error that wanders off; after a time '
                   't, its standard deviation is this times √t', NOT_NEGATIVE, components)


def _imu_errors(prefix: str, unit: str) -> Iterator[Quantity]:
    yield from error_constants(prefix, unit, XYZ)
    yield from _densities(prefix, unit)
    yield _drift(prefix, unit)
    yield Quantity(f'{prefix}vibration', unit, 'Root mean square of what the rotors add in hover',
                   NOT_NEGATIVE, XYZ)
    yield Quantity(f'{prefix}range', unit, 'Readings are clipped to plus or minus this; 0 is '
                   'no limit', NOT_NEGATIVE)


SENSOR_CONSTANTS = tuple(replace(constant, per_part=True) for constant in (
    *(constant for kind in SENSORS for constant in timing_constants(kind)),
    *(Quantity(f'{kind}.drift_time', 's', 'Correlation time of the drift', POSITIVE, default=100)
      for kind in ('imu', 'gnss')),
    *_imu_errors('imu.gyro_', 'rad/s'),
    *_imu_errors('imu.accel_', 'm/s²'),
    Quantity('magnetometer.earth_field', 'T', "The Earth's field: east, north and up",
             Range(-1e-3, 1e-3), XYZ),
    *error_constants('magnetometer.', 'T', XYZ),
    *_densities('magnetometer.', 'T'),
    *error_constants('barometer.', 'Pa'),
    *_densities('barometer.', 'Pa', ()),
    Quantity('barometer.reference_altitude', 'm',
             'Altitude that it takes z = 0 to have; 0 is atmosphere.elevation',
             Range(-1000, 20000)),
    Quantity('gnss.home_latitude', 'deg', "Latitude of the world's origin", Range(-89, 89),
             required=True),
    Quantity('gnss.home_longitude', 'deg', "Longitude of the world's origin", Range(-180, 180),
             required=True),
    *error_constants('gnss.', 'm', XYZ),
    _drift('gnss.', 'm'),
    Quantity('gnss.velocity_noise', 'm/s', 'Standard deviation of the white noise in the velocity',
             NOT_NEGATIVE, XYZ),
    Quantity('range_finder.min_range', 'm', 'Anything nearer reads as -infinity', NOT_NEGATIVE),
    Quantity('range_finder.max_range', 'm', 'Anything further reads as infinity', NOT_NEGATIVE,
             required=True),
    *error_constants('range_finder.', 'm'),
    *error_constants('airspeed.', 'Pa'),
    *(Quantity(f'{kind}.orientation_noise', 'rad', 'Standard deviation of the white noise in the '
               "orientation, about the world's axes", NOT_NEGATIVE, XYZ)
      for kind in ('imu', 'motion_capture')),
    *error_constants('motion_capture.', 'm', XYZ),
    Quantity('motion_capture.dropout', '1', 'Share of the time in which the markers are lost',
             FRACTION),
    Quantity('motion_capture.dropout_time', 's', 'Length of one dropout; 0 is one sample',
             NOT_NEGATIVE),
    # The PMW3901's, as PX4's driver quotes its data sheet. The 30 m is that driver's own.
    Quantity('optical_flow.min_range', 'm', 'The quality is 0 this near, and full from twice as '
             'far', NOT_NEGATIVE, default=0.08),
    Quantity('optical_flow.max_range', 'm', 'The quality is 0 this far, and full up to half as '
             'far', POSITIVE, default=30),
    Quantity('optical_flow.max_flow', 'rad/s', 'The quality is 0 at this flow, and full up to '
             'half of it', POSITIVE, default=7.4),
    Quantity('optical_flow.min_light', '1', 'The quality is 0 in this light, and full from twice '
             'as much; 0 needs none', NOT_NEGATIVE, default=0.05),
    Quantity('optical_flow.texture', '1', 'How much the surface shows to track, as a factor of '
             'the quality; 0 is none', FRACTION, default=1),
    *error_constants('optical_flow.', 'rad/s', ('x', 'y')),
    *error_constants('optical_flow.gyro_', 'rad/s', XYZ),
))
