"""The flat world, laid on the WGS 84 ellipsoid with its origin at home."""

import math

from drone_sim.kernel.elementary import cos_sin
from drone_sim.kernel.lanes import Real, Vector, floor, sqrt

_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3
_DEGREES = math.degrees(1)


def _radii(home: Vector) -> tuple[Real, Real]:
    """Of the circles along which one moves east and north."""
    cosine, sine = cos_sin(home[0] / 360.0)
    flatness = 1.0 - _ECCENTRICITY_SQUARED * sine * sine
    across = _EQUATOR_RADIUS_M / sqrt(flatness)
    return (across + home[2]) * cosine, across * (1.0 - _ECCENTRICITY_SQUARED) / flatness + home[2]


def _wrapped(longitude: Real) -> Real:
    return longitude - 360.0 * floor(longitude / 360.0 + 0.5)


def geodetic_from_world(home: Vector, position: Vector) -> Vector:
    """Latitude and longitude in degrees, and altitude in m, as `home` is."""
    east_radius, north_radius = _radii(home)
    return (home[0] + _DEGREES * position[1] / north_radius,
            _wrapped(home[1] + _DEGREES * position[0] / east_radius), home[2] + position[2])


def world_from_geodetic(home: Vector, place: Vector) -> Vector:
    east_radius, north_radius = _radii(home)
    return (_wrapped(place[1] - home[1]) / _DEGREES * east_radius,
            (place[0] - home[0]) / _DEGREES * north_radius, place[2] - home[2])
