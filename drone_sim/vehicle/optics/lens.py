"""Which ray each pixel of a camera sees.

The models are OpenCV's, which ROS's CameraInfo names. They take a ray to its pixel, so they are
inverted here. Pixels count from the middle of the top left one.
"""

import functools
import math
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval

from drone_sim.quantity import Array, Indices

_WIDEST_PINHOLE_RAD = math.atan(100)  # from the axis
_TABLE_ROWS = 16_384  # so that a line between two is within 0.001 pixels
_CHUNK = 16_384  # pixels at a time, which stay in the processor's cache
_MOST_STEPS = 30
_TOLERANCE_PX = 1e-6


@dataclass(frozen=True)
class Lens:
    fx: float
    fy: float
    cx: float
    cy: float
    # A pinhole's k1 k2 p1 p2 k3, perhaps with k4 k5 k6. A fisheye's k1 k2 k3 k4.
    distortion: tuple[float, ...] = (0.0,) * 5
    is_fisheye: bool = False
    cutoff_angle: float = math.pi  # A fisheye sees no further from its axis.

    @property
    def model(self) -> str:
        """As CameraInfo names it."""
        if self.is_fisheye:
            return 'equidistant'
        return 'rational_polynomial' if len(self.distortion) == 8 else 'plumb_bob'

    @property
    def is_ideal(self) -> bool:
        """Whether straight lines stay straight."""
        return not self.is_fisheye and not any(self.distortion)

    @property
    def matrix(self) -> Array:
        """CameraInfo's K."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def rays(self, rows: Indices | Array, columns: Indices | Array) -> tuple[Array, Array, Array]:
        """Their parts ahead, to the left and up; NaN for a pixel that has no ray.

        A pinhole's are 1 ahead, and a fisheye's have a length of 1.
        """
        if self.is_ideal:
            return np.ones(()), (self.cx - columns) / self.fx, (self.cy - rows) / self.fy
        right, down = np.broadcast_arrays((columns - self.cx) / self.fx,
                                          (rows - self.cy) / self.fy)
        shape, right, down = right.shape, right.ravel(), down.ravel()
        invert = self._fisheye_rays if self.is_fisheye else self._pinhole_rays
        rays = np.empty((3, right.size))
        with np.errstate(all='ignore'):  # Steps may diverge where there is no ray.
            for start in range(0, right.size, _CHUNK):
                chunk = slice(start, start + _CHUNK)
                rays[:, chunk] = invert(right[chunk], down[chunk])
        ahead, left, up = rays.reshape(3, *shape)
        return ahead, left, up

    def edge_angles(self, columns: int) -> tuple[float, float]:
        """How far to the left it sees at each side of the image, by the radial distortion."""
        offsets = (self.cx - np.array([-0.5, columns - 0.5])) / self.fx
        before, after = self._radii
        radii = abs(offsets) if self.is_ideal else np.interp(abs(offsets), after, before)
        left, right = np.sign(offsets) * (radii if self.is_fisheye else np.arctan(radii))
        return float(left), float(right)

    @functools.cached_property
    def _radii(self) -> tuple[Array, Array]:
        """Radii before and after the radial distortion, for as far as both grow.

        Further out the model folds back over the image, which no real lens does. A fisheye's
        radius before distortion is the angle from its axis.
        """
        if self.is_fisheye:
            before = np.linspace(0, self.cutoff_angle, _TABLE_ROWS)
        else:
            before = np.tan(np.linspace(0, _WIDEST_PINHOLE_RAD, _TABLE_ROWS))
        with np.errstate(all='ignore'):
            after = before * self._radial_factor(before**2)[0]
            grows = np.isfinite(after[1:]) & (np.diff(after) > 0)
        count = _TABLE_ROWS if grows.all() else 1 + int(grows.argmin())
        return before[:count], after[:count]

    def _radial_factor(self, squared: Array) -> tuple[Array, Array]:
        """What a radius is multiplied by, given its square; and the derivative by that square."""
        if self.is_fisheye:
            return _polynomial(squared, self.distortion)
        k1, k2, _, _, k3, *divisors = self.distortion
        factor, slope = _polynomial(squared, (k1, k2, k3))
        if not divisors:
            return factor, slope
        divisor, divisor_slope = _polynomial(squared, tuple(divisors))
        factor /= divisor
        return factor, (slope - factor * divisor_slope) / divisor

    def _fisheye_rays(self, right: Array, down: Array) -> tuple[Array, Array, Array]:
        angles, radii = self._radii
        radius = np.sqrt(right**2 + down**2)
        angle = np.interp(radius, radii, angles, right=np.nan)
        scale = -np.sin(angle) / np.maximum(radius, 1e-300)
        return np.cos(angle), scale * right, scale * down

    def _pinhole_rays(self, right: Array, down: Array) -> tuple[Array, Array, Array]:
        """Newton's method, from where the radial distortion alone would put each ray."""
        before, after = self._radii
        radius = np.sqrt(right**2 + down**2)
        scale = np.interp(radius, after, before) / np.maximum(radius, 1e-300)
        x, y = scale * right, scale * down
        left, up = np.full((2, len(right)), np.nan)
        pending = np.arange(len(right))
        for _ in range(_MOST_STEPS):
            step_x, step_y, miss_px = self._newton_step(x, y, right, down)
            x, y = x + step_x, y + step_y
            is_inside = x**2 + y**2 <= before[-1]**2
            is_found = is_inside & (miss_px < _TOLERANCE_PX)
            left[pending[is_found]], up[pending[is_found]] = -x[is_found], -y[is_found]
            goes_on = is_inside & ~is_found
            if not goes_on.any():
                break
            if not goes_on.all():
                pending, x, y, right, down = (part[goes_on]
                                              for part in (pending, x, y, right, down))
        return 1 + 0 * left, left, up

    def _newton_step(self, x: Array, y: Array, right: Array,
                     down: Array) -> tuple[Array, Array, Array]:
        """The step towards the ray that lands on `right` and `down`, and how far it misses now."""
        p1, p2 = self.distortion[2:4]
        squared = x * x + y * y
        factor, slope = self._radial_factor(squared)
        # Brown's tangential terms are a part that scales the point, and a part along (p2, p1).
        factor += 2 * p2 * x + 2 * p1 * y
        miss_x = right - (x * factor + p2 * squared)
        miss_y = down - (y * factor + p1 * squared)
        # The Jacobian is symmetric.
        slope *= 2
        xx = factor + x * (x * slope + 4 * p2)
        yy = factor + y * (y * slope + 4 * p1)
        xy = x * (y * slope + 2 * p1) + 2 * p2 * y
        determinant = xx * yy - xy * xy
        determinant[determinant <= 0] = np.nan  # There the image is folded over.
        return ((yy * miss_x - xy * miss_y) / determinant,
                (xx * miss_y - xy * miss_x) / determinant,
                self.fx * abs(miss_x) + self.fy * abs(miss_y))


@dataclass(frozen=True, eq=False)
class Rectification:
    """The ideal camera whose image is made from a real one's, at the same place."""

    rotation: Array  # CameraInfo's R, from the real camera's optical frame to the ideal one's
    projection: Array  # CameraInfo's P, (3, 4)

    @property
    def offset(self) -> Array:
        """Where it is, seen from the ideal camera of the first of a stereo pair."""
        (fx, _, _, tx), (_, fy, _, ty), _ = self.projection
        return np.array([-tx / fx, -ty / fy, 0.0])


def _polynomial(x: Array, coefficients: tuple[float, ...]) -> tuple[Array, Array]:
    """1 + c1·x + c2·x² and so on, and its derivative."""
    slopes = [power * coefficient for power, coefficient in enumerate(coefficients, 1)]
    return np.asarray(polyval(x, (1.0, *coefficients))), np.asarray(polyval(x, slopes))


def centered_lens(rows: int, columns: int, horizontal_fov: float) -> Lens:
    """An ideal pinhole with square pixels."""
    focal_px = columns / 2 / math.tan(horizontal_fov / 2)
    return Lens(focal_px, focal_px, (columns - 1) / 2, (rows - 1) / 2)
