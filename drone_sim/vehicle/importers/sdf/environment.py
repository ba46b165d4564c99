"""A Gazebo world's site, gravity, atmosphere, magnetic field and wind, as our properties."""

import math
from dataclasses import dataclass, field

import numpy as np

from drone_sim.quantity import NOT_NEGATIVE, XYZ, Array, Range
from drone_sim.vehicle.xml.element import Element
from drone_sim.vehicle.xml.remarks import Remarks

_SEA_LEVEL_K, _SEA_LEVEL_PA, _GRADIENT_K_PER_M = 288.15, 101325.0, -0.0065
# Gazebo's tools write one of these into every world, wherever it lies.
_STOCK_FIELDS = ((6e-6, 2.3e-5, -4.2e-5), (5.5645e-6, 22.8758e-6, -42.3884e-6))
_WIND = Range(-200, 200)
_VALID = {'gravity': Range(0, 1000), 'gnss.home_latitude': Range(-89, 89),
          'atmosphere.elevation': Range(-1000, 20000),
          'atmosphere.temperature_offset': Range(-100, 100),
          'atmosphere.pressure_offset': Range(-101_000, 1e6),
          'magnetometer.earth_field': Range(-1e-3, 1e-3), 'wind': _WIND, 'wind.gust': _WIND,
          'wind.ramp': _WIND}


@dataclass
class _Environment:
    warnings: list[str]
    properties: dict[str, float] = field(default_factory=dict)

    def set(self, name: str, value: float | Array) -> None:
        """A number or a vector, unless it is out of range."""
        values = np.ravel(value).tolist()
        if name in _VALID and not _VALID[name].holds(values):
            given = ' '.join(f'{part:g}' for part in values)
            self.warnings.append(f"The world's {name} of {given} is left out; it must be "
                                 f'{_VALID[name]}.')
            return
        names = [f'{name}.{axis}' for axis in XYZ] if np.ndim(value) else [name]
        self.properties |= {key: part + 0.0 for key, part in zip(names, values, strict=True)}


def read_environment(sdf: Element, remarks: Remarks) -> dict[str, float]:
    """What the world does not state is left to the vehicle's description and our defaults."""
    environment = _Environment(remarks.warnings)
    for world in sdf.children('world[1]'):
        for read in (_read_site, _read_gravity, _read_atmosphere, _read_field, _read_wind):
            read(world, environment)
    return environment.properties


def _read_site(world: Element, environment: _Environment) -> None:
    site = next(world.children('spherical_coordinates'), None)
    if site is None:
        return
    given, warnings = site.fields(), environment.warnings
    for name, usual in (('surface_model', 'EARTH_WGS84'), ('world_frame_orientation', 'ENU')):
        if (stated := given.xml.get(name, usual)) != usual:
            warnings.append(f'The <{name}> is taken as {usual}, and not as {stated[:80]}.')
    latitude, longitude, elevation, heading = (given.number_or(name, 0.0) for name in (
        'latitude_deg', 'longitude_deg', 'elevation', 'heading_deg'))
    if latitude or longitude:  # Gazebo saves zeros where no site was given.
        environment.set('gnss.home_latitude', latitude)
    if 'gnss.home_latitude' in environment.properties:
        environment.set('gnss.home_longitude', math.remainder(longitude, 360))
    if elevation:
        environment.set('atmosphere.elevation', elevation)
    if heading % 360:
        warnings.append(f'The heading of {heading:g}° is left out, since x is always east here. '
                        'Everything lies where the file puts it, at another bearing from the '
                        "site than Gazebo's GNSS gives.")


def _vector(world: Element, tag: str) -> Array | None:
    """Before SDF 1.6, these were under <physics>, and many newer files still have them there."""
    profiles = sorted(world.children('physics'),
                      key=lambda profile: profile.xml.attrib.get('default') not in ('1', 'true'))
    stated = [given.numbers(tag, [3]) for given in map(Element.fields, (world, *profiles))
              if tag in given]
    return stated[0] if stated else None


