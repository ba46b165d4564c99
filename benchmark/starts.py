"""Seconds from the start of Python to its end, on one core, beside peers that do the same."""

import tempfile
from pathlib import Path

import peers
from common import IS_QUICK, ROOT, machine, python, table, timed, use_one_core, write_section
from flights import EQUIPPED, WEATHER

from drone_sim.world import forest

ROUNDS = 1 if IS_QUICK else 5
CAMERA_QUAD = ROOT / 'examples' / 'camera_quad.urdf.xacro'
FIRST_STEP = """
from drone_sim import Simulation, load_vehicle
sim = Simulation(load_vehicle('{vehicle}'), world={world!r})
sim.update({properties})
sim.step(sim.vehicle.hover_rpm)
sim.state.position
"""
IN_MUJOCO = """
import mujoco
model = mujoco.MjModel.from_xml_path('{path}')
data = mujoco.MjData(model)
mujoco.mj_step(model, data)
"""
RAYS_IN_MUJOCO = """
import numpy as np
count = {count}
rays = np.random.default_rng(0).uniform((1, -0.7, -0.5), (1, 0.7, 0.5), (count, 3))
mujoco.mj_multiRay(model, data, np.array([0, 0, 0.1]), rays.ravel(), None, 1, -1,
                   np.zeros(count, np.int32), np.zeros(count), None, count, 30)
"""
IN_CRAZYFLOW = """
from crazyflow.sim import Sim
sim = Sim(control='rotor_vel', freq=1000)
sim.step()
sim.data.states.pos.block_until_ready()
"""


def first_step(vehicle: object, world: str | None = None, **properties: float) -> str:
    return FIRST_STEP.format(vehicle=vehicle, world=world, properties=properties)


def seconds(*words: str, **variables: str) -> float:
    return timed(lambda: python(*words, **variables))


def row(label: str, words: list[str], peer: str = '', program: str = '') -> list[str]:
    """Ours with an empty cache, ours again, and the peer, in turn. The best of each counts."""
    empty, cached, theirs = [], [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as cache:
            empty.append(seconds(*words, DRONE_SIM_CACHE=cache))
            cached.append(seconds(*words, DRONE_SIM_CACHE=cache))
        if peer:
            theirs.append(seconds('-c', program, SCIPY_ARRAY_API='1'))
    cells = [label, f'{min(empty):.2f}', f'{min(cached):.2f}', peer]
    if not peer:
        return [*cells, '', '']
    return [*cells, f'{min(theirs):.2f}',
            f'{min(empty) / min(theirs):.2f}; {min(cached) / min(theirs):.2f}']


def main() -> None:
    use_one_core()
    first_image = first_step(CAMERA_QUAD, 'forest') + 'print(sim.image().size)'
    pixels = int(python('-c', first_image))
    with tempfile.TemporaryDirectory() as folder:
        alone, among_trees = Path(folder, 'alone.xml'), Path(folder, 'among_trees.xml')
        alone.write_text(peers.mjcf_quad())
        among_trees.write_text(peers.mjcf_quad(peers.mjcf_trunks(forest())))
        rows = [
            row('To the first step of `f450`', ['-c', first_step('f450')],
                'MuJoCo', IN_MUJOCO.format(path=alone)),
            row('To the first image in the forest', ['-c', first_image], 'MuJoCo',
                IN_MUJOCO.format(path=among_trees) + RAYS_IN_MUJOCO.format(count=pixels)),
            row('To the first step with every model and sensor',
                ['-c', first_step(EQUIPPED, **WEATHER)], 'crazyflow', IN_CRAZYFLOW)]
    for words in ('run gust', 'info f450', '--help'):
        rows.append(row(f'`drone-sim {words}`', ['-m', 'drone_sim', *words.split()]))
    write_section('starts', table(
        ['Start', 'Empty cache, s', 'From the cache, s', 'Beside', 'Its time, s',
         "Our two times over the peer's"], rows), machine('mujoco', 'crazyflow'))


if __name__ == '__main__':
    main()
