"""The constants of <earth>, whose defaults are WGS 84's, and of <atmosphere>."""

from drone_sim.quantity import SWITCH, Quantity, Range

EQUATOR_RADIUS_M = 6378137.0

EARTH_CONSTANTS = (
    Quantity('earth.round', '1', '1: the world is the plane that touches a turning Earth at '
             "the GNSS receiver's home", SWITCH),
    Quantity('earth.radius', 'm', 'Radius of the equator', Range(1e5, 1e8),
             default=EQUATOR_RADIUS_M),
    Quantity('earth.flattening', '1', 'The share of that radius by which the poles are nearer',
             Range(0, 0.1), default=1 / 298.257223563),
    Quantity('earth.gm', 'm³/s²', "The Earth's mass times the constant of gravitation",
             Range(0, 1e18), default=3.986004418e14),
    Quantity('earth.j2', '1', "What the equator's bulge adds to gravitation; 0 leaves 1/r²",
             Range(0, 0.1), default=1.08262982e-3),
    Quantity('earth.rate', 'rad/s', 'How fast it turns to the east', Range(-0.01, 0.01),
             default=7.292115e-5),
)

ATMOSPHERE_CONSTANTS = (
    Quantity('atmosphere.elevation', 'm', 'Altitude of z = 0 above sea level',
             Range(-1000, 20000)),
    Quantity('atmosphere.temperature_offset', 'K', 'Added to the standard temperature',
             Range(-100, 100)),
    Quantity('atmosphere.pressure_offset', 'Pa', 'Added to the standard pressure at sea level',
             Range(-101_000, 1e6)),
    Quantity('atmosphere.follows_height', '1',
             '1: the air thins as the vehicle climbs; 0: it is that of z = 0 everywhere', SWITCH),
)
