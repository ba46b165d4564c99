"""What a description estimates, so that a constant that is written equals the same one described.

The formulas are those of the package `vehicle`. The controller's gains are not among them, since
it is not told of a write.
"""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from drone_sim.errors import InputError
from drone_sim.kernel.lanes import Real, exact_exp, minimum, sqrt, where
from drone_sim.kernel.layout import part_of
from drone_sim.kernel.traced import TracedTile
from drone_sim.physics.estimate import Estimate, follow
from drone_sim.physics.model import Model, WriteRule
from drone_sim.physics.models.airframe.mass_balance import PAYLOAD
from drone_sim.physics.sensors.vibration import SIZES, shake_per_rpm2
from drone_sim.quantity import STANDARD_GRAVITY, Array
from drone_sim.vehicle import Vehicle, allocation
from drone_sim.vehicle.geomagnetism import earth_field
from drone_sim.vehicle.parts import motor, propeller, wing
from drone_sim.vehicle.parts.coaxial import USUAL_LOSS, upper_rotors
from drone_sim.vehicle.parts.contact import usual_damping, usual_stiffness
from drone_sim.vehicle.parts.rotor import LAGS

_UP, _DOWN = (f'{name}_stated' for name in LAGS)
_MOTOR = ('kv', 'resistance', 'idle_current')


def _is_stated(statement: Real) -> Real:
    return ~np.isnan(statement)


def _or_else(statement: Real, estimate: Real) -> Real:
    return where(_is_stated(statement), statement, estimate)


def _positive(value: Real) -> Real:
    """For a divisor, where 0 means that the result is not used."""
    return where(value > 0.0, value, 1.0)


def _from_pitch(diameter: Real, pitch: Real, blades: Real) -> tuple[Real, Real]:
    static = propeller.static_coefficients(pitch / _positive(diameter), blades, exact_exp)
    return (propeller.per_rpm2('ct', diameter, static['ct']),
            propeller.per_rpm2('cp', diameter, static['cp']))


def _kf(stated: Real, ct: Real, diameter: Real, pitch: Real, blades: Real, now: Real) -> Real:
    """One that has nothing left to follow from stays as it is."""
    estimate = where(_is_stated(ct), propeller.per_rpm2('ct', diameter, ct),
                     _from_pitch(diameter, pitch, blades)[0])
    return _or_else(stated, where(estimate > 0.0, estimate, now))


def _km(stated: Real, cp: Real, diameter: Real, pitch: Real, blades: Real, kf: Real) -> Real:
    usual_kf, usual_km = _from_pitch(diameter, pitch, blades)
    return _or_else(stated, where(_is_stated(cp), propeller.per_rpm2('cp', diameter, cp),
                                  where(pitch > 0.0, usual_km * (kf / _positive(usual_kf)), 0.0)))


def _spin_inertia(stated: Real, kv: Real, diameter: Real, up: Real, down: Real) -> Real:
    """It is only estimated for the sake of a lag."""
    return _or_else(stated, where((kv > 0.0) & ~(_is_stated(up) & _is_stated(down)),
                                  propeller.usual_spin_inertia(diameter), 0.0))


def _coaxial_loss(stated: Real, is_lower: Real, pitch: Real, table_end: Real) -> Real:
    return _or_else(stated, where(is_lower * (pitch + table_end) > 0.0, USUAL_LOSS, 0.0))


def _limit_follows(stated: Real, kv: Real, volts: Real) -> Real:
    return where((kv > 0.0) & (_or_else(stated, np.inf) >= kv * volts), 1.0, 0.0)


def _max_rpm(stated: Real, follows: Real, km: Real, volts: Real, kv: Real, resistance: Real,
             idle_current: Real) -> Real:
    line = motor.motor_line(_positive(kv), _positive(resistance), idle_current)
    return where(follows > 0.0, motor.top_speed(line, km, volts, sqrt), _or_else(stated, np.inf))


def _hover_rpm(can_hover: Array, mass: Array, center: Array, slung_mass: Array, hook: Array,
               max_rpm: Array, uppers: Array, positions: Array, *others: Array) -> Array:
    axes, signs, kf, km, losses = others[:5]
    arms = positions - allocation.center_of_weight(mass, center, slung_mass, hook)[:, None]
    matrices = allocation.allocation_matrices(uppers[0].astype(int).tolist(), arms, axes, signs,
                                              kf, km, losses)
    weight = (mass + slung_mass)[:, 0] * STANDARD_GRAVITY
    return can_hover * allocation.solve_hover(np.nan_to_num(matrices), weight, max_rpm)[0]


