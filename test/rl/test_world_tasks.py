import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from drone_sim import InputError
from drone_sim.world import forest, gates, make_world
from support import ROOT, need, quad, vector
from support.worlds import CUBE, save_stl, seeing

gymnasium = need('gymnasium')
rl = need('drone_sim.rl')


@pytest.mark.filterwarnings('error', 'ignore:.*infinity', 'ignore:.*image')
@pytest.mark.parametrize('task', ['Race', 'Avoid'])
def test_it_passes_gymnasiums_checker(task):
    need('gymnasium.utils.env_checker').check_env(gymnasium.make(
        f'drone_sim/{task}-v0', render_mode='rgb_array', world='gates').unwrapped)


@pytest.mark.parametrize('mode', ['NextStep', 'SameStep'])
@pytest.mark.parametrize(('task', 'generate'), [('Race', gates), ('Avoid', forest)])
def test_the_batch_equals_single_ones_with_layouts_and_a_delay(task, generate, mode):
    options = {'world': [generate(seed) for seed in range(4)], 'action': 'rates', 'duration': 0.5,
               'steps_per_action': 50, 'action_delay': 0.07}
    ours = gymnasium.make_vec(f'drone_sim/{task}-v0', 3, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(f'drone_sim/{task}-v0', 3, 'sync', {'autoreset_mode': mode},
                                **options)
    np.testing.assert_equal(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    layouts = set()
    for step, actions in enumerate(np.random.default_rng(0).uniform(-1, 1, (35, 3, 4))):
        ours = pickle.loads(pickle.dumps(ours)) if step == 15 else ours
        np.testing.assert_equal(ours.step(actions)[:4], theirs.step(actions)[:4])
        layouts |= {*ours.simulation['world.layout']}
    assert len(layouts) > 2


@pytest.mark.parametrize(('aside', 'passed', 'has_touched'), [(0, 1, 0), (0.8, 0, 1), (2, 0, 0)])
def test_a_gate_counts_only_if_it_is_flown_through(aside, passed, has_touched):
    class Thrown(rl.Race):
        def start(self, random, goal):
            return {'position': np.add(course['gate 1'].pose.position, (-2, aside, 0)),
                    'velocity': (4, 0, 0)}

    env = rl.DroneEnv(Thrown, world=(course := gates(count=1, turn=0)))
    env.reset(seed=0)
    total, is_over = 0, False
    while not is_over:
        _, reward, is_over, truncated, _ = env.step(np.zeros(4))
        total += reward
        assert not truncated
    assert (env.task.passed[0], env.simulation['collision.count'][0]) == (passed, has_touched)
    assert total == pytest.approx(4, abs=0.1) if passed else total < -3


def test_a_course_of_ones_own_may_have_meshes_a_hairpin_and_long_legs(tmp_path):
    class Thrown(rl.Race):
        def start(self, random, goal):
            return {'position': (3, 0, 2), 'velocity': (4, 0, 0)}

    frame = save_stl(tmp_path / 'frame.stl', np.concatenate([
        CUBE * np.take((0.05, 0.05, 1), order) + np.take((0, side, 0), order)
        for side in (-1, 1) for order in ((0, 1, 2), (0, 2, 1))]))
    env = rl.DroneEnv(Thrown, world=make_world([
        {'name': 'gate 1', 'mesh': frame, 'position': (5, 0, 2)},
        {'name': 'gate 2', 'urdf': str(ROOT / 'config/worlds/gate.urdf.xacro'),
         'xacro_args': {'height': 3}, 'position': (7, 15, 0), 'attitude': (0, 0, np.pi)}]))
    env.reset(seed=0)
    assert not any(env.step(np.zeros(4))[2] for _ in range(150)) and env.task.passed[0] == 1
    assert_allclose(env.task.target(np.zeros((1, 1)), 0)[0], [[7, 15, 1.5]], atol=0.1)
    with pytest.raises(InputError, match='is solid where'):
        rl.DroneEnv('Race', world=make_world([{'name': 'gate', 'box': (1, 1, 1)}]))


@pytest.mark.parametrize('delay', [0, 0.003, 0.01, 0.027])
def test_an_action_arrives_after_its_delay(delay):
    class Still(rl.Hover):
        def start(self, random, goal):
            return {'position': goal}

    env = rl.DroneEnv(Still, vehicle=seeing(), action_delay=delay)
    for _ in range(2):
        env.reset(seed=0)
        for _ in range(5):
            env.step(-np.ones(4))
        assert env.simulation['velocity.z'][0] == pytest.approx(-9.80665 * (0.05 - delay))


def test_the_limit_on_rates_can_be_set():
    env = rl.DroneEnv(action='rates', max_rates=(12, 10, 5))
    env.reset(seed=0)
    env.step([0, 1, -0.5, 1])
    assert vector(env.simulation, 'setpoint.angular_velocity').tolist() == [[12, -5, 5]]
    with pytest.raises(InputError, match="action='rates'"):
        rl.DroneEnv(max_rates=9)


def test_an_image_alone_is_an_observation_and_a_task_keeps_its_own_state():
    class Counting(rl.Hover):
        def on_create(self, vehicle, worlds, count):
            self.steps = np.zeros(count)
            return seeing(), worlds

        def on_reset(self, chosen, flight):
            self.steps[chosen] = 0

        def on_step(self, flight):
            self.steps += 1

        def observe(self, flight):
            return flight.image(kind='color')

        def reward(self, flight):
            return self.steps

    envs = rl.DroneVectorEnv(2, Counting, duration=0.03)
    assert_array_equal(envs.reset(seed=0)[0], envs.simulation.image(kind='color'))
    assert envs.single_observation_space == gymnasium.spaces.Box(0, 255, (48, 64, 3), np.uint8)
    assert [envs.step(np.zeros((2, 4)))[1][0] for _ in range(7)] == [1, 2, 3, 0, 1, 2, 3]


def test_all_of_a_symmetric_inertia_can_be_scaled():
    envs = rl.DroneVectorEnv(200, vehicle=seeing(), randomize_scale={'inertia.*': (0.8, 1.2)})
    envs.reset(seed=0)
    assert_allclose(np.sort(envs.simulation['inertia.yy'])[[0, -1]], (0.016, 0.024), rtol=0.02)
    assert not envs.simulation['inertia.xy'].any()


def test_stable_baselines3_learns_through_the_adapter():
    ppo = need('stable_baselines3').PPO
    from drone_sim.rl.sb3 import SB3VecEnv
    options = {'world': 'forest', 'duration': 0.03}
    adapter, envs = SB3VecEnv(4, 'Avoid', **options), rl.DroneVectorEnv(4, 'Avoid', **options)
    adapter.seed(7)
    np.testing.assert_equal(adapter.reset(), envs.reset(seed=7)[0])
    for _ in range(3):
        _, rewards, dones, infos = adapter.step(np.zeros((4, 4)))
        last, expected, *_ = envs.step(np.zeros((4, 4)))
    assert dones.all() and infos[2]['TimeLimit.truncated'] and (rewards == expected).all()
    assert_array_equal(infos[2]['terminal_observation']['nearness'], last['nearness'][2])
    assert ppo('MultiInputPolicy', adapter, n_steps=8, batch_size=32, n_epochs=1,
               device='cpu').learn(32).num_timesteps == 32


def test_avoid_adds_a_depth_camera_beside_one_that_has_no_depth():
    vehicle = quad('<camera name="front" link="body" rate="30" width="8" height="6" '
                   'horizontal_fov="1" max_range="5" images="color"/>')
    env = rl.DroneEnv('Avoid', vehicle=vehicle, world='forest')
    assert env.reset(seed=0)[0]['nearness'].shape == (1, 24, 32)
    assert [optic.name for optic in env.simulation.vehicle.optics] == ['front', 'front_depth']


def test_an_episode_has_the_properties_of_its_own_world():
    worlds = [replace(make_world([]), properties={'gravity': gravity}) for gravity in (3.7, 9.0)]
    envs = rl.DroneVectorEnv(20, world=worlds, duration=0.01)
    envs.reset(seed=0)
    for _ in range(4):
        layouts = envs.simulation['world.layout'].astype(int)
        assert {*layouts} == {0, 1}
        assert_array_equal(envs.simulation['gravity'], np.take([3.7, 9.0], layouts))
        envs.step(np.zeros((20, 4)))
