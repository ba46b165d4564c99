"""What a description estimates, so that a constant that is written equals the same one described.

The formulas are those of the package `vehicle`. The controller's gains are not among them, since
it is not told of a write.
"""

import contextlib
import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Lane, Real, Tile, where
from drone_sim.kernel.symbols import Symbol
from drone_sim.kernel.traced import EVERY_LANE, TracedTile
from drone_sim.physics.estimate_rules import Estimate, is_stated, or_else, restated, withdrawn
from drone_sim.physics.model import Model, Write, WriteRule
from drone_sim.physics.sensors.vibration import SIZES, shake_per_rpm2
from drone_sim.quantity import STANDARD_GRAVITY
from drone_sim.vehicle import Vehicle, allocation
from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.parts import motor, propeller
from drone_sim.vehicle.parts.battery import usual_efficiency
from drone_sim.vehicle.parts.coaxial import USUAL_LOSS, upper_rotors
from drone_sim.vehicle.parts.contact import usual_damping, usual_stiffness
from drone_sim.vehicle.parts.rotor import LAGS
from drone_sim.vehicle.parts.wing import broadside_drag, induced_drag, lift_slope

_EARTH_FIELD = 'magnetometer.earth_field'
_EARTH_FIELD_SOURCES = (_EARTH_FIELD, 'magnetometer.rate', 'gnss.rate', 'gnss.home_latitude',
                        'gnss.home_longitude')
_HOVER_SWITCHES = ('rotor.kv', *SIZES)  # Nothing else needs the speeds, which take long to find.
_HOVER_INPUTS = ('can_hover', 'mass', 'center_of_mass', 'slung_load_mass', 'slung_load_hook', *(
    f'rotor.{name}' for name in ('max_rpm', 'upper', 'rest_position', 'rest_axis', 'spin_sign',
                                 'kf_per_rpm2', 'km_per_rpm2', 'coaxial_loss')))


def _positive(value: Real) -> Real:
    """For a divisor, where 0 means that the result is not used."""
    return where(value > 0.0, value, 1.0)


def _from_pitch(diameter: Real, pitch: Real, blades: Real) -> tuple[Real, Real]:
    ct, cp = propeller.static_coefficients(pitch / _positive(diameter), blades)
    return propeller.kf_from(diameter, ct), propeller.km_from(diameter, cp)


def _usual_kf(_: Tile, rotor: Tile, i: Lane) -> Real:
    return _from_pitch(rotor.diameter[i], rotor.pitch[i], rotor.blade_count[i])[0]


def _usual_km(_: Tile, rotor: Tile, i: Lane) -> Real:
    return _from_pitch(rotor.diameter[i], rotor.pitch[i], rotor.blade_count[i])[1]


def _kf(_: Tile, rotor: Tile, i: Lane) -> Real:
    """One that has nothing left to follow from stays as it is."""
    from_ct = propeller.kf_from(rotor.diameter[i], rotor.ct[i])
    estimate = where(is_stated(rotor.ct[i]), from_ct, rotor.usual_kf[i])
    return where(estimate > 0.0, estimate, rotor.kf_per_rpm2[i])


def _km(_: Tile, rotor: Tile, i: Lane) -> Real:
    from_cp = propeller.km_from(rotor.diameter[i], rotor.cp[i])
    from_pitch = rotor.usual_km[i] * (rotor.kf_per_rpm2[i] / _positive(rotor.usual_kf[i]))
    return where(is_stated(rotor.cp[i]), from_cp, where(rotor.pitch[i] > 0.0, from_pitch, 0.0))


def _spin_inertia(_: Tile, rotor: Tile, i: Lane) -> Real:
    """It is only estimated for the sake of a lag."""
    has_lags = is_stated(rotor.time_constant_up_stated[i] + rotor.time_constant_down_stated[i])
    usual = where(rotor.kv[i] > 0.0, propeller.usual_spin_inertia(rotor.diameter[i]), 0.0)
    return where(has_lags, 0.0, usual)


