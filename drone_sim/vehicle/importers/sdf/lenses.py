"""The <lens> and <distortion> of Gazebo's cameras, as attributes of ours.

What has no effect here is left unread, so that it is warned of.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from drone_sim.errors import suggest
from drone_sim.quantity import POSITIVE, Array, Range
from drone_sim.vehicle.importers.writing import Value
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_USUAL_FOV_RAD = 1.047
_USUAL_INTRINSICS = {'fx': 277.0, 'fy': 277.0, 'cx': 160.0, 'cy': 120.0}
_ONLY_FOR_WIDE_ANGLES = ('type', 'scale_to_hfov', 'custom_function', 'cutoff_angle',
                         'env_texture_size')
# Each is c1, c2 and the function, of a radius of c1·f·function(angle / c2).
_WIDE_LENSES = {'gnomonical': (1, 1, 'tan'), 'gnomonic': (1, 1, 'tan'),
                'stereographic': (2, 2, 'tan'), 'equidistant': (1, 1, 'id'),
                'equisolid_angle': (2, 2, 'sin'), 'orthographic': (1, 1, 'sin')}
_FUNCTIONS: dict[str, Callable[[Array], Array]] = {'sin': np.sin, 'tan': np.tan, 'id': np.positive}
_FIT_ANGLES = 500
_CLOSE_FIT_PX = 0.5


def pinhole_lens(camera: Element, width: float, height: float, has_distortion: bool,
                 remarks: Remarks) -> dict[str, Value]:
    camera.skip(*(f'lens/{name}' for name in _ONLY_FOR_WIDE_ANGLES))
    attributes: dict[str, Value] = {}
    principal_point = [width / 2, height / 2]
    if stated := _intrinsics(camera):
        camera.skip('horizontal_fov')
        fx, fy, *principal_point = stated
        # Gazebo counts from the corner of the first pixel, and ROS from its middle.
        attributes['intrinsics'] = [fx, fy, *np.subtract(principal_point, 0.5)]
    else:
        attributes['horizontal_fov'] = camera.fields().number_or('horizontal_fov', _USUAL_FOV_RAD)

    distortion = camera.first('distortion') if has_distortion else None
    if distortion is None:
        return attributes
    fields = distortion.fields()
    coefficients = [fields.number_or(name, 0) for name in ('k1', 'k2', 'p1', 'p2', 'k3')]
    if any(coefficients):
        attributes['distortion'] = coefficients
        center = fields.numbers_or('center', (0.5, 0.5))
        if (center != 0.5).any() and math.dist(center * (width, height), principal_point) > 1:
            remarks.warnings.append("The <center> of a camera's <distortion> is left out; as in "
                                    'CameraInfo, it lies at the principal point.')
        if coefficients[0] < 0:
            remarks.notes.append('Gazebo enlarges an image with barrel distortion, to hide its '
                                 'empty edges. Here it is as its CameraInfo says.')
    return attributes


def _intrinsics(camera: Element) -> list[float] | None:
    """Gazebo draws with the <projection>, if there is one."""
    intrinsics, projection = camera.first('lens/intrinsics'), camera.first('lens/projection')
    stated = None
    if intrinsics:
        stated = [intrinsics.fields().number_or(*usual) for usual in _USUAL_INTRINSICS.items()]
        _skip_if_zero(intrinsics, 's')
    if projection is None:
        return stated
    drawn = [projection.fields().number_or(f'p_{name}', usual)
             for name, usual in _USUAL_INTRINSICS.items()]
    _skip_if_zero(projection, 'tx', 'ty')
    if intrinsics and stated != drawn:
        intrinsics.leave_out()
    return drawn


def _skip_if_zero(holder: Element, *names: str) -> None:
    for name in names:
        if not peek_number(holder, name):
            holder.skip(name)


def peek_number(holder: Element, path: str) -> float:
    """Without marking it as read. It is 0 if it is missing, and NaN if it is no number."""
    found = holder.xml.find(path)
    try:
        return 0.0 if found is None else float(found.text or 0)
    except ValueError:
        return math.nan


@dataclass(frozen=True)
class _Mapping:
    """From a ray's angle off the axis to its distance from the middle of the image."""

    function: str
    c2: float
    scale_px: float = 1.0

    @property
    def widest_rad(self) -> float:
        """Up to which the distance grows."""
        return math.pi if self.function == 'id' else min(math.pi, self.c2 * math.pi / 2)

    def radii_px(self, angles: Array) -> Array:
        return self.scale_px * _FUNCTIONS[self.function](angles / self.c2)


