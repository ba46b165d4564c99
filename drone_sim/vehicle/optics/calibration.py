"""Taking a camera from ROS's calibration file, or from Kalibr's chain of cameras.

What the file says becomes attributes of the <camera>. So the description loads again without the
file, from robot_description or from a bag.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from drone_sim.errors import InputError, suggest
from drone_sim.files.document import Entry, read_document
from drone_sim.quantity import Array, Range
from drone_sim.vehicle.importers.writing import Value, placed, update
from drone_sim.vehicle.optics.files import named_file
from drone_sim.vehicle.optics.lens import Rectification
from drone_sim.vehicle.parts.optics import SENSOR_FROM_OPTICAL
from drone_sim.vehicle.pose import Pose, is_rotation
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

Entries = Mapping[str, Entry]
# A camera's attributes, and the pose of its optical frame in the frame that the element states.
Calibration = tuple[dict[str, Value], Pose]

_CHOICES = ('calibration_camera', 'calibration_origin')
_REPLACED = ('horizontal_fov', 'intrinsics', 'distortion', 'lens', 'rectification', 'projection')
_PIXELS = Range(1, 65_535, whole=True)
_NUMBER = Range(-1e9, 1e9)
# By the name of a distortion model: our lens, and how many coefficients it may have.
_MODELS = {'plumb_bob': ('pinhole', (4, 5, 8)), 'radtan': ('pinhole', (4, 5)),
           'rational_polynomial': ('pinhole', (8,)), 'none': ('pinhole', (0,)),
           **dict.fromkeys(('equidistant', 'equi', 'fisheye'), ('fisheye', (4,)))}


def apply_calibration(camera: Element, remarks: Remarks) -> None:
    for name in _REPLACED:
        if name in camera:
            raise camera.error(f'the calibration gives the lens; remove {name}.')
    choices = {name: camera.text(name) for name in _CHOICES if name in camera}
    with named_file(camera, 'calibration') as path:
        top = read_document(path)
        if 'camera_matrix' not in top.mapping():
            attributes, stated_from_optical = _kalibr(top, choices, remarks)
        elif choices:
            raise InputError(f"{path} is ROS's file of one camera; remove {min(choices)}.")
        else:
            attributes, stated_from_optical = _ros(top, remarks)
    for name in ('width', 'height'):
        if name in camera and camera.number(name) != attributes[name]:
            raise camera.error(f'{name} is {camera.text(name)}, and the calibration is for '
                               f'{attributes[name]!s}; remove {name}.')
    pose = camera.pose() @ stated_from_optical @ SENSOR_FROM_OPTICAL.inverse
    # What the element states itself is kept, such as a readout_time.
    update(camera.xml, **{name: value for name, value in attributes.items() if name not in camera})
    update(camera.xml, **placed(pose))
    for name in ('calibration', *choices):
        del camera.xml.attrib[name]


def _ros(top: Entry, remarks: Remarks) -> Calibration:
    """The stated pose is that of the rectified camera, and for a pair, that of the left one."""
    entries = top.mapping(required=('image_width', 'image_height', 'distortion_coefficients'))
    (fx, skew, cx), (_, fy, cy), _ = _camera_matrix(entries['camera_matrix'], 3).tolist()
    if skew:
        remarks.warnings.append(f'{top.path}: the skew of {skew:g} is left out, of the images and '
                                'of their CameraInfo.')
    attributes: dict[str, Value] = {
        'width': int(entries['image_width'].number(_PIXELS)),
        'height': int(entries['image_height'].number(_PIXELS)), 'intrinsics': [fx, fy, cx, cy],
        **_distortion(entries.get('distortion_model'), _data(entries['distortion_coefficients']))}
    if 'projection_matrix' not in entries:
        return attributes, SENSOR_FROM_OPTICAL
    projection, rotation = _camera_matrix(entries['projection_matrix'], 4), np.eye(3)
    projection[0, 1] = 0.0
    if stated := entries.get('rectification_matrix'):
        rotation = _rotation(stated, _matrix(stated, 3, 3))
    rectified_from_optical = Pose(rotation, Rectification(rotation, projection).offset)
    attributes |= {'rectification': rotation, 'projection': projection}
    return attributes, SENSOR_FROM_OPTICAL @ rectified_from_optical


def _kalibr(top: Entry, choices: Mapping[str, str], remarks: Remarks) -> Calibration:
    """The stated pose is the IMU's if the file has one, and else that of cam0."""
    cameras = {name: entry for name, entry in top.mapping().items()
               if re.fullmatch(r'cam\d{1,3}', name)}
    if not cameras:
        raise top.error("this is no calibration that can be read; give ROS's, which has a "
                        "camera_matrix, or Kalibr's, which has a cam0.")
    if len(cameras) > 1 and 'calibration_camera' not in choices:
        raise InputError(f'{top.path} has {", ".join(cameras)}; choose one with '
                         'calibration_camera.')
    first = next(iter(cameras))
    name = _chosen(choices, 'calibration_camera', first, [*cameras])
    entries = cameras[name].mapping(required=('intrinsics', 'resolution', 'distortion_model'))
    if 'camera_model' in entries and entries['camera_model'].text() != 'pinhole':
        raise entries['camera_model'].error(
            f'the camera_model "{entries["camera_model"].text()[:80]}" has no CameraInfo in ROS; '
            'calibrate with pinhole-radtan or pinhole-equi.')
    width, height = map(int, entries['resolution'].numbers([2], _PIXELS))
    attributes: dict[str, Value] = {
        'width': width, 'height': height,
        'intrinsics': entries['intrinsics'].numbers([4], _NUMBER),
        **_distortion(entries['distortion_model'], entries.get('distortion_coeffs'))}
    if 'line_delay' in entries:
        attributes['readout_time'] = (height - 1) * entries['line_delay'].number(
            Range(0, 1 / height))
    if 'timeshift_cam_imu' in entries and entries['timeshift_cam_imu'].number():
        remarks.notes.append(f'The timeshift_cam_imu of {name} is left out, since images have '
                             'true stamps; give your estimator 0.')

    imu_from_optical = _imu_from_optical(entries)
    origins = ['imu', *cameras] if imu_from_optical else [*cameras]
    origin = _chosen(choices, 'calibration_origin', 'imu' if imu_from_optical else first, origins)
    if imu_from_optical and origin == 'imu':
        return attributes, imu_from_optical
    return attributes, SENSOR_FROM_OPTICAL @ _between(cameras, origin, name)


