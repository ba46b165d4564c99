"""Reading <camera> and <lidar>."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from drone_sim.angles import degrees_remark
from drone_sim.errors import suggest
from drone_sim.quantity import POSITIVE, Array, Quantity, Range
from drone_sim.vehicle.optics.files import named_file
from drone_sim.vehicle.optics.lens import Lens, Rectification, centered_lens
from drone_sim.vehicle.optics.pattern_file import read_pattern
from drone_sim.vehicle.optics.scan import Grid, Pattern
from drone_sim.vehicle.optics.stereo import with_stereo_pairs
from drone_sim.vehicle.parts.optics import (
    ALL_VISIBLE,
    CAMERA_CONSTANTS,
    IMAGE_KINDS,
    MAX_OPTICS,
    MAX_RAYS,
    OPTIC_CONSTANTS,
    Optic,
)
from drone_sim.vehicle.parts.sensors import read_name
from drone_sim.vehicle.pose import is_rotation
from drone_sim.vehicle.schema import MOUNT_ATTRIBUTES
from drone_sim.vehicle.tree import Tree
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_USUAL_IMAGES = ('depth', 'color', 'label')
_GRID_ATTRIBUTES = ('rows', 'horizontal', 'vertical', 'spin')
_ATTRIBUTES = {
    'camera': ('width', 'height', 'images', 'horizontal_fov', 'intrinsics', 'distortion', 'lens',
               'cutoff_angle', 'rectification', 'projection', 'stereo_with', 'calibration',
               'calibration_camera', 'calibration_origin'),
    'lidar': ('columns', *_GRID_ATTRIBUTES, 'pattern')}
_COUNT = Range(1, 65_535, whole=True)
_FOCAL_PX = Range(0.01, 1e9)
_COEFFICIENT = Range(-1e6, 1e6)


def read_optics(elements: Iterable[Element], tree: Tree, remarks: Remarks) -> tuple[Optic, ...]:
    optics: dict[Optic, Element] = {}
    for element in elements:
        optic = read_optic(element, tree)
        if any(other.prefix == optic.prefix for other in optics):
            raise element.error(f'another {optic.kind} has this name; give each its own.')
        optics[optic] = element
        if 'intrinsics' in element and not _suits_its_size(optic):
            remarks.warnings.append(
                f'The intrinsics of {optic.prefix} do not suit its {optic.columns} by '
                f'{optic.rows} pixels; give "fx fy cx cy" in pixels of that size.')
        if len(optics) > MAX_OPTICS:
            raise element.error(f'there are more than the limit of {MAX_OPTICS} cameras and '
                                'lidars; remove some.')
    return with_stereo_pairs(optics, tree, remarks)


def _suits_its_size(camera: Optic) -> bool:
    """Not if its intrinsics are for a larger image, or are shares of the size."""
    assert camera.lens
    (fx, _, cx), (_, _, cy), _ = camera.lens.matrix
    is_centered_within = 0 <= cx <= camera.columns and 0 <= cy <= camera.rows
    return bool(is_centered_within and fx > camera.columns / 100)


def read_optic(element: Element, tree: Tree) -> Optic:
    """As it is alone, before any stereo pair is formed."""
    kind = element.xml.tag
    quantities = OPTIC_CONSTANTS + CAMERA_CONSTANTS if kind == 'camera' else OPTIC_CONSTANTS
    element.allow_only(['name', 'visibility_mask', *MOUNT_ATTRIBUTES, *_ATTRIBUTES[kind],
                        *(quantity.attribute for quantity in quantities)])
    constants = _constants(element, quantities)
    mask = element.number_or('visibility_mask', ALL_VISIBLE, Range(0, ALL_VISIBLE, whole=True))
    mounted = Optic(kind, read_name(element), element.text('link'),
                    element.link_pose(tree.body_from_link), rows=1, columns=1,
                    horizontal=(0.0, 0.0), vertical=(0.0, 0.0), constants=constants, images=(),
                    visibility_mask=int(mask))
    if kind == 'camera':
        return _camera(element, mounted)
    if 'pattern' in element:
        return _pattern_lidar(element, mounted)
    return _grid_lidar(element, mounted)


def _constants(element: Element, quantities: Iterable[Quantity]) -> dict[str, float]:
    constants = {}
    for quantity in quantities:
        name = quantity.attribute
        valid = POSITIVE if name == 'rate' or not quantity.valid else quantity.valid
        if name in element or name in ('rate', 'max_range'):
            constants[name] = element.number(name, valid)
        else:
            constants[name] = 1.0 if name == 'exposure' else 0.0
    if constants['max_range'] <= constants['min_range']:
        raise element.error('max_range must be above min_range; raise it.')
    return constants


def _camera(element: Element, mounted: Optic) -> Optic:
    for name in ('calibration_camera', 'calibration_origin'):
        if name in element:
            raise element.error(f'{name} needs a file; add calibration="...".')
    columns, rows = (int(element.number(name, _COUNT)) for name in ('width', 'height'))
    _check_size(element, rows, columns)
    images = element.text('images').split() if 'images' in element else _USUAL_IMAGES
    for word in images:
        if word not in IMAGE_KINDS:
            raise element.error(f'images holds "{word[:80]}". {suggest(word, IMAGE_KINDS)}')
    lens = _lens(element, rows, columns)
    if lens.is_ideal and 'horizontal_fov' in element:
        half = element.number('horizontal_fov') / 2
        edges = half, -half
    else:
        edges = lens.edge_angles(columns)
    return replace(mounted, rows=rows, columns=columns, horizontal=edges, lens=lens,
                   images=tuple(dict.fromkeys(images)),
                   rectification=_rectification(element, lens))


def _lens(element: Element, rows: int, columns: int) -> Lens:
    is_fisheye = _choice(element, 'lens', ('pinhole', 'fisheye')) == 'fisheye'
    if 'intrinsics' in element:
        lens = _stated_intrinsics(element)
    elif 'horizontal_fov' not in element:
        raise element.error('horizontal_fov is missing; add horizontal_fov="...", or '
                            'intrinsics="fx fy cx cy".')
    elif is_fisheye:
        focal_px = columns / _angles(element, 'horizontal_fov', [1], Range(1e-4, 6.29))[0]
        lens = Lens(focal_px, focal_px, (columns - 1) / 2, (rows - 1) / 2)
    else:
        fov = _angles(element, 'horizontal_fov', [1], Range(1e-4, 3.1))[0]
        lens = centered_lens(rows, columns, fov)

    sizes = [4] if is_fisheye else [4, 5, 8]
    distortion = [0.0] * 4
    if 'distortion' in element:
        distortion = element.numbers('distortion', sizes, _COEFFICIENT).tolist()
    if len(distortion) == 4 and not is_fisheye:
        distortion.append(0.0)  # ROS's plumb_bob always has k3.
    lens = replace(lens, distortion=tuple(distortion), is_fisheye=is_fisheye)

    if 'cutoff_angle' not in element:
        return lens
    if not is_fisheye:
        raise element.error('only a fisheye has a cutoff_angle; remove it, or add lens="fisheye".')
    cutoff = _angles(element, 'cutoff_angle', [1], Range(1e-4, 3.15))[0]
    return replace(lens, cutoff_angle=min(cutoff, math.pi))


def _stated_intrinsics(element: Element) -> Lens:
    if 'horizontal_fov' in element:
        raise element.error('horizontal_fov and intrinsics both give the focal length; keep one.')
    fx, fy, cx, cy = element.numbers('intrinsics', [4], Range(-1e9, 1e9)).tolist()
    if not _FOCAL_PX.holds([fx, fy]):
        raise element.error(f'intrinsics has focal lengths of {fx:g} and {fy:g}; write '
                            f'"fx fy cx cy" in pixels, where the first two are {_FOCAL_PX}.')
    return Lens(fx, fy, cx, cy)


def _rectification(element: Element, lens: Lens) -> Rectification | None:
    if 'rectification' not in element and 'projection' not in element:
        return None
    rotation = element.numbers_or('rectification', np.eye(3).ravel().tolist()).reshape(3, 3)
    if not is_rotation(rotation):
        raise element.error("rectification is no rotation; give CameraInfo's R, row by row.")
    unchanged = lens.matrix @ np.eye(3, 4)
    projection = element.numbers_or('projection', unchanged.ravel().tolist()).reshape(3, 4)
    if not _FOCAL_PX.holds(projection.diagonal()[:2]) or projection[2].tolist() != [0, 0, 1, 0]:
        raise element.error('projection must be CameraInfo\'s P: "fx 0 cx Tx 0 fy cy Ty 0 0 1 0".')
    return Rectification(rotation, projection)


def _grid_lidar(element: Element, mounted: Optic) -> Optic:
    columns = int(element.number('columns', _COUNT))
    rows = int(element.number_or('rows', 1, _COUNT))
    _check_size(element, rows, columns)
    horizontal = [-math.pi, math.pi - math.tau / columns]
    if 'horizontal' in element:
        horizontal = _rising(element, 'horizontal', columns, [2], 6.29)
    vertical = [0.0, 0.0]
    if rows > 1 or 'vertical' in element:
        vertical = _rising(element, 'vertical', rows, [2, rows] if rows > 2 else [2], 1.58)
    spin = _choice(element, 'spin', ('ccw', 'cw'))
    if spin and horizontal[1] - horizontal[0] > math.tau + 0.01:
        raise element.error('horizontal spans more than the one turn that a spinning lidar makes '
                            'in a scan; narrow it.')
    grid = Grid(_spread(horizontal, columns), _spread(vertical, rows), spin)
    return replace(mounted, rows=rows, columns=columns, horizontal=(horizontal[0], horizontal[1]),
                   vertical=(vertical[0], vertical[-1]), scan=grid)


def _pattern_lidar(element: Element, mounted: Optic) -> Optic:
    for name in _GRID_ATTRIBUTES:
        if name in element:
            raise element.error(f'the pattern gives every ray and its time; remove {name}.')
    columns = int(element.number('columns', _COUNT))
    with named_file(element, 'pattern') as path:
        azimuths, elevations, lasers = read_pattern(path)
    if columns > len(azimuths):
        raise element.error(f'columns is {columns}, and the pattern has only {len(azimuths)} '
                            'rays; lower it.')
    return replace(mounted, columns=columns, scan=Pattern(azimuths, elevations, lasers, columns),
                   horizontal=(float(azimuths.min()), float(azimuths.max())),
                   vertical=(float(elevations.min()), float(elevations.max())))


def _check_size(element: Element, rows: int, columns: int) -> None:
    kind = element.xml.tag
    if rows * columns > MAX_RAYS[kind]:
        raise element.error(f'{columns} by {rows} is past the limit of {MAX_RAYS[kind]:,} '
                            f'{"pixels" if kind == "camera" else "rays"}; use fewer.')


def _choice(element: Element, name: str, options: tuple[str, ...]) -> str:
    """Empty if it is not stated."""
    if name not in element:
        return ''
    word = element.text(name)
    if word not in options:
        raise element.error(f'{name} is "{word[:80]}"; use "{options[0]}" or "{options[1]}".')
    return word


def _angles(element: Element, name: str, sizes: list[int], valid: Range) -> list[float]:
    angles = element.numbers(name, sizes).tolist()
    if not valid.holds(angles):
        raise element.error(f'{name} is "{element.text(name)[:80]}"; it must be in rad, and '
                            f'{valid}. {degrees_remark(angles)}'.strip())
    return list(angles)


def _rising(element: Element, name: str, count: int, sizes: list[int], most: float) -> list[float]:
    """The angles of the first and last of `count` rays, or of each."""
    angles = _angles(element, name, sizes, Range(-most, most))
    if count == 1:
        return [sum(angles) / 2] * 2
    if (np.diff(angles) <= 0).any():
        remedy = 'swap them' if len(angles) == 2 else 'sort them'
        raise element.error(f'{name} must rise from its first angle to its last; {remedy}.')
    return angles


def _spread(angles: list[float], count: int) -> Array:
    if len(angles) > 2:
        return np.array(angles)
    first, last = angles
    return first + (last - first) * np.arange(count) / max(count - 1, 1)