def wide_lens(camera: Element, width: float, height: float, remarks: Remarks) -> dict[str, Value]:
    """A fisheye whose four coefficients are fitted to Gazebo's function."""
    camera.skip('lens/env_texture_size')
    mapping = _mapping(camera, width)
    focal_px = mapping.scale_px / mapping.c2
    intrinsics = [focal_px, focal_px, (width - 1) / 2, (height - 1) / 2]
    cutoff = math.pi / 2
    if lens := camera.first('lens'):
        cutoff = lens.fields().number_or('cutoff_angle', cutoff, POSITIVE)
    corner_px = math.hypot(width, height) / 2
    if (mapping.function, mapping.c2) == ('tan', 1) and cutoff >= math.atan2(corner_px, focal_px):
        return {'intrinsics': intrinsics}

    cutoff = min(cutoff, mapping.widest_rad)
    angles = np.linspace(0, cutoff, _FIT_ANGLES)
    widest = angles[min((mapping.radii_px(angles) <= corner_px).sum(), _FIT_ANGLES - 1)]
    angles = np.linspace(0, widest, _FIT_ANGLES)
    excess = mapping.radii_px(angles) / focal_px - angles
    powers = angles[:, None] ** np.array([3, 5, 7, 9])
    # Rounded, so that the last bits of the solver, which differ by machine, do not count.
    coefficients = np.linalg.lstsq(powers, excess, rcond=1e-8)[0].round(10) + 0.0
    misfit_px = focal_px * abs(powers @ coefficients - excess).max()
    if misfit_px > _CLOSE_FIT_PX:
        remarks.warnings.append(f"A wide-angle camera's <lens> becomes the nearest fisheye that "
                                f'CameraInfo can describe, up to {misfit_px:.2g} pixels from it.')
    return {'lens': 'fisheye', 'intrinsics': intrinsics, 'distortion': coefficients,
            'cutoff_angle': cutoff}


def _mapping(camera: Element, width: float) -> _Mapping:
    lens = camera.first('lens')
    kind = (lens.xml.findtext('type', '').strip() if lens else '') or 'stereographic'
    c1: float
    c2: float
    if kind in _WIDE_LENSES:
        camera.skip('lens/custom_function')
        c1, c2, function = _WIDE_LENSES[kind]
    elif kind == 'custom':
        c1, c2, function = _custom_function(camera)
    else:
        known = [*_WIDE_LENSES, 'custom']
        raise camera.error(f'its lens is "{kind[:80]}". {suggest(kind, known)}')

    # Gazebo's distances are in half widths of the image.
    if lens and 'scale_to_hfov' in lens.fields() and not lens.fields().flag('scale_to_hfov'):
        camera.skip('horizontal_fov')
        return _Mapping(function, c2, c1 * width / 2)
    unscaled = _Mapping(function, c2)
    fov = camera.fields().number_or('horizontal_fov', _USUAL_FOV_RAD,
                                    Range(1e-4, 2 * unscaled.widest_rad + 0.01))
    return _Mapping(function, c2, width / 2 / float(unscaled.radii_px(np.array(fov / 2))))


def _custom_function(camera: Element) -> tuple[float, float, str]:
    """Its f is taken into c1."""
    custom = camera.first('lens/custom_function')
    if custom is None:
        return 1, 1, 'tan'
    fields, function = custom.fields(), custom.xml.findtext('fun', '').strip() or 'tan'
    if function not in _FUNCTIONS:
        raise custom.error(f'fun is "{function[:80]}". {suggest(function, _FUNCTIONS)}')
    if fields.number_or('c3', 0):
        raise custom.error('with c3, the optical axis is a ring, which CameraInfo cannot '
                           'describe; make it 0.')
    c1, c2, f = (fields.number_or(name, 1, Range(1e-3, 1e3)) for name in ('c1', 'c2', 'f'))
    return c1 * f, c2, function
