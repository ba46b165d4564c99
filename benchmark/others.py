"""One vehicle beside JSBSim, RotorPy and PyBullet, on one core."""

import os
import sys
import tempfile
from pathlib import Path

import jsbsim
import peers
from common import ROOT, Round, best_rates, comparison, machine, use_one_core, write_section
from flights import flight, trimmed_flight

from drone_sim import load_vehicle
from drone_sim.simulation.bullet.client import silenced
from drone_sim.vehicle.loader import vehicle_from_text

sys.path.append(str(ROOT / 'test' / 'support'))
import jsbsim_plane

CALLS, ROUNDS, AIRSPEED = 20_000, 7, 20.0


def jsbsim_aeroplane() -> Round:
    with tempfile.TemporaryDirectory() as folder, silenced(1):
        fdm = jsbsim_plane.flying(jsbsim, Path(folder), AIRSPEED)
    throttle = fdm['fcs/throttle-cmd-norm']

    def run() -> int:
        fdm.run_ic()
        for _ in range(CALLS):
            fdm['fcs/throttle-cmd-norm'] = throttle
            fdm.run()
        return CALLS

    return run


def main() -> None:
    use_one_core()
    os.chdir(tempfile.gettempdir())  # JSBSim's script writes a log.
    scripts = [peers.jsbsim_script() for _ in range(ROUNDS + 1)]
    described = vehicle_from_text(jsbsim_plane.urdf(), 'plane')
    rates = best_rates({
        'one': flight(1, 1, 100_000), 'engine': flight(1, 1, CALLS, engine='pybullet'),
        'JSBSim': lambda: scripts.pop()(), 'RotorPy': peers.rotorpy(300),
        'PyBullet': peers.bare_pybullet(CALLS), 'their plane': jsbsim_aeroplane(),
        'described': trimmed_flight(described, AIRSPEED, 1, 1, CALLS),
        'preset': trimmed_flight(load_vehicle('aeroplane'), AIRSPEED, 1, 1, CALLS)}, ROUNDS)
    write_section('others', comparison([
        ('One `f450`', rates['one'], 'JSBSim', rates['JSBSim']),
        ('The same', rates['one'], 'RotorPy', rates['RotorPy']),
        ('The same', rates['one'], 'PyBullet', rates['PyBullet']),
        ('The same, on the PyBullet engine', rates['engine'], 'PyBullet', rates['PyBullet']),
        ('An aeroplane of derivatives and tables', rates['described'],
         'JSBSim', rates['their plane']),
        ('The preset `aeroplane`', rates['preset'], 'JSBSim', rates['their plane']),
    ]), machine('jsbsim', 'rotorpy', 'pybullet'))


if __name__ == '__main__':
    main()