def _lag_follows(up: Real, down: Real, kv: Real) -> Real:
    return where((kv > 0.0) & ~(_is_stated(up) | _is_stated(down)), 1.0, 0.0)


def _lag(stated: Array, km: Array, spin_inertia: Array, hover_rpm: Array, max_rpm: Array,
         kv: Array, resistance: Array, idle_current: Array) -> Real:
    line = motor.motor_line(kv, resistance, idle_current)
    return _or_else(stated, np.where(
        kv > 0, motor.usual_lag(line, km, spin_inertia, hover_rpm, max_rpm), 0.0))


def _area(stated: Real, span: Real, chord: Real) -> Real:
    return _or_else(stated, chord * span)


def _by_aspect_ratio(formula: Callable[[Real], Real]) -> Callable[..., Real]:
    def estimate(stated: Real, ratio: Real, area: Real, chord: Real, now: Real) -> Real:
        """A wing that is lost keeps its coefficients."""
        ratio = _or_else(ratio, where(chord > 0.0, area / _positive(chord * chord), 0.0))
        return _or_else(stated, where(ratio > 0.0, formula(_positive(ratio)), now))

    return estimate


def _earth_field(stated: Array, rates: Array, gnss_rates: Array, latitudes: Array,
                 longitudes: Array, now: Array) -> Array:
    """That at the home of the first receiver, while both are on."""
    fields, is_on = now.copy(), (rates > 0) & (gnss_rates[:, :1] > 0)
    # A field that is given needs no extra, and the magnetometer's rule asks for one that is not.
    with contextlib.suppress(InputError):
        for vehicle, index in np.argwhere(is_on & np.isnan(stated).all(axis=-1)):
            fields[vehicle, index] = earth_field(latitudes[vehicle, 0], longitudes[vehicle, 0])
    return np.where(_is_stated(stated), stated, fields)


def _described_earth_fields(vehicle: Vehicle) -> ArrayLike:
    stated = {name: value for name, value in vehicle.constants.items()
              if name not in vehicle.estimated}
    return [stated.get(f'{each.prefixes[0]}.earth_field', np.full(3, np.nan))
            for each in vehicle.sensors_of('magnetometer')]


def _described_max_rpm(vehicle: Vehicle) -> ArrayLike:
    return [each.stated.get('max_rpm', np.nan) if 'max_rpm' in each.estimated or
            each.max_rpm == np.inf else each.max_rpm for each in vehicle.rotors]


def _stated(vehicle: Vehicle, field: str) -> ArrayLike:
    """What the description gives for a field of each rotor or wing, or of the contact."""
    if not (kind := part_of(field)):
        return vehicle.constants.get(field.replace('_', '.', 1), np.nan)
    parts: Any = vehicle.rotors if kind == 'rotor' else vehicle.wings.panels
    return [each.stated.get(field.partition('.')[2], np.nan) for each in parts]


def _of(kind: str, *names: str) -> tuple[str, ...]:
    return tuple(f'{kind}.{name}' for name in names)


def _property(field: str, inputs: tuple[str, ...], formula: Callable[..., Real],
              described: Callable[[Vehicle], ArrayLike] | None = None,
              in_free_flight: bool = True) -> Estimate:
    """The formula's first argument is the statement."""
    return Estimate(field, (f'{field}_stated', *inputs), formula,
                    described or functools.partial(_stated, field=field), in_free_flight)


_PROPELLER = _of('rotor', 'diameter', 'pitch', 'blade_count')
_NEED_HOVER = ('rotor.kv', *SIZES)
_VOLTS = 'battery_voltage_full'

