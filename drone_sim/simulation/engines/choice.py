"""Choosing an engine by name."""

from drone_sim.errors import InputError, suggest
from drone_sim.simulation.engines.engine import Engine
from drone_sim.simulation.engines.surroundings import Worlds, load_worlds

ENGINES = ('native', 'pybullet')
MAX_IN_BULLET = 1024


def check_engine(name: str, count: int = 1) -> None:
    if name not in ENGINES:
        raise InputError(f'There is no engine "{name}". {suggest(str(name), ENGINES)}')
    if name == 'pybullet' and count > MAX_IN_BULLET:
        raise InputError(f'count is {count:,}, past the limit of {MAX_IN_BULLET:,} of the '
                         'pybullet engine; use fewer vehicles, or the native engine.')


def make_engine(name: str, dt: float, shares_air: bool, world: Worlds) -> Engine:
    worlds = load_worlds(world)
    if len(worlds) > 1 and (shares_air or name == 'pybullet'):
        raise InputError('Vehicles that share the air, or fly on the pybullet engine, are in one '
                         'world; give one, in place of a list.')
    if name == 'native':
        return Engine(dt, shares_air, worlds)
    from drone_sim.simulation.bullet.engine import BulletEngine
    return BulletEngine(dt, shares_air, worlds)
