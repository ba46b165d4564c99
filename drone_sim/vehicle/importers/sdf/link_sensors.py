"""The IMU, barometer and pitot tube of an SDF model. Others need what only a world states."""

import re
from collections import defaultdict
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import XYZ
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope
from drone_sim.vehicle.importers.writing import add, add_entries, placed, update
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_KINDS = {'imu': 'imu', 'air_pressure': 'barometer', 'air_speed': 'airspeed'}
# For each of our errors: where each axis has its <noise>, and where SDF 1.4 has all three.
_NOISES = {
    'barometer': {'': (['air_pressure/pressure/noise'], '')},
    'airspeed': {'': (['air_speed/pressure/noise'], '')},
    'imu': {'gyro_': ([f'imu/angular_velocity/{axis}/noise' for axis in XYZ], 'imu/noise/rate'),
            'accel_': ([f'imu/linear_acceleration/{axis}/noise' for axis in XYZ],
                       'imu/noise/accel')}}
_SUMMED = {'noise': ('stddev',), 'bias': ('mean', 'bias_mean'), 'bias_stddev': ('bias_stddev',)}
_PA_PER_HPA = 100.0  # Gazebo adds a pitot tube's noise to a pressure in hPa.


class Rank(NamedTuple):
    """The lowest is most likely the flight controller's."""

    is_beside_camera: bool
    is_named_for_camera: bool
    lacks_rate: bool


def add_sensors(robot: ElementTree.Element, model: FlatModel, body: str, remarks: Remarks) -> None:
    """Take the flight controller's own sensor of each kind."""
    found: dict[str, list[tuple[Rank, str, Element, Scope, Element]]] = defaultdict(list)
    for name, link, scope in model.named_parts('link'):
        sensors = list(link.children('sensor'))
        has_camera = name != body and any('camera' in sensor.xml.get('type', '')
                                          for sensor in sensors)
        for sensor in sensors:
            if kind := _KINDS.get(sensor.xml.get('type', '')):
                rank = Rank(has_camera,
                            bool(re.search('(?i)cam|gimbal', f'{name} {sensor.xml.attrib}')),
                            sensor.fields().number_or('update_rate', 0) <= 0)
                found[kind].append((rank, name, link, scope, sensor))
    for kind, candidates in found.items():
        candidates.sort(key=lambda candidate: candidate[0])
        (rank, name, link, scope, sensor), *others = candidates
        for *_, other in others:
            other.leave_out()
        # One without a rate is not taken, and nor is a camera's in its place.
        if rank.lacks_rate or robot.find(f'drone_sim/{kind}') is not None:
            sensor.leave_out()
            continue
        pose = model.pose_in_link(sensor, scope, name, link)
        entry = add(add_entries(robot), kind, link=name,
                    rate=sensor.fields().number('update_rate'), **_errors(sensor, kind, remarks))
        if not np.allclose([*pose.position, pose.rotation.trace()], [0, 0, 0, 3], 0, 1e-12):
            update(entry, **placed(pose))
        if kind == 'barometer':
            for settings in sensor.children('air_pressure'):
                if altitude := settings.fields().number_or('reference_altitude', 0):
                    update(entry, reference_altitude=altitude)


def is_switched_off(noise: Element) -> bool:
    """If so, nothing in it counts."""
    is_off = (noise.xml.get('type') or noise.xml.findtext('type', '')).strip() == 'none'
    if is_off:
        noise.skip()
    return is_off


def _errors(sensor: Element, kind: str, remarks: Remarks) -> dict[str, list[float]]:
    def noise_at(*paths: str) -> Element | None:
        for path in filter(None, paths):
            for noise in sensor.children(path):
                typed = noise if path.endswith('noise') else next(sensor.children('imu/noise'))
                return None if is_switched_off(typed) else noise.fields()
        return None

    def value(noise: Element | None, name: str) -> float:
        scale = _PA_PER_HPA if kind == 'airspeed' else 1.0
        return scale * noise.number_or(name, 0.0) if noise else 0.0

    noises = {prefix: [noise_at(path, older) for path in paths]
              for prefix, (paths, older) in _NOISES[kind].items()}
    if any(value(noise, 'bias_mean') for axes in noises.values() for noise in axes):
        remarks.notes.append(f"The {kind}'s bias_mean is taken as it is written; Gazebo gives it "
                             'a random sign.')
    errors = {}
    for prefix, axes in noises.items():
        for ours, theirs in _SUMMED.items():
            values = [sum(value(noise, name) for name in theirs) for noise in axes]
            if any(values):
                errors[prefix + ours] = values
    return errors
