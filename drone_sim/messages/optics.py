"""A vehicle's cameras and lidars."""

import functools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.physics.sensors.messages import Fields
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle.parts.optics import Optic

ENCODINGS = {'depth': '32FC1', 'color': 'rgb8', 'label': 'mono16'}
_FLOAT32 = 7  # in a PointField


class OpticSource:
    """What fills the messages of one camera or lidar."""

    def __init__(self, handle: VehicleHandle, index: int) -> None:
        self._handle, self._index = handle, index
        self.optic = optic = handle.vehicle.optics[index]
        self.name = optic.prefix
        # The type of each message, by the last word of its topic.
        if optic.kind == 'camera':
            self.types = {'camera_info': 'sensor_msgs/CameraInfo'}
            self.types |= dict.fromkeys(optic.images, 'sensor_msgs/Image')
        else:
            self.types = {'points': 'sensor_msgs/PointCloud2'}
        if optic.is_planar:
            self.types['scan'] = 'sensor_msgs/LaserScan'

    @property
    def samples_per_step(self) -> float:
        return float(min(self._constant('rate') * self._handle.batch.dt, 1))

    def topic(self, word: str) -> str:
        return topic_of(self.optic, word)

    def sample(self, words: Collection[str], frame_prefix: str = '') -> dict[str, Fields]:
        """The messages of these topics as of now."""
        optic, handle = self.optic, self._handle
        kinds = {word if word in ENCODINGS else 'depth' for word in words if word != 'camera_info'}
        images = handle.batch.imaging.cast(optic, kinds, handle.chosen) if kinds else {}
        header = {'frame_id': frame_prefix + optic.frame}
        return {word: {'header': header, **self._fields(word, images)} for word in words}

    def _fields(self, word: str, images: Mapping[str, NDArray[Any]]) -> Fields:
        if word == 'camera_info':
            return _camera_info(self.optic)
        if word == 'scan':
            return self._scan(images['depth'][0, 0])
        if word == 'points':
            return self._points(images['depth'][0])
        return _image(images[word][0], ENCODINGS[word])

    def _constant(self, name: str) -> float:
        return float(self._handle.latest(f'optic.{name}')[self._index])

    def _scan(self, ranges: NDArray[np.float32]) -> Fields:
        first, last = self.optic.horizontal
        return {'angle_min': first, 'angle_max': last,
                'angle_increment': (last - first) / max(len(ranges) - 1, 1),
                'scan_time': 1 / self._constant('rate'), 'range_min': self._constant('min_range'),
                'range_max': self._constant('max_range'), 'ranges': ranges}

    @functools.cached_property
    def _directions(self) -> NDArray[np.float32]:
        rows, columns = np.indices((self.optic.rows, self.optic.columns))
        return np.stack(self.optic.directions(rows, columns), axis=-1).astype(np.float32)

    def _points(self, ranges: NDArray[np.float32]) -> Fields:
        is_valid, (rows, columns) = np.isfinite(ranges), ranges.shape
        points = self._directions * np.where(is_valid, ranges, np.float32('nan'))[..., None]
        return {'height': rows, 'width': columns, 'point_step': 12, 'row_step': 12 * columns,
                'fields': [{'name': name, 'offset': 4 * n, 'datatype': _FLOAT32, 'count': 1}
                           for n, name in enumerate('xyz')],
                'data': _bytes(points), 'is_dense': bool(is_valid.all())}


def topic_of(optic: Optic, word: str) -> str:
    return f'{optic.prefix.replace(".", "/")}/{word}'


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _image(pixels: NDArray[Any], encoding: str) -> Fields:
    return {'height': len(pixels), 'width': pixels.shape[1], 'encoding': encoding,
            'step': pixels[0].nbytes, 'data': _bytes(pixels)}


def _camera_info(optic: Optic) -> Fields:
    """ROS counts from the middle of the first pixel."""
    focal = optic.focal_length_px
    projection = np.array([[focal, 0, (optic.columns - 1) / 2, 0],
                           [0, focal, (optic.rows - 1) / 2, 0], [0, 0, 1, 0]])
    return {'height': optic.rows, 'width': optic.columns, 'distortion_model': 'plumb_bob',
            'd': np.zeros(5), 'k': projection[:, :3].ravel(), 'r': np.eye(3).ravel(),
            'p': projection.ravel()}
