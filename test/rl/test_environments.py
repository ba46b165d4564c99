import copy
import pickle

import numpy as np
import pytest

from drone_sim import InputError, Simulation
from drone_sim.world import make_world
from support import EQUIPPED, G, need, whole_state

gymnasium = need('gymnasium')
rl = need('drone_sim.rl')

RANDOM = {'randomize': {'wind.x': (-3, 3), 'wind.turbulence': 0.5},
          'randomize_scale': {'mass': (0.8, 1.2), 'rotor.*.kf_per_rpm2': (0.9, 1.1)}}


class Still(rl.Hover):
    def start(self, random, goal):
        return {'position': goal}


@pytest.mark.filterwarnings('error')
@pytest.mark.parametrize(('task', 'options'), [
    ('Hover', {}), ('Hover', {'vehicle': 'f450_hexa', 'action': 'rates', **RANDOM}),
    ('Tracking', {'vehicle': 'crazyflie'}), ('Tracking', {'engine': 'pybullet', 'world': 'yard'}),
])
def test_it_passes_gymnasiums_checker(task, options):
    if 'engine' in options:
        need('pybullet')
    need('gymnasium.utils.env_checker').check_env(
        gymnasium.make(f'drone_sim/{task}-v0', render_mode='rgb_array', **options).unwrapped)


@pytest.mark.parametrize('mode', ['NextStep', 'SameStep', 'Disabled'])
@pytest.mark.parametrize(('action', 'duration'), [('rpm', 0.7), ('rates', 0.9)])
def test_the_batch_equals_gymnasiums_own_vector_of_single_ones(mode, action, duration):
    options = {'action': action, 'duration': duration, 'steps_per_action': 50, **RANDOM}
    ours = gymnasium.make_vec('drone_sim/Tracking-v0', 3, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec('drone_sim/Tracking-v0', 3, 'sync', {'autoreset_mode': mode},
                                **options)
    assert np.array_equal(ours.reset(seed=7)[0], theirs.reset(seed=7)[0])
    ours.action_space.seed(0)
    ends = np.zeros(2, int)
    for _ in range(120):
        actions = ours.action_space.sample()
        (*mine, info), (*reference, their_info) = ours.step(actions), theirs.step(actions)
        assert all(map(np.array_equal, mine, reference))
        assert np.array_equal(info['distance'], their_info['distance'])
        ends, mask = ends + np.sum(mine[2:], axis=1), mine[2] | mine[3]
        if mode == 'SameStep' and mask.any():
            assert np.array_equal(info['_final_obs'], mask)
            assert np.array_equal(info['final_obs'][mask], list(their_info['final_obs'][mask]))
        if mode == 'Disabled' and mask.any():
            assert np.array_equal(*(envs.reset(options={'reset_mask': mask})[0]
                                    for envs in (ours, theirs)))
    assert ends.min() >= 3


def test_a_later_episode_is_that_of_a_fresh_simulation_with_the_drawn_constants():
    envs = rl.DroneVectorEnv(40, Still, vehicle=EQUIPPED, duration=0.1,
                             randomize={'wind.y': (1, 4)},
                             randomize_scale={'mass': (0.9, 1.1), 'inertia.xx': (1, 2)})
    envs.reset(seed=[None, *range(39)])
    first = envs.simulation['mass']
    for _ in range(11):
        envs.step(np.full((40, 4), 0.3))
    vehicle, mass = envs.simulation.vehicle, envs.simulation['mass']
    assert len({*first, *mass}) == 80 and 0.08 < abs(mass / vehicle.mass - 1).max() <= 0.1
    fresh = Simulation(vehicle, 40)
    fresh.update({name: envs.simulation[name] for name in ('mass', 'inertia.xx', 'wind.y')})
    fresh.reset((0, 0, 2.5), rpm=vehicle.hover_rpm)
    fresh.step((vehicle.hover_rpm + vehicle.max_rpm) / 2 * (1, 0, 0, 0), 10)
    envs.step(np.tile([0.5, -1, -5, -1], (40, 1)))
    assert whole_state(envs.simulation) == pytest.approx(whole_state(fresh), rel=1e-12)
    assert envs.simulation['battery.charge'] == pytest.approx(fresh['battery.charge'], rel=1e-12)


@pytest.mark.parametrize('action', ['rpm', 'rates'])
def test_zero_hovers_until_truncation_and_a_fall_terminates(action):
    env = rl.DroneEnv(Still, action=action, duration=1)
    env.reset()
    steps = [env.step(np.zeros(4)) for _ in range(100)]
    assert [step[2:4] for step in steps] == [(False, False)] * 99 + [(False, True)]
    assert steps[-1][1] == pytest.approx(1)
    env.reset()
    while not any(ends := env.step([-1, 0, 0, 0] if action == 'rates' else [-1] * 4)[2:4]):
        pass
    assert ends == (True, False)
    assert env.simulation['time'][0] == pytest.approx((2 * 1.5 / G)**0.5, abs=0.07)


@pytest.mark.parametrize('clone', [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))])
def test_a_copy_flies_on_like_the_original(clone):
    envs = gymnasium.make_vec('drone_sim/Hover-v0', 2, duration=0.05, **RANDOM)
    envs.reset(seed=0)
    envs.step(np.ones((2, 4)))
    twin = clone(envs)
    for _ in range(12):
        actions = envs.action_space.sample()
        assert np.array_equal(twin.step(actions)[0], envs.step(actions)[0])
    assert 'Hover' in gymnasium.make('drone_sim/Hover-v0').spec.to_json()


