"""A GNSS receiver. The flat world is laid on the WGS 84 ellipsoid, with its origin at home."""

import math

from drone_sim.physics.kernel.elementary import cos_sin
from drone_sim.physics.kernel.lanes import Tile, any_lane, floor, lanes, sqrt, where
from drone_sim.physics.kernel.noise import channel
from drone_sim.physics.kernel.vectors import add
from drone_sim.physics.sensors.sampling import error, is_due, mount_position, sensor_model
from drone_sim.quantity import Quantity

_CHANNEL = channel('gnss')
_EQUATOR_RADIUS_M, _ECCENTRICITY_SQUARED = 6378137.0, 6.69437999014e-3
_DEGREES = math.degrees(1)


def gnss(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        due = is_due(tile, i, tile.gnss_rate[i], tile.gnss_has_sample, phase)
        if any_lane(due):
            east, north, up = add(mount_position(tile, i, tile.gnss_mount[i]), error(
                tile, i, _CHANNEL, tile.gnss_noise[i], tile.gnss_bias[i],
                tile.gnss_bias_stddev[i]))
            home, elevation = tile.gnss_home_latitude[i], tile.atmosphere_elevation[i]
            cosine, sine = cos_sin(home / 360.0)
            flatness = 1.0 - _ECCENTRICITY_SQUARED * sine * sine
            east_radius = _EQUATOR_RADIUS_M / sqrt(flatness)
            north_radius = east_radius * (1.0 - _ECCENTRICITY_SQUARED) / flatness
            latitude = home + _DEGREES * north / (north_radius + elevation)
            longitude = (tile.gnss_home_longitude[i]
                         + _DEGREES * east / ((east_radius + elevation) * cosine))
            longitude -= 360.0 * floor(longitude / 360.0 + 0.5)
            tile.gnss_latitude[i] = where(due, latitude, tile.gnss_latitude[i])
            tile.gnss_longitude[i] = where(due, longitude, tile.gnss_longitude[i])
            tile.gnss_altitude[i] = where(due, elevation + up, tile.gnss_altitude[i])


GNSS = sensor_model('gnss', gnss, (
    Quantity('gnss.latitude', 'deg', 'Latitude, positive north'),
    Quantity('gnss.longitude', 'deg', 'Longitude, positive east'),
    Quantity('gnss.altitude', 'm', 'Altitude: atmosphere.elevation plus z')))
