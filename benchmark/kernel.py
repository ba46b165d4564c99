"""Vehicle-steps per second on one core: more peers, the second engine, learning and swarms."""

import os
import tempfile

import peers
from common import best_rates, figure, machine, table, write_section
from flights import airspace, flight, learning, swarm

COUNT, ROUNDS = 4096, 7
RANDOM = {'randomize': {'wind.x': (-3, 3)}, 'randomize_scale': {'mass': (0.8, 1.2)}}


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.chdir(tempfile.gettempdir())  # JSBSim's script writes a log.
    airspaces = {f'{source} {kind}': run for source in ('f450', 'crazyflie') for kind, run in
                 zip(('airspace', 'in a batch'), airspace(64, 1, 2000, source), strict=True)}
    rates = best_rates({
        **airspaces,
        'one': flight(1, 1, 100_000, reads=True),
        'JSBSim': peers.jsbsim_scripts(ROUNDS + 1), 'RotorPy': peers.rotorpy(300),
        'PyBullet': peers.bare_pybullet(30_000),
        'engine': flight(1, 1, 20_000, reads=True, engine='pybullet'),
        'The kernel, 10 steps per call': flight(COUNT, 10, 200), 'hover': learning(COUNT, 'Hover'),
        'tracking': learning(COUNT, 'Tracking'), 'random': learning(COUNT, 'Hover', **RANDOM),
        '1,800 of them': swarm(30), 'swarm': swarm(90)}, ROUNDS)
    cases = [
        *(('One `f450`, a step per Python call', 'one', peer)
          for peer in ('JSBSim', 'RotorPy')),
        ('The same, on the PyBullet engine', 'engine', 'PyBullet'),
        *((f'{COUNT} environments: {label}', key, 'The kernel, 10 steps per call')
          for label, key in (('hover', 'hover'), ('hover, with random mass and wind', 'random'),
                             ('tracking', 'tracking'))),
        *((f'64 `{source}` in an `Airspace`, a step per call', f'{source} airspace',
           f'{source} in a batch') for source in ('f450', 'crazyflie')),
        ('16,200 Crazyflies in shared air', 'swarm', '1,800 of them')]
    write_section(
        'kernel', table(['Case', 'Vehicle-steps/s', 'Beside', 'Its rate', 'Ratio'], [
            (label, figure(rates[ours]), peer, figure(rates[peer]),
             figure(rates[ours] / rates[peer])) for label, ours, peer in cases]),
        machine('numba', 'numpy', 'pybullet', 'jsbsim', 'rotorpy', 'gymnasium'))


if __name__ == '__main__':
    main()
