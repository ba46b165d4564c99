"""Steady flight on the wings, and the linear model there."""

import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import InputError, Simulation, find_trim, linearize, load_vehicle
from drone_sim.analysis.performance import performance
from drone_sim.analysis.polar import polar_of
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.vehicle.loader import vehicle_from_text
from support import drone_sim, jsbsim_plane, scenario_file

AEROPLANE, QUADPLANE = load_vehicle('aeroplane'), load_vehicle('quadplane')


def changed(vehicle, old, new):
    assert old in vehicle.urdf
    return vehicle_from_text(vehicle.urdf.replace(old, new), 'changed')


def assert_steady(vehicle, trim):
    trim.start(sim := Simulation(vehicle), (0, 0, 50))
    sim.step(steps=1000)
    assert_allclose(sim.state.position[0], np.add((0, 0, 50), trim.velocity), atol=1e-7)
    return sim


@pytest.mark.parametrize(('vehicle', 'airspeed', 'climb', 'lifts'), [
    (AEROPLANE, 9, 0, False), (AEROPLANE, 15, 3, False), (QUADPLANE, 20, -1, False),
    (QUADPLANE, 3, 0, True), (QUADPLANE, 0, 1, True), (load_vehicle('f450'), 5, 0, True)])
def test_a_trimmed_vehicle_flies_straight_on(vehicle, airspeed, climb, lifts):
    trim = find_trim(vehicle, airspeed, climb)
    sim = assert_steady(vehicle, trim)
    assert (*sim['air.speed'], trim.velocity[2]) == pytest.approx((airspeed or climb, climb))
    assert lifts == (np.count_nonzero(trim.rpm) > 1)
    assert lifts or abs(sim['air.sideslip']) < 1e-9


def test_a_glider_descends_at_the_glide_ratio_that_info_gives():
    glider = vehicle_from_text(re.sub('<rotor .*?(/>|</rotor>)', '', AEROPLANE.urdf, flags=re.S),
                               'glider')
    polar = polar_of(glider)
    trim = find_trim(glider, polar.glide_speed)
    assert_steady(glider, trim)
    assert trim.velocity[0] / -trim.velocity[2] == pytest.approx(polar.glide_ratio, rel=1e-4)


def test_the_speeds_that_info_gives_are_those_at_which_trim_ends():
    slowest, fastest = polar_of(AEROPLANE).stall_speed, performance(AEROPLANE).top_speed
    find_trim(AEROPLANE, slowest), find_trim(AEROPLANE, 0.99 * fastest)
    # The stall speed is that with no wash from the propeller.
    for airspeed, said in ((0.88 * slowest, 'it stalls below 7.48 m/s'), (0, 'give an airspeed'),
                           (1.01 * fastest, 'nothing within the limits'), (-1, 'less than 0'),
                           (np.nan, 'finite')):
        with pytest.raises(InputError, match=said):
            find_trim(AEROPLANE, airspeed)


def test_at_the_neutral_point_it_loses_its_stiffness_in_pitch():
    behind = polar_of(AEROPLANE).neutral_point
    x, y, z = AEROPLANE.center_of_mass
    moved = changed(AEROPLANE, '</robot>', f'<drone_sim><mass_properties center_of_mass="'
                    f'{x - behind} {y} {z}"/></drone_sim></robot>')
    stiff, neutral = (linearize(vehicle, 10.2).a[10, 7] for vehicle in (AEROPLANE, moved))
    assert stiff < 0 and abs(neutral) < 0.05 * abs(stiff)


def test_the_linear_model_predicts_a_small_deflection():
    model, sim = linearize(AEROPLANE, 15), Simulation(AEROPLANE)
    find_trim(AEROPLANE, 15).start(sim, (0, 0, 50))
    nudge, x = 1e-4 * np.array([0, 1, 0, -1, 2]), np.zeros(12)
    sim.update({f'servo.{n}.{name}': model.servo_angles[n] + nudge[n + 1] for n in range(4)
                for name in ('command', 'angle')})
    sim.step(steps=1000)
    for _ in range(10_000):
        x += 1e-4 * (model.a @ x + model.b @ nudge)
    assert_allclose([sim[name][0] for name in model.states[3:]] - model.state[3:], x[3:],
                    rtol=0.01, atol=1e-6)


def test_a_scenario_trims_each_run_into_its_own_wind(tmp_path):
    assert run_scenario(load_scenario(scenario_file(tmp_path, """
vehicle: quadplane
initial: {position: [0, 0, 30], velocity: [12, 0, 0], trim: true}
properties: {wind.y: -5, mass: 2.5}
expect:
  - always: abs(air.speed - 13) + abs(air.sideslip) + abs(position.y) + rotor.0.rpm < 1e-6
  - at_end: abs(attitude.yaw - atan2(5, 12)) < 0.01"""))).passed


def test_info_speaks_of_wings_and_not_of_hovering():
    text = drone_sim('info', 'aeroplane', '--linearize', '--airspeed', 15).stdout
    assert all(part in text for part in ('stall speed    7.48 m/s', 'glide ratio', 'static margin',
                                         '2 elevator, 3 rudder', 'At a velocity of 15 0 0'))
    assert 'hover' not in text and 'warning' not in text
    figures = json.loads(drone_sim('info', 'quadplane', '--json').stdout)
    assert figures['wing_borne'] == vars(polar_of(QUADPLANE)) and len(figures['wings']) == 4
    assert figures['performance']['hover_power'] > max(figures['performance']['powers'][:20])


def test_a_flap_that_only_goes_down_is_no_elevator():
    flap = ('<link name="flap"/><joint name="flap" type="revolute"><parent link="body"/><child '
            'link="flap"/><axis xyz="0 1 0"/><limit lower="0" upper="0.6"/></joint></robot>')
    text = jsbsim_plane.urdf().replace('</robot>', flap).replace(
        '</aerodynamics>', '<surface joint="flap" lift="1" pitch="-0.6"/></aerodynamics>'
        '<servo joint="flap"/>')
    with_flap, without = (find_trim(vehicle_from_text(urdf, 'plane'), 20).servo_angles
                          for urdf in (text, jsbsim_plane.urdf()))
    assert with_flap == pytest.approx([*without, 0], abs=1e-9)