def test_what_is_written_to_the_simulation_outlasts_resets():
    env = rl.DroneEnv(Still, randomize={'wind.x': (1, 2), 'rotor.0.efficiency': (0.9, 1)})
    env.reset(seed=0)
    written = {'wind.y': 5, 'rotor.1.efficiency': 0.5, 'center_of_mass.z': 0.1}
    env.simulation.update(written)
    env.reset()
    assert {name: env.simulation[name][0] for name in written} == written
    assert env.simulation['position.z'][0] == pytest.approx(2.5)


def test_rate_actions_are_followed():
    env = rl.DroneEnv(Still, action='rates', vehicle='crazyflie')
    env.reset()
    for _ in range(80):
        env.step([0, 0.1, -0.2, 0.3])
    assert env.simulation.state.angular_velocity[0] == pytest.approx([0.6, -1.2, 0.9], abs=0.02)


def test_the_observation_is_in_the_body_frame():
    class Turned(rl.Hover):
        def start(self, random, goal):
            return {'position': goal - (1, 0, 0), 'orientation': (0, 0, 1, 1),
                    'velocity': (0, 2, 0), 'angular_velocity': (0.1, 0.2, 0.3), 'rpm': 0}

        def observe(self, flight):
            return [*super().observe(flight), flight['mass'], flight.in_body(flight.velocity)]

    observation, info = rl.DroneEnv(Turned).reset()
    assert info == {'distance': pytest.approx(1)} and observation == pytest.approx(
        [0, -1, 0, -2, 0, 0, 0, 0, 0, 0, 0, 1, 0.1, 0.2, 0.3, -1, -1, -1, -1, 1, 2, 0, 0],
        abs=1e-6)


def test_a_flight_that_a_task_keeps_stays_as_it_was():
    kept = []

    class Keeping(rl.Tracking):
        def reward(self, flight):
            kept.append((flight, np.hstack([flight.goal, flight.target, flight.action])))
            return 0

    envs = rl.DroneVectorEnv(2, Keeping, duration=0.02)
    envs.reset(seed=0)
    for _ in range(5):
        envs.step(np.full((2, 4), 0.1))
    assert len(kept) == 5 and all(np.array_equal(
        then, np.hstack([flight.goal, flight.target, flight.action])) for flight, then in kept)


def test_the_tracked_velocity_and_acceleration_are_the_derivatives_of_the_position():
    task, time = rl.Tracking(), np.linspace(0, 9, 50)
    goal = task.goal(rl.Draws(np.arange(50, dtype=np.uint64), 'goal'))
    slopes = np.subtract(task.target(goal, time + 1e-6), task.target(goal, time - 1e-6)) / 2e-6
    assert slopes[:2] == pytest.approx(np.array(task.target(goal, time)[1:]), abs=1e-7)


