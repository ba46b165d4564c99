"""A vehicle's cameras and lidars."""

import functools
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drone_sim.messages.camera_info import camera_info
from drone_sim.physics.sensors.messages import Fields
from drone_sim.simulation.handle import VehicleHandle
from drone_sim.vehicle.parts.optics import Optic

ENCODINGS = {'depth': '32FC1', 'color': 'rgb8', 'label': 'mono16', 'grey': 'mono8'}
_DATATYPES = {'u': 4, 'f': 7}  # UINT16 and FLOAT32 in a PointField
_XYZ = np.dtype([(axis, '<f4') for axis in 'xyz'])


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

    def stamp_ns(self, now_ns: int) -> int | None:
        """Of a sample that ends now. Odometry could not use a scan that began before time 0."""
        names = ('exposure_time', 'readout_time') if self.optic.kind == 'camera' else ('rate',)
        constants = {name: float(self._handle[f'{self.name}.{name}'][0]) for name in names}
        stamp_ns = now_ns - stamp_age_ns(self.optic, constants)
        if stamp_ns < 0:
            return None if self.optic.is_scanning else 0
        return stamp_ns

    def topic(self, word: str) -> str:
        return topic_of(self.optic, word)

    def sample(self, words: Collection[str], frame_prefix: str = '') -> dict[str, Fields]:
        """The messages of these topics as of now."""
        fields = self._of_camera(words) if self.optic.kind == 'camera' else self._of_lidar(words)
        return {word: {'header': {'frame_id': frame_prefix + self.optic.frame_of(word)},
                       **fields[word]} for word in words}

    def _of_camera(self, words: Collection[str]) -> dict[str, Fields]:
        kinds = [word for word in words if word in ENCODINGS]
        images = self._handle.images(self.optic.name, kinds) if kinds else {}
        return {'camera_info': self._camera_info,
                **{kind: _image(images[kind][0], ENCODINGS[kind]) for kind in kinds}}

    def _of_lidar(self, words: Collection[str]) -> dict[str, Fields]:
        handle, fields = self._handle, {}
        if self.optic.is_scanning and 'points' in words:
            ranges, points = handle.batch.imaging.scan(self.optic, handle.chosen)
            # Odometry wants only the returns, in the order of their times.
            points = points.take(self._firing_order)
            fields['points'] = _cloud(points.compress(np.isfinite(points['x']))[None])
        else:
            ranges = handle.ranges(self.optic.name)
            if 'points' in words:
                lengths = np.where(np.isfinite(ranges[0]), ranges[0], np.float32('nan'))
                places = self._directions * lengths[..., None]
                fields['points'] = _cloud(places.view(_XYZ)[..., 0])
        if 'scan' in words:
            fields['scan'] = self._scan(ranges[0, 0])
        return fields

    @functools.cached_property
    def _camera_info(self) -> Fields:
        return camera_info(self.optic)

    def _constant(self, name: str) -> float:
        return float(self._handle.latest(f'optic.{name}')[self._index])

    def _scan(self, ranges: NDArray[np.float32]) -> Fields:
        """In the order in which the rays were taken."""
        (first, last), period = self.optic.horizontal, 1 / self._constant('rate')
        steps = max(len(ranges) - 1, 1)
        start, end = self.optic.shares(np.zeros(1, int), np.array([0, len(ranges) - 1]))
        if end < start:
            first, last, ranges = last, first, ranges[::-1].copy()
        return {'angle_min': first, 'angle_max': last, 'angle_increment': (last - first) / steps,
                'time_increment': abs(end - start) * period / steps, 'scan_time': period,
                'range_min': self._constant('min_range'),
                'range_max': self._constant('max_range'), 'ranges': ranges}

    @functools.cached_property
    def _directions(self) -> NDArray[np.float32]:
        rows, columns = np.indices((self.optic.rows, self.optic.columns))
        return np.stack(self.optic.directions(rows, columns), axis=-1).astype(np.float32)

    @functools.cached_property
    def _firing_order(self) -> NDArray[np.intp]:
        shares = self.optic.shares(*np.indices((self.optic.rows, self.optic.columns)))
        return np.argsort(shares.ravel(), kind='stable')


def stamp_age_ns(optic: Optic, constants: Mapping[str, float]) -> int:
    """A scan's stamp is at its start, and an image's at the middle of its exposure."""
    if optic.kind == 'camera':
        return round(1e9 * (constants['exposure_time'] + constants['readout_time']) / 2)
    return round(1e9 / constants['rate']) if optic.is_scanning and constants['rate'] else 0


def topic_of(optic: Optic, word: str) -> str:
    return f'{optic.prefix.replace(".", "/")}/{word}'


def _bytes(array: NDArray[Any]) -> NDArray[np.uint8]:
    return array.reshape(-1).view(np.uint8)


def _cloud(points: NDArray[np.void]) -> Fields:
    rows, columns = points.shape
    fields = [{'name': name, 'offset': offset, 'datatype': _DATATYPES[dtype.kind], 'count': 1}
              for name, (dtype, offset, *_) in (points.dtype.fields or {}).items()]
    return {'height': rows, 'width': columns, 'point_step': points.itemsize,
            'row_step': points.itemsize * columns, 'fields': fields, 'data': _bytes(points),
            'is_dense': bool(np.isfinite(points['x']).all())}


def _image(pixels: NDArray[Any], encoding: str) -> Fields:
    return {'height': len(pixels), 'width': pixels.shape[1], 'encoding': encoding,
            'step': pixels[0].nbytes, 'data': _bytes(pixels)}
