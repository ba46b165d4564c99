"""The IMU, barometer and pitot tube of an SDF model. Others need what only a world states."""

import re
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import XYZ
from drone_sim.vehicle.element import Element
from drone_sim.vehicle.importers.sdf_model import Model
from drone_sim.vehicle.importers.writing import add, placed
from drone_sim.vehicle.remarks import Remarks, listing

_KINDS = {'imu': 'imu', 'air_pressure': 'barometer', 'air_speed': 'airspeed'}
# For each of our errors: where each axis has its <noise>, and where SDF 1.4 has all three.
_NOISES = {
    'barometer': {'': (['air_pressure/pressure/noise'], '')},
    'airspeed': {'': (['air_speed/pressure/noise'], '')},
    'imu': {'gyro_': ([f'imu/angular_velocity/{axis}/noise' for axis in XYZ], 'imu/noise/rate'),
            'accel_': ([f'imu/linear_acceleration/{axis}/noise' for axis in XYZ],
                       'imu/noise/accel')}}
_SUMMED = {'noise': ('stddev',), 'bias': ('mean', 'bias_mean'), 'bias_stddev': ('bias_stddev',)}
_NOT_SIMULATED = ('dynamic_bias_stddev', 'precision')


def add_sensors(
    robot: ElementTree.Element, model: Model, body: str, remarks: Remarks,
) -> list[ElementTree.Element]:
    """Take the flight controller's own sensor of each kind, and return the others."""
    found, best = [], dict[str, tuple[tuple[bool, bool, bool], Element]]()
    for name, link, scope in model.each('link'):
        sensors = list(link.children('sensor'))
        has_camera = name != body and any('camera' in each.xml.get('type', '') for each in sensors)
        for sensor in sensors:
            kind, given = _KINDS.get(sensor.xml.get('type', ''), ''), sensor.fields()
            found.append((kind, name, link, scope, sensor))
            has_rate = bool(kind) and given.number_or('update_rate', 0) > 0
            rank = (has_camera, bool(re.search('(?i)cam|gimbal', f'{name} {sensor.xml.attrib}')),
                    not has_rate)
            if kind and (kind not in best or rank < best[kind][0]):
                best[kind] = rank, sensor
    # One without a rate is not taken, and nor is a camera's in its place.
    best = {kind: each for kind, each in best.items() if not each[0][-1]}
    others = []
    for kind, name, link, scope, sensor in found:
        if kind not in best or best[kind][1] is not sensor or (
                robot.find(f'drone_sim/{kind}') is not None):
            others.append(sensor.xml)
            continue
        pose = model.pose(name, link).inverse @ model.pose_of(sensor, scope, name)
        is_offset = not np.allclose([*pose.position, pose.rotation.trace()], [0, 0, 0, 3], 0,
                                    1e-12)
        add(add(robot, 'drone_sim', version='1'), kind, link=name,
            rate=sensor.fields().number('update_rate'), **_errors(sensor, kind, remarks),
            **(placed(pose) if is_offset else {}))
    return others


def is_switched_off(noise: ElementTree.Element) -> bool:
    return (noise.get('type') or noise.findtext('type', '')).strip() == 'none'


def _errors(sensor: Element, kind: str, remarks: Remarks) -> dict[str, list[float]]:
    def noise_at(*paths: str) -> Element | None:
        for path in filter(None, paths):
            for noise in sensor.children(path):
                typed = noise.xml if path.endswith('noise') else sensor.xml.find('imu/noise')
                assert typed is not None
                return None if is_switched_off(typed) else noise.fields()
        return None

    def value(noise: Element | None, name: str) -> float:
        return noise.number_or(name, 0.0) if noise else 0.0

    noises = {prefix: [noise_at(path, older) for path in paths]
              for prefix, (paths, older) in _NOISES[kind].items()}
    stated = {name for name in ('bias_mean', *_NOT_SIMULATED) for axes in noises.values()
              for noise in axes if value(noise, name)}
    if 'bias_mean' in stated:
        remarks.notes.append(f"The {kind}'s bias_mean is taken as it is written; Gazebo gives it "
                             'a random sign.')
    if left_out := sorted(stated - {'bias_mean'}):
        remarks.notes.append(f"Of the {kind}'s errors, these are left out: {listing(left_out)}.")
    return {prefix + ours: values for prefix, axes in noises.items()
            for ours, theirs in _SUMMED.items()
            if any(values := [sum(value(noise, name) for name in theirs) for noise in axes])}
