"""Cameras and lidars. Both look along their x axis."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from drone_sim.angles import degrees_remark
from drone_sim.errors import suggest
from drone_sim.quantity import FINITE, NOT_NEGATIVE, POSITIVE, Array, Indices, Quantity, Range
from drone_sim.vehicle.optics.lens import Lens, centered_lens
from drone_sim.vehicle.optics.scan import Grid, Pattern
from drone_sim.vehicle.parts.sensors import read_name
from drone_sim.vehicle.pose import Pose
from drone_sim.vehicle.schema import MOUNT_ATTRIBUTES
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element

MAX_OPTICS = 64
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

_USUAL_IMAGES = ('depth', 'color', 'label')
_IMAGE_KINDS = (*_USUAL_IMAGES, 'grey')

_ATTRIBUTES = {'camera': ('width', 'height', 'horizontal_fov', 'images'),
        'lidar': ('columns', 'rows', 'horizontal', 'vertical')}
_COUNT = Range(1, 65_535, whole=True)
# REP 103: x to the right, y down and z ahead.
_OPTICAL = Pose(np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))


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

    @property
    def prefix(self) -> str:
        """What its properties begin with."""
        return f'{self.kind}.{self.name}' if self.name else self.kind

    @property
    def frame(self) -> str:
        """That of its messages."""
        return f'{self.link}_{self.prefix.replace(".", "_")}{"_optical" * (self.kind == "camera")}'

    @property
    def body_from_frame(self) -> Pose:
        return self.body_from_sensor @ _OPTICAL if self.kind == 'camera' else self.body_from_sensor

    @property
    def is_planar(self) -> bool:
        """Whether it is a lidar with one level row."""
        return isinstance(self.scan, Grid) and self.rows == 1 and abs(self.vertical[0]) < 1e-6

    @property
    def focal_length_px(self) -> float:
        return self.columns / 2 / math.tan(self.horizontal[0])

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
        if not self.scan:
            lens = self.lens or centered_lens(self.rows, self.columns, 2 * self.horizontal[0])
            return lens.rays(rows, columns)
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


def _spread(span: tuple[float, float], count: int) -> Array:
    first, last = span
    return first + (last - first) * np.arange(count) / max(count - 1, 1)


def read_optics(elements: Iterable[Element], tree: Tree) -> tuple[Optic, ...]:
    optics: dict[str, Optic] = {}
    for element in elements:
        optic = read_optic(element, tree)
        if optics.setdefault(optic.prefix, optic) is not optic:
            raise element.error(f'another {optic.kind} has this name; give each its own.')
        if len(optics) > MAX_OPTICS:
            raise element.error(f'there are more than the limit of {MAX_OPTICS} cameras and '
                                'lidars; remove some.')
    return tuple(optics.values())


def read_optic(element: Element, tree: Tree) -> Optic:
    kind = element.xml.tag
    valid = {quantity.attribute: quantity.valid for quantity in OPTIC_CONSTANTS if quantity.valid}
    if kind == 'camera':
        valid |= {quantity.attribute: quantity.valid for quantity in CAMERA_CONSTANTS
                  if quantity.valid}
    element.allow_only(['name', 'visibility_mask', *MOUNT_ATTRIBUTES, *_ATTRIBUTES[kind], *valid])
    constants = dict.fromkeys(valid, 0.0)
    if kind == 'camera':
        constants['exposure'] = 1.0
    for name in valid:
        if name in element or name in ('rate', 'max_range'):
            constants[name] = element.number(name, POSITIVE if name == 'rate' else valid[name])
    if constants['max_range'] <= constants['min_range']:
        raise element.error('max_range must be above min_range; raise it.')
    if kind == 'camera':
        columns, rows = (int(element.number(name, _COUNT)) for name in ('width', 'height'))
        half = _angles(element, 'horizontal_fov', [1], Range(1e-4, 3.1))[0] / 2
        horizontal, vertical = (half, -half), (0.0, 0.0)
    else:
        columns = int(element.number('columns', _COUNT))
        rows = int(element.number_or('rows', 1, _COUNT))
        horizontal = _span(element, 'horizontal', columns, math.tau + 0.01) if (
            'horizontal' in element) else (-math.pi, math.pi - math.tau / columns)
        vertical = _span(element, 'vertical', rows, math.pi / 2 + 0.01) if (
            rows > 1 or 'vertical' in element) else (0.0, 0.0)
    if rows * columns > MAX_RAYS[kind]:
        raise element.error(f'{columns} by {rows} is past the limit of {MAX_RAYS[kind]:,} '
                            f'{"pixels" if kind == "camera" else "rays"}; use fewer.')
    images = element.text('images').split() if 'images' in element else _USUAL_IMAGES
    for word in {*images} - {*_IMAGE_KINDS}:
        raise element.error(f'images holds "{word[:80]}". {suggest(word, _IMAGE_KINDS)}')
    mask = element.number_or('visibility_mask', ALL_VISIBLE, Range(0, ALL_VISIBLE, whole=True))
    return Optic(kind, read_name(element), element.text('link'),
                 element.link_pose(tree.body_from_link), rows, columns, horizontal, vertical,
                 constants, tuple(dict.fromkeys(images)) if kind == 'camera' else (), int(mask),
                 centered_lens(rows, columns, 2 * half) if kind == 'camera' else None,
                 None if kind == 'camera' else Grid(_spread(horizontal, columns),
                                                    _spread(vertical, rows)))


def _angles(element: Element, name: str, sizes: list[int], valid: Range) -> list[float]:
    angles = element.numbers(name, sizes).tolist()
    if not valid.holds(angles):
        raise element.error(f'{name} is "{element.text(name)[:80]}"; it must be in rad, and '
                            f'{valid}. {degrees_remark(angles)}'.strip())
    return list(angles)


def _span(element: Element, name: str, count: int, most: float) -> tuple[float, float]:
    first, last = _angles(element, name, [2], Range(-round(most, 2), round(most, 2)))
    if count == 1:
        return (first + last) / 2, (first + last) / 2
    if first >= last:
        raise element.error(f'{name} must rise from its first angle to its last; swap them.')
    return first, last
