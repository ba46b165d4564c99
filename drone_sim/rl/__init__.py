"""Gymnasium environments. Importing this registers them."""

from drone_sim.errors import import_extra

_gymnasium = import_extra('gymnasium', 'rl')

from drone_sim.rl.draws import Draws  # noqa: E402
from drone_sim.rl.environments import DroneEnv, DroneVectorEnv  # noqa: E402
from drone_sim.rl.episodes import TASKS  # noqa: E402
from drone_sim.rl.flight import Flight  # noqa: E402
from drone_sim.rl.tasks import Hover, Tracking  # noqa: E402
from drone_sim.rl.world_tasks import Avoid, Race  # noqa: E402

__all__ = ['Avoid', 'Draws', 'DroneEnv', 'DroneVectorEnv', 'Flight', 'Hover', 'Race', 'Tracking']

for _task in TASKS:
    _gymnasium.register(f'drone_sim/{_task}-v0', f'{__name__}:DroneEnv',
                        vector_entry_point=f'{__name__}:DroneVectorEnv', kwargs={'task': _task})
