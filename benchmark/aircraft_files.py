"""JSBSim's own aircraft files, here and in JSBSim, on one core.

More files may be named as arguments. They must have no <input> or <output>, which open sockets.
"""

import sys
import tempfile
from pathlib import Path

import jsbsim
from common import Round, best_rates, figure, machine, python, table, use_one_core, write_section

from drone_sim import Simulation, load_vehicle
from drone_sim.simulation.bullet.client import silenced

SHIPPED = Path(jsbsim.get_default_root_dir())
# These have electric engines or none, so both programs do all the work. With their speeds in m/s.
AIRCRAFT = {'F450': 0, 'sgs233': 25, 'minisgs': 15}
CALLS, COUNT, DT, HEIGHT = 5000, 1024, 0.001, 1000
FEET = 0.3048
FIRST_STEP = """import sys, time
from drone_sim import Simulation, load_vehicle
start = time.perf_counter()
Simulation(load_vehicle(sys.argv[1])).step()
print(time.perf_counter() - start)"""


def theirs(path: Path, speed: float) -> Round:
    with silenced(1):
        fdm = jsbsim.FGFDMExec(str(SHIPPED))
        fdm.load_model_with_paths(path.stem, str(path.parent), str(SHIPPED / 'engine'),
                                  str(SHIPPED / 'systems'), False)
    fdm.set_dt(DT)
    fdm['ic/h-sl-ft'], fdm['ic/u-fps'] = HEIGHT / FEET, speed / FEET

    def run() -> int:
        with silenced(1):
            fdm.reset_to_initial_conditions(0)
        if fdm.get_propulsion().get_num_engines():
            fdm['fcs/throttle-cmd-norm'] = 0.5
        for _ in range(CALLS):
            fdm.run()
        return CALLS

    return run


def ours(path: Path, speed: float, count: int, calls: int) -> Round:
    sim = Simulation(load_vehicle(path), count, DT, threads=1)
    if sim.vehicle.rotors:
        sim['input.fcs.throttle_cmd_norm'] = 0.5
    # No two of a batch fly alike, so they use different rows of the tables.
    velocity = [(speed, 0.1 * speed * (n % 5) / 5, -0.1 * speed * n / count) for n in range(count)]

    def run() -> int:
        sim.reset((0, 0, HEIGHT), velocity=velocity)
        for _ in range(calls):
            sim.step()
        return count * calls

    return run


def first_step_seconds(path: Path) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return float(python('-c', FIRST_STEP, str(path), DRONE_SIM_CACHE=cache))


def main() -> None:
    use_one_core()
    files = {SHIPPED / 'aircraft' / name / f'{name}.xml': speed
             for name, speed in AIRCRAFT.items()}
    files |= {Path(word).resolve(): 20 for word in sys.argv[1:] if word != '--quick'}
    rows = []
    for path, speed in files.items():
        rates = best_rates({'theirs': theirs(path, speed), 'one': ours(path, speed, 1, CALLS),
                            'batch': ours(path, speed, COUNT, CALLS // 10)})
        rows.append((f'`{path.stem}`', figure(rates['theirs']),
                     *(figure(rates[case] / rates['theirs']) for case in ('one', 'batch')),
                     f'{first_step_seconds(path):.1f}'))
    write_section('aircraft_files', table(
        ['Aircraft', "JSBSim's steps/s", 'Ours over that, for one', f'For each of {COUNT:,}',
         'Loading and compiling, s'], rows), machine('jsbsim'))


if __name__ == '__main__':
    main()
