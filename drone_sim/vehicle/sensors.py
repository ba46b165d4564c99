"""The sensors that a description can mount, and their constants."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, XYZ, Quantity, Range
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.pose import Pose, rotation_from_rpy
from drone_sim.vehicle.tree import Tree

SENSORS = ('imu', 'magnetometer', 'barometer', 'gnss', 'range_finder')
MOUNT_ATTRIBUTES = ('link', 'xyz', 'rpy')


@dataclass(frozen=True, eq=False)
class Mount:
    link: str
    body_from_sensor: Pose
    is_link_frame: bool  # or else the sensor is offset from its link, and needs its own frame


def read_mount(element: Element, tree: Tree) -> Mount:
    mount = Mount(element.text('link'), element.link_pose(tree.body_from_link),
                  is_link_frame='xyz' not in element and 'rpy' not in element)
    return mount if 'rpy' in element else _aimed(element.xml.tag, mount)


def default_mount(kind: str, body_frame: str) -> Mount:
    return _aimed(kind, Mount(body_frame, Pose(), is_link_frame=True))


def _aimed(kind: str, mount: Mount) -> Mount:
    """ROS has a range finder look along its x. On a link whose x isn't downward, it is turned."""
    if kind != 'range_finder' or mount.body_from_sensor.rotation[2, 0] <= -0.5:
        return mount
    downward = Pose(rotation_from_rpy(np.array([0, math.pi / 2, 0])))
    return Mount(mount.link, mount.body_from_sensor @ downward, is_link_frame=False)


def _errors(prefix: str, unit: str, components: tuple[str, ...] = ()) -> Iterator[Quantity]:
    for name, meaning, valid in (
        ('noise', 'Standard deviation of the white noise in each sample', NOT_NEGATIVE),
        ('bias', 'Constant error', FINITE),
        ('bias_stddev', 'Standard deviation of a further constant error, drawn from the seed',
         NOT_NEGATIVE),
    ):
        yield Quantity(prefix + name, unit, meaning, valid, components)


SENSOR_CONSTANTS = (
    *(Quantity(f'{kind}.rate', 'Hz', 'Samples per second, at most one per step; 0 is off',
               NOT_NEGATIVE) for kind in SENSORS),
    *_errors('imu.gyro_', 'rad/s', XYZ),
    *_errors('imu.accel_', 'm/s²', XYZ),
    Quantity('magnetometer.earth_field', 'T', "The Earth's field: east, north and up",
             Range(-1e-3, 1e-3), XYZ),
    *_errors('magnetometer.', 'T', XYZ),
    *_errors('barometer.', 'Pa'),
    Quantity('gnss.home_latitude', 'deg', "Latitude of the world's origin", Range(-89, 89)),
    Quantity('gnss.home_longitude', 'deg', "Longitude of the world's origin", Range(-180, 180)),
    *_errors('gnss.', 'm', XYZ),
    Quantity('range_finder.min_range', 'm', 'Anything nearer reads as -infinity', NOT_NEGATIVE),
    Quantity('range_finder.max_range', 'm', 'Anything further reads as infinity', NOT_NEGATIVE),
    *_errors('range_finder.', 'm'),
)
