import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import Airspace, Simulation, load_vehicle
from support import HOVER, quad, record, whole_state
from support.worlds import BOX, among, energy


@pytest.mark.parametrize('engine', ['native', 'pybullet'])
@pytest.mark.parametrize('shared_air', [False, True])
def test_vehicles_collide_only_if_they_share_the_air(shared_air, engine):
    sim = among(count=2, shared_air=shared_air, engine=engine)
    sim.update({'gravity': 0, 'mass': [1, 3]})
    sim.reset([(0, 0, 5), (1, 0, 5)], velocity=[(2, 0, 0), (0, 0, 0)])
    sim.step(steps=600)
    assert sim['velocity.x'] @ [1, 3] == pytest.approx(2)
    assert sim['collision.count'].tolist() == [shared_air] * 2
    assert (sim['velocity.x'][1] >= 0.499) == shared_air


def test_a_scatter_keeps_its_momentum_gains_no_energy_and_repeats_in_parts():
    random = np.random.default_rng(0)
    sim = Simulation(quad(link=BOX), 40, shared_air=True)
    sim.update({'gravity': 0, 'mass': random.uniform(0.5, 2, 40)})
    places = 0.8 * (np.indices((4, 5, 2)).reshape(3, -1).T - (1.5, 2, 0.5))
    sim.reset(np.add(places, (0, 0, 50)), random.normal(size=(40, 4)), -8 * places,
              random.normal(0, 3, (40, 3)))
    saved, momentum = sim.snapshot(), sim['mass'] @ sim.state.velocity
    energies = np.array([energy(sim).sum(), *record(sim, lambda: energy(sim).sum(), 400)])
    assert_allclose(sim['mass'] @ sim.state.velocity, momentum, atol=1e-9)
    assert (energies - np.minimum.accumulate(energies)).max() < 1e-4 * energies[0]
    assert sim['collision.count'].all() and energies[-1] < 0.5 * energies[0]
    end = whole_state(sim)
    sim.restore(saved)
    sim.step(steps=400)
    assert_array_equal(whole_state(sim), end)


def test_one_lands_on_another_that_stands_on_an_obstacle_and_no_third_changes_a_bit(f450):
    def fly(with_third):
        airspace = Airspace(world='yard')
        if with_third:
            airspace.add('third', f450, position=(2, 0.9, 0))
        big = airspace.add('big', f450, position=(2, 0, 0.53))
        small = airspace.add('small', quad(link=BOX), position=(2, 0, 0.7))
        airspace.step(300)
        if with_third:
            airspace.remove('third')
        airspace.step(500)
        assert small['on_ground'][0] == small['collision.active'][0] == 1
        return np.vstack([whole_state(big), whole_state(small)])

    assert_array_equal(pair := fly(False), fly(True))
    assert pair[0, 2] == pytest.approx(0.52, abs=1e-3) and 0.58 < pair[1, 2] < 0.65


def test_those_that_start_in_each_other_pass_through_until_they_are_clear():
    sim = Simulation(quad(link=BOX), 2, shared_air=True)
    sim['gravity'] = 0
    sim.reset((0, 0, 5), velocity=[(1, 0, 0), (0, 0, 0)])
    sim.step(steps=1000)
    assert sim['velocity.x'].tolist() == [1, 0] and not sim['collision.count'].any()
    sim['external.force.x'] = [-2, 0]
    sim.step(steps=1500)
    assert sim['collision.count'].all()


def test_a_property_lets_one_pass_through_the_others():
    sim = Simulation(load_vehicle('crazyflie'), 3, shared_air=True)
    sim.update({'gravity': 0, 'collision.with_vehicles': [1, 0, 1]})
    sim.reset([(0, 0, 5), (1, 0, 5), (2, 0, 5)], velocity=[(20, 0, 0), (0, 0, 0), (0, 0, 0)])
    sim.step(steps=150)
    assert sim['collision.count'].tolist() == [1, 0, 1]


def test_those_that_never_touch_fly_as_they_would_alone():
    def fly(shared_air):
        sim = Simulation(quad(link=BOX), 2, shared_air=shared_air)
        sim.reset([(0, 0, 0), (0.401, 0, 0)])
        sim.step(steps=50)
        sim.step(1.2 * HOVER, 200)
        return whole_state(sim)

    assert_array_equal(fly(True), fly(False))
