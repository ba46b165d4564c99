"""Lifting surfaces, against closed forms; and the air's properties and its sensor."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import DescriptionError, Simulation, find_trim, load_vehicle
from drone_sim.kernel.elementary import atan2
from drone_sim.simulation.rigs.wind_tunnel import WindTunnel
from drone_sim.vehicle.loader import vehicle_from_text
from support import aloft, need, quad, whole_state, words, wrench
from support.parts import joint, rotor

WING = '<wing link="body" span="2" chord="0.25" {}/>'
SLOPE = math.tau * 8 / (2 + math.sqrt(68))  # at that aspect ratio
PRESSURE_AREA = 0.5 * 1.225 * 10**2 * 0.5


def at(alpha):
    return 10 * np.stack([np.cos(alpha), 0 * alpha, -np.sin(alpha)], axis=-1)


def coefficients(vehicle, alpha, angles=()):
    """Of lift, drag and the nose-up moment."""
    alpha = np.atleast_1d(alpha)
    force, torque = WindTunnel(vehicle, alpha.shape).loads(at(alpha), angles)
    return np.array([(force * at(alpha - np.pi / 2)).sum(axis=1) / 10,
                     -(force * at(alpha)).sum(axis=1) / 10, -torque[:, 1] / 0.25]) / PRESSURE_AREA


@given(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_atan2_agrees_with_the_c_library(y, x):
    y, x = (round(each, 100) + 0.0 for each in (y, x))
    assert atan2(y, x) == pytest.approx(math.atan2(y, x), abs=1e-14)


def test_it_is_a_thin_aerofoil_and_past_the_stall_a_flat_plate():
    vehicle = quad(WING.format('cl0="0.2" cm0="-0.05" stall_angle="0.25"'))
    lift = 0.2 + SLOPE * np.sin(alpha := np.array([-0.2, 0, 0.1, 0.25]))
    assert_allclose(coefficients(vehicle, alpha),
                    [lift, 0.012 + lift**2 / (np.pi * 0.8 * 8), [-0.05] * 4], atol=1e-12)
    plate = 1.11 + 0.018 * 8
    assert_allclose(coefficients(vehicle, np.radians([45, 90, -90, 180])), [
        [plate / 2, 0, 0, 0], np.array([plate / 2, plate, plate, 0]) + 0.012,
        [plate * (0.5 - 0.5**0.5) / 4, -plate / 4, plate / 4, 0]], atol=1e-12)


@pytest.mark.parametrize('entry', [
    WING.format('cl0="0.4" cm0="-0.1"'),
    '<aerodynamics link="body" area="0.5" span="2" chord="0.25"><lift constant="0.3" alpha="5"/>'
    '<drag constant="0.03" lift_squared="0.05"/><pitch alpha="-1"/></aerodynamics>'])
def test_forces_are_bounded_and_continuous_all_the_way_round_and_nothing_at_rest(entry):
    vehicle = quad(entry)
    found = coefficients(vehicle, np.linspace(-4, 4, 8001))
    assert abs(found).max() < 2 and abs(np.diff(found)).max() < 0.02 and found[1].min() > 0
    assert not np.any(np.round(WindTunnel(vehicle, (1,)).loads((0, 0, 0), ()), 50))


@given(st.integers(0, 2**32 - 1))
def test_a_wing_anywhere_only_takes_energy_from_a_flight_without_turning(seed):
    place, turn, *airspeeds = np.random.default_rng(seed).normal(size=(22, 3))
    vehicle = quad(WING.format(f'cl0="0.5" xyz="{words(place)}" rpy="{words(turn)}"'))
    force, _ = WindTunnel(vehicle, (20,)).loads(airspeeds, ())
    assert ((force * airspeeds).sum(axis=1) < 0).all()


@pytest.mark.parametrize(('axis', 'more', 'angle'), [
    ('0 -1 0', '', 0.1), ('0 1 0', '', -0.1),
    ('0 -1 0', '<mimic joint="b" multiplier="2"/>', 0.05)])
def test_a_trailing_edge_that_goes_down_lifts_as_glauert_says(axis, more, angle):
    vehicle = quad(f'<servo joint="{"b" if more else "a"}"/>' + WING.format('joint="a"'),
                   rest=joint('b') + joint('a', axis=axis, more=more))
    lift, _, moment = coefficients(vehicle, 0.0, [angle])[:, 0]
    # For a quarter of the chord, thin-aerofoil theory gives 0.609 of the slope, and -0.650.
    assert (lift, moment) == pytest.approx((0.08 * 0.609 * SLOPE, 0.08 * -0.650), rel=1e-3)


def test_a_wing_on_a_servo_is_as_one_that_was_built_at_that_angle():
    place = 'xyz="0.1 0.3 0" cl0="0.2"'
    moved = quad('<servo joint="a"/>' + WING.format(place).replace('body', 'a'),
                 rest=joint('a', xyz='-0.4 0 0.1', axis='1 0 0'))
    built = quad(WING.format(place).replace('body', 'a'),
                 rest=joint('a', xyz='-0.4 0 0.1', rpy='0.7 0 0', kind='fixed'))
    sims = [aloft(each, velocity=(9, 1, -1), angular_velocity=(1, 2, 3))
            for each in (moved, built)]
    sims[0].update({'servo.0.angle': 0.7, 'servo.0.command': 0.7})
    assert_allclose(*map(wrench, sims), atol=1e-9)


def test_the_macros_wing_has_a_plates_inertia_and_damps_the_roll():
    vehicle = vehicle_from_text("""<robot name="a" xmlns:xacro="http://www.ros.org/wiki/xacro">
      <xacro:include filename="$(find drone_sim)/urdf/wings.xacro"/><link name="body"/>
      <xacro:wing name="w" parent="body" xyz="0 0 0" span="2" chord="0.25" mass="3"/>
      </robot>""", 'a')
    assert vehicle.warnings == () and vehicle.center_of_mass == pytest.approx((-0.0375, 0, 0))
    assert vehicle.inertia[2, 2] == pytest.approx(3 * (2**2 + 0.2**2) / 12)
    torque = WindTunnel(vehicle, (1,)).loads((10, 0, 0), (), (1e-3, 0, 0))[1][0, 0]
    # Lifting-line theory has -πA/(4(A + 4)) for an elliptic wing.
    assert torque / (PRESSURE_AREA * 2 * 1e-4) == pytest.approx(-np.pi * 8 / 48, rel=0.16)


def test_wind_and_thin_air_count_and_the_air_properties_have_the_textbooks_signs():
    vehicle = quad(WING.format('') + '<airspeed link="body" xyz="0 1 0" rate="100" bias="2"/>')
    sim = aloft(vehicle, {'wind.x': [0, -4, 0, 0], 'atmosphere.elevation': [0, 0, 3000, 0]}, 4,
                velocity=[(12, -3, -1), (8, -3, -1), (12, -3, -1), (-5, 0, 0)],
                angular_velocity=(0, 0, 1))
    force, thinner = sim.state.specific_force, sim['atmosphere.density'][2] / 1.225
    assert_allclose(force[1:3], [force[0], thinner * force[0]], rtol=1e-6)
    assert [sim[f'air.{name}'][1] for name in ('speed', 'angle_of_attack', 'sideslip')] == (
        pytest.approx([154**0.5, math.atan(1 / 12), math.asin(3 / 154**0.5)]))
    pressure = 0.5 * 1.225 * np.array([1, 1, thinner, 0]) * 11**2 + 2
    assert_allclose(sim['airspeed.pressure'], pressure, rtol=1e-6)
    assert_allclose(sim['airspeed.indicated'], np.sqrt(pressure / 0.6125), rtol=1e-6)


def test_a_flight_into_a_stall_is_the_same_in_a_batch_and_alike_on_pybullet():
    def fly(elevators, **options):
        sim = Simulation(vehicle, len(elevators), **options)
        trim.start(sim, (0, 0, 100))
        sim.update({'servo.2.command': elevators, 'servo.0.command': 0.05})
        sim.step(steps=600)
        return sim

    vehicle = load_vehicle('quadplane')
    trim = find_trim(vehicle, 10)
    batch = fly([0, -0.4, 0.1, 0, 0.02])
    assert batch['air.angle_of_attack'][1] > 0.22 > batch['air.angle_of_attack'][0]
    for index, elevator in enumerate([0, -0.4]):
        assert_array_equal(whole_state(fly([elevator]))[0], whole_state(batch)[index])
    need('pybullet')
    assert_allclose(fly([-0.4], engine='pybullet').state.position[0], batch.state.position[1],
                    atol=0.02)


@pytest.mark.parametrize(('settings', 'said'), [
    ('<wing link="body" span="0" chord="1"/>', 'wing 0: span is 0, so the wing has no area; give'),
    (WING.format('') + '<wing link="body" area="1" chord="-1"/>', 'wing 1: chord is -1'),
    ('<wing link="body" chord="1"/>', 'either span or area'),
    (WING.format('stall_angle="14"'), 'stall_angle is "14"; it must be'),
    (WING.format('joint="a"'), 'no servo turns a joint "a"; add a <servo>'),
    (WING.format('control_chord="0.2"'), 'name its joint'),
    ('<servo joint="a"/>' + WING.format('joint="a" rpy="1.57 0 0"'), 'not turn about the span'),
    (rotor('b') + WING.format('').replace('body', 'b'), 'spins with a rotor'),
    (33 * WING.format(''), 'wing 32: .* limit of 32')], ids=lambda value: value[-30:])
def test_a_wing_that_cannot_work_is_refused(settings, said):
    with pytest.raises(DescriptionError, match=said):
        quad(settings, rest=joint('a') + joint('b', axis='0 0 1', kind='continuous'))
