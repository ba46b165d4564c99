"""Gymnasium's two interfaces."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike

from drone_sim.errors import InputError, suggest
from drone_sim.quantity import Array, Mask
from drone_sim.rl.episodes import Episodes
from drone_sim.rl.observations import Observations, by_environment, row_of
from drone_sim.rl.tasks import Hover, TaskSource
from drone_sim.simulation import inputs
from drone_sim.simulation.simulation import MAX_COUNT

MAX_RENDERED = 256
_MODES = {mode.value: mode for mode in AutoresetMode}

Info = dict[str, Any]


def _checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, 'rgb_array'):
        raise InputError(f'render_mode is "{mode}"; use "rgb_array", or drone-sim view for a '
                         'window.')
    return mode


def _require_reset(has_begun: bool) -> None:
    if not has_begun:
        raise gymnasium.error.ResetNeeded('Call reset() before step().')


class DroneEnv(gymnasium.Env[Observations, ArrayLike]):
    """One vehicle on a task. docs/learning.md has the options."""

    metadata: ClassVar[Info] = {'render_modes': ['rgb_array']}  # type: ignore[misc]

    def __init__(
        self, task: TaskSource = Hover, *, render_mode: str | None = None, **options: Any,
    ) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        self._episodes, self._has_begun = Episodes(1, task, **options), False
        self.simulation, self.task = self._episodes.simulation, self._episodes.task
        self.observation_space, self.action_space = self._episodes.spaces
        self.metadata = {**self.metadata, 'render_fps': 1 / self._episodes.period}  # type: ignore[misc]

    def reset(
        self, *, seed: int | None = None, options: Info | None = None,
    ) -> tuple[Observations, Info]:
        """Begin an episode. Return the observation and the info."""
        only = np.zeros(1, np.intp)
        if seed is not None:
            self._episodes.seed(only, seed)
        super().reset(seed=None if seed is None else int(seed))
        self._episodes.restart(only)
        self._has_begun = True
        return row_of(self._episodes.observe(), 0), self._info()

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, Info]:
        """Return the observation, reward, terminated, truncated and info, as Gymnasium does."""
        _require_reset(self._has_begun)
        episodes = self._episodes
        diverged = episodes.fly(episodes.actions.checked(action, (episodes.actions.size,)))
        reward, terminated, truncated = episodes.judge(diverged)
        return (row_of(episodes.observe(diverged), 0), float(reward[0]), bool(terminated[0]),
                bool(truncated[0]), self._info())

    def render(self) -> Any:
        """A picture, if `render_mode` is 'rgb_array'."""
        return self._episodes.picture(0) if self.render_mode else None

    def _info(self) -> Info:
        return {'distance': float(self._episodes.flight.distance[0])}


class DroneVectorEnv(VectorEnv[Observations, ArrayLike, Any]):
    """Many of them in one batch. Seeded with s, the ith is the DroneEnv seeded with s + i."""

    metadata: ClassVar[Info] = {  # type: ignore[misc]
        **DroneEnv.metadata, 'autoreset_mode': AutoresetMode.NEXT_STEP}

    def __init__(
        self, num_envs: int = 1, task: TaskSource = Hover, *,
        render_mode: str | None = None, max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP, **options: Any,
    ) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        name = getattr(autoreset_mode, 'value', str(autoreset_mode))
        if name not in _MODES:
            raise InputError(f'autoreset_mode is "{name}". {suggest(name, _MODES)}')
        self.num_envs = inputs.whole_number('num_envs', num_envs, 1, MAX_COUNT)
        if render_mode and self.num_envs > MAX_RENDERED:
            raise InputError(f'num_envs is past the limit of {MAX_RENDERED} for rendering; render '
                             'a smaller environment.')
        self._mode, self._episodes = _MODES[name], Episodes(self.num_envs, task, **options)
        if max_episode_steps is not None:
            limit = inputs.whole_number('max_episode_steps', max_episode_steps, 1, 2**53)
            self._episodes.length = min(self._episodes.length, limit)
        self.simulation, self.task = self._episodes.simulation, self._episodes.task
        self.single_observation_space, self.single_action_space = self._episodes.spaces
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.metadata = {**self.metadata, 'autoreset_mode': self._mode,  # type: ignore[misc]
                         'render_fps': 1 / self._episodes.period}
        self._has_begun, self._has_ended = False, np.zeros(self.num_envs, bool)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None,
    ) -> tuple[Observations, Info]:
        """`options={'reset_mask': mask}` resets only some."""
        chosen = inputs.chosen_vehicles(
            (options or {}).get('reset_mask', np.ones(self.num_envs, bool)), self.num_envs)
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f'seed has {len(seed)} entries; give one, or {self.num_envs}.')
            seeded = np.array([index for index in chosen if seed[index] is not None], np.intp)
            self._episodes.seed(seeded, [seed[index] for index in seeded])
        elif seed is not None:
            first = inputs.whole_number('seed', seed, 0, 2**63)
            super().reset(seed=first)
            self._episodes.seed(chosen, chosen.astype(np.uint64) + np.uint64(first))
        self._episodes.restart(chosen)
        self._has_begun, self._has_ended[chosen] = True, False
        return self._episodes.observe(), self._info()

    def step(self, actions: ArrayLike) -> tuple[Observations, Array, Mask, Mask, Info]:
        """As `DroneEnv.step`, with a row for each environment."""
        _require_reset(self._has_begun)
        episodes, ended = self._episodes, np.flatnonzero(self._has_ended)
        checked = episodes.actions.checked(actions, (self.num_envs, episodes.actions.size))
        if len(ended) and self._mode is AutoresetMode.DISABLED:
            raise gymnasium.error.ResetNeeded(
                f"The episode of environment {ended[0]} has ended; call reset() with "
                "options={'reset_mask': terminated | truncated}.")
        diverged = episodes.fly(checked)
        if len(ended):
            episodes.restart(ended)
            diverged = diverged[~self._has_ended[diverged]]
        reward, terminated, truncated = episodes.judge(diverged)
        reward[ended], terminated[ended] = 0, False
        observations, info = episodes.observe(diverged), self._info()
        self._has_ended = terminated | truncated
        if self._mode is AutoresetMode.SAME_STEP and self._has_ended.any():
            mask = self._has_ended
            final = {'final_obs': by_environment(observations, mask),
                     'final_info': info | {'_distance': mask}}
            episodes.restart(np.flatnonzero(mask))
            observations, self._has_ended = episodes.observe(), np.zeros_like(mask)
            info = self._info() | final | {f'_{name}': mask for name in final}
        return observations, reward, terminated, truncated, info

    def render(self) -> Any:
        """As `DroneEnv.render`, with a picture for each environment."""
        if not self.render_mode:
            return None
        return tuple(map(self._episodes.picture, range(self.num_envs)))

    def _info(self) -> Info:
        return {'distance': self._episodes.flight.distance,
                '_distance': np.ones(self.num_envs, bool)}
