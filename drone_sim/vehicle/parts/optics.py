"""Cameras and lidars. Both look along their x axis."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from drone_sim.quantity import FINITE, NOT_NEGATIVE, Array, Indices, Quantity, Range
from drone_sim.vehicle.optics.lens import Lens, Rectification, centered_lens
from drone_sim.vehicle.optics.scan import Grid, Pattern
from drone_sim.vehicle.pose import Pose

MAX_OPTICS = 64
IMAGE_KINDS = ('depth', 'color', 'label', 'grey')
ALL_VISIBLE = 0xFFFFFFFF
MAX_RAYS = {'camera': 4096 * 2160, 'lidar': 2**20}
OPTIC_CONSTANTS = tuple(Quantity(f'optic.{name}', unit, meaning, valid, per_part=True)
                        for name, unit, meaning, valid in (
    ('rate', 'Hz', 'Messages per second, on the node and in bags; 0 is off', NOT_NEGATIVE),
    ('min_range', 'm', 'Anything nearer reads as -infinity', NOT_NEGATIVE),
    ('max_range', 'm', 'Anything further reads as infinity', Range(0, 1e6, includes_low=False)),
    ('noise', 'm', 'Standard deviation of the white noise in each depth or range', NOT_NEGATIVE),
    ('bias', 'm', 'Constant error of each depth or range', FINITE)))
# Only cameras have these. Each is 0 unless stated, but for the exposure, which is 1.
CAMERA_CONSTANTS = tuple(Quantity(f'camera.{name}', unit, meaning, valid, per_part=True)
                         for name, unit, meaning, valid in (
    ('exposure', '1', "Factor on each pixel's value", Range(0, 1000)),
    ('pixel_noise', '1', "Standard deviation of each pixel's value, as a share of white",
     Range(0, 1)),
    ('exposure_time', 's', 'How long each row is exposed; motion in that time blurs it',
     Range(0, 1)),
    ('readout_time', 's', "A rolling shutter's time from the top row to the bottom", Range(0, 1))))

# REP 103: x to the right, y down and z ahead.
SENSOR_FROM_OPTICAL = Pose(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))


@dataclass(frozen=True, eq=False)
class Optic:
    kind: str
    name: str
    link: str
    body_from_sensor: Pose
    rows: int
    columns: int
    horizontal: tuple[float, float]  # A lidar's first and last rays, or the edges of an image.
    vertical: tuple[float, float]  # a lidar's
    constants: Mapping[str, float]
    images: tuple[str, ...]  # the kinds that a camera has topics for
    visibility_mask: int = ALL_VISIBLE  # It sees the shapes whose flags share a bit with this.
    lens: Lens | None = None  # a camera's
    scan: Grid | Pattern | None = None  # a lidar's
    rectification: Rectification | None = None  # Without one, a rectified image keeps its K.
    # The second camera of a stereo pair has the first one's name and frame.
    stereo_with: str | None = None
    stereo_frame: str = field(default='', compare=False)

    @property
    def prefix(self) -> str:
        """What its properties begin with."""
        return f'{self.kind}.{self.name}' if self.name else self.kind

    @property
    def frame(self) -> str:
        """Its own frame on TF."""
        return f'{self.link}_{self.prefix.replace(".", "_")}{"_optical" * (self.kind == "camera")}'

    def frame_of(self, word: str) -> str:
        """That of its messages, by the last word of their topic.

        ROS has both cameras of a pair in the first one's frame, from which P counts. But what
        turns depths into points ignores P's baseline, so those stay in the camera's own.
        """
        if self.stereo_frame and word not in ('depth', 'label'):
            return self.stereo_frame
        return self.frame

    @property
    def body_from_frame(self) -> Pose:
        if self.kind == 'camera':
            return self.body_from_sensor @ SENSOR_FROM_OPTICAL
        return self.body_from_sensor

    @property
    def is_planar(self) -> bool:
        """Whether it is a lidar with one level row."""
        return isinstance(self.scan, Grid) and self.rows == 1 and abs(self.vertical[0]) < 1e-6

    @property
    def is_scanning(self) -> bool:
        """Whether it is a lidar that takes its rays one after another."""
        return bool(self.scan.spin) if isinstance(self.scan, Grid) else self.scan is not None

    @property
    def scan_count(self) -> int:
        """How many different scans it has. The columns of each follow those of the one before."""
        return self.scan.scan_count if self.scan else 1

    def directions(self, rows: Indices, columns: Indices) -> tuple[Array, Array, Array]:
        """The x, y and z of these rays, or NaN for a pixel that has none.

        A pinhole camera's have an x of 1. A fisheye's and a lidar's have a length of 1.
        """
        if self.lens:
            return self.lens.rays(rows, columns)
        assert self.scan, 'What has no lens is a lidar.'
        azimuth, elevation = self.scan.angles(*np.broadcast_arrays(rows, columns))
        return (np.cos(elevation) * np.cos(azimuth), np.cos(elevation) * np.sin(azimuth),
                np.sin(elevation))

    def shares(self, rows: Indices, columns: Indices) -> Array:
        """When these rays are taken, from 0 to 1 of the readout time or of a lidar's period."""
        shares = self.scan.shares(columns) if self.scan else rows / max(self.rows - 1, 1)
        return np.broadcast_to(shares, np.broadcast(rows, columns).shape)

    def rings(self, rows: Indices, columns: Indices) -> Indices:
        """The number of each ray's laser."""
        rings = self.scan.rings(rows, columns) if self.scan else rows
        return np.broadcast_to(rings, np.broadcast(rows, columns).shape)


def pinhole_camera(rows: int, columns: int, horizontal_fov: float) -> Optic:
    """One that is on no vehicle."""
    return Optic('camera', '', '', Pose(), rows, columns,
                 (horizontal_fov / 2, -horizontal_fov / 2), (0.0, 0.0), {}, (),
                 lens=centered_lens(rows, columns, horizontal_fov))
