"""The U.S. Standard Atmosphere 1976 up to 86 km, with offsets of temperature and pressure."""

from drone_sim.kernel.elementary import clamp, exp, log
from drone_sim.kernel.lanes import Lane, Real, Tile, any_lane, lanes, minimum, where
from drone_sim.physics.model import INSTANTS, Model, Phase
from drone_sim.physics.models.earth.shape import SWITCHES, height_over_step, is_round
from drone_sim.quantity import STANDARD_DENSITY, STANDARD_GRAVITY, Quantity
from drone_sim.vehicle.parts.earth import ATMOSPHERE_CONSTANTS

_SEA_LEVEL_K, _SEA_LEVEL_PA = 288.15, 101325.0
_LAPSE_K_PER_M, _TROPOPAUSE_M = 0.0065, 11000.0
_EARTH_RADIUS_M = 6356766.0
_GRAVITY_OVER_GAS_CONSTANT = STANDARD_GRAVITY / 287.05287
_WARMING_FROM_M = 20000.0
# The layers above that: geopotential bottom and top in m, and K/m. The last is not the standard's.
_UPPER_LAYERS = ((_WARMING_FROM_M, 32000.0, 0.001), (32000.0, 47000.0, 0.0028),
                 (47000.0, 51000.0, 0.0), (51000.0, 71000.0, -0.0028),
                 (71000.0, 84852.0, -0.002), (84852.0, 1e6, 0.0))


def air_at(tile: Tile, i: Lane, z: Real) -> tuple[Real, Real]:
    """Temperature in K and pressure in Pa. The offset shifts the whole column, as in JSBSim."""
    altitude = clamp(tile.atmosphere_elevation[i] + z, -5e3, 1e6)
    geopotential = altitude * _EARTH_RADIUS_M / (_EARTH_RADIUS_M + altitude)
    sea_level = _SEA_LEVEL_K + tile.atmosphere_temperature_offset[i]
    temperature = sea_level - _LAPSE_K_PER_M * minimum(geopotential, _TROPOPAUSE_M)
    # The hydrostatic equation: through the linear layer, then through the isothermal one.
    isothermal = clamp(geopotential, _TROPOPAUSE_M, _WARMING_FROM_M) - _TROPOPAUSE_M
    column = log(temperature / sea_level) * (1 / _LAPSE_K_PER_M) - isothermal / temperature
    if any_lane(geopotential > _WARMING_FROM_M):
        for bottom, top, warming in _UPPER_LAYERS:
            depth, below = clamp(geopotential, bottom, top) - bottom, temperature
            temperature = below + warming * depth
            column -= log(temperature / below) / warming if warming else depth / below
    sea_level_pressure = _SEA_LEVEL_PA + tile.atmosphere_pressure_offset[i]
    return temperature, sea_level_pressure * exp(_GRAVITY_OVER_GAS_CONSTANT * column)


def atmosphere(tile: Tile, phase: int) -> None:
    for i in lanes(tile):
        follows = where(is_round(tile, i), 1.0, tile.atmosphere_follows_height[i])
        temperature, pressure = air_at(tile, i, follows * height_over_step(tile, i, phase))
        ratio = (pressure * _SEA_LEVEL_K) / (_SEA_LEVEL_PA * temperature)
        tile.atmosphere_temperature[i], tile.atmosphere_pressure[i] = temperature, pressure
        tile.density_ratio[i], tile.atmosphere_density[i] = ratio, STANDARD_DENSITY * ratio


def _sea_level_while_off(tile: Tile) -> None:
    for i in lanes(tile):
        tile.density_ratio[i], tile.atmosphere_density[i] = 1.0, STANDARD_DENSITY
        tile.atmosphere_temperature[i], tile.atmosphere_pressure[i] = _SEA_LEVEL_K, _SEA_LEVEL_PA


_FIELDS = tuple(setting.field for setting in ATMOSPHERE_CONSTANTS)

ATMOSPHERE = Model(
    atmosphere, (Phase.BEFORE, *INSTANTS), switches=(*_FIELDS, *SWITCHES),
    quantities=(*ATMOSPHERE_CONSTANTS,
                Quantity('atmosphere.density', 'kg/m³', 'Density of the air at the vehicle'),
                Quantity('atmosphere.temperature', 'K', 'Temperature of the air at the vehicle'),
                Quantity('atmosphere.pressure', 'Pa', 'Pressure of the air at the vehicle')),
    outputs={'density_ratio': 1}, derive=_sea_level_while_off)