def _read_gravity(world: Element, environment: _Environment) -> None:
    gravity = _vector(world, 'gravity')
    if gravity is not None:
        environment.set('gravity', -float(gravity[2]))
        if gravity[:2].any():
            environment.warnings.append(
                'Gravity is always along -z here, so the x and y of <gravity> are left out.')


def _read_atmosphere(world: Element, environment: _Environment) -> None:
    for atmosphere in world.children('atmosphere'):
        given = atmosphere.fields()
        is_usual = atmosphere.xml.get('type', 'adiabatic') == 'adiabatic' and math.isclose(
            given.number_or('temperature_gradient', _GRADIENT_K_PER_M), _GRADIENT_K_PER_M)
        if not is_usual:
            environment.warnings.append(
                f'The air cools by the standard {-_GRADIENT_K_PER_M} K/m with height, whatever '
                'the type and the <temperature_gradient> of <atmosphere>.')
        for name, standard in (('temperature', _SEA_LEVEL_K), ('pressure', _SEA_LEVEL_PA)):
            if offset := given.number_or(name, standard) - standard:
                environment.set(f'atmosphere.{name}_offset', offset)


def _read_field(world: Element, environment: _Environment) -> None:
    stated = _vector(world, 'magnetic_field')
    if stated is None or any(np.allclose(stated, stock, 1e-4, 0) for stock in _STOCK_FIELDS):
        return
    if stated.any():
        environment.set('magnetometer.earth_field', stated)
    else:
        environment.warnings.append('A <magnetic_field> of zero is left out, since a '
                                    'magnetometer needs one.')


def _read_wind(world: Element, environment: _Environment) -> None:
    for wind in world.children('wind'):
        given = wind.fields()
        if 'linear_velocity' in given:
            environment.set('wind', given.numbers('linear_velocity', [3]))
    for plugin in world.children('plugin'):
        library = plugin.xml.attrib.get('filename', '').lower()
        if 'gazebo_wind_plugin' in library:
            _read_px4_wind(plugin, environment)
        elif 'wind-effects' in library or 'libwindplugin' in library:
            # These blow <wind> at the links. What they add to it is then named as unread.
            plugin.fields()


def _read_px4_wind(plugin: Element, environment: _Environment) -> None:
    """The defaults are the plugin's."""
    plugin.skip('frameId', 'publishRate')
    given, warnings = plugin.fields(), environment.warnings
    environment.set('wind', _px4_velocity(given, 'wind', 100.0, (1, 0, 0)))
    gust = (_px4_velocity(given, 'windGust', 10.0, (0, 1, 0)),
            given.number_or('windGustStart', 10.0, NOT_NEGATIVE),
            given.number_or('windGustDuration', 0.0, NOT_NEGATIVE))
    ramp = (given.numbers_or('windRampWindVectorComponents', (0, 0, 0)),
            given.number_or('windRampStart', 0.0, NOT_NEGATIVE),
            given.number_or('windChangeRampDuration', 0.0, NOT_NEGATIVE))
    for name, (velocity, start, duration) in (('wind.gust', gust), ('wind.ramp', ramp)):
        if duration and velocity.any():
            environment.set(name, velocity)
            environment.set(f'{name}.start', start)
            environment.set(f'{name}.duration', duration)
    if 'wind.gust.x' in environment.properties:
        environment.set('wind.gust.is_square', 1)
    variances = [given.number_or(f'{kind}{part}Variance', 0.0) for kind in ('wind', 'windGust')
                 for part in ('Velocity', 'Direction')]
    if any(variances):
        warnings.append("The wind plugin's variances are left out; set wind.turbulence.")


def _px4_velocity(given: Element, prefix: str, most: float, usual: tuple[int, int, int]) -> Array:
    speed = min(abs(given.number_or(f'{prefix}VelocityMean', 0.0)),
                given.number_or(f'{prefix}VelocityMax', most))
    direction = given.numbers_or(f'{prefix}DirectionMean', usual)
    return speed * direction / (float(np.linalg.norm(direction)) or 1.0)