def _coaxial_loss(_: Tile, rotor: Tile, i: Lane) -> Real:
    loses = rotor.is_lower[i] * (rotor.pitch[i] + rotor.table_end[i]) > 0.0
    return where(loses, USUAL_LOSS, 0.0)


def _limit_follows(tile: Tile, rotor: Tile, i: Lane) -> Real:
    unloaded = rotor.kv[i] * tile.battery_voltage_full[i]
    is_out_of_reach = or_else(rotor.max_rpm_stated[i], np.inf) >= unloaded
    return where((rotor.kv[i] > 0.0) & is_out_of_reach, 1.0, 0.0)


def _motor_line(rotor: Tile, i: Lane) -> tuple[Real, Real, Real]:
    return motor.motor_line(_positive(rotor.kv[i]), _positive(rotor.resistance[i]),
                            rotor.idle_current[i])


def _max_rpm(tile: Tile, rotor: Tile, i: Lane) -> Real:
    top = motor.top_speed(_motor_line(rotor, i), rotor.km_per_rpm2[i],
                          tile.battery_voltage_full[i])
    return where(rotor.limit_follows[i] > 0.0, top, or_else(rotor.max_rpm_stated[i], np.inf))


def _follow_hover(write: Write) -> None:
    tiles = write.tiles
    chosen = np.flatnonzero(write.changed((*_HOVER_INPUTS, *_HOVER_SWITCHES, 'rotor.hover_rpm')))
    if not len(chosen):
        return
    can_hover, mass, center, slung_mass, hook, max_rpm, uppers, positions, *constants = (
        tiles.read(name, chosen) for name in _HOVER_INPUTS)
    center = allocation.center_of_weight(mass[:, None], center, slung_mass[:, None], hook)
    matrices = allocation.allocation_matrices(uppers[0].astype(int).tolist(),
                                              positions - center[:, None], *constants)
    weight = (mass + slung_mass) * STANDARD_GRAVITY
    rpm = can_hover[:, None] * allocation.solve_hover(np.nan_to_num(matrices), weight, max_rpm)[0]
    tiles.write('rotor.hover_rpm', rpm, chosen)
    tiles.write('shake_per_rpm2', shake_per_rpm2(rpm), chosen)


def _lag_follows(_: Tile, rotor: Tile, i: Lane) -> Real:
    has_lag = (is_stated(rotor.time_constant_up_stated[i])
               | is_stated(rotor.time_constant_down_stated[i]))
    return where(has_lag, 0.0, where(rotor.kv[i] > 0.0, 1.0, 0.0))


def _usual_lag(_: Tile, rotor: Tile, i: Lane) -> Real:
    lag = motor.usual_lag(_motor_line(rotor, i), rotor.km_per_rpm2[i], rotor.spin_inertia[i],
                          rotor.hover_rpm[i], rotor.max_rpm[i])
    return where(rotor.kv[i] > 0.0, lag, 0.0)


def _battery_efficiency(tile: Tile, _: Tile, i: Lane) -> Real:
    kv = 0.0
    for rotor in tile.rotors:
        kv += rotor.kv[i]
    return usual_efficiency(tile.battery_capacity_ah[i], kv)


def _area(_: Tile, wing: Tile, i: Lane) -> Real:
    return wing.chord[i] * wing.span[i]


def _by_aspect_ratio(name: str, formula: Callable[[Real], Real]) -> Estimate:
    def estimate(_: Tile, wing: Tile, i: Lane) -> Real:
        """A wing that is lost keeps its coefficients."""
        chord = wing.chord[i]
        ratio = or_else(wing.aspect_ratio[i],
                        where(chord > 0.0, wing.area[i] / _positive(chord * chord), 0.0))
        return where(ratio > 0.0, formula(_positive(ratio)), getattr(wing, name)[i])

    return _property(f'wing.{name}', estimate)


