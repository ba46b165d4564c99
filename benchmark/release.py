"""This checkout beside an earlier commit, each in processes of its own. It needs git and ROS."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

from common import ROOT, figure, machine, table, write_section

RELEASED, PROCESSES, ROUNDS = '9a7cb9c', 4, 5
# Each runs on the flights.py of its own commit.
CASES = {
    '4096 `f450`, 100 steps per call': 'flight(4096, 100, 3)',
    'The same, a step per call': 'flight(4096, 1, 100)',
    '4096 with every model and sensor': 'flight(4096, 100, 1, EQUIPPED)',
    'One `f450`, a step per call': 'flight(1, 1, 20_000)',
    'The same, on the PyBullet engine': "flight(1, 1, 3000, engine='pybullet')",
    '1,800 Crazyflies in shared air': 'swarm(30)',
    '4096 environments': "learning(4096, 'Hover')",
    'A reset of one': 'repeated(lambda sim, x: sim.reset((0, 0, x)))',
    'Writing its mass': "repeated(lambda sim, x: sim.update({'mass': x}))",
    'Writing its setpoint': "repeated(lambda sim, x: sim.update({'setpoint.yaw': x}))",
    'The scenario `gust`': 'lambda gust=load_scenario("gust"): bool(run_scenario(gust))',
}
WORKER = """
import sys, time
from flights import *
from drone_sim.scenario import load_scenario, run_scenario

def repeated(action):
    sim = Simulation(load_vehicle('f450'))
    return lambda: len([action(sim, 1 + n / 100) for n in range(100)])

for line in sys.stdin:
    if line.strip():
        (run := eval(line))()
    start = time.perf_counter()
    print(run() / (time.perf_counter() - start), flush=True)
"""


@contextlib.contextmanager
def worker(root: str) -> Iterator[Callable[[str], float]]:
    """Yield a function that gives the rate of a new case, or with no text of the last again."""
    with subprocess.Popen([sys.executable, '-c', WORKER], stdin=subprocess.PIPE, text=True,
                          stdout=subprocess.PIPE, cwd=f'{root}/benchmark',
                          env={**os.environ, 'PYTHONPATH': root}) as process:
        def rate(case: str) -> float:
            print(case, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield rate


def library(roots: list[str]) -> list[tuple[str, float, float]]:
    """The best of several processes, since where its code lands can slow one by half."""
    best = {label: [0.0, 0.0] for label in CASES}
    for number in range(PROCESSES):
        print(f'processes {number + 1} of {PROCESSES}', end='\r', file=sys.stderr, flush=True)
        with worker(roots[0]) as ours, worker(roots[1]) as theirs:
            for label, case in CASES.items():
                for text in (case, *[''] * ROUNDS):
                    best[label] = list(map(max, best[label], (ours(text), theirs(text))))
    return [(f'{label}, per second', *rates) for label, rates in best.items()]


def nodes(roots: list[str]) -> list[tuple[str, float, float]]:
    import node

    def per_cpu_second(result: dict[str, float]) -> float:
        return result['pace'] / result['cpu']

    lockstep = node.simulator(**node.HOVER, lockstep=True, real_time_factor=0)
    cases = {
        'The node at 250 Hz, simulated seconds per second of a core':
            lambda: per_cpu_second(node.free_run(node.simulator(**node.HOVER))),
        'The same with 16 vehicles at 100 Hz':
            lambda: per_cpu_second(node.fleet_run(16, node.OTHERS)),
        'Lockstep round trips per second': lambda: node.round_trips(lockstep)}
    best = {label: [0.0, 0.0] for label in cases}
    for label, run in 2 * list(cases.items()):
        print(f'{label:70}', end='\r', file=sys.stderr, flush=True)
        for side, root in enumerate(roots):
            os.environ['PYTHONPATH'] = root
            best[label][side] = max(best[label][side], run())
    return [(label, *rates) for label, rates in best.items()]


def compiles(roots: list[str]) -> tuple[str, float, float]:
    def per_minute(root: str) -> float:
        with tempfile.TemporaryDirectory() as cache:
            start = time.perf_counter()
            subprocess.run([sys.executable, '-m', 'drone_sim', 'run', 'gust'], check=True,
                           capture_output=True, cwd=root,
                           env={**os.environ, 'PYTHONPATH': root, 'DRONE_SIM_CACHE': cache})
            return 60 / (time.perf_counter() - start)

    return 'First runs of `gust`, with compiling, per minute', *map(per_minute, roots)


def main(commit: str = RELEASED) -> None:
    import node  # noqa: F401  (The ROS wheels restart Python, so it must be before any work.)
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(['git', 'archive', commit], cwd=ROOT)
        subprocess.run(['tar', 'x', '-C', folder], input=archive, check=True)
        os.chdir(tempfile.gettempdir())  # or a node would import the folder that it starts in
        roots = [str(ROOT), folder]
        rows = [*library(roots), *nodes(roots), compiles(roots)]
    write_section('release', table(['Case', 'Now', f'Commit {commit}', 'Ratio'], [
        (label, figure(ours), figure(theirs), f'{ours / theirs:.2f}')
        for label, ours, theirs in rows]), machine('numba', 'numpy', 'rclpy'))


if __name__ == '__main__':
    main(*sys.argv[1:])
