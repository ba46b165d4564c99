import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from drone_sim import Simulation, load_vehicle
from support import INERTIA, PRESETS, G, quad, record, whole_state

BOX = '<collision><geometry><box size="0.4 0.4 0.1"/></geometry></collision>'
CORNERS = list(itertools.product((-0.2, 0.2), (-0.2, 0.2), (-0.05, 0.05)))


def assert_rests(sim):
    first = whole_state(sim)[0]
    states = record(sim, lambda: whole_state(sim)[0], 100, 101)
    assert abs(states[:, :13] - first[:13]).max() < 1e-6
    assert_allclose(np.linalg.norm(states[:, 13:16], axis=1), G, atol=1e-4)
    assert sim['on_ground'][0] == 1


@pytest.mark.parametrize('name', PRESETS)
def test_presets_start_at_rest(name):
    assert_rests(Simulation(load_vehicle(name)))


@pytest.mark.parametrize('dt', [0.0005, 0.004])
@pytest.mark.parametrize('link', [BOX, ''])
@pytest.mark.parametrize('mass', [0.027, 25])
def test_light_and_heavy_vehicles_neither_sink_nor_creep(mass, link, dt):
    sim = Simulation(quad(mass=mass, inertia=mass * INERTIA, center=(0.03, 0.01, 0.02), link=link),
                     dt=dt)
    assert sim.state.position[0, 2] == pytest.approx(0.05 if link else 0, abs=3e-4)
    assert_rests(sim)


def test_friction_holds_below_its_limit_and_slides_above_it():
    sim = Simulation(quad('<contact friction="0.5"/>', link=BOX), count=2)
    sim['external.force.x'] = np.array([0.45, 0.7]) * G
    sim.step(steps=1000)
    assert abs(sim.state.position[0, 0]) < 1e-5
    assert sim.state.velocity[1, 0] == pytest.approx(0.2 * G, rel=0.01)


def test_stated_stiffness_carries_the_weight():
    sim = Simulation(quad('<contact stiffness="500" damping="20"/>', link=BOX))
    sim.reset(position=(0, 0, 0.1))
    sim.step(steps=3000)
    assert sim.state.position[0, 2] == pytest.approx(0.05 - G / 2000, abs=1e-6)


def test_a_ground_that_rises_carries_the_vehicle(f450):
    sim = Simulation(f450)
    sim['ground.height'] = 1
    assert sim.state.position[0, 2] == pytest.approx(1.02, abs=1e-4)
    assert_rests(sim)


def test_it_lifts_off_when_thrust_passes_weight(f450):
    sim = Simulation(f450, count=2)
    sim.step(np.outer([0.99, 1.01], f450.hover_rpm), 1000)
    assert sim['on_ground'].tolist() == [1, 0]


@given(rpy=st.tuples(*[st.floats(-3, 3)] * 3), rate=st.tuples(*[st.floats(-10, 10)] * 3),
       speed=st.floats(0, 10))
def test_a_crash_gains_no_energy_and_ends_on_the_ground(rpy, rate, speed):
    sim = Simulation(quad(link=BOX))
    sim.reset((0, 0, 0.5), Rotation.from_euler('xyz', rpy).as_quat(), (1, 0, -speed), rate)
    stiffness = sim['contact.stiffness'][0]

    def energy():
        velocity, spin = sim.state.velocity[0], sim.state.angular_velocity[0]
        height = sim.state.position[0, 2]
        corners = Rotation.from_quat(sim.state.orientation[0]).apply(CORNERS)[:, 2] + height
        springs = stiffness * (np.minimum(corners, 0)**2).sum()
        return (velocity @ velocity + spin @ INERTIA @ spin + springs) / 2 + G * height

    energies = record(sim, energy, 200, 30)
    assert (energies - np.minimum.accumulate(energies)).max() < 1e-3 * energies[0]
    assert min(abs(sim.state.position[0, 2] - side) for side in (0.05, 0.2)) < 1e-3
    assert abs(sim.state.velocity).max() < 1e-3


def test_a_standing_vehicle_does_not_creep_under_rotors_that_surge():
    sim = Simulation(vehicle := load_vehicle('crazyflie'))
    poses = []
    for turn in range(6000):
        surge = np.sin(np.pi * (turn / 50 + np.arange(4) / 2))
        sim.step(vehicle.hover_rpm * (0.3 + 0.15 * surge), 2)
        if turn % 3000 == 2999:
            poses.append(whole_state(sim)[0, [0, 1, 8]])
    assert abs(poses[1] - poses[0]).max() < 1e-7