def _control_lift(_: Tile, wing: Tile, i: Lane) -> Real:
    return wing.flap_lift[i] * wing.lift_slope[i]


def _aircraft_broadside_drag(_: Tile, aircraft: Tile, i: Lane) -> Real:
    return broadside_drag(aircraft.span[i] * aircraft.span[i] / _positive(aircraft.area[i]))


def _contact_stiffness(tile: Tile, _: Tile, i: Lane) -> Real:
    return usual_stiffness(tile.mass[i], tile.dt)


def _contact_damping(tile: Tile, _: Tile, i: Lane) -> Real:
    return usual_damping(tile.contact_stiffness[i], tile.dt)


def _follow_earth_field(write: Write) -> None:
    """It is that at the home of the first receiver, while both are on."""
    tiles, given = write.tiles, write.given.get(_EARTH_FIELD, np.nan)
    stated = withdrawn(tiles.read(f'{_EARTH_FIELD}_stated'), given,
                       np.array(_described_earth_fields(write.vehicle)))
    _, rates, gnss_rates, latitudes, longitudes = map(tiles.read, _EARTH_FIELD_SOURCES)
    is_on = (rates > 0) & (gnss_rates[:, :1] > 0)
    while True:
        fields = write.earlier(_EARTH_FIELD)
        # One that is given needs no extra, and the magnetometer's rule asks for one that is not.
        with contextlib.suppress(InputError):
            for vehicle, index in np.argwhere(is_on & np.isnan(stated).all(axis=-1)):
                fields[vehicle, index] = earth_field(latitudes[vehicle, 0], longitudes[vehicle, 0])
        fields, old = or_else(stated, fields), stated
        stated = restated(stated, given, fields)
        if np.array_equal(stated, old, equal_nan=True):
            break
    tiles.write(f'{_EARTH_FIELD}_stated', stated)
    tiles.write(_EARTH_FIELD, fields)


def _described_earth_fields(vehicle: Vehicle) -> ArrayLike:
    stated = {name: value for name, value in vehicle.constants.items()
              if name not in vehicle.estimated}
    return [stated.get(f'{sensor.prefixes[0]}.earth_field', np.full(3, np.nan))
            for sensor in vehicle.sensors_of('magnetometer')]


def _described_max_rpm(vehicle: Vehicle) -> ArrayLike:
    return [rotor.stated.get('max_rpm', np.nan)
            if 'max_rpm' in rotor.estimated or rotor.max_rpm == np.inf else rotor.max_rpm
            for rotor in vehicle.rotors]


def _stated(vehicle: Vehicle, field: str) -> ArrayLike:
    """What the description gives for a field of each rotor or wing, or of the whole vehicle."""
    kind, _, name = field.rpartition('.')
    if not kind:
        name = field.replace('_', '.', 1)
        return np.nan if name in vehicle.estimated else vehicle.constants.get(name, np.nan)
    if kind == 'rotor':
        return [rotor.stated.get(name, np.nan) for rotor in vehicle.rotors]
    return [wing.stated.get(name, np.nan) for wing in vehicle.wings.panels]


def _property(field: str, usual: Callable[[Tile, Tile, Lane], Real],
              in_free_flight: bool = True) -> Estimate:
    stated = f'{field.rpartition(".")[2]}_stated'

    def formula(tile: Tile, part: Tile, i: Lane) -> Real:
        return or_else(getattr(part, stated)[i], usual(tile, part, i))

    return Estimate(field, formula, functools.partial(_stated, field=field), in_free_flight)


# Each comes after those that it needs.
_BEFORE_HOVER = (
    Estimate('rotor.usual_kf', _usual_kf),
    Estimate('rotor.usual_km', _usual_km),
    _property('rotor.kf_per_rpm2', _kf),
    _property('rotor.km_per_rpm2', _km),
    _property('rotor.spin_inertia', _spin_inertia),
    _property('rotor.coaxial_loss', _coaxial_loss),
    Estimate('rotor.limit_follows', _limit_follows),
    Estimate('rotor.max_rpm', _max_rpm, _described_max_rpm))
