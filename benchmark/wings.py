"""What wings cost: a batch of quadplanes beside `f450`, and one aeroplane beside JSBSim."""

import os
import sys
import tempfile
from pathlib import Path

import jsbsim
import numpy as np
from common import ROOT, Round, best_rates, figure, machine, table, write_section
from flights import warm_up

from drone_sim import Simulation, Vehicle, find_trim, load_vehicle
from drone_sim.simulation.bullet.client import silenced
from drone_sim.vehicle.loader import vehicle_from_text

COUNT, CALLS, AIRSPEED = 4096, 20_000, 20.0


def flight(vehicle: Vehicle, airspeed: float, count: int, steps: int, calls: int) -> Round:
    sim, trim = Simulation(vehicle, count, threads=1), find_trim(vehicle, airspeed)
    warm_up(sim)
    rpm = np.tile(trim.rpm, (count, 1))

    def run() -> int:
        trim.start(sim, (0, 0, 500))
        for _ in range(calls):
            sim.step(rpm, steps)
        return count * steps * calls

    return run


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    sys.path.append(str(ROOT / 'test' / 'support'))
    import jsbsim_plane
    with tempfile.TemporaryDirectory() as folder, silenced(1):
        fdm = jsbsim_plane.flying(jsbsim, Path(folder), AIRSPEED)
    throttle, same = fdm['fcs/throttle-cmd-norm'], vehicle_from_text(jsbsim_plane.urdf(), 'plane')

    def in_jsbsim() -> int:
        fdm.run_ic()
        for _ in range(CALLS):
            fdm['fcs/throttle-cmd-norm'] = throttle
            fdm.run()
        return CALLS

    rates = best_rates({
        '`f450`': flight(load_vehicle('f450'), 0, COUNT, 500, 1),
        'quadplanes': flight(load_vehicle('quadplane'), AIRSPEED, COUNT, 500, 1),
        'JSBSim': in_jsbsim, 'preset': flight(load_vehicle('aeroplane'), AIRSPEED, 1, 1, CALLS),
        'same': flight(same, AIRSPEED, 1, 1, CALLS)}, 15)
    write_section('wings', table(['Case', 'Vehicle-steps/s', 'Beside', 'Its rate', 'Ratio'], [
        (label, figure(rates[ours]), peer, figure(rates[peer]), figure(rates[ours] / rates[peer]))
        for label, ours, peer in (
            (f'{COUNT} `quadplane`', 'quadplanes', '`f450`'),
            ('One aeroplane of derivatives and tables, a step per Python call', 'same', 'JSBSim'),
            ('One `aeroplane`, likewise', 'preset', 'JSBSim'))]),
        machine('numba', 'numpy', 'jsbsim'))


if __name__ == '__main__':
    main()
