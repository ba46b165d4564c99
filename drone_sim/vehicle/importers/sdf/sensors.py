"""Gazebo's sensors, from SDF; and the cameras and lidars of a URDF's <gazebo> blocks.

Those that need what only a world states, such as a GNSS receiver, are left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import XYZ
from drone_sim.vehicle.importers.reading import left_out_if_wrong
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope, stated_pose
from drone_sim.vehicle.importers.writing import Value, add, add_entries, new, placed, update
from drone_sim.vehicle.optics.reader import read_optic
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, MAX_OPTICS
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.tree import Tree, read_tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_Rank = tuple[bool, bool, bool]  # The lowest is most likely the flight controller's.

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
_IMAGES = {'camera': 'color', 'depth_camera': 'depth', 'segmentation': 'label',
           'segmentation_camera': 'label',
           **dict.fromkeys(('depth', 'rgbd', 'rgbd_camera'), 'depth color')}
_OPTIC_TYPES = {**dict.fromkeys(_IMAGES, 'camera'),
                **dict.fromkeys(('lidar', 'gpu_lidar', 'ray', 'gpu_ray'), 'lidar')}
_USUAL_RATE_HZ = {'camera': 30.0, 'lidar': 10.0}


def add_sensors(robot: ElementTree.Element, model: FlatModel, body: str, remarks: Remarks) -> None:
    """Take the flight controller's own sensor of each kind."""
    found: dict[str, list[tuple[_Rank, str, Element, Scope, Element]]] = defaultdict(list)
    for name, link, scope in model.named_parts('link'):
        sensors = list(link.children('sensor'))
        has_camera = name != body and any('camera' in sensor.xml.get('type', '')
                                          for sensor in sensors)
        for sensor in sensors:
            if kind := _KINDS.get(sensor.xml.get('type', '')):
                named_for_camera = bool(re.search('(?i)cam|gimbal', f'{name} {sensor.xml.attrib}'))
                lacks_rate = sensor.fields().number_or('update_rate', 0) <= 0
                rank = has_camera, named_for_camera, lacks_rate
                found[kind].append((rank, name, link, scope, sensor))
    for kind, candidates in found.items():
        candidates.sort(key=lambda candidate: candidate[0])
        ((*_, lacks_rate), name, link, scope, sensor), *others = candidates
        for *_, other in others:
            other.leave_out()
        # One without a rate is not taken, and nor is a camera's in its place.
        if lacks_rate or robot.find(f'drone_sim/{kind}') is not None:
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


def _is_switched_off(noise: Element) -> bool:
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
                return None if _is_switched_off(typed) else noise.fields()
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


def add_optics(robot: ElementTree.Element, model: FlatModel, remarks: Remarks) -> None:
    found = []
    for name, link, scope in model.named_parts('link'):
        for sensor in _optics_of(link):
            with left_out_if_wrong(sensor, remarks, ''):
                found.append((sensor, name, model.pose_in_link(sensor, scope, name, link)))
    if found:
        tree = read_tree(Element(robot, found[0][0].place), Remarks())
        if entries := list(_entries(robot, tree, found, remarks)):
            add_entries(robot).extend(entry.xml for entry in entries)


def read_gazebo_blocks(robot: Element, tree: Tree, remarks: Remarks) -> list[Element]:
    """The URDF stays as it is, for Gazebo to read too."""
    found = []
    for block in robot.children('gazebo[@reference]'):
        for sensor in _optics_of(block):
            with left_out_if_wrong(sensor, remarks, ''):
                found.append((sensor, block.xml.attrib['reference'].strip(),
                              stated_pose(sensor, remarks)))
    return list(_entries(robot.xml, tree, found, remarks))


def _optics_of(holder: Element) -> list[Element]:
    return [sensor for sensor in holder.children('sensor')
            if sensor.xml.get('type') in _OPTIC_TYPES]


def _entries(
    robot: ElementTree.Element, tree: Tree, found: list[tuple[Element, str, Pose]],
    remarks: Remarks,
) -> Iterator[Element]:
    stated = {entry.get('name') for entry in robot.iterfind('drone_sim/*')
              if entry.tag in _USUAL_RATE_HZ}
    names = set(stated)
    for sensor, link, pose in found:
        kind = _OPTIC_TYPES[sensor.xml.attrib['type']]
        words = re.findall('[A-Za-z0-9]+', sensor.xml.get('name', '')[:50])
        name = base = re.sub('^(?![A-Za-z])', f'{kind}_', '_'.join(words)).rstrip('_')
        if name in stated:  # The user's own entry takes its place.
            sensor.skip()
            continue
        for number in range(2, len(names) + 2):
            name = f'{base}_{number}' if name in names else name
        with left_out_if_wrong(sensor, remarks, ''):
            if len(names) >= MAX_OPTICS:
                raise sensor.error(f'the limit is {MAX_OPTICS} cameras and lidars.')
            values = (_camera if kind == 'camera' else _lidar)(sensor)
            rate = _number(sensor, 'update_rate', 0) or _USUAL_RATE_HZ[kind]
            entry = Element(new(kind, name=name, link=link, rate=rate, **placed(pose), **values),
                            sensor.place)
            read_optic(entry, tree)
            names.add(name)
            yield entry


def _number(sensor: Element, path: str, default: float) -> float:
    above, _, name = path.rpartition('/')
    fields = next(sensor.children(above), None) if above else sensor
    return fields.fields().number_or(name, default) if fields else default


def _noise(sensor: Element, within: str) -> dict[str, float]:
    path = f'{within}/noise'
    if any(map(_is_switched_off, sensor.children(path))):
        return {}
    return {'noise': _number(sensor, f'{path}/stddev', 0),
            'bias': _number(sensor, f'{path}/mean', 0)}


def _mask(sensor: Element, within: str) -> dict[str, float]:
    mask = _number(sensor, f'{within}/visibility_mask', ALL_VISIBLE)
    return {} if mask == ALL_VISIBLE else {'visibility_mask': mask}


def _camera(sensor: Element) -> dict[str, Value]:
    images = _IMAGES[sensor.xml.attrib['type']]
    has_depth = 'depth' in images
    clip = 'camera/depth_camera/clip' if has_depth else 'camera/clip'
    near, far = (_number(sensor, f'{clip}/{end}', _number(sensor, f'camera/clip/{end}', usual))
                 for end, usual in (('near', 0.1), ('far', 100)))
    return {'images': images, 'width': _number(sensor, 'camera/image/width', 320),
            'height': _number(sensor, 'camera/image/height', 240),
            'horizontal_fov': _number(sensor, 'camera/horizontal_fov', 1.047),
            'min_range': near, 'max_range': far,
            **(_noise(sensor, 'camera') if has_depth else {}), **_mask(sensor, 'camera')}


def _lidar(sensor: Element) -> dict[str, Value]:
    tag = 'ray' if sensor.xml.find('ray') is not None else 'lidar'
    values: dict[str, Value] = {'min_range': _number(sensor, f'{tag}/range/min', 0),
                                'max_range': _number(sensor, f'{tag}/range/max', 0),
                                **_noise(sensor, tag), **_mask(sensor, tag)}
    for direction, count, usual in (('horizontal', 'columns', 640), ('vertical', 'rows', 1)):
        scan = f'{tag}/scan/{direction}'
        values[count] = round(_number(sensor, f'{scan}/samples', usual)
                              * (_number(sensor, f'{scan}/resolution', 1) or 1)) or 1
        values[direction] = [_number(sensor, f'{scan}/{end}_angle', 0) for end in ('min', 'max')]
    return values