_AFTER_HOVER = (
    Estimate('rotor.lag_follows', _lag_follows),
    _property('rotor.time_constant_up', _usual_lag, in_free_flight=False),
    _property('rotor.time_constant_down', _usual_lag, in_free_flight=False),
    _property('battery_efficiency', _battery_efficiency, in_free_flight=False),
    _property('wing.area', _area),
    _by_aspect_ratio('lift_slope', lift_slope),
    _by_aspect_ratio('induced_drag', induced_drag),
    _by_aspect_ratio('broadside_drag', broadside_drag),
    _property('wing.control_lift', _control_lift),
    Estimate('aerodynamics.broadside_drag', _aircraft_broadside_drag),
    _property('contact_stiffness', _contact_stiffness, in_free_flight=False),
    _property('contact_damping', _contact_damping, in_free_flight=False))
IN_ORDER = (*_BEFORE_HOVER, *_AFTER_HOVER)
_STATEMENTS = {f'{estimate.field}_{source}': estimate.described for estimate in IN_ORDER
               for source in ('described', 'stated') if estimate.described}
_STATED_FORMS = ('rotor.ct', 'rotor.cp', 'wing.span', 'wing.aspect_ratio')


def follow_parameters(traced: TracedTile) -> None:
    """What the rules do, for a tile of symbols. A parameter itself counts as stated."""
    parameters, tile = set(traced.written), traced.tile
    for estimate in IN_ORDER:
        for row in traced.rows(estimate.field) if estimate.in_free_flight else ():
            value = estimate.formula(tile, estimate.part(tile, row[1]), EVERY_LANE)
            if row not in parameters and isinstance(value, Symbol):
                traced[row] = value


def _describe(vehicle: Vehicle, _: float) -> dict[str, ArrayLike]:
    rotors = vehicle.rotors
    blades = np.array([rotor.stated['blades'] for rotor in rotors])
    usual_kf, usual_km = _from_pitch(np.array([rotor.diameter for rotor in rotors]),
                                     np.array([rotor.pitch for rotor in rotors]), blades)
    return {
        **{field: described(vehicle) for field, described in _STATEMENTS.items()},
        **{field: _stated(vehicle, field) for field in _STATED_FORMS},
        f'{_EARTH_FIELD}_stated': _described_earth_fields(vehicle),
        'rotor.blade_count': blades,
        'rotor.usual_kf': usual_kf,
        'rotor.usual_km': usual_km,
        'rotor.is_lower': np.not_equal(upper_rotors(rotors), range(len(rotors))),
        'rotor.limit_follows': ['max_rpm' in rotor.estimated for rotor in rotors],
        'rotor.lag_follows': [LAGS[0] in rotor.estimated for rotor in rotors],
        'rotor.hover_rpm': vehicle.hover_rpm,
        'wing.flap_lift': [wing.flap_lift for wing in vehicle.wings.panels],
        'can_hover': not vehicle.is_aeroplane}


ESTIMATES = Model(
    constants={
        **dict.fromkeys((*_STATEMENTS, *_STATED_FORMS, 'wing.flap_lift', 'can_hover'), 1),
        **{f'rotor.{name}': 1 for name in ('blade_count', 'usual_kf', 'usual_km', 'is_lower',
                                           'limit_follows', 'lag_follows', 'hover_rpm')},
        f'{_EARTH_FIELD}_stated': 3},
    describe=_describe,
    rules=(*(estimate.withdrawal() for estimate in IN_ORDER if estimate.described),
           *(estimate.update() for estimate in _BEFORE_HOVER),
           WriteRule((*_HOVER_INPUTS, *_HOVER_SWITCHES), _follow_hover, _HOVER_SWITCHES,
                     repeats=True),
           *(estimate.update() for estimate in _AFTER_HOVER),
           WriteRule(_EARTH_FIELD_SOURCES, _follow_earth_field)))
