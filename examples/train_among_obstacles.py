"""Train a policy that races through gates, or one that crosses a forest on depth images.

    pip install ".[sb3,plot]"
    python examples/train_among_obstacles.py Race    # or Avoid

It writes Race.zip and Race.png. Both use Stable-Baselines3's PPO, from scratch.
"""

import sys
import time

import numpy as np
import torch
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecNormalize

from drone_sim.rl import DroneVectorEnv
from drone_sim.rl.sb3 import SB3VecEnv
from drone_sim.world import forest, gates

OPTIONS = {'action': 'rates', 'steps_per_action': 40, 'max_rates': (4, 4, 2), 'threads': 1}
ENVIRONMENTS, ROLLOUT, ROUNDS, UPDATES_PER_ROUND, TESTS = 512, 32, 12, 20, 500


class Columns(BaseFeaturesExtractor):
    """Trunks are upright, so three bands of the image, in half as many columns, say enough."""

    def __init__(self, space):
        super().__init__(space, 3 * 16 + space['state'].shape[0])

    def forward(self, observations):
        bands = observations['nearness'][:, 0, 2:14:4]
        return torch.cat([torch.maximum(bands[..., ::2], bands[..., 1::2]).flatten(1),
                          observations['state']], dim=1)


def evaluate(model, envs):
    """In worlds that it has not seen: who succeeded, how long each flew, and the tracks."""
    observations, _ = envs.reset(seed=10**6)
    flying, succeeded = np.ones(TESTS, bool), np.zeros(TESTS, bool)
    tracks, layouts = [envs.simulation.state.position], envs.simulation['world.layout']
    while flying.any():
        actions, _ = model.predict(observations, deterministic=True)
        observations, _, terminated, truncated, _ = envs.step(actions)
        is_race = hasattr(envs.task, 'passed')
        succeeded |= flying & (envs.task.passed == 8 if is_race else truncated & ~terminated)
        tracks.append(np.where(flying[:, None], envs.simulation.state.position, np.nan))
        flying &= ~(terminated | truncated)
    return succeeded, np.array(tracks), layouts


def draw(task, curve, world, tracks, succeeded):
    figure = Figure((10, 4.2), layout='constrained')
    left, right = figure.subplots(1, 2)
    left.plot(*np.transpose(curve), '.-')
    left.set(title='Flights that succeed in unseen worlds, %', xlabel='millions of actions',
             ylim=(-2, 102))
    left.grid(alpha=0.3)
    for obstacle in world.obstacles:
        if task == 'Race':
            right.plot(*obstacle.pose.apply(np.outer((-0.8, 0.8), (0, 1, 0))).T[:2], 'k', lw=3)
        else:
            right.add_patch(Circle(obstacle.pose.position[:2], obstacle.collisions[0].size[0] / 2,
                                   color='k'))
    for track, is_good in zip(tracks.swapaxes(0, 1), succeeded, strict=True):
        right.plot(*track.T[:2], 'C0' if is_good else 'C3', lw=1)
    right.set(title='One of those from above; failures are red', xlabel='x, m', ylabel='y, m',
              aspect='equal', adjustable='datalim')
    figure.savefig(f'{task}.png', dpi=90)


def main(task):
    torch.set_num_threads(1)  # More only slow so small a network.
    start, curve = time.monotonic(), []
    unseen = [(gates if task == 'Race' else forest)(seed) for seed in range(1000, 1020)]
    tests = DroneVectorEnv(TESTS, task, world=unseen, **OPTIONS)
    model = PPO('MlpPolicy' if task == 'Race' else 'MultiInputPolicy',
                VecNormalize(SB3VecEnv(ENVIRONMENTS, task, **OPTIONS), norm_obs=False), seed=0,
                n_steps=ROLLOUT, batch_size=2048, n_epochs=4, gamma=0.98, device='cpu',
                learning_rate=lambda _: 2e-3 * (1 - len(curve) / (ROUNDS + 1)),
                policy_kwargs={'log_std_init': -1.0, **(
                    {} if task == 'Race' else {'features_extractor_class': Columns})})
    for number in range(ROUNDS + 1):
        if number:
            model.learn(UPDATES_PER_ROUND * ROLLOUT * ENVIRONMENTS, reset_num_timesteps=False)
        succeeded, tracks, layouts = evaluate(model, tests)
        curve.append((model.num_timesteps / 1e6, 100 * succeeded.mean()))
        steps = np.linalg.norm(np.diff(tracks[:, succeeded], axis=0), axis=2)
        speed = np.nansum(steps) / max(np.isfinite(steps).sum(), 1) * tests.metadata['render_fps']
        print(f'round {number} of {ROUNDS}, {time.monotonic() - start:.0f} s: '
              f'{succeeded.mean():.1%} succeed, at {speed:.1f} m/s', flush=True)
    model.save(task)
    draw(task, curve, unseen[0], tracks[:, layouts == 0], succeeded[layouts == 0])


if __name__ == '__main__':
    main(sys.argv[1] if sys.argv[1:] else 'Race')
