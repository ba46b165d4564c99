"""The Earth's magnetic field at a place, from the World Magnetic Model."""

import functools

from drone_sim.errors import import_extra
from drone_sim.quantity import Array, frozen

_YEAR = 2026.0  # Fixed, so that a flight repeats on any day.


@functools.lru_cache(64)
def earth_field(latitude: float, longitude: float) -> Array:
    """East, north and up, in tesla, at sea level."""
    model = import_extra('pygeomag', 'autopilot').GeoMag(base_year=int(_YEAR))
    field = model.calculate(latitude, longitude, 0, _YEAR)
    return frozen([1e-9 * field.y, 1e-9 * field.x, -1e-9 * field.z])
