"""Rotors of PX4's and ArduPilot's plugins, against values worked out from their sources."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import DescriptionError, load_vehicle
from drone_sim.vehicle.loader import vehicle_from_text
from support import CASES, RADPS, G, aloft, shared_file, wrench

BLADES = (CASES / 'files' / 'blade_rotors.sdf').read_text()


def test_px4s_thrust_fades_with_axial_airspeed_and_its_rolling_moments_cancel():
    vehicle = load_vehicle(CASES / 'files' / 'px4_classic_motor.sdf')
    sim = aloft(vehicle, count=4, rpm=vehicle.hover_rpm,
                velocity=[(5, 0, 0), (0, 0, 5), (0, 0, -5), (0, 0, 30)])
    assert_allclose(sim.state.specific_force[:, 2] - G, [0, -2.4517, -2.4517, -G], atol=1e-4)
    assert_allclose(wrench(sim)[1], 0, atol=1e-9)


def test_a_reversible_rotor_pushes_backwards():
    sim = aloft(load_vehicle(CASES / 'files' / 'reversible.sdf'), {'mass': 1e6, 'gravity': 0})
    sim.step(-4728.26, 400)
    assert 1e6 * sim.state.specific_force[0, 2] == pytest.approx(-9.807, abs=1e-3)


def test_ardupilots_blades_become_rotors_that_feel_a_climb():
    vehicle = vehicle_from_text(BLADES, 'a.sdf')
    assert ['speed at once' in each for each in vehicle.warnings] == [True]
    assert [(each.spin, each.joint) for each in vehicle.rotors] == [
        ('ccw', 'j0'), ('ccw', 'j1'), ('cw', 'j2'), ('cw', 'j3')]
    assert_allclose([(each.kf_per_rpm2 / RADPS**2, each.km_per_rpm2 / RADPS**2, each.max_rpm)
                     for each in vehicle.rotors], [(1.2e-5, 1.2e-7, 8594.4)] * 4, rtol=1e-5)
    climb = np.array([-6, -1, 2, 7, 15])
    sim = aloft(vehicle_from_text(vehicle.urdf, 'again'), count=5, rpm=500 / RADPS,
                velocity=np.outer(climb, (0, 0, 1)))
    inflow = np.arctan2(climb, 50)
    lift, drag = 5 * (0.2 - inflow), abs(0.5 * (0.2 - inflow))
    assert_allclose(sim.state.specific_force[:, 2], 8 * 0.6 * 0.001 * (50**2 + climb**2) * (
        lift * np.cos(inflow) - drag * np.sin(inflow)), atol=0.01)


@pytest.mark.parametrize(('old', 'new', 'said'), [
    ('<jointName>j1', '<jointName>j9', 'no joint "j9"'),
    ('<multiplier>-900', '<multiplier>900', 'j2.* give no thrust'),
    ('<upward>0 0 1', '<upward>0 0 0', 'upward is zero')])
def test_blades_that_cannot_work_are_refused(old, new, said):
    with pytest.raises(DescriptionError, match=said):
        vehicle_from_text(BLADES.replace(old, new), 'a.sdf')


def test_ardupilots_own_iris_hovers_and_its_zephyr_pushes_forward():
    iris, zephyr = (load_vehicle(shared_file(f'descriptions/ardupilot/{name}_with_ardupilot'))
                    for name in ('iris', 'zephyr'))
    assert iris.rotors[0].kf_per_rpm2 / RADPS**2 == pytest.approx(
        1.2041 * 0.002 * 4.25 * 0.3 * 0.084**2)
    assert_allclose(zephyr.rotors[0].axis, (0, -1, 0), atol=1e-9)
    sim = aloft(iris, controller='position', rpm=iris.hover_rpm)
    sim['setpoint.position.x'] = 2
    sim.step(steps=6000)
    assert_allclose(sim.state.position[0], (2, 0, 100), atol=0.02)
