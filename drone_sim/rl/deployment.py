"""A task's observations and commands, for a vehicle that flies elsewhere."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from drone_sim.quantity import Array
from drone_sim.rl.episodes import Episodes
from drone_sim.rl.observations import Observations, row_of
from drone_sim.rl.tasks import TaskSource
from drone_sim.simulation.learning.transfer import take_state
from drone_sim.vehicle.parts.optics import Optic

Policy = Callable[[Observations], ArrayLike]  # from one environment's observation to its action


class Deployment:
    """Each state is put into an environment of one, so the task's own code observes it."""

    def __init__(self, policy: Policy, task: TaskSource, seed: int, **options: Any) -> None:
        self._policy, self._episodes = policy, Episodes(1, task, **options)
        episodes, self._only = self._episodes, np.zeros(1, np.intp)
        self.vehicle, self.period = episodes.simulation.vehicle, episodes.period
        self.commands_rates = options.get('action') == 'rates'
        self.images = list(episodes.senses.images)  # those that the task looks at
        self._action: Array | None = None
        self.is_over = False
        episodes.seed(self._only, seed)
        episodes.restart(self._only)

    def act(self, motion: Sequence[ArrayLike], rpm: ArrayLike,
            images: Mapping[tuple[Optic, str], NDArray[Any]]) -> list[float]:
        """Return the rotors' speeds; or the body rates and the thrust.

        The motion is a position, a velocity, an orientation and a rate, as in `State`.
        """
        episodes = self._episodes
        take_state(episodes.simulation.batch, motion, rpm)
        episodes.senses.images.update({key: image[None] for key, image in images.items()})
        if self._action is None:
            episodes.note_placed(self._only)
        else:
            episodes.note_flown(self._action)
            _, terminated, truncated = episodes.judge(self._only[:0])
            self.is_over = bool(terminated[0] or truncated[0])
        action = self._policy(row_of(episodes.observe(), 0))
        self._action = episodes.actions.checked(action, (episodes.actions.size,))
        episodes.actions.command(self._action)
        command = [float(episodes.simulation[name][0]) for name in episodes.actions.properties]
        return [*command[1:], command[0]] if self.commands_rates else command
