"""Gazebo's sensors, from SDF; and the cameras and lidars of a URDF's <gazebo> blocks.

Those that need what only a world states, such as a GNSS receiver, are left out.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from drone_sim.quantity import POSITIVE, XYZ
from drone_sim.vehicle.importers.reading import left_out_if_wrong
from drone_sim.vehicle.importers.sdf.flat_model import FlatModel, Scope, stated_pose
from drone_sim.vehicle.importers.sdf.lenses import peek_number, pinhole_lens, wide_lens
from drone_sim.vehicle.importers.sdf.optical_flow import add_optical_flow
from drone_sim.vehicle.importers.writing import Value, add, add_entries, new, placed, update
from drone_sim.vehicle.optics.files import portable_address
from drone_sim.vehicle.optics.reader import read_optic
from drone_sim.vehicle.optics.stereo import left_from_right, why_no_pair
from drone_sim.vehicle.parts.optics import ALL_VISIBLE, MAX_OPTICS, Optic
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
_WIDE_ANGLE_TYPES = ('wideanglecamera', 'wide_angle_camera')
_IMAGES = {**dict.fromkeys(('camera', 'multicamera', *_WIDE_ANGLE_TYPES), 'color'),
           'depth_camera': 'depth', 'segmentation': 'label', 'segmentation_camera': 'label',
           **dict.fromkeys(('depth', 'rgbd', 'rgbd_camera'), 'depth color')}
_OPTIC_TYPES = {**dict.fromkeys(_IMAGES, 'camera'),
                **dict.fromkeys(('lidar', 'gpu_lidar', 'ray', 'gpu_ray'), 'lidar')}
_USUAL_RATE_HZ = {'camera': 30.0, 'lidar': 10.0}
_BASELINE_TOLERANCE = 0.05  # as a share of the stated baseline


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
    add_optical_flow(robot, model, remarks)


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


@dataclass(frozen=True)
class _Found:
    """A lidar, or one of a sensor's cameras."""

    sensor: Element
    link: str
    pose: Pose
    source: Path  # the file that it is written in
    camera: Element | None = None  # of a multicamera

    @property
    def name(self) -> str:
        name = self.sensor.xml.get('name', '')[:50]
        return f'{name} {self.camera.xml.get("name", "")[:50]}' if self.camera else name


def add_optics(robot: ElementTree.Element, model: FlatModel, remarks: Remarks) -> None:
    found = []
    for name, link, scope in model.named_parts('link'):
        for sensor in _optics_of(link):
            with left_out_if_wrong(sensor, remarks, ''):
                pose = model.pose_in_link(sensor, scope, name, link)
                found += _parts(_Found(sensor, name, pose, scope.source), remarks)
    if found:
        tree = read_tree(Element(robot, found[0].sensor.place), Remarks())
        if entries := _entries(robot, tree, found, remarks):
            add_entries(robot).extend(entry.xml for entry in entries)


def read_gazebo_blocks(robot: Element, tree: Tree, remarks: Remarks) -> list[Element]:
    """The URDF stays as it is, for Gazebo to read too, but for the address of a scan pattern."""
    found = []
    for block in robot.children('gazebo[@reference]'):
        for sensor in _optics_of(block):
            with left_out_if_wrong(sensor, remarks, ''):
                found += _parts(_Found(sensor, block.xml.attrib['reference'].strip(),
                                       stated_pose(sensor, remarks), Path(robot.place)), remarks)
    return _entries(robot.xml, tree, found, remarks)


def _optics_of(holder: Element) -> list[Element]:
    return [sensor for sensor in holder.children('sensor')
            if sensor.xml.get('type') in _OPTIC_TYPES]


def _parts(whole: _Found, remarks: Remarks) -> list[_Found]:
    if whole.sensor.xml.get('type') != 'multicamera':
        return [whole]
    return [replace(whole, camera=camera, pose=whole.pose @ stated_pose(camera, remarks))
            for camera in whole.sensor.children('camera')]


def _entries(
    robot: ElementTree.Element, tree: Tree, found: list[_Found], remarks: Remarks,
) -> list[Element]:
    stated = {entry.get('name') for entry in robot.iterfind('drone_sim/*')
              if entry.tag in _USUAL_RATE_HZ}
    names = set(stated)
    imported: dict[Optic, tuple[_Found, Element]] = {}
    for part in found:
        sensor = part.sensor
        kind = _OPTIC_TYPES[sensor.xml.attrib['type']]
        words = re.findall('[A-Za-z0-9]+', part.name)
        name = base = re.sub('^(?![A-Za-z])', f'{kind}_', '_'.join(words)).rstrip('_')
        if name in stated:  # The user's own entry takes its place.
            (part.camera or sensor).skip()
            continue
        for number in range(2, len(names) + 2):
            name = f'{base}_{number}' if name in names else name
        with left_out_if_wrong(part.camera or sensor, remarks, ''):
            if len(names) >= MAX_OPTICS:
                raise sensor.error(f'the limit is {MAX_OPTICS} cameras and lidars.')
            values = _camera(part, remarks) if kind == 'camera' else _lidar(part)
            rate = _number(sensor, 'update_rate', 0) or _USUAL_RATE_HZ[kind]
            entry = Element(new(kind, name=name, link=part.link, rate=rate, **placed(part.pose),
                                **values), sensor.place)
            imported[read_optic(entry, tree)] = part, entry
            names.add(name)
    _pair_by_baselines(imported, tree)
    return [entry for _, entry in imported.values()]


