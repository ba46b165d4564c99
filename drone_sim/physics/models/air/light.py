"""The light and the fog, which only cameras and optical-flow sensors see."""

import math

from drone_sim.physics.model import Model
from drone_sim.quantity import NOT_NEGATIVE, Quantity, Range

_BRIGHTNESS = Range(0, 100)
_DEFAULTS = {'sun_azimuth': math.atan2(4, 3), 'sun_elevation': math.atan2(4, 3),
             'sun_intensity': 0.32, 'sun_shadows': 1, 'light_ambient': 0.68}

LIGHT = Model(describe=lambda vehicle, dt: _DEFAULTS, quantities=(
    Quantity('sun.azimuth', 'rad', 'The way to the sun, from +x towards +y', Range(-13, 13)),
    Quantity('sun.elevation', 'rad', "The sun's angle above the horizon",
             Range(-1.571, 1.571)),
    Quantity('sun.intensity', '1', 'Its light on a surface that faces it, where white is 1',
             _BRIGHTNESS),
    Quantity('sun.shadows', '1', 'Whether it casts shadows', Range(0, 1, whole=True)),
    Quantity('light.ambient', '1', 'The light from the sky, where white is 1', _BRIGHTNESS),
    Quantity('fog.density', '1/m', 'Contrast falls by e over one over this distance',
             NOT_NEGATIVE)))
