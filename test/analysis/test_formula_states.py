"""Trim and the linear model of a description whose formulas have states and drives."""

import numpy as np
import pytest

from drone_sim import InputError, Simulation, find_trim, linearize
from drone_sim.analysis.polar import polar_of
from drone_sim.scenario import load_scenario, run_scenario
from drone_sim.vehicle.loader import vehicle_from_text
from support import jsbsim_plane, quad_text, scenario_file

PLANE = jsbsim_plane.urdf()
BIASED = PLANE.replace('</drone_sim>', """
  <formula name="slow" next="slow + dt * (air.angle_of_attack - slow)"
           initial="air.angle_of_attack"/>
  <drive property="servo.1.command" value="0.05 + slow"/></drone_sim>""")


def test_a_difference_over_a_step_counts_in_the_linear_model_as_the_rate_that_it_is():
    without = PLANE.replace(' alpha_rate="1.6"', '').replace(' alpha_rate="-7"', '')
    spelt_out = without.replace('</aerodynamics>', """
      <term of="lift" value="1.6 * scaled"/><term of="pitch" value="-7 * scaled"/></aerodynamics>
      <formula name="scaled" value="rate * aerodynamics.chord / (2 * air.speed)"/>
      <formula name="rate" next="(air.angle_of_attack - before) / dt"/>
      <formula name="before" next="air.angle_of_attack" initial="air.angle_of_attack"/>""")
    expected, found, lacking = (
        np.sort(np.linalg.eigvals(linearize(vehicle_from_text(text, 'plane'), 20).a))[:5]
        for text in (PLANE, spelt_out, without))
    np.testing.assert_allclose(found, expected, rtol=2e-3)
    assert not np.allclose(lacking, expected, rtol=0.02)


def test_a_trimmed_start_allows_for_what_a_drive_adds():
    vehicle = vehicle_from_text(BIASED, 'plane')
    sim, trim = Simulation(vehicle), find_trim(vehicle, 20)
    trim.start(sim, (0, 0, 100))
    sim.step(steps=2000)
    assert sim['servo.1.angle'][0] == pytest.approx(trim.servo_angles[1], abs=1e-6)
    assert sim['position.z'][0] == pytest.approx(100, abs=1e-3)


def test_so_does_a_trimmed_scenario(tmp_path):
    (tmp_path / 'plane.urdf').write_text(BIASED)
    path = scenario_file(tmp_path, """vehicle: plane.urdf
duration: 2
initial: {position: [0, 0, 100], velocity: [20, 0, 0], trim: true}
expect: [always: abs(position.z - 100) < 0.001]""")
    assert run_scenario(load_scenario(path)).passed


def test_a_scenario_can_start_a_state_at_a_value_of_its_own(tmp_path):
    (tmp_path / 'own.urdf').write_text(quad_text('<formula name="fuel" rate="-1" initial="9"/>'))
    path = scenario_file(tmp_path, 'vehicle: own.urdf\nproperties: {formula.fuel: 5}\n'
                                   'expect: [{at_end: abs(formula.fuel - 4) < 1e-9}]')
    assert run_scenario(load_scenario(path)).passed


def test_a_scenario_can_start_a_servo_with_a_command(tmp_path):
    path = scenario_file(tmp_path, 'vehicle: aeroplane\nproperties: {servo.2.command: 0.2}\n'
                                   'expect: [{at_end: abs(servo.2.angle - 0.2) < 1e-9}]')
    assert run_scenario(load_scenario(path)).passed


def test_trim_and_the_linear_model_take_an_input_as_if_the_description_had_it():
    def flapped(value):
        return vehicle_from_text(PLANE.replace('</aerodynamics>', f"""<term of="lift"
          value="flaps"/></aerodynamics><input name="flaps" value="{value}"/>"""), 'plane')

    given, stated = linearize(flapped(0), 20, properties={'input.flaps': 0.2}), linearize(
        flapped(0.2), 20)
    np.testing.assert_array_equal(given.a, stated.a)
    assert given.state[7] > linearize(flapped(0), 20).state[7] + 0.03  # Its nose is lower.


def test_the_airspeed_that_an_error_suggests_does_trim():
    weak = vehicle_from_text(PLANE.replace('pitch="-1.0"', 'pitch="-0.1"').replace(
        'constant="0.03" alpha', 'constant="-0.02" alpha'), 'plane')
    with pytest.raises(InputError, match='give an airspeed such as') as error:
        find_trim(weak, 1)
    suggested = float(str(error.value).split()[-1].rstrip('.'))
    assert suggested > 2 * polar_of(weak).stall_speed
    assert find_trim(weak, suggested).velocity[0] == pytest.approx(suggested)
