"""Choosing an engine by name."""

from drone_sim.errors import InputError, suggest
from drone_sim.simulation.bullet.engine import MAX_VEHICLES, BulletEngine
from drone_sim.simulation.engine import Engine
from drone_sim.simulation.surroundings import Worlds, load_worlds

ENGINES = ('native', 'pybullet')


def check_engine(name: str, count: int = 1) -> None:
    if name not in ENGINES:
        raise InputError(f'There is no engine "{name}". {suggest(str(name), ENGINES)}')
    if name == 'pybullet' and count > MAX_VEHICLES:
        raise InputError(f'count is {count:,}, past the limit of {MAX_VEHICLES:,} of the pybullet '
                         'engine; use fewer vehicles, or the native engine.')


def make_engine(name: str, dt: float, shares_air: bool, world: Worlds) -> Engine:
    worlds = load_worlds(world)
    if len(worlds) > 1 and (shares_air or name == 'pybullet'):
        raise InputError('Vehicles that share the air, or fly on the pybullet engine, are in one '
                         'world; give one, in place of a list.')
    return (BulletEngine if name == 'pybullet' else Engine)(dt, shares_air, worlds)
