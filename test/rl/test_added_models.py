"""A model from a user's package, in the environments."""

import copy

import numpy as np
import pytest

from support import need, quad

rl = need('drone_sim.rl')
pytestmark = pytest.mark.usefixtures('example_package')

ELEMENTS = ('<tether length="1" stiffness="1" slip="0.1"/>'
            '<uwb link="body" rate="1000" anchor="0 0 0"/>')


class Tied(rl.Hover):
    def start(self, random, goal):
        return {'position': goal}

    def observe(self, flight):
        return [flight['tether.tension'], flight['tether.slipped'], flight['uwb.range']]


def tied(count, **options):
    return rl.DroneVectorEnv(count, Tied, vehicle=quad(ELEMENTS), **options)


def test_its_constants_are_randomised_and_its_readings_observed():
    envs = tied(8, randomize={'tether.stiffness': (1, 2)})
    tension = envs.reset(seed=0)[0][:, 0]
    stiffness = envs.simulation['tether.stiffness']
    assert np.ptp(stiffness) > 0.3 and tension == pytest.approx(1.5 * stiffness)
    observations = envs.step(np.zeros((8, 4)))[0]
    assert envs.simulation['velocity.z'] == pytest.approx(-0.01 * tension, rel=0.01)
    assert observations[:, 2] == pytest.approx(envs.simulation['position.z'], abs=1e-4)


def test_its_state_starts_over_with_each_episode_also_in_a_copy():
    envs = copy.deepcopy(tied(2, duration=0.02))
    envs.reset(seed=0)
    slipped = [envs.step(np.zeros((2, 4)))[0][0, 1] for _ in range(4)]
    assert slipped == pytest.approx([0.0015, 0.003, 0, 0.0015], rel=0.01)


def test_a_vehicle_that_is_given_a_camera_keeps_it():
    env = rl.DroneEnv('Avoid', vehicle=quad(ELEMENTS), world='yard')
    env.reset(seed=0)
    assert env.simulation['tether.tension'] > 0.5
