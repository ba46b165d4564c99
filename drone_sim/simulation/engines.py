"""Choosing an engine by name."""

from collections.abc import Sequence

from drone_sim.errors import InputError, suggest
from drone_sim.simulation.bullet.engine import MAX_VEHICLES, BulletEngine
from drone_sim.simulation.engine import Engine
from drone_sim.simulation.executive import Executive
from drone_sim.vehicle.world import World

ENGINES = ('native', 'pybullet')


def check_engine(name: str, has_world: bool, count: int = 1) -> None:
    if name not in ENGINES:
        raise InputError(f'There is no engine "{name}". {suggest(str(name), ENGINES)}')
    if has_world and name == 'native':
        raise InputError('The native engine has no obstacles, so it takes no world; set engine '
                         'to "pybullet".')
    if name == 'pybullet' and count > MAX_VEHICLES:
        raise InputError(f'count is {count:,}, past the limit of {MAX_VEHICLES:,} of the pybullet '
                         'engine; use fewer vehicles, or the native engine.')


def make_engine(
    name: str, executives: Sequence[Executive], shared_air: bool, world: World | None,
) -> Engine:
    if name == 'pybullet':
        return BulletEngine(executives, shared_air, world)
    return Engine(executives, shared_air)
