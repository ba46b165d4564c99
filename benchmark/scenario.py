"""A scenario beside JSBSim's own F450 script, and sweeps beside the bare closed-loop kernel."""

import os
import resource
import tempfile
from pathlib import Path

from common import figure, machine, table, timed, write_section
from peers import jsbsim_script

from drone_sim import Simulation, load_vehicle
from drone_sim.scenario import load_scenario, run_sweep
from drone_sim.scenario.staging import stage

FLIGHT = """vehicle: f450
duration: 10
controller: position
initial: {position: [0, 0, 1], rpm: hover}
variables: {moment: 5}
events:
  - {when: time >= 1, set: {setpoint.position.z: {to: 3, action: ramp, tc: 2}}}
  - {when: position.z > 2.5 and time > 4, set: {wind.x: 4}}
  - {when: time >= moment, set: {rotor.0.efficiency: 0.8}}
expect:
  - always: position.z < 3.5
  - at_end: abs(position.z - 3) < 0.1
sweep: {vary: {mass: {uniform: [0.8, 1.2]}, moment: {uniform: [3, 7]}}}
"""


def our_flight(path: Path) -> float:
    scenario = load_scenario(path, {'duration': 30, 'dt': 0.002})
    director = stage(scenario, None, lambda _: None)
    seconds = timed(lambda: director.advance(scenario.steps))
    if not director.result(0).passed:
        raise RuntimeError('The scenario failed.')
    return seconds


def bare_kernel(runs: int) -> float:
    sim = Simulation(load_vehicle('f450'), runs, controller='position')
    sim.reset(position=(0, 0, 1), rpm=sim.vehicle.hover_rpm)
    return timed(lambda: sim.step(steps=10_000))


def sweep(path: Path, runs: int) -> float:
    scenario = load_scenario(path, {'sweep.runs': runs})
    return timed(lambda: run_sweep(scenario, 'out', overwrite=True))


def main() -> None:
    print('Scenarios and sweeps; it takes some minutes.', flush=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        path = Path('flight.yaml')
        path.write_text(FLIGHT)
        ours, peer = map(min, zip(*[(our_flight(path), timed(jsbsim_script())) for _ in range(5)],
                                  strict=True))
        small, bare = map(min, zip(*[(sweep(path, 10_000), bare_kernel(10_000)) for _ in range(3)],
                                   strict=True))
        large = sweep(path, 100_000)
    write_section('scenario', table(['Case', 'Seconds', 'Beside', 'Seconds', 'Ratio'], [
        ('30 s at 500 Hz, without logging or start-up', figure(ours), "JSBSim's F450 script",
         figure(peer), f'{peer / ours:.1f} times as fast'),
        ('A sweep of 10,000 ten-second flights', figure(small), 'The bare closed-loop kernel',
         figure(bare), f'{bare / small:.2f} of its rate'),
        ('A sweep of 100,000, run once', figure(large), 'That of 10,000', figure(small),
         f'{large / small:.1f} times as long')]),
        f'Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB. '
        + machine('jsbsim'))


if __name__ == '__main__':
    main()
