"""Latitudes and longitudes: of the flat world, laid on WGS 84 at home, and of any point."""

import math

from drone_sim.kernel.elementary import atan2, cos_sin
from drone_sim.kernel.lanes import Real, Vector, floor, sqrt
from drone_sim.vehicle.parts.earth import EQUATOR_RADIUS_M

Angle = tuple[Real, Real]  # its cosine and its sine

_ECCENTRICITY_SQUARED = 6.69437999014e-3
_DEGREES = math.degrees(1)


def _radii(home: Vector) -> tuple[Real, Real]:
    """Of the circles along which one moves east and north."""
    cosine, sine = cos_sin(home[0] / 360.0)
    flatness = 1.0 - _ECCENTRICITY_SQUARED * sine * sine
    across = EQUATOR_RADIUS_M / sqrt(flatness)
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


def _angle(run: Real, rise: Real) -> Angle:
    run += 1e-15  # On the axis, any longitude will do.
    per_length = 1.0 / sqrt(run * run + rise * rise)
    return run * per_length, rise * per_length


def centred_from_geodetic(radius: Real, flattening: Real, latitude: Angle, altitude: Real,
                          ) -> tuple[Real, Real]:
    """How far a place is from an ellipsoid's axis, and how far north of its equator."""
    (cosine, sine), squeeze = latitude, (1.0 - flattening) * (1.0 - flattening)
    across = radius / sqrt(cosine * cosine + squeeze * sine * sine)
    return (across + altitude) * cosine, (across * squeeze + altitude) * sine


def geodetic_from_centred(radius: Real, flattening: Real, point: Vector,
                          ) -> tuple[Angle, Angle, Real]:
    """Latitude, longitude from x, and altitude, by two rounds of Bowring's method. z is north."""
    x, y, z = point
    longitude, ratio = _angle(x, y), 1.0 - flattening
    outward, bulge = x * longitude[0] + y * longitude[1], radius * (1.0 - ratio * ratio)
    run, rise = ratio * ratio * outward, z
    for _ in range(2):
        cosine, sine = _angle(run, ratio * rise)  # of the reduced latitude
        run = outward - bulge * cosine * cosine * cosine
        rise = z + bulge / ratio * sine * sine * sine
    cosine, sine = latitude = _angle(run, rise)
    surface = radius * sqrt(cosine * cosine + ratio * ratio * sine * sine)
    return latitude, longitude, outward * cosine + z * sine - surface


def in_degrees(latitude: Angle, longitude: Angle, home_longitude: Real) -> tuple[Real, Real]:
    """`longitude` counts from home's."""
    return (_DEGREES * atan2(latitude[1], latitude[0]),
            _wrapped(home_longitude + _DEGREES * atan2(longitude[1], longitude[0])))
