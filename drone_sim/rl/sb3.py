"""A batch of environments for Stable-Baselines3, which has a vector interface of its own."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from drone_sim.errors import InputError, import_extra
from drone_sim.quantity import Array, Mask
from drone_sim.rl.environments import DroneVectorEnv
from drone_sim.rl.observations import Observations
from drone_sim.rl.tasks import Hover, TaskSource

__all__ = ['SB3VecEnv']

_VecEnv: Any = import_extra('stable_baselines3.common.vec_env', 'sb3').VecEnv


class SB3VecEnv(_VecEnv):  # type: ignore[misc]
    """It takes the arguments of DroneVectorEnv, which it keeps as `envs`."""

    def __init__(self, num_envs: int = 1, task: TaskSource = Hover, **options: Any) -> None:
        if 'autoreset_mode' in options:
            raise InputError('Stable-Baselines3 resets in the same step; leave out '
                             'autoreset_mode.')
        self.envs = envs = DroneVectorEnv(num_envs, task, autoreset_mode='SameStep', **options)
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Observations:
        seeds = self._seeds
        self._reset_seeds()
        return self.envs.reset(seed=seeds)[0]

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, Array, Mask, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.envs.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in rewards]
        for index in np.flatnonzero(terminated | truncated).tolist():
            infos[index] = {'terminal_observation': info['final_obs'][index],
                            'TimeLimit.truncated': not terminated[index],
                            'distance': info['final_info']['distance'][index]}
        return observations, rewards, terminated | truncated, infos

    def get_images(self) -> Sequence[Any]:
        return self.envs.render() or ()

    def close(self) -> None:
        self.envs.close()

    # The environments are one object, so these reach all of them, whatever the indices.
    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None,
                   **options: Any) -> list[Any]:
        result = getattr(self.envs, method_name)(*arguments, **options)
        return [result for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
