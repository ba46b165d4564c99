"""Train a policy that hovers on rotor speeds alone, from scratch, with Stable-Baselines3's PPO.

    pip install ".[sb3,plot]"
    python examples/train_hover.py [VEHICLE]

It writes hover_policy.zip and learning_curve.png.
"""

import sys
import time

import numpy as np
import torch
from matplotlib.figure import Figure
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

from drone_sim.rl.sb3 import SB3VecEnv

ENVIRONMENTS, ROLLOUT, ROUNDS, UPDATES_PER_ROUND = 512, 64, 20, 15


def make(count):
    return SB3VecEnv(count, 'Hover', vehicle=sys.argv[1] if sys.argv[1:] else 'f450',
                     steps_per_action=20, threads=1)


def evaluate(model, envs):
    """On the same unseen starts: the mean return, the share that lasts, and their final errors."""
    observations, _ = envs.reset(seed=10**6)
    flying, total = np.ones(envs.num_envs, bool), 0
    while True:
        actions, _ = model.predict(observations, deterministic=True)
        observations, rewards, terminated, truncated, info = envs.step(actions)
        total, flying = total + rewards * flying, flying & ~terminated
        if not flying.any():
            return total.mean(), 0, np.full(1, np.nan)
        if (truncated & flying).any():
            return total.mean(), flying.mean(), info['final_info']['distance'][flying]


def main():
    torch.set_num_threads(1)  # More only slow so small a network.
    start, tests, curve = time.monotonic(), make(1000).envs, []
    model = PPO('MlpPolicy', VecNormalize(make(ENVIRONMENTS), norm_obs=False), seed=0,
                n_steps=ROLLOUT, batch_size=2048, n_epochs=5, gamma=0.98, device='cpu',
                learning_rate=lambda _: 2e-3 * (1 - len(curve) / (ROUNDS + 1))**2,
                policy_kwargs={'log_std_init': -1.0})
    for number in range(ROUNDS + 1):
        if number:
            model.learn(UPDATES_PER_ROUND * ROLLOUT * ENVIRONMENTS, reset_num_timesteps=False)
        total, lasted, errors = evaluate(model, tests)
        curve.append((model.num_timesteps / 1e6, total, 100 * errors.mean()))
        print(f'round {number} of {ROUNDS}, {time.monotonic() - start:.0f} s: return {total:.1f}; '
              f'{lasted:.1%} last 5 s, and end {100 * errors.mean():.2f} cm from the target '
              f'(at most {100 * errors.max():.2f})', flush=True)
    model.save('hover_policy')

    figure, (actions, totals, errors) = Figure((9, 3.2), layout='constrained'), np.transpose(curve)
    left, right = figure.subplots(1, 2, sharex=True)
    left.plot(actions, totals, '.-')
    right.semilogy(actions, errors, '.-')
    for axes, title in ((left, 'Return, of at most 250'), (right, 'Distance after 5 s, cm')):
        axes.set(title=title, xlabel='millions of actions')
        axes.grid(alpha=0.3, which='both')
    figure.savefig('learning_curve.png', dpi=90)


if __name__ == '__main__':
    main()