def test_draws_have_their_distributions():
    stats, random = need('scipy.stats'), rl.Draws(np.arange(5000, dtype=np.uint64), 'a')
    uniform, normal = random.uniform((0, 2), (1, 5)), random.normal(1, 2)
    assert stats.kstest(uniform[:, 1], 'uniform', (2, 3)).pvalue > 0.01
    assert stats.kstest(normal, 'norm', (1, 2)).pvalue > 0.01
    assert abs(np.corrcoef([*uniform.T, normal]) - np.eye(3)).max() < 0.05


@pytest.mark.parametrize(('bad', 'message'), [
    (np.zeros(4), r'shape \(4,\); give the shape \(2, 4\)'), ('up', 'array of numbers'),
    ([[0, 0, 0, 0], [0, 0, np.nan, 0]], r'holds nan at \[1, 2\]')])
def test_a_bad_action_changes_nothing(bad, message):
    envs, untouched = (rl.DroneVectorEnv(2, duration=0.01) for _ in range(2))
    for batch in (envs, untouched):
        batch.reset(seed=0)
        batch.step(np.ones((2, 4)))
    with pytest.raises(InputError, match=message):
        envs.step(bad)
    assert all(map(np.array_equal, *(batch.step(np.ones((2, 4)))[:4]
                                     for batch in (envs, untouched))))


@pytest.mark.filterwarnings('error')
def test_divergence_terminates_with_finite_numbers_and_the_next_episode_is_sound():
    envs = rl.DroneVectorEnv(2, randomize={'drag.quadratic.*': 1e7})
    envs.reset(seed=0)
    observations, rewards, terminated, *_ = envs.step(np.zeros((2, 4)))
    assert terminated.all() and not rewards.any() and not observations.any()
    observations, _, terminated, *_ = envs.step(np.zeros((2, 4)))
    assert not terminated.any() and 0 < abs(observations).max() < 2


def assert_body_is_in_the_middle(frame):
    is_dark_grey = (frame.max(axis=2) < 80) & (np.ptp(frame, axis=2) < 20)
    assert np.argwhere(is_dark_grey).mean(axis=0) == pytest.approx([180, 240], abs=10)


def test_the_picture_shows_the_vehicle_in_the_middle_and_the_target_above_it():
    class Below(rl.Hover):
        def start(self, random, goal):
            return {'position': goal - (0, 0, 0.5)}

    envs = rl.DroneVectorEnv(2, Below, render_mode='rgb_array')
    envs.reset()
    _, frame = envs.render()
    red, green, blue = np.moveaxis(frame.astype(int), 2, 0)
    target = np.argwhere(green > 2 * np.maximum(red, blue)).mean(axis=0)
    assert (frame.shape, frame.dtype) == ((360, 480, 3), np.uint8)
    assert_body_is_in_the_middle(frame)
    assert target[0] < 100 and target[1] == pytest.approx(240, abs=3)


def test_the_picture_of_a_vehicle_that_has_diverged_is_black():
    env = rl.DroneEnv(render_mode='rgb_array')
    env.reset(seed=0)
    env.simulation['drag.linear.x'] = 1e9
    assert env.step(np.zeros(4))[2] and not env.render().any()


def test_the_picture_is_taken_from_inside_a_room_and_shows_its_walls():
    walls = [{'box': (0.1, 9, 9), 'position': (x, 0, 4), 'color': (1, 0, 1)} for x in (-1.5, 1.5)]

    class Aside(rl.Hover):
        def start(self, random, goal):
            return {'position': goal - (0, 1.2, 0)}

    env = rl.DroneEnv(Aside, render_mode='rgb_array', world=make_world(walls))
    env.reset()
    frame = env.render()
    assert (frame[..., 1] == 0).mean() > 0.5  # Only the walls have no green.
    assert_body_is_in_the_middle(frame)


@pytest.mark.parametrize(('options', 'message'), [
    ({'dtt': 1}, 'Did you mean "dt"'),
    ({'action': 'rate'}, 'Did you mean "rates"'),
    ({'randomize': {'mas': (1, 2)}}, 'Did you mean "mass"'),
    ({'randomize': {'mass': (-1, 2)}}, 'must be more than 0'),
    ({'randomize': {'position.x': (0, 1)}}, 'no constant'),
    ({'randomize_scale': {'wind.x': (1, 2)}}, 'a factor changes nothing'),
    ({'render_mode': 'human'}, 'drone-sim view')])
def test_a_bad_option_is_named(options, message):
    with pytest.raises(InputError, match=message):
        rl.DroneEnv(**options)
