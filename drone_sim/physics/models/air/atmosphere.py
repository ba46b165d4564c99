"""The U.S. Standard Atmosphere 1976 up to 20 km, with offsets of temperature and pressure."""

from drone_sim.kernel.elementary import clamp, exp, log
from drone_sim.kernel.lanes import Lane, Real, Tile, lanes, maximum, minimum
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY, SWITCH, Quantity, Range

_SEA_LEVEL_K, _SEA_LEVEL_PA = 288.15, 101325.0
_LAPSE_K_PER_M, _TROPOPAUSE_M = 0.0065, 11000.0
_EARTH_RADIUS_M = 6356766.0
_GRAVITY_OVER_GAS_CONSTANT = STANDARD_GRAVITY / 287.05287


def air_at(tile: Tile, i: Lane, z: Real) -> tuple[Real, Real]:
    """Temperature in K and pressure in Pa. The offset shifts the whole column, as in JSBSim."""
    altitude = clamp(tile.atmosphere_elevation[i] + z, -5e3, 1e5)
    geopotential = altitude * _EARTH_RADIUS_M / (_EARTH_RADIUS_M + altitude)
    sea_level = _SEA_LEVEL_K + tile.atmosphere_temperature_offset[i]
    temperature = sea_level - _LAPSE_K_PER_M * minimum(geopotential, _TROPOPAUSE_M)
    # The hydrostatic equation: through the linear layer, then through the isothermal one.
    column = (log(temperature / sea_level) * (1 / _LAPSE_K_PER_M)
              - maximum(geopotential - _TROPOPAUSE_M, 0.0) / temperature)
    sea_level_pressure = _SEA_LEVEL_PA + tile.atmosphere_pressure_offset[i]
    return temperature, sea_level_pressure * exp(_GRAVITY_OVER_GAS_CONSTANT * column)


def atmosphere(tile: Tile, _: int) -> None:
    for i in lanes(tile):
        z = tile.atmosphere_follows_height[i] * tile.position_world[i][2]
        temperature, pressure = air_at(tile, i, z)
        ratio = (pressure * _SEA_LEVEL_K) / (_SEA_LEVEL_PA * temperature)
        tile.atmosphere_temperature[i], tile.atmosphere_pressure[i] = temperature, pressure
        tile.density_ratio[i], tile.atmosphere_density[i] = ratio, STANDARD_DENSITY * ratio


def _sea_level_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        tile.density_ratio[i], tile.atmosphere_density[i] = 1.0, STANDARD_DENSITY
        tile.atmosphere_temperature[i], tile.atmosphere_pressure[i] = _SEA_LEVEL_K, _SEA_LEVEL_PA


_SETTINGS = (
    Quantity('atmosphere.elevation', 'm', 'Altitude of z = 0 above sea level',
             Range(-1000, 20000)),
    Quantity('atmosphere.temperature_offset', 'K', 'Added to the standard temperature',
             Range(-100, 100)),
    Quantity('atmosphere.pressure_offset', 'Pa', 'Added to the standard pressure at sea level',
             Range(-101_000, 1e6)),
    Quantity('atmosphere.follows_height', '1',
             '1: the air thins as the vehicle climbs; 0: it is that of z = 0 everywhere', SWITCH),
)
_FIELDS = tuple(setting.field for setting in _SETTINGS)

ATMOSPHERE = Model(
    atmosphere, (Phase.BEFORE, *INSTANTS), switches=_FIELDS,
    quantities=(*_SETTINGS,
                Quantity('atmosphere.density', 'kg/m³', 'Density of the air at the vehicle'),
                Quantity('atmosphere.temperature', 'K', 'Temperature of the air at the vehicle'),
                Quantity('atmosphere.pressure', 'Pa', 'Pressure of the air at the vehicle')),
    outputs={'density_ratio': 1}, derive=_sea_level_while_off)