def _pair_by_baselines(imported: Mapping[Optic, tuple[_Found, Element]], tree: Tree) -> None:
    """A camera that states a baseline is paired with the one that is that far to its left."""
    free = [optic for optic in imported if optic.lens]
    for right, (part, entry) in imported.items():
        if right not in free or not right.lens:
            continue
        camera = part.camera or _settings(part.sensor, 'camera')
        baseline = (-peek_number(camera, 'lens/projection/tx') / right.lens.fx
                    or peek_number(part.sensor, 'plugin/hackBaseline')
                    or peek_number(part.sensor, 'plugin/hack_baseline'))
        for left in free if baseline > 0 else ():
            miss = math.dist(left_from_right(left, right).position, (baseline, 0, 0))
            if miss < _BASELINE_TOLERANCE * baseline and not why_no_pair(left, right, tree):
                update(entry.xml, stereo_with=left.name)
                camera.skip('lens/projection/tx')
                free = [optic for optic in free if optic not in (left, right)]
                break


def _settings(sensor: Element, tag: str) -> Element:
    """Without this child, every value is the usual one."""
    return next(sensor.children(tag), Element(ElementTree.Element(tag), sensor.place))


def _number(holder: Element, path: str, default: float) -> float:
    above, _, name = path.rpartition('/')
    fields = next(holder.children(above), None) if above else holder
    return fields.fields().number_or(name, default) if fields else default


def _has_noise(settings: Element) -> bool:
    return not any(map(_is_switched_off, settings.children('noise')))


def _range_noise(settings: Element) -> dict[str, float]:
    if not _has_noise(settings):
        return {}
    return {'noise': _number(settings, 'noise/stddev', 0),
            'bias': _number(settings, 'noise/mean', 0)}


def _mask(settings: Element) -> dict[str, float]:
    mask = _number(settings, 'visibility_mask', ALL_VISIBLE)
    return {} if mask == ALL_VISIBLE else {'visibility_mask': mask}


def _camera(part: _Found, remarks: Remarks) -> dict[str, Value]:
    camera = part.camera or _settings(part.sensor, 'camera')
    kind = part.sensor.xml.attrib['type']
    images = _IMAGES[kind]
    clip = 'depth_camera/clip' if 'depth' in images else 'clip'
    near, far = (_number(camera, f'{clip}/{end}', _number(camera, f'clip/{end}', usual))
                 for end, usual in (('near', 0.1), ('far', 100)))
    size = _settings(camera, 'image').fields()
    width, height = size.number_or('width', 320, POSITIVE), size.number_or('height', 240, POSITIVE)
    values: dict[str, Value] = {'images': _in_format(images, camera, remarks), 'width': width,
                                'height': height, 'min_range': near, 'max_range': far}
    if kind in _WIDE_ANGLE_TYPES:
        values |= wide_lens(camera, width, height, remarks)
    else:
        # Gazebo distorts no depths or labels.
        values |= pinhole_lens(camera, width, height, images == 'color', remarks)
    if 'depth' in images:
        values |= _range_noise(camera)
    elif images == 'color' and _has_noise(camera):
        values['pixel_noise'] = min(_number(camera, 'noise/stddev', 0), 1)
    return {**values, **_mask(camera)}


def _in_format(images: str, camera: Element, remarks: Remarks) -> str:
    stated = camera.xml.findtext('image/format', '').strip()
    camera.skip('image/format')  # PX4's gimbal states it twice.
    if 'color' in images and re.match('BAYER|L16|L_INT16', stated):
        remarks.gather('Images are rgb8 or mono8, in place of the format {}.', stated[:80])
    is_grey = stated in ('L8', 'L_INT8', 'L16', 'L_INT16')
    return images.replace('color', 'grey') if is_grey else images


def _lidar(part: _Found) -> dict[str, Value]:
    sensor = part.sensor
    livox = next(sensor.children('plugin[csv_file_name]'), None)
    holder = livox if livox and livox.xml.find('ray') is not None else sensor
    settings = _settings(holder, 'ray' if holder.xml.find('ray') is not None else 'lidar')
    values: dict[str, Value] = {'min_range': _number(settings, 'range/min', 0),
                                'max_range': _number(settings, 'range/max', 0),
                                **_range_noise(settings), **_mask(settings)}
    if livox:
        settings.skip('scan')  # It is only drawn.
        return values | _livox_pattern(livox, part.source)
    for direction, count, usual in (('horizontal', 'columns', 640), ('vertical', 'rows', 1)):
        scan = f'scan/{direction}'
        values[count] = round(_number(settings, f'{scan}/samples', usual)
                              * (_number(settings, f'{scan}/resolution', 1) or 1)) or 1
        values[direction] = [_number(settings, f'{scan}/{end}_angle', 0) for end in ('min', 'max')]
    return values


def _livox_pattern(plugin: Element, source: Path) -> dict[str, Value]:
    """From the plugin of livox_laser_simulation."""
    address = portable_address(plugin.fields(), 'csv_file_name', source)
    if not address.startswith('package://'):
        for name in plugin.xml.iterfind('csv_file_name'):
            name.text = address.removeprefix('file://')  # The plugin takes a plain path.
    plugin.skip('visualize')
    if peek_number(plugin, 'downsample') <= 1:
        plugin.skip('downsample')
    return {'pattern': address, 'columns': plugin.fields().number('samples')}