def _chosen(choices: Mapping[str, str], attribute: str, default: str, known: list[str]) -> str:
    name = choices.get(attribute, default)
    if name not in known:
        raise InputError(f'{attribute} is "{name[:80]}", which the calibration does not have. '
                         f'{suggest(name, known)}')
    return name


def _imu_from_optical(entries: Entries) -> Pose | None:
    if 'T_cam_imu' in entries:
        return _transform(entries['T_cam_imu']).inverse
    return _transform(entries['T_imu_cam']) if 'T_imu_cam' in entries else None


def _between(cameras: Entries, origin: str, name: str) -> Pose:
    """The pose of one camera's optical frame in another's."""
    imu_from_origin = _imu_from_optical(cameras[origin].mapping())
    imu_from_optical = _imu_from_optical(cameras[name].mapping())
    if imu_from_origin and imu_from_optical:
        return imu_from_origin.inverse @ imu_from_optical
    chain = sorted(cameras, key=lambda camera: int(camera.removeprefix('cam')))
    start, end = chain.index(origin), chain.index(name)
    later_from_earlier = Pose()
    for camera in chain[min(start, end) + 1:max(start, end) + 1]:
        step = cameras[camera].mapping(required=['T_cn_cnm1'])['T_cn_cnm1']
        later_from_earlier = _transform(step) @ later_from_earlier
    return later_from_earlier.inverse if start < end else later_from_earlier


def _distortion(model: Entry | None, coefficients: Entry | None) -> dict[str, Value]:
    """ROS takes a file that names no model for plumb_bob."""
    name = model.text() if model else 'plumb_bob'
    if model and name not in _MODELS:
        raise model.error(f'the distortion_model "{name[:80]}" is not simulated; calibrate with '
                          'plumb_bob (radtan), rational_polynomial or equidistant.')
    lens, sizes = _MODELS[name]
    if coefficients is None:
        if model and name != 'none':
            raise model.error('distortion_coeffs is missing; add it.')
        return {}
    numbers = [item.number(_NUMBER) for item in coefficients.items()]
    if not any(numbers[max(sizes):]):  # OpenCV pads them to 14.
        del numbers[max(sizes):]
    if len(numbers) not in sizes:
        raise coefficients.error(f'{name} has {" or ".join(map(str, sizes))} coefficients, and '
                                 f'here are {len(numbers)}; check the distortion_model.')
    return {'lens': lens, 'distortion': numbers} if numbers else {}


def _data(matrix: Entry) -> Entry:
    """ROS and OpenCV write a matrix as its rows, cols and data."""
    return replace(matrix.mapping(required=['data'])['data'], name=matrix.name)


def _matrix(entry: Entry, rows: int, columns: int) -> Array:
    return np.reshape(_data(entry).numbers([rows * columns], _NUMBER), (rows, columns))


def _camera_matrix(entry: Entry, columns: int) -> Array:
    matrix = _matrix(entry, 3, columns)
    if matrix.diagonal().min() < 0.01 or matrix[2].tolist() != [0, 0, 1, 0][:columns]:
        raise entry.error(f'{entry.name} must have its rows one after another, with positive '
                          'focal lengths; calibrate the camera first.')
    return matrix


def _transform(entry: Entry) -> Pose:
    rows = [row.numbers([4], _NUMBER) for row in entry.items()]
    if rows[3:] != [[0, 0, 0, 1]]:
        raise entry.error(f'{entry.name} must have 4 rows; end it with [0, 0, 0, 1].')
    matrix = np.array(rows)
    return Pose(_rotation(entry, matrix[:3, :3]), matrix[:3, 3])


def _rotation(entry: Entry, matrix: Array) -> Array:
    if not is_rotation(matrix):
        raise entry.error(f'{entry.name} holds no rotation; check its numbers and their signs.')
    return matrix