# Each comes after those that it needs.
_IN_ORDER = (
    _property('rotor.kf_per_rpm2', ('rotor.ct', *_PROPELLER, 'rotor.kf_per_rpm2'), _kf),
    _property('rotor.km_per_rpm2', ('rotor.cp', *_PROPELLER, 'rotor.kf_per_rpm2'), _km),
    _property('rotor.spin_inertia', _of('rotor', 'kv', 'diameter', _UP, _DOWN), _spin_inertia),
    _property('rotor.coaxial_loss', _of('rotor', 'is_lower', 'pitch', 'table_end'), _coaxial_loss),
    Estimate('rotor.limit_follows', ('rotor.max_rpm_stated', 'rotor.kv', _VOLTS), _limit_follows),
    _property('rotor.max_rpm', ('rotor.limit_follows', 'rotor.km_per_rpm2', _VOLTS,
                                *_of('rotor', *_MOTOR)), _max_rpm, _described_max_rpm),
    Estimate('rotor.hover_rpm', (
        'can_hover', 'mass', 'center_of_mass', 'slung_load_mass', 'slung_load_hook',
        *_of('rotor', 'max_rpm', 'upper', 'rest_position', 'rest_axis', 'spin_sign', 'kf_per_rpm2',
             'km_per_rpm2', 'coaxial_loss'), *_NEED_HOVER),
        _hover_rpm, in_free_flight=False, switches=_NEED_HOVER),
    Estimate('shake_per_rpm2', ('rotor.hover_rpm',), shake_per_rpm2, in_free_flight=False),
    Estimate('rotor.lag_follows', _of('rotor', _UP, _DOWN, 'kv'), _lag_follows),
    *(_property(field, _of('rotor', 'km_per_rpm2', 'spin_inertia', 'hover_rpm', 'max_rpm',
                           *_MOTOR), _lag, in_free_flight=False) for field in _of('rotor', *LAGS)),

    _property('wing.area', _of('wing', 'span', 'chord'), _area),
    *(_property(f'wing.{name}', _of('wing', 'aspect_ratio', 'area', 'chord', name),
                _by_aspect_ratio(formula)) for name, formula in (
        ('lift_slope', functools.partial(wing.lift_slope, sqrt=sqrt)),
        ('induced_drag', wing.induced_drag),
        ('broadside_drag', functools.partial(wing.broadside_drag, minimum=minimum)))),
    _property('wing.control_lift', _of('wing', 'flap_lift', 'lift_slope'),
              lambda stated, share, slope: _or_else(stated, share * slope)),
    Estimate('aerodynamics.broadside_drag', _of('aerodynamics', 'span', 'area'),
             lambda span, area: wing.broadside_drag(span * span / _positive(area), minimum)),

    _property('contact_stiffness', ('mass', 'step_length'),
              lambda stated, mass, dt: _or_else(stated, usual_stiffness(mass, dt)),
              in_free_flight=False),
    _property('contact_damping', ('contact_stiffness', 'step_length'),
              lambda stated, stiffness, dt: _or_else(stated, usual_damping(stiffness, dt)),
              in_free_flight=False),
    _property('magnetometer.earth_field', (
        'magnetometer.rate', *_of('gnss', 'rate', 'home_latitude', 'home_longitude'),
        'magnetometer.earth_field'), _earth_field, _described_earth_fields, in_free_flight=False),
)
_STATED_FORMS = (*_of('rotor', 'ct', 'cp'), *_of('wing', 'span', 'aspect_ratio'))
# Writing any of these fields may change an estimate.
ESTIMATED_FROM = (*{name for estimate in _IN_ORDER for name in estimate.sources}, *PAYLOAD)


def follow_parameters(traced: TracedTile) -> None:
    """What the rule does, for a tile of symbols. A parameter itself counts as stated."""
    parameters = set(traced.written)
    for estimate in _IN_ORDER:
        if not estimate.in_free_flight:
            continue
        for row in traced.rows(estimate.field):
            inputs = [(name, row[1] if part_of(name) else 0) for name in estimate.inputs]
            if row not in parameters and not traced.written.keys().isdisjoint(inputs):
                traced[row] = estimate.formula(*[traced[source] for source in inputs])


def _describe(vehicle: Vehicle, dt: float) -> dict[str, ArrayLike]:
    rotors = vehicle.rotors
    return {
        **{each.statement: each.described(vehicle) for each in _IN_ORDER if each.described},
        **{field: _stated(vehicle, field) for field in _STATED_FORMS},
        'rotor.blade_count': [each.stated['blades'] for each in rotors],
        'rotor.is_lower': np.not_equal(upper_rotors(rotors), range(len(rotors))),
        'rotor.limit_follows': ['max_rpm' in each.estimated for each in rotors],
        'rotor.lag_follows': [LAGS[0] in each.estimated for each in rotors],
        'rotor.hover_rpm': vehicle.hover_rpm,
        'wing.flap_lift': [each.flap_lift for each in vehicle.wings.panels],
        'can_hover': not vehicle.is_aeroplane,
        'step_length': dt}


ESTIMATES = Model(
    constants={
        **{each.statement: 1 for each in _IN_ORDER if each.described},
        'magnetometer.earth_field_stated': 3,
        **dict.fromkeys((*_STATED_FORMS, 'wing.flap_lift', 'can_hover', 'step_length', *_of(
            'rotor', 'blade_count', 'is_lower', 'limit_follows', 'lag_follows', 'hover_rpm')), 1)},
    describe=_describe,
    rules=(WriteRule(ESTIMATED_FROM, functools.partial(follow, _IN_ORDER)),))
