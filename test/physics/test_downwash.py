"""The wakes of vehicles that state gym-pybullet-drones' constants."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from drone_sim import Simulation
from support import gym_crazyflie

# gym-pybullet-drones' hover, for which its fit holds.
RPM, WEIGHT = 14468.43, 0.027 * 9.8


def pushes(below, name='crazyflie', rpm=RPM, shared_air=True):
    """The force at each offset under one source. Those below have stopped rotors."""
    sim = Simulation(gym_crazyflie(name), 1 + len(below), shared_air=shared_air)
    speeds = np.zeros((sim.count, 4))
    speeds[0] = rpm
    sim.reset(position=(0, 0, 50) - np.array([(0, 0, 0), *below]), rpm=speeds)
    return sim['downwash.force'][1:]


@pytest.mark.parametrize('name', ['crazyflie', 'crazyflie_plus'])
def test_it_is_gym_pybullet_drones_where_that_is_sound(name):
    aside, drop = np.meshgrid([0, 0.03, 0.1, 0.3], [1.1, 1.5, 3, 7])
    aside, drop = aside.ravel(), drop.ravel()
    width = 0.16 * drop - 0.11
    force = 2267.18 * (0.0231348 / (4 * drop))**2 * np.exp(-0.5 * (aside / width)**2)
    assert_allclose(pushes(np.column_stack([aside, 0 * aside, drop]), name), force, rtol=1e-5,
                    atol=1e-6)


def test_it_is_bounded_and_smooth_at_every_separation():
    drop = np.arange(-0.1, 11, 0.002)
    force = pushes(np.column_stack([0 * drop + 0.01, 0 * drop, drop]))
    assert 0.5 * WEIGHT < force.max() <= WEIGHT * 1.0001
    assert abs(np.diff(force, 2)).max() < 1e-3 * WEIGHT
    assert force[0] == force[-1] == 0


def test_it_follows_the_thrust_and_needs_shared_air():
    below = [(0, 0, 1.5)]
    assert pushes(below, rpm=RPM / 2) == pytest.approx(pushes(below) / 4)
    assert pushes(below, rpm=0) == pushes(below, shared_air=False) == 0


def test_it_pushes_the_lower_vehicle_down():
    vehicle = gym_crazyflie('crazyflie')
    sim = Simulation(vehicle, 2, shared_air=True)
    sim.reset(position=[(0, 0, 500), (0, 0, 498)], rpm=vehicle.hover_rpm)
    force = sim['downwash.force'][1]
    sim.step(steps=10)
    assert_allclose(sim.state.velocity[:, 2], (0, -0.01 * force / 0.027), rtol=2e-3, atol=1e-8)


def test_the_neighbour_search_misses_no_pair():
    positions = np.random.default_rng(0).uniform((-9, -9, 20), (9, 9, 45), (60, 3))
    vehicle = gym_crazyflie('crazyflie')
    crowd, pair = (Simulation(vehicle, count, shared_air=True) for count in (60, 2))
    crowd.reset(position=positions, rpm=RPM)
    total = np.zeros(60)
    for first, second in zip(*np.triu_indices(60, 1), strict=True):
        # Moved into one cell of the grid, where no search is needed.
        two = positions[[first, second]]
        if np.linalg.norm(two[0] - two[1]) < 13:
            pair.reset(position=two - two.min(axis=0) + (0, 0, 20), rpm=RPM)
            total[[first, second]] += pair['downwash.force']
    assert np.count_nonzero(total) > 10
    assert_allclose(crowd['downwash.force'], total, rtol=1e-4, atol=1e-12)
