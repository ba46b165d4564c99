"""Randomisation gives only vehicles that can exist."""

import numpy as np
import pytest

from drone_sim import InputError
from support import need, quad, vector

rl = need('drone_sim.rl')

ENTRIES = [['xx', 'xy', 'xz'], ['xy', 'yy', 'yz'], ['xz', 'yz', 'zz']]


def drawn(count, seed=0, **options):
    envs = rl.DroneVectorEnv(count, **options)
    envs.reset(seed=seed)
    return envs.simulation


def inertias(simulation):
    return np.moveaxis([[simulation[f'inertia.{name}'] for name in row] for row in ENTRIES], 2, 0)


def margins(tensors):
    """By how much the two smaller principal moments are above the largest."""
    return np.linalg.eigvalsh(tensors) @ (1, 1, -1)


@pytest.mark.parametrize('options', [
    {'randomize_scale': {'inertia.*': (0.9, 1.1)}},
    {'randomize_scale': {'inertia.zz': (0.5, 2), 'mass': (0.9, 1.1)}},
    {'randomize': {'inertia.x[yz]': (-0.005, 0.005)}}])
def test_every_inertia_keeps_the_triangle_inequality_and_some_reach_its_limit(options):
    tensors = inertias(drawn(400, **options))
    assert len(np.unique(tensors, axis=0)) == 400
    assert -1e-9 < margins(tensors).min() < 0.01 * tensors[0].trace()


def test_the_possible_ones_are_equally_likely():
    simulation = drawn(2000, randomize_scale={'inertia.zz': (0.5, 2)})
    xx, yy, zz = simulation.vehicle.inertia.diagonal()
    shares = (np.sort(simulation['inertia.zz']) - zz / 2) / (xx + yy - zz / 2)
    assert abs(shares - np.linspace(0, 1, 2000)).max() < 1.63 / 2000**0.5  # Kolmogorov's 1%


def test_a_body_that_is_drawn_again_depends_on_its_seed_alone():
    options = {'randomize_scale': {'inertia.*': (0.7, 1.3)}}
    assert np.array_equal(inertias(drawn(40, **options))[30:], inertias(drawn(10, 30, **options)))


def test_the_body_is_possible_without_its_payload():
    vehicle = quad('<payload mass="0.5" position="0 0 -0.1"/>')
    simulation = drawn(300, vehicle=vehicle, randomize={'mass': (0.1, 2),
                                                        'center_of_mass.x': (-0.1, 0.1)})
    mass, offset = simulation['mass'], vector(simulation, 'center_of_mass') - (0, 0, -0.1)
    shape = np.array([arm @ arm * np.eye(3) - np.outer(arm, arm) for arm in offset])
    bare = inertias(simulation) - (0.5 * mass / (mass - 0.5))[:, None, None] * shape
    assert mass.min() > 0.5 and margins(bare).min() > -1e-9


def test_no_draw_is_worse_than_a_description_that_is_impossible_itself():
    vehicle = quad(inertia=np.diag([0.01, 0.01, 0.03]))
    zz = drawn(100, vehicle=vehicle, randomize_scale={'inertia.zz': (0.9, 1.1)})['inertia.zz']
    assert 0.0295 < zz.max() <= 0.03


@pytest.mark.parametrize(('options', 'message'), [
    ({'randomize_scale': {'inertia.zz': (1.5, 2)}}, 'Only 0.0% of the draws of inertia.zz'),
    ({'randomize': {'rotor.*.min_rpm': (0, 5001), 'rotor.*.max_rpm': (5000, 9000)}},
     'can give a vehicle that is refused: .*min_rpm is above max_rpm'),
    ({'randomize': {'esc.pwm_min': (1000, 2001)}}, 'esc.pwm_max must be above')])
def test_ranges_that_would_fail_in_some_later_episode_are_refused_at_once(options, message):
    with pytest.raises(InputError, match=message):
        rl.DroneEnv(**options)


def test_a_write_that_leaves_no_possible_body_is_an_error():
    env = rl.DroneEnv(randomize_scale={'inertia.xx': (0.9, 1.1)})
    env.simulation['inertia.zz'] = 1
    with pytest.raises(InputError, match='With what was written'):
        env.reset()


def test_a_formulas_state_is_refused_and_the_input_that_starts_it_is_drawn():
    vehicle = quad('<input name="full" value="9"/><formula name="fuel" rate="-1" initial="full"/>')
    with pytest.raises(InputError, match='is no constant'):
        drawn(4, vehicle=vehicle, randomize={'formula.fuel': (1, 2)})
    simulation = drawn(4, vehicle=vehicle, randomize={'input.full': (1, 2)})
    assert simulation['formula.fuel'].tolist() == simulation['input.full'].tolist() != [9] * 4
